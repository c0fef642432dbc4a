//! Real test JVMs behind the core's `Executor`.

mod channel;
mod databases;
mod debugger;
mod discovery;
mod dispatch;
mod disturbance;
mod executor;
mod flags;
mod masking;
mod order_lines;
mod probing;
pub mod process;
mod progress;
mod recorder;
mod runner;
mod sharing;
mod slots;
mod time_limits;
mod trial_runner;
mod two_forks;
mod waiting;
mod wire;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::Scheduler;

use crate::files::Guard;
use crate::request::Execution;
use crate::session::Session;

/// The tests of `execution`, and the means to run them.
pub fn open<'a>(session: &'a Session, execution: &'a Execution) -> Result<Scheduler<'a>> {
    let files = Guard::new(session, execution)?;
    let discover = || files.alone(|| discovery::discover(session, execution, &files)).map(Arc::new);
    let suite = session.suites.get_or_try(&execution.id, discover)?;
    // Listing the tests runs some of their code.
    files.restore()?;
    let executor = executor::JvmExecutor::new(session, execution, Arc::clone(&suite), files);
    Ok(Scheduler::new(suite, Box::new(executor), session.options.seed))
}

/// Builds the patched classes of the JDK ahead of the first trial that needs them. Any thread may call it.
/// Returns their folder, which also holds the agents.
pub fn prepare_disturbances(session: &Session, execution: &Execution) -> Result<PathBuf> {
    disturbance::patched_jdk(session, execution)
}
