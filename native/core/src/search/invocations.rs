//! The invocations of a parameterized test always run in one order. One that never passes may be a victim of an earlier one.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{InvocationLeak, Search, TURNS};
use crate::run::{Failure, Halt, Mode, Run, Sample, Test};
use crate::shrink::minimise;
use crate::state::{Harmless, Named, left_behind, name_state};
use crate::suite::UnitId;

/// Each takes a JVM: to learn which tests have such a leak, and then for each of those tests.
const TRIED_ALONE: usize = 12;
/// For a victim beyond the first of a test.
const FEW_TURNS: usize = 3;

/// An invocation that never passed, and those that run before it.
struct Suspect {
    test: Test,
    earlier: Vec<Test>,
}

impl Search<'_, '_> {
    pub(super) fn judge_invocations(&mut self) -> Result<(), Halt> {
        let open = self.never_passed().into_iter().filter(|test| !self.found.names(test));
        let suspects = open.filter_map(|test| self.with_earlier_invocations(test)).collect_vec();
        if suspects.is_empty() {
            return Ok(());
        }
        self.announce("Trying alone the invocations that always failed", 0);
        let by_unit = suspects.iter().into_group_map_by(|suspect| suspect.test.unit);
        let turn = |suspect: &&Suspect| by_unit[&suspect.test.unit].iter().position(|other| other.test == suspect.test);
        let first = suspects.iter().sorted_by_cached_key(turn).take(self.limit(TRIED_ALONE)).collect_vec();
        self.try_alone(&first)?;
        for unit in self.found.invocation_leaks.iter().map(|leak| leak.culprits[0].unit).collect_vec() {
            let is_untried = |suspect: &&Suspect| first.iter().all(|tried| tried.test != suspect.test);
            let mut untried = by_unit[&unit].iter().copied().filter(is_untried).collect_vec();
            let beyond = untried.split_off(self.limit(TRIED_ALONE).min(untried.len()));
            self.found.unfollowed.extend(beyond.iter().map(|suspect| suspect.test.clone()));
            self.try_alone(&untried)?;
        }
        Ok(())
    }

    fn with_earlier_invocations(&self, test: Test) -> Option<Suspect> {
        let trial = self.evidence.explorations().find(|trial| trial.failure(&test).is_some())?;
        let steps = &trial.sample.steps[trial.first_step(test.unit)?..trial.position(&test)?];
        let earlier = steps.iter().map(|step| step.test.clone()).collect_vec();
        (test.invocation.is_some() && !earlier.is_empty()).then_some(Suspect { test, earlier })
    }

    fn try_alone(&mut self, suspects: &[&Suspect]) -> Result<(), Halt> {
        let runs = suspects.iter().map(|suspect| self.behind(Mode::Fast, &[], &suspect.test)).collect();
        for (suspect, alone) in suspects.iter().zip(self.lab.run_all(runs)?) {
            if alone.passed(&suspect.test) {
                self.blame_invocations(suspect)?;
            }
        }
        Ok(())
    }

    fn blame_invocations(&mut self, Suspect { test, earlier }: &Suspect) -> Result<(), Halt> {
        self.announce(&format!("Confirming: {}", self.name(test)), 0);
        let known = self.found.invocation_leaks.iter().position(|leak| leak.culprits[0].unit == test.unit);
        let mut blamed = known.map_or(Vec::new(), |known| self.found.invocation_leaks[known].culprits.clone());
        blamed.retain(|culprit| earlier.contains(culprit));
        let is_enough = !blamed.is_empty() && self.first_that_breaks(test, std::slice::from_ref(&blamed))?.is_some();
        let culprits =
            minimise(if is_enough { blamed } else { earlier.clone() }, |sets| self.first_that_breaks(test, sets))?;
        let turns = if known.is_some() { &TURNS[..FEW_TURNS] } else { &TURNS };
        let Some(failure) = self.confirm_invocation(&culprits, test, turns)? else {
            // It has passed, so it is not simply broken.
            self.found.unfollowed.insert(test.clone());
            return Ok(());
        };
        if let Some(known) = known.map(|known| &mut self.found.invocation_leaks[known]) {
            known.culprits = known.culprits.drain(..).chain(culprits).unique().collect();
            known.victims.insert(test.clone(), failure);
            return Ok(());
        }
        let watched = self.lab.run_all(vec![self.behind(Mode::Probed, &culprits, test)])?.remove(0);
        let state = self.state_left_by(test.unit, &watched, watched.position(test).unwrap_or_default());
        let victims = BTreeMap::from([(test.clone(), failure)]);
        self.found.invocation_leaks.push(InvocationLeak { culprits, victims, state });
        Ok(())
    }

    /// Its failure, if it fails in that way behind `culprits` and passes without them, each time that it should.
    fn confirm_invocation(
        &mut self,
        culprits: &[Test],
        test: &Test,
        turns: &[bool],
    ) -> Result<Option<Arc<Failure>>, Halt> {
        let mut first: Option<Arc<Failure>> = None;
        for should_fail in turns {
            let run = self.behind(Mode::Faithful, if *should_fail { culprits } else { &[] }, test);
            let sample = self.lab.run_all(vec![run])?.remove(0);
            let holds = match sample.failure(test) {
                Some(failure) => {
                    *should_fail && first.get_or_insert(failure.clone()).signature() == failure.signature()
                }
                None => !should_fail && sample.passed(test),
            };
            if !holds {
                return Ok(None);
            }
        }
        Ok(first)
    }

    fn first_that_breaks(&mut self, test: &Test, sets: &[Vec<Test>]) -> Result<Option<usize>, Halt> {
        let runs = sets.iter().map(|set| self.behind(Mode::Fast, set, test)).collect();
        Ok(self.lab.run_all(runs)?.iter().position(|sample| sample.failure(test).is_some()))
    }

    fn state_left_by(&self, unit: UnitId, watched: &Sample, step: usize) -> Vec<Named> {
        name_state(&left_behind(watched, &[unit], step), &[unit], &Harmless::default(), &self.found.leaks, self.readers)
    }

    fn behind(&self, mode: Mode, earlier: &[Test], test: &Test) -> Run {
        let invocations = earlier.iter().chain([test]).cloned().collect();
        Run { invocations, ..Run::new(self.profile(mode), self.suite.legal(&[test.unit])) }
    }
}
