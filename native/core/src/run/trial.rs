//! One thing to run: which tests, under which conditions, and why.

use std::path::{Path, PathBuf};

use super::{Disturbance, Test};
use crate::state::State;
use crate::suite::Order;

/// All that a test's outcome may depend on, and that we control.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setup {
    /// May name a unit twice or come back to a class. Only a legal order is evidence against another test.
    pub order: Order,
    /// A unit that has invocations here runs only those, if its framework can be told to.
    pub invocations: Vec<Test>,
    pub disturbance: Disturbance,
    /// Patched classes, placed ahead of the classpath.
    pub classes: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trial {
    pub setup: Setup,
    pub mode: Mode,
    pub purpose: Purpose,
    pub company: Company,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The project's own flags. The only mode that may accuse a test.
    Faithful,
    /// Tuned to start quickly.
    #[default]
    Fast,
    /// As `Fast`, with the state probe.
    Probed,
}

/// What else may run while a trial does.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Company {
    /// Nothing, since the question is one of timing or chance.
    None,
    /// Other JVMs.
    #[default]
    Beside,
    /// Also trials in the same JVM, if they have other classes and are about other state than this.
    Pooled(Vec<State>),
    /// Also any trial like it in the same JVM. Their tests then run in the build's order.
    Mixed,
}

/// Why a trial is made. JVMs are counted by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Purpose {
    /// The build would wait for these tests however long they take, so we do too.
    Observe,
    #[default]
    Sweep,
    /// Orders that a failed build or a repair has brought up.
    Given,
    Aim,
    EveryPair,
    Twice,
    Delay,
    Inputs,
    Overlap,
    AtOnce,
    Shrink,
    Describe,
    Name,
    Victims,
    Culprits,
    Judge,
    Chance,
    Patch,
    Replay,
}

impl Setup {
    pub fn under(self, disturbance: &Disturbance) -> Self {
        Self { disturbance: disturbance.clone(), ..self }
    }

    pub fn on(self, classes: &Path) -> Self {
        Self { classes: Some(classes.into()), ..self }
    }

    /// Whether it is the project's own code in the build's own surroundings.
    pub fn is_plain(&self) -> bool {
        self.disturbance.is_none() && self.classes.is_none()
    }
}

impl From<Order> for Setup {
    fn from(order: Order) -> Self {
        Self { order, ..Self::default() }
    }
}

impl Trial {
    pub fn new(purpose: Purpose, mode: Mode, setup: impl Into<Setup>) -> Self {
        Self { setup: setup.into(), mode, purpose, company: Company::Beside }
    }

    /// The run with the probe that a search starts from.
    pub fn first(order: Order) -> Self {
        Self::new(Purpose::Observe, Mode::Probed, order).alone()
    }

    pub fn alone(self) -> Self {
        self.with(Company::None)
    }

    pub fn with(self, company: Company) -> Self {
        Self { company, ..self }
    }
}

impl Purpose {
    /// Whether every failure in such a trial has to be accounted for. Others ask about particular tests.
    pub fn explores(self) -> bool {
        matches!(self, Self::Observe | Self::Sweep | Self::Given | Self::Aim | Self::EveryPair)
    }
}
