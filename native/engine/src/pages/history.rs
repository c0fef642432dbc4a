//! `history.html`: each test that has flaked, with its record over time.

use anyhow::Result;
use askama::Template;

use super::frame;
use crate::console;
use crate::history::{Ranking, RecordedOutcome};

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    ranking: &'a Ranking,
    /// Spells the command that searches one test.
    detect: &'a dyn Fn(&str) -> String,
}

pub fn history(ranking: &Ranking, detect: &dyn Fn(&str) -> String) -> Result<String> {
    Ok(HistoryPage { ranking, detect }.render()?)
}

impl HistoryPage<'_> {
    fn detect_command(&self, test: &str) -> String {
        (self.detect)(test)
    }
}

/// A class of the style sheet, and its meaning.
fn mark(outcome: &RecordedOutcome) -> (&'static str, &'static str) {
    match outcome {
        RecordedOutcome::Passed => ("passed", "passed"),
        RecordedOutcome::PassedOnRerun => ("rerun", "passed on a rerun"),
        RecordedOutcome::Failed => ("failed", "failed"),
    }
}

fn day(rfc3339: &str) -> &str {
    rfc3339.split_once('T').map_or(rfc3339, |(day, _)| day)
}
