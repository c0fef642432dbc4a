//! Has the core search one execution for the kinds that are wanted, and enters what it finds in the report.

mod entries;

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::cause::Cause;
use flaky_core::run::{Mode, Purpose, Sample, Scheduler, Setup, Trial};
use flaky_core::search::{self, Findings, Plan};
use flaky_core::suite::UnitId;

use crate::console::{count, short};
use crate::report::Report;
use crate::report::text::LISTED;
use crate::request::Execution;
use crate::session::Session;
use crate::{kinds, state};

/// One execution, the means to run it, and the run that searches start from.
pub struct Detection<'a, 'jvms> {
    pub session: &'a Session,
    pub execution: &'a Execution,
    pub scheduler: &'a mut Scheduler<'jvms>,
    pub baseline: Arc<Sample>,
}

impl Detection<'_, '_> {
    /// After a halt, the report holds what was confirmed.
    pub fn search(&mut self, plan: &Plan, report: &mut Report) -> Result<Findings> {
        let suite = Arc::clone(&self.scheduler.suite);
        let code = state::readers(self.execution, &suite)?;
        let told = RefCell::new(HashSet::new());
        let tell = |cause: &Cause| {
            let summary = kinds::of(cause.kind).word(cause, &suite, &code).summary;
            if told.borrow().len() < LISTED && told.borrow_mut().insert(summary.clone()) {
                self.session.console.info(format!("  Found: {summary}"));
            }
        };
        let (found, halt) = search::search(self.scheduler, plan, &code, Arc::clone(&self.baseline), &tell);
        entries::enter(&self.session.request, self.execution, &suite, &code, &found, report)?;
        report.coverage.sweep.extend(found.effort.sweep.clone());
        if let Some(halt) = halt {
            return Err(halt.into());
        }
        let searched = plan.proposals.iter().filter(|proposal| !found.refusals.contains_key(&proposal.kind));
        report.coverage.tried.extend(searched.flat_map(|it| kinds::of(it.kind).tried(it, &found.effort)));
        if let Some((unit, host)) = found.outside.first_key_value() {
            let (tests, first) = (count(found.outside.len(), "test"), short(&suite.unit(*unit).id));
            let note =
                format!("no holds, seeds or dates for {tests} that use the network, such as {first} with {host}");
            report.coverage.tried.push(note);
        }
        Ok(found)
    }
}

/// The causes that `plan` finds in patched classes after a run of `first`, as a report of their own.
pub fn look_again(
    session: &Session,
    execution: &Execution,
    scheduler: &mut Scheduler,
    first: &[UnitId],
    plan: &Plan,
) -> Result<Report> {
    let mut report = Report::default();
    let first = Setup { classes: plan.classes.clone(), ..scheduler.suite.legal(first).into() };
    let baseline = scheduler.run(Trial::new(Purpose::Given, Mode::Probed, first))?;
    Detection { session, execution, scheduler, baseline }.search(plan, &mut report)?;
    Ok(report)
}
