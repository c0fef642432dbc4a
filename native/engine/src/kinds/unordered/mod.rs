//! Tests that rely on an order which the JDK does not specify: of hash collections, of reflection, of directories.

mod comparison;
mod cures;
mod helpers;
mod ordering;
mod promise;
mod wording;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::Cause;
use flaky_core::run::{Disturbance, Factor, HashOrder, seed_for};
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use flaky_core::tuning::kinds::{FICKLE_SHUFFLES, SHUFFLES, SPARE_SHUFFLES, THOROUGH_SHUFFLES};

use super::{Build, Rules, Wording};
use crate::options::Options;
use crate::repair::Cures;

pub struct Unordered;

impl Rules for Unordered {
    fn propose(&self, _: &Build, options: &Options) -> Result<Proposal> {
        let mut broad = orders(options.seed, "sweep", if options.thorough { THOROUGH_SHUFFLES } else { SHUFFLES });
        let fickle = (0..FICKLE_SHUFFLES).map(|round| HashOrder::Fickle(seed_for(options.seed, "fickle", round)));
        broad.extend(fickle.filter(|_| options.thorough).map(|order| Disturbance::of([Factor::HashOrder(order)])));
        Ok(Proposal { broad, spare: orders(options.seed, "again", SPARE_SHUFFLES), ..Kind::Unordered.into() })
    }

    fn tried(&self, proposal: &Proposal, _: &Effort) -> Vec<String> {
        vec![format!("{} other orders of what the JDK leaves unordered", proposal.broad.len())]
    }

    fn word(&self, cause: &Cause, suite: &Suite, code: &dyn ProjectCode) -> Wording {
        Wording::of_all(cause.findings.iter().map(|it| wording::word(&it.touches, suite.unit(it.test.unit), code)))
    }

    fn cures(&self) -> &'static dyn Cures {
        &Self
    }
}

/// The reverse comes first, as it swaps every pair. Shuffles also set two equal collections apart.
fn orders(seed: u64, purpose: &str, shuffles: usize) -> Vec<Disturbance> {
    let shuffled = (1..=shuffles).map(|round| HashOrder::Shuffled(seed_for(seed, purpose, round)));
    [HashOrder::Reversed].into_iter().chain(shuffled).map(|order| Disturbance::of([Factor::HashOrder(order)])).collect()
}
