//! Chooses the next failure to look into, until every one is accounted for.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Effect, Search};
use crate::plan::aim::Lane;
use crate::run::{Halt, Mode, Test};
use crate::suite::{Order, UnitId};

/// How often one test is looked into. Each time may find another culprit.
const ATTEMPTS: usize = 6;
/// After this many failures that lead nowhere, the rest are only checked for chance, which takes few runs.
const DEAD_ENDS: usize = 12;
const HINTS_TRIED: usize = 16;
/// A test that keeps failing only in illegal orders is upset by the repeats in them.
const IDLE_HINTS_PER_TEST: usize = 2;
/// Tests that have never passed are tried alone in this many JVMs at a time, one for each class.
const ALONE_RUNS: usize = 8;

/// Steps of an illegal run that failed behind these suspects.
pub struct Hint {
    trial: Arc<Trial>,
    suspects: Order,
    steps: Vec<usize>,
}

impl Search<'_, '_> {
    pub(super) fn follow_leads(&mut self) -> Result<(), Halt> {
        let (mut dead_ends, mut idle_hints) = (0, 0);
        loop {
            if let Some((trial, step)) = self.next_lead() {
                self.followed.insert((trial.number, step));
                *self.attempts.entry(trial.step(step).test.clone()).or_default() += 1;
                if dead_ends >= self.limit(DEAD_ENDS) {
                    self.mark_shaky(&trial, step);
                    self.found.unfollowed.insert(trial.step(step).test.clone());
                } else if !self.investigate(&trial, step)? {
                    dead_ends += 1;
                }
            } else if let Some(hint) = self.next_hint() {
                if idle_hints >= self.limit(HINTS_TRIED) {
                    let tests = hint.steps.iter().map(|step| &hint.trial.step(*step).test);
                    self.found.unfollowed.extend(tests.filter(|test| !self.idle_hints.contains_key(test)).cloned());
                } else if !self.try_hint(hint)? {
                    idle_hints += 1;
                }
            } else if !self.give_a_chance_to_pass()? {
                return Ok(());
            }
        }
    }

    /// Whether a known cause accounts for the failure at `step`.
    pub(super) fn is_explained(&self, trial: &Trial, step: usize) -> bool {
        let mut causes = self.found.causes.iter().filter(|cause| cause.proof(&trial.step(step).test).is_some());
        causes.any(|cause| {
            cause.effect == Effect::Enables
                || cause.witnesses.iter().any(|witness| trial.ran_before(&witness.culprits, step))
                || cause.presumed.iter().any(|unit| trial.ran_before(&[*unit], step))
        })
    }

    /// Tests with a failure, in any run that explored, that no known cause accounts for.
    pub(super) fn open_failures(&self) -> Vec<Test> {
        let explorations = self.evidence.trials.iter().filter(|trial| trial.purpose == Purpose::Explore);
        let open = explorations.flat_map(|trial| {
            trial.failed.iter().filter(|step| !self.is_explained(trial, **step)).map(|step| &trial.step(*step).test)
        });
        open.unique().cloned().collect()
    }

    pub(super) fn mark_shaky(&mut self, trial: &Trial, step: usize) {
        let test = &trial.step(step).test;
        self.mark_shaky_in(test, self.suite.legal(&[trial.sample.before(step), vec![test.unit]].concat()));
    }

    pub(super) fn mark_shaky_in(&mut self, test: &Test, order: Order) {
        if self.shaky.get(test).is_none_or(|known| order.len() < known.len()) {
            self.shaky.insert(test.clone(), order);
        }
    }

    pub(super) fn take_hints(&mut self, lane: &Lane, trial: &Arc<Trial>) {
        // The same unit may be in many stretches, so steps are matched to stretches by walking both.
        let mut places = lane.stretches.iter().flat_map(|stretch| {
            let suspects = stretch.suspects.iter().map(|unit| (*unit, None));
            suspects.chain(stretch.targets.iter().map(|unit| (*unit, Some(&stretch.suspects))))
        });
        let mut by_suspects: HashMap<&Order, Vec<usize>> = HashMap::new();
        let mut current: Option<(UnitId, Option<&Order>)> = None;
        for (index, step) in trial.sample.steps.iter().enumerate() {
            if current.is_none_or(|(unit, _)| unit != step.test.unit) {
                let mut ahead = places.clone();
                current = ahead.find(|(unit, _)| *unit == step.test.unit).inspect(|_| places = ahead);
            }
            let first_time = trial.first_step(step.test.unit) == Some(index);
            let suspects =
                current.and_then(|(_, suspects)| suspects).or(first_time.then(|| &lane.stretches[0].suspects));
            if let (Some(suspects), Some(_)) = (suspects, step.outcome.failure()) {
                by_suspects.entry(suspects).or_default().push(index);
            }
        }
        let hints = by_suspects.into_iter().sorted_by_key(|(_, steps)| steps[0]);
        self.hints.extend(hints.map(|(suspects, steps)| Hint {
            trial: trial.clone(),
            suspects: suspects.clone(),
            steps,
        }));
    }

