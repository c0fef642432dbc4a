//! Confirms all the victims of a cause in a few runs, by trying many at once.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{Effect, Proof, Search, Witness};
use crate::run::{Halt, Mode, Test};
use crate::suite::{Order, UnitId};

/// Two that fail, and one that passes.
const GROUP_RUNS: usize = 3;
/// Outcomes on record that must agree. More than for a witness, as every test that ever failed gets this chance.
const SUPPORT: usize = 12;

impl Search<'_, '_> {
    /// Confirms those of `seen`, which failed behind the culprits, and of the open failures that follow `witness`.
    pub(super) fn claim_victims(&mut self, cause: usize, witness: &Witness, seen: Vec<Test>) -> Result<(), Halt> {
        // Victims of other causes may be victims of this one as well, and then need both repaired.
        let is_first = self.found.causes[cause].witnesses[0].cast == witness.cast;
        let elsewhere = self.found.causes.iter().flat_map(|other| other.victims.keys().cloned());
        let elsewhere = elsewhere.filter(|_| witness.effect == Effect::Breaks && is_first);
        let others = self.open_failures().into_iter().chain(elsewhere).collect_vec();
        let others = others.into_iter().filter(|test| self.screened.insert((witness.cast.clone(), test.clone())));
        let mut candidates = seen.iter().cloned().chain(others).unique().collect_vec();
        candidates
            .retain(|test| self.found.causes[cause].proof(test).is_none() && !self.evidence.has_only_failed(test));

        let seen: HashSet<Test> = seen.into_iter().collect();
        let set_aside = self.claim_in_groups(cause, witness, candidates, &seen)?;
        if !self.plan.brief {
            self.try_other_writers(cause, witness)?;
        }
        let set_aside = self.claim_in_groups(cause, witness, set_aside, &seen)?;
        self.claim_culprits(cause, witness)?;
        self.claim_spoilers(cause, witness, set_aside, &seen)?;
        self.claim_needs(cause, witness)
    }

    /// A spoiler that failed behind the culprits gets runs of its own.
    fn claim_spoilers(
        &mut self,
        cause: usize,
        witness: &Witness,
        mut spoilers: Vec<Test>,
        seen: &HashSet<Test>,
    ) -> Result<(), Halt> {
        spoilers.retain(|test| {
            !witness.cast.contains(&test.unit)
                && self.found.causes[cause].proof(test).is_none()
                && (seen.contains(test) || self.has_failed_behind(witness, test))
        });
        let orders = spoilers.iter().map(|test| witness.orders(&self.suite, &[test.unit]).0).collect();
        for (test, trial) in spoilers.into_iter().zip(self.run(Mode::Fast, Purpose::Check, orders)?) {
            if trial.failure(&test).is_some() {
                let proofs = self.confirm_group(witness, &[test])?;
                self.found.causes[cause].victims.extend(proofs);
            }
        }
        Ok(())
    }

    /// The class of a test that must run before the culprits cannot follow them too, so a victim stands in for it.
    fn claim_needs(&mut self, cause: usize, witness: &Witness) -> Result<(), Halt> {
        let (suite, known) = (self.suite.clone(), &self.found.causes[cause]);
        let (Effect::Breaks, [needed]) = (witness.effect, &witness.needs()[..]) else { return Ok(()) };
        let is_apart =
            |test: &&Test| witness.cast.iter().all(|unit| suite.class_of(*unit) != suite.class_of(test.unit));
        let Some(stand_in) = known.victims.keys().find(is_apart) else { return Ok(()) };
        let cast = witness.cast.iter().map(|unit| if unit == needed { stand_in.unit } else { *unit }).collect();
        let mut tests = suite.members(suite.class_of(*needed)).iter().map(|unit| Test::from(*unit)).collect_vec();
        tests.retain(|test| known.proof(test).is_none() && !witness.culprits.contains(&test.unit));
        tests.retain(|test| self.screened.insert((witness.culprits.clone(), test.clone())));
        self.claim_in_groups(cause, &Witness { cast, ..witness.clone() }, tests, &HashSet::new()).map(drop)
    }

    /// Returns the tests that it had to set aside.
    fn claim_in_groups(
        &mut self,
        cause: usize,
        witness: &Witness,
        mut left: Vec<Test>,
        seen: &HashSet<Test>,
    ) -> Result<Vec<Test>, Halt> {
        let mut set_aside = Vec::new();
        let mut idle_rounds = 0;
        while idle_rounds < 2 {
            // Tests that spoil the same state would break the others in the run without the culprits.
            let spoilers = self.spoilers(cause);
            set_aside.extend(left.extract_if(.., |test| spoilers.contains(&test.unit)));
            left.retain(|test| !witness.cast.contains(&test.unit));
            if left.is_empty() {
                break;
            }
            self.announce(&format!("Confirming the other victims: {}", self.name(&witness.culprits[0].into())), 0);
            let (failing, passing) = witness.orders(&self.suite, &units(&left));
            let was_alone = left.len() == 1;
            let watch = if spoilers.len() > 1 { Mode::Probed } else { Mode::Fast };
            let trials = self.run_each(Purpose::Check, vec![(Mode::Fast, failing), (watch, passing)])?;
            let (clean, spoilt): (Vec<Test>, Vec<Test>) = left.drain(..).partition(|test| trials[1].passed(test));
            let (likely, mut unmoved): (Vec<Test>, Vec<Test>) =
                clean.into_iter().partition(|test| trials[0].failure(test).is_some());
            let proofs = self.confirm_group(witness, &likely)?;
            self.found.causes[cause].victims.extend(proofs);

            // One that was unmoved may have stood behind a cleaner, so they swap sides.
            let open: HashSet<Test> = self.open_failures().into_iter().collect();
            let is_expected =
                |test: &Test| seen.contains(test) || (open.contains(test) && self.has_failed_behind(witness, test));
            unmoved.retain(|test| !was_alone && is_expected(test));
            let learnt_of_spoilers = self.spoilers(cause).len() > spoilers.len();
            left = unmoved.into_iter().rev().chain(spoilt.into_iter().filter(|_| learnt_of_spoilers)).collect();
            idle_rounds = if likely.is_empty() && !learnt_of_spoilers { idle_rounds + 1 } else { 0 };
        }
        Ok(set_aside)
    }

