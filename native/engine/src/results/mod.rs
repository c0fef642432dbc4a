//! What a build leaves behind: its XML test reports and its console log.

mod compare;
mod declared;
mod files;
#[cfg(test)]
pub(crate) mod fixtures;
mod log;
mod names;
mod retries;
mod sequence;
mod stack_trace;
mod xml;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

pub use compare::{Comparison, compare, tests_run};
pub use declared::Declared;
pub use files::{Reports, last_changed, read_text};
pub use log::Log;
pub use names::Names;
pub use sequence::{OrderSource, Sequence};
pub use stack_trace::StackTrace;

/// One XML file, which is usually one test class. It keeps neither properties nor captured output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassReport {
    pub path: PathBuf,
    /// Usually that of the outermost class.
    pub name: String,
    /// Of the text, whatever its encoding and line ends.
    pub digest: [u8; 32],
    pub modified: Option<SystemTime>,
    pub started: Option<SystemTime>,
    pub duration: Duration,
    /// Equal for the classes that ran in one JVM, where the report tells.
    pub jvm: Option<[u8; 32]>,
    /// In the order in which they ran.
    pub cases: Vec<Case>,
}

/// One test with all its reruns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    /// As the build wrote it, which may be a display name.
    pub class: String,
    /// Likewise.
    pub name: String,
    pub status: Status,
    /// Of the last attempt.
    pub duration: Duration,
    /// One for each attempt that failed.
    pub failures: Vec<ReportedFailure>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Skipped,
    #[default]
    Passed,
    PassedOnRerun,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportedFailure {
    pub exception: String,
    /// The first line.
    pub message: String,
    /// The outermost method of the test's class in the stack trace.
    pub method: Option<String>,
    /// Lines of the stack trace, such as `CartTest.java:31`, the innermost first.
    pub places: Vec<String>,
}

impl ClassReport {
    /// The best that is known of when the class ran.
    pub fn time(&self) -> Option<SystemTime> {
        self.started.or(self.modified)
    }
}

impl Case {
    /// A test id in our form, as far as the report alone can tell. [`Names`] does better, given the suite.
    pub fn id(&self) -> String {
        format!("{}#{}", self.class, self.name.replacen("()", "", 1))
    }

    /// Whether this stands for a class fixture or initialiser that threw.
    pub fn is_class_level(&self) -> bool {
        ["", "initializationError", "executionError", "classMethod", &self.class].contains(&self.name.as_str())
    }
}

impl std::fmt::Display for ReportedFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let exception = self.exception.rsplit('.').next().unwrap_or_default();
        let separator = if exception.is_empty() || self.message.is_empty() { "" } else { ": " };
        write!(f, "{exception}{separator}{}", self.message)
    }
}
