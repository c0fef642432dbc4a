//! The log of one goal. It belongs to the goal's threads, since a host may run several goals at once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, Once};

use anyhow::{Context, Result};
use tracing::dispatcher::DefaultGuard;

use crate::secrets::Masker;

/// Takes each entry in one piece, so that no secret is split between two writes.
struct Masking(File, Arc<Masker>);

impl Write for Masking {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        self.0.write_all(self.1.own(&String::from_utf8_lossy(entry)).as_bytes()).map(|()| entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Sends this thread's log lines and panics to `path` until the guard is dropped.
pub fn open(path: &Path, masker: &Arc<Masker>) -> Result<DefaultGuard> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // A panic may quote any text, and standard error does not pass the masker.
            if tracing::enabled!(tracing::Level::ERROR) {
                tracing::error!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
            } else {
                previous(panic);
            }
        }));
    });
    let subscriber = tracing_subscriber::fmt()
        .with_writer(Mutex::new(Masking(create(path)?, Arc::clone(masker))))
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .log_internal_errors(false)
        .finish();
    Ok(tracing::subscriber::set_default(subscriber))
}

/// Keeps what a tool prints in a log of its own, until the tool ends.
pub fn follow(printed: impl Read + Send + 'static, path: &Path, masker: &Arc<Masker>) -> Result<()> {
    let (mut file, masker) = (create(path)?, Arc::clone(masker));
    std::thread::spawn(move || {
        for line in BufReader::new(printed).split(b'\n').map_while(Result::ok) {
            // The tool would block if a full disk ended the reading.
            let _ = writeln!(file, "{}", masker.printed(&String::from_utf8_lossy(&line)));
        }
    });
    Ok(())
}

/// Replaces a log with what a JVM printed. Best effort: it is there for a person to read, and nothing depends on it.
pub fn keep(printed: &str, path: &Path, masker: &Masker) {
    let _ = std::fs::write(path, masker.printed(printed));
}

fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("Cannot write {}", path.display()))
}

/// Wraps `work` so that, on another thread, it writes to this thread's log.
pub fn shared<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let log = tracing::dispatcher::get_default(Clone::clone);
    move || tracing::dispatcher::with_default(&log, work)
}
