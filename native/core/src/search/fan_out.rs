//! Runs a culprit ahead of the rest of the suite, to see whom else it breaks.

use std::collections::HashSet;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{Breadth, Effect, Search, Witness};
use crate::plan::aim::{Lane, Stretch};
use crate::run::{FailureKind, Halt, Mode, Run, Sample, Test};
use crate::suite::{Order, UnitId};

const ROUNDS: usize = 3;
/// Fewer tests than this are not worth another JVM.
const SMALLEST_SHARE: usize = 200;
/// How many times more the culprits' repeats may cost, once some test is known to clean up between them.
const AMONG_CLEANERS: u64 = 10;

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
        let usual_allowance = self.aim(&targets).allowance();
        let ample_allowance = AMONG_CLEANERS * usual_allowance.max(self.costs.of(&self.suite, &witness.cast));
        let (mut failed, mut allowance): (Vec<Test>, _) = (Vec::new(), usual_allowance);
        for _ in 0..ROUNDS {
            // Halves can run side by side, and each gives the culprits a fresh JVM.
            let share = targets.len().div_ceil(self.lab.executor.width()).max(SMALLEST_SHARE);
            let lanes = targets.chunks(share).map(|part| self.aim(&targets).behind(&witness.cast, part, allowance));
            let lanes = lanes.filter(|lane| !lane.stretches.is_empty());
            let lanes = lanes.map(|lane| self.with_sentinels(lane, cause, witness, ample_allowance)).collect_vec();
            let runs = lanes.iter().map(|lane| Run::new(self.profile(Mode::Probed), lane.order())).collect_vec();
            if runs.is_empty() {
                break;
            }
            let activity = format!("Finding the other victims: {}", self.name(&witness.culprits[0].into()));
            self.announce(&activity, runs.iter().map(|run| run.order.len()).sum());
            let mut in_cleaned_stretches = Order::new();
            for (lane, sample) in lanes.iter().zip(self.lab.run_all(runs)?) {
                let cleaned = cleaned_stretches(lane, &sample, &witness.test);
                in_cleaned_stretches.extend(cleaned.into_iter().flat_map(|stretch| &stretch.targets));
                let trial = self.take_in(sample, false, Purpose::Check);
                failed.extend(trial.failed_tests().filter(|test| !witness.cast.contains(&test.unit)).cloned());
            }
            // While all victims are classmates of the culprits, the harm may simply end with their class.
            let is_apart = |test: &Test| {
                witness.culprits.iter().all(|unit| self.suite.class_of(*unit) != self.suite.class_of(test.unit))
            };
            if !self.found.causes[cause].victims.keys().chain(&failed).any(is_apart) {
                in_cleaned_stretches.clear();
            } else if !in_cleaned_stretches.is_empty() {
                allowance = ample_allowance;
            }
            let spent: HashSet<UnitId> = failed.iter().map(|test| test.unit).collect();
            let hidden = self.behind_known_cleaners(cause, &lanes, &spent).into_iter().chain(in_cleaned_stretches);
            targets = hidden.filter(|unit| !spent.contains(unit) && *unit != witness.test.unit).unique().collect();
        }
        Ok(failed)
    }

    /// A slow culprit is repeated only every few classes. A proven victim after those shows whether one cleaned up.
    fn with_sentinels(&self, mut lane: Lane, cause: usize, witness: &Witness, allowance: u64) -> Lane {
        let (suite, sentinel) = (&self.suite, self.suite.legal(&[witness.test.unit]));
        let batches = lane.stretches.iter_mut().filter(|stretch| suite.by_class(&stretch.targets).count() > 1);
        let batches = batches.collect_vec();
        // A victim that hangs or ends its JVM would take the state with it.
        let proof = self.found.causes[cause].proof(&witness.test);
        let throws = proof.is_some_and(|proof| proof.failure.kind == FailureKind::Thrown);
        if throws && batches.len() as u64 * self.costs.of(suite, &sentinel) <= allowance {
            batches.into_iter().for_each(|stretch| stretch.targets.extend(&sentinel));
        }
        lane
    }

    /// Where the state is unknown, a test that failed counts as a cleaner: its tear-down may be one.
    fn behind_known_cleaners(&self, cause: usize, lanes: &[Lane], failed: &HashSet<UnitId>) -> Order {
        let state = &self.found.causes[cause].state;
        let leaks = state.iter().filter_map(|named| self.found.leaks.by_state.get(&named.state));
        let cleaners: HashSet<UnitId> = leaks.flat_map(|leak| leak.cleaners()).collect();
        let hides = |unit: &&UnitId| cleaners.contains(unit) || (state.is_empty() && failed.contains(unit));
        let stretches = lanes.iter().flat_map(|lane| &lane.stretches);
        stretches.flat_map(|stretch| stretch.targets.iter().skip_while(|unit| !hides(unit)).skip(1)).copied().collect()
    }

    /// The readers of the state, where the search is meant to be quick. They miss what is reached by reflection.
    fn only_readers(&self, cause: usize) -> Option<HashSet<UnitId>> {
        let cause = &self.found.causes[cause];
        let changed = cause.left_behind.iter().filter(|left| left.before.is_some());
        let lists = changed.map(|left| self.readers.readers(&left.state));
        let trusted = self.plan.breadth < Breadth::Sweep && !cause.state.is_empty();
        let readers: HashSet<UnitId> =
            trusted.then(|| lists.collect::<Option<Vec<_>>>())??.concat().into_iter().collect();
        readers.contains(&cause.witnesses[0].test.unit).then_some(readers)
    }
}

/// The stretches that ended with a pass of `victim`.
fn cleaned_stretches<'a>(lane: &'a Lane, sample: &Sample, victim: &Test) -> Vec<&'a Stretch> {
    let units = sample.steps.chunk_by(|a, b| a.test.unit == b.test.unit).collect_vec();
    let mut end = 0;
    let ends_in_a_pass = |stretch: &&Stretch| {
        end += stretch.suspects.len() + stretch.targets.len();
        let last = units.get(end - 1).copied().unwrap_or_default();
        last.iter().any(|step| step.test.overlaps(victim) && step.outcome.passed())
    };
    lane.stretches.iter().filter(ends_in_a_pass).collect()
}
