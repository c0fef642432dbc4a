//! Has the judge hear all victims of the candidates, and hands in those that stand.

use std::rc::Rc;
use std::sync::Arc;

use futures::StreamExt;
use futures::future::join_all;
use futures::stream::FuturesUnordered;
use itertools::Itertools;

use super::candidate::{Candidate, Effect, Group, Standing, Witness, units};
use super::describe::findings;
use super::{OrderSearch, explains, victims, writers};
use crate::cause::Cause;
use crate::judge::{Claim, Demand, Proof, Proofs, judge};
use crate::run::{Company, Mode, Purpose, Setup, Test};
use crate::search::context::{Background, Context, with_background};
use crate::search::record::Run;
use crate::suite::{Order, UnitId, up_to_the_last};

impl OrderSearch {
    /// Once no more orders are to come: those that were put off, and those of the later culprits.
    pub async fn find_the_last_victims<'a>(&mut self, cx: &'a Context<'_>, later: &Background<'a>) {
        join_all(self.candidates.iter_mut().map(async |candidate| {
            victims::gather_the_put_off(cx, candidate).await;
            writers::try_culprits_on_each_other(cx, candidate).await;
        }))
        .await;
        self.follow_leads(cx, later).await;
    }

    /// A victim that the judge lets go leaves its failures unexplained, so those are followed in turn.
    pub async fn settle(&mut self, cx: &Context<'_>) {
        loop {
            self.take_in_judgements(cx);
            let let_go =
                join_all(self.candidates.iter_mut().map(|candidate| hear_further_victims(cx, candidate))).await;
            let_go.into_iter().flatten().for_each(|(test, order)| self.let_go(cx, &test, order));
            with_background(async |later| self.find_the_last_victims(cx, &later).await).await;
            let is_settled = |it: &Candidate| {
                matches!(it.standing, Standing::Confirmed) && it.waiting.is_empty() && !it.has_untried_culprits()
            };
            if self.candidates.iter().all(is_settled) {
                break;
            }
        }
        let doubts = (0..self.candidates.len()).map(|index| self.doubtful(cx, index)).collect_vec();
        join_all(
            self.candidates.iter_mut().zip(doubts).map(|(candidate, doubtful)| hear_again(cx, candidate, doubtful)),
        )
        .await;
    }

    /// Notes as causes the candidates that stand, with the victims that do.
    pub fn hand_in(&mut self, cx: &Context) {
        self.take_in_judgements(cx);
        let doubts = (0..self.candidates.len()).map(|index| self.doubtful(cx, index)).collect_vec();
        for (mut candidate, doubtful) in self.candidates.drain(..).zip(doubts) {
            for (test, proof) in doubtful {
                candidate.victims.remove(&test);
                cx.notes.borrow_mut().mark_shaky(&test, proof.failing.order.clone());
            }
            candidate.victims.retain(|_, proof| proof.is_some());
            candidate.witnesses = candidate.witnesses.iter().filter(|it| candidate.is_proven(it)).cloned().collect();
            // After a change, its own culprit is the one to point at.
            candidate.witnesses.sort_by_key(|it| !it.culprits.iter().any(|unit| cx.plan.in_focus(*unit)));
            let Some(witness) = candidate.witnesses.first() else { continue };
            let proofs = candidate.victims.iter().filter_map(|(test, proof)| Some((test.clone(), proof.clone()?)));
            let cause = Cause { findings: findings(witness, proofs), ..candidate.outline(cx) };
            cx.notes.borrow_mut().found.causes.push(cause);
        }
    }

    /// A candidate falls with its first witness.
    pub(super) fn take_in_judgements(&mut self, cx: &Context) {
        let mut let_go = Vec::new();
        self.candidates.retain_mut(|candidate| {
            let Standing::WithTheJudge(tests, result) = &candidate.standing else { return true };
            let Some(proofs) = result.get().cloned() else { return true };
            let (tests, witness) = (tests.clone(), candidate.witnesses[0].clone());
            if !proofs.contains_key(&witness.test) {
                cx.notes.borrow_mut().mark_shaky(&witness.test, witness.failing_order(cx.suite));
                // A coin toss may have led to a true culprit, whose victims have failed in no order that gives a lead.
                let others = candidate
                    .victims
                    .keys()
                    .filter(|it| **it != witness.test && self.looked_at_again.insert((*it).clone()));
                let others = units(&others.cloned().collect_vec());
                self.second_looks.extend((!others.is_empty()).then(|| witness.orders(cx.suite, &others).0));
                return false;
            }
            candidate.standing = Standing::Confirmed;
            let rejected = candidate.take_in(&tests, proofs).into_iter();
            let_go.extend(rejected.map(|test| (witness.orders(cx.suite, &[test.unit]).0, test)));
            true
        });
        let_go.into_iter().for_each(|(order, test)| self.let_go(cx, &test, order));
    }

    /// One that only rode along gets a look of its own. One that has had it is left to chance.
    fn let_go(&mut self, cx: &Context, test: &Test, order: Order) {
        if self.attempts.get(test).is_some_and(|attempts| *attempts > 0) {
            cx.notes.borrow_mut().mark_shaky(test, order);
        } else if self.looked_at_again.insert(test.clone()) {
            self.second_looks.push(order);
        }
    }

    /// The victims with an outcome that nothing explains, which may be failing by chance.
    fn doubtful(&self, cx: &Context, index: usize) -> Vec<(Test, Proof)> {
        let (candidate, runs) = (&self.candidates[index], cx.record.plain().collect_vec());
        let is_contradicted = |test: &Test| {
            cx.notes.borrow().shaky.contains_key(test)
                || runs.iter().any(|run| candidate.is_contradicted_by(run, test, &self.candidates))
        };
        let unheard = candidate.victims.iter().filter(|(test, _)| !candidate.done.heard_again.contains(test));
        let proven = unheard.filter_map(|(test, proof)| Some((test, proof.as_ref()?)));
        proven.filter(|(test, _)| is_contradicted(test)).map(|(test, proof)| (test.clone(), proof.clone())).collect()
    }
}

