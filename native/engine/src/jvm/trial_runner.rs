//! Takes one trial through as many JVMs as it needs.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use flaky_core::run::{Failure, FailureKind, Halt, Mode, Parallelism, Purpose, Sample, Step, Trial};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::databases::Databases;
use super::progress::Progress;
use super::recorder::Recorder;
use super::runner::{JvmOptions, Received, Runner};
use super::sharing::Sharing;
use super::time_limits::TimeLimits;
use super::{disturbance, order_lines, two_forks, waiting, wire};
use crate::console::{duration, short};
use crate::files::Guard;
use crate::log;
use crate::mutex::locked;
use crate::request::Execution;
use crate::session::Session;

/// A test that has run this long when the search ends may be why it ended.
const NOTABLE_WAIT: Duration = Duration::from_secs(2);

/// Shared by the trials that overlap.
pub struct TrialRunner<'a> {
    pub session: &'a Session,
    pub execution: &'a Execution,
    pub suite: Arc<Suite>,
    pub files: Guard<'a>,
    pub progress: Mutex<Progress>,
    pub sharing: Mutex<Sharing>,
    pub databases: Databases,
    limits: Mutex<TimeLimits>,
    /// For each fork, the failures that it has seen.
    failures: Vec<Mutex<HashSet<Arc<Failure>>>>,
    /// Locked while it is written, as faithful JVMs may end together.
    output_log: Mutex<PathBuf>,
}

impl<'a> TrialRunner<'a> {
    pub fn new(
        session: &'a Session,
        execution: &'a Execution,
        suite: Arc<Suite>,
        files: Guard<'a>,
        forks: usize,
    ) -> Self {
        Self {
            session,
            execution,
            files,
            progress: Mutex::new(Progress::new()),
            sharing: Mutex::default(),
            databases: Databases::of(execution),
            limits: Mutex::new(TimeLimits::new(suite.units().len(), session.options.timeout)),
            failures: (0..forks.max(2)).map(|_| Mutex::default()).collect(),
            output_log: Mutex::new(session.logs().join("output.log")),
            suite,
        }
    }

    /// A JVM that cannot be disturbed ends only that line of the search.
    pub fn run(&self, trial: &Arc<Trial>, options: &JvmOptions) -> Result<Sample, Halt> {
        let result = match trial.setup.disturbance.parallelism() {
            Some(Parallelism::Forks) => two_forks::run(self, trial, options),
            _ => self.in_jvms(trial, options),
        };
        match result {
            Err(Halt::Broken(reason)) if !trial.setup.disturbance.is_none() => {
                tracing::warn!("no run under {:?}: {reason}", trial.setup.disturbance.settings());
                Ok(Sample { refusal: Some(reason), ..Sample::new(Arc::clone(trial)) })
            }
            result => result,
        }
    }

    pub(super) fn in_jvms(&self, trial: &Arc<Trial>, options: &JvmOptions) -> Result<Sample, Halt> {
        let (mut sample, started) = (Sample::new(Arc::clone(trial)), Instant::now());
        // A question is answered in one JVM, or not at all.
        let is_one_jvm = trial.purpose == Purpose::Name;
        let classes_per_jvm =
            if self.execution.fork_every == 0 || is_one_jvm { usize::MAX } else { self.execution.fork_every as usize };
        let classes = self.suite.by_class(&trial.setup.order).collect_vec();
        for part in classes.chunks(classes_per_jvm) {
            let mut pending = part.concat();
            while !pending.is_empty() {
                pending = self.one_jvm(trial, options, &pending, &mut sample)?;
                // Each of its further runs could cost another JVM, and the whole time limit.
                let is_a_series = trial.setup.disturbance.is_a_series();
                let cut_short = sample.steps.last().map(|step| step.test.unit).filter(|_| is_a_series);
                pending.retain(|unit| Some(*unit) != cut_short && !is_one_jvm);
            }
        }
        locked(&self.progress).note_pace(trial.setup.order.len(), started.elapsed());
        Ok(sample)
    }

    /// Returns the units that are left for another JVM.
    fn one_jvm(
        &self,
        trial: &Trial,
        options: &JvmOptions,
        order: &[UnitId],
        sample: &mut Sample,
    ) -> Result<Order, Halt> {
        let (started, steps_before) = (Instant::now(), sample.steps.len());
        let mut runner = Runner::start(self.session, self.execution, &self.files, options)?;
        runner.send(&order_lines::of(&self.suite, &trial.setup, order, &sample.steps, options.fork));

        let mut failures = locked(&self.failures[options.fork - 1]);
        let mut recorder = Recorder::new(order, sample, &mut failures);
        let left = self.follow(trial, &mut runner, &mut recorder);
        let output = runner.end();
        if left.as_ref().is_ok_and(Vec::is_empty) {
            self.databases.learn(&self.suite, trial, order.len(), self.session.has_met_a_database_server());
        }
        if trial.mode == Mode::Faithful && left.is_ok() {
            log::keep(&output, &locked(&self.output_log), &self.session.masker);
        }
        locked(&self.sharing).note_uses(runner.scratch.take_uses(), &recorder.entered);
        if trial.setup.disturbance.tracing.is_some() || trial.setup.disturbance.is_watched() {
            disturbance::read_trace(runner.scratch.path(), &self.suite, order, &mut sample.touches);
        }

        let (steps, purpose) = (&sample.steps[steps_before..], format!("{:?}", trial.purpose).to_lowercase());
        self.session.meter.count_jvm(&purpose, steps.len(), started.elapsed());
        steps.iter().for_each(|step| self.log_holds(step, sample));
        let failed = steps.iter().filter(|step| step.outcome.failure().is_some()).count();
        let slowest = steps.iter().max_by_key(|step| step.micros);
        let slowest = slowest.map(|step| format!("{} {} ms", step.test.id(&self.suite), step.micros / 1000));
        let (tests, millis) = (steps.len(), started.elapsed().as_millis());
        tracing::info!(mode = ?trial.mode, tests, failed, millis, %purpose, slowest, "ran");
        left
    }

