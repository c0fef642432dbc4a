//! `detect`: one search for all wanted kinds, in each execution.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use flaky_core::Kind;
use flaky_core::run::{Halt, Outcome, Sample, Trial};
use flaky_core::search::{Breadth, Plan, Proposal};
use flaky_core::suite::Suite;
use flaky_probe::disk::resolved;
use itertools::Itertools;

use super::{Answer, outputs};
use crate::console::{count, short};
use crate::detection::Detection;
use crate::git::Git;
use crate::kinds::Build;
use crate::repair::patch;
use crate::report::{self, Coverage, Report, SCHEMA, Why, store, text};
use crate::request::Execution;
use crate::session::Session;
use crate::{build, clock, gaps, history, jvm, kinds, log, results, since};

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
        || report.kinds_not_tried().iter().all(|kind| !options.kinds.wanted.contains(kind))
            && (report.parallel.is_some() || !options.kinds.names_parallel);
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
    } else if report.orders.iter().any(|order| order.disturbance().is_err()) {
        session.console.info("The last report has runs that this version cannot repeat, so detecting again.");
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
    let outcome =
        session.request.executions.iter().try_for_each(|execution| search_one(session, execution, &mut report));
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
    let kinds = session.options.kinds.wanted.iter().map(|kind| kind.name().to_owned()).collect();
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
    gaps::note_rows_kept(session, &mut report);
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

fn search_one(session: &Session, execution: &Execution, report: &mut Report) -> Result<()> {
    let (request, options) = (&session.request, &session.options);
    let mut scheduler = jvm::open(session, execution)?;
    let suite = Arc::clone(&scheduler.suite);
    let focus =
        match (build::named_units(options.tests.as_deref(), &suite)?, since::affected(session, execution, &suite)?) {
            (Some(named), Some(affected)) => Some(&named & &affected),
            (named, affected) => named.or(affected),
        };
    if suite.units().is_empty() {
        return gaps::note_empty_selection(request, &session.masker, execution, &suite, report);
    }
    if focus.as_ref().is_some_and(BTreeSet::is_empty) {
        return Ok(());
    }
    if options.kinds.wanted.contains(&Kind::Parallel) {
        gaps::note_parallel_modes(&suite, report);
    }
    let build = Build { request, execution, suite: &suite };
    kinds::note_parallel_settings(&build, options, report);
    let proposals = options.kinds.wanted.iter().map(|kind| kinds::of(*kind).propose(&build, options));
    let proposals: Vec<Proposal> = proposals.try_collect()?;

    let order = since::opening(session, execution, &suite, focus.as_ref())?;
    let whole = order.len() == suite.units().len();
    let classes = count(suite.by_class(&order).count(), "test class");
    let of = if request.executions.len() > 1 { format!(" of {}", execution.id) } else { String::new() };
    session.console.info(format!("Searching {classes}{of} with seed {}", options.seed));
    session.console.info(if whole { "Running the build's own order" } else { "Running what may have changed" });
    report.stats.tests += order.len() as u64;
    let baseline = std::thread::scope(|scope| {
        // The first run has the machine to itself, and leaves a core idle. A failure here comes back when it matters.
        if proposals.iter().any(|it| !it.broad.is_empty() || !it.parallelism.is_empty()) {
            scope.spawn(log::shared(|| drop(jvm::prepare_disturbances(session, execution))));
        }
        scheduler.run(Trial::first(order.clone()))
    })?;
    // Only a run tells how many invocations there are.
    report.stats.tests = report.stats.tests - order.len() as u64 + baseline.steps.len() as u64;
    if whole {
        account_for(session, execution, &suite, &baseline, report);
    }

    let plan = plan(session, execution, &suite, &baseline, Plan { proposals, focus, ..Plan::default() })?;
    let was_watched = !baseline.observations.is_empty();
    let found = Detection { session, execution, scheduler: &mut scheduler, baseline }.search(&plan, report)?;
    if !plan.wants(Kind::Order) {
        // Nothing has tried whether they break a test.
        report.risks.clear();
    } else if was_watched || !found.leaks.by_state.is_empty() {
        since::remember(&session.out, &session.masker, execution, &suite, &found.leaks)?;
    }
    Ok(())
}

fn plan(session: &Session, execution: &Execution, suite: &Suite, baseline: &Sample, wanted: Plan) -> Result<Plan> {
    let options = &session.options;
    let plan = Plan {
        seed: options.seed,
        breadth: if options.thorough { Breadth::Thorough } else { Breadth::Sweep },
        shard: options.shard.unwrap_or_default(),
        suspects: history::suspect_units(session, execution, suite),
        hurried: options.budget.is_some(),
        now: Some(clock::millis),
        ..wanted
    };
    if options.since.is_none() || plan.focus.is_none() || !plan.wants(Kind::Order) {
        return Ok(plan);
    }
    // After a change, what is known of the other tests stands in for the sweep. A test that fails in the opening may
    // only lack the company that the build gives it.
    let last_failed = baseline.failures().map(|(test, _)| test.unit).max();
    let usual = last_failed.map(|last| suite.build_order().into_iter().filter(|unit| *unit <= last).collect());
    Ok(Plan {
        breadth: if options.thorough { plan.breadth } else { Breadth::Aimed },
        leaks: since::recall(&session.out, execution, suite)?.leaks,
        orders: usual.into_iter().collect(),
        ..plan
    })
}

/// Says how the build's own order went, and whether the build saw the same.
fn account_for(session: &Session, execution: &Execution, suite: &Suite, baseline: &Sample, report: &mut Report) {
    let failed = baseline.failures().map(|(test, _)| test.id(suite)).collect_vec();
    if let Some(first) = failed.first() {
        session.console.info(format!("  {} failed, starting with {}", count(failed.len(), "test"), short(first)));
    }
    report.coverage.failing_in_build_order.extend(failed);
    let skipped = baseline.steps.iter().filter(|step| step.outcome == Outcome::Skipped);
    report.coverage.skipped_in_build_order.extend(skipped.map(|step| step.test.id(suite)));
    for (class, failure) in &baseline.fixture_failures {
        session.console.warn(format!(
            "The class-level tear-down of {} threw {}",
            short(class),
            text::one_line(failure)
        ));
    }
    let comparison = results::compare(&session.request, &session.masker, execution, suite, baseline);
    if comparison.compared > 0 && comparison.different == 0 {
        session
            .console
            .info(format!("  The same outcomes as in the build's reports, for {}", count(comparison.compared, "test")));
    }
    comparison.warnings.into_iter().for_each(|warning| session.console.warn(warning));
}
