//! Keeps the slots full with trials, and answers each as it ends.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::Scope;

use crossbeam::channel::Sender;
use flaky_core::run::{Halt, Sample, Ticket, Trial, Trials};
use flaky_core::suite::UnitId;

use super::executor::JvmExecutor;
use super::runner::broken;
use super::slots::{Slots, Start};
use crate::log;

/// The fork, and what became of its trial.
type Ended = (usize, std::thread::Result<Result<Sample, Halt>>);

struct Taken {
    ticket: Ticket,
    trial: Arc<Trial>,
    /// It has been run beside others, to no avail.
    is_repeat: bool,
}

struct Running {
    taken: Taken,
    unwanted: Arc<AtomicBool>,
    overlapped: bool,
    listed_ahead: bool,
}

struct Dispatch<'a, 'session> {
    executor: &'a JvmExecutor<'session>,
    trials: &'a mut dyn Trials,
    line: VecDeque<Taken>,
    /// By fork.
    running: BTreeMap<usize, Running>,
    needs_restore: bool,
    /// The units of the trials that have ended since something shared was used.
    suspects: Vec<UnitId>,
}

pub fn run(executor: &JvmExecutor, trials: &mut dyn Trials) -> Result<(), Halt> {
    let (line, running, suspects) = Default::default();
    let dispatch = Dispatch { executor, trials, line, running, needs_restore: false, suspects };
    let result = std::thread::scope(|scope| dispatch.until_idle(scope));
    // A halt has stopped JVMs where they stood.
    if result.is_err() {
        executor.runner.files.restore().map_err(broken)?;
    }
    result
}

impl<'a> Dispatch<'a, '_> {
    fn until_idle<'scope>(mut self, scope: &'scope Scope<'scope, 'a>) -> Result<(), Halt> {
        let (sender, ended) = crossbeam::channel::unbounded();
        loop {
            self.fill(scope, &sender)?;
            if self.running.is_empty() {
                return Ok(());
            }
            let (fork, result) = ended.recv().expect("a sender is at hand");
            self.finish(fork, result.unwrap_or_else(|panic| resume_unwind(panic)))?;
            for running in self.running.values().filter(|running| !self.trials.is_wanted(running.taken.ticket)) {
                running.unwanted.store(true, Ordering::Relaxed);
            }
        }
    }

    fn fill<'scope>(&mut self, scope: &'scope Scope<'scope, 'a>, sender: &Sender<Ended>) -> Result<(), Halt> {
        loop {
            let busy = self.running.keys().copied().collect();
            let slots = Slots { width: self.executor.width, busy, needs_restore: self.needs_restore };
            self.line.retain(|taken| self.trials.is_wanted(taken.ticket));
            if self.line.is_empty() && slots.free_fork().is_some() {
                self.line.extend(self.trials.take().map(|(ticket, trial)| Taken { ticket, trial, is_repeat: false }));
            }
            let Some(taken) = self.line.pop_front() else { return Ok(()) };
            match slots.start(taken.is_repeat || self.executor.must_be_alone(&taken.trial)) {
                Start::Later => {
                    self.line.push_front(taken);
                    return Ok(());
                }
                Start::Alone => {
                    self.executor.announce(&taken.trial, self.trials.backlog(), 1);
                    self.trials.answer(taken.ticket, self.executor.alone(&taken.trial)?);
                }
                Start::Beside { fork } => self.spawn(taken, fork, scope, sender.clone()),
            }
        }
    }

    fn spawn<'scope>(&mut self, taken: Taken, fork: usize, scope: &'scope Scope<'scope, 'a>, sender: Sender<Ended>) {
        let (executor, trial) = (self.executor, Arc::clone(&taken.trial));
        executor.announce(&trial, self.trials.backlog(), executor.width);
        let options = executor.options(&trial, fork);
        self.running.values_mut().for_each(|other| other.overlapped = true);
        let (unwanted, overlapped) = (Arc::clone(&options.unwanted), !self.running.is_empty());
        self.running
            .insert(fork, Running { taken, unwanted, overlapped, listed_ahead: executor.runner.files.lists_ahead() });
        let runner = &executor.runner;
        scope.spawn(log::shared(move || {
            let result = catch_unwind(AssertUnwindSafe(|| runner.run(&trial, &options)));
            // Nobody listens after a halt.
            let _ = sender.send((fork, result));
        }));
    }

    fn finish(&mut self, fork: usize, result: Result<Sample, Halt>) -> Result<(), Halt> {
        let Running { taken, overlapped, listed_ahead, .. } = self.running.remove(&fork).expect("it was started");
        let executor = self.executor;
        let effects = executor.runner.files.effects().map_err(broken)?;
        self.needs_restore |= effects.needs_restore;
        if !effects.shared.is_empty() {
            self.suspects.extend(&taken.trial.setup.order);
        }
        if self.running.is_empty() {
            executor.keep_apart(&effects.shared, &std::mem::take(&mut self.suspects));
            executor.runner.files.restore().map_err(broken)?;
            self.needs_restore = false;
        }
        if !self.trials.is_wanted(taken.ticket) {
            return Ok(());
        }
        if effects.held_back
            || overlapped && !effects.shared.is_empty()
            || executor.suspects_probe(&taken.trial, &result)
            || executor.was_held_up(listed_ahead, &result)
        {
            self.line.push_back(Taken { is_repeat: true, ..taken });
        } else {
            let sample = Sample { overlapped, ..result? };
            executor.check_order(&sample);
            self.trials.answer(taken.ticket, sample);
        }
        Ok(())
    }
}

impl Drop for Dispatch<'_, '_> {
    /// After a halt, the scope would otherwise wait for whole runs.
    fn drop(&mut self) {
        self.running.values().for_each(|running| running.unwanted.store(true, Ordering::Relaxed));
    }
}
