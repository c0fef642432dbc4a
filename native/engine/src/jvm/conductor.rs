//! Takes one run through as many JVMs as it needs.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use flaky_core::run::{Failure, FailureKind, Halt, Run, Sample, Step};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::patience::{Patience, was_stopped};
use super::progress::Progress;
use super::recorder::Recorder;
use super::runner::{Heard, Runner, Setup};
use super::{waiting, wire};
use crate::console::{duration, short};
use crate::files::Guard;
use crate::mutex::locked;
use crate::request::Execution;
use crate::session::Session;

/// A test that has run this long when the search ends may be why it ended.
const WORTH_A_WORD: Duration = Duration::from_secs(2);

/// Shared by the runs that overlap.
pub struct Conductor<'a> {
    pub session: &'a Session,
    pub execution: &'a Execution,
    pub suite: Arc<Suite>,
    pub files: Guard<'a>,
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
        let mut runner = Runner::start(self.session, self.execution, &self.files, setup)?;
        let units: String = order.iter().map(|unit| self.unit_line(run, *unit)).collect();
        runner.send(&(units + &wire::line(&["run"])));

        let left = self.follow(run, &mut runner, Recorder::new(order, sample, &mut notes.failures));
        notes.output = runner.end();
        let steps = &sample.steps[steps_before..];
        self.session.meter.count_jvm(steps.len());
        let failed = steps.iter().filter(|step| step.outcome.failure().is_some()).count();
        let slowest = steps.iter().max_by_key(|step| step.micros);
        let slowest = slowest.map(|step| format!("{} {} ms", step.test.id(&self.suite), step.micros / 1000));
        let (tests, millis) = (steps.len(), started.elapsed().as_millis());
        tracing::info!(mode = ?run.profile.mode, tests, failed, millis, slowest, "ran");
        left
    }

    fn unit_line(&self, run: &Run, unit: UnitId) -> String {
        let chosen =
            run.invocations.iter().filter(|test| test.unit == unit).filter_map(|test| test.invocation.as_deref());
        wire::line(&["unit", &self.suite.unit(unit).locator].into_iter().chain(chosen).collect_vec())
    }

    fn follow(&self, run: &Run, runner: &mut Runner, mut recorder: Recorder) -> Result<Order, Halt> {
        let (mut last_step, mut notice) = (Instant::now(), waiting::next_notice(Duration::ZERO));
        let failure = loop {
            let limit = locked(&self.patience).limit(recorder.awaited(), run, self.session.meter.slowest_test());
            let heard = runner.listen(limit.unwrap_or(notice.saturating_sub(last_step.elapsed())));
            if matches!(heard, Err(Halt::BudgetSpent | Halt::Cancelled)) && last_step.elapsed() >= WORTH_A_WORD {
                self.tell_of_wait(recorder.awaited(), last_step.elapsed(), "");
            }
            match heard? {
                Heard::Message(message) if message.name() == "done" => {
                    self.session.meter.time_test(last_step.elapsed().as_secs_f64());
                    runner.await_shutdown_hooks();
                    return Ok(Order::new());
                }
                Heard::Message(message) if message.name() == "dump" => {
                    self.tell_of_wait(recorder.awaited(), last_step.elapsed(), message.field(1));
                }
                Heard::Message(message) => {
                    let Some(step) = recorder.hear(&message, last_step.elapsed().as_micros() as u64) else { continue };
                    (last_step, notice) = (Instant::now(), waiting::next_notice(Duration::ZERO));
                    self.count(run, step);
                }
                Heard::Silence => {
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
                Heard::Gone => {
                    let message = format!("the JVM ended during the test ({})", runner.await_exit());
                    break Failure { kind: FailureKind::Crashed, message, ..Failure::default() };
                }
            }
        };
        let (kind, detail) = (failure.kind, format!("{}\n{}", failure.message, failure.trace));
        if let Some(step) = recorder.cut_short(failure, last_step.elapsed().as_micros() as u64) {
            self.count(run, step);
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

    fn count(&self, run: &Run, step: &Step) {
        if !was_stopped(step) {
            self.session.meter.time_test(step.micros as f64 / 1e6);
        }
        if step.outcome.failure().is_some() {
            self.session.meter.count_failure(step.test.id(&self.suite));
        }
        locked(&self.patience).learn(run, step);
        locked(&self.progress).count_execution(self.session);
    }
}
