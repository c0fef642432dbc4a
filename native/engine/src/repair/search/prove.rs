//! The faithful checks, run on all the chosen candidates together. A check that fails sends one of them back.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flaky_core::run::Test;
use flaky_core::suite::Order;
use itertools::Itertools;

use super::Search;
use super::attempt::Attempt;
use super::choose::Layer;
use crate::console::{count, short};
use crate::repair::proof::{self, Replayed};
use crate::report::Verdict;

/// An order that must be no worse with the patches than without.
struct Guard {
    execution: String,
    order: Order,
    /// The tests that fail in it anyway.
    failing: Vec<String>,
    occasion: &'static str,
}

impl Search<'_> {
    pub(super) fn prove(&mut self, attempts: &mut [Attempt], stack: &[Layer]) -> Result<bool> {
        self.session.console.info(format!("Verifying {}", count(stack.len(), "repair")));
        let top = &stack.last().context("there is something to prove")?.workspace;
        let Some(classes) = self.compile(attempts, stack)? else { return Ok(false) };
        if let Some(why) = self.compiler.objection_of_users(top)? {
            let mut layers = stack.iter().map(|layer| Ok((layer, self.compiler.objection_of_users(&layer.workspace)?)));
            let first = layers.find(|found: &Result<_>| !matches!(found, Ok((_, None))));
            attempts[first.context("the top layer is at fault")??.0.attempt].withdraw(&why);
            return Ok(false);
        }
        let unpatched = self.accepted_classes()?;
        Ok(self.cures_all(attempts, &unpatched, &classes)?
            && self.breaks_nothing(attempts, stack, &unpatched, &classes)?)
    }

    /// The classes with the whole stack. Where there are none, the first candidate that does not compile is sent back.
    pub(super) fn compile(&mut self, attempts: &mut [Attempt], stack: &[Layer]) -> Result<Option<PathBuf>> {
        let Some(top) = stack.last() else { return self.accepted_classes().map(Some) };
        match self.compiler.classes(&top.workspace)? {
            Ok(classes) => Ok(Some(classes)),
            Err(why) => {
                let layer = self.first_at_fault(stack, |_, classes| Ok(classes.is_none()))?;
                attempts[layer.attempt].withdraw(&why);
                Ok(None)
            }
        }
    }

    fn cures_all(&mut self, attempts: &mut [Attempt], unpatched: &Path, classes: &Path) -> Result<bool> {
        let mut cured = true;
        for (execution, scheduler) in &mut self.schedulers {
            let is_own =
                |it: &&mut Attempt| it.chosen.is_some() && self.report.causes[it.cause].execution == *execution;
            let mut own = attempts.iter_mut().filter(is_own).collect_vec();
            let patches =
                own.iter().map(|it| Replayed { witnesses: &it.witnesses, decisive: it.decisive }).collect_vec();
            let objections = proof::replay(scheduler, &patches, (unpatched, classes), |it| self.last_runs.note(it))?;
            for (attempt, (witness, why)) in own.iter_mut().zip(objections).filter_map(|(it, why)| Some((it, why?))) {
                attempt.screen_on(witness);
                attempt.withdraw(&why);
                cured = false;
            }
        }
        for attempt in attempts.iter_mut().filter(|attempt| attempt.chosen.is_some()) {
            let Some(cures) = attempt.cures.filter(|_| cured) else { continue };
            let objection = self.with_case(attempt.cause, |case, scheduler| {
                let tests = case.findings().filter_map(|finding| Test::find(&case.suite, &finding.id)).collect_vec();
                proof::holds_under(scheduler, &tests, &cures.disturbances(case)?, classes)
            })?;
            if let Some(why) = objection {
                attempt.withdraw(&why);
                cured = false;
            }
        }
        Ok(cured)
    }

    fn breaks_nothing(
        &mut self,
        attempts: &mut [Attempt],
        stack: &[Layer],
        unpatched: &Path,
        classes: &Path,
    ) -> Result<bool> {
        let all = self.guards(attempts, stack)?;
        for execution in all.iter().map(|guard| &guard.execution).unique() {
            let guards = all.iter().filter(|guard| guard.execution == *execution).collect_vec();
            let skipped = &self.report.coverage.skipped_in_build_order;
            let orders =
                guards.iter().map(|it| (&it.order, it.failing.iter().chain(skipped).map(String::as_str).collect()));
            let scheduler = self.schedulers.get_mut(execution).context("every execution has a scheduler")?;
            let found = proof::regression(scheduler, &orders.collect_vec(), (unpatched, classes), |it| {
                self.last_runs.note(it)
            })?;
            let Some((Guard { order, occasion, .. }, broken)) = found.map(|(at, name)| (guards[at], name)) else {
                continue;
            };
            let layer = self.first_at_fault(stack, |search, classes| {
                let scheduler = search.schedulers.get_mut(execution).context("every execution has a scheduler")?;
                classes.map_or(Ok(true), |classes| Ok(proof::failures(scheduler, order, &classes)?.contains(&broken)))
            })?;
            attempts[layer.attempt].withdraw(&format!("it breaks {} {occasion}", short(&broken)));
            return Ok(false);
        }
        Ok(true)
    }

    /// Each touched class alone, the orders in which a brittle test passes, and the whole suite.
    fn guards(&self, attempts: &[Attempt], stack: &[Layer]) -> Result<Vec<Guard>> {
        let mut guards = Vec::new();
        let mut below = &self.workspace;
        for layer in stack {
            let touched = layer.workspace.since(std::mem::replace(&mut below, &layer.workspace))?;
            let attempt = &attempts[layer.attempt];
            let execution = &self.report.causes[attempt.cause].execution;
            let (suite, code) =
                (&self.schedulers[execution].suite, crate::state::code(self.session.execution(execution)?)?);
            // The class that the build runs first is alone there too.
            let whole_suite = suite.build_order();
            let is_touched = |order: &&Order| {
                let classes = order.iter().map(|unit| &suite.unit(*unit).class).unique();
                let mut files = classes
                    .flat_map(|class| code.index.ancestry(class))
                    .flat_map(|class| below.sources.path(&class.name));
                !whole_suite.starts_with(order)
                    && files.any(|file| touched.iter().any(|difference| difference.path == file))
            };
            guards.extend(
                attempt
                    .classes
                    .iter()
                    .filter(is_touched)
                    .map(|order| Guard::new(execution, order.clone(), "when its class runs alone")),
            );
        }
        let mended = stack
            .iter()
            .map(|layer| attempts[layer.attempt].cause)
            .chain(self.patches.iter().flat_map(|patch| patch.causes.clone()));
        let mended: HashSet<_> = mended.map(|cause| &self.report.causes[cause].id).collect();
        let brittle = self.report.tests.iter().filter(|finding| finding.verdict == Verdict::Brittle);
        for run in brittle
            .filter(|finding| !finding.causes.iter().any(|id| mended.contains(id)))
            .flat_map(|finding| finding.passing_run)
        {
            let recorded = &self.report.orders[run];
            let suite = &self.schedulers.get(&recorded.execution).context("every execution has a scheduler")?.suite;
            let order = recorded.units(suite);
            guards.push(Guard::new(&recorded.execution, order, "which relies on what is left behind"));
        }
        for (execution, scheduler) in &self.schedulers {
            let failing = self.report.coverage.failing_in_build_order.clone();
            guards.push(Guard {
                failing,
                ..Guard::new(execution, scheduler.suite.build_order(), "in the build's own order")
            });
        }
        let guards = guards.into_iter().filter(|guard| !guard.order.is_empty());
        Ok(guards.unique_by(|guard| (guard.execution.clone(), guard.order.clone())).collect())
    }

    /// Bisects the stack, whose top is known to be at fault. `is_at_fault` gets no classes where there is a compile error.
    fn first_at_fault<'s>(
        &mut self,
        stack: &'s [Layer],
        mut is_at_fault: impl FnMut(&mut Self, Option<PathBuf>) -> Result<bool>,
    ) -> Result<&'s Layer> {
        let (mut low, mut high) = (0, stack.len() - 1);
        while low < high {
            let middle = low.midpoint(high);
            let classes = self.compiler.classes(&stack[middle].workspace)?.ok();
            (low, high) = if is_at_fault(self, classes)? { (low, middle) } else { (middle + 1, high) };
        }
        Ok(&stack[low])
    }
}

impl Guard {
    fn new(execution: &str, order: Order, occasion: &'static str) -> Self {
        Self { execution: execution.to_owned(), order, failing: Vec::new(), occasion }
    }
}
