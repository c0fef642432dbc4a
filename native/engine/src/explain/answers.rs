//! Words the outcome of each inquiry as one line.

use itertools::Itertools;

use super::Inquiry;
use crate::console::{count, short};
use crate::report::text::one_line;
use crate::report::{Finding, Rate, Report, Verdict};
use crate::session::Session;

const LINES_SHOWN: usize = 20;

/// Tests with the same answer share a line.
pub fn answers(session: &Session, report: &Report, inquiries: &[Inquiry]) -> Vec<String> {
    let answered = inquiries.iter().unique_by(|inquiry| &inquiry.id).map(|inquiry| (answer(report, inquiry), inquiry));
    let answered = answered.collect_vec();
    let distinct = answered.iter().map(|(answer, _)| answer).unique().collect_vec();
    let mut lines = Vec::new();
    for answer in distinct.iter().take(LINES_SHOWN) {
        let tests = answered.iter().filter(|(other, _)| other == *answer).map(|(_, inquiry)| &inquiry.id).collect_vec();
        let more = if tests.len() > 1 { format!(" and {} more", tests.len() - 1) } else { String::new() };
        lines.push(format!("{}{more}: {answer}", short(tests[0])));
    }
    if distinct.len() > LINES_SHOWN {
        lines.push(format!("The report has {}.", count(distinct.len() - LINES_SHOWN, "more answer")));
    }
    if let Some(open) =
        inquiries.iter().find(|inquiry| inquiry.verdict(report).is_none()).filter(|_| !report.was_cut_short())
    {
        let command = session.command("detect", &[("kinds", "all"), ("tests", &open.id)]);
        lines.push(format!("To try other orders, time zones, locales and timings: {command}"));
    }
    lines
}

fn answer(report: &Report, inquiry: &Inquiry) -> String {
    let finding = report.tests.iter().filter(|finding| inquiry.is_about(finding)).min_by_key(|finding| finding.verdict);
    let verdict = match finding {
        Some(finding) => found(report, finding),
        None if !report.was_cut_short() => not_found(inquiry),
        None => "no answer yet, as the search stopped early".to_owned(),
    };
    let reported = inquiry.reported.as_ref().filter(|reported| !reported.exception.is_empty());
    let other_failure = finding.zip(reported).filter(|(ours, theirs)| ours.failure.exception != theirs.exception);
    let other_failure = other_failure.map(|(ours, theirs)| {
        format!("It fails here with {}, but the build saw {}", short(&ours.failure.exception), short(&theirs.exception))
    });
    [Some(verdict), other_failure, inquiry.changes.clone()].into_iter().flatten().join(". ") + "."
}

fn found(report: &Report, finding: &Finding) -> String {
    let mut causes =
        report.causes.iter().filter(|cause| finding.causes.contains(&cause.id)).map(|cause| &cause.summary);
    match (finding.verdict, finding.rate) {
        (Verdict::Failing, _) => format!("a real failure; it fails alone too, with {}", one_line(&finding.failure)),
        (_, Some(rate)) if finding.causes.is_empty() => {
            format!("nondeterministic; it {} with nothing changed", failed(rate))
        }
        _ => format!("order-dependent; {}", causes.join("; ")),
    }
}

fn not_found(inquiry: &Inquiry) -> String {
    let tried = [(inquiry.in_order, "in the given order"), (inquiry.alone, "alone")];
    let tried = tried.into_iter().filter_map(|(rate, how)| Some((rate?, how))).collect_vec();
    if tried.iter().all(|(rate, _)| rate.runs == 0) {
        return "did not reproduce; it is skipped here".to_owned();
    }
    if tried.iter().any(|(rate, _)| rate.failures > 0) {
        let counts = tried.iter().map(|(rate, how)| format!("{} {how}", failed(*rate))).join(" and ");
        return format!("reproduced, but no culprit was confirmed; it {counts}");
    }
    let counts = tried.iter().map(|(rate, how)| format!("{} {how}", count(rate.runs as usize, "time"))).join(" and ");
    format!(
        "did not reproduce; it passed {counts}{}",
        if inquiry.searched { ", and in a sweep of other orders" } else { "" }
    )
}

fn failed(rate: Rate) -> String {
    format!("failed {} of {}", rate.failures, count(rate.runs as usize, "run"))
}
