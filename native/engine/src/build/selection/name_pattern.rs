//! Patterns over dotted names, as in Gradle's test filter: `shop.*Test`, `CartTest.total`, `*.total*`.

use anyhow::Result;
use itertools::Itertools;
use regex::Regex;

use super::with_enclosing;

pub(super) struct NamePattern {
    regex: Regex,
    /// What comes before the first wildcard.
    prefix: String,
    /// A pattern that starts with a capital letter is matched against names without their package.
    simple: bool,
}

impl NamePattern {
    pub fn parse(pattern: &str) -> Result<Self> {
        // An invocation cannot run without the rest of its method.
        let pattern = pattern.split(['(', '[']).next().unwrap_or(pattern);
        Ok(Self {
            regex: Regex::new(&format!("^{}$", pattern.split('*').map(regex::escape).join(".*")))?,
            prefix: pattern.split('*').next().unwrap_or(pattern).to_owned(),
            simple: pattern.starts_with(char::is_uppercase),
        })
    }

    pub fn matches(&self, class: &str, method: &str) -> bool {
        self.matches_class(class) || self.regex.is_match(&format!("{}.{method}", self.spelling(class)))
    }

    pub fn matches_class(&self, class: &str) -> bool {
        with_enclosing(class).any(|class| self.regex.is_match(self.spelling(class)))
    }

    /// Whether some test of this class, or of one nested in it, could match.
    pub fn may_match_in(&self, class: &str) -> bool {
        let name = self.spelling(class);
        name.starts_with(&self.prefix)
            || self.prefix.strip_prefix(name).is_some_and(|rest| rest.starts_with(['.', '$']))
    }

    fn spelling<'a>(&self, class: &'a str) -> &'a str {
        class.rsplit_once('.').filter(|_| self.simple).map_or(class, |(_, simple)| simple)
    }
}
