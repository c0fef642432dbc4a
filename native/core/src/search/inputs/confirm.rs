//! Has the judge confirm that an answer breaks a test, and finds the lines that ask for it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use super::history::Lead;
use crate::Kind;
use crate::cause::{Finding, Verdict};
use crate::judge::{Claim, Demand};
use crate::plan::sweep::reversed;
use crate::run::{Answer, Company, Disturbance, Input, Mode, Purpose, Setup, Source, Ticks, Touch, Trial, What};
use crate::search::context::Context;
use crate::search::own_faults;
use crate::suite::{Order, UnitId};

/// A test that one source fails now and then also seems to mind other answers. So it gets one cause only, and its next
/// lead is heard where the judge lets one go.
pub async fn all(cx: &Context<'_>, leads: Vec<Lead>, culprits: &HashSet<UnitId>) {
    let by_unit = leads.into_iter().into_group_map_by(|lead| lead.test.unit).into_values();
    let mut open = by_unit.sorted_by_key(|leads| leads[0].test.unit).map(Vec::into_iter).collect_vec();
    while !open.is_empty() {
        let first = join_all(open.iter_mut().map(async |leads| {
            for lead in leads {
                if fails_in_a_cold_jvm(cx, &lead).await {
                    return Some(lead);
                }
            }
            None
        }));
        // One claim has one kind, and its tests all have a control or none has.
        let mut claims: BTreeMap<_, Vec<Lead>> = BTreeMap::new();
        for lead in first.await.into_iter().flatten() {
            claims.entry((lead.failing.source().map(Source::kind), lead.passing.is_some())).or_default().push(lead);
        }
        join_all(claims.into_iter().map(async |((kind, _), leads)| judge(cx, kind, &leads, culprits).await)).await;
        let is_answered = |it: &Finding, unit| it.test.unit == unit && it.answer(cx.suite).is_some();
        let has_a_cause = |unit| cx.notes.borrow().own_faults.iter().any(|it| is_answered(it, unit));
        open.retain(|leads| leads.as_slice().first().is_some_and(|next| !has_a_cause(next.test.unit)));
    }
}

async fn fails_in_a_cold_jvm(cx: &Context<'_>, lead: &Lead) -> bool {
    let setup = cx.setup(cx.suite.legal(&[lead.test.unit]));
    let setup = setup.under(&Disturbance::answering([input(cx, lead, &lead.failing)]));
    let sample = cx.queue.run(Trial::new(Purpose::Shrink, Mode::Fast, setup).with(Company::Mixed)).await;
    sample.fault(&lead.test).is_some_and(|failure| failure.signature() == lead.failure.signature())
}

fn input(cx: &Context, lead: &Lead, answer: &Answer) -> Input {
    answer.to(&cx.suite.unit(lead.test.unit).id)
}

async fn judge(cx: &Context<'_>, kind: Option<Kind>, leads: &[Lead], culprits: &HashSet<UnitId>) {
    let [first, last] = cx.suite.culprits_last(&leads.iter().map(|lead| lead.test.unit).collect_vec(), culprits);
    // A test that only trips over what another's failure left behind passes when it runs ahead of that one.
    let orders = [first.clone(), reversed(cx.suite, &first)].map(|it| cx.suite.legal(&[it, last.clone()].concat()));
    let under = |answer: fn(&Lead) -> Option<&Answer>| {
        let inputs = leads.iter().map(|lead| Some(input(cx, lead, answer(lead)?))).collect::<Option<Vec<_>>>();
        let setup = |(it, order): (Disturbance, &Order)| cx.setup(order.clone()).under(&it);
        inputs.map(Disturbance::answering).into_iter().cartesian_product(&orders).map(setup).dedup().collect_vec()
    };
    let claim = Claim {
        tests: leads.iter().map(|lead| lead.test.clone()).collect(),
        failing: under(|lead| Some(&lead.failing)),
        passing: under(|lead| lead.passing.as_ref()),
        demand: Demand::Full,
        company: Company::Pooled(Vec::new()),
    };
    let failing = claim.failing[0].clone();
    // Those failures are just what the claim is about.
    let fails_by_itself = |test: &_| leads.iter().any(|lead| lead.test == *test && lead.rate.is_some());
    let mut proofs = cx.judge_warily(claim, fails_by_itself).await;
    let verdict =
        if kind == Some(Kind::Environment) { Verdict::EnvironmentDependent } else { Verdict::Nondeterministic };
    let mut found = Vec::new();
    for lead in leads {
        match proofs.remove(&lead.test) {
            Some(proof) => {
                let alone = || Some(Arc::new(cx.setup(cx.suite.legal(&[lead.test.unit]))));
                let passing = proof.passing.clone().or_else(alone);
                found.push(Finding { rate: lead.rate, passing, ..Finding::proven(lead.test.clone(), verdict, proof) })
            }
            None => cx.notes.borrow_mut().let_go.push(lead.test.clone()),
        }
    }
    own_faults::hand_in(cx, found, async |found| locate(cx, failing, found).await, async |_| ()).await;
}

async fn locate(cx: &Context<'_>, mut failing: Setup, found: &mut [Finding]) {
    failing.disturbance = failing.disturbance.traced(true);
    let sample = cx.queue.run(Trial::new(Purpose::Describe, Mode::Fast, failing)).await;
    for finding in found {
        let touches = finding.answer(cx.suite).map(|answer| at_fault(cx, answer, sample.touches_of(&finding.test)));
        finding.touches = touches.unwrap_or_default();
    }
}

/// The most telling first.
fn at_fault(cx: &Context, answer: &Answer, touches: &[Touch]) -> Vec<Touch> {
    let own = touches.iter().filter(|touch| answer.source().is_some_and(|source| source.is_asked_by(touch.what)));
    let is_in_a_test = |touch: &Touch| touch.site.as_ref().is_some_and(|site| cx.code.is_test_class(&site.class));
    let mut own = own.cloned().collect_vec();
    match answer {
        Answer::Still { ticks: Ticks::After(reading), .. } => {
            own.sort_by_key(|touch| (!is_in_a_test(touch), touch.value.parse().unwrap_or(0u32).abs_diff(*reading)));
        }
        Answer::Date { .. } => own.sort_by_key(|touch| (touch.what != What::Clock, !is_in_a_test(touch))),
        // Those before the last are mostly a library's own, on its first use.
        Answer::Collect => own.reverse(),
        _ => own.sort_by_key(|touch| (touch.site.is_none(), touch.what == What::Identifier)),
    }
    own
}
