//! With `flaky.since`: runs each test by itself, to see whether it runs a line that changed.

use std::fs;

use anyhow::Result;
use flaky_core::run::{Halt, Mode, Outcome, Purpose, Trial};
use flaky_core::suite::Suite;
use itertools::Itertools;

use super::Inquiry;
use crate::jvm;
use crate::request::Execution;
use crate::session::Session;
use crate::since::{Impact, changed_lines_run};
use crate::tuning::explain::MOST_MEASURED;

/// No other JVM of the execution may be open.
pub(super) fn describe(session: &Session, execution: &Execution, suite: &Suite, all: &mut [Inquiry]) -> Result<()> {
    let Some(revision) = &session.options.since else { return Ok(()) };
    let impact = Impact::since(&session.request, &session.options, execution, suite, revision)?;
    let mut measured = vec![None; all.len()];
    if impact.sources.is_empty() {
        measured.fill(Some(Vec::new()));
    } else if let Err(error) = measure(session, execution, &impact, all, &mut measured) {
        if matches!(error.downcast_ref(), Some(Halt::Cancelled | Halt::BudgetSpent)) {
            return Err(error);
        }
        tracing::warn!("the changed lines were not measured: {error:#}");
    }
    for (inquiry, places) in all.iter_mut().zip(measured) {
        inquiry.changes = Some(impact.in_words(inquiry.test.unit, revision, places.as_deref()));
    }
    Ok(())
}

fn measure(
    session: &Session,
    execution: &Execution,
    impact: &Impact,
    inquiries: &[Inquiry],
    measured: &mut [Option<Vec<String>>],
) -> Result<()> {
    session.console.info("Watching the changed lines");
    let agent = jvm::prepare_disturbances(session, execution)?.join("lines.jar");
    let folder = tempfile::tempdir_in(&session.out)?;
    fs::write(folder.path().join("classes"), impact.sources.iter().flat_map(|source| &source.classes).join("\n"))?;
    let mut hooked = execution.clone();
    hooked.jvm_args.push(format!("-javaagent:{}={}", agent.display(), folder.path().display()));
    let (mut scheduler, hits) = (jvm::open(session, &hooked)?, folder.path().join("hits"));
    for (inquiry, places) in inquiries.iter().zip(measured).take(MOST_MEASURED) {
        fs::write(&hits, "")?;
        let order = scheduler.suite.legal(&[inquiry.test.unit]);
        let sample = scheduler.run(Trial::new(Purpose::Observe, Mode::Fast, order).alone())?;
        if sample.outcome(&inquiry.test).is_some_and(|outcome| *outcome != Outcome::Skipped) {
            *places = changed_lines_run(&impact.sources, &String::from_utf8_lossy(&fs::read(&hits)?));
        }
    }
    Ok(())
}
