//! `explain`: makes the tests that failed elsewhere fail here, and says why.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::{Answer, detect};
use crate::console::{count, short};
use crate::explain::{self, Input, Inquiry};
use crate::session::Session;

pub fn run(session: &Session) -> Result<Answer> {
    let input = Input::read(session)?;
    let alone = session.request.modules.is_empty();
    let (failed, tests) = (input.failed_names(), session.options.tests.as_ref());
    if failed.is_empty() && input.traces().is_empty() && tests.is_none() {
        if alone {
            session
                .console
                .info("No test failed in these reports, so there is nothing to explain. Name one in flaky.tests.");
        }
        return Ok(Answer::Done);
    }

    let mut report = detect::blank(session)?;
    report.coverage.kinds = vec![flaky_core::Kind::Order.name().into()];
    let source = session.options.reports.as_ref().map(|path| session.shown(path));
    report.coverage.scope.insert(
        "reports".into(),
        source.unwrap_or_else(|| if failed.is_empty() { "none" } else { "the last build's" }.into()),
    );
    let mut inquiries: Vec<Inquiry> = Vec::new();
    let mut executions = session.request.executions.iter();
    let outcome = executions
        .try_for_each(|execution| explain::investigate(session, execution, &input, &mut report, &mut inquiries));
    if outcome.is_ok() && inquiries.is_empty() {
        if !alone {
            return Ok(Answer::Done);
        }
        let what = match (tests, failed.first()) {
            (Some(tests), _) => format!("flaky.tests={tests} matches no test that this build runs"),
            (None, Some(first)) => format!("None of the failed tests, such as {first}, is one that this build runs"),
            (None, None) => {
                "No stack trace in flaky.log leads to a test that this build runs, so name it in flaky.tests".into()
            }
        };
        bail!(
            "{what}. Check out the commit that failed; for integration tests, add flaky.failsafe (Maven) or \
             flaky.testTask (Gradle)."
        );
    }
    let lost = failed.iter().filter(|name| inquiries.iter().all(|inquiry| inquiry.reported_as != **name)).collect_vec();
    // A stack trace may be about another build than the reports are.
    let follows_reports = lost.len() < failed.len();
    if alone && outcome.is_ok() && tests.is_none() && follows_reports && !lost.is_empty() {
        session.console.warn(format!(
            "Left out {} that this build does not run, such as {}",
            count(lost.len(), "test"),
            short(lost[0])
        ));
    }
    let report = detect::conclude(session, report, outcome)?;
    session.console.info(format!("\n{}", explain::answers(&report, &inquiries).join("\n")));
    Ok(Answer::Done)
}
