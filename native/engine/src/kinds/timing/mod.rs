//! Tests that fail when a thread is late, or when a random number is unlucky.

mod comparison;
mod cures;
mod moments;
mod shape;
mod wording;

#[cfg(test)]
mod tests;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::Cause;
use flaky_core::run::{Disturbance, Factor, seed_for};
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use flaky_core::tuning::kinds::{ROUNDS_OF_HOLDS, SEEDS, THOROUGH_EFFORT};

use super::{Rules, Wording};
use crate::console::{count, grouped};
use crate::options::Options;
use crate::repair::Cures;
use crate::request::{Execution, Request};

/// The roles of a cause's sites.
mod role {
    pub const DRAWS: &str = "draws random numbers without a seed";
    pub const HANDS_OVER: &str = "hands the work over";
    pub const IS_LATE: &str = "is late";
    pub const OVERTAKES: &str = "comes first";
    pub const SLEEPS: &str = "sleeps for a fixed time";
    pub const WAITS_BRIEFLY: &str = "waits too briefly";
    pub const WAITS_FOR_LESS: &str = "waits for something earlier";
    /// A line of the test that calls the site before it.
    pub const LEADS_THERE: &str = "leads there";
}

pub struct Timing;

impl Rules for Timing {
    fn propose(&self, _: &Request, _: &Execution, options: &Options) -> Result<Proposal> {
        let effort = if options.thorough { THOROUGH_EFFORT } else { 1 };
        Ok(Proposal {
            // One run shows what the threads of each test do, and who draws random numbers.
            broad: seeds(options.seed, "watch", 1).iter().map(|it| it.traced(false)).collect(),
            aimed: seeds(options.seed, "draw", SEEDS * effort),
            rounds_of_holds: ROUNDS_OF_HOLDS * effort,
            ..Kind::Timing.into()
        })
    }

    fn tried(&self, proposal: &Proposal, effort: &Effort) -> Vec<String> {
        let left = match effort.holds_left {
            0 => String::new(),
            left => format!(" (flaky.thorough has time for {} less likely ones)", grouped(left)),
        };
        let holds = match effort.held_units {
            0 => "no holds, as no test has threads or times itself".into(),
            tests => format!("{} of threads in {}{left}", count(effort.holds, "hold"), count(tests, "test")),
        };
        let draws = count(effort.disturbed_units, "test");
        let draws = format!("{} in {draws} with random numbers", count(proposal.aimed.len(), "seed"));
        [holds].into_iter().chain((effort.disturbed_units > 0).then_some(draws)).collect()
    }

    fn word(&self, cause: &Cause, suite: &Suite, code: &dyn ProjectCode) -> Wording {
        Wording::of_all(
            cause.findings.iter().map(|finding| wording::word(finding, suite.unit(finding.test.unit), code)),
        )
    }

    fn cures(&self) -> &'static dyn Cures {
        &Self
    }
}

fn seeds(seed: u64, purpose: &str, count: usize) -> Vec<Disturbance> {
    (0..count).map(|round| Disturbance::of([Factor::Seed(seed_for(seed, purpose, round))])).collect()
}
