//! Words the outcome of each inquiry as one line.

use itertools::Itertools;

use super::Inquiry;
use super::likeness::{self, Likeness};
use crate::console::{count, short};
use crate::report::text::one_line;
use crate::report::{Finding, Rate, Report, Verdict};

const LINES_SHOWN: usize = 20;

/// Tests with the same answer share a line.
pub fn answers(report: &Report, inquiries: &[Inquiry]) -> Vec<String> {
    let inquiries = inquiries.iter().unique_by(|inquiry| &inquiry.id);
    let answered = inquiries.map(|inquiry| (answer(report, inquiry, false), inquiry)).collect_vec();
    let distinct = answered.iter().map(|(answer, _)| answer).unique().collect_vec();
    let mut lines = Vec::new();
    for shared in distinct.iter().take(LINES_SHOWN) {
        let tests = answered.iter().filter(|(other, _)| other == *shared).map(|(_, inquiry)| inquiry).collect_vec();
        lines.push(match tests.len() - 1 {
            0 => format!("{}: {}", short(&tests[0].id), answer(report, tests[0], true)),
            more => format!("{} and {more} more: {shared}", short(&tests[0].id)),
        });
    }
    if distinct.len() > LINES_SHOWN {
        lines.push(format!("The report has {}.", count(distinct.len() - LINES_SHOWN, "more answer")));
    }
    lines
}

/// The victims of one cause fail at different lines, so only an answer `for_one` test names the line.
fn answer(report: &Report, inquiry: &Inquiry, for_one: bool) -> String {
    let finding = inquiry.answer(report);
    let verdict = match finding {
        Some(finding) => found(report, inquiry, finding),
        None if !report.was_cut_short() => not_found(inquiry),
        None => "no answer yet, as the search stopped early".to_owned(),
    };
    let compared = finding.zip(inquiry.reported.as_ref());
    let likeness = compared.and_then(|(ours, theirs)| match Likeness::of(&ours.failure, theirs) {
        Likeness::Same if !for_one => Some("It is the same failure as the build's".to_owned()),
        _ => likeness::in_words(&ours.failure, theirs),
    });
    let effort = (!inquiry.is_explained(report) && !report.was_cut_short()).then(|| effort(report, inquiry));
    [Some(verdict), likeness, effort, inquiry.changes.clone()].into_iter().flatten().join(". ") + "."
}

fn found(report: &Report, inquiry: &Inquiry, finding: &Finding) -> String {
    let causes = report.causes.iter().filter(|cause| finding.causes.contains(&cause.id));
    let kind = match finding.verdict {
        Verdict::Failing => return format!("a real failure; it fails alone too, with {}", one_line(&finding.failure)),
        Verdict::Victim | Verdict::Brittle => "order-dependent",
        Verdict::NonIdempotent => "non-idempotent",
        Verdict::ImplementationDependent => "implementation-dependent",
        Verdict::EnvironmentDependent => "environment-dependent",
        Verdict::Nondeterministic if causes.clone().any(|cause| cause.sharing.is_some()) => {
            "it collides with another test"
        }
        Verdict::Nondeterministic if causes.clone().any(|cause| cause.race.is_some()) => "timing-dependent",
        Verdict::Nondeterministic => "nondeterministic",
    };
    let why = match finding.rate.filter(|_| finding.causes.is_empty()) {
        Some(rate) if inquiry.needs_load => format!("it {} under CPU load", failed(rate)),
        Some(rate) => format!("it {} with nothing changed", failed(rate)),
        None => causes.map(|cause| &cause.summary).join("; "),
    };
    format!("{kind}; {why}")
}

fn not_found(inquiry: &Inquiry) -> String {
    let tried =
        [(inquiry.in_order, "in the given order"), (inquiry.alone, "alone"), (inquiry.under_load, "under CPU load")];
    let tried = tried.into_iter().filter_map(|(rate, how)| Some((rate?, how))).collect_vec();
    if tried.iter().all(|(rate, _)| rate.runs == 0) {
        return "did not reproduce; it is skipped here".to_owned();
    }
    if tried.iter().any(|(rate, _)| rate.failures > 0) {
        let counts = tried.iter().map(|(rate, how)| format!("{} {how}", failed(*rate))).join(" and ");
        return format!("reproduced, but no cause was confirmed; it {counts}");
    }
    let counts = tried.iter().map(|(rate, how)| format!("{} {how}", count(rate.runs as usize, "time"))).join(" and ");
    format!("did not reproduce; it passed {counts}")
}

/// What was done in vain.
fn effort(report: &Report, inquiry: &Inquiry) -> String {
    let swept = inquiry.swept.then_some("a sweep of other orders");
    let tried = inquiry.tried.iter().map(String::as_str).chain(swept).join("; ");
    let mut sentences = vec![format!("The search took {}", count(report.stats.jvm_runs as usize, "JVM run"))];
    if !tried.is_empty() {
        sentences[0] += &format!(", and tried: {tried}");
    }
    if inquiry.passed_over {
        sentences.push("Too many tests failed to try every kind on this one: name it in flaky.tests".into());
    }
    if !report.complete {
        sentences.push(format!("It is incomplete: {}", report.why_incomplete()));
    }
    sentences.join(". ")
}

fn failed(rate: Rate) -> String {
    format!("failed {} of {}", rate.failures, count(rate.runs as usize, "run"))
}
