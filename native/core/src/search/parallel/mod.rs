//! Runs tests beside those that change what they use, wherever the build allows that.
//!
//! One run in sequence shows who uses what. Each overlap is then forced, and hundreds share a JVM.

mod aim;
mod confirm;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::{join, join_all};
use itertools::Itertools;

use self::aim::{Aim, Lead, Thing};
use super::context::Context;
use super::findings::ParallelEffort;
use crate::Kind;
use crate::run::{
    Disturbance, Factor, FailureKind, Mode, Overlap, Parallelism, Purpose, Sample, Setup, Shared, Step, Trial, Use,
};
use crate::suite::UnitId;
use crate::tuning::parallel::*;

/// How the victim of one overlap ended.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Passed,
    Failed,
    /// It hung, which our holds may have made it do.
    Stopped,
    Unknown,
}

type Things = BTreeMap<Shared, Thing>;

pub async fn search(cx: &Context<'_>, culprits: HashSet<UnitId>) {
    let ways = cx.plan.proposals.iter().flat_map(|proposal| proposal.parallelism.clone()).collect_vec();
    if ways.is_empty() || !cx.plan.shard.owns(Kind::Parallel.name()) {
        return;
    }
    let all = cx.suite.build_order();
    let under = |factor| cx.setup(all.clone()).under(&Disturbance::of([factor]));
    let in_sequence = cx.suite.legal(&cx.suite.culprits_last(&all, &culprits).concat());
    let watch = Setup { order: in_sequence, ..under(Factor::Watch(Kind::Parallel)) };
    let at_once = Trial::new(Purpose::AtOnce, Mode::Faithful, under(Factor::AtOnce(ways[0]))).alone();
    let (watched, at_once) =
        join(cx.queue.run(Trial::new(Purpose::Overlap, Mode::Fast, watch)), cx.queue.run(at_once)).await;

    let passed: HashSet<UnitId> =
        watched.steps.iter().filter(|it| it.outcome.passed()).map(|it| it.test.unit).collect();
    let passed = &passed - &watched.failures().map(|(test, _)| test.unit).collect();
    let seen_to_fail = &passed & &at_once.failures().map(|(test, _)| test.unit).collect();
    let things = aim::by_thing(&watched.uses);
    let is_wanted = |victim: &Use, culprit: &Use| {
        // A lock on a method is not held while its class is set up.
        let escapes_locks = culprit.writes_in_set_up();
        let (victim, culprit) = (victim.test.unit, culprit.test.unit);
        let is_locked = |thing: &Thing| thing.is_contested_by(victim, culprit);
        passed.contains(&victim)
            && (escapes_locks || !cx.plan.locked.iter().filter_map(|it| things.get(it)).any(is_locked))
            && (cx.plan.in_focus(victim) || cx.plan.in_focus(culprit) && !cx.plan.brief)
    };
    let most_victims = cx.plan.limit(MOST_VICTIMS_TRIED);
    let aim = Aim { suite: cx.suite, ways: &ways, seen_to_fail: &seen_to_fail, is_wanted: &is_wanted, most_victims };
    let leads = aim.leads(&things);
    let mut effort = ParallelEffort {
        shared_things: leads.iter().map(|lead| &lead.overlap.shared).unique().count(),
        micros: at_once.refusal.is_none().then(|| at_once.micros()),
        failures: seen_to_fail.len(),
        ..ParallelEffort::default()
    };
    let times = watched.steps.iter().map(|step| (step.test.unit, step.micros)).into_grouping_map().min();
    let (suspects, stopped) = force(cx, leads, &things, &times, &mut effort).await;
    let confirmed = confirm::all(cx, &suspects, &things).await;

    let uses_one = |unit: &UnitId| confirmed.iter().any(|it| things[it].writes.contains_key(unit));
    let failed = seen_to_fail.union(&stopped).copied().filter(|unit| cx.plan.in_focus(*unit)).sorted();
    let (likely, unexplained): (Vec<_>, Vec<_>) = failed.partition(uses_one);
    cx.notes.borrow_mut().let_go.extend(likely.into_iter().map(Into::into));
    cx.notes.borrow_mut().found.failed_at_once.extend(unexplained.into_iter().map(Into::into));
    if ways[0] == Parallelism::AssumedThreads && !cx.plan.brief {
        let plain = cx.queue.run(cx.trial(Purpose::AtOnce, Mode::Faithful, all).alone()).await;
        effort.micros_in_sequence = Some(plain.micros());
    }
    cx.notes.borrow_mut().found.effort.parallel = Some(effort);
}