impl Candidate {
    /// Whether the effect showed with nothing known to bring it about.
    pub fn is_contradicted_by(&self, run: &Run, test: &Test, others: &[Self]) -> bool {
        let Some(step) = run.position(test).filter(|_| self.effect.shows_in(run.outcome(test))) else { return false };
        match self.effect {
            Effect::Breaks => !self.explains(run, step) && !explains(others, run, step),
            Effect::Enables => !self.ran_culprits_before(run, step),
        }
    }

    /// Returns the tests that are let go.
    fn take_in(&mut self, tests: &[Test], proofs: Proofs) -> Vec<Test> {
        self.victims.extend(proofs.into_iter().map(|(test, proof)| (test, Some(proof))));
        let rejected = tests.iter().filter(|test| matches!(self.victims.get(test), Some(None))).cloned().collect_vec();
        rejected.iter().for_each(|test| drop(self.victims.remove(test)));
        rejected
    }

    /// Culprits whose own victim was let go stay only if some other victim was proven with them.
    fn is_proven(&self, witness: &Witness) -> bool {
        self.has_victim(&witness.test) || self.victims.values().flatten().any(|proof| proves(proof, witness))
    }
}

/// A culprit that ran on both sides of a proof, such as its victim, made no difference to it.
fn proves(proof: &Proof, witness: &Witness) -> bool {
    let sides = |unit| {
        [Some(&proof.failing), proof.passing.as_ref()].map(|side| side.is_some_and(|it| it.order.contains(unit)))
    };
    let breaks = witness.effect == Effect::Breaks;
    witness.culprits.iter().all(|unit| sides(unit) == [breaks, !breaks])
}

impl Group {
    pub fn claim(&self, cx: &Context, demand: Demand, company: Company) -> Claim {
        let passing = self.passing.iter().map(|order| cx.setup(order.clone())).collect();
        let (tests, failing) = (self.tests.clone(), vec![cx.setup(self.failing.clone())]);
        Claim { tests, failing, passing, demand, company }
    }
}

