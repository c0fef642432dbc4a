//! From a failure under a disturbance to the factors that it needs.

mod confirm;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use self::confirm::{Contrast, confirm};
use super::context::{Background, Context, with_background};
use super::explore::Blind;
use super::order::OrderSearch;
use crate::Kind;
use crate::run::{Company, Disturbance, Factor, Failure, HashOrder, Mode, Purpose, Sample, Test, Trial};
use crate::shrink::minimise_each;

/// Finds out which failures of a blind order are its disturbance's doing. The others stay leads.
pub async fn follow<'a>(cx: &'a Context<'_>, blind: &Blind, known: &OrderSearch, later: &Background<'a>) {
    let (run, (_, disturbance)) = (&blind.run, &blind.whole.trial.setup.disturbance.split_watches());
    let is_open = |step: &usize| match *step < run.sample.steps.len() {
        true => !known.explains(run, *step),
        false => !known.is_victim(&blind.whole.steps[*step].test),
    };
    let steps = (0..blind.whole.steps.len()).filter(|step| blind.whole.steps[*step].outcome.failure().is_some());
    let failed = steps.filter(is_open).map(|step| blind.whole.steps[step].test.clone()).unique().collect_vec();
    let baseline = cx.record.baseline();
    let cured = baseline.failed_tests().filter(|test| blind.whole.passed(test) && !cx.record.has_passed(test));
    attribute(cx, disturbance, &failed, &cured.cloned().collect_vec(), later).await;

    let mut notes = cx.notes.borrow_mut();
    for test in failed {
        if disturbance.factors.iter().any(|factor| notes.upset_by.contains(&(test.clone(), factor.dimension()))) {
            run.upset.borrow_mut().insert(test);
        } else if !cx.plan.wants(Kind::Order) && cx.record.has_passed(&test) {
            notes.mark_shaky(&test, cx.suite.legal(&[test.unit]));
        }
    }
}

/// The runs that were watched, and another of the tests that those may have cut short.
pub async fn watched(cx: &Context<'_>, disturbed: &[Rc<Blind>]) -> Vec<Arc<Sample>> {
    let whole = disturbed.iter().map(|blind| Arc::clone(&blind.whole));
    let watched = whole.filter(|sample| sample.trial.setup.disturbance.is_watched());
    let again = watched.clone().filter_map(|sample| watch_again(cx, &sample));
    watched.chain(join_all(again.map(|trial| cx.queue.run(trial))).await).collect()
}

/// A test that its company or another kind broke may have ended before it got to work.
fn watch_again(cx: &Context, sample: &Sample) -> Option<Trial> {
    let (watches, _) = sample.trial.setup.disturbance.split_watches();
    let cut_short =
        sample.failures().map(|(test, _)| test).filter(|it| cx.plan.in_focus(it.unit) && cx.record.has_passed(it));
    let order = cx.suite.in_build_order(cut_short.map(|test| test.unit));
    (!order.is_empty()).then(|| Trial::new(Purpose::Delay, Mode::Fast, cx.setup(order).under(&watches)))
}

/// A shuffle that broke a test among others may not do so again with fewer of them, so it gets some more.
pub async fn give_second_chances(cx: &Context<'_>) {
    release_the_unproven(cx);
    for proposal in &cx.plan.proposals {
        let failed_only_under_it = |test: &&Test| {
            let mut failing = cx.record.legal().filter(|run| run.failure(test).is_some()).peekable();
            failing.peek().is_some() && failing.all(|run| run.sample.trial.setup.disturbance.has(proposal.kind))
        };
        let tests = {
            let notes = cx.notes.borrow();
            notes.shaky.keys().filter(|test| !notes.names(test)).filter(failed_only_under_it).cloned().collect_vec()
        };
        with_background(async |later| {
            for disturbance in &proposal.spare {
                attribute(cx, disturbance, &tests, &[], &later).await;
            }
        })
        .await;
    }
}

/// A test that the judge let go may still depend on another value of the factor, or on chance.
fn release_the_unproven(cx: &Context) {
    let mut notes = cx.notes.borrow_mut();
    let unproven: HashSet<Test> =
        notes.upset_by.iter().map(|(test, _)| test).filter(|test| !notes.names(test)).cloned().collect();
    notes.upset_by.retain(|(test, _)| !unproven.contains(test));
    unproven.iter().for_each(|test| notes.mark_shaky(test, cx.suite.legal(&[test.unit])));
    cx.record.all().for_each(|run| run.upset.borrow_mut().retain(|test| !unproven.contains(test)));
}

