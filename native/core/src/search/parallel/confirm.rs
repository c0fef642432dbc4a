//! Has the judge confirm that some tests fail when they overlap with others, and pass in sequence.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::{join, join_all};
use itertools::Itertools;

use super::{Lead, Things};
use crate::cause::{Collision, Finding, Verdict};
use crate::judge::{Claim, Demand};
use crate::run::{Company, Disturbance, Factor, Mode, Purpose, Setup, Shared, Trial};
use crate::search::context::Context;
use crate::search::own_faults;

/// Returns the things on which tests collide. A claim has each victim once, so most suspects share one.
pub async fn all(cx: &Context<'_>, suspects: &[Lead], things: &Things) -> BTreeSet<Shared> {
    let mut claims: Vec<Vec<&Lead>> = Vec::new();
    for lead in suspects {
        let way = lead.overlap.parallelism;
        let has_room =
            |all: &&mut Vec<&Lead>| all.iter().all(|it| it.victim != lead.victim && it.overlap.parallelism == way);
        match claims.iter_mut().find(has_room) {
            Some(claim) => claim.push(lead),
            None => claims.push(vec![lead]),
        }
    }
    join_all(claims.iter().map(|leads| judge(cx, leads, things))).await.into_iter().flatten().collect()
}

async fn judge(cx: &Context<'_>, leads: &[&Lead], things: &Things) -> Vec<Shared> {
    let sides = [false, true].map(|is_apart| setup(cx, leads.iter().copied(), is_apart));
    let claim = Claim {
        tests: leads.iter().map(|lead| lead.victim.into()).collect(),
        failing: vec![sides[0].clone()],
        passing: vec![sides[1].clone()],
        demand: Demand::Full,
        company: Company::Beside,
    };
    let mut proofs = cx.judge_warily(claim, |_| false).await;
    let mut found = Vec::new();
    for lead in leads {
        let (test, shared) = (lead.victim.into(), &lead.overlap.shared);
        let Some(proof) = proofs.remove(&test) else {
            cx.notes.borrow_mut().let_go.push(test);
            continue;
        };
        // Those of other things would still fail once this one is mended.
        let own =
            |is_apart| Arc::new(setup(cx, leads.iter().copied().filter(|it| it.overlap.shared == *shared), is_apart));
        let collision = Collision {
            overlap: lead.overlap.clone(),
            culprit: lead.culprit.clone(),
            uses: Arc::clone(&things[shared]),
            timelines: [None, None],
        };
        let proven = Finding::proven(test, Verdict::Nondeterministic, proof);
        found.push(Finding { failing: own(false), passing: Some(own(true)), collision: Some(collision), ..proven });
    }
    let confirmed = found.iter().flat_map(|it| &it.collision).map(|it| it.overlap.shared.clone()).collect();
    own_faults::hand_in(cx, found, async |found| trace(cx, sides, found).await, async |_| ()).await;
    confirmed
}

fn setup<'l>(cx: &Context, leads: impl Iterator<Item = &'l Lead> + Clone, is_apart: bool) -> Setup {
    let factor = |lead: &Lead| Factor::Overlap(if is_apart { lead.overlap.apart() } else { lead.overlap.clone() });
    let order = cx.suite.legal(&leads.clone().map(|lead| lead.victim).collect_vec());
    cx.setup(order).under(&Disturbance::of(leads.map(factor)))
}

async fn trace(cx: &Context<'_>, [failing, passing]: [Setup; 2], found: &mut [Finding]) {
    let run = |setup| cx.queue.run(Trial::new(Purpose::Describe, Mode::Fast, setup));
    let (failing, passing) = join(run(failing), run(passing)).await;
    for Finding { test, collision, .. } in found {
        let timelines = [&failing, &passing].map(|sample| sample.timelines.get(test).cloned());
        collision.iter_mut().for_each(|collision| collision.timelines.clone_from(&timelines));
    }
}
