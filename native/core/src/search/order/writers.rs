//! Other tests that change a cause's state are culprits too, if one of its victims fails behind them.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use itertools::Itertools;

use super::candidate::{Candidate, Effect, Group, Witness, units};
use super::witness::failure_by_itself;
use crate::run::{Mode, Purpose, Step, Test};
use crate::search::context::Context;
use crate::state::{Leak, Leaks, Value};
use crate::suite::{Order, UnitId};
use crate::tuning::writers::*;

/// A writer in the place of a culprit, and the victims to try behind it.
type Try = (Witness, Vec<Test>);

struct Writer {
    unit: UnitId,
    outlives_class: bool,
}

/// Puts other writers in the place of `model`'s culprit.
pub async fn try_other_writers(cx: &Context<'_>, candidate: &mut Candidate, model: &Witness, open: &[Test]) {
    let (Effect::Breaks, [culprit]) = (candidate.effect, &model.culprits[..]) else { return };
    let suite = cx.suite;
    let skipped: HashSet<UnitId> = candidate.culprits().into_iter().chain(model.needs()).collect();
    let spoilers = spoilers(cx, candidate);
    let mut writers = writers(cx, candidate, *culprit);
    writers.retain(|writer| !skipped.contains(&writer.unit));
    let mut per_class = candidate.done.writers.union(&skipped).map(|unit| suite.class_of(*unit)).counts();
    let many = writers.len() + candidate.witnesses.len() > FEW_WRITERS;
    writers.retain(|writer| !candidate.done.writers.contains(&writer.unit));

    let (mut tries, mut passed_over) = (Vec::new(), Order::new());
    for writer in writers {
        let classmates = per_class.entry(suite.class_of(writer.unit)).or_default();
        // A writer that has failed may be a victim too, and the run that tries it as a culprit is then its control.
        if many && *classmates >= WRITERS_PER_CLASS && open.iter().all(|test| test.unit != writer.unit) {
            passed_over.push(writer.unit);
            continue;
        }
        let ahead = model.ahead.iter().map(|unit| if unit == culprit { writer.unit } else { *unit }).collect_vec();
        let victims = victims_for(cx, candidate, &writer, &ahead, &spoilers);
        // In a declared order a predecessor could be the one at fault, so such a writer waits for its own lead.
        let stands_alone = suite.legal(&ahead).len() == ahead.len();
        if stands_alone && !victims.is_empty() && tries.len() < MOST_TRIED {
            candidate.done.writers.insert(writer.unit);
            *classmates += 1;
            tries.push((Witness { ahead, culprits: vec![writer.unit], ..model.clone() }, victims));
        }
    }
    if tries.len() > FEW_WRITERS {
        tries = without_the_harmless(cx, model, tries).await;
    }
    let held = join_all(tries.into_iter().map(|(witness, victims)| try_writer(cx, witness, victims))).await;
    candidate.witnesses.extend(controlled(cx, held.into_iter().flatten().collect()).await);
    let blamed: HashSet<_> = candidate.culprits().into_iter().map(|unit| suite.class_of(unit)).collect();
    candidate.presumed = passed_over.into_iter().filter(|unit| blamed.contains(&suite.class_of(*unit))).collect();
}

/// Runs all the writers in one JVM, each ahead of its victims, and drops those whose victims pass. The known culprit
/// comes last: if its victim then passes too, it has kept what it first read, and the run says nothing.
async fn without_the_harmless(cx: &Context<'_>, model: &Witness, tries: Vec<Try>) -> Vec<Try> {
    let orders = tries.iter().map(|(witness, victims)| witness.orders(cx.suite, &units(victims)).0).collect_vec();
    let all = [orders.concat(), model.failing_order(cx.suite)].concat();
    let sample = cx.queue.run(cx.trial(Purpose::Culprits, Mode::Fast, all.clone())).await;
    let visits = sample.steps.chunk_by(|a, b| a.test.unit == b.test.unit && a.test != b.test).collect_vec();
    let fails = |visit: &&[Step]| visit.iter().any(|step| step.outcome.failure().is_some());
    if !visits.iter().map(|visit| visit[0].test.unit).eq(all) || !visits.last().is_some_and(fails) {
        return tries;
    }
    let mut visits = visits.iter();
    let does_harm = |order: &Order| visits.by_ref().take(order.len()).filter(|visit| fails(visit)).count() > 0;
    tries.into_iter().zip(orders.iter().map(does_harm)).filter_map(|(it, does_harm)| does_harm.then_some(it)).collect()
}

