//! A stage without JVMs, whose tests do as a closure says.

use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Failure, Mode, Outcome, Sample, Step};
use flaky_core::suite::{Group, GroupId, Suite, Unit, UnitId};

use super::{Haul, Plan, Shown, Stage, Touch, Touches, Tracing, Trial};

/// One execution of a test.
pub struct Act<'a> {
    pub unit: usize,
    pub plan: &'a Plan,
    /// The units that ran before it in this JVM, each with whether it failed.
    pub earlier: &'a [(usize, bool)],
    /// Fill it to report what the test touched.
    pub touches: &'a mut Vec<Touch>,
    pub failure: &'a mut Failure,
}

pub struct Simulation {
    suite: Arc<Suite>,
    fails: Box<dyn FnMut(&mut Act) -> bool>,
    pub jvms: usize,
}

pub fn suite(classes: usize, methods: usize) -> Suite {
    let class = |class| Group { parent: Some(GroupId(0)), class: Some(format!("C{class}")), ..Group::default() };
    let unit = |index: usize| {
        let (class, method) = (format!("C{}", index / methods), format!("t{}", index % methods));
        let id = format!("{class}#{method}");
        Unit { locator: id.clone(), id, class, method, group: (index / methods) as u32 + 1, ..Unit::default() }
    };
    let groups = std::iter::once(Group::default()).chain((0..classes).map(class));
    Suite::new(groups.collect(), (0..classes * methods).map(unit).collect())
}

pub fn site(line: usize) -> String {
    format!("shop.Cart.total:{line}")
}

pub fn covers(plan: &Plan, line: usize) -> bool {
    plan.sites.is_empty() || plan.sites.contains(&site(line))
}

/// Each convicted unit, with the lines that were blamed.
pub fn convicted(haul: &Haul) -> Vec<(u32, Vec<u32>)> {
    let lines = |touches: &[Touch]| touches.iter().map(|touch| touch.origin[0].line).collect();
    let mut all: Vec<_> = haul.convictions.iter().map(|found| (found.test.unit.0, lines(&found.touches))).collect();
    all.sort();
    all
}

impl Simulation {
    pub fn new(classes: usize, methods: usize, fails: impl FnMut(&mut Act) -> bool + 'static) -> Self {
        Self { suite: Arc::new(suite(classes, methods)), fails: Box::new(fails), jvms: 0 }
    }

    pub fn baseline(&mut self) -> Arc<Sample> {
        self.show(Plan::default().trial(Mode::Faithful, &self.suite.build_order())).sample
    }

    fn show(&mut self, trial: Trial) -> Shown {
        self.jvms += 1;
        let (mut sample, mut traced, mut earlier) = (Sample::new(trial.mode.into()), Touches::new(), Vec::new());
        for UnitId(unit) in trial.order {
            let (mut touches, mut failure) = (Vec::new(), Failure::default());
            let (plan, index) = (&trial.plan, unit as usize);
            let failed = (self.fails)(&mut Act {
                unit: index,
                plan,
                earlier: &earlier,
                touches: &mut touches,
                failure: &mut failure,
            });
            earlier.push((index, failed));
            let outcome = if failed { Outcome::Failed(Arc::new(failure)) } else { Outcome::Passed };
            sample.steps.push(Step { test: UnitId(unit).into(), outcome, micros: 0 });
            if plan.tracing != Tracing::Off && !touches.is_empty() {
                traced.insert(UnitId(unit), touches);
            }
        }
        Shown { plan: trial.plan, sample: Arc::new(sample), touches: traced }
    }
}

impl Stage for Simulation {
    fn suite(&self) -> Arc<Suite> {
        Arc::clone(&self.suite)
    }

    fn play(&mut self, _activity: &str, trials: Vec<Trial>) -> Result<Vec<Shown>> {
        Ok(trials.into_iter().map(|trial| self.show(trial)).collect())
    }
}
