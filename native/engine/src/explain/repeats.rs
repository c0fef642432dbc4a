//! Repeats the tests that no other test is to blame for, to tell chance from a real failure.

use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Failure, Mode, Purpose, Sample, Test, Trial};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::{Clue, Inquiry};
use crate::detection::Detection;
use crate::report::{Finding, Rate, RecordedOrder, Report, Verdict};
use crate::tuning::explain::{RUNS_FAILING, RUNS_FOR_A_RATE, RUNS_PASSING_ALONE, RUNS_PASSING_IN_ORDER};

/// Takes the inquiries that have this `verdict` so far.
pub(super) fn measure(
    search: &mut Detection,
    report: &mut Report,
    inquiries: &mut [Inquiry],
    clues: &[Clue],
    verdict: Option<Verdict>,
) -> Result<()> {
    let suite = search.scheduler.suite.clone();
    let unsettled = |inquiry: &&mut Inquiry| inquiry.verdict(report) == verdict && inquiry.alone.is_none();
    let mut open = inquiries.iter_mut().filter(unsettled).collect_vec();
    let order = suite.legal(&open.iter().map(|inquiry| inquiry.test.unit).unique().collect_vec());
    let rates = repeat(search, report, &open, &order, RUNS_PASSING_ALONE, RUNS_FAILING)?;
    open.iter_mut().zip(rates).for_each(|(inquiry, rate)| inquiry.alone = Some(rate));

    let known = clues.iter().filter(|clue| verdict.is_none() && clue.source.is_some() && clue.order != order);
    for clue in known.take(super::CLUES_FOLLOWED) {
        let is_in =
            |inquiry: &Inquiry| inquiry.in_order.is_none() && clue.failed.iter().any(|it| it.test == inquiry.test);
        let mut own = inquiries.iter_mut().filter(|it| is_in(it) && it.verdict(report).is_none()).collect_vec();
        let rates = repeat(search, report, &own, &clue.order, RUNS_PASSING_IN_ORDER, RUNS_PASSING_IN_ORDER + 1)?;
        own.iter_mut().zip(rates).for_each(|(inquiry, rate)| inquiry.in_order = Some(rate));
    }
    Ok(())
}

/// Runs `order` until each test has always passed, always failed or done both for long enough.
/// One that does both is entered as nondeterministic.
fn repeat(
    search: &mut Detection,
    report: &mut Report,
    open: &[&mut Inquiry],
    order: &Order,
    passing: u32,
    failing: u32,
) -> Result<Vec<Rate>> {
    let mut samples: Vec<Arc<Sample>> = Vec::new();
    let wanted = |rate: Rate| match rate.failures {
        0 => passing,
        failures if failures == rate.runs => failing,
        _ => RUNS_FOR_A_RATE,
    };
    while open.iter().any(|inquiry| (samples.len() as u32) < wanted(rate(&inquiry.test, &samples))) {
        samples.push(search.scheduler.run(Trial::new(Purpose::Chance, Mode::Faithful, order.clone()).alone())?);
    }
    let rates = open.iter().map(|inquiry| rate(&inquiry.test, &samples)).collect_vec();
    for (inquiry, rate) in open.iter().zip(&rates).filter(|(_, rate)| rate.failures < rate.runs) {
        report.tests.retain(|finding| finding.verdict != Verdict::Failing || !inquiry.is_about(finding));
        let Some(failure) = samples.iter().find_map(|sample| sample.failure(&inquiry.test)) else { continue };
        enter(search, report, inquiry, order, failure, *rate);
    }
    Ok(rates)
}

/// Enters a test that both passed and failed in `order`.
pub(super) fn enter(
    search: &Detection,
    report: &mut Report,
    inquiry: &Inquiry,
    order: &Order,
    failure: &Failure,
    rate: Rate,
) {
    let run = report.add_order(RecordedOrder::of(&search.execution.id, &search.scheduler.suite, &order.clone().into()));
    report.add_finding(Finding {
        id: inquiry.id.clone(),
        verdict: Verdict::Nondeterministic,
        causes: Vec::new(),
        execution: search.execution.id.clone(),
        failure: failure.clone(),
        failing_run: run,
        passing_run: Some(run),
        rate: Some(rate),
    });
}

fn rate(test: &Test, samples: &[Arc<Sample>]) -> Rate {
    Rate::of(test, samples.iter().map(|sample| &**sample))
}
