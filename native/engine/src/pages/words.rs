//! How the pages spell failures, verdicts and kinds of state.

use flaky_core::run::{Failure, FailureKind};
use flaky_core::state::StateKind;
use itertools::Itertools;

use crate::console::{count, short};
use crate::report::text::share_of_tests;
use crate::report::{Exposure, Report, Verdict};

pub fn class_of(id: &str) -> &str {
    id.split_once('#').map_or(id, |(class, _)| class)
}

/// A line may break between any two.
pub fn pieces(name: &str) -> Vec<&str> {
    name.split_inclusive(['.', '#']).collect()
}

pub fn flaky_tests(report: &Report) -> usize {
    report.tests.iter().filter(|finding| finding.verdict != Verdict::Failing).count()
}

/// Whether having no finding means that the suite is clean.
pub fn is_settled(report: &Report) -> bool {
    report.complete && report.unconfirmed.is_empty()
}

pub fn headline(flaky: usize, tests: u64, is_settled: bool) -> String {
    let tests = tests as usize;
    match flaky {
        0 if is_settled => format!("No flaky test found among {}", count(tests, "test")),
        0 => format!("Nothing confirmed among {}", count(tests, "test")),
        1 => format!("{} is flaky", share_of_tests(flaky, tests)),
        _ => format!("{} are flaky", share_of_tests(flaky, tests)),
    }
}

pub fn failure(failure: &Failure) -> String {
    let what = match failure.kind {
        FailureKind::Thrown => short(&failure.exception),
        FailureKind::TimedOut => "Timed out",
        FailureKind::Crashed => "The JVM ended",
    };
    [what, failure.message.trim()].iter().filter(|part| !part.is_empty()).join(": ")
}

pub fn verdict(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Victim => "victim",
        Verdict::Brittle => "brittle",
        Verdict::NonIdempotent => "non-idempotent",
        Verdict::ImplementationDependent => "implementation-dependent",
        Verdict::EnvironmentDependent => "environment-dependent",
        Verdict::Nondeterministic => "nondeterministic",
        Verdict::Failing => "failing",
    }
}

pub fn exposure(exposure: &Exposure) -> &'static str {
    match exposure {
        Exposure::CurrentOrder => "fails in the build's own order",
        Exposure::ClassOrder => "fails in another order of classes",
        Exposure::MethodOrder => "fails in another order of methods",
    }
}

pub fn state_kind(kind: &StateKind) -> &'static str {
    match kind {
        StateKind::Static => "static field",
        StateKind::ThreadLocal => "thread-local",
        StateKind::Property => "system property",
        StateKind::Locale => "default locale",
        StateKind::TimeZone => "default time zone",
        StateKind::Stream => "standard stream",
        StateKind::File => "file",
        StateKind::Initialiser => "class initialiser",
        StateKind::Thread => "thread",
        StateKind::LibraryStatic => "a library's static field",
        StateKind::Table => "rows of a table",
        StateKind::Sequence => "sequence of a database",
        StateKind::Bean => "bean of a cached Spring context",
        StateKind::Cache => "Spring cache",
        StateKind::Logger => "logger",
        StateKind::Mbean => "MBean",
        StateKind::Security => "list of the JDK",
    }
}
