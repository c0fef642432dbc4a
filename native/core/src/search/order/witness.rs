//! From one failure to the shortest order that shows it.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::{join, join_all};
use itertools::Itertools;

use super::candidate::{Candidate, Effect, Witness};
use super::explains;
use super::guesses::{self, Pair};
use super::leads::Lead;
use crate::run::{Company, Failure, Mode, Purpose, Test, Trial};
use crate::search::context::Context;
use crate::search::record::Run;
use crate::shrink::{first_that_holds, minimise};
use crate::suite::{Order, UnitId};
use crate::tuning::leads::ATTEMPTS;

/// Asks whether other tests have an effect on one test.
struct Question<'a> {
    cx: &'a Context<'a>,
    test: &'a Test,
    effect: Effect,
    /// The test fails beside another JVM.
    needs_quiet: bool,
}

/// The witness, if the reader fails behind the writer and passes without it. Unrelated pairs share both JVMs.
pub async fn by_the_probe(cx: &Context<'_>, pair: &Pair) -> Option<Witness> {
    let question = Question { cx, test: &pair.reader, effect: Effect::Breaks, needs_quiet: false };
    let ask =
        |ahead| cx.recall_or_run(question.trial(Mode::Probed, ahead).with(Company::Pooled(vec![pair.state.clone()])));
    let writer = [pair.writer];
    let (alone, behind) = join(ask(&[]), ask(&writer)).await;
    if !alone.passed(&pair.reader) || behind.failure(&pair.reader).is_none() {
        return None;
    }
    let witness = question.assign_blame(writer.into()).await;
    failure_by_itself(cx, &witness).await.map(|_| witness)
}

/// Where there is no witness, the test is marked as shaky.
pub async fn by_shrinking(cx: &Context<'_>, known: &[Candidate], lead: &Lead) -> Option<Witness> {
    let (test, alone) = (lead.test(), cx.suite.legal(&[lead.test().unit]));
    let earlier_in = |run: &Run| {
        let mut earlier = run.sample.before(run.position(test).unwrap_or_default());
        earlier.retain(|unit| !alone.contains(unit));
        earlier
    };
    let mut question = Question { cx, test, effect: Effect::Breaks, needs_quiet: false };

    // The best guess fills a JVM that would otherwise be idle. If it is right, the probe has seen all it needs.
    let guesses = guesses::informed(cx, known, &lead.run, test, &earlier_in(&lead.run));
    let first = std::iter::once(Order::new()).chain(guesses).take(cx.queue.width);
    let first = join_all(first.map(|ahead| cx.recall_or_run(question.trial(Mode::Probed, &ahead)))).await;
    let mut fails_alone = first[0].failure(test).is_some();
    if fails_alone && first[0].sample.overlapped {
        // It may have met itself in the other JVM, at a port or a file.
        question.needs_quiet = cx.recall_or_run(question.trial(Mode::Probed, &[]).alone()).await.passed(test);
        fails_alone = !question.needs_quiet;
    }
    let mut source = Rc::clone(&lead.run);
    if let Some(pass) = cx.record.earliest_pass(test).filter(|_| fails_alone) {
        (question.effect, source) = (Effect::Enables, pass);
    }
    let mut ahead = question.reproduce(known, &source, earlier_in(&source)).await;
    if ahead.is_none() && question.needs_quiet {
        // That failure was our own doing, but one of its others may not be.
        let others = cx.record.explorations().filter(|run| !Rc::ptr_eq(run, &source) && run.failure(test).is_some());
        ahead = question.first_with_effect(others.map(|run| earlier_in(&run)).take(ATTEMPTS).collect()).await;
    }
    let Some(ahead) = ahead else {
        if fails_alone {
            cx.notes.borrow_mut().mark_shaky(test, alone)
        } else {
            lead.mark_shaky(cx)
        }
        return None;
    };
    let witness = question.assign_blame(question.shrink(ahead).await).await;
    if question.outlasts_chance(&witness).await && failure_by_itself(cx, &witness).await.is_some() {
        return Some(witness);
    }
    cx.notes.borrow_mut().mark_shaky(test, witness.failing_order(cx.suite));
    None
}

/// In a faithful JVM of its own, as `replay` will run it.
pub async fn failure_by_itself(cx: &Context<'_>, witness: &Witness) -> Option<Arc<Failure>> {
    let run = cx.run(cx.trial(Purpose::Culprits, Mode::Faithful, witness.failing_order(cx.suite))).await;
    run.failure(&witness.test).cloned()
}

