//! The rule by which a test is said to fail by chance: runs that are the same up to it see it both pass and fail.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::run::{Failure, Mode, Purpose, Sample, Step, Test, Trial, ended_both_ways};
use crate::suite::{Order, Suite};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rate {
    pub failures: u32,
    pub runs: u32,
}

/// How a test fared in fresh JVMs.
pub struct Repeated {
    pub test: Test,
    pub order: Order,
    pub rate: Rate,
    /// In the order that was asked for, which may have lost tests since.
    pub first_rate: Rate,
    /// Only where chance is proved.
    pub failure: Option<Arc<Failure>>,
}

impl Rate {
    /// A run that skipped the test does not count.
    pub fn of<'a>(test: &Test, samples: impl Iterator<Item = &'a Sample> + Clone) -> Self {
        let failures = samples.clone().filter(|sample| sample.failure(test).is_some()).count() as u32;
        Self { failures, runs: failures + samples.filter(|sample| sample.passed(test)).count() as u32 }
    }

    /// Where each JVM repeats the test. A failure may leave state that fails every later repeat, and those do not count.
    pub fn within_jvms(test: &Test, samples: &[Arc<Sample>]) -> Self {
        let counted = samples.iter().flat_map(|sample| {
            let mut steps = sample.steps.iter().filter(|step| step.test.overlaps(test)).collect_vec();
            steps.truncate(steps.iter().rposition(|step| step.outcome.passed()).map_or(1, |last_pass| last_pass + 2));
            steps
        });
        let failures = counted.clone().filter(|step| step.outcome.failure().is_some()).count() as u32;
        Self { failures, runs: failures + counted.filter(|step| step.outcome.passed()).count() as u32 }
    }

    pub fn is_mixed(self) -> bool {
        (1..self.runs).contains(&self.failures)
    }
}

/// Repeats `order` until each of `tests` has had the runs that are `wanted` at its rate so far. Those that may only have
/// tripped over another's chance failure are repeated again without that test.
pub async fn repeat_in_fresh_jvms(
    suite: &Suite,
    mut tests: Vec<Test>,
    mut order: Order,
    wanted: impl Fn(&Test, Rate) -> usize,
    run: impl AsyncFn(Trial) -> Arc<Sample>,
) -> Vec<Repeated> {
    let (mut all, mut first_rates) = (Vec::new(), HashMap::new());
    while !tests.is_empty() {
        let mut samples: Vec<Arc<Sample>> = Vec::new();
        let rate = |test: &Test, samples: &[Arc<Sample>]| Rate::of(test, samples.iter().map(Arc::as_ref));
        while tests.iter().any(|test| samples.len() < wanted(test, rate(test, &samples))) {
            samples.push(run(Trial::new(Purpose::Chance, Mode::Faithful, order.clone()).alone()).await);
        }
        let by_chance = ended_both_ways(samples.iter().map(Arc::as_ref));
        let rest = suite.without(&order, &by_chance.keys().map(|test| test.unit).collect::<HashSet<_>>());
        for test in std::mem::take(&mut tests) {
            let (rate, is_proved) = (rate(&test, &samples), by_chance.keys().any(|it| it.overlaps(&test)));
            let first_rate = *first_rates.entry(test.clone()).or_insert(rate);
            if rate.is_mixed() && !is_proved && rest.len() < order.len() && rest.contains(&test.unit) {
                tests.push(test);
            } else {
                let failure = samples.iter().find_map(|it| it.failure(&test)).filter(|_| is_proved && rate.is_mixed());
                all.push(Repeated { failure: failure.cloned(), test, order: order.clone(), rate, first_rate });
            }
        }
        order = rest;
    }
    all
}

/// A failure at a repeat that another JVM passed.
pub struct Departure<'s> {
    /// These went the same way in both, which rules out a test that only spoils its own later runs.
    pub before: &'s [Step],
    pub failed: &'s Step,
    pub passed: &'s Step,
}

/// Of `test`, in JVMs that repeat one order.
pub fn departures<'s>(test: &'s Test, samples: &'s [Arc<Sample>]) -> impl Iterator<Item = Departure<'s>> {
    samples.iter().cartesian_product(samples).filter_map(|(one, other)| {
        let mut both = one.steps.iter().zip(&other.steps);
        let (place, (failed, passed)) = both.find_position(|(a, b)| a.outcome.passed() != b.outcome.passed())?;
        let departure = Departure { before: &one.steps[..place], failed, passed };
        (failed.test.overlaps(test) && failed.outcome.failure().is_some()).then_some(departure)
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures::FutureExt;

    use super::*;
    use crate::fixtures::order;
    use crate::run::Outcome;
    use crate::simulation;
    use crate::suite::{Arrangement, UnitId};

    fn step(unit: UnitId, fails: bool) -> Step {
        let outcome = if fails { Outcome::Failed(Arc::default()) } else { Outcome::Passed };
        Step { test: unit.into(), outcome, micros: 0 }
    }

    #[test]
    fn a_test_that_only_trips_over_a_chance_failure_is_not_accused() {
        let jvms = Cell::new(0);
        let run = async |trial: Trial| {
            jvms.set(jvms.get() + 1);
            let is_unlucky = trial.setup.order.contains(&UnitId(0)) && jvms.get() % 3 == 0;
            let steps = trial.setup.order.iter().map(|unit| step(*unit, is_unlucky)).collect();
            Arc::new(Sample { steps, ..Sample::new(trial) })
        };
        let (suite, both) = (simulation::suite(1, 2, |_| Arrangement::Free), order(&[0, 1]));
        let tests = both.iter().copied().map_into().collect();
        let repeated = repeat_in_fresh_jvms(&suite, tests, both, |_, _| 6, run).now_or_never().unwrap();
        let ends = repeated.iter().map(|it| (it.first_rate.failures, it.rate.failures, it.failure.is_some()));
        assert_eq!(ends.collect_vec(), [(2, 2, true), (2, 0, false)]);
    }

    #[test]
    fn repeats_in_one_jvm_show_chance_only_where_another_jvm_got_past_a_failure() {
        let sample = |marks: &&str| Sample {
            steps: marks.chars().map(|mark| step(UnitId(0), mark == 'x')).collect(),
            ..Sample::default()
        };
        let (test, samples) = (UnitId(0).into(), |jvms: &[&str]| jvms.iter().map(sample).map(Arc::new).collect_vec());
        let departs = |jvms: &[&str]| departures(&test, &samples(jvms)).next().is_some();
        assert!(departs(&["..", "x..."]) && departs(&["..", "...x", "...."]) && departs(&[".x.x", ".x.."]));
        assert!(!departs(&["..", "...."]) && !departs(&["..", "...x", "...x"]));
        assert_eq!(Rate::within_jvms(&test, &samples(&[".x.xxx", "xxx"])), Rate { failures: 3, runs: 5 });
    }
}