/// `failed` under the disturbance, or were `cured` by it. Those that it is to blame for go to the judge.
async fn attribute<'a>(
    cx: &'a Context<'_>,
    disturbance: &Disturbance,
    failed: &[Test],
    cured: &[Test],
    later: &Background<'a>,
) {
    let failed = failed.iter().filter(|test| cx.plan.in_focus(test.unit) && cx.record.has_passed(test));
    let broken = join_all(failed.map(async |test| (test, what_breaks(cx, test, disturbance).await)));
    let cured = cured.iter().filter(|test| cx.plan.in_focus(test.unit));
    let mended = join_all(cured.map(async |test| (test, Vec::from_iter(what_cures(cx, test, disturbance).await))));
    let (broken, mended) = futures::join!(broken, mended);
    let mut groups: BTreeMap<Contrast, Vec<Test>> = BTreeMap::new();
    for (test, contrasts) in broken.into_iter().chain(mended) {
        for contrast in contrasts {
            note_upset(cx, test, &contrast.failing);
            groups.entry(contrast).or_default().push(test.clone());
        }
    }
    groups.into_iter().for_each(|(contrast, tests)| later.add(confirm(cx, contrast, tests)));
}

/// Each least set of factors that breaks `test`.
async fn what_breaks(cx: &Context<'_>, test: &Test, disturbance: &Disturbance) -> Vec<Contrast> {
    let answers: RefCell<HashMap<Disturbance, Option<Arc<Failure>>>> = RefCell::default();
    let failure = async |disturbance: Disturbance| {
        let known = answers.borrow().get(&disturbance).cloned();
        if let Some(failure) = known {
            return failure;
        }
        let failure = ask(cx, test, disturbance.clone()).await.fault(test).cloned();
        answers.borrow_mut().insert(disturbance, failure.clone());
        failure
    };
    let breaks = async |factors: Vec<Factor>| failure(Disturbance::of(factors)).await.is_some();
    let factors = open_factors(cx, test, disturbance);
    let control = Disturbance::of(factors.clone()).control();
    if factors.is_empty() || !breaks(factors.clone()).await || !ask(cx, test, control).await.passed(test) {
        return Vec::new();
    }
    let mut contrasts = Vec::new();
    for factors in minimise_each(factors, cx.queue.width, &breaks).await {
        let mut contrast = Contrast::with_control(Disturbance::of(factors));
        // Another zone also means another hour. Moving the clock in its place tells which of them it is.
        if let Some(hour) = cx.plan.now.and_then(|now| contrast.failing.hour_for_zone(minute_of(now()))) {
            let (in_zone, at_hour) = (failure(contrast.failing.clone()).await, failure(hour.clone()).await);
            if in_zone.zip(at_hour).is_some_and(|(one, other)| one.signature() == other.signature()) {
                contrast.failing = hour;
                cx.notes.borrow_mut().mind_the_time.insert(test.unit);
            }
        }
        contrasts.push(contrast);
    }
    contrasts
}

/// The JDK's own order is one of those that it allows, so a test that only passes under another relies on it too.
async fn what_cures(cx: &Context<'_>, test: &Test, disturbance: &Disturbance) -> Option<Contrast> {
    let order = open_factors(cx, test, disturbance).into_iter().find(|factor| factor.kind() == Kind::Unordered)?;
    let (failing, passing) = (Disturbance::of([Factor::HashOrder(HashOrder::Kept)]), Disturbance::of([order]));
    let holds = ask(cx, test, passing.clone()).await.passed(test)
        && ask(cx, test, failing.clone()).await.failure(test).is_some();
    holds.then(|| Contrast { traced: failing.clone(), failing, passing })
}

/// The tests that are asked the same question share a JVM.
async fn ask(cx: &Context<'_>, test: &Test, disturbance: Disturbance) -> Arc<Sample> {
    let setup = cx.setup(cx.suite.legal(&[test.unit])).under(&disturbance);
    cx.queue.run(Trial::new(Purpose::Shrink, Mode::Fast, setup).with(Company::Mixed)).await
}

/// One value of a factor is enough to show that a test depends on it.
fn open_factors(cx: &Context, test: &Test, disturbance: &Disturbance) -> Vec<Factor> {
    let notes = cx.notes.borrow();
    disturbance
        .factors
        .iter()
        .filter(|factor| !notes.upset_by.contains(&(test.clone(), factor.dimension())))
        .cloned()
        .collect()
}

fn note_upset(cx: &Context, test: &Test, disturbance: &Disturbance) {
    cx.notes.borrow_mut().upset_by.extend(disturbance.factors.iter().map(|factor| (test.clone(), factor.dimension())));
}

/// So that tests which are asked at about the same time are asked the same.
fn minute_of(millis: u64) -> u64 {
    millis - millis % 60_000
}
