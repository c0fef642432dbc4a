//! `report.html`: causes first, then other findings, risks, what was covered and where the time went.

use anyhow::Result;
use askama::Template;
use itertools::Itertools;

use super::cause::CauseView;
use super::{frame, words};
use crate::console;
use crate::report::{Finding, RepairStatus, Report, Verdict};

/// Spells the command that runs a goal with some options.
type Speller<'a> = dyn Fn(&str, &[(&str, &str)]) -> String + 'a;

/// What a page shows that is not in the report itself.
pub struct Links<'a> {
    /// The text of the patch at a path from the report's folder.
    pub patch: &'a dyn Fn(&str) -> Option<String>,
    pub command: &'a Speller<'a>,
}

impl Links<'_> {
    pub(super) fn replay(&self, finding: &Finding) -> String {
        (self.command)("replay", &[("tests", &finding.id)])
    }
}

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    report: &'a Report,
    links: &'a Links<'a>,
    flaky: usize,
    causes: Vec<CauseView<'a>>,
    without_cause: Vec<&'a Finding>,
    failing: Vec<&'a Finding>,
    /// Longest first.
    phases: Vec<Phase<'a>>,
}

struct Phase<'a> {
    name: &'a str,
    seconds: f64,
    percent: f64,
}

pub fn report(report: &Report, links: &Links) -> Result<String> {
    let pairs = report.tests.iter().flat_map(|finding| finding.causes.iter().map(move |cause| (cause, finding)));
    let mut by_cause = pairs.into_group_map();
    let causes = (report.causes.iter())
        .map(|cause| CauseView::new(report, cause, by_cause.remove(&cause.id).unwrap_or_default(), links))
        .collect();
    let (failing, without_cause) = (report.tests.iter())
        .filter(|finding| finding.causes.is_empty())
        .partition(|finding| finding.verdict == Verdict::Failing);
    let flaky = words::flaky_tests(report);
    Ok(ReportPage { report, links, flaky, causes, without_cause, failing, phases: phases(report) }.render()?)
}

fn phases(report: &Report) -> Vec<Phase<'_>> {
    let total = report.stats.phases.values().sum::<f64>().max(f64::MIN_POSITIVE);
    (report.stats.phases.iter())
        .map(|(name, &seconds)| Phase { name, seconds, percent: 100.0 * seconds / total })
        .sorted_by(|a, b| b.seconds.total_cmp(&a.seconds))
        .collect()
}
