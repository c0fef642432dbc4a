//! The last resort for leaks that have no patch and no name: their culprits are kept out of the other tests' JVM.

use std::time::Instant;

use anyhow::Result;
use flaky_core::run::{Mode, Purpose, Trial};
use flaky_core::state::State;
use flaky_core::suite::Suite;
use itertools::Itertools;

use super::Search;
use crate::console::{duration, short};
use crate::repair::own_jvm;
use crate::repair::patch::Patch;
use crate::report::{Cause, RepairStatus, Report, Verdict};

impl Search<'_> {
    pub(super) fn keep_culprits_apart(&mut self) -> Result<()> {
        let request = &self.session.request;
        let [execution] = &request.executions[..] else { return Ok(()) };
        let suite = self.schedulers[&execution.id].suite.clone();
        let causes =
            self.report.causes.iter().positions(|cause| is_beyond_cleaning(self.report, &suite, cause)).collect_vec();
        let culprits = causes.iter().flat_map(|at| &self.report.causes[*at].culprits).filter_map(|id| suite.find(id));
        let groups = culprits.map(|unit| suite.class_of(unit)).unique().collect_vec();
        let top_class = |group| suite.unit(suite.members(group)[0]).class.split('$').next().map(str::to_owned);
        let classes = groups.iter().filter_map(|group| top_class(*group)).unique().collect_vec();
        let mut own_files =
            request.module.build_files.iter().filter(|file| file.parent() == Some(&request.module.base_dir));
        let edit = own_files.find_map(|file| own_jvm::edit(file, &classes, &execution.frameworks));
        let Some(edit) = edit.filter(|_| !classes.is_empty()) else { return Ok(()) };

        let started = Instant::now();
        for group in groups {
            let trial = Trial::new(Purpose::Patch, Mode::Faithful, suite.legal(suite.members(group))).alone();
            if self.scheduler(&execution.id)?.run(trial)?.failures().next().is_some() {
                return Ok(());
            }
        }
        let time = duration(started.elapsed().as_secs_f64());
        let doubt = format!("the leak stays, and it changes the build, which then takes up to {time} more");
        let summary = match &classes[..] {
            [only] => format!("Run {} in a JVM of its own", short(only)),
            _ => format!("Run {} test classes in JVMs of their own", classes.len()),
        };
        let patch = Patch::of_the_build(summary, doubt, edit, causes);
        patch.causes.iter().for_each(|at| self.report.causes[*at].repair = Some(patch.outcome(None)));
        self.patches.push(patch);
        Ok(())
    }
}

/// What is outside the JVM would reach the next one too.
fn is_beyond_cleaning(report: &Report, suite: &Suite, cause: &Cause) -> bool {
    let class = |id: &String| suite.find(id).map(|unit| suite.class_of(unit));
    let is_outside = |state: &State| {
        matches!(state, State::File { .. }) || state.is_table() && report.coverage.uses_a_database_server
    };
    let mut findings = report.findings_of(cause).filter(|it| it.verdict != Verdict::NonIdempotent).peekable();
    cause.repair.as_ref().is_some_and(|repair| repair.status == RepairStatus::None)
        && !cause.state_details.iter().any(|detail| detail.proved || is_outside(&detail.state()))
        && findings.peek().is_some()
        && findings
            .all(|it| it.verdict == Verdict::Victim && !cause.culprits.iter().map(class).contains(&class(&it.id)))
}
