//! Turns witnesses into new candidates, or into more culprits of known ones, and looks for all their victims.

use std::cell::OnceCell;
use std::rc::Rc;

use futures::future::join_all;
use itertools::Itertools;

use super::candidate::{Candidate, Effect, Group, Standing, Witness};
use super::describe::{describe, findings, weigh_exposure};
use super::fan_out::fan_out;
use super::{OrderSearch, open_failures, victims};
use crate::cause::{Cause, telling_state};
use crate::judge::{Demand, judge};
use crate::run::{Company, Mode, Purpose, Test};
use crate::search::context::{Background, Context};
use crate::tuning::victims::{CULPRITS_FANNED_OUT, MICROS_WITH_THE_WITNESS};

/// A witness that has found its candidate.
struct Placed {
    candidate: usize,
    witness: Witness,
    /// Its culprits were not known to the candidate.
    is_new: bool,
    /// Tests that failed behind those culprits.
    seen: Vec<Test>,
}

impl OrderSearch {
    pub(super) async fn establish<'a>(&mut self, cx: &'a Context<'_>, witnesses: Vec<Witness>, later: &Background<'a>) {
        let mut placed = Vec::new();
        let described = join_all(witnesses.iter().map(async |witness| match self.with_these_culprits(witness) {
            Some(known) => Err(known),
            None => Ok(describe(cx, witness).await),
        }));
        for (witness, described) in witnesses.iter().zip(described.await) {
            let (candidate, is_new) = match described {
                Err(known) => (known, false),
                Ok(fresh) => (self.place(cx, fresh).await, true),
            };
            placed.push(Placed { candidate, witness: witness.clone(), is_new, seen: vec![witness.test.clone()] });
        }
        if cx.plan.hurried {
            self.candidates.iter_mut().for_each(|candidate| put_to_the_judge(cx, candidate, later));
        }

        let open = open_failures(cx, &self.candidates);
        let mut spreading = placed.iter_mut().filter(|it| it.is_new && !cx.plan.brief).collect_vec();
        spreading.retain(|it| {
            let candidate = &mut self.candidates[it.candidate];
            let is_new_victim = candidate.witnesses.len() == 1 || !candidate.has_victim(&it.witness.test);
            let is_due = is_new_victim && candidate.done.fanned_out.len() < CULPRITS_FANNED_OUT;
            candidate.done.fanned_out.extend(is_due.then(|| it.witness.ahead.clone()));
            is_due
        });
        let failed =
            fan_out(cx, &spreading.iter().map(|it| (&self.candidates[it.candidate], &it.witness)).collect_vec(), &open)
                .await;
        // A brittle test fails there for want of its set-up.
        let is_brittle =
            |test: &Test| self.candidates.iter().any(|it| it.effect == Effect::Enables && it.has_victim(test));
        for (it, failed) in spreading.into_iter().zip(failed) {
            it.seen.extend(failed.into_iter().filter(|test| !is_brittle(test)));
        }

        // Victims of other causes may be victims of a new one as well. A brief search has no fan-out to show it.
        let elsewhere =
            self.candidates.iter().flat_map(|it| it.victims.keys().cloned()).filter(|_| cx.plan.brief).collect_vec();
        let mut by_candidate = placed.into_iter().into_group_map_by(|it| it.candidate);
        let work =
            self.candidates.iter_mut().enumerate().filter_map(|(index, it)| Some((it, by_candidate.remove(&index)?)));
        join_all(work.map(async |(candidate, placed)| {
            for it in placed {
                widen(cx, candidate, it, &open, &elsewhere).await;
            }
        }))
        .await;
        self.candidates.iter_mut().for_each(|candidate| put_to_the_judge(cx, candidate, later));
    }

    fn with_these_culprits(&self, witness: &Witness) -> Option<usize> {
        let is_same = |known: &Witness| known.effect == witness.effect && known.ahead == witness.ahead;
        self.candidates.iter().position(|candidate| candidate.witnesses.iter().any(is_same))
    }

    async fn place(&mut self, cx: &Context<'_>, mut fresh: Candidate) -> usize {
        let Some(known) = self.same_cause(cx, &fresh).await else {
            self.candidates.push(fresh);
            return self.candidates.len() - 1;
        };
        self.candidates[known].witnesses.append(&mut fresh.witnesses);
        known
    }

    /// A cause is one piece of state or, where that is unknown, the culprits that share victims.
    async fn same_cause(&self, cx: &Context<'_>, fresh: &Candidate) -> Option<usize> {
        let (witness, theirs) = (&fresh.witnesses[0], telling_state(&fresh.state));
        let may_be_same = |known: &Candidate| {
            known.effect == fresh.effect && !known.differs_from(cx, &witness.culprits, &witness.test)
        };
        let mut alike = self.candidates.iter().enumerate().filter(|(_, it)| may_be_same(it)).collect_vec().into_iter();
        let by_known_state = |known: &Candidate| {
            let main = telling_state(&known.state).into_iter().next();
            known.has_victim(&witness.test) && fresh.left_behind.iter().any(|left| Some(&left.state) == main)
        };
        if let Some((index, _)) = alike.clone().find(|(_, known)| by_known_state(known)) {
            return Some(index);
        }
        if let Some(their_main) = theirs.first() {
            let is_same = |ours: Vec<_>| ours.contains(their_main) && theirs.contains(&ours[0]);
            return alike.find(|(_, known)| is_same(telling_state(&known.state))).map(|(index, _)| index);
        }
        let nameless = alike.filter(|(_, known)| telling_state(&known.state).is_empty()).collect_vec();
        let is_shared =
            |known: &Candidate| known.has_victim(&witness.test) || known.witnesses[0].culprits == witness.culprits;
        if let Some((index, _)) = nameless.iter().find(|(_, known)| is_shared(known)) {
            return Some(*index);
        }
        let others = nameless.iter().map(|(index, known)| (*index, &known.witnesses[0].test));
        let others = others.filter(|(_, test)| fresh.effect == Effect::Breaks && !witness.ahead.contains(&test.unit));
        let broken = others.map(async |(index, test)| {
            let run = cx.run(cx.trial(Purpose::Describe, Mode::Fast, witness.orders(cx.suite, &[test.unit]).0)).await;
            (run.failure(test).is_some() && !self.candidates[index].differs_from(cx, &witness.culprits, test))
                .then_some(index)
        });
        join_all(broken).await.into_iter().flatten().next()
    }
}

