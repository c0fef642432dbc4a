//! Runs culprits ahead of the rest of the suite, to see whom else they break.

use std::collections::HashSet;

use futures::future::join_all;
use itertools::Itertools;

use super::candidate::{Candidate, Effect, Witness};
use super::victims::{could_explain, reads_only_other_leaks};
use crate::cause::telling_state;
use crate::plan::aim::{AimedOrder, Stretch};
use crate::run::{FailureKind, Mode, Purpose, Sample, Test};
use crate::search::Breadth;
use crate::search::context::Context;
use crate::suite::{Order, UnitId};
use crate::tuning::fan_out::*;

type Spreader<'a> = (&'a Candidate, &'a Witness);

/// For each witness, the tests that fail behind its culprits, of those that have not done so yet.
/// Quick culprits whose state is known share their runs, and the bytecode says whose victim a test may be.
pub async fn fan_out(cx: &Context<'_>, all: &[Spreader<'_>], open: &[Test]) -> Vec<Vec<Test>> {
    let targets = cx.shuffled_targets();
    let per_class = cx.aim(&targets, |aim| aim.allowance()) / cx.suite.by_class(&targets).count().max(1) as u64;
    let can_share = |(candidate, witness): &Spreader| {
        !telling_state(&candidate.state).is_empty()
            && cx.cost(&witness.ahead) * all.len() as u64 <= AMONG_CLEANERS * per_class
    };
    let breaking = (0..all.len()).filter(|index| all[*index].1.effect == Effect::Breaks);
    let (sharing, lone): (Vec<usize>, Vec<usize>) = breaking.partition(|index| {
        let mut others = all.iter().enumerate().filter(|(other, _)| other != index);
        can_share(&all[*index])
            && others.all(|(_, other)| !meddles(cx, &all[*index], other) && !meddles(cx, other, &all[*index]))
    });
    let groups = lone.into_iter().map(|index| vec![index]).chain([sharing]).filter(|it| !it.is_empty()).collect_vec();
    let of_group = async |group: &Vec<usize>| {
        together(cx, &group.iter().map(|index| all[*index]).collect_vec(), targets.clone(), open).await
    };

    let mut seen = vec![Vec::new(); all.len()];
    for (group, failed) in groups.iter().zip(join_all(groups.iter().map(of_group)).await) {
        for test in failed {
            let may_read =
                |index: &&usize| all[**index].0.state.iter().any(|it| cx.reads(test.unit, &it.state) != Some(false));
            let has_reason = group.iter().any(|index| may_read(&index));
            group
                .iter()
                .filter(|index| !has_reason || may_read(index))
                .for_each(|index| seen[*index].push(test.clone()));
        }
    }
    seen
}

/// Whether the classes of one witness's culprits may undo, or overwrite, what the other's culprits leave.
fn meddles(cx: &Context, (_, witness): &Spreader, (other, _): &Spreader) -> bool {
    let leaks = cx.leaks.borrow();
    let classmates = || witness.ahead.iter().flat_map(|unit| cx.suite.members(cx.suite.class_of(*unit)));
    other.state.iter().any(|named| {
        let writes = |unit| leaks.by_state.get(&named.state).is_some_and(|leak| leak.writes.contains_key(unit));
        classmates().any(|unit| writes(unit) || cx.reads(*unit, &named.state) == Some(true))
    })
}

