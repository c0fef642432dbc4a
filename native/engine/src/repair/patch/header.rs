//! The commit message at the top of a patch: what leaked, who was hit, and how the patch was verified.

use itertools::Itertools;

use super::Patch;
use crate::console::{count, grouped, short};
use crate::report::Report;

const WIDTH: usize = 72;

pub fn of(patch: &Patch, report: &Report) -> String {
    let causes = || patch.causes.iter().map(|cause| &report.causes[*cause]);
    let hit =
        causes().flat_map(|cause| report.findings_of(cause)).map(|finding| short(&finding.id)).unique().collect_vec();
    let hit = match hit.as_slice() {
        [] => String::new(),
        [only] if causes().all(|cause| cause.summary.starts_with(only)) => String::new(),
        [only] => format!(" That makes {only} flaky."),
        [first, others @ ..] => format!(" That makes {first} and {} flaky.", count(others.len(), "other test")),
    };
    let orders = match patch.evidence.orders {
        _ if patch.evidence.with_holds && patch.adds_a_wait => {
            "it passes with the thread as late as broke it and ten times as late, it fails when \
            that thread never does its work"
                .to_owned()
        }
        _ if patch.evidence.with_holds => "it passes with the thread as late as broke it and ten times as late".into(),
        _ if causes().any(|cause| cause.sharing.is_some()) => {
            let in_parallel = if patch.doubt.is_none() { ", the suite passes ten times in parallel" } else { "" };
            format!("the overlap that broke the test no longer does{in_parallel}")
        }
        1 => "the order that fails without it now passes".to_owned(),
        2 => "the failure is gone from both orders that showed it".to_owned(),
        orders => format!("the failure is gone from all {} orders that showed it", grouped(orders)),
    };
    let story = causes().map(|cause| format!("{}.", cause.summary.trim_end_matches('.'))).unique().join(" ") + &hit;
    let checks = format!(
        "Checked on a patched copy: {orders}, and there is no new failure in the changed classes alone or in the whole suite ({}).",
        count(patch.evidence.suite, "test")
    );
    let of_the_build = "Each of those classes passes by itself. The changed build was not run.";
    let checks = if patch.build_edit.is_some() { of_the_build.into() } else { checks };
    let doubt =
        patch.doubt.as_ref().map(|doubt| format!("Judge this before you apply it: {}.", doubt.trim_end_matches('.')));
    let paragraphs = [Some(story), patch.note.clone(), doubt, Some(checks)];
    let body = paragraphs.iter().flatten().map(|paragraph| wrap(paragraph)).join("\n\n");
    format!("{}\n\n{body}\n\n", patch.summary.split_whitespace().join(" "))
}

/// A word from a test's name must not begin a line that git would take for the start of the diff.
fn wrap(paragraph: &str) -> String {
    let starts_a_diff = |word: &str| ["---", "+++", "@@", "diff"].contains(&word);
    let lines = paragraph.split_whitespace().map(str::to_owned).coalesce(|line, word| {
        let fits = line.len() + word.len() < WIDTH || starts_a_diff(&word);
        if fits { Ok(format!("{line} {word}")) } else { Err((line, word)) }
    });
    lines.collect_vec().join("\n")
}
