//! `detect`: every wanted kind searches every execution.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use flaky_core::run::{Halt, Lab, Outcome, Sample};
use flaky_probe::disk::resolved;
use itertools::Itertools;

use super::{Answer, outputs};
use crate::console::{count, short};
use crate::git::Git;
use crate::kinds::{self, Hunt};
use crate::repair::patch;
use crate::report::{self, Coverage, Report, SCHEMA, Why, store, text};
use crate::request::Execution;
use crate::session::Session;
use crate::{build, gaps, jvm, results, since};

pub fn run(session: &Session) -> Result<Answer> {
    search(session).map(|_| Answer::Done)
}

/// The stored report if it is about these classes and covers what the options ask for; otherwise a new one.
pub fn current_or_new(session: &Session) -> Result<Report> {
    let stored = store::load(&store::path(&session.out)).unwrap_or_else(|error| {
        session.console.warn(format!("{error:#}"));
        None
    });
    let Some(report) = stored else { return search(session) };
    let (options, given) = (&session.options, |name| session.request.options.contains_key(name));
    let covers_kinds = !given("kinds")
        || options.kinds.iter().all(|kind| report.coverage.kinds.iter().any(|tried| tried == kind.name()));
    let narrowed_otherwise = options.scope().iter().any(|(name, value)| {
        name != "exclude" && report.coverage.scope.get(name).is_some_and(|earlier| earlier != value)
    });
    let learnt_nothing = report.causes.is_empty()
        && (report.was_cut_short() || report.surroundings.is_none() || report.coverage.scope != session.scope());
    if report.inputs != report::inputs(&session.request)? {
        session
            .console
            .info("The classes or the selection of tests changed since the last report, so detecting again.");
    } else if report.surroundings.is_some()
        && report.surroundings != Some(report::surroundings(&session.request, &session.masker, &report.data_files)?)
    {
        session.console.info("A resource, a library or the JVM changed since the last report, so detecting again.");
    } else if covers_kinds && !narrowed_otherwise && !learnt_nothing && (report.coverage.thorough || !options.thorough)
    {
        if report.was_cut_short() || report.coverage.scope.keys().any(|name| !session.scope().contains_key(name)) {
            let whole = session.command("detect", &[]);
            session.console.info(format!("Going on from the last search, which was partial. For a whole one: {whole}"));
        }
        session.meter.time_test(report.stats.slowest_test_seconds);
        return Ok(report);
    }
    search(session)
}

/// Searches, then saves and shows the report. After a spent budget or an interrupt the report is partial.
pub fn search(session: &Session) -> Result<Report> {
    let mut report = blank(session)?;
    let outcome = session.request.executions.iter().try_for_each(|execution| hunt(session, execution, &mut report));
    if outcome.is_ok()
        && report.complete
        && report.stats.tests == 0
        && session.request.modules.is_empty()
        && session.options.since.is_none()
    {
        if let Some(tests) = &session.options.tests {
            bail!("flaky.tests={tests} matches no test that the build runs. Give an id such as shop.CartTest#total.");
        }
        session.console.info("The build runs no tests here.");
    }
    conclude(session, report, outcome)
}

/// A report of nothing, about the classes at hand.
pub fn blank(session: &Session) -> Result<Report> {
    let kinds = session.options.kinds.iter().map(|kind| kind.name().to_owned()).collect();
    let is_shard = session.scope().contains_key("shard");
    Ok(Report {
        schema: SCHEMA,
        complete: true,
        seed: session.options.seed,
        module: session.request.module.name.clone(),
        inputs: report::inputs(&session.request)?,
        surroundings: Some(report::surroundings(&session.request, &session.masker, &[])?),
        commit: is_shard.then(|| Git::open(&session.request).ok()?.commit("HEAD")).flatten(),
        coverage: Coverage { kinds, scope: session.scope(), thorough: session.options.thorough, ..Coverage::default() },
        ..Report::default()
    })
}

