//! Picks a candidate for each cause, with as few cheap runs as will do.

use std::collections::HashSet;

use anyhow::Result;
use flaky_core::run::Mode;
use itertools::Itertools;

use super::Search;
use super::attempt::{Attempt, Stage};
use crate::repair::copy::Built;
use crate::repair::proof::leaves_state_changed;
use crate::repair::{Candidate, Workspace};

/// With more causes than this, first candidates that are no guesses go straight to the proof, where they share runs.
const MANY_CAUSES: usize = 8;
/// How many candidates of one cause are run before it is given up.
const MAX_RUNS: usize = 20;
/// How many more are run once one cures the victim but leaves the state changed.
const RUNS_FOR_A_BETTER_ONE: usize = 4;
const MAX_SHRINKING_RUNS: usize = 16;

/// A chosen candidate, on top of all those before it.
pub struct Layer {
    pub attempt: usize,
    pub workspace: Workspace,
}

enum Screening {
    Cured,
    /// The victim passes, but the state is not as it was.
    Masked,
    Failed(String),
}

impl Search<'_> {
    pub(super) fn choose(&mut self, attempts: &mut [Attempt]) -> Result<Vec<Layer>> {
        self.session.meter.enter("choosing patches");
        let on_trust = attempts.len() > MANY_CAUSES;
        let mut stack: Vec<Layer> = Vec::new();
        for index in 0..attempts.len() {
            let attempt = &mut attempts[index];
            let base = stack.last().map_or(&self.workspace, |layer| &layer.workspace).clone();
            let is_sure = attempt.untried.front().is_some_and(|candidate| !candidate.is_guess);
            if on_trust && is_sure && !attempt.screened && attempt.chosen.is_none() {
                attempt.chosen = attempt.untried.pop_front();
            }
            let kept = attempt.chosen.as_ref().and_then(|candidate| candidate.applied_to(&base).ok());
            let is_patched = |workspace: &Workspace| -> Result<bool> {
                Ok(!workspace.since(&base)?.is_empty() || self.is_touched(attempt, &base)?)
            };
            let workspace = match kept {
                Some(workspace) if is_patched(&workspace)? => Some(workspace),
                _ => {
                    attempt.withdraw("it no longer fits the patches before it");
                    // A compile error in a candidate taken on trust must not be blamed on the next one, or mended by it.
                    if self.compile(attempts, &stack)?.is_none() {
                        return self.choose(attempts);
                    }
                    self.screen(&mut attempts[index], &base)?
                }
            };
            stack.extend(workspace.map(|workspace| Layer { attempt: index, workspace }));
        }
        Ok(stack)
    }

    fn is_touched(&self, attempt: &Attempt, workspace: &Workspace) -> Result<bool> {
        Ok(attempt.shares_a_file(&workspace.since(&Workspace::new(workspace.sources.clone()))?))
    }

    fn screen(&mut self, attempt: &mut Attempt, base: &Workspace) -> Result<Option<Workspace>> {
        attempt.screened = true;
        let mut seen = HashSet::from([base.hash()]);
        if attempt.runs == 0 && !attempt.witnesses.is_empty() && self.is_touched(attempt, base)? {
            attempt.untried.push_front(Candidate::new("Rely on an earlier patch", |_| Ok(())));
            seen.clear();
        }
        let (mut best, mut limit) = (None, MAX_RUNS);
        let mut is_masked = true;
        'runs: while attempt.runs < limit {
            let batch = self.next_batch(attempt, base, &mut seen)?;
            if batch.is_empty() {
                break;
            }
            let screenings = self.try_out(attempt, &batch)?;
            attempt.runs += batch.len();
            let mut results = batch.into_iter().zip(screenings);
            while let Some((built, screening)) = results.next() {
                match screening {
                    Screening::Failed(why) => attempt.note_rejection(Stage::Screen, &built.candidate, &why),
                    Screening::Masked if best.is_some() => {}
                    // A cure with a caveat, such as reflection, is no improvement.
                    Screening::Cured if best.is_some() && built.candidate.note.is_some() => {}
                    Screening::Masked => (best, limit) = (Some(built), attempt.runs + RUNS_FOR_A_BETTER_ONE),
                    Screening::Cured => {
                        let spare = results.map(|(built, _)| built).chain(best.replace(built));
                        spare.rev().for_each(|built| attempt.untried.push_front(built.candidate));
                        is_masked = false;
                        break 'runs;
                    }
                }
            }
        }
        let Some(best) = best else { return Ok(None) };
        let best = self.shrink(attempt, best, is_masked, base)?;
        attempt.chosen = Some(best.candidate);
        Ok(Some(best.workspace))
    }

    /// The first candidate is usually right, so it runs alone.
    fn next_batch(
        &mut self,
        attempt: &mut Attempt,
        base: &Workspace,
        seen: &mut HashSet<blake3::Hash>,
    ) -> Result<Vec<Built>> {
        let width =
            if attempt.runs == 0 { 1 } else { self.with_case(attempt.cause, |_, lab| Ok(lab.executor.width()))? };
        let mut batch = Vec::new();
        while batch.len() < width
            && let Some(candidate) = attempt.untried.pop_front()
        {
            match self.compiler.build(candidate.clone(), base)? {
                Ok(built) => batch.extend(seen.insert(built.workspace.hash()).then_some(built)),
                Err(why) => attempt.note_rejection(Stage::Compile, &candidate, &why),
            }
        }
        Ok(batch)
    }

    fn try_out(&mut self, attempt: &Attempt, batch: &[Built]) -> Result<Vec<Screening>> {
        let witnesses = &attempt.witnesses[..attempt.decisive];
        self.with_case(attempt.cause, |case, lab| {
            let probed = |built: &Built| built.candidate.restores && !case.cause.state.is_empty();
            let mode = |built: &Built| if probed(built) { Mode::Probed } else { Mode::Fast };
            let runs = batch.iter().cartesian_product(witnesses);
            let samples =
                lab.run_all(runs.map(|(built, witness)| witness.run(mode(built), &built.classes)).collect())?;
            let screenings = batch.iter().zip(samples.chunks(witnesses.len())).map(|(built, samples)| {
                let mut shown = witnesses.iter().zip(samples);
                let objection = shown.find_map(|(witness, sample)| witness.objection(&case.suite, sample));
                let masked = probed(built) && leaves_state_changed(case.cause, &witnesses[0], &samples[0]);
                tracing::info!(objection, masked, "{}: {}", case.cause.id, built.candidate.summary);
                objection.map_or(if masked { Screening::Masked } else { Screening::Cured }, Screening::Failed)
            });
            Ok(screenings.collect())
        })
    }

    /// Each step resumes where the last one succeeded, so a candidate of n statements takes n runs.
    fn shrink(&mut self, attempt: &Attempt, mut best: Built, is_masked: bool, base: &Workspace) -> Result<Built> {
        let mut needed = 0;
        for _ in 0..MAX_SHRINKING_RUNS {
            let Some(simpler) = best.candidate.simpler().into_iter().nth(needed) else { break };
            let Ok(built) = self.compiler.build(simpler, base)? else {
                needed += 1;
                continue;
            };
            match self.try_out(attempt, std::slice::from_ref(&built))?[0] {
                Screening::Cured => best = built,
                Screening::Masked if is_masked => best = built,
                _ => needed += 1,
            }
        }
        Ok(best)
    }
}
