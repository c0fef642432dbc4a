//! Takes one run through as many JVMs as it needs.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use flaky_core::run::{Failure, FailureKind, Halt, Run, Sample, Step};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::patience::Patience;
use super::progress::Progress;
use super::recorder::Recorder;
use super::runner::{Heard, Runner, Setup, broken};
use super::wire;
use crate::console::{duration, short};
use crate::files::Guard;
use crate::request::Execution;
use crate::session::Session;

/// Shared by the runs that overlap.
pub struct Conductor<'a> {
    pub session: &'a Session,
    pub execution: &'a Execution,
    pub suite: Arc<Suite>,
    pub files: Guard,
    pub patience: Mutex<Patience>,
    pub progress: Mutex<Progress>,
}

/// What one worker keeps from run to run.
#[derive(Default)]
pub struct Notes {
    failures: HashSet<Arc<Failure>>,
    /// The end of what the last JVM printed.
    pub output: String,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

impl Conductor<'_> {
    pub fn conduct(&self, run: &Run, setup: &Setup, notes: &mut Notes) -> Result<Sample, Halt> {
        let mut sample = Sample::new(run.profile.clone());
        let classes_per_jvm =
            if self.execution.fork_every == 0 { usize::MAX } else { self.execution.fork_every as usize };
        let classes = self.suite.by_class(&run.order).collect_vec();
        for part in classes.chunks(classes_per_jvm) {
            let mut pending = part.concat();
            while !pending.is_empty() {
                pending = self.one_jvm(run, setup, &pending, &mut sample, notes)?;
            }
        }
        Ok(sample)
    }

    /// Returns the units that are left for another JVM.
    fn one_jvm(
        &self,
        run: &Run,
        setup: &Setup,
        order: &[UnitId],
        sample: &mut Sample,
        notes: &mut Notes,
    ) -> Result<Order, Halt> {
        let (started, steps_before) = (Instant::now(), sample.steps.len());
        let mut runner = Runner::start(self.session, self.execution, setup)?;
        let units: String = order.iter().map(|unit| wire::line(&["unit", &self.suite.unit(*unit).locator])).collect();
        runner.send(&(units + &wire::line(&["run"])));

        let left = self.follow(run, &mut runner, Recorder::new(order, sample, &mut notes.failures));
        notes.output = runner.end();
        let steps = &sample.steps[steps_before..];
        let ended_the_jvm =
            |failure: &Arc<Failure>| matches!(failure.kind, FailureKind::TimedOut | FailureKind::Crashed);
        if left.is_err() || steps.iter().filter_map(|step| step.outcome.failure()).any(ended_the_jvm) {
            self.files.rescue(&runner.temp_dir()).map_err(broken)?;
        }
        self.session.meter.count_jvm(steps.len());
        let failed = steps.iter().filter(|step| step.outcome.failure().is_some()).count();
        let slowest = steps.iter().max_by_key(|step| step.micros);
        let slowest = slowest.map(|step| format!("{} {} ms", step.test.id(&self.suite), step.micros / 1000));
        let (tests, millis) = (steps.len(), started.elapsed().as_millis());
        tracing::info!(mode = ?run.profile.mode, tests, failed, millis, slowest, "ran");
        left
    }

    fn follow(&self, run: &Run, runner: &mut Runner, mut recorder: Recorder) -> Result<Order, Halt> {
        let mut last_step = Instant::now();
        let failure = loop {
            let limit = locked(&self.patience).limit(recorder.awaited(), run.profile.mode);
            match runner.listen(limit)? {
                Heard::Message(message) if message.name() == "done" => {
                    runner.await_shutdown_hooks();
                    return Ok(Order::new());
                }
                Heard::Message(message) => {
                    let Some(step) = recorder.hear(&message, last_step.elapsed().as_micros() as u64) else { continue };
                    last_step = Instant::now();
                    self.count(step);
                }
                Heard::Silence => {
                    let message = format!("no end after {}", duration(limit.as_secs_f64()));
                    break Failure {
                        kind: FailureKind::TimedOut,
                        message,
                        trace: runner.thread_dump()?,
                        ..Failure::default()
                    };
                }
                Heard::Gone => {
                    let message = format!("the JVM ended during the test ({})", runner.await_exit());
                    break Failure { kind: FailureKind::Crashed, message, ..Failure::default() };
                }
            }
        };
        let (kind, detail) = (failure.kind, format!("{}\n{}", failure.message, failure.trace));
        if let Some(step) = recorder.cut_short(failure, last_step.elapsed().as_micros() as u64) {
            self.count(step);
            let id = step.test.id(&self.suite);
            tracing::warn!("{id}: {detail}");
            // Under a perturbation or a trial patch, the fault may be ours.
            if run.profile.variant.is_none() {
                self.session.console.warn(match kind {
                    FailureKind::TimedOut => format!(
                        "{} hung, so its JVM was killed; the log has a thread dump. If it is only slow, set {}timeout=10m.",
                        short(&id),
                        self.session.request.commands.option_prefix
                    ),
                    _ => format!("{} ended its JVM. The tests after it run in a new one.", short(&id)),
                });
            }
        }
        Ok(recorder.unfinished())
    }

    fn count(&self, step: &Step) {
        locked(&self.patience).learn(step);
        locked(&self.progress).count_execution(self.session);
    }
}
