//! Holds the threads of tests at chosen places, and follows each failure to the hold that it needs.
//!
//! One run gives each test several holds, which take effect one after the other. A hold at which the test really waits
//! ends as soon as all other threads stand still, so most cost a few milliseconds.

mod aim;
mod confirm;
mod outliving;
mod schedule;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use futures::future::{join, join_all};
use futures::{StreamExt, stream};
use itertools::Itertools;

use self::schedule::Schedule;
use super::context::Context;
use crate::run::{Action, Company, Disturbance, FailureKind, Hold, Mode, Purpose, Role, Sample, Test, Timeline, Trial};
use crate::shrink::minimise;
use crate::suite::{Order, UnitId};
use crate::tuning::threads::{HANGS_TRIED_ALONE, MILLIS_OF_A_HEAD_START, PATIENCE, TESTS_TO_WARM_UP};

/// A test that some holds break, and that can pass.
struct Suspect {
    test: Test,
    /// Tests that must run first, as it is too slow to pass in a cold JVM.
    warm_up: Order,
    holds: Vec<Hold>,
    /// Of a run in which they did.
    failing: Arc<Timeline>,
    /// What it passes under.
    harmless: Vec<Hold>,
}

type Holds = BTreeMap<UnitId, Vec<Hold>>;

pub async fn search(cx: &Context<'_>, watched: &[Arc<Sample>], culprits: &HashSet<UnitId>) {
    let rounds = cx.plan.proposals.iter().map(|proposal| proposal.rounds_of_holds).max().unwrap_or(0);
    let mut schedule = Schedule::new(cx, watched);
    let mut suspects: Vec<Suspect> = Vec::new();
    let mut held = Vec::new();
    for _ in 0..rounds {
        let round = schedule.next_round(cx);
        if round.is_empty() {
            break;
        }
        let samples = run(cx, &round, culprits).await;
        schedule.learn(cx, &round, &samples);
        let found = suspects_in(cx, &round, &samples).await;

        // What breaks one test is likely to break the others that come by.
        found.iter().for_each(|suspect| schedule.close(suspect.test.unit));
        let alike = schedule.for_others(cx, found.iter().map(|suspect| (suspect.test.unit, &suspect.holds[..])));
        let more = suspects_in(cx, &alike, &run(cx, &alike, culprits).await).await;
        more.iter().for_each(|suspect| schedule.close(suspect.test.unit));
        suspects.extend(found.into_iter().chain(more));
        held.extend(samples);
        if cx.plan.hurried {
            confirm::all(cx, std::mem::take(&mut suspects), culprits).await;
        }
    }
    schedule.note_effort(cx);
    join(confirm::all(cx, suspects, culprits), outliving::search(cx, &held)).await;
}

async fn run(cx: &Context<'_>, holds: &Holds, culprits: &HashSet<UnitId>) -> Vec<Arc<Sample>> {
    let shares = cx.shares(&holds.keys().copied().collect_vec(), |unit| schedule::cost(cx, unit, &holds[&unit]));
    join_all(shares.into_iter().map(|units| {
        let disturbance = Disturbance::holding(units.iter().flat_map(|unit| holds[unit].clone()));
        let setup = cx.setup(cx.suite.culprits_last(&units, culprits).concat()).under(&disturbance);
        cx.queue.run(Trial::new(Purpose::Delay, Mode::Fast, setup))
    }))
    .await
}

async fn suspects_in(cx: &Context<'_>, round: &Holds, samples: &[Arc<Sample>]) -> Vec<Suspect> {
    // A server that an earlier test left listening might yet wake a stuck one, so that is seen only in a JVM of its own.
    let behind_others = samples.iter().flat_map(|sample| sample.steps.iter().skip(1));
    let hung = behind_others.filter(|step| step.outcome.failure().is_some_and(|it| it.kind == FailureKind::TimedOut));
    let again = hung.unique_by(|step| step.test.unit).take(cx.plan.limit(HANGS_TRIED_ALONE)).filter_map(|step| {
        let trial = question(cx, &step.test, &[], round.get(&step.test.unit)?.clone());
        Some(cx.queue.run(trial.with(Company::Beside)))
    });
    let again = join_all(again).await;
    let failed = samples.iter().chain(&again).flat_map(|sample| {
        let tests = sample.failures().map(|(test, _)| test).filter(|test| sample.fault(test).is_some());
        // The invocations of one test share their holds, so one stands for all.
        tests.unique_by(|test| test.unit).filter_map(|test| Some((test, sample.timelines.get(test)?)))
    });
    let suspects = failed.map(|(test, timeline)| {
        let taken = round.get(&test.unit).into_iter().flatten().filter(|hold| timeline.took(hold));
        let when = |hold: &&Hold| timeline.held().position(|event| event.point == hold.point);
        suspect(cx, test, taken.sorted_by_key(when).cloned().collect(), timeline)
    });
    join_all(suspects).await.into_iter().flatten().collect()
}

