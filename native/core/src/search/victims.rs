//! Finds all the victims of a cause in a few runs, by trying many at once.

use std::collections::HashSet;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{Breadth, CONFIRMATIONS, Effect, Proof, Search, Witness};
use crate::run::{Halt, Mode, Run, Test};
use crate::suite::UnitId;

/// Fail, pass, fail.
const GROUP_RUNS: usize = 3;
const FAN_OUT_ROUNDS: usize = 3;

impl Search<'_, '_> {
    /// Runs the culprits ahead of the tests that have not failed yet, and returns those that then do.
    pub(super) fn fan_out(&mut self, cause: usize) -> Result<Vec<Test>, Halt> {
        let witness = self.found.causes[cause].witnesses[0].clone();
        if witness.effect == Effect::Enables {
            return Ok(Vec::new());
        }
        let blamed_in_focus = witness.culprits.iter().any(|unit| self.in_focus(*unit));
        let suspected: HashSet<UnitId> = self.open_failures().iter().map(|test| test.unit).collect();
        let mut targets = self.shuffled_targets();
        targets.retain(|unit| (blamed_in_focus || self.in_focus(*unit)) && !suspected.contains(unit));
        if let Some(readers) = self.only_readers(cause) {
            targets.retain(|unit| readers.contains(unit));
        }
        let mut failed: Vec<Test> = Vec::new();
        for _ in 0..FAN_OUT_ROUNDS {
            let lane = self.aim(&targets).behind(&witness.cast, &targets);
            if lane.stretches.is_empty() {
                break;
            }
            let order = lane.order();
            self.announce(
                &format!("Finding the other victims: {}", self.name(&witness.culprits[0].into())),
                order.len(),
            );
            let sample = self.lab.run_all(vec![Run::new(self.profile(Mode::Probed), order)])?.remove(0);
            let trial = self.take_in(sample, false, Purpose::Check);
            let new = trial.failed_tests().filter(|test| !witness.cast.contains(&test.unit)).cloned().collect_vec();
            // Only a test that came between the culprits and another one can have hidden it, by cleaning up.
            let (spent, cleaners) = (new.iter().map(|test| test.unit).collect::<HashSet<_>>(), self.cleaners(cause));
            let hidden = lane.stretches.iter().flat_map(|stretch| {
                let hides = |unit: &&UnitId| cleaners.contains(unit) || (cleaners.is_empty() && spent.contains(unit));
                stretch.targets.iter().skip_while(move |unit| !hides(unit)).skip(1)
            });
            targets = hidden.copied().filter(|unit| !spent.contains(unit)).collect();
            failed.extend(new);
        }
        Ok(failed)
    }

    /// Confirms those of `candidates`, and of the open failures, that follow the culprits of one witness.
    pub(super) fn claim_victims(&mut self, cause: usize, index: usize, candidates: Vec<Test>) -> Result<(), Halt> {
        let witness = self.found.causes[cause].witnesses[index].clone();
        // Victims of other causes may be victims of this one as well, and then need both repaired.
        let elsewhere = self.found.causes.iter().flat_map(|other| other.victims.keys().cloned());
        let elsewhere = elsewhere.filter(|_| index == 0 && witness.effect == Effect::Breaks).collect_vec();
        let mut left = candidates.into_iter().chain(self.open_failures()).chain(elsewhere).unique().collect_vec();
        left.retain(|test| self.found.causes[cause].proof(test).is_none() && !witness.cast.contains(&test.unit));
        left.retain(|test| {
            self.evidence.has_passed(test) || self.evidence.legal().all(|trial| trial.outcome(test).is_none())
        });
        let mut idle_rounds = 0;
        while !left.is_empty() && idle_rounds < 2 {
            self.announce(&format!("Confirming the other victims: {}", self.name(&witness.culprits[0].into())), 0);
            let (likely, unmoved) = self.screen(&witness, &left)?;
            for (test, proof) in self.confirm_group(&witness, &likely)? {
                self.found.causes[cause].victims.insert(test, Proof { witness: index, ..proof });
            }
            // One that was unmoved may have stood behind a cleaner. The first cannot have, and others swap sides.
            idle_rounds = if likely.is_empty() { idle_rounds + 1 } else { 0 };
            let spared_first = usize::from(unmoved.first() == left.first() && likely.is_empty());
            left = unmoved.into_iter().skip(spared_first).rev().collect();
        }
        Ok(())
    }

    /// Splits `tests` into those that follow the culprits in quick runs, and those that passed either way.
    fn screen(&mut self, witness: &Witness, tests: &[Test]) -> Result<(Vec<Test>, Vec<Test>), Halt> {
        let (failing, passing) =
            witness.orders(&self.suite, &tests.iter().map(|test| test.unit).unique().collect_vec());
        let trials = self.run(Mode::Fast, Purpose::Check, vec![failing, passing])?;
        let passing = tests.iter().filter(|test| trials[1].passed(test)).cloned();
        Ok(passing.partition(|test| trials[0].failure(test).is_some()))
    }

    fn confirm_group(&mut self, witness: &Witness, tests: &[Test]) -> Result<Vec<(Test, Proof)>, Halt> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let mut proofs = self.alternate(witness, tests, GROUP_RUNS)?;
        // Three runs let one coin toss in eight through, so quick runs make up what the record lacks.
        while let Some((_, proof)) = proofs.iter().find(|(test, _)| self.support(witness, test) < 2 * CONFIRMATIONS) {
            let orders = vec![proof.failing.to_vec(), proof.passing.to_vec()];
            let trials = self.run(Mode::Fast, Purpose::Check, orders)?;
            proofs.retain(|test, _| trials[0].failure(test).is_some() && trials[1].passed(test));
        }
        Ok(proofs.into_iter().collect())
    }

    /// How many outcomes on record had to be as they were, if the culprits decide how `test` ends.
    fn support(&self, witness: &Witness, test: &Test) -> usize {
        let telling = self.evidence.legal().filter(|trial| {
            let Some(step) = trial.position(test) else { return false };
            let shows = witness.effect.shows_in(Some(&trial.step(step).outcome));
            // In a long order, a cleaner could have excused the opposite outcome.
            if trial.ran_before(&witness.culprits, step) { shows && trial.purpose == Purpose::Check } else { !shows }
        });
        telling.count()
    }

    /// The readers of the state, where the search is meant to be quick or a broad run has tried everything else.
    fn only_readers(&self, cause: usize) -> Option<HashSet<UnitId>> {
        let state = &self.found.causes[cause].left_behind;
        let named = !self.found.causes[cause].state.is_empty();
        let lists =
            state.iter().filter(|left| left.before.is_some()).map(|left| self.readers.readers(&left.state, left.kind));
        let readers: HashSet<UnitId> = lists.collect::<Option<Vec<_>>>()?.concat().into_iter().collect();
        let trusted = named && readers.contains(&self.found.causes[cause].witnesses[0].test.unit);
        (trusted && self.plan.breadth < Breadth::Sweep).then_some(readers)
    }

    fn cleaners(&self, cause: usize) -> HashSet<UnitId> {
        let leaks =
            self.found.causes[cause].state.iter().filter_map(|named| self.found.leaks.by_state.get(&named.state));
        leaks.flat_map(|leak| leak.writes.keys().copied()).collect()
    }
}
