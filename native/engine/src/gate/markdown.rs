//! The report as a summary for a pull request.

use itertools::Itertools;

use super::{Judgement, Problem};
use crate::console::{count, short};
use crate::report::{RepairStatus, Verdict};
use crate::request::Commands;

/// Keeps the summary within the size that hosts allow a comment.
const PROBLEMS_SHOWN: usize = 25;
const CHARS_SHOWN: usize = 300;

pub fn render(judgement: &Judgement, commands: &Commands) -> String {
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
    blocks.extend(new.iter().take(PROBLEMS_SHOWN).map(|problem| details(problem, commands)));
    if new.len() > PROBLEMS_SHOWN {
        blocks.push(format!("And {} more, in `report.html`.", new.len() - PROBLEMS_SHOWN));
    }
    let failing = report.tests.iter().filter(|finding| finding.verdict == Verdict::Failing);
    blocks.extend(list("Known", known.iter().map(|problem| problem.summary.clone())));
    blocks.extend(list("Known, but not reproduced", gone.iter().map(|entry| format!("{} {}", entry.key, entry.words))));
    blocks.extend(list("Always failing, so not flaky", failing.map(|finding| short(&finding.id).to_owned())));
    let suspects = report.coverage.undone.iter().flat_map(|undone| &undone.tests).unique();
    blocks.extend(list("Suspects, not judged", suspects.map(|id| short(id).to_owned())));
    blocks.extend(list("Failed, but not when checked", report.unconfirmed.iter().map(|id| short(id).to_owned())));
    blocks.join("\n\n") + "\n"
}

fn details(problem: &Problem, commands: &Commands) -> String {
    let mut facts = Vec::new();
    if let Some(site) = problem.site() {
        facts.push(format!("At {}", code(&format!("{}:{}", site.file, site.line))));
    }
    facts.extend(problem.account().iter().map(|step| code(step)));
    if let Some((first, others)) = problem.findings.split_first() {
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        let failure = &first.failure;
        facts.push(format!("Breaks {}{more}", code(short(&first.id))));
        facts.push(format!(
            "With {}",
            code(format!("{}: {}", short(&failure.exception), failure.message).trim_matches([':', ' ']))
        ));
        facts.push(format!("Replay: {}", span(&commands.spell("replay", &[("tests", &first.id)]))));
    }
    let repair = problem.cause.and_then(|cause| cause.repair.as_ref());
    if let Some(patch) =
        repair.filter(|repair| repair.status == RepairStatus::Verified).and_then(|it| it.patch.as_ref())
    {
        facts.push(format!("Verified patch: {}", code(patch)));
    }
    format!("### {}\n\n{}", code(&problem.summary), facts.iter().map(|fact| format!("- {fact}")).join("\n"))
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
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or_default() + 1);
    let padding = if fence.len() > 1 || text.trim().is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.trim().replace(char::is_control, " "))
}
