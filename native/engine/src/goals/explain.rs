//! `explain`: starts from what a failed build left behind, and says why each test failed.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::{Answer, detect};
use crate::console::{count, short};
use crate::explain::{self, Input, Inquiry};
use crate::session::Session;

pub fn run(session: &Session) -> Result<Answer> {
    let input = Input::read(session)?;
    let alone = session.request.modules.is_empty();
    if input.failed_names().is_empty() {
        if alone {
            session.console.info("No test failed in these reports, so there is nothing to explain.");
        }
        return Ok(Answer::Done);
    }

    let mut report = detect::blank(session)?;
    report.coverage.kinds = vec![flaky_core::Kind::Order.name().into()];
    let source = session.options.reports.as_ref().map(|path| session.shown(path));
    report.coverage.scope.insert("reports".into(), source.unwrap_or_else(|| "the last build's".into()));
    let mut inquiries: Vec<Inquiry> = Vec::new();
    let mut executions = session.request.executions.iter();
    let outcome = executions
        .try_for_each(|execution| explain::investigate(session, execution, &input, &mut report, &mut inquiries));
    if outcome.is_ok() && inquiries.is_empty() {
        if !alone {
            return Ok(Answer::Done);
        }
        bail!(
            "None of the failed tests, such as {}, is one that this build runs{}. Check out the commit that failed; for \
             integration tests, add flaky.failsafe (Maven) or flaky.testTask (Gradle).",
            input.failed_names()[0],
            if session.options.tests.is_some() { " and flaky.tests matches" } else { "" }
        );
    }
    let lost =
        input.failed_names().into_iter().filter(|name| inquiries.iter().all(|inquiry| inquiry.reported_as != *name));
    let lost = lost.collect_vec();
    if alone && outcome.is_ok() && session.options.tests.is_none() && !lost.is_empty() {
        session.console.warn(format!(
            "Left out {} that this build does not run, such as {}",
            count(lost.len(), "test"),
            short(&lost[0])
        ));
    }
    let report = detect::conclude(session, report, outcome)?;
    session.console.info(format!("\n{}", explain::answers(session, &report, &inquiries).join("\n")));
    Ok(Answer::Done)
}
