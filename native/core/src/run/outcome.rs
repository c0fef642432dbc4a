//! How one test ended.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
}
