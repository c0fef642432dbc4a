//! Finds tests that pass once, and fail when run again in the same JVM.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use super::Breadth;
use super::context::Context;
use crate::Kind;
use crate::cause::{self, Cause, Finding, Verdict};
use crate::judge::{Claim, Demand};
use crate::run::{Company, Mode, Purpose, Sample, Test};
use crate::state::{Harmless, Leaks, Named, State, left_behind, name_state};
use crate::suite::{Order, Suite, UnitId};
use crate::tuning::twice::{MICROS_FOR_FIXTURES, PASSES, ROUNDS};

/// The tests that failed the second time in one run, in the order of that run, each with what it had left changed.
type Spoilt = Vec<(Test, Vec<Named>)>;

pub async fn search(cx: &Context<'_>, culprits: HashSet<UnitId>) {
    if !cx.plan.wants(Kind::Idempotence) {
        return;
    }
    let mut pending = cx.suite.build_order();
    pending.retain(|unit| cx.plan.in_focus(*unit) && cx.plan.shard.owns(&cx.suite.unit(*unit).class));
    for _ in 0..PASSES {
        let rounds = explore(cx, pending, &culprits).await;
        let rejected =
            join_all((0..rounds.len()).map(|round| confirm(cx, &rounds[round], &rounds[..round], &culprits))).await;
        pending = rejected.concat();
    }
}

/// Running one test twice can break the next, which then gets another turn in a fresh JVM.
async fn explore(cx: &Context<'_>, mut pending: Order, culprits: &HashSet<UnitId>) -> Vec<Spoilt> {
    let failing_anyway: HashSet<UnitId> = cx.record.baseline().failed_tests().map(|test| test.unit).collect();
    let mut rounds = Vec::new();
    while !pending.is_empty() && rounds.len() < cx.plan.limit(ROUNDS) {
        let by_class = if rounds.is_empty() { too_slow_to_repeat(cx, &pending) } else { HashSet::new() };
        let shares = cx.shares(&pending, |unit| cx.cost(&[unit]));
        let runs = join_all(shares.into_iter().map(|share| run_twice(cx, share, &by_class, culprits))).await;
        let spoilt = runs.iter().flat_map(|sample| spoilt_in(cx, sample));
        let spoilt = spoilt.filter(|(test, _)| !by_class.contains(&test.unit)).collect_vec();
        let done: HashSet<UnitId> = spoilt.iter().map(|(test, _)| test.unit).collect();
        let failed = runs.iter().flat_map(|sample| sample.failures()).map(|(test, _)| test.unit).unique();
        let next = failed.filter(|unit| !done.contains(unit) && !failing_anyway.contains(unit)).collect_vec();
        pending = if next.len() < pending.len() || !by_class.is_empty() { next } else { Order::new() };
        rounds.push(spoilt);
    }
    cx.notes.borrow_mut().unfollowed.extend(pending.into_iter().map(Test::from));
    rounds
}

async fn run_twice(
    cx: &Context<'_>,
    units: Order,
    by_class: &HashSet<UnitId>,
    culprits: &HashSet<UnitId>,
) -> Arc<Sample> {
    let (coarse, direct): (Order, Order) = units.iter().partition(|unit| by_class.contains(unit));
    let classes = cx.suite.legal(&coarse);
    let classes = cx.suite.by_class(&classes).flat_map(|class| class.repeat(2));
    let order = classes.chain(repeated(cx.suite, &direct, culprits, 2)).collect();
    cx.queue.run(cx.trial(Purpose::Twice, Mode::Probed, order)).await
}

fn spoilt_in(cx: &Context, sample: &Sample) -> Spoilt {
    let mut leaks = Leaks::default();
    leaks.learn(cx.suite, sample);
    let named = |(test, step): (&Test, usize)| {
        let left = left_behind(sample, &[test.unit], step);
        (test.clone(), name_state(&left, &[test.unit], &Harmless::default(), &leaks, cx.code))
    };
    second_failures(sample).into_iter().sorted_by_key(|(_, step)| *step).map(named).collect()
}