    /// The open failure with the least before it: it is cheap to shrink, and no mere echo of an earlier one.
    fn next_lead(&self) -> Option<(Arc<Trial>, usize)> {
        let first_open = |trial: &Arc<Trial>| {
            let first_in_focus = self
                .plan
                .focus
                .as_ref()
                .map_or(Some(0), |_| trial.sample.steps.iter().position(|step| self.in_focus(step.test.unit)))?;
            let open = |step: &&usize| {
                let test = &trial.step(**step).test;
                **step >= first_in_focus
                    && (!self.plan.brief || self.in_focus(test.unit))
                    && !self.followed.contains(&(trial.number, **step))
                    && !self.shaky.contains_key(test)
                    && self.attempts.get(test).is_none_or(|attempts| *attempts < ATTEMPTS)
                    && !self.is_explained(trial, **step)
                    && self.evidence.has_passed(test)
            };
            trial.failed.iter().find(open).map(|step| (Arc::clone(trial), *step))
        };
        let urgency =
            |(trial, step): &(Arc<Trial>, usize)| (!self.plan.suspects.contains(&trial.step(*step).test.unit), *step);
        self.evidence.explorations().filter_map(first_open).min_by_key(urgency)
    }

    /// The oldest hint that still holds open failures, with only those.
    fn next_hint(&mut self) -> Option<Hint> {
        while let Some(mut hint) = self.hints.pop_front() {
            hint.steps.retain(|step| {
                let test = &hint.trial.step(*step).test;
                !self.is_explained(&hint.trial, *step)
                    && !self.shaky.contains_key(test)
                    && !self.evidence.has_only_failed(test)
                    && self.idle_hints.get(test).is_none_or(|idle| *idle < IDLE_HINTS_PER_TEST)
            });
            if !hint.steps.is_empty() {
                return Some(hint);
            }
        }
        None
    }

    /// Tries to show a hint in a legal order. False if that showed nothing.
    fn try_hint(&mut self, mut hint: Hint) -> Result<bool, Halt> {
        let (trial, first) = (Arc::clone(&hint.trial), hint.steps[0]);
        let targets = hint.steps.iter().map(|step| trial.step(*step).test.unit).unique().collect_vec();
        let ahead = hint.suspects.iter().copied().filter(|unit| *unit != targets[0]).collect_vec();
        // Together, the targets may clean up after the suspects, so the first one is also tried by itself.
        let orders = [&targets[..], &targets[..1]].map(|targets| self.suite.legal(&[&ahead, targets].concat()));
        let mut shown = self.run(Mode::Fast, Purpose::Explore, orders.into_iter().unique().collect())?;
        let shows = |shown: &[Arc<Trial>], step: usize| {
            shown.iter().any(|legal| legal.failure(&trial.step(step).test).is_some())
        };
        let is_new = !self.idle_hints.contains_key(&trial.step(first).test);
        if !shows(&shown, first) && is_new && trial.first_step(targets[0]) == Some(first) {
            // The suspects may be innocent, and the culprit some other test that ran earlier.
            let everything = self.suite.legal(&[trial.sample.before(first), vec![targets[0]]].concat());
            shown.push(self.run_one(Mode::Fast, Purpose::Explore, everything)?);
        }
        let fruitful = hint.steps.iter().any(|step| shows(&shown, *step));
        for step in hint.steps.iter().filter(|step| !shows(&shown, **step)) {
            *self.idle_hints.entry(trial.step(*step).test.clone()).or_default() += 1;
        }
        hint.steps.retain(|step| *step != first && !shows(&shown, *step));
        self.hints.push_back(hint);
        Ok(fruitful)
    }

    /// A test with many culprits may fail in every order, and still pass alone. True if any did.
    fn give_a_chance_to_pass(&mut self) -> Result<bool, Halt> {
        // Where the baseline held only the focus, a victim of it has had no run in which to pass.
        let behind_focus = self.evidence.explorations().flat_map(|trial| {
            let first_in_focus = trial.sample.steps.iter().position(|step| self.in_focus(step.test.unit));
            let failed = trial.failed.iter().filter(move |step| first_in_focus.is_some_and(|first| **step >= first));
            failed.filter(|step| !self.is_explained(trial, **step)).map(|step| &trial.step(*step).test)
        });
        let unseen = behind_focus.filter(|test| !self.plan.brief && !self.evidence.has_passed(test)).cloned();
        let mut hopeless = self.never_passed().into_iter().chain(unseen).unique().collect_vec();
        hopeless.retain(|test| !self.attempts.contains_key(test));
        let by_class = hopeless.iter().into_group_map_by(|test| self.suite.class_of(test.unit));
        let turn = |test: &&Test| by_class[&self.suite.class_of(test.unit)].iter().position(|other| other == test);
        let chosen = hopeless.iter().sorted_by_cached_key(turn).take(ALONE_RUNS).cloned().collect_vec();
        if chosen.is_empty() {
            return Ok(false);
        }
        self.announce("Trying alone the tests that always failed", chosen.len());
        let alone = chosen.iter().map(|test| self.suite.legal(&[test.unit]));
        // The rest share a JVM, backwards, since one of them may only have failed behind another.
        let rest = hopeless.iter().rev().filter(|test| !chosen.contains(test)).map(|test| test.unit).unique();
        let rest = Some(self.suite.legal(&rest.collect_vec())).filter(|rest| !rest.is_empty());
        self.run(Mode::Fast, Purpose::Check, alone.chain(rest).unique().collect())?;
        let any_passed = hopeless.iter().any(|test| self.evidence.has_passed(test));
        self.attempts.extend(chosen.into_iter().map(|test| (test, 0)));
        Ok(any_passed)
    }

    pub(super) fn never_passed(&self) -> Vec<Test> {
        let failed = self.evidence.explorations().flat_map(|trial| trial.failed_tests()).unique();
        failed.filter(|test| self.in_focus(test.unit) && !self.evidence.has_passed(test)).cloned().collect()
    }
}
