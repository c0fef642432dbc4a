//! Runs orders in real JVMs, several at once where that is safe.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread::ScopedJoinHandle;

use flaky_core::run::{Executor, Halt, Mode, Run, Sample};
use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use super::conductor::{Conductor, Notes};
use super::flags;
use super::patience::Patience;
use super::probing::Probing;
use super::progress::Progress;
use super::runner::{Setup, broken};
use crate::console::short;
use crate::files::Guard;
use crate::log;
use crate::mutex::locked;
use crate::request::Execution;
use crate::session::Session;

pub struct Jvms<'a> {
    conductor: Conductor<'a>,
    /// One for each JVM that may run at once.
    workers: Vec<Notes>,
    probing: Probing,
}

impl<'a> Jvms<'a> {
    pub fn new(session: &'a Session, execution: &'a Execution, suite: Arc<Suite>, files: Guard<'a>) -> Self {
        let patience = Mutex::new(Patience::new(suite.units().len(), session.options.timeout));
        let conductor = Conductor { session, execution, suite, files, patience, progress: Mutex::new(Progress::new()) };
        let forks = session.options.forks.unwrap_or_else(flags::default_forks);
        let workers = (0..forks).map(|_| Notes::default()).collect();
        Self { conductor, workers, probing: Probing::default() }
    }

    fn setup(&mut self, run: &Run, probed: bool) -> Setup {
        let (session, execution) = (self.conductor.session, self.conductor.execution);
        let variant = run.profile.variant.as_deref().cloned().unwrap_or_default();
        let mut jvm_args = match run.profile.mode {
            Mode::Faithful => Vec::new(),
            Mode::Fast | Mode::Probed => flags::quick_start(execution),
        };
        let agent = probed.then(|| self.probing.args(session, execution)).flatten();
        jvm_args.extend(agent.unwrap_or_default().iter().cloned());
        Setup { jvm_args, variant, probe: agent.is_some(), fork: 1 }
    }

    fn alone(&mut self, run: &Run) -> Result<Sample, Halt> {
        let probed = run.profile.mode == Mode::Probed;
        let result = self.once(run, probed);
        if !probed || !self.probing.is_suspected(&result) {
            return result;
        }
        let unprobed = self.once(run, false);
        self.probing.judge(self.conductor.session, &unprobed);
        if result.is_err() || matches!(self.probing, Probing::Off) { unprobed } else { result }
    }

    fn once(&mut self, run: &Run, probed: bool) -> Result<Sample, Halt> {
        let setup = self.setup(run, probed);
        let result = self.conductor.files.alone(|| self.conductor.conduct(run, &setup, &mut self.workers[0]));
        if run.profile.mode == Mode::Faithful && result.is_ok() {
            let session = self.conductor.session;
            crate::log::keep(&self.workers[0].output, &session.logs().join("output.log"), &session.masker);
        }
        let shared = run.is_first.then(|| self.conductor.files.shared_by_classes()).flatten();
        self.tidy_up()?;
        result.map(|sample| Sample { shared, ..sample })
    }

    /// The longest runs start first, so that no JVM is left to finish alone. Once a test uses a shared file, a
    /// server or a fixed port, what was running may have been disturbed, so it and the rest run alone.
    fn together(&mut self, runs: &[Run]) -> Result<Vec<Sample>, Halt> {
        let jobs = runs.iter().map(|run| (run, self.setup(run, run.profile.mode == Mode::Probed))).enumerate();
        let queue = Mutex::new(jobs.sorted_by_key(|(_, (run, _))| run.order.len()).collect_vec());
        let (conductor, files, queue) = (&self.conductor, &self.conductor.files, &queue);
        let work = |fork: usize, notes: &mut Notes| {
            let mut done = Vec::new();
            while let Some((index, (run, setup))) = std::iter::from_fn(|| locked(queue).pop()).next() {
                let result = conductor.conduct(run, &Setup { fork, ..setup }, notes);
                let undisturbed = files.meeting().is_ok_and(|meeting| meeting.is_none());
                if result.is_err() || !undisturbed {
                    locked(queue).clear();
                }
                done.extend(undisturbed.then_some((index, result)));
            }
            done
        };
        let mut done: HashMap<_, _> = std::thread::scope(|scope| {
            let workers = self.workers.iter_mut().zip(1..).take(runs.len());
            let threads =
                workers.map(|(notes, fork)| scope.spawn(log::shared(move || work(fork, notes)))).collect_vec();
            let join =
                |thread: ScopedJoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            threads.into_iter().flat_map(join).collect()
        });
        self.tidy_up()?;
        let samples = runs.iter().enumerate().map(|(index, run)| match done.remove(&index) {
            Some(result) if run.profile.mode != Mode::Probed || !self.probing.is_suspected(&result) => {
                result.map(|sample| Sample { overlapped: true, ..sample })
            }
            _ => self.alone(run),
        });
        samples.collect()
    }

    /// Puts the files back, with no JVM running.
    fn tidy_up(&mut self) -> Result<(), Halt> {
        if self.width() > 1
            && let Some(reason) = self.conductor.files.meeting().map_err(broken)?
        {
            self.go_serial(&reason);
        }
        self.conductor.files.restore().map_err(broken)
    }

    /// Some frameworks ignore an order without a word. The search goes by what was observed, and the user is told.
    fn check_order(&self, run: &Run, sample: &Sample) {
        let (suite, observed) = (&self.conductor.suite, sample.order());
        let Some((due, ran)) = run.order.iter().zip(&observed).find(|(due, ran)| due != ran) else { return };
        if observed.len() == run.order.len() && suite.is_legal(&run.order) {
            tracing::warn!("{} ran where {} was due", suite.unit(*ran).id, suite.unit(*due).id);
            let skipped = |unit: UnitId| sample.outcome(&unit.into()).is_some_and(|outcome| !outcome.passed());
            if !skipped(*due) && !skipped(*ran) {
                self.conductor.session.console.warn(format!(
                    "{} keeps an order of its own, so not every order of its tests was tried.",
                    short(&suite.unit(*ran).class)
                ));
            }
        }
    }
}

impl Executor for Jvms<'_> {
    fn run(&mut self, runs: &[Run]) -> Result<Vec<Sample>, Halt> {
        let (mut samples, listed_ahead) = (Vec::with_capacity(runs.len()), self.conductor.files.lists_ahead());
        let quick = |run: &Run| run.profile.mode != Mode::Faithful;
        for batch in runs.chunk_by(|a, b| quick(a) && quick(b)) {
            if batch.len() > 1 && self.width() > 1 {
                samples.extend(self.together(batch)?);
            } else {
                for run in batch {
                    samples.push(self.alone(run)?);
                }
            }
        }
        if self.conductor.files.lists_ahead() != listed_ahead {
            // A test with a time limit of its own may have failed because the agent held it up.
            for (run, sample) in runs.iter().zip(&mut samples).filter(|(_, it)| it.failures().next().is_some()) {
                *sample = self.alone(run)?;
            }
        }
        runs.iter().zip(&samples).for_each(|(run, sample)| self.check_order(run, sample));
        Ok(samples)
    }

    fn width(&self) -> usize {
        self.workers.len()
    }

    fn go_serial(&mut self, reason: &str) {
        if self.width() > 1 {
            self.workers.truncate(1);
            self.conductor.session.console.info(format!("Running one JVM at a time from here on: {reason}."));
        }
    }

    fn announce(&mut self, activity: &str, executions: usize) {
        locked(&self.conductor.progress).begin(self.conductor.session, activity, executions);
    }
}
