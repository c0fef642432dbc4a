//! Picks a candidate for each cause, with as few cheap runs as will do.

use std::collections::HashSet;

use anyhow::Result;

use super::Search;
use super::attempt::{Attempt, Stage};
use super::trial::Trial;
use crate::repair::copy::Built;
use crate::repair::judge::{Standing, State};
use crate::repair::{Candidate, Workspace};
use crate::tuning::repair::{EXTRA_RUNS, MAX_DOUBTFUL_RUNS, MAX_RUNS, MAX_SHRINKING_RUNS};

const RELY: &str = "Rely on an earlier patch";

/// A chosen candidate, on top of all those before it.
pub struct Layer {
    pub attempt: usize,
    pub workspace: Workspace,
}

impl Search<'_> {
    pub(super) fn choose(&mut self, attempts: &mut [Attempt]) -> Result<Vec<Layer>> {
        let mut stack: Vec<Layer> = Vec::new();
        for index in 0..attempts.len() {
            let attempt = &mut attempts[index];
            let base = stack.last().map_or(&self.workspace, |layer| &layer.workspace).clone();
            if attempt.control.is_none() {
                continue;
            }
            let kept = attempt.chosen.as_ref().and_then(|candidate| candidate.applied_to(&base).ok());
            let is_patched = |workspace: &Workspace| -> Result<bool> {
                Ok(!workspace.since(&base)?.is_empty() || self.is_touched(attempt, &base)?)
            };
            let workspace = match kept {
                Some(workspace) if is_patched(&workspace)? => Some(workspace),
                _ => {
                    attempt.withdraw("it no longer fits the patches before it");
                    // A compile error in a candidate that was not screened must not be blamed on the next one, or mended by it.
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
            if !attempt.witnesses[0].is_for_one_test() {
                attempt.untried.push_front(Candidate::new(RELY, |_| Ok(())));
            }
            seen.clear();
        }
        let most_runs = if attempt.admits_doubt && attempt.is_leak { MAX_DOUBTFUL_RUNS } else { MAX_RUNS };
        let (mut best, mut limit): (Option<(Built, Trial)>, _) = (None, most_runs + EXTRA_RUNS);
        'runs: while attempt.runs < limit {
            if attempt.runs >= most_runs {
                attempt.untried.retain(|candidate| candidate.note.is_some());
            }
            let batch = self.next_batch(attempt, base, &mut seen)?;
            if batch.is_empty() {
                break;
            }
            let trials = self.try_out(attempt, &batch)?;
            attempt.runs += batch.len();
            let mut results = batch.into_iter().zip(trials);
            while let Some((built, trial)) = results.next() {
                match &trial.standing {
                    Standing::Refused(why) if trial.state == State::NotAtStake => {
                        if let Some(state) = &trial.to_no_avail {
                            attempt.drop_other_places(&built.candidate, state);
                        }
                        attempt.note_rejection(Stage::Screen, &built.candidate, why);
                    }
                    Standing::Refused(why) => {
                        attempt.note_rejection(Stage::State, &built.candidate, why);
                        attempt.drop_all_like(&built.candidate);
                    }
                    standing if !attempt.accepts(standing) && built.candidate.summary == RELY => {}
                    standing if !attempt.accepts(standing) => attempt.put_off(built.candidate),
                    // A cure with a caveat, such as reflection, is no improvement.
                    _ if best.is_some() && (trial.rank() > 0 || built.candidate.note.is_some()) => {}
                    _ if trial.rank() == 1 => (best, limit) = (Some((built, trial)), attempt.runs + EXTRA_RUNS),
                    _ => {
                        let spare = results.chain(best.replace((built, trial)));
                        spare.rev().for_each(|(built, _)| attempt.untried.push_front(built.candidate));
                        break 'runs;
                    }
                }
            }
        }
        let Some(best) = best else { return Ok(None) };
        let (Built { candidate, workspace, .. }, trial) = self.shrink(attempt, best, base)?;
        attempt.restores = trial.state == State::Restored;
        let candidate = candidate.with_its_cost(trial.micros);
        attempt.chosen = Some(match trial.standing {
            Standing::Suggested(why) => candidate.suggested(why),
            // It would be applied without the patches below it.
            _ if attempt.admits_doubt => candidate.suggested("it was checked only together with suggested patches"),
            _ => candidate,
        });
        Ok(Some(workspace))
    }

    /// The first candidate is usually right, so it runs alone.
    fn next_batch(
        &mut self,
        attempt: &mut Attempt,
        base: &Workspace,
        seen: &mut HashSet<blake3::Hash>,
    ) -> Result<Vec<Built>> {
        let is_first = attempt.runs == 0 && attempt.untried.front().is_some_and(|first| first.summary != RELY);
        let width = if is_first { 1 } else { self.with_case(attempt.cause, |_, scheduler| Ok(scheduler.width()))? };
        let mut batch = Vec::new();
        while batch.len() < width
            && let Some(candidate) = attempt.untried.pop_front()
        {
            match self.build(attempt, &candidate, base)? {
                Ok(built) => batch.extend(seen.insert(built.workspace.hash()).then_some(built)),
                Err((stage, why)) => {
                    attempt.note_rejection(stage, &candidate, &why);
                    if stage == Stage::Safety {
                        attempt.drop_all_like(&candidate);
                    }
                }
            }
        }
        Ok(batch)
    }

    /// Each step resumes where the last one succeeded, so a candidate of n statements takes n runs.
    fn shrink(&mut self, attempt: &mut Attempt, mut best: (Built, Trial), base: &Workspace) -> Result<(Built, Trial)> {
        let mut needed = 0;
        for _ in 0..MAX_SHRINKING_RUNS {
            let Some(simpler) = best.0.candidate.simpler().into_iter().nth(needed) else { break };
            let Ok(built) = self.build(attempt, &simpler, base)? else {
                needed += 1;
                continue;
            };
            let trial = self.try_out(attempt, std::slice::from_ref(&built))?.remove(0);
            // A part of a fixture is no longer the project's own, so it must do as well before the probe.
            if trial.rank() <= best.1.rank() && (trial.state == best.1.state || trial.state == State::Restored) {
                best = (built, trial);
            } else {
                needed += 1;
            }
        }
        Ok(best)
    }
}
