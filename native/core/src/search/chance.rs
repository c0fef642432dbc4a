//! Verdicts for tests that fail with nobody to blame.

use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Loner, Search};
use crate::run::{Halt, Mode, Test};
use crate::suite::Order;

/// Faithful repeats for a test that failed once, and for one that failed more often or is being measured.
const FEW_REPEATS: usize = 4;
const RATE_REPEATS: usize = 10;
const MOST_REPEATS: usize = 20;
/// A longer order costs as much as the sweep did, and is not worth repeating for a single failure.
const SHORT_ORDER: usize = 12;

impl Search<'_, '_> {
    /// A test is nondeterministic when faithful runs of one order see it both pass and fail.
    pub(super) fn judge_shaky(&mut self) -> Result<(), Halt> {
        let open = self.shaky.iter().filter(|(test, _)| self.in_focus(test.unit) && !self.found.names(test));
        let (tests, orders): (Vec<Test>, Vec<Order>) = open.map(|(test, order)| (test.clone(), order.clone())).unzip();
        if tests.is_empty() {
            return Ok(());
        }
        self.announce("Repeating the tests that may fail by chance", 0);
        // Chance mostly needs no company, so they are first repeated together and without any.
        let together = self.suite.legal(&tests.iter().map(|test| test.unit).unique().collect_vec());
        self.repeat(&tests, together.clone())?;
        for (test, order) in tests.iter().zip(orders) {
            if !self.found.names(test) && order != together && order.len() <= SHORT_ORDER && self.failures(test) > 1 {
                self.repeat(std::slice::from_ref(test), order)?;
            }
        }
        Ok(())
    }

    pub(super) fn judge_failing(&mut self) -> Result<(), Halt> {
        let mut tests = self.never_passed();
        tests.retain(|test| !self.found.names(test));
        if tests.is_empty() {
            return Ok(());
        }
        self.announce("Confirming the tests that always fail", tests.len());
        let order = Arc::new(self.suite.legal(&tests.iter().map(|test| test.unit).unique().collect_vec()));
        let trial = self.run_one(Mode::Faithful, Purpose::Check, order.to_vec())?;
        self.found.loners.extend(tests.iter().filter_map(|test| loner(test, &order, std::slice::from_ref(&trial))));
        self.shaky.retain(|test, _| self.found.names(test) || !tests.contains(test));
        // Any that passed only now may have been upset by our flags, or may be a rare success.
        tests.retain(|test| trial.passed(test));
        tests.iter().for_each(|test| self.mark_shaky_in(test, order.to_vec()));
        if tests.is_empty() { Ok(()) } else { self.repeat(&tests, order.to_vec()) }
    }

    fn repeat(&mut self, tests: &[Test], order: Order) -> Result<(), Halt> {
        let order = Arc::new(order);
        let often = tests.iter().filter(|test| self.failures(test) > 1).collect_vec();
        let mut trials = Vec::new();
        let mixed = |test: &Test, trials: &[Arc<Trial>]| {
            loner(test, &order, trials).filter(|loner| loner.failures < loner.runs)
        };
        loop {
            let wanted = |test: &Test| match mixed(test, &trials) {
                Some(_) => RATE_REPEATS,
                None if often.contains(&test) => MOST_REPEATS,
                None => FEW_REPEATS,
            };
            if tests.iter().all(|test| trials.len() >= wanted(test)) {
                break;
            }
            trials.push(self.run_one(Mode::Faithful, Purpose::Check, order.to_vec())?);
        }
        self.found.loners.extend(tests.iter().filter_map(|test| mixed(test, &trials)));
        Ok(())
    }

    /// Failures beside another JVM do not count, as they may be our own doing.
    fn failures(&self, test: &Test) -> usize {
        let failed = self.evidence.legal().filter(|trial| trial.failure(test).is_some());
        let disturbed = self.lab.executor.width() == 1;
        failed.filter(|trial| !(disturbed && trial.sample.overlapped)).count()
    }
}

/// Nothing unless `test` failed in one of `trials`.
fn loner(test: &Test, order: &Arc<Order>, trials: &[Arc<Trial>]) -> Option<Loner> {
    let failure = trials.iter().find_map(|trial| trial.failure(test))?.clone();
    let failures = trials.iter().filter(|trial| trial.failure(test).is_some()).count() as u32;
    let runs = failures + trials.iter().filter(|trial| trial.passed(test)).count() as u32;
    Some(Loner { test: test.clone(), order: order.clone(), failure, failures, runs })
}
