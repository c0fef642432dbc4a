//! The invocations of a parameterized test always run in one order. One that never passes may be a victim of an earlier one.

use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use super::chance::never_passed;
use super::context::Context;
use crate::Kind;
use crate::cause::{Cause, Exposure, Finding, Verdict, Witness};
use crate::judge::{Claim, Demand, judge};
use crate::run::{Company, Mode, Purpose, Setup, Test, Trial};
use crate::shrink::minimise;
use crate::state::{Harmless, left_behind, name_state};
use crate::suite::UnitId;
use crate::tuning::chance::INVOCATIONS_TRIED_ALONE;

/// An invocation that never passed, and those that run before it.
struct Suspect {
    test: Test,
    earlier: Vec<Test>,
}

pub async fn search(cx: &Context<'_>) {
    let suspects = never_passed(cx).into_iter().filter_map(|test| with_earlier_invocations(cx, test)).collect_vec();
    let (by_unit, limit) =
        (suspects.iter().into_group_map_by(|it| it.test.unit), cx.plan.limit(INVOCATIONS_TRIED_ALONE));
    let turn = |suspect: &&Suspect| by_unit[&suspect.test.unit].iter().position(|other| other.test == suspect.test);
    let first = suspects.iter().sorted_by_cached_key(turn).take(limit).collect_vec();
    try_alone(cx, &first).await;
    for (_, of_unit) in
        by_unit.iter().sorted_by_key(|(unit, _)| **unit).filter(|(unit, _)| cause_of(cx, **unit).is_some())
    {
        let mut untried =
            of_unit.iter().copied().filter(|it| first.iter().all(|tried| tried.test != it.test)).collect_vec();
        let beyond = untried.split_off(limit.min(untried.len()));
        cx.notes.borrow_mut().unfollowed.extend(beyond.iter().map(|suspect| suspect.test.clone()));
        try_alone(cx, &untried).await;
    }
}

fn with_earlier_invocations(cx: &Context, test: Test) -> Option<Suspect> {
    let run = cx.record.explorations().find(|run| run.failure(&test).is_some())?;
    let earlier = (run.first_step(test.unit)?..run.position(&test)?).map(|step| run.test(step).clone()).collect_vec();
    (test.invocation.is_some() && !earlier.is_empty()).then_some(Suspect { test, earlier })
}

/// The place among the causes of the one that blames invocations of `unit`.
fn cause_of(cx: &Context, unit: UnitId) -> Option<usize> {
    let blames = |cause: &Cause| cause.culprits().iter().any(|test| test.unit == unit && test.invocation.is_some());
    cx.notes.borrow().found.causes.iter().position(blames)
}

async fn try_alone(cx: &Context<'_>, suspects: &[&Suspect]) {
    let alone = suspects.iter().map(|it| Trial::new(Purpose::Shrink, Mode::Fast, behind(cx, &[], &it.test)));
    for (suspect, alone) in suspects.iter().zip(join_all(alone.map(|trial| cx.queue.run(trial))).await) {
        if alone.passed(&suspect.test) {
            blame(cx, suspect).await;
        }
    }
}

async fn blame(cx: &Context<'_>, Suspect { test, earlier }: &Suspect) {
    let run = |mode, ahead: &[Test]| cx.queue.run(Trial::new(Purpose::Shrink, mode, behind(cx, ahead, test)));
    let breaks = async |ahead: Vec<Test>| run(Mode::Fast, &ahead).await.failure(test).is_some();
    let known = cause_of(cx, test.unit);
    let mut blamed =
        known.map_or(Vec::new(), |known| cx.notes.borrow().found.causes[known].witnesses[0].culprits.clone());
    blamed.retain(|culprit| earlier.contains(culprit));
    let is_enough = !blamed.is_empty() && breaks(blamed.clone()).await;
    let culprits = minimise(if is_enough { blamed } else { earlier.clone() }, cx.queue.width, &breaks).await;

    let on_record = cx.record.legal().filter(|run| run.failure(test).is_some()).count();
    let claim = Claim {
        tests: vec![test.clone()],
        failing: vec![behind(cx, &culprits, test)],
        passing: vec![behind(cx, &[], test)],
        demand: if known.is_some() { Demand::Further { on_record } } else { Demand::Full },
        company: Company::Beside,
    };
    let Some(proof) = judge(cx.queue, &claim).await.remove(test) else {
        // It has passed, so it is not simply broken.
        cx.notes.borrow_mut().unfollowed.insert(test.clone());
        return;
    };
    // The test fails whenever it runs whole, so that is the failing order.
    let failing = Arc::new(cx.setup(cx.suite.legal(&[test.unit])));
    let finding = Finding { failing: Arc::clone(&failing), ..Finding::proven(test.clone(), Verdict::Victim, proof) };
    if let Some(known) = known {
        let known = &mut cx.notes.borrow_mut().found.causes[known];
        known.witnesses[0].culprits = known.witnesses[0].culprits.drain(..).chain(culprits).unique().collect();
        return known.findings.push(finding);
    }
    let watched = run(Mode::Probed, &culprits).await;
    let left = left_behind(&watched, &[test.unit], watched.position(test).unwrap_or_default());
    let cause = Cause {
        kind: Kind::Order,
        findings: vec![finding],
        witnesses: vec![Witness { culprits, failing }],
        needs: Vec::new(),
        state: name_state(&left, &[test.unit], &Harmless::default(), &cx.leaks.borrow(), cx.code),
        exposure: Some(Exposure::CurrentOrder),
        naming: Default::default(),
    };
    (cx.tell)(&cause);
    cx.notes.borrow_mut().found.causes.push(cause);
}

fn behind(cx: &Context, earlier: &[Test], test: &Test) -> Setup {
    Setup { invocations: earlier.iter().chain([test]).cloned().collect(), ..cx.setup(cx.suite.legal(&[test.unit])) }
}
