//! The log of one goal. It belongs to the goal's threads, since a host may run several goals at once.

use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, Once};

use anyhow::{Context, Result};
use tracing::dispatcher::DefaultGuard;

/// Sends this thread's log lines and panics to `path` until the guard is dropped.
pub fn open(path: &Path) -> Result<DefaultGuard> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            tracing::error!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
            previous(panic);
        }));
    });
    let file = File::create(path).with_context(|| format!("Cannot write {}", path.display()))?;
    let subscriber = tracing_subscriber::fmt()
        .with_writer(Mutex::new(file))
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .log_internal_errors(false)
        .finish();
    Ok(tracing::subscriber::set_default(subscriber))
}

/// Wraps `work` so that, on another thread, it writes to this thread's log.
pub fn shared<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let log = tracing::dispatcher::get_default(Clone::clone);
    move || tracing::dispatcher::with_default(&log, work)
}
