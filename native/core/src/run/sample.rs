//! What one trial showed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Failure, Outcome, Timeline, Touch, Trial, Use};
use crate::state::{Observation, Replied};
use crate::suite::{Order, Suite, UnitId};

/// What has an outcome: a unit, or one invocation of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Test {
    pub unit: UnitId,
    /// Such as `[2]`.
    pub invocation: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub test: Test,
    pub outcome: Outcome,
    /// Since the previous test ended, so fixtures and class loading count.
    pub micros: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub trial: Arc<Trial>,
    /// In the order that was observed.
    pub steps: Vec<Step>,
    /// What the probe saw, each with the index of the step that it followed.
    pub observations: Vec<(usize, Observation)>,
    /// Class-level tear-downs that threw. They belong to no test.
    pub fixture_failures: Vec<(String, Arc<Failure>)>,
    /// For each unit of a traced trial, the most recent last.
    pub touches: HashMap<UnitId, Vec<Touch>>,
    /// Of the tests whose threads were followed, and did anything.
    pub timelines: HashMap<Test, Arc<Timeline>>,
    /// What its tests share, where that was watched.
    pub uses: Vec<Use>,
    pub replies: Vec<Replied>,
    /// Another test JVM ran at the same time.
    pub overlapped: bool,
    /// Other trials ran in the same JVM.
    pub pooled: bool,
    /// Why its JVM would not run under the disturbance. It then has no steps.
    pub refusal: Option<String>,
}

impl Test {
    pub fn id(&self, suite: &Suite) -> String {
        format!("{}{}", suite.unit(self.unit).id, self.invocation.as_deref().unwrap_or_default())
    }

    pub fn find(suite: &Suite, id: &str) -> Option<Self> {
        let unit = suite.find(id)?;
        let suffix = &id[suite.unit(unit).id.len()..];
        Some(Self { unit, invocation: (!suffix.is_empty()).then(|| suffix.into()) })
    }

    /// A unit that fails before it has invocations, as in a class fixture, stands for all of them.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.unit == other.unit
            && (self.invocation == other.invocation || self.invocation.is_none() || other.invocation.is_none())
    }
}

impl From<UnitId> for Test {
    fn from(unit: UnitId) -> Self {
        Self { unit, invocation: None }
    }
}

impl Sample {
    pub fn new(trial: impl Into<Arc<Trial>>) -> Self {
        Self { trial: trial.into(), ..Self::default() }
    }

    /// The steps that `keep` accepts, as if `trial` had shown them.
    pub fn part(&self, trial: Arc<Trial>, keep: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.steps.len()).filter(|step| keep(*step)).collect();
        let steps: Vec<Step> = kept.iter().map(|step| self.steps[*step].clone()).collect();
        let seen = self.observations.iter().filter_map(|(step, it)| Some((kept.binary_search(step).ok()?, it.clone())));
        let touches =
            steps.iter().filter_map(|step| Some((step.test.unit, self.touches.get(&step.test.unit)?.clone())));
        let timelines = steps.iter().filter_map(|it| Some((it.test.clone(), self.timelines.get(&it.test)?.clone())));
        Self {
            trial,
            timelines: timelines.collect(),
            observations: seen.collect(),
            touches: touches.collect(),
            steps,
            fixture_failures: self.fixture_failures.clone(),
            refusal: self.refusal.clone(),
            uses: Vec::new(),
            replies: Vec::new(),
            ..*self
        }
    }

    pub fn touches_of(&self, test: &Test) -> &[Touch] {
        self.touches.get(&test.unit).map_or(&[], Vec::as_slice)
    }

    /// From the start of its first test to the end of its last.
    pub fn micros(&self) -> u64 {
        self.steps.iter().map(|step| step.micros).sum()
    }

    /// Whether something that was not part of its trial could have had a say.
    pub fn had_company(&self) -> bool {
        self.overlapped || self.pooled
    }

    /// The step that speaks for `test`: its first failure, or else its first outcome.
    pub fn position(&self, test: &Test) -> Option<usize> {
        let mut own = self.steps.iter().enumerate().filter(|(_, step)| step.test.overlaps(test));
        own.clone().find(|(_, step)| step.outcome.failure().is_some()).or_else(|| own.next()).map(|(index, _)| index)
    }

    pub fn outcome(&self, test: &Test) -> Option<&Outcome> {
        self.position(test).map(|index| &self.steps[index].outcome)
    }

    pub fn passed(&self, test: &Test) -> bool {
        self.outcome(test).is_some_and(Outcome::passed)
    }

    pub fn failure(&self, test: &Test) -> Option<&Arc<Failure>> {
        self.outcome(test)?.failure()
    }

    /// Its failure, unless that may only mean that our disturbance took longer than the test could be expected to wait.
    pub fn fault(&self, test: &Test) -> Option<&Arc<Failure>> {
        let step = &self.steps[self.position(test)?];
        let timeline = self.timelines.get(&step.test).filter(|timeline| timeline.held().next().is_some());
        step.outcome.failure().filter(|failure| match timeline {
            Some(timeline) => !timeline.outlasted_a_generous_limit(failure),
            None => self.trial.setup.disturbance.is_none() || !failure.is_out_of_time(),
        })
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Test, &Arc<Failure>)> {
        self.steps.iter().filter_map(|step| Some((&step.test, step.outcome.failure()?)))
    }

    /// The units that ran before step `index`, each once, without that step's own.
    pub fn before(&self, index: usize) -> Order {
        let mut seen = HashSet::from([self.steps[index].test.unit]);
        self.steps[..index].iter().map(|step| step.test.unit).filter(|unit| seen.insert(*unit)).collect()
    }

    /// The units that ran, each once, as observed.
    pub fn order(&self) -> Order {
        let mut seen = HashSet::new();
        self.steps.iter().map(|step| step.test.unit).filter(|unit| seen.insert(*unit)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::order;

    fn test(unit: u32, invocation: &str) -> Test {
        Test { unit: UnitId(unit), invocation: (!invocation.is_empty()).then(|| invocation.into()) }
    }

    fn sample() -> Sample {
        let failed = || Outcome::Failed(Arc::default());
        let steps = [
            (test(0, "[1]"), Outcome::Passed),
            (test(0, "[2]"), failed()),
            (test(1, ""), Outcome::Skipped),
            (test(2, ""), failed()),
            (test(0, "[1]"), Outcome::Passed),
        ];
        let steps = steps.map(|(test, outcome)| Step { test, outcome, micros: 0 }).into();
        Sample { steps, ..Sample::default() }
    }

    #[test]
    fn invocations_have_their_own_outcomes_and_a_unit_stands_for_all_of_them() {
        let sample = sample();
        let passed_and_failed = |test: Test| (sample.passed(&test), sample.failure(&test).is_some());
        assert_eq!(passed_and_failed(test(0, "[1]")), (true, false));
        assert_eq!(passed_and_failed(test(0, "[2]")), (false, true));
        assert_eq!(passed_and_failed(test(0, "")), (false, true));
        assert_eq!(passed_and_failed(test(2, "[7]")), (false, true));
        assert_eq!(passed_and_failed(test(1, "")), (false, false));
        assert_eq!(passed_and_failed(test(3, "")), (false, false));
    }

    #[test]
    fn a_unit_that_ran_twice_is_listed_once_and_never_before_itself() {
        assert_eq!((sample().order(), sample().before(4)), (order(&[0, 1, 2]), order(&[1, 2])));
    }
}
