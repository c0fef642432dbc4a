//! Tests that fail when a thread is late, or when a random number is unlucky.

mod bounded_wait;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::Cause;
use flaky_core::judge::Rate;
use flaky_core::run::{Disturbance, Factor, Frame, Late, What, seed_for};
use flaky_core::search::{Aimed, Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;

use super::{Rules, Wording};
use crate::console::count;
use crate::options::Options;
use crate::repair::Cures;
use crate::request::{Execution, Request};

const DELAYED: [Late; 4] = [Late::Workers, Late::Test, Late::Any, Late::Any];
const AT_WORK: &[What] = &[What::Sleep, What::Wait, What::Random, What::Clock, What::Start, What::Work];
/// More runs of the tests that draw random numbers. They are cheap, as nothing is delayed.
const OTHER_DRAWS: usize = 6;
const THOROUGH_EFFORT: usize = 4;

const SLEEPS: &str = "sleeps for a fixed time";
const DRAWS: &str = "draws random numbers without a seed";

pub struct Timing;

impl Rules for Timing {
    fn propose(&self, _: &Request, _: &Execution, options: &Options) -> Result<Proposal> {
        let (seed, effort) = (options.seed, if options.thorough { THOROUGH_EFFORT } else { 1 });
        let delays =
            with_seeds(DELAYED.repeat(effort), seed, "delay").map(|disturbance| Aimed { at: AT_WORK, disturbance });
        let draws = with_seeds(vec![Late::Nobody; OTHER_DRAWS * effort], seed, "draw");
        let aimed = delays.chain(draws.map(|disturbance| Aimed { at: &[What::Random], disturbance })).collect();
        // One run shows which tests start threads, sleep, or read a clock or a random source.
        let broad = with_seeds(vec![Late::Nobody], seed, "watch").map(|it| it.traced(false)).collect();
        Ok(Proposal { broad, aimed, ..Kind::Timing.into() })
    }

    fn tried(&self, _: &Proposal, effort: &Effort) -> Vec<String> {
        vec![format!("delays in {} with threads, clocks or randomness", count(effort.disturbed_units, "test"))]
    }

    fn word(&self, cause: &Cause, suite: &Suite, _: &dyn ProjectCode) -> Wording {
        let (finding, unit) = (cause.first(), suite.unit(cause.first().test.unit));
        let touch = finding.touches.first();
        let role = match touch.map(|touch| touch.what) {
            Some(What::Sleep) => SLEEPS,
            Some(What::Wait) => "waits too briefly",
            Some(What::Random) => DRAWS,
            Some(What::Clock) => "reads the clock",
            Some(_) => "hands work to a thread without waiting for it",
            None => "races with another thread",
        };
        let site = touch.and_then(|touch| touch.site.clone());
        let test = Frame { class: unit.class.clone(), method: unit.method.clone(), line: 0 };
        let (with, without) = if role == DRAWS { ("with one seed", "with others") } else { ("with delays", "without") };
        let shown = |rate: Rate| format!("{} of {}", rate.failures, rate.runs);
        let rates = finding.rate.zip(finding.usual_rate);
        let rates = rates.map(|(a, b)| format!(" (fails {} runs {with}, {} {without})", shown(a), shown(b)));
        Wording {
            summary: format!("{} {role}{}", site.as_ref().unwrap_or(&test).name(), rates.unwrap_or_default()),
            sites: site.into_iter().map(|frame| (role.to_owned(), frame)).collect(),
            state: Vec::new(),
        }
    }

    fn cures(&self) -> &'static dyn Cures {
        &Self
    }
}

fn with_seeds(late: Vec<Late>, seed: u64, purpose: &str) -> impl Iterator<Item = Disturbance> {
    let factor = move |(round, late)| Factor::Timing { late, seed: seed_for(seed, purpose, round) };
    late.into_iter().enumerate().map(factor).map(|factor| Disturbance::of([factor]))
}
