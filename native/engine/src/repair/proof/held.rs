//! Runs tests with the thread held that broke them, on files in which a patch has moved the lines.

use std::path::Path;

use anyhow::Result;
use flaky_core::run::{
    Action, Disturbance, FailureKind, Hold, Mode, Purpose, Role, Sample, Setup, Test, Timeline, Trial,
};
use flaky_core::suite::Suite;
use itertools::Itertools;

use crate::console::short;
use crate::repair::{Case, Workspace};
use crate::tuning::repair::USUAL_MARGIN_MILLIS;

/// A test, and the holds that break it. The last one is the one that it fails on.
#[derive(Clone)]
pub struct Held {
    pub id: String,
    pub test: Test,
    holds: Vec<Hold>,
    margin_millis: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lateness {
    AsRecorded,
    Tenfold,
    Never,
}

impl Held {
    pub fn all(case: &Case) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for finding in case.findings().filter(|_| case.cause.race.is_some()) {
            let Some(test) = Test::find(&case.suite, &finding.id) else { continue };
            let recorded = case.report.orders[finding.failing_run].disturbance()?;
            let holds =
                recorded.holds().filter(|hold| hold.test == case.suite.unit(test.unit).id).cloned().collect_vec();
            let margin_millis = case.cause.margin_ms.unwrap_or(USUAL_MARGIN_MILLIS);
            all.extend((!holds.is_empty()).then(|| Self { id: finding.id.clone(), test, holds, margin_millis }));
        }
        Ok(all)
    }

    /// Without the holds whose lines are gone.
    pub fn in_files(&self, workspace: &Workspace, lateness: Lateness) -> Self {
        let moved = |hold: &Hold| {
            let mut hold = match lateness {
                Lateness::AsRecorded => hold.clone(),
                Lateness::Never if hold.point.role == Role::Worker => hold.lasting(u32::MAX),
                _ => hold.lasting(10 * self.margin_millis),
            };
            hold.point.site.line = workspace.line_now(hold.point.site.top_class(), hold.point.site.line)?;
            Some(hold)
        };
        Self { holds: self.holds.iter().filter_map(moved).collect(), ..self.clone() }
    }

    pub fn has_holds(&self) -> bool {
        !self.holds.is_empty()
    }

    /// What speaks against a patch whose waits end after `limit_millis`.
    pub fn objection(&self, sample: &Sample, lateness: Lateness, limit_millis: Option<u32>) -> Option<String> {
        let (name, timeline) = (short(&self.id), sample.timelines.get(&self.test));
        let was_held = self.holds.is_empty() || timeline.is_some_and(|it| self.holds.iter().any(|hold| took(it, hold)));
        let was_stopped = sample.failure(&self.test).is_some_and(|failure| failure.kind == FailureKind::TimedOut);
        let waits = timeline.iter().flat_map(|it| &it.events).filter(|event| event.is(Role::Test, Action::Wait));
        let longest_wait = waits.map(|wait| wait.micros / 1000).max().unwrap_or(0);
        let fault = match lateness {
            // The cure does that work on the test's own thread.
            Lateness::Never if self.holds.is_empty() || was_stopped => return None,
            Lateness::Never if sample.failure(&self.test).is_none() => "does not fail when the work never happens",
            Lateness::AsRecorded if !sample.passed(&self.test) => "still fails",
            Lateness::Tenfold if !sample.passed(&self.test) => "fails when the thread is ten times as late",
            _ if !was_held => "did not come to the line where its thread is held",
            Lateness::Never => return None,
            _ if limit_millis.is_some_and(|limit| longest_wait >= u64::from(limit) * 9 / 10) => {
                "waits out its whole limit"
            }
            _ => return None,
        };
        Some(format!("{name} {fault}"))
    }
}

/// One JVM for all, since a hold applies to its own test only.
pub fn trial<'h>(suite: &Suite, tests: impl Iterator<Item = &'h Held> + Clone, mode: Mode, classes: &Path) -> Trial {
    let holds = Disturbance::holding(tests.clone().flat_map(|held| held.holds.clone()));
    let order = suite.in_build_order(tests.map(|held| held.test.unit).unique());
    Trial::new(Purpose::Patch, mode, Setup::from(order).under(&holds).on(classes))
}

/// A patch may renumber lambdas and anonymous classes, so their names do not count.
fn took(timeline: &Timeline, hold: &Hold) -> bool {
    timeline.held().any(|event| {
        let [ours, theirs] =
            [&event.point, &hold.point].map(|it| (it.role, it.action, it.site.top_class(), it.site.line));
        ours == theirs && event.visit == hold.visit
    })
}
