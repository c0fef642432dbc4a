//! Real test JVMs behind the core's `Executor`.

mod channel;
mod conductor;
mod discovery;
mod executor;
mod flags;
mod masking;
mod patience;
mod probing;
pub mod process;
mod progress;
mod recorder;
mod runner;
mod waiting;
mod wire;

use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::Lab;

use crate::files::Guard;
use crate::request::Execution;
use crate::session::Session;

/// The tests of `execution`, and the means to run them.
pub fn open<'a>(session: &'a Session, execution: &'a Execution) -> Result<Lab<'a>> {
    let files = Guard::new(session, execution)?;
    let discover = || files.alone(|| discovery::discover(session, execution, &files)).map(Arc::new);
    let suite = session.suites.get_or_try(&execution.id, discover)?;
    // Listing the tests runs some of their code.
    files.restore()?;
    Ok(Lab::new(Arc::clone(&suite), Box::new(executor::Jvms::new(session, execution, suite, files))))
}
