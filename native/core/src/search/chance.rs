//! Verdicts for tests that fail with nothing to blame.

use std::sync::Arc;

use itertools::Itertools;

use super::context::Context;
use super::{invocations, repeats};
use crate::Kind;
use crate::cause::Finding;
use crate::judge::{Rate, repeat_in_fresh_jvms};
use crate::run::{FailureKind, Mode, Purpose, Sample, Test, Trial, ended_both_ways};
use crate::suite::Order;
use crate::tuning::chance::*;

pub async fn judge(cx: &Context<'_>) {
    if cx.plan.wants(Kind::Order) || cx.plan.wants(Kind::Timing) {
        repeats::within_jvms(cx).await;
        judge_shaky(cx).await;
    }
    if cx.plan.wants(Kind::Order) {
        invocations::search(cx).await;
        judge_failing(cx).await;
    }
}

/// A rare failure may never come back, but the runs on record can prove chance by themselves.
pub fn judge_by_record(cx: &Context) {
    let runs = cx.record.plain().collect_vec();
    let samples = runs.iter().map(|run| &*run.sample).collect_vec();
    for (test, failing) in ended_both_ways(samples.iter().copied()) {
        let (Some(step), false) = (failing.position(test), cx.notes.borrow().names(test)) else { continue };
        let order = cx.suite.legal(&[failing.before(step), vec![test.unit]].concat());
        let with_its_failure = |it| Some(Finding { failure: Arc::clone(failing.failure(test)?), ..it });
        cx.notes.borrow_mut().found.unblamed.extend(measured(cx, test, &order, &samples).and_then(with_its_failure));
    }
}

/// Of tests in focus that no verdict names.
pub fn never_passed(cx: &Context) -> Vec<Test> {
    let failed = cx.record.explorations().flat_map(|run| run.failed_tests().cloned().collect_vec()).unique();
    let notes = cx.notes.borrow();
    failed.filter(|test| cx.plan.in_focus(test.unit) && !cx.record.has_passed(test) && !notes.names(test)).collect()
}

/// A test is nondeterministic when runs that are the same up to it see it both pass and fail.
async fn judge_shaky(cx: &Context<'_>) {
    let is_open = |test: &Test| cx.plan.in_focus(test.unit) && !cx.notes.borrow().names(test);
    let shaky = cx.notes.borrow().shaky.clone().into_iter().filter(|(test, _)| is_open(test)).collect_vec();
    // Chance mostly needs no company, so they are first repeated together and without any.
    // Those that failed only while another test was looked into come along, as that takes no JVM more.
    let in_passing =
        cx.record.plain().filter(|_| !shaky.is_empty()).flat_map(|run| run.failed_tests().cloned().collect_vec());
    let in_passing = in_passing.filter(|test| is_open(test) && cx.record.has_passed(test));
    let tests = shaky.iter().map(|(test, _)| test.clone()).chain(in_passing).unique().collect_vec();
    let together = cx.suite.legal(&tests.iter().map(|test| test.unit).unique().collect_vec());
    repeat(cx, tests, together.clone()).await;
    for (test, order) in shaky {
        if is_open(&test) && order != together && order.len() <= SHORT_ORDER && has_failed_often(cx, &test) {
            repeat(cx, vec![test], order).await;
        }
    }
}

async fn judge_failing(cx: &Context<'_>) {
    let mut tests = never_passed(cx);
    tests.retain(|test| !cx.notes.borrow().unfollowed.contains(test));
    if tests.is_empty() {
        return;
    }
    let order = cx.suite.legal(&tests.iter().map(|test| test.unit).unique().collect_vec());
    let faithful = cx.run(cx.trial(Purpose::Chance, Mode::Faithful, order.clone()).alone()).await;
    let thrown = tests.iter().filter(|test| faithful.failure(test).is_some_and(|it| it.kind == FailureKind::Thrown));
    // A pass under a disturbance may have been chance, so the failures under one then count for nothing.
    let outcomes = |test: &&Test| match cx.record.legal().any(|run| run.passed(test)) {
        true => cx.record.plain().filter(|run| run.failure(test).is_some()).count(),
        false => cx.record.legal().filter(|run| run.failure(test).is_some()).count(),
    };
    let few = thrown.filter(|test| !cx.plan.brief && outcomes(test) < FAILURES_OF_A_BROKEN_TEST).collect_vec();
    let lacking = few.iter().map(|test| FAILURES_OF_A_BROKEN_TEST - outcomes(test)).max().unwrap_or(0);
    let again = cx.suite.legal(&few.iter().map(|test| test.unit).unique().collect_vec());
    cx.run_all(vec![cx.trial(Purpose::Chance, Mode::Fast, again); lacking]).await;

    // Any that passed only now may have been upset by our flags, or may be a rare success.
    let (passed, broken): (Vec<Test>, Vec<Test>) = tests.into_iter().partition(|test| cx.record.has_passed(test));
    for finding in broken.iter().filter_map(|test| measured(cx, test, &order, &[&faithful.sample])) {
        let mut notes = cx.notes.borrow_mut();
        notes.shaky.remove(&finding.test);
        match finding.failure.kind {
            FailureKind::TimedOut => notes.found.stopped.push(finding.test),
            _ => notes.found.unblamed.push(finding),
        }
    }
    passed.iter().for_each(|test| cx.notes.borrow_mut().mark_shaky(test, order.clone()));
    repeat(cx, passed, order).await;
}

async fn repeat(cx: &Context<'_>, tests: Vec<Test>, order: Order) {
    let often = tests.iter().filter(|test| has_failed_often(cx, test)).cloned().collect_vec();
    let wanted = |test: &Test, rate: Rate| match rate.is_mixed() {
        true => REPEATS_FOR_A_RATE,
        false if often.contains(test) => MOST_REPEATS,
        false => FEW_REPEATS,
    };
    let run = async |trial: Trial| {
        let on_our_classes = Trial { setup: cx.setup(trial.setup.order.clone()), ..trial };
        Arc::clone(&cx.run(on_our_classes).await.sample)
    };
    for it in repeat_in_fresh_jvms(cx.suite, tests, order, wanted, run).await {
        let finding = it.failure.map(|failure| Finding::unblamed(it.test, failure, cx.setup(it.order).into(), it.rate));
        cx.notes.borrow_mut().found.unblamed.extend(finding);
    }
}

/// Failures beside other JVMs count as one, and those at a quick run's time limit as none: they may be our own doing.
fn has_failed_often(cx: &Context, test: &Test) -> bool {
    let failed = cx.record.plain().filter(|run| {
        let is_faithful = run.sample.trial.mode == Mode::Faithful;
        run.failure(test).is_some_and(|failure| is_faithful || failure.kind != FailureKind::TimedOut)
    });
    let (beside, alone): (Vec<_>, Vec<_>) = failed.partition(|run| run.sample.overlapped);
    alone.len() + beside.len().min(1) > 1
}

/// Nothing unless `test` failed in one of `samples`.
fn measured(cx: &Context, test: &Test, order: &Order, samples: &[&Sample]) -> Option<Finding> {
    let failure = samples.iter().find_map(|sample| sample.failure(test))?.clone();
    Some(Finding::unblamed(
        test.clone(),
        failure,
        Arc::new(cx.setup(order.clone())),
        Rate::of(test, samples.iter().copied()),
    ))
}
