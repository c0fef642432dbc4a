//! The report as a summary for a pull request.

use itertools::Itertools;

use super::{Judgement, Problem};
use crate::console::{count, short};
use crate::report::{Cause, RepairStatus, Report, Verdict, text};
use crate::request::Commands;

/// Keeps the summary within the size that hosts allow a comment.
const DETAIL_CHARS: usize = 45_000;
const PATCH_CHARS: usize = 6_000;
const PROBLEMS_SHOWN: usize = 25;
const CHARS_SHOWN: usize = 300;

/// `patch` reads a file of the report's folder.
pub fn render(judgement: &Judgement, commands: &Commands, patch: &dyn Fn(&str) -> Option<String>) -> String {
    let Judgement { report, new, known, gone } = judgement;
    let headline = match (new.len(), report.complete) {
        (0, true) => "no new flaky tests".to_owned(),
        (0, false) => "the search is incomplete".to_owned(),
        (causes, _) => format!("{} of flaky tests", count(causes, "new cause")),
    };
    let scope = report.coverage.scope.iter().map(|(name, value)| format!(", {}", code(&format!("{name}={value}"))));
    let mut blocks = vec![
        format!("## flaky: {headline}"),
        format!(
            "{}: {}, {}, seed {}{}.",
            code(&report.module),
            count(report.stats.tests as usize, "test"),
            count(report.stats.jvm_runs as usize, "JVM run"),
            report.seed,
            scope.collect::<String>()
        ),
    ];
    if !report.complete {
        blocks.push(format!("**The search is incomplete, so there may be more:** {}", code(&report.why_incomplete())));
    }
    let mut size = 0;
    let all = new.iter().map(|problem| details(report, problem, commands, patch));
    let fitting = all.take_while_inclusive(|text| {
        size += text.len();
        size < DETAIL_CHARS
    });
    let shown = fitting.collect_vec();
    let rest = new.len() - shown.len();
    blocks.extend(shown.into_iter().chain((rest > 0).then(|| format!("And {rest} more, in `report.html`."))));
    let failing = report.tests.iter().filter(|finding| finding.verdict == Verdict::Failing);
    blocks.extend(list("Known", known.iter().map(|problem| problem.summary.clone())));
    blocks.extend(list("Known, but not reproduced", gone.iter().map(|entry| format!("{} {}", entry.key, entry.words))));
    blocks.extend(list("Always failing, so not flaky", failing.map(|finding| short(&finding.id).to_owned())));
    let suspects = report.coverage.undone.iter().flat_map(|undone| &undone.tests).unique();
    blocks.extend(list("Suspects, not judged", suspects.map(|id| short(id).to_owned())));
    blocks.extend(list("Failed, but not when checked", report.unconfirmed.iter().map(|id| short(id).to_owned())));
    blocks.join("\n\n") + "\n"
}

fn details(report: &Report, problem: &Problem, commands: &Commands, patch: &dyn Fn(&str) -> Option<String>) -> String {
    let mut facts = Vec::from_iter(problem.cause.into_iter().flat_map(what_and_where));
    facts.extend(problem.account().iter().map(|step| code(step)));
    let lead = problem.cause.and_then(|cause| text::lead_finding(report, cause)).or(problem.findings.first().copied());
    if let Some(lead) = lead {
        let (failure, names) = (&lead.failure, problem.findings.iter().map(|finding| &finding.id).unique());
        facts.push(format!("Breaks {}", some_of(names)));
        let words = format!("{}: {}", short(&failure.exception), failure.message);
        let place = if failure.site.is_empty() { String::new() } else { format!(" at {}", code(&failure.site)) };
        facts.push(format!("With {}{place}", code(words.trim_matches([':', ' ']))));
        facts.extend(lead.rate.map(|rate| format!("Failed {} of {} runs", rate.failures, rate.runs)));
        let order = problem.cause.map(|cause| &cause.failing_order).filter(|order| order.len() > 1);
        facts.extend(order.map(|order| format!("Fails in the order {}", some_of(order.iter()))));
        facts.push(format!("Replay: {}", span(&commands.spell("replay", &[("tests", &lead.id)]))));
    }
    let repair = problem.cause.and_then(|cause| cause.repair.as_ref());
    match repair {
        Some(repair) => {
            let title = match repair.status {
                RepairStatus::Verified => "Verified patch",
                RepairStatus::Suggested => "Suggested patch, for a person to judge",
                RepairStatus::None => "No patch",
            };
            let texts = [&repair.summary, &repair.reason, &repair.patch].into_iter().flatten();
            facts.push(format!("{title}: {}", texts.map(|text| span(text)).join(", ")));
        }
        None => facts.extend(problem.cause.map(|_| format!("Repair: {}", span(&commands.spell("repair", &[]))))),
    }
    let changes = repair.and_then(|repair| patch(repair.patch.as_ref()?)).and_then(|text| changed_lines(&text));
    let facts = facts.iter().map(|fact| format!("- {fact}")).join("\n");
    [format!("### {}", code(&problem.summary)), facts].into_iter().chain(changes).join("\n\n")
}

fn what_and_where(cause: &Cause) -> Vec<String> {
    let states = cause.named_details().map(|detail| {
        let values = || detail.before.iter().chain([&detail.after]).join(" -> ");
        let change = if detail.difference.is_empty() { values() } else { detail.difference.clone() };
        let title = if cause.is_a_guess(detail) { "State, a guess" } else { "State" };
        format!("{title}: {}, {}", code(&detail.name), code(&change))
    });
    let sites = cause.sites.iter().map(|site| {
        let source = if site.source.is_empty() { String::new() } else { format!(": {}", code(&site.source)) };
        format!("At {}, which {}{source}", code(&format!("{}:{}", site.file, site.line)), site.role)
    });
    let culprits = (!cause.culprits.is_empty()).then(|| format!("To blame: {}", some_of(cause.culprits.iter())));
    let drawn = (!cause.drawn.is_empty()).then(|| format!("Drew {}", code(&cause.drawn.join(", "))));
    states.chain(sites).chain(culprits).chain(drawn).collect()
}

/// `None` for one that is too long to show.
fn changed_lines(patch: &str) -> Option<String> {
    let (_, changes) = text::split_patch(patch);
    let fence = "`".repeat(longest_run_of_backticks(changes).max(2) + 1);
    (changes.len() <= PATCH_CHARS).then(|| format!("{fence}diff\n{}\n{fence}", changes.trim_end()))
}

fn some_of<'a>(ids: impl Iterator<Item = &'a String>) -> String {
    let ids = ids.collect_vec();
    let more = (ids.len() > text::LISTED).then(|| format!("and {} more", ids.len() - text::LISTED));
    ids.iter().take(text::LISTED).map(|id| code(short(id))).chain(more).join(", ")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

fn list(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items = items.collect_vec();
    let shown = items.iter().take(PROBLEMS_SHOWN).map(|item| format!("- {}", code(item))).join("\n");
    (!items.is_empty()).then(|| format!("### {title} ({})\n\n{shown}", items.len()))
}

fn code(text: &str) -> String {
    span(&text.chars().take(CHARS_SHOWN).collect::<String>())
}

/// Nothing in a code span is markup or a mention, provided that its fence is longer than any run of backticks in it.
fn span(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text) + 1);
    let padding = if fence.len() > 1 || text.trim().is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.trim().replace(char::is_control, " "))
}
