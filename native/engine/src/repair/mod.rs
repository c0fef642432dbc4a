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
pub mod patch;
mod proof;
mod search;
mod state_cures;

use anyhow::Result;
pub use candidate::Candidate;
pub use case::{Case, TestMethod};
pub use copy::{Sources, Workspace};
pub use cure::{Cure, Saved, Scope};
use flaky_core::run::{Lab, Variant};
pub use judge::Basis;
pub use search::{OUT_OF_TIME, mend};
pub use state_cures::{StateCures, restore_jdk};

/// What a kind of flakiness knows about its own repair.
pub trait Cures: Sync {
    /// The best first.
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>>;

    /// For when no candidate works: what was learnt, and what a person could try.
    fn diagnosis(&self, case: &Case) -> String;

    /// Runs whatever the recorded failing orders cannot show. Returns what is wrong with the patch, if anything is.
    fn check(&self, _case: &Case, _lab: &mut Lab, _patched: &Variant) -> Result<Option<String>> {
        Ok(None)
    }
}
