//! All that is known about one cause.

use std::rc::Rc;
use std::sync::Arc;

use flaky_core::state::State;
use flaky_core::suite::Suite;
use itertools::Itertools;

use super::Sources;
use super::exercised::Exercised;
use crate::report::{Cause, Finding, Report, Verdict};
use crate::request::Execution;
use crate::session::Session;
use crate::state::Code;

pub struct Case<'a> {
    pub session: &'a Session,
    pub execution: &'a Execution,
    pub suite: Arc<Suite>,
    pub report: &'a Report,
    pub cause: &'a Cause,
    pub code: Arc<Code>,
    pub(super) exercised: Rc<Exercised>,
    /// Without any patch, so that the lines in the report and in the bytecode fit.
    pub sources: &'a Sources,
}

/// A test as the source knows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestMethod {
    /// The class that runs it, which may have inherited the method.
    pub class: String,
    pub method: String,
}

impl<'a> Case<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        self.report.findings_of(self.cause)
    }

    /// Whether a test leaves state behind that does harm.
    pub fn is_leak(&self) -> bool {
        self.findings().all(|finding| matches!(finding.verdict, Verdict::Victim | Verdict::NonIdempotent))
    }

    /// Whether the state is a static field of a test class.
    pub fn is_test_field(&self, state: &State) -> bool {
        state.as_field().is_some_and(|field| self.sources.is_test(&field.class))
    }

    pub fn methods<S: AsRef<str>>(&self, tests: impl IntoIterator<Item = S>) -> Vec<TestMethod> {
        let units = tests.into_iter().filter_map(|id| self.suite.find(id.as_ref())).map(|unit| self.suite.unit(unit));
        units.map(|unit| TestMethod { class: unit.class.clone(), method: unit.method.clone() }).unique().collect()
    }

    pub fn culprits(&self) -> Vec<TestMethod> {
        self.methods(&self.cause.culprits)
    }

    pub fn victims(&self) -> Vec<TestMethod> {
        self.methods(self.findings().map(|finding| &finding.id))
    }

    /// The version of Java that the tests are written in, such as 7 for `-source 1.7`.
    pub fn language_level(&self) -> u32 {
        let options = &self.session.request.compiler.options;
        let words: Vec<&str> = options.iter().flat_map(|option| option.split('=')).collect();
        let level = words.windows(2).rfind(|pair| ["-source", "--source", "--release"].contains(&pair[0]));
        level.and_then(|pair| pair[1].trim_start_matches("1.").parse().ok()).unwrap_or(8)
    }
}
