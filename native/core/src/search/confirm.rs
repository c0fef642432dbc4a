//! The faithful runs without which no test is accused.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{CONFIRMATIONS, Effect, Proof, Search, Witness};
use crate::run::{Halt, Mode, Test};

impl Search<'_, '_> {
    /// Runs `tests` with and without the culprits in turn, `runs` times in all, starting where they should fail.
    /// Returns those that failed in the same way each time they should, and passed each time they should.
    pub(super) fn alternate(
        &mut self,
        witness: &Witness,
        tests: &[Test],
        runs: usize,
    ) -> Result<BTreeMap<Test, Proof>, Halt> {
        let (failing, passing) =
            witness.orders(&self.suite, &tests.iter().map(|test| test.unit).unique().collect_vec());
        let (failing, passing) = (Arc::new(failing), Arc::new(passing));
        let first = self.run_one(Mode::Faithful, Purpose::Check, failing.to_vec())?;
        let proof = |test: &Test| {
            let (failing, passing, failure) = (failing.clone(), passing.clone(), first.failure(test)?.clone());
            Some((test.clone(), Proof { failing, passing, failure, witness: 0, rechecked: false }))
        };
        let mut proofs: BTreeMap<Test, Proof> = tests.iter().filter_map(proof).collect();
        for turn in 1..runs {
            if proofs.is_empty() {
                break;
            }
            let should_fail = turn % 2 == 0;
            let order = if should_fail { &failing } else { &passing };
            let trial = self.run_one(Mode::Faithful, Purpose::Check, order.to_vec())?;
            proofs.retain(|test, proof| match trial.failure(test) {
                Some(failure) => should_fail && failure.signature() == proof.failure.signature(),
                None => !should_fail && trial.passed(test),
            });
        }
        Ok(proofs)
    }

    /// A victim with an outcome that nothing explains may be failing by chance, so it is confirmed once more.
    pub(super) fn settle_doubts(&mut self) -> Result<(), Halt> {
        for cause in 0..self.found.causes.len() {
            let by_orders =
                self.doubtful(cause).into_iter().into_group_map_by(|(_, proof)| (proof.witness, proof.failing.clone()));
            for ((index, _), doubtful) in by_orders.into_iter().sorted_by_key(|(_, doubtful)| doubtful[0].0.clone()) {
                let tests = doubtful.into_iter().map(|(test, _)| test).collect_vec();
                self.announce(&format!("Confirming: {}", self.name(&tests[0])), 0);
                let witness = self.found.causes[cause].witnesses[index].clone();
                for (test, proof) in self.alternate(&witness, &tests, 2 * CONFIRMATIONS)? {
                    self.found.causes[cause].victims.insert(test, Proof { witness: index, rechecked: true, ..proof });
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
        }
        self.found.causes.retain(|cause| !cause.victims.is_empty());
    }

    fn doubtful(&self, cause: usize) -> Vec<(Test, Proof)> {
        let cause = &self.found.causes[cause];
        let contradicted = |test: &Test| {
            self.shaky.contains_key(test)
                || self.evidence.legal().any(|trial| {
                    let shown = trial.position(test).filter(|_| cause.effect.shows_in(trial.outcome(test)));
                    shown.is_some_and(|step| match cause.effect {
                        Effect::Breaks => !self.is_explained(trial, step),
                        Effect::Enables => {
                            !cause.witnesses.iter().any(|witness| trial.ran_before(&witness.culprits, step))
                        }
                    })
                })
        };
        let doubtful = cause.victims.iter().filter(|(test, proof)| !proof.rechecked && contradicted(test));
        doubtful.map(|(test, proof)| (test.clone(), proof.clone())).collect()
    }
}