    fn log_holds(&self, step: &Step, sample: &Sample) {
        let Some(timeline) = sample.timelines.get(&step.test).filter(|it| it.held().next().is_some()) else { return };
        let held = timeline.held().map(|it| format!("{} {} {} ms", it.point.action, it.point.site, it.micros / 1000));
        let (passed, millis) = (step.outcome.passed(), step.micros / 1000);
        tracing::info!(test = step.test.id(&self.suite), passed, millis, at = held.format(", ").to_string(), "held");
    }

    fn follow(&self, trial: &Trial, runner: &mut Runner, recorder: &mut Recorder) -> Result<Order, Halt> {
        let (mut last_step, mut notice) = (Instant::now(), waiting::next_notice(Duration::ZERO));
        let failure = loop {
            let limit = locked(&self.limits).limit(recorder.awaited(), trial, self.session.meter.slowest_test());
            let limit = runner.options.debug_port.map_or(limit, |_| Some(Duration::MAX));
            let received = runner.listen(limit.unwrap_or(notice.saturating_sub(last_step.elapsed())));
            let search_ends =
                matches!(received, Err(Halt::BudgetSpent | Halt::Cancelled)) && !runner.options.is_unwanted();
            if search_ends && last_step.elapsed() >= NOTABLE_WAIT {
                self.tell_of_wait(recorder.awaited(), last_step.elapsed(), "");
            }
            match received? {
                Received::Message(message) if message.name() == "done" => {
                    self.session.meter.time_test(last_step.elapsed().as_secs_f64());
                    runner.await_shutdown_hooks();
                    return Ok(Order::new());
                }
                Received::Message(message) if message.name() == "kept" => {
                    let test = recorder.latest().map(|unit| self.suite.unit(unit).id.clone());
                    self.session.note_rows_kept(test.unwrap_or_default(), message.field(1));
                }
                Received::Message(message) if message.name() == "dump" => {
                    self.tell_of_wait(recorder.awaited(), last_step.elapsed(), message.field(1));
                }
                Received::Message(message) => {
                    let Some(step) = recorder.hear(&message, last_step.elapsed().as_micros() as u64) else { continue };
                    (last_step, notice) = (Instant::now(), waiting::next_notice(Duration::ZERO));
                    self.count(trial, step);
                }
                Received::Silence => {
                    let Some(limit) = limit else {
                        runner.send(&wire::line(&["dump"]));
                        notice = waiting::next_notice(notice);
                        continue;
                    };
                    let message = format!("no end after {}", duration(limit.as_secs_f64()));
                    break Failure {
                        kind: FailureKind::TimedOut,
                        message,
                        trace: runner.thread_dump()?,
                        ..Failure::default()
                    };
                }
                Received::Gone => {
                    let message = format!("the JVM ended during the test ({})", runner.await_exit());
                    break Failure { kind: FailureKind::Crashed, message, ..Failure::default() };
                }
            }
        };
        let (kind, detail) = (failure.kind, format!("{}\n{}", failure.message, failure.trace));
        if let Some(step) = recorder.cut_short(failure, last_step.elapsed().as_micros() as u64) {
            self.count(trial, step);
            let id = step.test.id(&self.suite);
            tracing::warn!("{id}: {detail}");
            // Under a disturbance or a trial patch, the fault may be ours.
            if trial.setup.is_plain() {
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

    /// Without a dump, the wait is over because the search is.
    fn tell_of_wait(&self, awaited: Option<UnitId>, time: Duration, dump: &str) {
        let unit = awaited.map(|unit| self.suite.unit(unit));
        let (name, time) = (unit.map_or("The last tear-down", |unit| short(&unit.id)), duration(time.as_secs_f64()));
        let prefix = &self.session.request.commands.option_prefix;
        self.session.console.info(match waiting::place(dump, unit.map_or("", |unit| &unit.class)) {
            Some(place) => format!(
                "  {name} has run for {time}, and is at {place}. flaky waits as the build would; {prefix}budget or \
                 {prefix}timeout sets a limit."
            ),
            None => format!("  {name} was still running after {time}."),
        });
    }

    fn count(&self, trial: &Trial, step: &Step) {
        if step.outcome.failure().is_some() {
            self.session.meter.count_failure(step.test.id(&self.suite));
        }
        locked(&self.limits).learn(trial, step, &self.session.meter);
        locked(&self.progress).count_execution(self.session);
    }
}