/// Returns the leads whose victims fail with the overlap, and pass without, and the victims that hang.
async fn force(
    cx: &Context<'_>,
    mut leads: Vec<Lead>,
    things: &Things,
    times: &HashMap<UnitId, u64>,
    effort: &mut ParallelEffort,
) -> (Vec<Lead>, HashSet<UnitId>) {
    let time = |unit| times.get(&unit).copied().unwrap_or_default();
    let cost = |lead: &Lead| MICROS_OF_AN_OVERLAP + time(lead.victim) + time(lead.culprit.unit);
    let (mut allowance, mut suspects, mut stopped) = (cx.allowance(LEAST_ALLOWANCE), Vec::new(), HashSet::new());
    for rounds_left in (1..=ROUNDS as u64).rev() {
        let (mut spent, share) = (0, allowance / rounds_left);
        // The first round is short, as what it finds makes most other leads needless.
        let most = if rounds_left == ROUNDS as u64 { LEADS_IN_THE_FIRST_ROUND } else { usize::MAX };
        let mut taken = 0;
        let fits = |lead: &mut Lead| {
            let fits = taken < most && (spent + cost(lead) <= share || taken < FEWEST_LEADS_IN_A_ROUND);
            (spent, taken) = if fits { (spent + cost(lead), taken + 1) } else { (spent, taken) };
            fits
        };
        let round = leads.extract_if(.., fits).collect_vec();
        allowance = allowance.saturating_sub(spent);
        effort.overlaps += round.len();

        let jvms = (spent / crate::tuning::costs::MICROS_FOR_ANOTHER_JVM + 1).min(cx.queue.width as u64) as usize;
        let shares = round.chunks(round.len().div_ceil(jvms).max(1)).flat_map(by_way).collect_vec();
        let outcomes = join_all(shares.iter().map(|share| play(cx, Purpose::Overlap, share))).await;
        let tried = shares.into_iter().flatten().zip(outcomes.into_iter().flatten());
        let (failed, undecided): (Vec<_>, Vec<_>) =
            tried.filter(|it| it.1 != End::Passed).partition(|it| it.1 == End::Failed);
        stopped.extend(undecided.iter().filter(|it| it.1 == End::Stopped).map(|(lead, _)| lead.victim));
        // Each further try of a victim that hangs would cost the whole time limit.
        let given_up = leads.extract_if(.., |lead| undecided.iter().any(|(it, _)| it.victim == lead.victim)).count();
        effort.overlaps -= undecided.len();
        effort.overlaps_left += undecided.len() + given_up;
        let mut failed = failed.into_iter().map(|(lead, _)| lead).collect_vec();
        let all = failed.clone();
        failed.sort_by_cached_key(|lead| {
            let thing = &things[&lead.overlap.shared];
            (thing.doubt, Reverse(all.iter().filter(|it| thing.lies_between(it)).count()))
        });
        check(cx, failed, things, &mut suspects).await;
        leads.retain(|lead| !is_needless(cx, lead, &suspects, things));
    }
    effort.overlaps_left += leads.len();
    (suspects, stopped)
}

