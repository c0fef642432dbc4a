//! The value of `flaky.tests` or `flaky.exclude`.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use flaky_core::suite::{Suite, UnitId};

use super::path_pattern::{PathPatterns, split_outside_brackets};

/// An exact test id, or else a list in the syntax of Surefire's `-Dtest`.
pub struct TestFilter {
    text: String,
    patterns: PathPatterns,
}

impl TestFilter {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim().to_owned();
        ensure!(!split_outside_brackets(&text, ',').is_empty(), "it names no test; write one such as CartTest#total");
        Ok(Self { patterns: PathPatterns::parse(std::slice::from_ref(&text), &[])?, text })
    }

    /// A filter that names one invocation also matches the id of its method, which must run for it to run.
    pub fn matches(&self, id: &str, class: &str, method: &str) -> bool {
        let member = id.split_once('#').map_or(method, |(_, member)| member);
        id == self.text || self.patterns.takes_test(class, method, member)
    }

    /// Whether it matches every test that the class could have.
    pub fn takes_whole(&self, class: &str) -> bool {
        const NO_TEST: &str = "\0";
        !self.text.contains('!') && self.patterns.takes_test(class, NO_TEST, NO_TEST)
    }
}

/// The units that a value of `flaky.tests` names.
pub fn named_units(tests: Option<&str>, suite: &Suite) -> Result<Option<BTreeSet<UnitId>>> {
    let Some(filter) = tests.map(TestFilter::parse).transpose().context("flaky.tests")? else { return Ok(None) };
    let matches = |id: &UnitId| filter.matches(&suite.unit(*id).id, &suite.unit(*id).class, &suite.unit(*id).method);
    Ok(Some(suite.build_order().into_iter().filter(matches).collect()))
}

/// The parts of a test's id, without parameters or an invocation.
pub fn class_and_method(id: &str) -> (&str, &str) {
    let (class, member) = id.split_once('#').unwrap_or((id, ""));
    (class, member.split(['(', '[']).next().unwrap_or_default())
}