/// The witness, if one of `victims` fails behind its culprit twice in the same way, the second time by itself.
async fn try_writer(cx: &Context<'_>, witness: Witness, victims: Vec<Test>) -> Option<Witness> {
    let quick = cx.run(cx.trial(Purpose::Culprits, Mode::Fast, witness.orders(cx.suite, &units(&victims)).0)).await;
    let (test, failure) = victims.into_iter().find_map(|test| Some((test.clone(), quick.failure(&test)?)))?;
    let witness = Witness { test, ..witness };
    (failure_by_itself(cx, &witness).await?.signature() == failure.signature()).then_some(witness)
}

/// Those whose victim still passes without the culprit. Writers that break one victim have the same control.
async fn controlled(cx: &Context<'_>, mut witnesses: Vec<Witness>) -> Vec<Witness> {
    let control = |witness: &Witness| witness.orders(cx.suite, &[witness.test.unit]).1;
    let orders = witnesses.iter().map(control).unique().collect_vec();
    let runs = cx.run_all(orders.iter().map(|order| cx.trial(Purpose::Culprits, Mode::Fast, order.clone()))).await;
    let runs: HashMap<_, _> = orders.into_iter().zip(runs).collect();
    witnesses.retain(|witness| runs[&control(witness)].passed(&witness.test));
    witnesses
}

/// The first of a class may be spared by its fixture, so the culprits run in both directions.
pub async fn try_culprits_on_each_other(cx: &Context<'_>, candidate: &mut Candidate) {
    if !candidate.has_untried_culprits() {
        return;
    }
    candidate.done.among_themselves = candidate.witnesses.len();
    let (culprits, needs) = (candidate.culprits(), candidate.witnesses[0].needs());
    let backwards = culprits.iter().rev().copied().collect_vec();
    let orders = [&culprits, &backwards].map(|culprits| cx.suite.legal(&[&needs[..], culprits].concat()));
    for run in cx.run_all(orders.map(|order| cx.trial(Purpose::Victims, Mode::Fast, order))).await {
        let broken = run.failed.iter().filter(|step| candidate.ran_culprits_before(&run, **step));
        let mut tests = broken.map(|step| run.test(*step).clone()).collect_vec();
        tests.retain(|test| culprits.contains(&test.unit) && !candidate.has_victim(test) && cx.record.has_passed(test));
        let failing = run.sample.trial.setup.order.clone();
        candidate.add(Group {
            tests,
            culprits: culprits.clone(),
            failing,
            passing: None,
            is_in_doubt: false,
            micros: 0,
        });
    }
    try_culprits_on_the_rest(cx, candidate).await;
}

/// Only the first culprits ran ahead of the whole suite, and none stays in later orders. So the others get a turn ahead
/// of their classmates and of the state's readers. What fails there becomes a lead.
async fn try_culprits_on_the_rest(cx: &Context<'_>, candidate: &Candidate) {
    let (culprits, needs) = (candidate.culprits(), candidate.witnesses[0].needs());
    let classes: HashSet<_> = culprits.iter().map(|unit| cx.suite.class_of(*unit)).collect();
    let reads = |unit| candidate.state.iter().any(|named| cx.reads(unit, &named.state) == Some(true));
    let mut rest = cx.shuffled_targets();
    rest.retain(|unit| {
        (classes.contains(&cx.suite.class_of(*unit)) || reads(*unit)) && !candidate.has_victim(&(*unit).into())
    });
    rest.retain(|unit| !culprits.contains(unit) && !needs.contains(unit));
    if !rest.is_empty() && !cx.plan.brief {
        let backwards = needs.iter().chain(culprits.iter().rev()).chain(rest.iter().rev()).copied().collect();
        let orders = [[needs, culprits, rest].concat(), backwards];
        cx.run_all(orders.map(|order| cx.trial(Purpose::Aim, Mode::Fast, cx.suite.legal(&order)))).await;
    }
}

