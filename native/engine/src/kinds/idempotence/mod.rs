//! Tests that pass once, and fail when run again in the same JVM.

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::Cause;
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;

use super::{Build, Rules, Wording, proved_state};
use crate::console::short;
use crate::options::Options;
use crate::repair::{Cures, StateCures};

pub struct Idempotence;

impl Rules for Idempotence {
    fn propose(&self, _: &Build, _: &Options) -> Result<Proposal> {
        Ok(Kind::Idempotence.into())
    }

    fn tried(&self, _: &Proposal, _: &Effort) -> Vec<String> {
        vec!["each test twice in one JVM".into()]
    }

    fn word(&self, cause: &Cause, suite: &Suite, _: &dyn ProjectCode) -> Wording {
        let what = proved_state(cause).unwrap_or("state".into());
        let test = short(&suite.unit(cause.first().test.unit).id);
        Wording { summary: format!("{test} spoils {what} for its own next run"), ..Wording::default() }
    }

    fn cures(&self) -> &'static dyn Cures {
        &StateCures
    }
}
