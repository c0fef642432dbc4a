//! From a cause to a verified patch.
//!
//! A [`Mender`] proposes candidates. The rest serves every kind of flakiness: `copy` edits and compiles them
//! away from the user's files, `exercised` says which may run, `proof` runs the checks, `judge` says what they
//! amount to, `search` picks one for each cause, and `patch` writes and applies the result.
//! `ladder` is the mender for leaked state, and `cure` fits its statements into a test class.

mod candidate;
mod case;
mod copy;
mod cure;
mod exercised;
mod judge;
mod ladder;
pub mod patch;
mod proof;
mod search;

use anyhow::Result;
pub use candidate::Candidate;
pub use case::{Case, TestMethod};
pub use copy::{Sources, Workspace};
pub use cure::{Cure, Saved, Scope};
use flaky_core::run::{Lab, Variant};
pub use judge::Basis;
pub use ladder::{Ladder, restore_jdk};
pub use search::{OUT_OF_TIME, mend};

/// What a kind of flakiness knows about its own repair.
pub trait Mender: Sync {
    /// The best first.
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>>;

    /// For when no candidate works: what was learnt, and what a person could try.
    fn diagnosis(&self, case: &Case) -> String;

    /// Runs whatever the recorded failing orders cannot show. Returns what is wrong with the patch, if anything is.
    fn check(&self, _case: &Case, _lab: &mut Lab, _patched: &Variant) -> Result<Option<String>> {
        Ok(None)
    }
}
