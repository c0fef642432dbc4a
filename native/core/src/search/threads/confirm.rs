//! Has the judge confirm that holds break some tests, and measures how late a thread has to be.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::{join, join_all};
use itertools::Itertools;

use super::{Suspect, ask};
use crate::Kind;
use crate::cause::{Finding, Race, Verdict};
use crate::judge::{Claim, Demand};
use crate::plan::sweep::reversed;
use crate::run::{Company, Disturbance, Hold, Mode, Purpose, Setup, Tracing, Trial};
use crate::search::context::Context;
use crate::search::own_faults;
use crate::suite::UnitId;
use crate::tuning::threads::{FINEST_MARGIN_MILLIS, GENEROUS, STEPS_TO_A_MARGIN};

pub async fn all(cx: &Context<'_>, suspects: Vec<Suspect>, culprits: &HashSet<UnitId>) {
    let (cold, warm): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|suspect| suspect.warm_up.is_empty());
    let singly = warm.chunks(1).map(|suspect| {
        let setup = cx.setup(cx.suite.legal(&[&suspect[0].warm_up[..], &[suspect[0].test.unit]].concat()));
        let under = |holds| vec![setup.clone().under(&Disturbance::holding(holds))];
        judge(cx, suspect, under(suspect[0].holds.clone()), under(suspect[0].harmless.clone()))
    });
    // A test that fails slowly mostly fails by itself too, and the others would have to wait for its second hearing.
    let sort = |suspect: &Suspect| (suspect.failing.is_stuck, suspect.failing.micros < GENEROUS);
    let sorts = cold.into_iter().into_group_map_by(sort).into_iter().sorted_by_key(|(sort, _)| *sort).collect_vec();
    join(join_all(sorts.iter().map(|(_, suspects)| together(cx, suspects, culprits))), join_all(singly)).await;
}

/// One claim for all, as each hold applies to its own test.
async fn together(cx: &Context<'_>, suspects: &[Suspect], culprits: &HashSet<UnitId>) {
    let units = suspects.iter().map(|suspect| suspect.test.unit).sorted().collect_vec();
    let [first, last] = cx.suite.culprits_last(&units, culprits);
    // A test that only trips over what another's failure left behind passes when it runs ahead of that one.
    let orders =
        [first.clone(), reversed(cx.suite, &first)].map(|first| cx.suite.legal(&[first, last.clone()].concat()));
    let under = |holds: fn(&Suspect) -> Vec<Hold>| {
        let disturbance = Disturbance::holding(suspects.iter().flat_map(holds));
        orders.iter().dedup().map(|order| cx.setup(order.clone()).under(&disturbance)).collect_vec()
    };
    judge(cx, suspects, under(|suspect| suspect.holds.clone()), under(|suspect| suspect.harmless.clone())).await;
}

pub async fn judge(cx: &Context<'_>, suspects: &[Suspect], failing: Vec<Setup>, passing: Vec<Setup>) {
    let claim = Claim {
        tests: suspects.iter().map(|suspect| suspect.test.clone()).collect(),
        failing,
        passing,
        demand: Demand::Full,
        // Behind a test that left a server listening, one that is stuck cannot be told from one that is slow.
        company: if suspects.iter().any(|it| it.failing.is_stuck) {
            Company::Beside
        } else {
            Company::Pooled(Vec::new())
        },
    };
    let sides = [&claim.failing, &claim.passing].map(|setups| setups[0].clone());
    let mut proofs = cx.judge_warily(claim, |_| false).await;
    let found = suspects.iter().filter_map(|suspect| {
        let race = Race {
            hold: suspect.holds.last()?.clone(),
            failing: Arc::clone(&suspect.failing),
            passing: None,
            margin_millis: None,
        };
        let finding = Finding::proven(suspect.test.clone(), Verdict::Nondeterministic, proofs.remove(&suspect.test)?);
        Some(Finding { race: Some(race), ..finding })
    });
    let found = found.collect_vec();
    for suspect in suspects.iter().filter(|suspect| found.iter().all(|it| it.test != suspect.test)) {
        // It may well have failed with nobody held.
        cx.notes.borrow_mut().mark_shaky(&suspect.test, cx.suite.legal(&[suspect.test.unit]));
    }
    own_faults::hand_in(
        cx,
        found,
        async |found| trace(cx, sides, found).await,
        async |finding| {
            let own = suspects.iter().find(|suspect| suspect.test == finding.test);
            measure(cx, finding, own.map_or(&[], |suspect| &suspect.warm_up)).await
        },
    )
    .await;
}

/// One more run of each side takes the stacks, which show the lines of the test behind those of the main code.
async fn trace(cx: &Context<'_>, [failing, passing]: [Setup; 2], found: &mut [Finding]) {
    let run = |mut setup: Setup| {
        setup.disturbance.tracing = Some(Tracing { kind: Kind::Timing, stacks: true });
        cx.queue.run(Trial::new(Purpose::Describe, Mode::Fast, setup))
    };
    let (failing, passing) = join(run(failing), run(passing)).await;
    for Finding { test, race, .. } in found {
        let Some(race) = race else { continue };
        let with_stacks = failing.timelines.get(test).filter(|it| failing.fault(test).is_some() && it.took(&race.hold));
        race.failing = with_stacks.unwrap_or(&race.failing).clone();
        race.passing = passing.timelines.get(test).filter(|_| passing.passed(test)).cloned();
    }
}

/// Halves its way to the shortest hold that still breaks the test.
async fn measure(cx: &Context<'_>, finding: &mut Finding, ahead: &[UnitId]) {
    let Some(race) = finding.race.as_mut().filter(|race| !race.failing.is_stuck && race.hold.until_read.is_empty())
    else {
        return;
    };
    let others = finding.failing.disturbance.holds().filter(|it| it.test == race.hold.test && **it != race.hold);
    let others = others.cloned().collect_vec();
    let (mut harmless, mut harmful) = (0, race.held().map_or(0, |event| event.micros.div_ceil(1000) as u32));
    for _ in 0..STEPS_TO_A_MARGIN {
        if harmful - harmless <= FINEST_MARGIN_MILLIS {
            break;
        }
        let middle = harmless.midpoint(harmful);
        let sample = ask(cx, &finding.test, ahead, [&others[..], &[race.hold.lasting(middle)]].concat()).await;
        *(if sample.fault(&finding.test).is_some() { &mut harmful } else { &mut harmless }) = middle;
    }
    race.margin_millis = Some(harmful).filter(|millis| *millis > 0);
}
