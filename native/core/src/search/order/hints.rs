//! Failures in illegal orders, which must first be shown in legal ones.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use itertools::Itertools;

use super::candidate::Candidate;
use super::explains;
use crate::plan::aim::AimedOrder;
use crate::run::{Mode, Purpose, Test};
use crate::search::context::Context;
use crate::search::record::Run;
use crate::suite::{Order, UnitId};
use crate::tuning::leads::IDLE_HINTS_PER_TEST;

/// Steps of an illegal run that failed behind these suspects.
pub struct Hint {
    run: Rc<Run>,
    suspects: Order,
    steps: Vec<usize>,
}

#[derive(Default)]
pub struct Hints {
    waiting: VecDeque<Hint>,
    /// How often a hint about each test showed nothing.
    idle: HashMap<Test, usize>,
}

impl Hint {
    pub fn all(aimed: &AimedOrder, run: &Rc<Run>) -> Vec<Self> {
        // The same unit may be in many stretches, so steps are matched to stretches by walking both.
        let mut places = aimed.stretches.iter().flat_map(|stretch| {
            let suspects = stretch.suspects.iter().map(|unit| (*unit, None));
            suspects.chain(stretch.targets.iter().map(|unit| (*unit, Some(&stretch.suspects))))
        });
        let mut by_suspects: HashMap<&Order, Vec<usize>> = HashMap::new();
        let mut current: Option<(UnitId, Option<&Order>)> = None;
        for (index, step) in run.sample.steps.iter().enumerate() {
            if current.is_none_or(|(unit, _)| unit != step.test.unit) {
                let mut ahead = places.clone();
                current = ahead.find(|(unit, _)| *unit == step.test.unit).inspect(|_| places = ahead);
            }
            let first_time = run.first_step(step.test.unit) == Some(index);
            let suspects =
                current.and_then(|(_, suspects)| suspects).or(first_time.then(|| &aimed.stretches[0].suspects));
            if let (Some(suspects), Some(_)) = (suspects, step.outcome.failure()) {
                by_suspects.entry(suspects).or_default().push(index);
            }
        }
        let hints = by_suspects.into_iter().sorted_by_key(|(_, steps)| steps[0]);
        hints.map(|(suspects, steps)| Self { run: Rc::clone(run), suspects: suspects.clone(), steps }).collect()
    }
}

impl Hints {
    pub fn add(&mut self, hints: Vec<Hint>) {
        self.waiting.extend(hints);
    }

    /// The oldest that still holds open failures, with only those.
    pub fn next(&mut self, cx: &Context, candidates: &[Candidate]) -> Option<Hint> {
        while let Some(mut hint) = self.waiting.pop_front() {
            hint.steps.retain(|step| {
                let test = hint.run.test(*step);
                !explains(candidates, &hint.run, *step)
                    && !cx.notes.borrow().shaky.contains_key(test)
                    && !cx.record.has_only_failed(test)
                    && self.idle.get(test).is_none_or(|idle| *idle < IDLE_HINTS_PER_TEST)
            });
            if !hint.steps.is_empty() {
                return Some(hint);
            }
        }
        None
    }

    pub fn give_up(&self, cx: &Context, hint: &Hint) {
        let tests = hint.steps.iter().map(|step| hint.run.test(*step));
        cx.notes.borrow_mut().unfollowed.extend(tests.filter(|test| !self.idle.contains_key(test)).cloned());
    }

    /// False if the legal orders showed nothing.
    pub async fn show_legally(&mut self, cx: &Context<'_>, mut hint: Hint) -> bool {
        let (run, first) = (Rc::clone(&hint.run), hint.steps[0]);
        let targets = hint.steps.iter().map(|step| run.test(*step).unit).unique().collect_vec();
        let ahead = hint.suspects.iter().copied().filter(|unit| *unit != targets[0]).collect_vec();
        // Together, the targets may clean up after the suspects, so the first one is also tried by itself.
        let orders = [&targets[..], &targets[..1]].map(|targets| cx.suite.legal(&[&ahead, targets].concat()));
        let trial = |order| cx.trial(Purpose::Aim, Mode::Fast, order);
        let mut shown = cx.run_all(orders.into_iter().unique().map(trial)).await;
        let shows = |shown: &[Rc<Run>], step: usize| shown.iter().any(|legal| legal.failure(run.test(step)).is_some());
        if !shows(&shown, first)
            && !self.idle.contains_key(run.test(first))
            && run.first_step(targets[0]) == Some(first)
        {
            // The suspects may be innocent, and the culprit some other test that ran earlier.
            shown.push(cx.run(trial(run.up_to(cx.suite, first))).await);
        }
        let fruitful = hint.steps.iter().any(|step| shows(&shown, *step));
        for step in hint.steps.iter().filter(|step| !shows(&shown, **step)) {
            *self.idle.entry(run.test(*step).clone()).or_default() += 1;
        }
        hint.steps.retain(|step| *step != first && !shows(&shown, *step));
        self.waiting.push_back(hint);
        fruitful
    }
}
