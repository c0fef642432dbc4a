//! Runs each cause's witness without its patch. A report's word that it fails is not enough.

use anyhow::Result;
use flaky_core::run::{Mode, Sample};
use flaky_core::state::{Change, Named};
use futures::future::join_all;
use itertools::Itertools;

use super::Search;
use super::attempt::Attempt;
use crate::repair::Case;
use crate::repair::proof::{Control, Witness, first_failure};

impl Search<'_> {
    /// On the patches that were accepted so far, since a cause may show only behind them.
    pub(super) fn control(&mut self, attempts: &mut [Attempt]) -> Result<()> {
        let (classes, files) = (self.accepted_classes()?, self.workspace.hash());
        let is_due = |attempt: &&mut Attempt| {
            attempt.control.is_none() && attempt.has_candidates() && attempt.controlled_on != Some(files)
        };
        let mut due = attempts.iter_mut().filter(is_due).collect_vec();
        self.control_held(&mut due, &classes)?;
        due.retain(|attempt| attempt.held.is_empty());
        for (place, sample) in self.run_pooled(&due.iter().map(|attempt| &**attempt).collect_vec(), &classes)? {
            let attempt = &mut *due[place];
            attempt.control = self.with_case(attempt.cause, |case, _| {
                let witness = &attempt.witnesses[0];
                let control = control_of(case, witness, &sample);
                // Among other causes, a failure counts only with this one's leak.
                let leaks = control.leaked.iter().any(|leak| case.cause.states().contains(&leak.state));
                Ok((leaks && witness.fails_as_recorded(&sample)).then_some(control))
            })?;
        }
        due.retain(|attempt| attempt.control.is_none());
        for execution in &self.session.request.executions {
            let is_own = |attempt: &&mut &mut Attempt| self.report.causes[attempt.cause].execution == execution.id;
            let own = due.iter_mut().filter(is_own).collect_vec();
            let scheduler = self.scheduler(&execution.id)?;
            let queue = scheduler.queue();
            let failures = own.iter().map(|attempt| {
                let modes = if attempt.is_leak { &[Mode::Probed, Mode::Faithful][..] } else { &[Mode::Faithful] };
                first_failure(&queue, &attempt.witnesses, modes, &classes)
            });
            let failures = scheduler.drive(&queue, join_all(failures))?;
            for (attempt, failure) in own.into_iter().zip(failures) {
                attempt.controlled_on = Some(files);
                let Some((place, sample)) = failure else { continue };
                attempt.witnesses[..=place].rotate_right(1);
                let witness = &attempt.witnesses[0];
                attempt.failed_faithfully = sample.trial.mode == Mode::Faithful && witness.fails_as_recorded(&sample);
                attempt.control =
                    Some(self.with_case(attempt.cause, |case, _| Ok(control_of(case, witness, &sample)))?);
            }
        }
        Ok(())
    }

    /// Before a cure is blamed for what it leaves: the witness by itself, and its victims without the culprits.
    pub(super) fn refine_control(&mut self, attempt: &mut Attempt) -> Result<()> {
        let Some(first) = attempt.control.as_ref().filter(|control| control.settled.is_none()) else { return Ok(()) };
        let classes = self.accepted_classes()?;
        attempt.control = self.with_case(attempt.cause, |case, scheduler| {
            let witness = &attempt.witnesses[0];
            let innocent = witness.without_culprits(&case.suite);
            let runs = [witness].into_iter().chain(&innocent).map(|witness| witness.run(Mode::Probed, &classes));
            let samples = scheduler.run_all(runs)?;
            let settled = samples.get(1).map(|sample| values_in(sample)).unwrap_or_default();
            Ok(Some(first.refined(control_of(case, witness, &samples[0]).leaked, settled)))
        })?;
        Ok(())
    }
}

fn values_in(sample: &Sample) -> Vec<Named> {
    let changes = sample.observations.iter().flat_map(|(_, seen)| seen.changes.clone());
    changes.map(|Change { state, before, after }| Named { state, before, after }).collect()
}

fn control_of(case: &Case, witness: &Witness, sample: &Sample) -> Control {
    let (index, culprits) = (&case.code.index, case.culprits());
    let is_class_set_up = |id| {
        let mut annotations = index.method(id).1.annotations.iter();
        annotations.any(|known| matches!(known.simple_name(), "BeforeClass" | "BeforeAll"))
    };
    let shares_set_up = case.victims().iter().any(|victim| {
        culprits.iter().any(|culprit| culprit.class == victim.class)
            && index.fixtures(&victim.class).into_iter().any(is_class_set_up)
    });
    Control { leaked: witness.left(&case.suite, sample).pop().unwrap_or_default(), shares_set_up, ..Control::default() }
}
