//! Verdicts for tests that fail with nobody to blame.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Loner, Search};
use crate::run::{FailureKind, Halt, Mode, Sample, Test, ended_both_ways};
use crate::suite::{Order, Suite};

/// Faithful repeats for a test that failed once, and for one that failed more often or is being measured.
const FEW_REPEATS: usize = 4;
const RATE_REPEATS: usize = 10;
const MOST_REPEATS: usize = 20;
/// A longer order costs as much as the sweep did, and is not worth repeating for a single failure.
const SHORT_ORDER: usize = 12;

impl Search<'_, '_> {
    /// A test is nondeterministic when runs that are the same up to it see it both pass and fail.
    pub(super) fn judge_shaky(&mut self) -> Result<(), Halt> {
        self.repeat_within_jvms()?;
        let open = self.shaky.iter().filter(|(test, _)| self.in_focus(test.unit) && !self.found.names(test));
        let (tests, orders): (Vec<Test>, Vec<Order>) = open.map(|(test, order)| (test.clone(), order.clone())).unzip();
        if tests.is_empty() {
            return Ok(());
        }
        self.announce("Repeating the tests that may fail by chance", 0);
        // Chance mostly needs no company, so they are first repeated together and without any.
        let together = self.suite.legal(&tests.iter().map(|test| test.unit).unique().collect_vec());
        self.repeat(tests.clone(), together.clone())?;
        for (test, order) in tests.into_iter().zip(orders) {
            if !self.found.names(&test) && order != together && order.len() <= SHORT_ORDER && self.failures(&test) > 1 {
                self.repeat(vec![test], order)?;
            }
        }
        Ok(())
    }

    /// A rare failure may never come back, but the runs on record can prove chance by themselves.
    pub(super) fn judge_by_record(&mut self) {
        let samples = self.evidence.legal().map(|trial| &*trial.sample).collect_vec();
        let mut loners = Loner::on_record(&self.suite, &samples);
        loners.retain(|loner| !self.found.names(&loner.test));
        self.found.loners.extend(loners);
    }

    pub(super) fn judge_failing(&mut self) -> Result<(), Halt> {
        self.judge_invocations()?;
        let mut tests = self.never_passed();
        tests.retain(|test| !self.found.names(test) && !self.found.unfollowed.contains(test));
        if tests.is_empty() {
            return Ok(());
        }
        self.announce("Confirming the tests that always fail", tests.len());
        let order = Arc::new(self.suite.legal(&tests.iter().map(|test| test.unit).unique().collect_vec()));
        let trial = self.run_one(Mode::Faithful, Purpose::Check, order.to_vec())?;
        for loner in tests.iter().filter_map(|test| Loner::of(test, &order, &[&trial.sample])) {
            self.shaky.remove(&loner.test);
            match loner.failure.kind {
                FailureKind::TimedOut => self.found.stopped.push(loner.test),
                _ => self.found.loners.push(loner),
            }
        }
        // Any that passed only now may have been upset by our flags, or may be a rare success.
        tests.retain(|test| trial.passed(test));
        tests.iter().for_each(|test| self.mark_shaky_in(test, order.to_vec()));
        self.repeat(tests, order.to_vec())
    }

    /// Those that may only have tripped over another's chance failure are repeated again without that test.
    fn repeat(&mut self, mut tests: Vec<Test>, mut order: Order) -> Result<(), Halt> {
        while !tests.is_empty() {
            let trials = self.repeat_in_fresh_jvms(&tests, &order)?;
            let samples = trials.iter().map(|trial| &*trial.sample).collect_vec();
            let by_chance = ended_both_ways(samples.iter().copied());
            let shared = Arc::new(order);
            let (proven, mut open): (Vec<Loner>, Vec<Loner>) = (tests.iter())
                .filter_map(|test| Loner::of(test, &shared, &samples).filter(Loner::ever_passed))
                .partition(|loner| by_chance.keys().any(|test| test.overlaps(&loner.test)));
            self.found.loners.extend(proven);
            let tossing: HashSet<_> = by_chance.keys().map(|test| test.unit).collect();
            order = self.suite.without(&shared, &tossing);
            open.retain(|loner| order.len() < shared.len() && order.contains(&loner.test.unit));
            tests = open.into_iter().map(|loner| loner.test).collect();
        }
        Ok(())
    }

    fn repeat_in_fresh_jvms(&mut self, tests: &[Test], order: &Order) -> Result<Vec<Arc<Trial>>, Halt> {
        let often = tests.iter().filter(|test| self.failures(test) > 1).collect_vec();
        let mut trials: Vec<Arc<Trial>> = Vec::new();
        loop {
            let is_mixed = |test: &Test| {
                trials.iter().any(|trial| trial.passed(test))
                    && trials.iter().any(|trial| trial.failure(test).is_some())
            };
            let wanted = |test: &Test| match is_mixed(test) {
                true => RATE_REPEATS,
                false if often.contains(&test) => MOST_REPEATS,
                false => FEW_REPEATS,
            };
            if tests.iter().all(|test| trials.len() >= wanted(test)) {
                return Ok(trials);
            }
            trials.push(self.run_one(Mode::Faithful, Purpose::Check, order.clone())?);
        }
    }

    /// Failures beside another JVM or at a quick run's time limit do not count, as they may be our own doing.
    fn failures(&self, test: &Test) -> usize {
        let failed = self.evidence.legal().filter(|trial| {
            let is_faithful = trial.sample.profile.mode == Mode::Faithful;
            trial.failure(test).is_some_and(|failure| is_faithful || failure.kind != FailureKind::TimedOut)
        });
        let disturbed = self.lab.executor.width() == 1;
        failed.filter(|trial| !(disturbed && trial.sample.overlapped)).count()
    }
}

impl Loner {
    /// The tests that these runs of legal orders show to fail by chance.
    pub fn on_record(suite: &Suite, samples: &[&Sample]) -> Vec<Self> {
        let loner = |(test, failing): (&Test, &Sample)| {
            let order = suite.legal(&[failing.before(failing.position(test)?), vec![test.unit]].concat());
            Some(Self { failure: failing.failure(test)?.clone(), ..Self::of(test, &Arc::new(order), samples)? })
        };
        ended_both_ways(samples.iter().copied()).into_iter().filter_map(loner).collect()
    }

    pub fn ever_passed(&self) -> bool {
        self.failures < self.runs
    }

    /// Nothing unless `test` failed in one of `samples`.
    fn of(test: &Test, order: &Arc<Order>, samples: &[&Sample]) -> Option<Self> {
        let failure = samples.iter().find_map(|sample| sample.failure(test))?.clone();
        let failures = samples.iter().filter(|sample| sample.failure(test).is_some()).count() as u32;
        let runs = failures + samples.iter().filter(|sample| sample.passed(test)).count() as u32;
        Some(Self { test: test.clone(), order: order.clone(), failure, failures, runs })
    }
}
