//! Every run of one search, indexed for the questions that it asks.

use std::collections::HashMap;
use std::sync::Arc;

use crate::run::{Failure, Outcome, Sample, Step, Test};
use crate::suite::UnitId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Every failure in it has to be accounted for.
    Explore,
    /// It asks about particular tests.
    Check,
}

pub struct Trial {
    pub number: usize,
    pub sample: Arc<Sample>,
    pub legal: bool,
    pub purpose: Purpose,
    /// The steps that failed.
    pub failed: Vec<usize>,
    first_step: HashMap<UnitId, u32>,
}

#[derive(Default)]
pub struct Evidence {
    pub trials: Vec<Arc<Trial>>,
}

impl Trial {
    /// The step that speaks for `test`: its first failure, or else its first outcome.
    pub fn position(&self, test: &Test) -> Option<usize> {
        let first = self.first_step(test.unit)?;
        let steps = &self.sample.steps;
        let of_unit = (first..steps.len()).take_while(|index| steps[*index].test.unit == test.unit);
        let mut own = of_unit.filter(|index| steps[*index].test.overlaps(test));
        own.clone().find(|index| steps[*index].outcome.failure().is_some()).or_else(|| own.next())
    }

    pub fn outcome(&self, test: &Test) -> Option<&Outcome> {
        self.position(test).map(|index| &self.step(index).outcome)
    }

    pub fn passed(&self, test: &Test) -> bool {
        self.outcome(test).is_some_and(Outcome::passed)
    }

    pub fn failure(&self, test: &Test) -> Option<&Arc<Failure>> {
        self.outcome(test)?.failure()
    }

    pub fn step(&self, index: usize) -> &Step {
        &self.sample.steps[index]
    }

    pub fn first_step(&self, unit: UnitId) -> Option<usize> {
        self.first_step.get(&unit).map(|index| *index as usize)
    }

    pub fn ran_before(&self, units: &[UnitId], step: usize) -> bool {
        units.iter().all(|unit| self.first_step(*unit).is_some_and(|first| first < step))
    }

    pub fn failed_tests(&self) -> impl Iterator<Item = &Test> {
        self.failed.iter().map(|index| &self.step(*index).test)
    }
}

impl Evidence {
    pub fn add(&mut self, sample: Arc<Sample>, legal: bool, purpose: Purpose) -> Arc<Trial> {
        let steps = sample.steps.iter().enumerate();
        let first_step = steps.clone().rev().map(|(index, step)| (step.test.unit, index as u32)).collect();
        let failed = steps.filter(|(_, step)| step.outcome.failure().is_some()).map(|(index, _)| index).collect();
        let trial = Arc::new(Trial { number: self.trials.len(), sample, legal, purpose, failed, first_step });
        self.trials.push(Arc::clone(&trial));
        trial
    }

    pub fn baseline(&self) -> &Arc<Trial> {
        &self.trials[0]
    }

    pub fn legal(&self) -> impl Iterator<Item = &Arc<Trial>> + Clone {
        self.trials.iter().filter(|trial| trial.legal)
    }

    pub fn explorations(&self) -> impl Iterator<Item = &Arc<Trial>> + Clone {
        self.legal().filter(|trial| trial.purpose == Purpose::Explore)
    }

    /// The legal run in which `test` passed with the least before it.
    pub fn earliest_pass(&self, test: &Test) -> Option<&Arc<Trial>> {
        self.legal().filter(|trial| trial.passed(test)).min_by_key(|trial| trial.position(test))
    }

    /// False also for a test that no legal order has held yet.
    pub fn has_only_failed(&self, test: &Test) -> bool {
        !self.has_passed(test) && self.legal().any(|trial| trial.outcome(test).is_some())
    }

    pub fn has_passed(&self, test: &Test) -> bool {
        self.legal().any(|trial| trial.passed(test))
    }
}
