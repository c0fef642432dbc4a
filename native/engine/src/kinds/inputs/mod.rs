//! What `timing` and `environment` have in common: tests that fail with another answer from the JDK.

mod cures;
mod wording;

use flaky_core::Kind;
use flaky_core::run::Source;
use flaky_core::search::{Effort, Proposal};
use itertools::Itertools;

pub use self::cures::{against, answers, candidates, diagnosis, is_about};
pub use self::wording::{in_words, word};
use crate::console::count;

/// The roles of a cause's sites.
pub mod role {
    pub const READS_THE_CLOCK: &str = "reads the clock";
    pub const DRAWS: &str = "draws random numbers without a seed";
    pub const HOLDS_WEAKLY: &str = "makes a weak or soft reference";
    pub const BINDS: &str = "binds the port";
    pub const REACHES_OUT: &str = "reaches another machine";
}

pub fn of(kind: Kind) -> Vec<Source> {
    Source::ALL.into_iter().filter(|source| source.kind() == kind).collect()
}

pub fn tried(proposal: &Proposal, effort: &Effort) -> Vec<String> {
    let phrase = |source: &Source| {
        let (tests, runs) = *effort.answered.get(source)?;
        let what = match source {
            Source::Network => "no network".into(),
            Source::Draws => count(runs, "seed"),
            Source::Ports => "a port in use".into(),
            Source::Dates => "other dates".into(),
            Source::Ticks => "ticks of the clock".into(),
            Source::Collector => "garbage collections".into(),
        };
        Some(format!("{what} for {}", count(tests, "test")))
    };
    let mut left_out = proposal.sources.iter().filter_map(|source| {
        Some(format!("the {} of {}", source.noun(), count(*effort.unanswered.get(source)?, "test")))
    });
    let left_out = Some(left_out.join(", "))
        .filter(|it| !it.is_empty())
        .map(|it| format!("only flaky.thorough has time for {it}"));
    proposal.sources.iter().filter_map(phrase).chain(left_out).collect()
}
