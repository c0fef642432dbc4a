//! `replay`: runs a finding's shortest failing order, and shows the failure.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use flaky_core::run::{Disturbance, Failure, Hold, Mode, Point, Purpose, Scheduler, Setup, Test, Trial};
use flaky_core::suite::UnitId;
use itertools::Itertools;

use super::Answer;
use crate::build::{TestFilter, class_and_method};
use crate::console::{count, short};
use crate::report::{self, Finding, Report, Verdict, store, text};
use crate::session::Session;
use crate::tuning::replay::{TRIES_BY_CHANCE, TRIES_WITH_HOLDS};
use crate::{jvm, kinds};

const FINDINGS_SHOWN: usize = 10;
const TESTS_SHOWN: usize = 8;
const TRACE_LINES: usize = 15;

pub fn run(session: &Session) -> Result<Answer> {
    let among_modules = !session.request.modules.is_empty();
    let Some(report) = store::load(&store::path(&session.out))? else {
        if among_modules {
            return Ok(Answer::Done);
        }
        bail!("There is no report to replay from. Run {} first.", session.command("detect", &[]));
    };
    session.meter.time_test(report.stats.slowest_test_seconds);
    let findings = choose(session, &report)?;
    match (&session.options.tests, findings.is_empty()) {
        (Some(tests), true) if among_modules => session.console.info(format!("No finding here matches {tests}.")),
        (Some(tests), true) => {
            bail!("flaky.tests={tests} matches no finding in {}.", session.shown(&store::path(&session.out)))
        }
        (None, true) => session.console.info("The report has no finding to replay."),
        _ => {}
    }
    let changed = !findings.is_empty() && report.inputs != report::inputs(&session.request)?;
    if changed {
        session.console.info("The classes have changed since the report was written.");
    }
    let mut reproduced = Vec::new();
    for finding in findings {
        if session.options.debug.is_some() {
            session.console.info(breakpoints(&report, finding));
        }
        let mut scheduler = jvm::open(session, session.execution(&finding.execution)?)?;
        if let Some(failure) = replay(session, &report, finding, &mut scheduler)? {
            let trace = if failure.trace.is_empty() { &failure.message } else { &failure.trace };
            session.console.info(format!(
                "It fails:\n{}",
                trace.lines().take(TRACE_LINES).map(|line| format!("    {line}")).join("\n")
            ));
            reproduced.push(format!("{} fails with {}", short(&finding.id), text::one_line(&failure)));
        } else if session.options.debug.is_some() {
            session.console.info(format!("{} did not fail this time.", short(&finding.id)));
        } else {
            session.console.info(format!("{} no longer fails in that order.", short(&finding.id)));
        }
    }
    if reproduced.is_empty() {
        return Ok(Answer::Done);
    }
    session.console.info(format!("Test output: {}", session.shown(&session.logs().join("output.log"))));
    Ok(Answer::No(format!("Reproduced: {}", reproduced.join("; "))))
}

/// The findings that `flaky.tests` names, or else one for each cause whose culprit it names.
fn choose<'a>(session: &Session, report: &'a Report) -> Result<Vec<&'a Finding>> {
    let filter = session.options.tests.as_deref().map(TestFilter::parse).transpose().context("flaky.tests")?;
    let matches = |id: &String| {
        let (class, method) = class_and_method(id);
        filter.as_ref().is_none_or(|filter| filter.matches(id, class, method))
    };
    let exact = |finding: &&Finding| session.options.tests.as_ref() == Some(&finding.id);
    let named = |finding: &&Finding| filter.is_some() && matches(&finding.id);
    let blamed = report.causes.iter().filter(|cause| filter.is_none() || cause.culprits.iter().any(matches));
    let by_chance = report
        .tests
        .iter()
        .filter(|finding| filter.is_none() && finding.causes.is_empty() && finding.verdict != Verdict::Failing);
    let choices = [
        report.tests.iter().filter(exact).collect_vec(),
        report.tests.iter().filter(named).collect_vec(),
        blamed.filter_map(|cause| text::lead_finding(report, cause)).chain(by_chance).collect_vec(),
    ];
    let mut chosen = choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default();
    let most = if session.options.debug.is_some() { 1 } else { FINDINGS_SHOWN };
    if chosen.len() > most {
        session.console.info(format!("Replaying the first {most} of {}.", count(chosen.len(), "finding")));
        chosen.truncate(most);
    }
    Ok(chosen)
}

