//! The value of `flaky.tests` or `flaky.exclude`.

use anyhow::{Result, ensure};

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
