//! The stage of real test JVMs.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Lab, Profile, Run, Variant};
use flaky_core::suite::Suite;

use super::{Plan, Shown, Stage, Touches, Tracing, Trial, jdk, trace};
use crate::kinds::Hunt;
use crate::repair::Case;
use crate::request::Execution;
use crate::session::Session;

/// How one kind turns its plans into the arguments of a JVM.
#[derive(Clone, Copy)]
pub struct Launcher {
    pub kind: &'static str,
    pub variant: fn(&Session, &Execution, &Plan) -> Result<Variant>,
}

pub struct Jvms<'a, 'lab> {
    launcher: Launcher,
    session: &'a Session,
    execution: &'a Execution,
    lab: &'a mut Lab<'lab>,
    classes_ahead: &'a [PathBuf],
}

impl<'a, 'lab> Jvms<'a, 'lab> {
    pub fn of_hunt(launcher: Launcher, hunt: &'a mut Hunt<'_, 'lab>) -> Self {
        Self { launcher, session: hunt.session, execution: hunt.execution, lab: hunt.lab, classes_ahead: &[] }
    }

    /// Runs the classes of a patch in place of the project's.
    pub fn of_patch(launcher: Launcher, case: &'a Case, lab: &'a mut Lab<'lab>, patched: &'a Variant) -> Self {
        Self { launcher, session: case.session, execution: case.execution, lab, classes_ahead: &patched.classes_ahead }
    }

    fn run_of(&self, trial: &Trial, plan: &Plan) -> Result<Run> {
        let mut variant = if plan.settings.is_empty() {
            Variant::default()
        } else {
            (self.launcher.variant)(self.session, self.execution, plan)?
        };
        variant.classes_ahead = self.classes_ahead.to_vec();
        let variant = (variant != Variant::default()).then(|| Arc::new(variant));
        Ok(Run::new(Profile { mode: trial.mode, variant }, trial.order.clone()))
    }

    /// Removes the trace, as the JVM appends to it.
    fn take_trace(&self, plan: &Plan) -> Touches {
        if plan.tracing == Tracing::Off {
            return Touches::new();
        }
        let file = jdk::trace_file(self.session, self.launcher.kind, plan);
        // A JVM whose tests touched nothing writes none.
        let Ok(bytes) = fs::read(&file) else { return Touches::new() };
        let _ = fs::remove_file(file);
        trace::parse(&String::from_utf8_lossy(&bytes), &self.lab.suite)
    }
}

impl Stage for Jvms<'_, '_> {
    fn suite(&self) -> Arc<Suite> {
        Arc::clone(&self.lab.suite)
    }

    fn play(&mut self, activity: &str, trials: Vec<Trial>) -> Result<Vec<Shown>> {
        if trials.is_empty() {
            return Ok(Vec::new());
        }
        self.lab.executor.announce(activity, trials.iter().map(|trial| trial.order.len()).sum());
        let numbered = |(number, trial): (usize, &Trial)| match trial.plan.tracing {
            Tracing::Off => trial.plan.clone(),
            _ => trial.plan.with(jdk::TRIAL, &number.to_string()),
        };
        let plans: Vec<Plan> = trials.iter().enumerate().map(numbered).collect();
        let runs = trials.iter().zip(&plans).map(|(trial, plan)| self.run_of(trial, plan)).collect::<Result<_>>()?;
        plans.iter().for_each(|plan| drop(self.take_trace(plan)));
        let samples = self.lab.run_all(runs)?;
        let shown = itertools::izip!(trials, samples, &plans);
        Ok(shown
            .map(|(trial, sample, plan)| Shown { plan: trial.plan, sample, touches: self.take_trace(plan) })
            .collect())
    }
}