fn replay(
    session: &Session,
    report: &Report,
    finding: &Finding,
    scheduler: &mut Scheduler,
) -> Result<Option<Arc<Failure>>> {
    let Some(test) = Test::find(&scheduler.suite, &finding.id) else {
        bail!("{} is no longer a test that the build runs. Run {}", finding.id, session.command("detect", &[]));
    };
    let recorded = &report.orders[finding.failing_run];
    let disturbance = recorded.disturbance()?;
    let answer = report.answer_to(finding, &scheduler.suite);
    let tries = if finding.verdict == Verdict::Nondeterministic && answer.is_none() { TRIES_BY_CHANCE } else { 1 };
    for order in report.orders_showing(finding, &scheduler.suite) {
        let name = |(times, unit): (usize, &UnitId)| match short(&scheduler.suite.unit(*unit).id) {
            name if times > 2 => vec![format!("{name}, {times} times")],
            name => vec![name.to_owned(); times],
        };
        let names = order.iter().dedup_with_count().flat_map(name).collect_vec();
        let skipped = names.len().saturating_sub(TESTS_SHOWN);
        let earlier = (skipped > 0).then(|| count(skipped, "other test"));
        let lines = earlier.into_iter().chain(names[skipped..].iter().cloned());
        let own = |hold: &&Hold| hold.test == scheduler.suite.unit(test.unit).id || !hold.until_read.is_empty();
        let holds = disturbance.holds().filter(own).collect_vec();
        let for_all = Disturbance::of(disturbance.factors.iter().filter(|factor| factor.test().is_none()).cloned());
        let settings = for_all.settings().into_iter().map(|(name, value)| format!(", with {name} {value}"));
        let settings = settings.chain(answer.iter().map(|answer| format!(", {}", kinds::in_words(answer))));
        let overlaps = disturbance.overlaps().filter(|overlap| overlap.test == scheduler.suite.unit(test.unit).id);
        let settings = settings.chain(overlaps.map(|overlap| format!(", beside {}", short(&overlap.culprit))));
        let under = settings.chain(holds.iter().map(|hold| format!(", with {}", in_words(hold)))).join("");
        session
            .console
            .info(format!("\nRunning in a fresh JVM{under}:\n{}", lines.map(|line| format!("    {line}")).join("\n")));
        let trial = Trial::new(Purpose::Replay, Mode::Faithful, Setup::from(order.clone()).under(&disturbance)).alone();
        let mut untaken = holds.clone();
        let tries = if holds.is_empty() && disturbance.parallelism().is_none() { tries } else { TRIES_WITH_HOLDS };
        for _ in 0..if session.options.debug.is_some() { 1 } else { tries } {
            let sample = scheduler.run(trial.clone())?;
            untaken.retain(|hold| !sample.timelines.values().any(|timeline| timeline.took(hold)));
            if let Some(refusal) = &sample.refusal {
                bail!("{refusal}");
            }
            if let Some(failure) = sample.failure(&test) {
                return Ok(Some(Arc::clone(failure)));
            }
        }
        if let Some(hold) = untaken.first().filter(|_| order.len() == 1) {
            let (site, explain) = (&hold.point.site, session.command("explain", &[("tests", &finding.id)]));
            session.console.warn(format!(
                "No thread came to line {} of {}, so none was held. If lines have moved, this aims anew: {explain}",
                site.line,
                short(site.top_class())
            ));
        }
    }
    Ok(None)
}

fn breakpoints(report: &Report, finding: &Finding) -> String {
    let causes = report.causes.iter().filter(|cause| finding.causes.contains(&cause.id)).collect_vec();
    let sites = causes.iter().flat_map(|cause| &cause.sites);
    let sites =
        sites.map(|site| (format!("{}:{}", site.file.rsplit('/').next().unwrap_or_default(), site.line), &*site.role));
    let failing = (!finding.failure.site.is_empty()).then(|| (finding.failure.site.clone(), "fails"));
    let lines = sites.chain(failing).unique().map(|(place, role)| format!("\n    {place:<32} {role}")).join("");
    let is_a_race = causes.iter().any(|cause| cause.race.is_some());
    let advice = "\nA pause changes the timing, so let the breakpoints log, or stop only the thread that is late.";
    format!("Put breakpoints at:{lines}{}", if is_a_race { advice } else { "" })
}

fn in_words(hold: &Hold) -> String {
    let Point { role, site, .. } = &hold.point;
    format!("the {role} held at line {} of {}", site.line, short(site.top_class()))
}
