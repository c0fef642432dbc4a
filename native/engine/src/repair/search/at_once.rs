//! A patch for tests that collide is verified only if the whole suite then passes in parallel, time after time.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use flaky_core::run::{Disturbance, Factor, Mode, Purpose, Setup, Trial};
use itertools::Itertools;

use super::Search;
use super::attempt::Attempt;
use super::choose::Layer;
use crate::console::short;
use crate::tuning::repair::RUNS_IN_PARALLEL;

impl Search<'_> {
    /// Where it does not pass, those patches are sent back to be suggested.
    pub(super) fn holds_at_once(
        &mut self,
        execution: &str,
        attempts: &mut [Attempt],
        stack: &[Layer],
        classes: &Path,
    ) -> Result<bool> {
        let cause_of = |layer: &Layer| &self.report.causes[attempts[layer.attempt].cause];
        let is_own = |layer: &&Layer| cause_of(layer).execution == execution && cause_of(layer).sharing.is_some();
        let own = stack.iter().filter(is_own).filter(|layer| !attempts[layer.attempt].admits_doubt).collect_vec();
        let runs = own.iter().flat_map(|layer| &cause_of(layer).failing_runs);
        let ways: Vec<_> = runs.map(|run| self.report.orders[*run].disturbance()).try_collect()?;
        let ways = ways.iter().filter_map(Disturbance::parallelism).unique().collect_vec();

        // A test that fails for a reason which no patch here is about says nothing of them.
        let mended: HashSet<_> = own.iter().map(|layer| &cause_of(layer).id).collect();
        let others = self
            .report
            .tests
            .iter()
            .filter(|it| it.causes.is_empty() || it.causes.iter().any(|id| !mended.contains(id)));
        let excused = others.map(|finding| &finding.id).chain(&self.report.coverage.failing_in_build_order);
        let suite = self.schedulers[execution].suite.clone();
        let excused: HashSet<_> = excused.filter_map(|id| suite.find(id)).collect();
        let own = own.iter().map(|layer| layer.attempt).collect_vec();

        let mut times = Vec::new();
        for (way, _) in ways.into_iter().cartesian_product(0..RUNS_IN_PARALLEL) {
            let setup = Setup::from(suite.build_order()).under(&Disturbance::of([Factor::AtOnce(way)])).on(classes);
            let sample = self.scheduler(execution)?.run(Trial::new(Purpose::AtOnce, Mode::Faithful, setup).alone())?;
            let failed = sample.failures().find(|(test, _)| !excused.contains(&test.unit));
            let failed = failed.map(|(test, _)| format!("{} still failed", short(&test.id(&suite))));
            if let Some(what) = failed.or(sample.refusal.as_ref().map(|_| "its JVM failed".into())) {
                own.iter().for_each(|at| attempts[*at].doubt(&format!("{what} when the suite ran in parallel")));
                return Ok(false);
            }
            times.push(sample.micros() as f64 / 1e6);
        }
        times.sort_by(f64::total_cmp);
        if let Some((mode, median)) = self.report.parallel.as_mut().zip(times.get(times.len() / 2)) {
            mode.seconds_with_patches = Some(*median);
        }
        Ok(true)
    }
}
