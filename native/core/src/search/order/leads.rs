//! Chooses the next failures to look into, until every one is accounted for.

use std::rc::Rc;

use futures::future::join_all;
use itertools::Itertools;

use super::candidate::Witness;
use super::guesses::{Pair, named_pair};
use super::{OrderSearch, victims, witness};
use crate::Kind;
use crate::run::{Mode, Purpose, Test};
use crate::search::chance::never_passed;
use crate::search::context::{Background, Context};
use crate::search::record::Run;
use crate::tuning::leads::*;

/// A failure in a legal order.
#[derive(Clone)]
pub struct Lead {
    pub run: Rc<Run>,
    pub step: usize,
}

impl Lead {
    pub fn test(&self) -> &Test {
        self.run.test(self.step)
    }

    pub fn mark_shaky(&self, cx: &Context) {
        cx.notes.borrow_mut().mark_shaky(self.test(), self.run.up_to(cx.suite, self.step));
    }
}

impl OrderSearch {
    pub async fn follow_leads<'a>(&mut self, cx: &'a Context<'_>, later: &Background<'a>) {
        let (mut dead_ends, mut idle_hints) = (0, 0);
        while cx.plan.wants(Kind::Order) {
            self.take_in_judgements(cx);
            let leads = self.open_leads(cx);
            if let Some(lead) = leads.first() {
                *self.attempts.entry(lead.test().clone()).or_default() += 1;
                if dead_ends >= cx.plan.limit(DEAD_ENDS) {
                    lead.mark_shaky(cx);
                    cx.notes.borrow_mut().unfollowed.insert(lead.test().clone());
                    continue;
                }
                let witnesses = self.find_witnesses(cx, &leads).await;
                self.establish(cx, witnesses, later).await;
                dead_ends += usize::from(!self.is_victim(lead.test()));
            } else if let Some(hint) = self.hints.next(cx, &self.candidates) {
                if idle_hints >= cx.plan.limit(HINTS_TRIED) {
                    self.hints.give_up(cx, &hint);
                } else if !self.hints.show_legally(cx, hint).await {
                    idle_hints += 1;
                }
            } else if !self.second_looks.is_empty() {
                let orders = std::mem::take(&mut self.second_looks)
                    .into_iter()
                    .take(cx.plan.limit(DEAD_ENDS).saturating_sub(dead_ends));
                cx.run_all(orders.map(|order| cx.trial(Purpose::Aim, Mode::Fast, order))).await;
            } else if self.give_a_chance_to_pass(cx).await {
                join_all(self.candidates.iter_mut().map(|it| victims::gather_the_put_off(cx, it))).await;
            } else {
                break;
            }
        }
    }

    /// Those with the least before them come first: they are cheap to shrink, and no mere echo of an earlier one.
    pub(super) fn open_leads(&self, cx: &Context) -> Vec<Lead> {
        let notes = cx.notes.borrow();
        let of_run = |run: Rc<Run>| {
            let open = behind_the_focus(cx, &run).filter(|step| {
                let test = run.test(*step);
                (!cx.plan.brief || cx.plan.in_focus(test.unit))
                    && !notes.shaky.contains_key(test)
                    && self.attempts.get(test).is_none_or(|attempts| *attempts < ATTEMPTS)
                    && !self.explains(&run, *step)
                    && cx.record.has_passed(test)
            });
            open.take(LEADS_WEIGHED).map(|step| Lead { run: Rc::clone(&run), step }).collect_vec()
        };
        let urgency = |lead: &Lead| (!cx.plan.suspects.contains(&lead.test().unit), lead.step);
        cx.record.explorations().flat_map(of_run).sorted_by_key(urgency).unique_by(|lead| lead.test().clone()).collect()
    }

    /// The probe is believed first, for as many leads at once as seem unrelated. Only the first is shrunk otherwise.
    async fn find_witnesses(&mut self, cx: &Context<'_>, leads: &[Lead]) -> Vec<Witness> {
        let mut pairs: Vec<(&Lead, Pair)> = Vec::new();
        for (place, lead) in leads.iter().enumerate().take(LEADS_WEIGHED) {
            let pair = (!self.probe_missed.contains(lead.test())).then(|| named_pair(cx, lead)).flatten();
            match pair.filter(|pair| pairs.iter().all(|(_, other)| pair.is_apart_from(cx, other))) {
                Some(pair) if place == 0 || !self.is_known(&pair) => pairs.push((lead, pair)),
                None if place == 0 => break,
                _ => {}
            }
        }
        let found = join_all(pairs.iter().map(|(_, pair)| witness::by_the_probe(cx, pair))).await;
        let missed = pairs.iter().zip(&found).filter(|(_, witness)| witness.is_none());
        self.probe_missed.extend(missed.map(|((lead, _), _)| lead.test().clone()));
        let found = found.into_iter().flatten().collect_vec();
        // What was found may explain the first lead too.
        match found.is_empty() {
            true => Vec::from_iter(witness::by_shrinking(cx, &self.candidates, &leads[0]).await),
            false => found,
        }
    }

    fn is_known(&self, pair: &Pair) -> bool {
        self.candidates.iter().any(|candidate| candidate.state.iter().any(|named| named.state == pair.state))
    }

    /// A test with many culprits may fail in every order, and still pass alone. True if any did.
    async fn give_a_chance_to_pass(&mut self, cx: &Context<'_>) -> bool {
        // Where the baseline held only the focus, a victim of it has had no run in which to pass.
        let unseen = cx.record.explorations().filter(|_| !cx.plan.brief).flat_map(|run| {
            let open = behind_the_focus(cx, &run).filter(|step| !self.explains(&run, *step));
            open.map(|step| run.test(step).clone()).filter(|test| !cx.record.has_passed(test)).collect_vec()
        });
        let mut hopeless = never_passed(cx).into_iter().chain(unseen).unique().collect_vec();
        hopeless.retain(|test| !self.attempts.contains_key(test));
        let by_class = hopeless.iter().into_group_map_by(|test| cx.suite.class_of(test.unit));
        let turn = |test: &&Test| by_class[&cx.suite.class_of(test.unit)].iter().position(|other| other == test);
        let chosen = hopeless.iter().sorted_by_cached_key(turn).take(ALONE_RUNS).cloned().collect_vec();
        let alone = chosen.iter().map(|test| cx.suite.legal(&[test.unit]));
        // The rest share a JVM, backwards, since one of them may only have failed behind another.
        let rest = hopeless.iter().rev().filter(|test| !chosen.contains(test)).map(|test| test.unit).unique();
        let rest = Some(cx.suite.legal(&rest.collect_vec())).filter(|rest| !rest.is_empty());
        cx.run_all(alone.chain(rest).unique().map(|order| cx.trial(Purpose::Shrink, Mode::Fast, order))).await;
        let any_passed = hopeless.iter().any(|test| cx.record.has_passed(test));
        self.attempts.extend(if any_passed { chosen } else { hopeless }.into_iter().map(|test| (test, 0)));
        any_passed
    }
}

/// The failed steps that a test in focus could have had a part in.
fn behind_the_focus<'r>(cx: &Context, run: &'r Run) -> impl Iterator<Item = usize> + use<'r> {
    let first = run.sample.steps.iter().position(|step| cx.plan.in_focus(step.test.unit));
    run.failed.iter().copied().filter(move |step| first.is_some_and(|first| *step >= first))
}