/// Saves and shows `report`, which is partial if `outcome` is a halt. Any other error leaves the last report alone.
pub fn conclude(session: &Session, mut report: Report, outcome: Result<()>) -> Result<Report> {
    let halt = match outcome.map_err(anyhow::Error::downcast::<Halt>) {
        Ok(()) => None,
        Err(Ok(halt)) => Some(halt),
        Err(Err(error)) => return Err(error),
    };
    if let Some(Halt::Broken(reason)) = &halt
        && report.tests.is_empty()
    {
        bail!("{reason}");
    }
    if let Some(halt) = &halt {
        let why = if *halt == Halt::BudgetSpent { Why::Budget } else { Why::Stopped };
        let what = halt.to_string().lines().next().unwrap_or_default().to_owned();
        report.leave_undone(why, what, session.meter.failed_tests());
        session.console.warn(format!("The search stopped early: {halt}. The report holds what was confirmed by then."));
    }
    gaps::note_changed_data(session, &mut report);
    let root = resolved(&session.request.module.root_dir);
    let data_files = session.data_files.read();
    report.data_files =
        data_files.iter().filter_map(|path| path.strip_prefix(&root).ok()?.to_str()).map_into().collect();
    report.surroundings = report
        .surroundings
        .map(|rest| report::with_data_files(&session.request.module.root_dir, rest, &report.data_files));
    report.stats = report::Stats { tests: report.stats.tests, ..session.meter.stats() };
    report.warnings = session.console.warnings();
    report.rank();
    publish(session, &mut report)?;
    match halt {
        None | Some(Halt::BudgetSpent) => Ok(report),
        Some(halt) => Err(halt.into()),
    }
}

/// Saves and shows a finished report.
pub fn publish(session: &Session, report: &mut Report) -> Result<()> {
    // Those of an earlier report could otherwise be applied by mistake.
    patch::discard(&session.out)?;
    outputs::save(session, report)?;
    if report.stats.tests > 0 || !report.complete {
        let shown = text::render(report, &|goal, options| session.command(goal, options));
        session.console.info(format!("\n{shown}\nReport: {}", session.shown(&session.out.join(crate::pages::REPORT))));
    }
    Ok(())
}

fn hunt(session: &Session, execution: &Execution, report: &mut Report) -> Result<()> {
    let mut lab = jvm::open(session, execution)?;
    let focus = match (
        build::named_units(session.options.tests.as_deref(), &lab.suite)?,
        since::affected(session, execution, &lab.suite)?,
    ) {
        (Some(named), Some(affected)) => Some(&named & &affected),
        (named, affected) => named.or(affected),
    };
    if lab.suite.units().is_empty() {
        return gaps::note_empty_selection(&session.request, &session.masker, execution, &lab.suite, report);
    }
    if focus.as_ref().is_some_and(BTreeSet::is_empty) {
        return Ok(());
    }
    gaps::note_parallel_modes(&lab.suite, report);
    let order = since::opening(session, execution, &lab.suite, focus.as_ref())?;
    let whole = order.len() == lab.suite.units().len();
    let classes = lab.suite.by_class(&order).count();
    let of = if session.request.executions.len() > 1 { format!(" of {}", execution.id) } else { String::new() };
    session.console.info(format!("Searching {}{of} with seed {}", count(classes, "test class"), session.options.seed));
    report.stats.tests += order.len() as u64;

    lab.executor
        .announce(if whole { "Running the build's own order" } else { "Running what may have changed" }, order.len());
    let baseline = lab.run_first(order.clone())?;
    gaps::note_parallel_forks(execution, &baseline, report);
    // Only a run tells how many invocations there are.
    report.stats.tests = report.stats.tests - order.len() as u64 + baseline.steps.len() as u64;
    if whole {
        account_for(session, execution, &lab, &baseline, report);
    }

    let mut hunt = Hunt { session, execution, lab: &mut lab, baseline, focus, report };
    session
        .options
        .kinds
        .iter()
        .filter_map(|kind| kinds::find(kind.name()))
        .try_for_each(|kind| kind.search(&mut hunt))?;
    kinds::order::enter_chance_on_record(&mut hunt);
    Ok(())
}

/// Says how the build's own order went, and whether the build saw the same.
fn account_for(session: &Session, execution: &Execution, lab: &Lab, baseline: &Sample, report: &mut Report) {
    let failed = baseline.failures().map(|(test, _)| test.id(&lab.suite)).collect_vec();
    if let Some(first) = failed.first() {
        session.console.info(format!("  {} failed, starting with {}", count(failed.len(), "test"), short(first)));
    }
    report.coverage.failing_in_build_order.extend(failed);
    let skipped = baseline.steps.iter().filter(|step| step.outcome == Outcome::Skipped);
    report.coverage.skipped_in_build_order.extend(skipped.map(|step| step.test.id(&lab.suite)));
    for (class, failure) in &baseline.fixture_failures {
        session.console.warn(format!(
            "The class-level tear-down of {} threw {}",
            short(class),
            text::one_line(failure)
        ));
    }
    let comparison = results::compare(&session.request, &session.masker, execution, &lab.suite, baseline);
    if comparison.compared > 0 && comparison.different == 0 {
        session
            .console
            .info(format!("  The same outcomes as in the build's reports, for {}", count(comparison.compared, "test")));
    }
    comparison.warnings.into_iter().for_each(|warning| session.console.warn(warning));
}
