//! Repeats a test many times in one JVM, which shows a rare chance failure at little cost.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use super::context::Context;
use crate::cause::Finding;
use crate::judge::{Rate, departures};
use crate::run::{Failure, FailureKind, Mode, Purpose, Sample, Step, Test};
use crate::suite::Order;
use crate::tuning::repeats::*;

/// A test that only spoils its own next run fails alike in every JVM. So it takes two that differ to show chance.
pub async fn within_jvms(cx: &Context<'_>) {
    let mut suspects = unexplained_failures(cx);
    if suspects.is_empty() || cx.plan.classes.is_some() {
        return;
    }
    let run = |mode, order| cx.queue.run(cx.trial(Purpose::Chance, mode, order).alone());
    let first = run(Mode::Fast, repeated(cx, suspects.keys(), FIRST_REPEATS)).await;
    suspects.retain(|test, _| {
        let spoils_itself = steps_of(&first, test).skip(1).all(|step| !step.outcome.passed())
            && cx.record.legal().all(|run| run.failure(test).is_none());
        !spoils_itself && steps_of(&first, test).filter_map(failure_of).all(is_thrown)
    });
    if suspects.is_empty() {
        return;
    }
    let repeats = affordable(suspects.keys().unique_by(|test| test.unit).map(|test| time(cx, &first, test)).sum());
    let screened = run(Mode::Fast, repeated(cx, suspects.keys(), repeats)).await;
    for (test, seen) in &suspects {
        let is_same = |failure: &&Arc<Failure>| failure.signature() == seen.signature();
        let steps = steps_of(&screened, test).collect_vec();
        let fails = steps.iter().copied().filter_map(failure_of).any(|failure| is_same(&failure));
        if !fails || !steps.iter().any(|step| step.outcome.passed()) {
            continue;
        }
        // By itself, so that it cannot trip over the failure of another.
        let order = repeated(cx, [test], affordable(time(cx, &first, test)));
        let samples = join_all([(); 2].map(|()| run(Mode::Faithful, order.clone()))).await;
        let failure = samples.iter().flat_map(|it| steps_of(it, test)).filter_map(failure_of).find(is_same);
        if let Some(failure) = failure.filter(|_| departures(test, &samples).next().is_some()) {
            let rate = Rate::within_jvms(test, &samples);
            let finding = Finding::unblamed(test.clone(), failure.clone(), Arc::new(cx.setup(order)), rate);
            cx.notes.borrow_mut().found.unblamed.push(finding);
        }
    }
}

/// Of tests that can pass, the first time that they ran in some JVM. The quickest are taken, while time allows.
fn unexplained_failures(cx: &Context) -> BTreeMap<Test, Arc<Failure>> {
    let runs = cx.record.all().collect_vec();
    let failures = runs.iter().flat_map(|run| {
        let first_times = run.failed.iter().filter(|step| run.position(run.test(**step)) == Some(**step));
        let own = first_times.filter(|step| !run.upset.borrow().contains(run.test(**step)));
        own.filter_map(|step| Some((run.test(*step), failure_of(run.step(*step))?)))
    });
    let notes = cx.notes.borrow();
    let open = failures.filter(|(_, failure)| is_thrown(failure)).unique_by(|(test, _)| *test);
    let open = open.filter(|(test, _)| cx.plan.in_focus(test.unit) && !notes.names(test) && cx.record.has_passed(test));
    let cost = |test: &Test| cx.cost(&repeated(cx, [test], FIRST_REPEATS));
    let mut spent = 0;
    let fits = |(test, _): &(&Test, _)| {
        spent += cost(test);
        spent <= LONGEST_MICROS
    };
    let quickest = open.sorted_by_cached_key(|(test, _)| cost(test)).take_while(fits);
    quickest.map(|(test, failure)| (test.clone(), failure.clone())).collect()
}

/// Each test again and again, with what it needs.
fn repeated<'t>(cx: &Context, tests: impl IntoIterator<Item = &'t Test>, times: usize) -> Order {
    let units = tests.into_iter().map(|test| test.unit).unique();
    units.flat_map(|unit| cx.suite.legal(&[unit]).repeat(times)).collect()
}

/// What one more repeat takes, in microseconds. The first also paid for loading classes.
fn time(cx: &Context, sample: &Sample, test: &Test) -> u64 {
    let units = cx.suite.legal(&[test.unit]);
    let by_test =
        sample.steps.iter().filter(|step| units.contains(&step.test.unit)).into_group_map_by(|step| &step.test);
    by_test.values().filter_map(|steps| steps.last()).map(|step| step.micros).sum()
}

fn affordable(micros: u64) -> usize {
    let within = |time: u64| time / micros.max(1);
    within(USUAL_MICROS).max(within(LONGEST_MICROS).min(LEAST_REPEATS)).clamp(1, MOST_REPEATS) as usize
}

fn steps_of<'a>(sample: &'a Sample, test: &'a Test) -> impl Iterator<Item = &'a Step> {
    sample.steps.iter().filter(move |step| step.test.overlaps(test))
}

fn failure_of(step: &Step) -> Option<&Arc<Failure>> {
    step.outcome.failure()
}

/// A hang or a crash costs a JVM each time.
fn is_thrown(failure: &Arc<Failure>) -> bool {
    failure.kind == FailureKind::Thrown
}
