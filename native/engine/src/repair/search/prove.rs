//! The faithful checks, run on all the chosen candidates together. A check that fails sends one of them back.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flaky_core::run::{Mode, Test};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::Search;
use super::attempt::Attempt;
use super::choose::Layer;
use crate::console::{count, short};
use crate::repair::proof::{self, Fault, Guard, Replayed};
use crate::report::Verdict;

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
        for execution in &self.session.request.executions {
            if !self.holds_in(&execution.id, attempts, stack, (&unpatched, &classes))?
                || !self.holds_at_once(&execution.id, attempts, stack, &classes)?
            {
                return Ok(false);
            }
        }
        Ok(true)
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

    fn holds_in(
        &mut self,
        execution: &str,
        attempts: &mut [Attempt],
        stack: &[Layer],
        classes: (&Path, &Path),
    ) -> Result<bool> {
        let is_own = |at: &usize| self.report.causes[attempts[*at].cause].execution == execution;
        let own = stack.iter().map(|layer| layer.attempt).filter(is_own);
        let (own, held): (Vec<_>, Vec<_>) = own.partition(|at| attempts[*at].held.is_empty());
        let top = &stack.last().context("there is something to prove")?.workspace;
        let waits = held.iter().map(|at| Some((&attempts[*at], attempts[*at].chosen.as_ref()?)));
        let waits = waits.collect::<Option<Vec<_>>>().context("each layer has a candidate")?;
        let objections = self.objections_when_late(&waits, (top, classes.1), Mode::Faithful)?;
        if objections.iter().any(Option::is_some) {
            for (at, shortfall) in held.into_iter().zip(objections).filter_map(|(at, it)| Some((at, it?))) {
                let attempt = &mut attempts[at];
                attempt.untried.extend(attempt.chosen.iter().filter_map(|chosen| shortfall.leaves(chosen)));
                attempt.withdraw(&shortfall.why);
            }
            return Ok(false);
        }
        let patches: Vec<_> = own.iter().map(|at| self.replayed(&attempts[*at])).try_collect()?;
        let guards = self.guards(execution, attempts, stack)?;
        let scheduler = self.schedulers.get_mut(execution).context("every execution has a scheduler")?;
        match proof::prove(scheduler, &patches, &guards, classes, |sample| self.last_runs.note(sample))? {
            None => return Ok(true),
            Some(Fault::NotCured(objections)) => {
                for (at, (witness, why)) in own.into_iter().zip(objections).filter_map(|(at, it)| Some((at, it?))) {
                    attempts[at].screen_on(witness);
                    attempts[at].withdraw(&why);
                }
            }
            Some(Fault::Breaks(guard, broken)) => {
                let Guard { order, occasion, .. } = &guards[guard];
                let layer = self.first_at_fault(stack, |search, classes| {
                    let Some(classes) = classes else { return Ok(true) };
                    Ok(proof::failures(search.scheduler(execution)?, order, &classes)?.contains(&broken))
                })?;
                attempts[layer.attempt].withdraw(&format!("it breaks {} {occasion}", short(&broken)));
            }
        }
        Ok(false)
    }

    fn replayed<'w>(&mut self, attempt: &'w Attempt) -> Result<Replayed<'w>> {
        let is_needed = attempt.failed_faithfully && attempt.controlled_on == Some(self.workspace.hash());
        self.with_case(attempt.cause, |case, _| {
            Ok(Replayed {
                witnesses: &attempt.witnesses,
                decisive: attempt.decisive,
                is_needed,
                may_chain: attempt.may_chain(),
                tests: case.findings().filter_map(|finding| Test::find(&case.suite, &finding.id)).collect(),
                disturbances: attempt.cures.map(|cures| cures.disturbances(case)).transpose()?.unwrap_or_default(),
                answers: attempt.cures.map(|cures| cures.answers(case)).unwrap_or_default(),
            })
        })
    }

    /// Each touched class alone, the orders in which a brittle test passes, and the whole suite.
    fn guards(&self, execution: &str, attempts: &[Attempt], stack: &[Layer]) -> Result<Vec<Guard>> {
        let (suite, code) =
            (&self.schedulers[execution].suite, crate::state::code(self.session.execution(execution)?)?);
        let (coverage, whole_suite) = (&self.report.coverage, suite.build_order());
        let guard = |order, occasion| Guard {
            order,
            occasion,
            failing: coverage.skipped_in_build_order.iter().cloned().collect(),
        };
        let mut guards = Vec::new();
        let mut below = &self.workspace;
        for layer in stack {
            let touched = layer.workspace.since(std::mem::replace(&mut below, &layer.workspace))?;
            let attempt = &attempts[layer.attempt];
            if self.report.causes[attempt.cause].execution != execution {
                continue;
            }
            // The class that the build runs first is alone there too.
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
                    .map(|order| guard(order.clone(), "when its class runs alone")),
            );
        }
        let mended = stack
            .iter()
            .map(|layer| attempts[layer.attempt].cause)
            .chain(self.patches.iter().flat_map(|patch| patch.causes.clone()));
        let mended: HashSet<_> = mended.map(|cause| &self.report.causes[cause].id).collect();
        let brittle = self.report.tests.iter().filter(|finding| finding.verdict == Verdict::Brittle);
        let unmended = brittle.filter(|finding| !finding.causes.iter().any(|id| mended.contains(id)));
        let passing = unmended.flat_map(|finding| finding.passing_run).map(|run| &self.report.orders[run]);
        let passing = passing.filter(|recorded| recorded.execution == execution);
        guards.extend(passing.map(|recorded| guard(recorded.units(suite), "which relies on what is left behind")));
        let mut whole = guard(whole_suite, "in the build's own order");
        whole.failing.extend(coverage.failing_in_build_order.iter().cloned());
        let guards = guards.into_iter().chain([whole]).filter(|guard| !guard.order.is_empty());
        Ok(guards.unique_by(|guard| guard.order.clone()).collect())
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
