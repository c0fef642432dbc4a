//! Compiles a candidate, runs it if it may run, and puts what that showed to the judge.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Mode, Sample};
use itertools::Itertools;

use super::Search;
use super::attempt::{Attempt, Stage};
use crate::repair::copy::Built;
use crate::repair::judge::{Standing, State};
use crate::repair::{Basis, Candidate, Workspace};

pub struct Trial {
    pub standing: Standing,
    pub state: State,
    /// The state that a cure of a leak left, if the culprits pass and the victims fail just as they did without it.
    pub to_no_avail: Option<State>,
    /// Of the last test of the witness.
    pub micros: u64,
}

impl Trial {
    /// Lower is better. The project's own cleanup may leave another value, but a cure that does not is preferred.
    pub fn rank(&self) -> u8 {
        match (&self.standing, &self.state) {
            (Standing::Verified, State::Moved(_)) => 1,
            (Standing::Verified, _) => 0,
            (Standing::Suggested(_), _) => 2,
            (Standing::Refused(_), _) => 3,
        }
    }
}

impl Search<'_> {
    /// The candidate's classes, or how far it got and why it is not run.
    pub(super) fn build(
        &mut self,
        attempt: &Attempt,
        candidate: &Candidate,
        base: &Workspace,
    ) -> Result<Result<Built, (Stage, String)>> {
        if let Standing::Refused(why) = attempt.judge(candidate, None, &State::NotAtStake) {
            return Ok(Err((Stage::Place, why)));
        }
        let built = match self.compiler.build(candidate.clone(), base)? {
            Ok(built) => built,
            Err(why) => return Ok(Err((Stage::Compile, why))),
        };
        let base = self.compiler.classes(base)?.map_err(anyhow::Error::msg)?;
        Ok(self.hazard(&[attempt], &base, &built.classes)?.map_or(Ok(built), |why| Err((Stage::Safety, why))))
    }

    /// Why the patches of these attempts must not run. Only cures for shared state call the project's code.
    pub(super) fn hazard(&mut self, attempts: &[&Attempt], base: &Path, classes: &Path) -> Result<Option<String>> {
        let Some(first) = attempts.iter().find(|attempt| attempt.is_about_state) else { return Ok(None) };
        let causes = attempts.iter().map(|attempt| &self.report.causes[attempt.cause]);
        let states = causes.flat_map(|cause| cause.states()).collect_vec();
        self.with_case(first.cause, |case, _| case.exercised.hazard(&case.code.index, &states, base, classes))
    }

    pub(super) fn try_out(&mut self, attempt: &mut Attempt, batch: &[Built]) -> Result<Vec<Trial>> {
        if !attempt.held.is_empty() {
            return batch.iter().map(|built| self.try_with_holds(attempt, built)).collect();
        }
        let mode = if attempt.is_leak { Mode::Probed } else { Mode::Fast };
        let witnesses = attempt.witnesses[..attempt.decisive].to_vec();
        let runs = batch.iter().cartesian_product(&witnesses).map(|(built, witness)| witness.run(mode, &built.classes));
        let (suite, mut samples) = self.with_case(attempt.cause, |case, scheduler| {
            // A lone candidate is likely to work, and leaves a JVM free for the run that it then needs.
            let is_lone = attempt.is_leak && batch.len() * witnesses.len() == 1 && scheduler.width() > 1;
            let all = witnesses[0].with_all_culprits(&case.suite).filter(|_| is_lone);
            let runs = runs.chain(all.map(|all| all.run(mode, &batch[0].classes)));
            Ok((case.suite.clone(), scheduler.run_all(runs)?))
        })?;
        let of_all_culprits = samples.split_off(batch.len() * witnesses.len()).pop();
        let mut trials = Vec::new();
        for (built, samples) in batch.iter().zip(samples.chunks(witnesses.len())) {
            let objection = witnesses.iter().zip(samples).find_map(|(witness, it)| witness.objection(&suite, it));
            let (mut state, mut to_no_avail) = (State::NotAtStake, None);
            if attempt.is_leak && objection.is_none() {
                state = self.state_after(attempt, built, &samples[0], of_all_culprits.clone())?;
            } else if attempt.is_leak && witnesses[0].is_as_recorded(&samples[0]) {
                let left =
                    self.with_case(attempt.cause, |case, _| Ok(attempt.state_in(case, &witnesses[0], &samples[0])));
                to_no_avail = Some(left?);
            }
            let standing = attempt.judge(&built.candidate, objection.as_deref(), &state);
            tracing::info!(?standing, ?state, ?to_no_avail, "{}", built.candidate.summary);
            let micros = samples[0].steps.last().map_or(0, |step| step.micros);
            trials.push(Trial { standing, state, to_no_avail, micros });
        }
        Ok(trials)
    }

    fn try_with_holds(&mut self, attempt: &mut Attempt, built: &Built) -> Result<Trial> {
        let files = (&built.workspace, &*built.classes);
        let objection = self.objections_when_late(&[(attempt, &built.candidate)], files, Mode::Fast)?.remove(0);
        attempt.untried.extend(objection.iter().filter_map(|it| it.leaves(&built.candidate)));
        let standing = attempt.judge(&built.candidate, objection.as_ref().map(|it| &*it.why), &State::NotAtStake);
        Ok(Trial { standing, state: State::NotAtStake, to_no_avail: None, micros: 0 })
    }

    /// A witness has one of the culprits, and what suits that one may not suit the others.
    fn state_after(
        &mut self,
        attempt: &mut Attempt,
        built: &Built,
        sample: &Sample,
        of_all_culprits: Option<Arc<Sample>>,
    ) -> Result<State> {
        if built.candidate.basis == Basis::Shield {
            self.refine_control(attempt)?;
            return self.with_case(attempt.cause, |case, _| Ok(attempt.state_at_the_end(case, sample)));
        }
        let seen = |search: &mut Self, attempt: &Attempt| {
            search.with_case(attempt.cause, |case, _| Ok(attempt.state_in(case, &attempt.witnesses[0], sample)))
        };
        let mut state = seen(self, attempt)?;
        if state != State::Restored {
            self.refine_control(attempt)?;
            state = seen(self, attempt)?;
        }
        self.with_case(attempt.cause, |case, scheduler| {
            let Some(all) = attempt.witnesses[0].with_all_culprits(&case.suite).filter(|_| state == State::Restored)
            else {
                return Ok(state);
            };
            let sample = of_all_culprits.map_or_else(|| scheduler.run(all.run(Mode::Probed, &built.classes)), Ok)?;
            Ok(attempt.state_after_each(case, &all, &sample))
        })
    }
}
