//! Repeats the tests that no other test is to blame for, to tell chance from a real failure.

use anyhow::Result;
use flaky_core::judge::{Repeated, repeat_in_fresh_jvms};
use flaky_core::run::{Failure, Test};
use flaky_core::suite::Order;
use flaky_core::tuning::chance::REPEATS_FOR_A_RATE;
use itertools::Itertools;

use super::{Clue, Inquiry};
use crate::detection::Detection;
use crate::report::{Finding, Rate, RecordedOrder, Report, Verdict};
use crate::tuning::explain::{RUNS_FAILING, RUNS_PASSING_ALONE, RUNS_PASSING_IN_ORDER};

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
    passing: usize,
    failing: usize,
) -> Result<Vec<Rate>> {
    let wanted = |_: &Test, rate: Rate| match rate.failures {
        0 => passing,
        failures if failures == rate.runs => failing,
        _ => REPEATS_FOR_A_RATE,
    };
    let (queue, tests) = (search.scheduler.queue(), open.iter().map(|it| it.test.clone()).unique().collect());
    let run = async |trial| queue.run(trial).await;
    let repeated =
        search.scheduler.drive(&queue, repeat_in_fresh_jvms(&queue.suite, tests, order.clone(), wanted, run))?;
    let own = open.iter().filter_map(|inquiry| Some((inquiry, repeated.iter().find(|it| it.test == inquiry.test)?)));
    let rates = own.map(|(inquiry, Repeated { order, rate, first_rate, failure, .. })| {
        if rate.failures < rate.runs {
            report.tests.retain(|finding| finding.verdict != Verdict::Failing || !inquiry.is_about(finding));
        }
        if let Some(failure) = failure {
            enter(search, report, inquiry, order, failure, *rate);
        }
        *first_rate
    });
    Ok(rates.collect())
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
