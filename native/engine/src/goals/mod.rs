//! One file for each goal, and `outputs` for what they all write.

mod check;
pub mod detect;
mod explain;
mod history;
mod merge;
mod outputs;
mod repair;
mod replay;
mod summary;

use anyhow::{Result, bail};

use crate::session::Session;

/// How a goal that did its job ends.
#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Done,
    /// The build is to fail, for this reason.
    No(String),
}

pub fn run(session: &Session) -> Result<Answer> {
    // Lets a test of the plugins see what a bug in the engine does to a build.
    debug_assert!(!session.request.host.environment.contains_key("FLAKY_TEST_PANIC"), "a test asked for this panic");
    let answer = match session.request.goal.as_str() {
        "detect" => detect::run(session),
        "repair" => repair::run(session),
        "replay" => replay::run(session),
        "summary" => summary::run(session),
        "explain" => explain::run(session),
        "check" => check::run(session),
        "history" => history::run(session),
        "merge" => merge::run(session),
        other => bail!("There is no goal '{other}'."),
    }?;
    if let Some(caveat) = session.request.commands.caveat().filter(|_| session.has_spelt_a_command()) {
        session.console.info(caveat);
    }
    Ok(answer)
}
