//! With many causes, those that have nothing in common share JVMs. Whatever is in doubt there is then tried alone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use flaky_core::run::{Mode, Purpose, Sample, Setup, Trial};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::Search;
use super::attempt::Attempt;
use super::choose::Layer;
use crate::repair::judge::{Basis, Standing, State};
use crate::tuning::repair::MANY_CAUSES;

impl Search<'_> {
    /// Chooses the first candidate of each cause, if it is no guess and nothing speaks against it in a shared run.
    pub(super) fn choose_together(&mut self, attempts: &mut [Attempt]) -> Result<()> {
        // A run with holds is slow, and the proof pools those of all causes.
        let are_many = attempts.len() > MANY_CAUSES;
        let is_pooled = |attempt: &Attempt| are_many || !attempt.held.is_empty();
        if !attempts.iter().any(is_pooled) {
            return Ok(());
        }
        for attempt in attempts.iter_mut().filter(|it| is_pooled(it) && it.control.is_some() && !it.screened) {
            let is_sure = attempt.untried.front().is_some_and(|first| {
                !first.is_guess
                    && first.basis != Basis::Shield
                    && attempt.accepts(&attempt.judge(first, None, &State::NotAtStake))
            });
            attempt.chosen = is_sure.then(|| attempt.untried.pop_front()).flatten();
        }
        let Some(classes) = self.stack_up(attempts)? else { return Ok(()) };
        let mut leaks = attempts.iter_mut().filter(|attempt| attempt.chosen.is_some() && attempt.is_leak).collect_vec();
        let mut cleared = HashSet::new();
        for (place, sample) in self.run_pooled(&leaks.iter().map(|attempt| &**attempt).collect_vec(), &classes)? {
            let attempt = &*leaks[place];
            let candidate = attempt.chosen.as_ref().context("only chosen candidates are pooled")?;
            let is_clear = self.with_case(attempt.cause, |case, _| {
                let objection = attempt.witnesses[0].objection(&case.suite, &sample);
                let state = attempt.state_in(case, &attempt.witnesses[0], &sample);
                Ok(state == State::Restored
                    && attempt.judge(candidate, objection.as_deref(), &state) == Standing::Verified)
            })?;
            cleared.extend(is_clear.then_some(place));
        }
        for (place, attempt) in leaks.iter_mut().enumerate() {
            attempt.restores = cleared.contains(&place);
            if !attempt.restores {
                attempt.release();
            }
        }
        Ok(())
    }

    /// The classes with all the chosen candidates. Those that do not fit, do not compile or may not run are sent back.
    fn stack_up(&mut self, attempts: &mut [Attempt]) -> Result<Option<PathBuf>> {
        let mut stack: Vec<Layer> = Vec::new();
        for (index, attempt) in attempts.iter_mut().enumerate() {
            let base = stack.last().map_or(&self.workspace, |layer| &layer.workspace);
            match attempt.chosen.as_ref().and_then(|candidate| candidate.applied_to(base).ok()) {
                Some(workspace) => stack.push(Layer { attempt: index, workspace }),
                None => attempt.release(),
            }
        }
        if stack.is_empty() {
            return Ok(None);
        }
        let Some(classes) = self.compile(attempts, &stack)? else { return self.stack_up(attempts) };
        let base = self.accepted_classes()?;
        if self.hazard(&stack.iter().map(|layer| &attempts[layer.attempt]).collect_vec(), &base, &classes)?.is_some() {
            stack.iter().for_each(|layer| attempts[layer.attempt].release());
            return Ok(None);
        }
        Ok(Some(classes))
    }

    /// Runs the first witnesses of leaks that share no test and no state back to back, with the probe. Returns the
    /// place of each attempt that took part, and its sample.
    pub(super) fn run_pooled(&mut self, attempts: &[&Attempt], classes: &Path) -> Result<Vec<(usize, Arc<Sample>)>> {
        let mut samples = Vec::new();
        for (execution, scheduler) in self.schedulers.iter_mut().filter(|_| attempts.len() > MANY_CAUSES / 2) {
            let (mut order, mut states, mut places) = (Order::new(), HashSet::new(), Vec::new());
            for (place, attempt) in attempts.iter().enumerate() {
                let (cause, witness) = (&self.report.causes[attempt.cause], &attempt.witnesses[0]);
                let fits = attempt.is_leak && cause.execution == *execution && witness.can_share_a_jvm();
                let is_apart = !cause.state.is_empty()
                    && !cause.state.iter().any(|state| states.contains(state))
                    && !witness.order.iter().any(|unit| order.contains(unit));
                if fits && is_apart && witness.with_all_culprits(&scheduler.suite).is_none() {
                    order.extend(&witness.order);
                    states.extend(&cause.state);
                    places.push(place);
                }
            }
            if places.len() > 1 {
                let sample = scheduler.run(Trial::new(Purpose::Patch, Mode::Probed, Setup::from(order).on(classes)))?;
                samples.extend(places.into_iter().map(|place| (place, Arc::clone(&sample))));
            }
        }
        Ok(samples)
    }
}