/// An earlier overlap in its JVM may have been the reason for a failure, so each is tried right after its control.
async fn check(cx: &Context<'_>, mut open: Vec<Lead>, things: &Things, suspects: &mut Vec<Lead>) {
    for _ in 0..CHECKS {
        open.retain(|lead| !is_needless(cx, lead, suspects, things));
        open.sort_by_key(|lead| suspects.iter().any(|it| it.overlap.shared == lead.overlap.shared));
        let mut taken = suspects.clone();
        let is_new = |lead: &mut Lead| {
            let is_new = !is_needless(cx, lead, &taken, things);
            taken.extend(is_new.then(|| lead.clone()));
            is_new
        };
        let parts = by_way(&open.extract_if(.., is_new).collect_vec());
        let with_controls = |part: &[Lead]| {
            part.iter().flat_map(|it| [Lead { overlap: it.overlap.apart(), ..it.clone() }, it.clone()]).collect_vec()
        };
        let outcomes = join_all(parts.iter().map(async |part| play(cx, Purpose::Shrink, &with_controls(part)).await));
        for (part, outcomes) in parts.iter().zip(outcomes.await) {
            for (place, (lead, both)) in part.iter().zip(outcomes.chunks(2)).enumerate() {
                match both {
                    [End::Passed, End::Failed] => suspects.push(lead.clone()),
                    [End::Failed, _] if place > 0 => open.push(lead.clone()),
                    _ => {}
                }
            }
        }
    }
}

/// A thing needs only so many victims. And two tests that share one on which others collide are kept apart by its lock, so
/// their failure says nothing of what else they share.
fn is_needless(cx: &Context, lead: &Lead, suspects: &[Lead], things: &Things) -> bool {
    let (own, others): (Vec<_>, Vec<_>) = suspects.iter().partition(|it| it.overlap.shared == lead.overlap.shared);
    own.len() >= cx.plan.limit(VICTIMS_OF_A_THING)
        || !own.is_empty() && suspects.iter().any(|it| it.victim == lead.victim)
        || own.is_empty() && others.iter().any(|it| things[&it.overlap.shared].lies_between(lead))
}

fn by_way(leads: &[Lead]) -> Vec<Vec<Lead>> {
    let ways = leads.iter().map(|lead| lead.overlap.parallelism).unique();
    ways.map(|way| leads.iter().filter(|lead| lead.overlap.parallelism == way).cloned().collect()).collect()
}

/// In one JVM.
async fn play(cx: &Context<'_>, purpose: Purpose, leads: &[Lead]) -> Vec<End> {
    let mut runs: HashMap<UnitId, u32> = HashMap::new();
    let numbered = leads.iter().map(|lead| {
        let run = *runs.entry(lead.victim).and_modify(|run| *run += 1).or_insert(1);
        Factor::Overlap(Overlap { run: Some(run), ..lead.overlap.clone() })
    });
    let setup = cx.setup(leads.iter().map(|lead| lead.victim).collect()).under(&Disturbance::of(numbered));
    let sample: Arc<Sample> = cx.queue.run(Trial::new(purpose, Mode::Fast, setup)).await;
    let mut steps = sample.steps.iter().rev().into_group_map_by(|step| step.test.unit);
    let end = |step: &Step| match step.outcome.failure() {
        Some(failure) if failure.kind == FailureKind::TimedOut => End::Stopped,
        Some(failure) if !failure.is_out_of_time() => End::Failed,
        None if step.outcome.passed() => End::Passed,
        _ => End::Unknown,
    };
    let outcomes = leads.iter().map(|lead| steps.get_mut(&lead.victim).and_then(Vec::pop).map_or(End::Unknown, end));
    let outcomes = outcomes.collect_vec();
    for (Lead { overlap, .. }, _) in leads.iter().zip(&outcomes).filter(|(_, end)| **end != End::Passed) {
        let Overlap { test, culprit, shared, stops, is_apart, .. } = overlap;
        tracing::info!(%test, %culprit, %shared, ?stops, is_apart, "did not pass");
    }
    outcomes
}