/// The culprits, and the other tests that leave the state changed, until they have proved harmless.
pub fn spoilers(cx: &Context, candidate: &Candidate) -> HashSet<UnitId> {
    let leaks = cx.leaks.borrow();
    let writers = leak_of(&leaks, candidate).filter(|leak| !leak.is_noisy()).map(|leak| harmful(leak, candidate));
    let untried = writers.into_iter().flatten().map(|it| it.unit).filter(|unit| !candidate.done.writers.contains(unit));
    untried.chain(candidate.culprits()).collect()
}

/// Where the probe cannot tell, a fixture may do the damage, so the culprit's classmates are the suspects.
fn writers(cx: &Context, candidate: &Candidate, culprit: UnitId) -> Vec<Writer> {
    if let Some(leak) = leak_of(&cx.leaks.borrow(), candidate) {
        return harmful(leak, candidate);
    }
    let classmates = cx.suite.members(cx.suite.class_of(culprit));
    let few = classmates.iter().filter(|_| classmates.len() <= FEW_WRITERS);
    few.map(|unit| Writer { unit: *unit, outlives_class: true }).collect()
}

/// Without those that only give a lazy field the value that a victim gives it too.
fn harmful(leak: &Leak, candidate: &Candidate) -> Vec<Writer> {
    let is_lazy = leak.initial.as_ref().is_some_and(Value::is_unset);
    let is_usual = |value: &Value| is_lazy && candidate.harmless.holds(&candidate.state[0].state, value);
    let writes = leak.spoilers().filter(|(_, write)| !write.by_class && !is_usual(&write.after));
    writes.map(|(unit, write)| Writer { unit, outlives_class: write.outlives_class }).collect()
}

/// Victims that can run behind `ahead`, from as many classes as possible.
fn victims_for(
    cx: &Context,
    candidate: &Candidate,
    writer: &Writer,
    ahead: &[UnitId],
    spoilers: &HashSet<UnitId>,
) -> Vec<Test> {
    let suite = cx.suite;
    let is_classmate = |test: &&Test| suite.class_of(test.unit) == suite.class_of(writer.unit);
    let reaches = |test: &&Test| {
        (writer.outlives_class || is_classmate(test))
            && !suite.legal(&[test.unit]).contains(&writer.unit)
            && !ahead.contains(&test.unit)
    };
    let (harmful, harmless): (Vec<&Test>, Vec<&Test>) =
        candidate.victims.keys().partition(|it| spoilers.contains(&it.unit));
    let spread = harmless.into_iter().unique_by(|test| suite.class_of(test.unit)).filter(reaches);
    let victims = spread.take(VICTIMS_PER_WRITER).cloned().collect_vec();
    if victims.is_empty() {
        // A victim that also spoils the state would hide what the writer does to those behind it.
        return harmful.into_iter().filter(reaches).find(is_classmate).cloned().into_iter().collect();
    }
    victims
}

/// The record of a candidate's state, if its writers are worth trying as culprits.
fn leak_of<'a>(leaks: &'a Leaks, candidate: &Candidate) -> Option<&'a Leak> {
    let named = candidate.state.first().filter(|named| !named.state.is_database())?;
    let leak = leaks.by_state.get(&named.state).filter(|_| candidate.effect == Effect::Breaks);
    leak.filter(|leak| !named.state.is_library() || !leak.is_noisy())
}
