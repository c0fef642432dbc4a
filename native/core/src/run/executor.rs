//! The only door to the world.

use std::sync::Arc;

use super::{Sample, Trial};

/// Runs trials, each from a fresh start.
pub trait Executor {
    /// Takes a trial whenever it has room, and answers each as soon as it ends, which may bring up new ones.
    /// Returns once none is running and none is offered.
    fn run(&mut self, trials: &mut dyn Trials) -> Result<(), Halt>;

    /// How many trials may overlap.
    fn width(&self) -> usize;
}

/// The trials that a search wants, as they become known.
pub trait Trials {
    /// The most urgent. There may be more after the next answer.
    fn take(&mut self) -> Option<(Ticket, Arc<Trial>)>;

    fn answer(&mut self, ticket: Ticket, sample: Sample);

    /// False once another trial has answered its question. It may then be stopped, and needs no answer.
    fn is_wanted(&self, ticket: Ticket) -> bool;

    /// How many units the trials that have not been taken would run.
    fn backlog(&self) -> usize;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub usize);

/// Why no more trials can be made. What was learnt until then still holds.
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
