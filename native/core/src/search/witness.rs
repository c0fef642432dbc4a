//! From one failure to the shortest order that shows it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Effect, Search, Witness};
use crate::run::{Halt, Mode, Run, Test};
use crate::shrink::minimise;
use crate::suite::{Order, UnitId};

/// Asks whether other tests have an effect on one test, and remembers the answers.
struct Question {
    test: Test,
    answers: HashMap<Order, Arc<Trial>>,
}

impl Search<'_, '_> {
    /// Follows the failure at `step` to a cause. False if it leads to none.
    pub(super) fn investigate(&mut self, lead: &Arc<Trial>, step: usize) -> Result<bool, Halt> {
        let held = self.trace_to_a_cause(lead, step)?;
        let test = &lead.step(step).test;
        let only_in_company =
            self.evidence.legal().all(|trial| trial.sample.overlapped || trial.failure(test).is_none());
        if !held && only_in_company {
            let reason = format!("{} failed beside another JVM, but not by itself", self.name(test));
            self.lab.executor.go_serial(&reason);
        }
        Ok(held)
    }

    fn trace_to_a_cause(&mut self, lead: &Arc<Trial>, step: usize) -> Result<bool, Halt> {
        let test = lead.step(step).test.clone();
        self.announce(&format!("Narrowing down: {}", self.name(&test)), 0);
        let mut question = Question { test: test.clone(), answers: HashMap::new() };
        let alone = self.suite.legal(&[test.unit]);
        let earlier_in = |trial: &Trial| {
            let mut earlier = trial.sample.before(trial.position(&test).unwrap_or_default());
            earlier.retain(|unit| !alone.contains(unit));
            earlier
        };

        // The best guess fills a JVM that would otherwise be idle. If it is right, the probe has seen all it needs.
        let guesses = self.informed_guesses(lead, &test, &earlier_in(lead));
        let first = std::iter::once(Order::new()).chain(guesses).take(self.lab.executor.width()).collect_vec();
        let fails_alone = self.ask(&mut question, Mode::Probed, &first)?[0].failure(&test).is_some();
        let (effect, source) = match self.evidence.earliest_pass(&test) {
            Some(pass) if fails_alone => (Effect::Enables, Arc::clone(pass)),
            _ => (Effect::Breaks, Arc::clone(lead)),
        };
        let earlier = earlier_in(&source);
        let cast = if earlier.is_empty() { None } else { self.reproduce(&mut question, effect, &source, &earlier)? };
        let Some(cast) = cast else {
            if fails_alone {
                self.mark_shaky_in(&test, alone)
            } else {
                self.mark_shaky(lead, step)
            }
            return Ok(false);
        };
        let cast = self.shrink(&mut question, effect, cast)?;
        let witness = self.assign_blame(&mut question, effect, cast)?;
        let held = self.establish(witness.clone())?;
        if !held {
            self.mark_shaky_in(&test, witness.orders(&self.suite, &[test.unit]).0);
        }
        Ok(held)
    }

    /// Some of `earlier` that have the effect again, if any do.
    fn reproduce(
        &mut self,
        question: &mut Question,
        effect: Effect,
        source: &Trial,
        earlier: &[UnitId],
    ) -> Result<Option<Order>, Halt> {
        let test = question.test.clone();
        let mut guesses = self.informed_guesses(source, &test, earlier);
        // When several tests failed, or this one did again, chance is unlikely enough to put off the longest run.
        let failures = self.evidence.explorations().filter(|trial| trial.failure(&test).is_some()).count();
        let mut later_guesses = self.statistical_guesses(source, &test, effect, earlier);
        if failures > 1 {
            guesses.append(&mut later_guesses);
        }
        if let Some(index) = self.first_with_effect(question, effect, &guesses)? {
            return Ok(Some(guesses.swap_remove(index)));
        }
        if !self.repeats(source, &test, effect)? {
            return Ok(None);
        }
        let index = self.first_with_effect(question, effect, &later_guesses)?;
        Ok(Some(index.map_or_else(|| earlier.to_vec(), |index| later_guesses.swap_remove(index))))
    }

    /// Runs the same order again, by itself. That also tells which of its other failures were chance.
    fn repeats(&mut self, source: &Trial, test: &Test, effect: Effect) -> Result<bool, Halt> {
        let open = source.failed.iter().copied().filter(|step| !self.is_explained(source, *step)).collect_vec();
        let last = open.last().copied().max(source.position(test)).unwrap_or_default();
        let order = self.suite.legal(&[source.sample.before(last), vec![source.step(last).test.unit]].concat());
        // With the same settings, another outcome shows chance.
        let mode = if source.sample.overlapped { Mode::Fast } else { source.sample.profile.mode };
        let again = self.run_one(mode, Purpose::Check, order)?;
        for step in open.into_iter().filter(|step| again.passed(&source.step(*step).test)) {
            self.followed.insert((source.number, step));
            self.mark_shaky(source, step);
        }
        Ok(effect.shows_in(again.outcome(test)))
    }