    pub(super) fn confirm_group(&mut self, witness: &Witness, tests: &[Test]) -> Result<BTreeMap<Test, Proof>, Halt> {
        if tests.is_empty() {
            return Ok(BTreeMap::new());
        }
        let (failing, passing) = witness.orders(&self.suite, &units(tests));
        let mut proofs = self.alternate((failing.clone(), passing.clone()), tests, GROUP_RUNS)?;
        // Three runs let one coin toss in eight through, so quick runs make up what the record lacks.
        while proofs.keys().any(|test| self.support(witness.effect, &witness.culprits, test) < SUPPORT) {
            let trials = self.run(Mode::Fast, Purpose::Check, vec![failing.clone(), passing.clone()])?;
            proofs.retain(|test, _| trials[0].failure(test).is_some() && trials[1].passed(test));
        }
        Ok(proofs)
    }

    /// Culprits of one cause may break each other. Each has passed with no other before it, which is its control.
    fn claim_culprits(&mut self, cause: usize, witness: &Witness) -> Result<(), Halt> {
        let culprits = self.found.causes[cause].culprits();
        let needs = witness.needs();
        let control = |test: &Test| {
            let faithful = self.evidence.legal().filter(|trial| trial.sample.profile.mode == Mode::Faithful);
            let first = faithful.filter(|trial| trial.passed(test)).find_map(|trial| {
                Some(trial.sample.before(trial.position(test)?))
                    .filter(|before| before.iter().all(|unit| needs.contains(unit)))
            });
            first.map(|before| (test.clone(), Arc::new([before, vec![test.unit]].concat())))
        };
        let mut open = self.open_failures();
        open.retain(|test| culprits.contains(&test.unit) && self.found.causes[cause].proof(test).is_none());
        let mut controls: BTreeMap<Test, Arc<Order>> = open.iter().filter_map(control).collect();
        controls.retain(|test, _| self.screened.insert((culprits.clone(), test.clone())));
        // The first of a class may be spared by its fixture, so the second order is the reverse.
        let forwards = [needs.clone(), culprits.clone()].concat();
        let backwards = needs.iter().chain(culprits.iter().rev()).copied().collect_vec();
        for wish in [forwards, backwards] {
            if controls.is_empty() || witness.effect == Effect::Enables {
                break;
            }
            let order = self.suite.legal(&wish);
            let tests = controls.keys().cloned().collect_vec();
            let mut proofs = self.fail_twice(order.clone(), &tests)?;
            while proofs.keys().any(|test| self.support(Effect::Breaks, &culprits, test) < SUPPORT) {
                let trials = self.run(Mode::Fast, Purpose::Check, vec![order.clone(); 2])?;
                proofs.retain(|test, _| trials.iter().all(|trial| trial.failure(test).is_some()));
            }
            for (test, proof) in proofs {
                let passing = controls.remove(&test).unwrap_or_default();
                self.found.causes[cause].victims.insert(test, Proof { passing, ..proof });
            }
        }
        Ok(())
    }

    fn has_failed_behind(&self, witness: &Witness, test: &Test) -> bool {
        let mut explorations = self.evidence.trials.iter().filter(|trial| trial.purpose == Purpose::Explore);
        explorations.any(|trial| {
            // An aimed run holds a test many times.
            let mut failures = trial.failed.iter().filter(|step| trial.step(**step).test.overlaps(test));
            failures.any(|step| trial.ran_before(&witness.culprits, *step))
        })
    }

    /// How many outcomes on record had to be as they were, if the culprits decide how `test` ends.
    fn support(&self, effect: Effect, culprits: &[UnitId], test: &Test) -> usize {
        let telling = self.evidence.legal().filter(|trial| {
            let Some(step) = trial.position(test) else { return false };
            let shows = effect.shows_in(Some(&trial.step(step).outcome));
            // In a long order, a cleaner could have excused the opposite outcome.
            if shows { trial.purpose == Purpose::Check } else { !trial.ran_before(culprits, step) }
        });
        telling.count()
    }
}

fn units(tests: &[Test]) -> Order {
    tests.iter().map(|test| test.unit).unique().collect()
}