async fn together(cx: &Context<'_>, spreaders: &[Spreader<'_>], mut targets: Order, open: &[Test]) -> Vec<Test> {
    let (suite, (first, witness)) = (cx.suite, spreaders[0]);
    let ahead = spreaders.iter().flat_map(|(_, witness)| witness.ahead.clone()).unique().collect_vec();
    let blamed_in_focus = spreaders.iter().flat_map(|(_, it)| &it.culprits).any(|unit| cx.plan.in_focus(*unit));
    let expected = open.iter().filter(|test| {
        spreaders.iter().any(|(candidate, witness)| {
            could_explain(cx, witness, test) && !reads_only_other_leaks(cx, candidate, test)
        })
    });
    let known = spreaders.iter().flat_map(|(candidate, witness)| candidate.victims.keys().chain([&witness.test]));
    let skipped: HashSet<UnitId> = expected.chain(known).map(|test| test.unit).collect();
    targets.retain(|unit| (blamed_in_focus || cx.plan.in_focus(*unit)) && !skipped.contains(unit));
    targets.retain(|unit| spreaders.iter().any(|(candidate, _)| may_be_reached(cx, candidate, *unit)));

    let usual = cx.aim(&targets, |aim| aim.allowance());
    let ample = AMONG_CLEANERS * usual.max(cx.cost(&ahead));
    let (mut failed, mut allowance): (Vec<Test>, _) = (Vec::new(), usual * spreaders.len() as u64);
    for _ in 0..ROUNDS {
        // Halves can run side by side, and each gives the culprits a fresh JVM.
        let share = targets.len().div_ceil(cx.queue.width).max(SMALLEST_SHARE);
        let aimed = targets.chunks(share).map(|part| cx.aim(&targets, |aim| aim.behind(&ahead, part, allowance)));
        let aimed =
            aimed.filter(|it| !it.stretches.is_empty()).map(|it| with_checks(cx, it, witness, ample)).collect_vec();
        let runs = cx.run_all(aimed.iter().map(|it| cx.trial(Purpose::Victims, Mode::Probed, it.order()))).await;
        failed
            .extend(runs.iter().flat_map(|run| run.failed_tests()).filter(|test| !ahead.contains(&test.unit)).cloned());

        // While all victims are classmates of the culprits, the harm may simply end with their class.
        let is_apart =
            |test: &Test| witness.culprits.iter().all(|unit| suite.class_of(*unit) != suite.class_of(test.unit));
        let victims =
            failed.iter().filter(|test| **test != witness.test).chain(first.victims.keys()).chain([&witness.test]);
        let cleaned =
            aimed.iter().zip(&runs).flat_map(|(aimed, run)| cleaned_stretches(aimed, &run.sample, &witness.test));
        let mut cleaned = cleaned.flat_map(|stretch| stretch.targets.clone()).collect_vec();
        if !victims.into_iter().any(is_apart) {
            cleaned.clear();
        } else if !cleaned.is_empty() {
            allowance = ample;
        }
        let spent: HashSet<UnitId> = failed.iter().map(|test| test.unit).collect();
        let hidden = spreaders.iter().flat_map(|(candidate, _)| behind_known_cleaners(cx, candidate, &aimed, &spent));
        targets =
            hidden.chain(cleaned).filter(|unit| !spent.contains(unit) && *unit != witness.test.unit).unique().collect();
    }
    failed.into_iter().unique().collect()
}

/// A slow culprit is repeated only every few classes. A known victim after those shows whether one cleaned up.
fn with_checks(cx: &Context, mut aimed: AimedOrder, witness: &Witness, allowance: u64) -> AimedOrder {
    let check = cx.suite.legal(&[witness.test.unit]);
    let batches =
        aimed.stretches.iter_mut().filter(|stretch| cx.suite.by_class(&stretch.targets).count() > 1).collect_vec();
    // A victim that hangs or ends its JVM would take the state with it.
    let mut failures = cx.record.plain().filter_map(|run| run.failure(&witness.test).map(|failure| failure.kind));
    if failures.all(|kind| kind == FailureKind::Thrown) && batches.len() as u64 * cx.cost(&check) <= allowance {
        batches.into_iter().for_each(|stretch| stretch.targets.extend(&check));
    }
    aimed
}

/// Where the state is unknown, a test that failed counts as a cleaner: its tear-down may be one.
fn behind_known_cleaners(cx: &Context, candidate: &Candidate, aimed: &[AimedOrder], failed: &HashSet<UnitId>) -> Order {
    let leaks = cx.leaks.borrow();
    let leaks = candidate.state.iter().filter_map(|named| leaks.by_state.get(&named.state));
    let cleaners: HashSet<UnitId> = leaks.flat_map(|leak| leak.cleaners()).collect();
    let hides = |unit: &&UnitId| cleaners.contains(unit) || (candidate.state.is_empty() && failed.contains(unit));
    let stretches = aimed.iter().flat_map(|aimed| &aimed.stretches);
    stretches.flat_map(|stretch| stretch.targets.iter().skip_while(|unit| !hides(unit)).skip(1)).copied().collect()
}

/// Only a search that is meant to be quick trusts the bytecode here, as it misses what is reached by reflection.
fn may_be_reached(cx: &Context, candidate: &Candidate, unit: UnitId) -> bool {
    let may_read = |unit: UnitId| {
        let mut changed = candidate.left_behind.iter().filter(|left| left.before.is_some());
        changed.any(|left| cx.reads(unit, &left.state) != Some(false))
    };
    cx.plan.breadth >= Breadth::Sweep
        || candidate.state.is_empty()
        || !may_read(candidate.witnesses[0].test.unit)
        || may_read(unit)
}

/// The stretches that ended with a pass of `victim`.
fn cleaned_stretches<'a>(aimed: &'a AimedOrder, sample: &Sample, victim: &Test) -> Vec<&'a Stretch> {
    let units = sample.steps.chunk_by(|a, b| a.test.unit == b.test.unit).collect_vec();
    let mut end = 0;
    let ends_in_a_pass = |stretch: &&Stretch| {
        end += stretch.suspects.len() + stretch.targets.len();
        let last = units.get(end - 1).copied().unwrap_or_default();
        last.iter().any(|step| step.test.overlaps(victim) && step.outcome.passed())
    };
    aimed.stretches.iter().filter(ends_in_a_pass).collect()
}
