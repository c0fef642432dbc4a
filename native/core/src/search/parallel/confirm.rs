//! Has the judge confirm that some tests fail when they overlap with others, and pass in sequence.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::{join, join_all};
use itertools::Itertools;

use super::{Lead, Things};
use crate::cause::{Collision, Finding, Verdict};
use crate::judge::{Claim, Demand, Proof};
use crate::run::{Company, Disturbance, Factor, Mode, Purpose, Setup, Shared, Trial};
use crate::search::context::Context;
use crate::search::own_faults;
use crate::tuning::parallel::PAIRS_JUDGED_ALONE;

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
    let mut confirmed = join_all(claims.iter().map(|leads| judge(cx, leads, things))).await.concat();

    // One pair can spoil the JVM for all that follow it, in the control too.
    let pooled = claims.into_iter().filter(|leads| leads.len() > 1).flatten();
    let open = pooled.filter(|it| !confirmed.contains(&it.overlap.shared)).sorted_by_key(|it| &it.overlap.shared);
    let open = open.collect_vec();
    let each = open.chunk_by(|one, other| one.overlap.shared == other.overlap.shared);
    confirmed.extend(join_all(each.map(|leads| one_by_one(cx, leads, things))).await.concat());
    confirmed.into_iter().collect()
}

/// Ends at the first that is confirmed, as the patch is for all users of the thing.
async fn one_by_one(cx: &Context<'_>, leads: &[&Lead], things: &Things) -> Vec<Shared> {
    for lead in leads.iter().take(PAIRS_JUDGED_ALONE) {
        let confirmed = judge(cx, &[lead], things).await;
        if !confirmed.is_empty() {
            return confirmed;
        }
    }
    Vec::new()
}

async fn judge(cx: &Context<'_>, leads: &[&Lead], things: &Things) -> Vec<Shared> {
    let [failing, passing] = [false, true].map(|is_apart| setup(cx, leads.iter().copied(), is_apart));
    let claim = Claim {
        tests: leads.iter().map(|lead| lead.victim.into()).collect(),
        failing: vec![failing],
        passing: vec![passing.clone()],
        demand: Demand::Full,
        company: Company::Beside,
    };
    let proofs = cx.judge_warily(claim, |_| false).await;
    let proven = leads.iter().copied().filter(|lead| proofs.contains_key(&lead.victim.into()));
    let by_thing = proven.sorted_by_key(|lead| (&lead.overlap.shared, lead.victim)).collect_vec();
    let each = by_thing.chunk_by(|one, other| one.overlap.shared == other.overlap.shared);
    let apart = cx.queue.run(Trial::new(Purpose::Describe, Mode::Fast, passing));
    let (apart, found) = join(apart, join_all(each.map(|leads| by_itself(cx, leads, things)))).await;

    let mut found = found.concat();
    for Finding { test, collision, .. } in &mut found {
        collision.iter_mut().for_each(|it| it.timelines[1] = apart.timelines.get(test).cloned());
    }
    let unproven = leads.iter().map(|lead| lead.victim.into()).filter(|test| found.iter().all(|it| it.test != *test));
    cx.notes.borrow_mut().let_go.extend(unproven);
    let confirmed = found.iter().flat_map(|it| &it.collision).map(|it| it.overlap.shared.clone()).collect();
    own_faults::hand_in(cx, found, async |_| (), async |_| ()).await;
    confirmed
}

/// The overlaps at one thing, as `replay` and `repair` will run them. Before the judge, those at another may have spoilt it.
async fn by_itself(cx: &Context<'_>, leads: &[&Lead], things: &Things) -> Vec<Finding> {
    let [failing, passing] = [false, true].map(|is_apart| Arc::new(setup(cx, leads.iter().copied(), is_apart)));
    let sample = cx.queue.run(Trial::new(Purpose::Describe, Mode::Faithful, (*failing).clone())).await;
    let finding = |lead: &&Lead| {
        let test = lead.victim.into();
        let (failure, failing) = (Arc::clone(sample.fault(&test)?), Arc::clone(&failing));
        let collision = Some(Collision {
            overlap: lead.overlap.clone(),
            culprit: lead.culprit.clone(),
            uses: Arc::clone(&things[&lead.overlap.shared].uses),
            timelines: [sample.timelines.get(&test).cloned(), None],
        });
        let proof = Proof { failure, failing, passing: Some(Arc::clone(&passing)) };
        Some(Finding { collision, ..Finding::proven(test, Verdict::Nondeterministic, proof) })
    };
    leads.iter().filter_map(finding).collect()
}

fn setup<'l>(cx: &Context, leads: impl Iterator<Item = &'l Lead> + Clone, is_apart: bool) -> Setup {
    let factor = |lead: &Lead| Factor::Overlap(if is_apart { lead.overlap.apart() } else { lead.overlap.clone() });
    let order = cx.suite.legal(&leads.clone().map(|lead| lead.victim).collect_vec());
    cx.setup(order).under(&Disturbance::of(leads.map(factor)))
}
