//! Tests that fail when a thread is late, or by another chance: a tick, a draw, a collection or a port.

mod comparison;
mod cures;
mod moments;
mod shape;
mod wording;

#[cfg(test)]
mod tests;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::{Cause, Finding};
use flaky_core::run::{Disturbance, Factor};
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use flaky_core::tuning::kinds::{ROUNDS_OF_HOLDS, THOROUGH_EFFORT};

pub use self::moments::place;
use super::{Build, Rules, Wording, inputs};
use crate::console::{count, grouped};
use crate::options::Options;
use crate::repair::Cures;

/// The roles of a cause's sites.
mod role {
    pub const HANDS_OVER: &str = "hands the work over";
    pub const IS_LATE: &str = "is late";
    pub const OVERTAKES: &str = "comes first";
    pub const SLEEPS: &str = "sleeps for a fixed time";
    pub const WAITS_BRIEFLY: &str = "waits too briefly";
    pub const WAITS_FOR_LESS: &str = "waits for something earlier";
    pub use crate::kinds::LEADS_THERE;
}

pub struct Timing;

impl Rules for Timing {
    fn propose(&self, _: &Build, options: &Options) -> Result<Proposal> {
        let effort = if options.thorough { THOROUGH_EFFORT } else { 1 };
        Ok(Proposal {
            broad: vec![Disturbance::of([Factor::Watch(Kind::Timing)])],
            sources: inputs::of(Kind::Timing),
            rounds_of_holds: ROUNDS_OF_HOLDS * effort,
            ..Kind::Timing.into()
        })
    }

    fn tried(&self, proposal: &Proposal, effort: &Effort) -> Vec<String> {
        let left = match effort.holds_left {
            0 => String::new(),
            left => format!(" ({} less likely ones were left; flaky.thorough tries more)", grouped(left)),
        };
        let holds = match effort.held_units {
            0 if left.is_empty() => "no holds, as no test was seen to have threads or to time itself".into(),
            0 => format!(
                "no holds, as the tests with threads are slow ({} were left to flaky.thorough)",
                grouped(effort.holds_left)
            ),
            tests => format!("{} of threads in {}{left}", count(effort.holds, "hold"), count(tests, "test")),
        };
        let holds = (proposal.rounds_of_holds > 0).then_some(holds);
        holds.into_iter().chain(inputs::tried(proposal, effort)).collect()
    }

    fn word(&self, cause: &Cause, suite: &Suite, code: &dyn ProjectCode) -> Wording {
        let word =
            |it: &Finding| inputs::word(it, suite, code).or_else(|| wording::word(it, suite.unit(it.test.unit), code));
        Wording::of_all(cause.findings.iter().filter_map(word))
    }

    fn cures(&self) -> &'static dyn Cures {
        &Self
    }
}
