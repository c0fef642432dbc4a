//! What keeps a search from vouching for a build, however well it goes.

use anyhow::Result;
use flaky_core::suite::Suite;

use crate::console::count;
use crate::report::{Finding, Report, Verdict, Why};
use crate::request::{Execution, Request};
use crate::secrets::Masker;
use crate::session::Session;
use crate::{build, results};

/// Those of the engines that we can only run in sequence.
pub fn note_parallel_modes(suite: &Suite, report: &mut Report) {
    if !suite.unsearchable_modes.is_empty() {
        let settings = suite.unsearchable_modes.join(", ");
        let what = format!("the build runs tests at the same time ({settings}), and such overlaps are not searched");
        report.leave_undone(Why::Parallel, what, Vec::new());
    }
}

/// Runs before and after such a change differ for a reason, so no test can be said to fail by chance.
pub fn note_changed_data(session: &Session, report: &mut Report) {
    let Some(file) = session.data_files.first_changed() else { return };
    let has_no_cause =
        |finding: &mut Finding| finding.verdict == Verdict::Nondeterministic && finding.causes.is_empty();
    let suspects = report.tests.extract_if(.., has_no_cause).map(|finding| finding.id).collect();
    let what = format!("{}, which tests read, changed during the search", session.shown(&file));
    report.leave_undone(Why::Stopped, what, suspects);
}

/// For an execution in which we selected no test. That is in order only if the build has none either.
pub fn note_empty_selection(
    request: &Request,
    masker: &Masker,
    execution: &Execution,
    suite: &Suite,
    report: &mut Report,
) -> Result<()> {
    let is_narrowed = request.narrowed_by.keys().any(|name| name.starts_with('-'));
    // A module or an execution may well have none of the tests that were asked for.
    let is_one_of_several = !request.modules.is_empty() || request.executions.len() > 1;
    if suite.has_exclusions || (is_narrowed && is_one_of_several) {
        return Ok(());
    }
    let classes = build::candidates(execution)?.len();
    // Executions share their folder of reports.
    let reported = if request.executions.len() == 1 { results::tests_run(request, masker, execution) } else { 0 };
    let evidence = if suite.unselected > 0 {
        format!("the build's filter names classes that hold {}", count(suite.unselected, "test"))
    } else if reported > 0 {
        format!("the build's reports show {}", count(reported, "test"))
    } else if classes > 0 && (!is_one_of_several || execution.frameworks.is_empty()) {
        format!("the build looks for tests in {}", count(classes, "class"))
    } else {
        return Ok(());
    };
    report.leave_undone(Why::Selection, format!("{evidence}, but flaky selected none"), Vec::new());
    Ok(())
}

/// Later runs did not start from the same rows.
pub fn note_rows_kept(session: &Session, report: &mut Report) {
    report.coverage.uses_a_database_server |= session.has_met_a_database_server();
    for (reason, tests) in crate::mutex::locked(&session.rows_kept).iter() {
        let what = format!("what a test wrote to a database could not be undone, as {reason}");
        report.leave_undone(Why::Rows, what, tests.iter().cloned().collect());
    }
}