impl Question<'_> {
    /// Some of `earlier` that have the effect again, if any do.
    async fn reproduce(&self, known: &[Candidate], source: &Rc<Run>, earlier: Order) -> Option<Order> {
        let (cx, test) = (self.cx, self.test);
        if earlier.is_empty() {
            return None;
        }
        let mut first = guesses::informed(cx, known, source, test, &earlier);
        let mut later = guesses::statistical(cx, source, test, self.effect, &earlier);
        // When several tests failed, or this one did again, chance is unlikely enough to put off the longest run.
        if cx.record.explorations().filter(|run| run.failure(test).is_some()).count() > 1 || source.failed.len() > 1 {
            first.append(&mut later);
        }
        if let Some(guess) = self.first_with_effect(first).await {
            return Some(guess);
        }
        if !self.repeats(known, source).await {
            return None;
        }
        self.first_with_effect(later).await.or(Some(earlier))
    }

    /// Shrinking a coin toss always ends somewhere. Where chance is about, two runs spare most of what would follow.
    async fn outlasts_chance(&self, witness: &Witness) -> bool {
        if self.cx.notes.borrow().shaky.is_empty() {
            return true;
        }
        let runs = self.cx.run_all([self.trial(Mode::Fast, &witness.ahead), self.trial(Mode::Fast, &[])]).await;
        self.effect.shows_in(runs[0].outcome(self.test)) && !self.effect.shows_in(runs[1].outcome(self.test))
    }

    /// Runs the same order again, by itself. That also tells which of its other failures were chance.
    async fn repeats(&self, known: &[Candidate], source: &Rc<Run>) -> bool {
        let cx = self.cx;
        let open = source.failed.iter().copied().filter(|step| !explains(known, source, *step)).collect_vec();
        let last = open.last().copied().max(source.position(self.test)).unwrap_or_default();
        // With the same settings, another outcome shows chance.
        let mode = if source.sample.overlapped { Mode::Fast } else { source.sample.trial.mode };
        let again = cx.run(cx.trial(Purpose::Shrink, mode, source.up_to(cx.suite, last)).alone()).await;
        for step in open.into_iter().filter(|step| again.passed(source.test(*step))) {
            Lead { run: Rc::clone(source), step }.mark_shaky(cx);
        }
        self.effect.shows_in(again.outcome(self.test))
    }

    async fn shrink(&self, ahead: Order) -> Order {
        let width = self.cx.queue.width;
        let classes = self.cx.suite.by_class(&ahead).map(<[UnitId]>::to_vec).collect_vec();
        let classes = minimise(classes, width, &async |set: Vec<Order>| self.has_effect(set.concat()).await).await;
        // Where a fixture does the damage, any one test of its class will do.
        let ends = [<[UnitId]>::last, <[UnitId]>::first];
        let mut shortcuts =
            ends.map(|end| classes.iter().filter_map(|class| end(class).copied()).collect_vec()).to_vec();
        shortcuts.retain(|shortcut| shortcut.len() + 2 < classes.iter().map(Vec::len).sum());
        match self.first_with_effect(shortcuts).await {
            Some(shortcut) => shortcut,
            None => minimise(classes.concat(), width, &async |set| self.has_effect(set).await).await,
        }
    }

    /// Tells culprits from tests that only have to run.
    async fn assign_blame(&self, mut ahead: Order) -> Witness {
        let suite = self.cx.suite;
        let alone = suite.legal(&[self.test.unit]);
        // A step of a declared order drags in its predecessors, and the first of them that suffices is the one.
        for place in 0..ahead.len() {
            let mut steps = suite.legal(&ahead[place..=place]);
            steps.retain(|unit| !alone.contains(unit));
            let swapped = steps.iter().map(|step| [&ahead[..place], &[*step], &ahead[place + 1..]].concat()).collect();
            if steps.len() > 1 {
                ahead = self.first_with_effect(swapped).await.unwrap_or(ahead);
            }
        }
        let mut culprits = ahead.clone();
        if self.effect == Effect::Breaks && ahead.len() > 1 {
            let innocent = self.done_by_the_victim_too(&ahead).await;
            culprits.retain(|unit| !innocent.contains(unit));
        }
        // No run can tell apart the tests of a class that only runs whole, so they share the blame.
        let with_its_group = |unit| suite.indivisible_group(unit).map_or(vec![unit], |it| suite.members(it).to_vec());
        let culprits = culprits.into_iter().flat_map(with_its_group).unique().collect();
        let mut ahead = suite.legal(&[ahead, vec![self.test.unit]].concat());
        ahead.retain(|unit| !alone.contains(unit));
        Witness { effect: self.effect, ahead, culprits, test: self.test.clone() }
    }

    /// A test is not to blame for what the victim does as well, such as loading data that a culprit then spoils.
    async fn done_by_the_victim_too(&self, ahead: &[UnitId]) -> HashSet<UnitId> {
        let (cx, alone) = (self.cx, self.cx.suite.legal(&[self.test.unit]));
        let standing_in = (0..ahead.len() - 1).map(|place| {
            let rest = cx.suite.legal(&[&ahead[place + 1..], &alone].concat());
            [cx.suite.legal(&ahead[..place]), alone.clone(), rest].concat()
        });
        let fails_last = async |order| {
            let sample = cx.queue.run(cx.trial(Purpose::Shrink, Mode::Fast, order)).await;
            let last = sample.steps.iter().rfind(|step| step.test.overlaps(self.test));
            last.is_some_and(|step| step.outcome.failure().is_some())
        };
        let mut fails = join_all(standing_in.chain([alone.repeat(2)]).map(fails_last)).await;
        let spoils_itself = fails.pop() == Some(true);
        ahead.iter().zip(fails).filter(|(_, fails)| *fails && !spoils_itself).map(|(unit, _)| *unit).collect()
    }

    async fn first_with_effect(&self, guesses: Vec<Order>) -> Option<Order> {
        first_that_holds(guesses, self.cx.queue.width, &async |ahead| self.has_effect(ahead).await).await
    }

    async fn has_effect(&self, ahead: Order) -> bool {
        self.effect.shows_in(self.cx.recall_or_run(self.trial(Mode::Fast, &ahead)).await.outcome(self.test))
    }

    fn trial(&self, mode: Mode, ahead: &[UnitId]) -> Trial {
        let others = ahead.iter().copied().filter(|unit| *unit != self.test.unit);
        let trial =
            self.cx.trial(Purpose::Shrink, mode, self.cx.suite.legal(&others.chain([self.test.unit]).collect_vec()));
        if self.needs_quiet { trial.alone() } else { trial }
    }
}
