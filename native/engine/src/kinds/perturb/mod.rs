//! What the kinds that perturb the JVM share. Their searches see only a [`Stage`], and do no I/O.

pub mod blame;
pub mod edits;
pub mod evidence;
mod jdk;
mod jvm;
pub mod publish;
#[cfg(test)]
pub mod simulation;
pub mod syntax;
mod trace;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Failure, Mode, Sample, Test};
use flaky_core::suite::{Order, Suite};
pub use jdk::patched;
pub use jvm::{Jvms, Launcher};
pub use trace::{Frame, Touch, Touches};

use crate::report::{Perturbation, Rate};

/// What the user is told of all the short runs that follow a sweep.
pub const CHECKING: &str = "Checking the suspects";

/// How to perturb one run. With no settings, it is the build's own run.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plan {
    pub settings: BTreeMap<String, String>,
    /// The only lines to perturb, unless it is empty.
    pub sites: BTreeSet<String>,
    pub tracing: Tracing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracing {
    #[default]
    Off,
    /// Report the lines that each test touches.
    Sites,
    /// Also report their stacks, which is slow.
    Stacks,
}

pub struct Trial {
    pub mode: Mode,
    pub plan: Plan,
    pub order: Order,
}

/// What a trial showed.
pub struct Shown {
    pub plan: Plan,
    pub sample: Arc<Sample>,
    pub touches: Touches,
}

pub trait Stage {
    fn suite(&self) -> Arc<Suite>;

    /// Tells the user of the activity, and makes the trials. Fast ones may overlap.
    fn play(&mut self, activity: &str, trials: Vec<Trial>) -> Result<Vec<Shown>>;
}

/// A run that was made, cut short after the test that it is about.
#[derive(Clone, Debug)]
pub struct Proof {
    pub plan: Plan,
    pub order: Order,
}

/// A test that a perturbation is confirmed to break.
#[derive(Clone, Debug)]
pub struct Conviction {
    pub test: Test,
    pub failure: Arc<Failure>,
    pub failing: Proof,
    pub passing: Proof,
    /// The lines at fault. Empty where they could not be found.
    pub touches: Vec<Touch>,
    /// With the perturbation and without it, where chance plays a part.
    pub rates: Option<(Rate, Rate)>,
}

/// What a search has found so far. It outlives a search that is halted.
#[derive(Debug, Default)]
pub struct Haul {
    pub convictions: Vec<Conviction>,
    /// Every test that a perturbation seemed to break, convicted or not.
    pub suspects: BTreeSet<Test>,
}

impl Plan {
    pub fn of<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let settings = settings.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { settings, ..Self::default() }
    }

    /// Empty if the plan does not have that setting.
    pub fn get(&self, name: &str) -> &str {
        self.settings.get(name).map_or("", String::as_str)
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut plan = self.clone();
        plan.settings.insert(name.to_owned(), value.to_owned());
        plan
    }

    pub fn traced(&self, tracing: Tracing) -> Self {
        Self { tracing, ..self.clone() }
    }

    pub fn trial(&self, mode: Mode, order: &Order) -> Trial {
        Trial { mode, plan: self.clone(), order: order.clone() }
    }
}

impl From<&Perturbation> for Plan {
    fn from(recorded: &Perturbation) -> Self {
        Self { settings: recorded.settings.clone(), ..Self::default() }
    }
}

impl Shown {
    pub fn touches_of(&self, test: &Test) -> &[Touch] {
        self.touches.get(&test.unit).map_or(&[], Vec::as_slice)
    }

    pub fn proof(&self, suite: &Suite, test: &Test) -> Proof {
        let mut order = self.sample.before(self.sample.position(test).unwrap_or_default());
        order.push(test.unit);
        Proof { plan: self.plan.traced(Tracing::Off), order: suite.legal(&order) }
    }
}

/// The legal order that runs these tests as the build would.
pub fn order_of<'a>(suite: &Suite, tests: impl IntoIterator<Item = &'a Test>) -> Order {
    let units: BTreeSet<_> = tests.into_iter().map(|test| test.unit).collect();
    suite.legal(&Vec::from_iter(units))
}

/// The `round`th seed that the user's seed stands for. It is short, as reports show it.
pub fn seed_for(seed: u64, purpose: &str, round: usize) -> String {
    let hash = blake3::hash(format!("{seed} {purpose} {round}").as_bytes());
    let [a, b, c, ..] = *hash.as_bytes();
    u32::from_be_bytes([0, a, b, c]).to_string()
}
