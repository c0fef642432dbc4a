//! Tests that fail for some random numbers.

use super::history::{History, Lead};
use crate::judge::Rate;
use crate::run::{Answer, What, seed_for};
use crate::tuning::inputs::*;

/// The first few show how long a run takes once the JVM is warm, and whether the test can be repeated at all.
/// Tests mostly use a UUID as a name, and otherwise look at a digit or two.
pub fn wanted(history: &History, seed: u64) -> Vec<Answer> {
    let passes = history.tried.values().filter(|failure| failure.is_none()).count();
    let only_names = history.touches.iter().all(|touch| touch.what == What::Identifier);
    let count = match history.tried.len() {
        0 => FIRST_SEEDS,
        _ if passes < 2 => 0,
        1..=FIRST_SEEDS => SEEDS_FOR_A_RATE,
        _ if history.tried.len() - passes >= FAILURES_FOR_A_RATE
            || only_names
            || history.tried.len() > SEEDS_FOR_A_RATE =>
        {
            0
        }
        _ => MOST_SEEDS,
    };
    seeds(seed, "draw", count)
}

/// The judge gets one seed for each side. A test that cannot bear the same numbers twice then fails on both.
pub fn lead(history: &History) -> Option<Lead> {
    let (failing, passing): (Vec<_>, Vec<_>) = history.tried.keys().partition(|seed| history.failed(seed));
    let rate = Rate { failures: failing.len() as u32, runs: history.tried.len() as u32 };
    // One that only spoils its own next run passes once.
    Some(Lead { rate: Some(rate), ..history.contrast(failing.first()?, passing.get(1)?)? })
}

pub fn for_a_patch(rate: Option<Rate>, seed: u64) -> Vec<Answer> {
    let runs_to_a_failure = rate.map_or(MOST_SEEDS, |rate| (rate.runs / rate.failures.max(1)) as usize);
    // A slow test has had few runs.
    let fewest = rate.map_or(0, |rate| SEEDS_FOR_A_RATE.min(rate.runs as usize));
    seeds(seed, "verify", (FAILURES_A_PATCH_AVOIDS * runs_to_a_failure).clamp(fewest, MOST_SEEDS))
}

fn seeds(seed: u64, purpose: &str, count: usize) -> Vec<Answer> {
    let first = seed_for(seed, purpose, 0);
    (first..).take(count).map(Answer::Draws).collect()
}
