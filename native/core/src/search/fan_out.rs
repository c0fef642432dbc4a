//! Runs a culprit ahead of the rest of the suite, to see whom else it breaks.

use std::collections::HashSet;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{Breadth, Effect, Search, Witness};
use crate::run::{Halt, Mode, Run, Test};
use crate::suite::UnitId;

const ROUNDS: usize = 3;
/// Fewer tests than this are not worth another JVM.
const SMALLEST_SHARE: usize = 200;

impl Search<'_, '_> {
    /// The tests that fail behind the culprits, of those that have not failed yet.
    pub(super) fn fan_out(&mut self, cause: usize, witness: &Witness) -> Result<Vec<Test>, Halt> {
        self.found.causes[cause].fanned_out.push(witness.cast.clone());
        if witness.effect == Effect::Enables {
            return Ok(Vec::new());
        }
        let blamed_in_focus = witness.culprits.iter().any(|unit| self.in_focus(*unit));
        let mut suspected: HashSet<UnitId> = self.open_failures().iter().map(|test| test.unit).collect();
        suspected.extend(self.found.causes[cause].victims.keys().map(|test| test.unit));
        let mut targets = self.shuffled_targets();
        targets.retain(|unit| (blamed_in_focus || self.in_focus(*unit)) && !suspected.contains(unit));
        if let Some(readers) = self.only_readers(cause) {
            targets.retain(|unit| readers.contains(unit));
        }
        let mut failed: Vec<Test> = Vec::new();
        for _ in 0..ROUNDS {
            // Halves can run side by side, and each gives the culprits a fresh JVM.
            let share = targets.len().div_ceil(self.lab.executor.width()).max(SMALLEST_SHARE);
            let lanes = targets.chunks(share).map(|part| self.aim(&targets).behind(&witness.cast, part));
            let lanes = lanes.filter(|lane| !lane.stretches.is_empty()).collect_vec();
            let runs = lanes.iter().map(|lane| Run::new(self.profile(Mode::Probed), lane.order())).collect_vec();
            if runs.is_empty() {
                break;
            }
            let activity = format!("Finding the other victims: {}", self.name(&witness.culprits[0].into()));
            self.announce(&activity, runs.iter().map(|run| run.order.len()).sum());
            for sample in self.lab.run_all(runs)? {
                let trial = self.take_in(sample, false, Purpose::Check);
                failed.extend(trial.failed_tests().filter(|test| !witness.cast.contains(&test.unit)).cloned());
            }
            // Only a test that came between the culprits and another one can have hidden it, by cleaning up.
            let spent: HashSet<UnitId> = failed.iter().map(|test| test.unit).collect();
            let leaks =
                self.found.causes[cause].state.iter().filter_map(|named| self.found.leaks.by_state.get(&named.state));
            let cleaners: HashSet<UnitId> = leaks.flat_map(|leak| leak.cleaners()).collect();
            let hides = |unit: &&UnitId| {
                cleaners.contains(unit) || (self.found.causes[cause].state.is_empty() && spent.contains(unit))
            };
            let stretches = lanes.iter().flat_map(|lane| &lane.stretches);
            let hidden = stretches.flat_map(|stretch| stretch.targets.iter().skip_while(|unit| !hides(unit)).skip(1));
            targets = hidden.copied().filter(|unit| !spent.contains(unit)).collect();
        }
        Ok(failed)
    }

    /// The readers of the state, where the search is meant to be quick. They miss what is reached by reflection.
    fn only_readers(&self, cause: usize) -> Option<HashSet<UnitId>> {
        let cause = &self.found.causes[cause];
        let changed = cause.left_behind.iter().filter(|left| left.before.is_some());
        let lists = changed.map(|left| self.readers.readers(&left.state, left.kind));
        let trusted = self.plan.breadth < Breadth::Sweep && !cause.state.is_empty();
        let readers: HashSet<UnitId> =
            trusted.then(|| lists.collect::<Option<Vec<_>>>())??.concat().into_iter().collect();
        readers.contains(&cause.witnesses[0].test.unit).then_some(readers)
    }
}