/// A repeat runs the fixtures of its class again. Where that is slow, the tests that the probe saw change nothing are
/// first repeated with their whole class, and only those that then fail by themselves.
fn too_slow_to_repeat(cx: &Context, units: &[UnitId]) -> HashSet<UnitId> {
    let leaks = cx.leaks.borrow();
    let writers: HashSet<&UnitId> =
        leaks.by_state.values().filter(|it| !it.is_noisy()).flat_map(|it| it.writes.keys()).collect();
    let is_slow = |class: &&[UnitId]| {
        let singly: u64 = class.iter().map(|unit| cx.cost(&[*unit])).sum();
        cx.plan.breadth < Breadth::Thorough && singly > cx.cost(class) + MICROS_FOR_FIXTURES
    };
    cx.suite.by_class(units).filter(is_slow).flatten().filter(|unit| !writers.contains(unit)).copied().collect()
}

/// Returns the units of the tests that the judge let go, if others in their JVM may have been the reason.
async fn confirm(cx: &Context<'_>, spoilt: &Spoilt, earlier: &[Spoilt], culprits: &HashSet<UnitId>) -> Order {
    let units = spoilt.iter().map(|(test, _)| test.unit).unique().collect_vec();
    let [passing, failing] = [1, 2].map(|times| vec![cx.setup(repeated(cx.suite, &units, culprits, times))]);
    let state = spoilt.iter().flat_map(|(_, left)| left).map(|named| named.state.clone()).collect();
    let tests = spoilt.iter().map(|(test, _)| test.clone()).collect();
    let of_culprits = spoilt.iter().filter(|(test, _)| culprits.contains(&test.unit));
    let known = earlier.iter().flatten().chain(of_culprits).flat_map(|(_, left)| left);
    let known: Vec<&State> = known.map(|named| &named.state).collect();
    let is_known = |(test, left): &(Test, Vec<Named>)| {
        culprits.contains(&test.unit) || left.iter().any(|named| known.contains(&&named.state))
    };
    let demand = Demand::SecondRun { is_new: !spoilt.iter().all(is_known) };
    let claim = Claim { tests, failing, passing, demand, company: Company::Pooled(state) };
    // A culprit may still be waiting for the judge itself, so that alone does not explain its failures.
    let is_explained = |test: &Test| spoilt.iter().any(|it| it.0 == *test && !it.1.is_empty() && is_known(it));
    let mut proofs = cx.judge_warily(claim, is_explained).await;
    let mut rejected = Order::new();
    let mut found = Vec::new();
    for (test, left) in spoilt {
        match proofs.remove(test) {
            Some(proof) => {
                found.push(Finding {
                    left: left.clone(),
                    ..Finding::proven(test.clone(), Verdict::NonIdempotent, proof)
                });
            }
            None => {
                cx.notes.borrow_mut().let_go.push(test.clone());
                rejected.extend((spoilt.len() > 1).then_some(test.unit));
            }
        }
    }
    // A known leak has been told of.
    let causes = cause::group(&found, cx.suite, cx.code);
    let is_told = |cause: &&Cause| is_known(&(cause.first().test.clone(), cause.state.clone()));
    causes.iter().filter(|cause| !is_told(cause)).for_each(cx.tell);
    cx.notes.borrow_mut().own_faults.extend(found);
    rejected
}

/// Each test directly after itself, and known culprits last. Tests that need each other are repeated together.
fn repeated(suite: &Suite, units: &[UnitId], culprits: &HashSet<UnitId>, times: usize) -> Order {
    let order = suite.culprits_last(units, culprits);
    let parts = order.iter().flat_map(|order| suite.by_class(order)).flat_map(|class| suite.independent_parts(class));
    parts.flat_map(|part| suite.legal(&part).repeat(times)).collect()
}

/// The tests that passed and then failed, each with the step of that failure.
fn second_failures(sample: &Sample) -> BTreeMap<&Test, usize> {
    let mut passed_first: HashMap<&Test, bool> = HashMap::new();
    let mut spoilt = BTreeMap::new();
    for (index, step) in sample.steps.iter().enumerate() {
        if *passed_first.entry(&step.test).or_insert(step.outcome.passed()) && step.outcome.failure().is_some() {
            spoilt.entry(&step.test).or_insert(index);
        }
    }
    spoilt
}
