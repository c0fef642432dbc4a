//! The faithful runs without which no test is accused.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{CONFIRMATIONS, Cause, Effect, Proof, Search, TURNS};
use crate::run::{Halt, Mode, Test};
use crate::suite::Order;

impl Search<'_, '_> {
    /// Runs the failing and the passing order by [`TURNS`], `runs` times in all.
    /// Returns the tests that failed in the same way each time they should, and passed each time they should.
    pub(super) fn alternate(
        &mut self,
        orders: (Order, Order),
        tests: &[Test],
        runs: usize,
    ) -> Result<BTreeMap<Test, Proof>, Halt> {
        self.hold_through(orders, tests, TURNS[1..runs].iter().copied())
    }

    /// For tests whose passing run is already on record. The proofs have no passing order.
    pub(super) fn fail_twice(&mut self, failing: Order, tests: &[Test]) -> Result<BTreeMap<Test, Proof>, Halt> {
        self.hold_through((failing, Order::new()), tests, std::iter::once(true))
    }

    /// A victim with an outcome that nothing explains may be failing by chance, so it is confirmed once more.
    pub(super) fn settle_doubts(&mut self) -> Result<(), Halt> {
        for cause in 0..self.found.causes.len() {
            let by_orders = self
                .doubtful(cause)
                .into_iter()
                .into_group_map_by(|(_, proof)| (proof.failing.clone(), proof.passing.clone()));
            for ((failing, passing), doubtful) in by_orders.into_iter().sorted_by_key(|(orders, _)| orders.clone()) {
                let tests = doubtful.into_iter().map(|(test, _)| test).collect_vec();
                self.announce(&format!("Confirming again: {}", self.name(&tests[0])), 0);
                let up_to_the_last = |order: &Order| {
                    let last = order.iter().rposition(|unit| tests.iter().any(|test| test.unit == *unit));
                    self.suite.legal(&order[..last.map_or(0, |last| last + 1)])
                };
                let orders = (up_to_the_last(&failing), up_to_the_last(&passing));
                for (test, proof) in self.alternate(orders, &tests, 2 * CONFIRMATIONS)? {
                    self.found.causes[cause].victims.insert(test, Proof { rechecked: true, ..proof });
                }
            }
        }
        self.drop_doubtful_victims();
        Ok(())
    }

    pub(super) fn drop_doubtful_victims(&mut self) {
        let doubtful = (0..self.found.causes.len()).map(|cause| self.doubtful(cause)).collect_vec();
        for (cause, doubtful) in doubtful.into_iter().enumerate() {
            for (test, proof) in doubtful {
                self.found.causes[cause].victims.remove(&test);
                self.mark_shaky_in(&test, proof.failing.to_vec());
            }
            self.found.causes[cause].drop_unproven_witnesses();
        }
        self.found.causes.retain(|cause| !cause.victims.is_empty() && !cause.witnesses.is_empty());
    }

    /// Runs the failing order, then for each of `turns` the failing order if it is true and the passing one if not.
    fn hold_through(
        &mut self,
        (failing, passing): (Order, Order),
        tests: &[Test],
        turns: impl Iterator<Item = bool>,
    ) -> Result<BTreeMap<Test, Proof>, Halt> {
        let (failing, passing) = (Arc::new(failing), Arc::new(passing));
        let first = self.run_one(Mode::Faithful, Purpose::Check, failing.to_vec())?;
        let proof = |test: &Test| {
            let (failing, passing, failure) = (failing.clone(), passing.clone(), first.failure(test)?.clone());
            Some((test.clone(), Proof { failing, passing, failure, rechecked: false }))
        };
        let mut proofs: BTreeMap<Test, Proof> = tests.iter().filter_map(proof).collect();
        for should_fail in turns {
            if proofs.is_empty() {
                break;
            }
            let order = if should_fail { &failing } else { &passing };
            let trial = self.run_one(Mode::Faithful, Purpose::Check, order.to_vec())?;
            proofs.retain(|test, proof| match trial.failure(test) {
                Some(failure) => should_fail && failure.signature() == proof.failure.signature(),
                None => !should_fail && trial.passed(test),
            });
        }
        Ok(proofs)
    }

    fn doubtful(&self, cause: usize) -> Vec<(Test, Proof)> {
        let cause = &self.found.causes[cause];
        let contradicted = |test: &Test| {
            self.shaky.contains_key(test) || self.evidence.legal().any(|trial| self.contradicts(trial, cause, test))
        };
        let doubtful = cause.victims.iter().filter(|(test, proof)| !proof.rechecked && contradicted(test));
        doubtful.map(|(test, proof)| (test.clone(), proof.clone())).collect()
    }

    /// Whether the effect showed with nothing known to bring it about.
    fn contradicts(&self, trial: &Trial, cause: &Cause, test: &Test) -> bool {
        let Some(step) = trial.position(test).filter(|_| cause.effect.shows_in(trial.outcome(test))) else {
            return false;
        };
        match cause.effect {
            Effect::Breaks => !self.is_explained(trial, step),
            Effect::Enables => !cause.witnesses.iter().any(|witness| trial.ran_before(&witness.culprits, step)),
        }
    }
}