/// Returns the tests that are let go, each with the order in which it had failed, less the other victims.
async fn hear_further_victims(cx: &Context<'_>, candidate: &mut Candidate) -> Vec<(Test, Order)> {
    let (effect, company, needs) =
        (candidate.effect, Company::Pooled(candidate.states()), candidate.witnesses[0].needs());
    // The record is what singled a test out, so it cannot also vouch for one that seems not to read the state.
    let readers = candidate.victims.keys().filter(|test| candidate.may_reach(cx, test)).cloned().collect_vec();
    let hear = async |group: Group| {
        let on_record = group
            .tests
            .iter()
            .map(
                |test| if readers.binary_search(test).is_ok() { support(cx, effect, &group.culprits, test) } else { 0 },
            )
            .min()
            .unwrap_or(0);
        let demand = if group.is_in_doubt { Demand::Full } else { Demand::Further { on_record } };
        let mut proofs = judge(cx.queue, &group.claim(cx, demand, company.clone())).await;
        if group.passing.is_none() {
            join_all(proofs.iter_mut().map(async |(test, proof)| proof.passing = control(cx, &needs, test).await))
                .await;
            proofs.retain(|_, proof| proof.passing.is_some());
        }
        (group, proofs)
    };
    let mut heard: FuturesUnordered<_> = std::mem::take(&mut candidate.waiting).into_iter().map(hear).collect();
    let mut let_go = Vec::new();
    while let Some((group, proofs)) = heard.next().await {
        let_go.extend(candidate.take_in(&group.tests, proofs).into_iter().map(|test| {
            let others = group
                .tests
                .iter()
                .map(|it| it.unit)
                .filter(|unit| *unit != test.unit && !group.culprits.contains(unit))
                .collect_vec();
            let own = group.failing.iter().copied().filter(|unit| !others.contains(unit)).collect_vec();
            (test, cx.suite.legal(&own))
        }));
    }
    let_go
}

/// A faithful run in which a culprit passed with no other before it. Its own witness is mostly one.
async fn control(cx: &Context<'_>, needs: &[UnitId], test: &Test) -> Option<Arc<Setup>> {
    let passed_first = |run: Rc<Run>| {
        let step = run.position(test).filter(|_| run.passed(test) && run.sample.trial.mode == Mode::Faithful)?;
        run.sample.before(step).iter().all(|unit| needs.contains(unit)).then(|| run.up_to(cx.suite, step))
    };
    if let Some(order) = cx.record.plain().find_map(passed_first) {
        return Some(Arc::new(cx.setup(order)));
    }
    let trial = cx.trial(Purpose::Judge, Mode::Faithful, cx.suite.legal(&[needs, &[test.unit]].concat()));
    cx.run(trial.clone()).await.passed(test).then(|| Arc::new(trial.setup))
}

/// How many outcomes on record had to be as they were, if the culprits decide how `test` ends.
fn support(cx: &Context, effect: Effect, culprits: &[UnitId], test: &Test) -> usize {
    let telling = cx.record.legal().filter(|run| {
        let Some(step) = run.position(test) else { return false };
        // In a long order, a cleaner could have excused the opposite outcome.
        if effect.shows_in(Some(&run.step(step).outcome)) { !run.explores() } else { !run.ran_before(culprits, step) }
    });
    telling.count()
}

async fn hear_again(cx: &Context<'_>, candidate: &mut Candidate, doubtful: Vec<(Test, Proof)>) {
    let by_setups = doubtful.into_iter().into_group_map_by(|(_, proof)| (proof.failing.clone(), proof.passing.clone()));
    let claims =
        by_setups.into_iter().sorted_by_key(|(_, doubtful)| doubtful[0].0.clone()).map(|(setups, doubtful)| {
            let tests = doubtful.into_iter().map(|(test, _)| test).collect_vec();
            let up_to_the_last = |setup: &Setup| cx.setup(cx.suite.legal(up_to_the_last(&setup.order, &units(&tests))));
            let (failing, passing) = (vec![up_to_the_last(&setups.0)], setups.1.as_deref().map(up_to_the_last));
            Claim {
                tests,
                failing,
                passing: Vec::from_iter(passing),
                demand: Demand::Full,
                company: candidate.company(),
            }
        });
    let claims = claims.collect_vec();
    for (test, proof) in join_all(claims.iter().map(|claim| judge(cx.queue, claim))).await.into_iter().flatten() {
        candidate.done.heard_again.insert(test.clone());
        candidate.victims.insert(test, Some(proof));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::order;

    #[test]
    fn a_proof_speaks_only_against_the_tests_that_made_the_difference() {
        let [failing, passing] = [&[0, 1, 2][..], &[1, 2]].map(|units| Arc::new(Setup::from(order(units))));
        let proof = Proof { failure: Arc::default(), failing, passing: Some(passing) };
        let blames = |units: &[u32]| {
            let (ahead, culprits) = (order(units), order(units));
            proves(&proof, &Witness { effect: Effect::Breaks, ahead, culprits, test: UnitId(9).into() })
        };
        assert_eq!([&[0][..], &[0, 1], &[2], &[3]].map(blames), [true, false, false, false]);
    }
}
