//! Repeats a test many times in one JVM, which shows a rare chance failure at little cost.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Loner, Search};
use crate::run::{Failure, FailureKind, Halt, Mode, Run, Sample, Step, Test};
use crate::suite::Order;

/// Enough to time the tests once the JVM is warm, and to see which of them hang or crash when repeated.
const FIRST_REPEATS: usize = 3;
/// One failure in a hundred then shows three times in four.
const MOST_REPEATS: u64 = 150;
const USUAL_MICROS: u64 = 2_000_000;
/// Slow tests get this many, if that fits in the longest time.
const LEAST_REPEATS: u64 = 20;
const LONGEST_MICROS: u64 = 20_000_000;

impl Search<'_, '_> {
    /// A test that only spoils its own next run fails alike in every JVM. So it takes two that differ to show chance.
    pub(super) fn repeat_within_jvms(&mut self) -> Result<(), Halt> {
        let mut suspects = self.unexplained_failures();
        if suspects.is_empty() || self.plan.variant.is_some() {
            return Ok(());
        }
        self.announce("Repeating the tests that may fail by chance", 0);
        let first = self.lab.run(Mode::Fast, self.repeated(suspects.keys(), FIRST_REPEATS))?;
        suspects.retain(|test, _| steps_of(&first, test).filter_map(failure_of).all(is_thrown));
        if suspects.is_empty() {
            return Ok(());
        }
        let repeats = affordable(suspects.keys().unique_by(|test| test.unit).map(|test| self.time(&first, test)).sum());
        let screened = self.lab.run(Mode::Fast, self.repeated(suspects.keys(), repeats))?;
        for (test, seen) in &suspects {
            let is_same = |failure: &&Arc<Failure>| failure.signature() == seen.signature();
            let steps = steps_of(&screened, test).collect_vec();
            let fails = steps.iter().copied().filter_map(failure_of).any(|failure| is_same(&failure));
            if !fails || !steps.iter().any(|step| step.outcome.passed()) {
                continue;
            }
            // By itself, so that it cannot trip over the failure of another.
            let order = Arc::new(self.repeated([test], affordable(self.time(&first, test))));
            let samples = self.lab.run_all(vec![Run::new(Mode::Faithful, order.to_vec()); 2])?;
            let [one, other] = [0, 1].map(|index| until_spoilt(steps_of(&samples[index], test).collect()));
            let all = || one.iter().chain(&other).copied();
            let differ = one.iter().zip(&other).any(|(a, b)| a.outcome.passed() != b.outcome.passed());
            if let Some(failure) = all().filter_map(failure_of).find(is_same).filter(|_| differ) {
                let failures = all().filter_map(failure_of).count() as u32;
                let runs = failures + all().filter(|step| step.outcome.passed()).count() as u32;
                self.found.loners.push(Loner { test: test.clone(), order, failure: failure.clone(), failures, runs });
            }
        }
        Ok(())
    }

    /// Of tests that can pass, the first time that they ran in some JVM. The quickest are taken, while time allows.
    fn unexplained_failures(&self) -> BTreeMap<Test, Arc<Failure>> {
        let failures = self.evidence.trials.iter().flat_map(|trial| {
            let first_times =
                trial.failed.iter().filter(|step| trial.position(&trial.step(**step).test) == Some(**step));
            first_times.filter_map(|step| Some((&trial.step(*step).test, failure_of(trial.step(*step))?)))
        });
        let open = failures.filter(|(_, failure)| is_thrown(failure)).unique_by(|(test, _)| *test);
        let open = open
            .filter(|(test, _)| self.in_focus(test.unit) && !self.found.names(test) && self.evidence.has_passed(test));
        let cost = |test: &Test| self.costs.of(&self.suite, &self.repeated([test], FIRST_REPEATS));
        let mut spent = 0;
        let fits = |(test, _): &(&Test, _)| {
            spent += cost(test);
            spent <= LONGEST_MICROS
        };
        let quickest = open.sorted_by_cached_key(|(test, _)| cost(test)).take_while(fits);
        quickest.map(|(test, failure)| (test.clone(), failure.clone())).collect()
    }

    /// Each test again and again, with what it needs.
    fn repeated<'t>(&self, tests: impl IntoIterator<Item = &'t Test>, times: usize) -> Order {
        let units = tests.into_iter().map(|test| test.unit).unique();
        units.flat_map(|unit| self.suite.legal(&[unit]).repeat(times)).collect()
    }

    /// What one more repeat takes, in microseconds. The first also paid for loading classes.
    fn time(&self, sample: &Sample, test: &Test) -> u64 {
        let units = self.suite.legal(&[test.unit]);
        let steps = sample.steps.iter().filter(|step| units.contains(&step.test.unit));
        let by_test = steps.into_group_map_by(|step| &step.test);
        by_test.values().filter_map(|steps| steps.last()).map(|step| step.micros).sum()
    }
}

fn affordable(micros: u64) -> usize {
    let within = |time: u64| time / micros.max(1);
    within(USUAL_MICROS).max(within(LONGEST_MICROS).min(LEAST_REPEATS)).clamp(1, MOST_REPEATS) as usize
}

fn steps_of<'a>(sample: &'a Sample, test: &'a Test) -> impl Iterator<Item = &'a Step> {
    sample.steps.iter().filter(move |step| step.test.overlaps(test))
}

fn failure_of(step: &Step) -> Option<&Arc<Failure>> {
    step.outcome.failure()
}

/// A hang or a crash costs a JVM each time.
fn is_thrown(failure: &Arc<Failure>) -> bool {
    failure.kind == FailureKind::Thrown
}

/// A failure may leave state that fails every later repeat, and those say nothing of the rate.
fn until_spoilt(mut steps: Vec<&Step>) -> Vec<&Step> {
    steps.truncate(steps.iter().rposition(|step| step.outcome.passed()).map_or(1, |last_pass| last_pass + 2));
    steps
}
