//! The kinds of flakiness. Each has a folder that says what to try, how to word a cause and how to cure it.

mod edits;
mod environment;
mod idempotence;
mod inputs;
mod order;
mod parallel;
mod timing;
mod unordered;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::Cause;
use flaky_core::run::Frame;
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use itertools::Itertools;

pub use self::inputs::in_words;
pub use self::parallel::{note_parallel_settings, parallelism};
use crate::options::Options;
use crate::repair::Cures;
use crate::report::{Race, Sharing, StateDetail};
use crate::request::{Execution, Request};

/// The role of a line of the test that calls the site before it.
pub const LEADS_THERE: &str = "leads there";

/// One way in which the build runs tests, and those tests.
pub struct Build<'a> {
    pub request: &'a Request,
    pub execution: &'a Execution,
    pub suite: &'a Suite,
}

pub trait Rules: Sync {
    /// What to watch and what to try.
    fn propose(&self, build: &Build, options: &Options) -> Result<Proposal>;

    /// One phrase for each thing that a whole search has tried.
    fn tried(&self, proposal: &Proposal, effort: &Effort) -> Vec<String>;

    fn word(&self, cause: &Cause, suite: &Suite, code: &dyn ProjectCode) -> Wording;

    fn cures(&self) -> &'static dyn Cures;
}

/// A cause in words.
#[derive(Default)]
pub struct Wording {
    pub summary: String,
    /// Each with its role, the most telling first.
    pub sites: Vec<(String, Frame)>,
    /// The defaults that a disturbance changed.
    pub state: Vec<StateDetail>,
    pub drawn: Vec<String>,
    pub margin_ms: Option<u32>,
    pub race: Option<Race>,
    pub sharing: Option<Sharing>,
}

pub fn of(kind: Kind) -> &'static dyn Rules {
    match kind {
        Kind::Order => &order::Order,
        Kind::Idempotence => &idempotence::Idempotence,
        Kind::Unordered => &unordered::Unordered,
        Kind::Environment => &environment::Environment,
        Kind::Timing => &timing::Timing,
        Kind::Parallel => &parallel::Parallel,
    }
}

impl Wording {
    /// The first finding words the cause, and all of them add their lines.
    fn of_all(each: impl IntoIterator<Item = Self>) -> Self {
        let join = |all: Self, next: Self| Self { sites: [all.sites, next.sites].concat(), ..all };
        each.into_iter().reduce(join).unwrap_or_default()
    }
}

/// In words. A guess has no place in a summary.
fn proved_state(cause: &Cause) -> Option<String> {
    let names = cause.state[..cause.naming.proved].iter().map(|named| crate::report::text::in_words(&named.state));
    Some(names.unique().take(2).join(" and ")).filter(|words| !words.is_empty())
}
