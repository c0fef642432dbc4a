//! How one test ended.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Frame;

/// A test that was not run has no outcome at all.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Skipped,
    Failed(Arc<Failure>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    #[default]
    Thrown,
    TimedOut,
    /// The JVM ended during the test.
    Crashed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub kind: FailureKind,
    /// The class of what was thrown; empty for a timeout or a crash.
    pub exception: String,
    pub message: String,
    /// The innermost frame in the test's own class, such as `CartTest.java:31`; empty if there is none.
    pub site: String,
    /// The stack trace, or a thread dump after a timeout. Long ones are cut.
    pub trace: String,
}

impl Outcome {
    pub fn passed(&self) -> bool {
        matches!(self, Self::Passed)
    }

    pub fn failure(&self) -> Option<&Arc<Failure>> {
        match self {
            Self::Failed(failure) => Some(failure),
            _ => None,
        }
    }
}

impl Failure {
    /// What makes two failures the same one. Messages are left out, as they hold times, ports and hashes.
    pub fn signature(&self) -> (FailureKind, &str, &str) {
        (self.kind, &self.exception, &self.site)
    }

    /// Innermost first.
    pub fn frames(&self) -> Vec<Frame> {
        let frame = |line: &str| {
            let (member, place) = line.trim().strip_prefix("at ")?.split_once('(')?;
            Frame::parse(&format!("{}:{}", member.rsplit('/').next()?, place.split_once(')')?.0.rsplit_once(':')?.1))
        };
        self.trace.lines().filter_map(frame).collect()
    }

    /// Running out of time says more about a disturbance and the machine than about the test.
    pub fn is_out_of_time(&self) -> bool {
        let by_framework = ["org.junit.", "org.testng."].iter().any(|prefix| self.exception.starts_with(prefix));
        self.kind == FailureKind::TimedOut
            || (by_framework && self.exception.contains("Time"))
            || ["timed out after", "exceeded timeout of"].iter().any(|words| self.message.contains(words))
    }

    /// Whether it is the same failure in a file whose lines may have moved.
    pub fn resembles(&self, other: &Self) -> bool {
        let file = |site: &str| site.split(':').next().map(str::to_owned);
        (self.kind, &self.exception, file(&self.site)) == (other.kind, &other.exception, file(&other.site))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_that_a_patch_has_moved_is_another_one_but_resembles_it() {
        let at = |exception: &str, site: &str| Failure {
            exception: exception.into(),
            site: site.into(),
            ..Failure::default()
        };
        let first = at("A", "T.java:3");
        assert_ne!(first.signature(), at("A", "T.java:9").signature());
        assert!(first.resembles(&at("A", "T.java:9")));
        assert!(!first.resembles(&at("B", "T.java:3")) && !first.resembles(&at("A", "U.java:3")));
    }
}
