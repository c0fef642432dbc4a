//! A suite, the means to run it, and every sample taken so far.

use std::sync::Arc;

use super::{Executor, Halt, Mode, Profile, Run, Sample};
use crate::suite::{Order, Suite};

pub struct Lab<'a> {
    pub suite: Arc<Suite>,
    pub executor: Box<dyn Executor + 'a>,
    evidence: Vec<(Run, Arc<Sample>)>,
}

impl<'a> Lab<'a> {
    pub fn new(suite: Arc<Suite>, executor: Box<dyn Executor + 'a>) -> Self {
        Self { suite, executor, evidence: Vec::new() }
    }

    /// Always runs: the record is never a substitute for a repeat.
    pub fn run(&mut self, profile: impl Into<Profile>, order: Order) -> Result<Arc<Sample>, Halt> {
        Ok(self.run_all(vec![Run::new(profile, order)])?.remove(0))
    }

    /// The run with the probe that a search starts from.
    pub fn run_first(&mut self, order: Order) -> Result<Arc<Sample>, Halt> {
        Ok(self.run_all(vec![Run { is_first: true, ..Run::new(Mode::Probed, order) }])?.remove(0))
    }

    pub fn run_all(&mut self, runs: Vec<Run>) -> Result<Vec<Arc<Sample>>, Halt> {
        let samples = self.run_unrecorded(&runs)?;
        self.evidence.extend(runs.into_iter().zip(samples.iter().cloned()));
        Ok(samples)
    }

    /// As [`Lab::run_all`], for runs that are too many to keep.
    pub fn run_unrecorded(&mut self, runs: &[Run]) -> Result<Vec<Arc<Sample>>, Halt> {
        Ok(self.executor.run(runs)?.into_iter().map(Arc::new).collect())
    }

    /// Every run that was asked for, with what it showed, oldest first.
    pub fn evidence(&self) -> &[(Run, Arc<Sample>)] {
        &self.evidence
    }
}
