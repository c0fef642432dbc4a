//! Every run of one search, indexed for the questions that it asks.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use crate::run::{Failure, Outcome, Sample, Step, Test};
use crate::suite::{Order, Suite, UnitId};

/// A trial that was made.
pub struct Run {
    pub sample: Arc<Sample>,
    legal: bool,
    /// The steps that failed.
    pub failed: Vec<usize>,
    first_step: HashMap<UnitId, u32>,
    /// Tests whose failure in it a disturbance accounts for.
    pub upset: RefCell<HashSet<Test>>,
}

#[derive(Default)]
pub struct Record(RefCell<Vec<Rc<Run>>>);

impl Run {
    pub fn new(suite: &Suite, sample: Arc<Sample>) -> Self {
        let steps = sample.steps.iter().enumerate();
        let first_step = steps.clone().rev().map(|(index, step)| (step.test.unit, index as u32)).collect();
        let failed = steps.filter(|(_, step)| step.outcome.failure().is_some()).map(|(index, _)| index).collect();
        let legal = suite.is_legal(&sample.trial.setup.order);
        Self { sample, legal, failed, first_step, upset: RefCell::default() }
    }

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

    pub fn test(&self, step: usize) -> &Test {
        &self.step(step).test
    }

    pub fn first_step(&self, unit: UnitId) -> Option<usize> {
        self.first_step.get(&unit).map(|index| *index as usize)
    }

    pub fn ran_before(&self, units: &[UnitId], step: usize) -> bool {
        units.iter().all(|unit| self.first_step(*unit).is_some_and(|first| first < step))
    }

    pub fn failed_tests(&self) -> impl Iterator<Item = &Test> {
        self.failed.iter().map(|step| self.test(*step))
    }

    /// The legal order that ends with `step`.
    pub fn up_to(&self, suite: &Suite, step: usize) -> Order {
        suite.legal(&[self.sample.before(step), vec![self.test(step).unit]].concat())
    }

    pub fn explores(&self) -> bool {
        self.sample.trial.purpose.explores()
    }

    pub fn is_disturbed(&self) -> bool {
        !self.sample.trial.setup.disturbance.is_none()
    }
}

impl Record {
    pub fn add(&self, run: Run) -> Rc<Run> {
        let run = Rc::new(run);
        self.0.borrow_mut().push(Rc::clone(&run));
        run
    }

    pub fn all(&self) -> impl Iterator<Item = Rc<Run>> + Clone + use<> {
        self.0.borrow().clone().into_iter()
    }

    pub fn baseline(&self) -> Rc<Run> {
        Rc::clone(&self.0.borrow()[0])
    }

    pub fn legal(&self) -> impl Iterator<Item = Rc<Run>> + Clone + use<> {
        self.all().filter(|run| run.legal)
    }

    /// The legal runs in which nothing but their own order had a say.
    pub fn plain(&self) -> impl Iterator<Item = Rc<Run>> + Clone + use<> {
        self.legal().filter(|run| !run.is_disturbed() && !run.sample.pooled)
    }

    pub fn explorations(&self) -> impl Iterator<Item = Rc<Run>> + Clone + use<> {
        self.legal().filter(|run| run.explores())
    }

    /// The run in which `test` passed with the least before it.
    pub fn earliest_pass(&self, test: &Test) -> Option<Rc<Run>> {
        self.plain().filter(|run| run.passed(test)).min_by_key(|run| run.position(test))
    }

    /// False also for a test that no legal order has held yet.
    pub fn has_only_failed(&self, test: &Test) -> bool {
        !self.has_passed(test) && self.plain().any(|run| run.outcome(test).is_some())
    }

    pub fn has_passed(&self, test: &Test) -> bool {
        self.plain().any(|run| run.passed(test))
    }
}
