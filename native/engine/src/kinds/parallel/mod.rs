//! Tests that collide when the build runs them at the same time.

mod cures;
mod settings;
mod wording;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::Cause;
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;

pub use self::settings::{note_parallel_settings, parallelism};
use super::{Build, Rules, Wording};
use crate::console::{count, grouped};
use crate::options::Options;
use crate::repair::Cures;

pub struct Parallel;

impl Rules for Parallel {
    fn propose(&self, build: &Build, options: &Options) -> Result<Proposal> {
        Ok(Proposal { parallelism: parallelism(build.execution, build.suite, options), ..Kind::Parallel.into() })
    }

    fn tried(&self, _: &Proposal, effort: &Effort) -> Vec<String> {
        let Some(effort) = &effort.parallel else { return Vec::new() };
        let left = match effort.overlaps_left {
            0 => String::new(),
            left => format!(" ({} less likely ones were left; flaky.thorough tries more)", grouped(left)),
        };
        let overlaps = match effort.shared_things {
            0 => "no overlaps, as no test changes what another may use meanwhile".into(),
            things => format!("{} at {}{left}", count(effort.overlaps, "overlap"), count(things, "shared thing")),
        };
        vec!["a run in parallel".into(), overlaps]
    }

    fn word(&self, cause: &Cause, suite: &Suite, code: &dyn ProjectCode) -> Wording {
        Wording::of_all(cause.findings.iter().filter_map(|finding| wording::word(finding, suite, code)))
    }

    fn cures(&self) -> &'static dyn Cures {
        &Self
    }
}