async fn suspect(cx: &Context<'_>, test: &Test, taken: Vec<Hold>, timeline: &Arc<Timeline>) -> Option<Suspect> {
    let first = taken.first()?;
    let warm_up = way_to_pass(cx, test, first, timeline).await?;
    let breaks = async |holds: Vec<Hold>| {
        let trial = question(cx, test, &warm_up, holds);
        cx.queue.run(if timeline.is_stuck { trial.with(Company::Beside) } else { trial }).await.fault(test).is_some()
    };
    // Work that starts late leaves least to chance. Else the last hold mostly did it, as the test failed before the next.
    let likeliest = [first].into_iter().filter(|hold| hold.point.action == Action::Work).chain(taken.last()).dedup();
    let holds = match stream::iter(likeliest).filter(|hold| breaks(vec![(*hold).clone()])).boxed_local().next().await {
        Some(hold) => vec![hold.clone()],
        None if taken.len() > 1 && breaks(taken.clone()).await => minimise(taken.clone(), 1, &breaks).await,
        None => return None,
    };
    let harmless = workers_first(cx, test, &warm_up, &holds, timeline).await;
    let harmless = harmless.unwrap_or_else(|| holds.iter().map(|hold| hold.lasting(0)).collect());
    Some(Suspect { test: test.clone(), warm_up, holds, failing: Arc::clone(timeline), harmless })
}

/// With nobody held a test may lose its race now and then, and the judge would let it go.
async fn workers_first(
    cx: &Context<'_>,
    test: &Test,
    ahead: &[UnitId],
    failing: &[Hold],
    timeline: &Timeline,
) -> Option<Vec<Hold>> {
    let holds = aim::to_let_workers_win(&failing[0].test, timeline);
    if holds.is_empty() || failing.iter().any(|hold| hold.point.role == Role::Test) {
        return None;
    }
    let sample = ask(cx, test, ahead, holds.clone()).await;
    // Workers that never come to rest would take all the patience of each of the judge's runs.
    let never_rest = sample.timelines.get(test)?.held().any(|event| event.micros >= PATIENCE / 2);
    let shortened = |hold: Hold| if never_rest { hold.lasting(MILLIS_OF_A_HEAD_START) } else { hold };
    sample.passed(test).then(|| holds.into_iter().map(shortened).collect())
}

/// What has to run first. One that never passes here is broken by its company, or by the hooks.
async fn way_to_pass(cx: &Context<'_>, test: &Test, hold: &Hold, timeline: &Timeline) -> Option<Order> {
    let (unheld, workers_first) = (vec![hold.lasting(0)], aim::to_let_workers_win(&hold.test, timeline));
    let classmates = cx.suite.members(cx.suite.class_of(test.unit)).iter().copied().filter(|unit| *unit != test.unit);
    let warm_up = classmates.take(TESTS_TO_WARM_UP).collect_vec();
    let ways = [(Order::new(), &unheld), (Order::new(), &workers_first), (warm_up, &unheld)];
    for (ahead, holds) in ways.into_iter().filter(|(_, holds)| !holds.is_empty()).unique() {
        if ask(cx, test, &ahead, holds.clone()).await.passed(test) {
            return Some(ahead);
        }
    }
    None
}

async fn ask(cx: &Context<'_>, test: &Test, ahead: &[UnitId], holds: Vec<Hold>) -> Arc<Sample> {
    cx.queue.run(question(cx, test, ahead, holds)).await
}

/// All tests that are asked at one time share a JVM, each with its own holds, unless they need others ahead.
fn question(cx: &Context, test: &Test, ahead: &[UnitId], holds: Vec<Hold>) -> Trial {
    let setup = cx.setup(cx.suite.legal(&[ahead, &[test.unit]].concat())).under(&Disturbance::holding(holds));
    let company = if ahead.is_empty() { Company::Mixed } else { Company::Pooled(Vec::new()) };
    Trial::new(Purpose::Shrink, Mode::Fast, setup).with(company)
}
