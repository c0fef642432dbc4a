//! Guesses which of the tests that ran earlier matter. A good guess saves most of the shrinking.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::evidence::Trial;
use super::{Effect, Search};
use crate::run::Test;
use crate::state::left_behind;
use crate::suite::{GroupId, Order, UnitId};

const SINGLE_GUESSES: usize = 2;
const SUSPECTS_TOGETHER: usize = 12;
/// How many tests that fail in the same way are pooled to rank classes.
const KIN: usize = 40;

impl Search<'_, '_> {
    /// Small subsets of `earlier`, from what the probe and the known causes say; the likeliest first.
    pub(super) fn informed_guesses(&self, trial: &Trial, test: &Test, earlier: &[UnitId]) -> Vec<Order> {
        let places: HashMap<UnitId, usize> = earlier.iter().copied().zip(0..).collect();
        let witnesses = self.found.causes.iter().flat_map(|cause| &cause.witnesses);
        let known = witnesses.filter(|witness| witness.culprits.iter().all(|unit| places.contains_key(unit)));
        let known = known.sorted_by_key(|witness| std::cmp::Reverse(places[&witness.culprits[0]]));
        let known = known.map(|witness| witness.cast.clone()).unique().take(1);

        let step = trial.position(test).unwrap_or_default();
        let still_changed: HashSet<_> =
            left_behind(&trial.sample, earlier, step).into_iter().map(|named| named.state).collect();
        let mut writers = Vec::new();
        for (state, leak) in &self.found.leaks.by_state {
            let last = leak.spoilers().filter(|(unit, write)| places.contains_key(unit) && !write.by_class);
            let Some((unit, write)) = last.max_by_key(|(unit, _)| places[unit]) else { continue };
            let cleaned =
                leak.cleaners().any(|cleaner| places.get(&cleaner).is_some_and(|place| *place > places[&unit]));
            let unread = self.readers.readers(state).is_some_and(|readers| !readers.contains(&test.unit));
            let innocent = self.evidence.legal().filter(|other| {
                other
                    .position(test)
                    .is_some_and(|at| other.ran_before(&[unit], at) && other.passed(test) != trial.passed(test))
            });
            let restored = cleaned || (!trial.sample.observations.is_empty() && !still_changed.contains(state));
            writers.push((
                (unread, restored, leak.is_noisy(), write.first_sight, innocent.count(), leak.writes.len()),
                unit,
            ));
        }
        let writers = writers.into_iter().sorted().map(|(_, unit)| unit).unique().take(SUSPECTS_TOGETHER).collect_vec();
        let together = writers.iter().copied().sorted_by_key(|unit| places[unit]).collect_vec();
        // Tests of one name tend to do the same to the same data.
        let method = |unit: UnitId| &self.suite.unit(unit).method;
        let namesakes = earlier.iter().copied().filter(|unit| method(*unit) == method(test.unit));
        let namesakes = namesakes.take(SUSPECTS_TOGETHER).collect_vec();
        let spoilt_a_class = first_user_of_named_class(trial, test).filter(|unit| places.contains_key(unit));
        let singles = spoilt_a_class.iter().chain(writers.iter().take(SINGLE_GUESSES)).map(|unit| vec![*unit]);
        let all = Some(earlier.to_vec()).filter(|all| all.len() <= SUSPECTS_TOGETHER).unwrap_or(together);
        known.chain(singles).chain([all, namesakes]).filter(|guess| !guess.is_empty()).unique().collect()
    }

    /// Ever larger subsets of `earlier`, from which classes came first whenever the effect showed.
    pub(super) fn statistical_guesses(
        &self,
        trial: &Trial,
        test: &Test,
        effect: Effect,
        earlier: &[UnitId],
    ) -> Vec<Order> {
        let classes = self.suite.by_class(earlier).collect_vec();
        let exception = |test: &Test| trial.failure(test).map(|failure| &failure.exception);
        let kin = trial.failed_tests().filter(|other| *other != test && exception(other) == exception(test));
        let kin = std::iter::once(test).chain(kin.take(KIN)).collect_vec();

        // For the runs with and without the effect: how many there were, and in how many each class came earlier.
        let mut totals = [0.0; 2];
        let mut earlier_in: HashMap<GroupId, [f64; 2]> = HashMap::new();
        for other in self.evidence.explorations() {
            let starts =
                classes.iter().map(|class| class.iter().filter_map(|unit| other.first_step(*unit)).min()).collect_vec();
            for step in kin.iter().filter_map(|test| other.position(test)) {
                let side = usize::from(!effect.shows_in(Some(&other.step(step).outcome)));
                totals[side] += 1.0;
                for (class, _) in
                    classes.iter().zip(&starts).filter(|(_, start)| start.is_some_and(|start| start < step))
                {
                    earlier_in.entry(self.suite.class_of(class[0])).or_default()[side] += 1.0;
                }
            }
        }
        // A culprit comes earlier whenever the effect shows; cleaners make the other runs say less.
        let score = |index: &usize| {
            let [with, without] = earlier_in.get(&self.suite.class_of(classes[*index][0])).copied().unwrap_or_default();
            with / f64::max(totals[0], 1.0) - 0.5 * without / f64::max(totals[1], 1.0)
        };
        let ranked = (0..classes.len()).rev().sorted_by(|a, b| score(b).total_cmp(&score(a))).collect_vec();

        // A cause may need data to be loaded first, which any of its victims would do.
        let fails_elsewhere = |unit: &&UnitId| {
            let test = Test::from(**unit);
            trial.passed(&test) && self.evidence.explorations().any(|other| other.failure(&test).is_some())
        };
        let loader = earlier.iter().find(fails_elsewhere).copied();
        let sizes = (0..usize::BITS).map(|power| 1 << power).take_while(|size| size * 2 <= classes.len());
        let guess = |size: usize| {
            let chosen: HashSet<UnitId> =
                ranked[..size].iter().flat_map(|index| classes[*index]).copied().chain(loader).collect();
            earlier.iter().copied().filter(|unit| chosen.contains(unit)).collect()
        };
        sizes.map(guess).collect()
    }
}

/// A class whose initialiser threw is lost to all later tests, and their failures name it.
fn first_user_of_named_class(trial: &Trial, test: &Test) -> Option<UnitId> {
    let class = trial.failure(test)?.message.strip_prefix("Could not initialize class ")?;
    let (step, _) =
        trial.sample.observations.iter().find(|(_, seen)| seen.initialised.iter().any(|name| name == class))?;
    Some(trial.step(*step).test.unit)
}
