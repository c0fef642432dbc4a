//! Runs, their outcomes, and the record of all that were made.

mod alike;
mod lab;
mod outcome;
mod profile;
mod sample;

pub use alike::ended_both_ways;
pub use lab::Lab;
pub use outcome::{Failure, FailureKind, Outcome};
pub use profile::{Mode, Profile, Variant};
pub use sample::{Sample, Step, Test};

use crate::suite::Order;

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub profile: Profile,
    /// May name a unit twice or come back to a class. Only a legal order is evidence against a test.
    pub order: Order,
    /// A unit that has invocations here runs only those, if its framework can be told to.
    pub invocations: Vec<Test>,
    /// The first run in the build's order. The build would wait for its tests however long they take, so we do too.
    pub is_first: bool,
}

impl Run {
    pub fn new(profile: impl Into<Profile>, order: Order) -> Self {
        Self { profile: profile.into(), order, invocations: Vec::new(), is_first: false }
    }
}

/// Why no more runs can be made. What was learnt until then still holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    BudgetSpent,
    Cancelled,
    Broken(String),
}

impl std::fmt::Display for Halt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::BudgetSpent => f.write_str("the budget was spent"),
            Self::Cancelled => f.write_str("the build was interrupted"),
            Self::Broken(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Halt {}

/// The only door to the world: run these orders, each from a fresh start, and tell me the outcomes.
pub trait Executor {
    /// One sample for each run. Faithful runs are made one at a time; others may overlap.
    fn run(&mut self, runs: &[Run]) -> Result<Vec<Sample>, Halt>;

    /// How many runs may overlap.
    fn width(&self) -> usize;

    /// From now on no runs overlap, for this reason.
    fn go_serial(&mut self, reason: &str);

    /// Tells the user what the search is doing, and roughly how many test executions that will take.
    fn announce(&mut self, _activity: &str, _executions: usize) {}
}