    fn shrink(&mut self, question: &mut Question, effect: Effect, cast: Order) -> Result<Order, Halt> {
        let classes = self.suite.by_class(&cast).map(<[UnitId]>::to_vec).collect_vec();
        let classes = minimise(classes, |sets| {
            self.first_with_effect(question, effect, &sets.iter().map(|set| set.concat()).collect_vec())
        })?;
        // Where a fixture does the damage, any one test of its class will do.
        let ends = [<[UnitId]>::last, <[UnitId]>::first]
            .map(|end| classes.iter().filter_map(|class| end(class).copied()).collect());
        let mut shortcuts = Vec::from(ends);
        shortcuts.retain(|shortcut: &Order| shortcut.len() + 2 < classes.iter().map(Vec::len).sum());
        let shortcut = self.first_with_effect(question, effect, &shortcuts)?;
        match shortcut {
            Some(index) => Ok(shortcuts.swap_remove(index)),
            None => minimise(classes.concat(), |sets| self.first_with_effect(question, effect, sets)),
        }
    }

    /// Tells culprits from tests that only have to run.
    fn assign_blame(&mut self, question: &mut Question, effect: Effect, mut cast: Order) -> Result<Witness, Halt> {
        let test = question.test.clone();
        let alone = self.suite.legal(&[test.unit]);
        // A step of a declared order drags in its predecessors, and the first of them that suffices is the one.
        for place in 0..cast.len() {
            let mut steps = self.suite.legal(&cast[place..=place]);
            steps.retain(|unit| !alone.contains(unit));
            let swapped =
                steps.iter().map(|step| [&cast[..place], &[*step], &cast[place + 1..]].concat()).collect_vec();
            if steps.len() > 1
                && let Some(index) = self.first_with_effect(question, effect, &swapped)?
            {
                cast[place] = steps[index];
            }
        }
        let mut culprits = cast.clone();
        if effect == Effect::Breaks && cast.len() > 1 {
            let innocent = self.done_by_the_victim_too(&test, &cast)?;
            culprits.retain(|unit| !innocent.contains(unit));
        }
        // No run can tell apart the tests of a class that only runs whole, so they share the blame.
        let with_its_group =
            |unit| self.suite.indivisible_group(unit).map_or(vec![unit], |group| self.suite.members(group).to_vec());
        let culprits = culprits.into_iter().flat_map(with_its_group).unique().collect();
        let mut cast = self.suite.legal(&[cast, vec![test.unit]].concat());
        cast.retain(|unit| !alone.contains(unit));
        Ok(Witness { effect, cast, culprits, test })
    }

    /// A test is not to blame for what the victim does as well, such as loading data that a culprit then spoils.
    fn done_by_the_victim_too(&mut self, test: &Test, cast: &[UnitId]) -> Result<HashSet<UnitId>, Halt> {
        let alone = self.suite.legal(&[test.unit]);
        let standing_in = (0..cast.len() - 1).map(|place| {
            [self.suite.legal(&cast[..place]), alone.clone(), self.suite.legal(&[&cast[place + 1..], &alone].concat())]
                .concat()
        });
        let runs =
            standing_in.chain([alone.repeat(2)]).map(|order| Run::new(self.profile(Mode::Fast), order)).collect();
        let samples = self.lab.run_all(runs)?;
        let fails_last = samples.iter().map(|sample| {
            let last = sample.steps.iter().rfind(|step| step.test.overlaps(test));
            last.is_some_and(|step| step.outcome.failure().is_some())
        });
        let mut fails_last = fails_last.collect_vec();
        let spoils_itself = fails_last.pop() == Some(true);
        Ok(cast.iter().zip(fails_last).filter(|(_, fails)| *fails && !spoils_itself).map(|(unit, _)| *unit).collect())
    }

    /// Tries as many candidates at once as there are JVMs, and stops at the first that has the effect.
    fn first_with_effect(
        &mut self,
        question: &mut Question,
        effect: Effect,
        candidates: &[Order],
    ) -> Result<Option<usize>, Halt> {
        let mut done = 0;
        while done < candidates.len() {
            let known = question.answers.contains_key(&self.before_test(question, &candidates[done]));
            let batch = if known { 1 } else { self.lab.executor.width().min(candidates.len() - done) };
            let trials = self.ask(question, Mode::Fast, &candidates[done..done + batch])?;
            if let Some(index) = trials.iter().position(|trial| effect.shows_in(trial.outcome(&question.test))) {
                return Ok(Some(done + index));
            }
            done += batch;
        }
        Ok(None)
    }

    fn ask(&mut self, question: &mut Question, mode: Mode, candidates: &[Order]) -> Result<Vec<Arc<Trial>>, Halt> {
        let orders = candidates.iter().map(|candidate| self.before_test(question, candidate)).collect_vec();
        let new = orders.iter().filter(|order| !question.answers.contains_key(*order)).unique().cloned().collect_vec();
        let trials = self.run(mode, Purpose::Check, new.clone())?;
        question.answers.extend(new.into_iter().zip(trials));
        Ok(orders.iter().map(|order| Arc::clone(&question.answers[order])).collect())
    }

    fn before_test(&self, question: &Question, candidate: &[UnitId]) -> Order {
        let others = candidate.iter().copied().filter(|unit| *unit != question.test.unit);
        self.suite.legal(&others.chain([question.test.unit]).collect_vec())
    }
}
