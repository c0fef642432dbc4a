//! Repeats the tests that no other test is to blame for, to tell chance from a real failure.

use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Mode, Sample, Test};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::{Clue, Inquiry};
use crate::kinds::Hunt;
use crate::report::{Finding, Rate, RecordedOrder, Verdict};

/// On top of the search's three, these leave a coin toss one chance in a thousand of passing for a real failure.
const RUNS_FAILING: u32 = 7;
const RUNS_PASSING_ALONE: u32 = 15;
const RUNS_PASSING_IN_ORDER: u32 = 2;
const RUNS_FOR_A_RATE: u32 = 10;

pub(super) fn measure(hunt: &mut Hunt, inquiries: &mut [Inquiry], clues: &[Clue]) -> Result<()> {
    let suite = hunt.lab.suite.clone();
    let unsettled = |inquiry: &&mut Inquiry| matches!(inquiry.verdict(hunt.report), None | Some(Verdict::Failing));
    let mut open = inquiries.iter_mut().filter(unsettled).collect_vec();
    let order = suite.legal(&open.iter().map(|inquiry| inquiry.test.unit).unique().collect_vec());
    let rates = repeat(hunt, &open, &order, RUNS_PASSING_ALONE, RUNS_FAILING)?;
    open.iter_mut().zip(rates).for_each(|(inquiry, rate)| inquiry.alone = Some(rate));

    for clue in clues.iter().take(super::CLUES_FOLLOWED).filter(|clue| clue.order != order) {
        let is_in =
            |inquiry: &Inquiry| inquiry.in_order.is_none() && clue.failed.iter().any(|it| it.test == inquiry.test);
        let mut own = inquiries.iter_mut().filter(|it| is_in(it) && it.verdict(hunt.report).is_none()).collect_vec();
        let rates = repeat(hunt, &own, &clue.order, RUNS_PASSING_IN_ORDER, RUNS_PASSING_IN_ORDER + 1)?;
        own.iter_mut().zip(rates).for_each(|(inquiry, rate)| inquiry.in_order = Some(rate));
    }
    Ok(())
}

/// Runs `order` until each test has always passed, always failed or done both for long enough.
/// One that does both is entered as nondeterministic.
fn repeat(hunt: &mut Hunt, open: &[&mut Inquiry], order: &Order, passing: u32, failing: u32) -> Result<Vec<Rate>> {
    let mut samples: Vec<Arc<Sample>> = Vec::new();
    let wanted = |rate: Rate| match rate.failures {
        0 => passing,
        failures if failures == rate.runs => failing,
        _ => RUNS_FOR_A_RATE,
    };
    while open.iter().any(|inquiry| (samples.len() as u32) < wanted(rate(&inquiry.test, &samples))) {
        if samples.is_empty() {
            hunt.lab.executor.announce("Repeating the tests that no other test breaks", 0);
        }
        samples.push(hunt.lab.run(Mode::Faithful, order.clone())?);
    }
    let rates = open.iter().map(|inquiry| rate(&inquiry.test, &samples)).collect_vec();
    for (inquiry, rate) in open.iter().zip(&rates).filter(|(_, rate)| rate.failures < rate.runs) {
        hunt.report.tests.retain(|finding| finding.verdict != Verdict::Failing || !inquiry.is_about(finding));
        let Some(failure) = samples.iter().find_map(|sample| sample.failure(&inquiry.test)) else { continue };
        let run = hunt.report.add_order(RecordedOrder::plain(&hunt.execution.id, &hunt.lab.suite, order));
        hunt.report.add_finding(Finding {
            id: inquiry.id.clone(),
            verdict: Verdict::Nondeterministic,
            causes: Vec::new(),
            execution: hunt.execution.id.clone(),
            failure: (**failure).clone(),
            failing_run: run,
            passing_run: Some(run),
            rate: Some(*rate),
        });
    }
    Ok(rates)
}

/// A run that skipped the test does not count.
fn rate(test: &Test, samples: &[Arc<Sample>]) -> Rate {
    let failures = samples.iter().filter(|sample| sample.failure(test).is_some()).count() as u32;
    Rate { failures, runs: failures + samples.iter().filter(|sample| sample.passed(test)).count() as u32 }
}
