//! One test to explain, and what was tried on it.

use flaky_core::run::Test;

use super::likeness::Likeness;
use crate::report::{Finding, Rate, Report, Verdict};
use crate::results::ReportedFailure;

pub struct Inquiry {
    pub id: String,
    pub reported_as: String,
    pub reported: Option<ReportedFailure>,
    /// With `flaky.since`: how the changes bear on it, in words.
    pub changes: Option<String>,
    /// Faithful runs of the order in which it failed, and of the test without that company.
    pub in_order: Option<Rate>,
    pub alone: Option<Rate>,
    pub under_load: Option<Rate>,
    /// Only the load made it fail.
    pub needs_load: bool,
    /// Other orders of the whole suite were searched.
    pub swept: bool,
    /// There were too many tests to try more than orders and repeats on this one.
    pub passed_over: bool,
    /// One phrase for each other thing that was tried.
    pub tried: Vec<String>,
    pub test: Test,
}

impl Inquiry {
    pub fn new(id: String, test: Test, reported_as: String, reported: Option<ReportedFailure>) -> Self {
        Self {
            id,
            reported_as,
            reported,
            changes: None,
            in_order: None,
            alone: None,
            under_load: None,
            needs_load: false,
            swept: false,
            passed_over: false,
            tried: Vec::new(),
            test,
        }
    }

    /// A unit and its invocations stand for each other.
    pub fn is_about(&self, finding: &Finding) -> bool {
        let extends = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        extends(&finding.id, &self.id) || extends(&self.id, &finding.id)
    }

    /// Of its findings, the one that is most like the build's failure, and then one with a cause.
    pub fn answer<'r>(&self, report: &'r Report) -> Option<&'r Finding> {
        let own = report.tests.iter().filter(|finding| self.is_about(finding));
        own.min_by_key(|it| (!self.likeness(it).may_be_the_same(), it.causes.is_empty(), self.likeness(it), it.verdict))
    }

    pub fn verdict(&self, report: &Report) -> Option<Verdict> {
        self.answer(report).map(|finding| finding.verdict)
    }

    /// It has failed here as it did in the build, or it never passes, which hides any other failure.
    pub fn is_reproduced(&self, report: &Report) -> bool {
        self.answer(report).is_some_and(|it| it.verdict == Verdict::Failing || self.likeness(it).may_be_the_same())
    }

    /// Chance alone explains nothing.
    pub fn is_explained(&self, report: &Report) -> bool {
        let says_why = |finding: &Finding| finding.verdict == Verdict::Failing || !finding.causes.is_empty();
        self.is_reproduced(report) && self.answer(report).is_some_and(says_why)
    }

    fn likeness(&self, finding: &Finding) -> Likeness {
        self.reported.as_ref().map_or(Likeness::Unknown, |reported| Likeness::of(&finding.failure, reported))
    }
}
