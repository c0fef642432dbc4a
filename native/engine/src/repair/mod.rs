//! From a cause to a verified patch.
//!
//! A kind's [`Cures`] propose candidates. The rest serves every kind of flakiness: `copy` edits and compiles them
//! away from the user's files, `exercised` says which may run, `proof` runs the checks, `judge` says what they
//! amount to, `search` picks one for each cause, and `patch` writes and applies the result.
//! `state_cures` has the cures for leaked state, and `cure` fits its statements into a test class.

mod candidate;
mod case;
mod copy;
mod cure;
mod exercised;
mod judge;
mod own_jvm;
pub mod patch;
mod proof;
mod search;
mod state_cures;

use anyhow::Result;
pub use candidate::{Candidate, Waiting};
pub use case::{Case, TestMethod};
pub use copy::{Sources, Workspace};
pub use cure::{Cure, Framework, Host, Saved, Scope};
use flaky_core::Kind;
use flaky_core::run::{Answer, Disturbance, Scheduler};
use flaky_core::search::Plan;
use flaky_core::suite::UnitId;
pub use judge::Basis;
pub use search::{OUT_OF_TIME, mend};
pub use state_cures::{StateCures, restore_jdk};

use crate::report::Report;
use crate::request::Execution;
use crate::session::Session;

/// What a kind of flakiness knows about its own repair.
pub trait Cures: Sync {
    /// The best first.
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>>;

    /// For when no candidate works: what was learnt, and what a person could try.
    fn diagnosis(&self, case: &Case) -> String;

    /// What a patch must also hold under, beyond the recorded failing runs.
    fn disturbances(&self, _case: &Case) -> Result<Vec<Disturbance>> {
        Ok(Vec::new())
    }

    /// Likewise, for runs of each of its tests in one JVM.
    fn answers(&self, _case: &Case) -> Vec<Answer> {
        Vec::new()
    }
}

/// What repair needs of the kinds, which are built on it.
pub struct Kinds {
    pub cures: fn(Kind) -> &'static dyn Cures,
    pub look_again: LookAgain,
}

/// Runs an order, and reports the causes that the plan then finds.
type LookAgain = fn(&Session, &Execution, &mut Scheduler, &[UnitId], &Plan) -> Result<Report>;
