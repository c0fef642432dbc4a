//! The runs for causes that need a late thread. All such causes share each JVM.

use std::path::Path;

use anyhow::Result;
use flaky_core::run::Mode;
use itertools::Itertools;

use super::Search;
use super::attempt::Attempt;
use crate::repair::proof::{Control, Held, Lateness, held_trial};
use crate::repair::{Candidate, Workspace};
use crate::tuning::repair::CONTROL_RUNS;

/// Candidates, each with the attempt that it is for.
type Patches<'p> = [(&'p Attempt, &'p Candidate)];

/// The tests that a patch does not mend, and what is wrong with the first.
#[derive(Clone)]
pub struct Shortfall {
    pub why: String,
    tests: Vec<String>,
}

impl Shortfall {
    /// A patch for the other tests is better than none, so it is tried last.
    pub fn leaves(&self, candidate: &Candidate) -> Option<Candidate> {
        candidate.waiting.as_ref().filter(|_| !self.tests.is_empty()).and_then(|it| (it.without)(&self.tests))
    }
}

impl Search<'_> {
    /// Sees the tests fail on the patches that were accepted so far.
    pub(super) fn control_held(&mut self, attempts: &mut [&mut Attempt], classes: &Path) -> Result<()> {
        for execution in &self.session.request.executions {
            for _ in 0..CONTROL_RUNS {
                let is_open = |it: &&mut &mut Attempt| {
                    !it.held.is_empty()
                        && it.control.is_none()
                        && self.report.causes[it.cause].execution == execution.id
                };
                let open = attempts.iter_mut().filter(is_open).collect_vec();
                let tests = open.iter().flat_map(|attempt| &attempt.held);
                let tests = tests.map(|it| it.in_files(&self.workspace, Lateness::AsRecorded)).collect_vec();
                if tests.is_empty() {
                    break;
                }
                let files = self.workspace.hash();
                let scheduler = self.scheduler(&execution.id)?;
                let sample = scheduler.run(held_trial(&scheduler.suite, tests.iter(), Mode::Faithful, classes))?;
                for attempt in open {
                    attempt.controlled_on = Some(files);
                    attempt.control =
                        attempt.held.iter().any(|it| sample.fault(&it.test).is_some()).then(Control::default);
                }
            }
        }
        Ok(())
    }

    /// For each of the patches, which are all in `workspace` and of one execution, what speaks against it.
    pub(super) fn objections_when_late(
        &mut self,
        patches: &Patches,
        (workspace, classes): (&Workspace, &Path),
        mode: Mode,
    ) -> Result<Vec<Option<Shortfall>>> {
        let Some((first, _)) = patches.first() else { return Ok(Vec::new()) };
        let execution = self.report.causes[first.cause].execution.clone();
        let mut runs = vec![(Lateness::Tenfold, workspace.clone(), classes.to_owned())];
        if mode == Mode::Faithful {
            runs.push((Lateness::AsRecorded, workspace.clone(), classes.to_owned()));
            match self.with_brief_limits(patches)? {
                Ok((workspace, classes)) => runs.push((Lateness::Never, workspace, classes)),
                Err(why) => return Ok(vec![Some(Shortfall { why, tests: Vec::new() }); patches.len()]),
            }
        }
        let asked = runs.iter().map(|(lateness, workspace, classes)| {
            let own =
                patches.iter().enumerate().filter(|(_, (_, it))| *lateness != Lateness::Never || it.waiting.is_some());
            let tests =
                own.flat_map(|(place, patch)| mended(*patch).map(move |it| (place, it.in_files(workspace, *lateness))));
            (*lateness, tests.collect_vec(), classes)
        });
        let asked = asked.filter(|(_, tests, _)| !tests.is_empty()).collect_vec();
        let scheduler = self.scheduler(&execution)?;
        let trials = asked.iter().map(|(lateness, tests, classes)| {
            // A quick run gives up sooner on a test that hangs.
            let mode = if *lateness == Lateness::Never { Mode::Fast } else { mode };
            held_trial(&scheduler.suite, tests.iter().map(|(_, held)| held), mode, classes)
        });
        let trials = trials.collect_vec();
        let mut objections = vec![None; patches.len()];
        for ((lateness, tests, _), sample) in asked.iter().zip(scheduler.run_all(trials)?) {
            for (place, held) in tests {
                let limit = patches[*place].1.waiting.as_ref().map(|waiting| waiting.limit_millis);
                if let Some(why) = held.objection(&sample, *lateness, limit) {
                    objections[*place].get_or_insert(Shortfall { why, tests: Vec::new() }).tests.push(held.id.clone());
                }
            }
        }
        Ok(objections)
    }

    /// The same patches with another number for their limit, so that no run has to wait it out.
    fn with_brief_limits(&mut self, patches: &Patches) -> Result<Result<(Workspace, std::path::PathBuf), String>> {
        let mut workspace = self.workspace.clone();
        for waiting in patches.iter().filter_map(|(_, candidate)| candidate.waiting.as_ref()) {
            match self.compiler.build(waiting.brief.clone(), &workspace)? {
                Ok(built) => workspace = built.workspace,
                Err(why) => return Ok(Err(why)),
            }
        }
        Ok(self.compiler.classes(&workspace)?.map(|classes| (workspace, classes)))
    }
}

fn mended<'p>((attempt, candidate): (&'p Attempt, &'p Candidate)) -> impl Iterator<Item = &'p Held> {
    attempt.held.iter().filter(|held| candidate.waiting.as_ref().is_none_or(|it| it.tests.contains(&held.id)))
}