async fn widen(cx: &Context<'_>, candidate: &mut Candidate, placed: Placed, open: &[Test], elsewhere: &[Test]) {
    let Placed { witness, is_new, seen, .. } = placed;
    let before = candidate.victims.len().max(1);
    if is_new {
        weigh_exposure(cx, candidate, &witness).await;
    }
    let is_first = candidate.witnesses[0].ahead == witness.ahead && witness.effect == Effect::Breaks;
    // One that several new culprits break is heard by itself.
    if is_new && witness.culprits.len() > 1 && !is_first && !candidate.has_victim(&witness.test) {
        let group = witness.group(cx.suite, vec![witness.test.clone()]);
        candidate.add(Group { is_in_doubt: true, ..group });
    }
    victims::gather(cx, candidate, &witness, is_new, seen, open, if is_first { elsewhere } else { &[] }).await;
    if !candidate.has_victim(&witness.test) {
        cx.notes.borrow_mut().mark_shaky(&witness.test, witness.failing_order(cx.suite));
    }
    // A culprit that doubles the victims leaves a worse value than the earlier ones, so it may have more still.
    if !cx.plan.brief && candidate.victims.len() >= 2 * before && !candidate.done.fanned_out.contains(&witness.ahead) {
        candidate.done.fanned_out.push(witness.ahead.clone());
        let more = fan_out(cx, &[(candidate, &witness)], open).await.concat();
        victims::gather(cx, candidate, &witness, false, more, open, &[]).await;
    }
}

/// Has a new candidate's first witness judged in full. Other victims share those JVMs where they add little to them.
fn put_to_the_judge<'a>(cx: &'a Context<'_>, candidate: &mut Candidate, later: &Background<'a>) {
    let (Standing::New, witness) = (&candidate.standing, candidate.witnesses[0].clone()) else { return };
    let shared = candidate.waiting.iter().position(|group| {
        group.culprits == witness.culprits
            && group.tests.contains(&witness.test)
            && group.micros <= MICROS_WITH_THE_WITNESS
    });
    let group = match shared {
        Some(place) => candidate.waiting.remove(place),
        None => witness.group(cx.suite, vec![witness.test.clone()]),
    };
    candidate.waiting.iter_mut().for_each(|other| other.tests.retain(|test| *test != witness.test));
    candidate.victims.entry(witness.test.clone()).or_default();

    // Each claim has its own draw, so even one about unknown state loses nothing but a few JVMs by sharing them.
    // One that may well be chance does not wait for company: until it falls, it misleads the search.
    let may_be_chance = candidate.state.is_empty() && !cx.notes.borrow().shaky.is_empty();
    let company = if may_be_chance { Company::Beside } else { Company::Pooled(candidate.states()) };
    let claim = group.claim(cx, Demand::Full, company);
    let (result, outline) = (Rc::new(OnceCell::new()), candidate.outline(cx));
    candidate.standing = Standing::WithTheJudge(group.tests, Rc::clone(&result));
    let is_told = !cx.record.plain().any(|run| candidate.is_contradicted_by(&run, &witness.test, &[]));
    later.add(async move {
        let proofs = judge(cx.queue, &claim).await;
        if is_told && proofs.contains_key(&witness.test) {
            (cx.tell)(&Cause { findings: findings(&witness, proofs.clone()), ..outline });
        }
        result.get_or_init(|| proofs);
    });
}
