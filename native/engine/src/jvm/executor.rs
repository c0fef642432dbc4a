//! Runs orders in real JVMs, several at once where that is safe.

use std::sync::{Arc, Mutex};

use flaky_core::run::{Executor, Halt, Mode, Run, Sample};
use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use super::conductor::{Conductor, Notes, locked};
use super::flags;
use super::patience::Patience;
use super::progress::Progress;
use super::runner::Setup;
use crate::console::short;
use crate::log;
use crate::request::Execution;
use crate::session::Session;

pub struct Jvms<'a> {
    conductor: Conductor<'a>,
    /// One for each JVM that may run at once.
    workers: Vec<Notes>,
}

impl<'a> Jvms<'a> {
    pub fn new(session: &'a Session, execution: &'a Execution, suite: Arc<Suite>) -> anyhow::Result<Self> {
        let patience = Mutex::new(Patience::new(suite.units().len(), session.options.timeout));
        let conductor = Conductor { session, execution, suite, patience, progress: Mutex::new(Progress::new()) };
        let forks = session.options.forks.unwrap_or_else(flags::default_forks);
        Ok(Self { conductor, workers: (0..forks).map(|_| Notes::default()).collect() })
    }

    fn setup(&self, run: &Run) -> Setup {
        let variant = run.profile.variant.as_deref().cloned().unwrap_or_default();
        let jvm_args = match run.profile.mode {
            Mode::Faithful => Vec::new(),
            Mode::Fast | Mode::Probed => flags::quick_start(self.conductor.execution),
        };
        Setup { jvm_args, variant, probe: false, fork: 1 }
    }

    fn alone(&mut self, run: &Run) -> Result<Sample, Halt> {
        let sample = self.conductor.conduct(run, &self.setup(run), &mut self.workers[0])?;
        if run.profile.mode == Mode::Faithful {
            // Best effort: it is there for a person to read, and nothing depends on it.
            let _ = std::fs::write(self.conductor.session.logs().join("output.log"), &self.workers[0].output);
        }
        Ok(sample)
    }

    /// The longest runs start first, so that no JVM is left to finish alone.
    fn together(&mut self, runs: &[Run]) -> Result<Vec<Sample>, Halt> {
        let jobs = runs.iter().map(|run| (run, self.setup(run))).enumerate();
        let queue = Mutex::new(jobs.sorted_by_key(|(_, (run, _))| run.order.len()).collect_vec());
        let (conductor, queue) = (&self.conductor, &queue);
        let work = |fork: usize, notes: &mut Notes| -> Result<Vec<(usize, Sample)>, Halt> {
            let mut done = Vec::new();
            while let Some((index, (run, setup))) = std::iter::from_fn(|| locked(queue).pop()).next() {
                let sample =
                    conductor.conduct(run, &Setup { fork, ..setup }, notes).inspect_err(|_| locked(queue).clear())?;
                done.push((index, Sample { overlapped: true, ..sample }));
            }
            Ok(done)
        };
        let done: Result<Vec<_>, Halt> = std::thread::scope(|scope| {
            let workers = self.workers.iter_mut().zip(1..).take(runs.len());
            let threads =
                workers.map(|(notes, fork)| scope.spawn(log::shared(move || work(fork, notes)))).collect_vec();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        Ok(done?.into_iter().flatten().sorted_by_key(|(index, _)| *index).map(|(_, sample)| sample).collect())
    }

    /// Some frameworks ignore an order without a word. The search goes by what was observed, and the user is told.
    fn check_order(&self, run: &Run, sample: &Sample) {
        let (suite, observed) = (&self.conductor.suite, sample.order());
        let asked = run.order.iter().filter(|unit| run.until_failure_of.is_none() || observed.contains(unit));
        let Some((due, ran)) = asked.zip(&observed).find(|(due, ran)| due != ran) else { return };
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
        let mut samples = Vec::with_capacity(runs.len());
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
