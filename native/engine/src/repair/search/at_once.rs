//! A patch for tests that collide is verified only if the whole suite then passes in parallel, time after time.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use flaky_core::Kind;
use flaky_core::run::{Disturbance, Factor, Mode, Parallelism, Purpose, Setup, Shared, Trial};
use flaky_core::search::{Breadth, Plan, Proposal};
use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use super::attempt::Attempt;
use super::choose::Layer;
use super::{Search, hidden};
use crate::console::short;
use crate::report::{Cause, RepairStatus, Report};
use crate::tuning::repair::{LOOKS_BEHIND_LOCKS, RUNS_IN_PARALLEL};

impl Search<'_> {
    /// Where it does not pass, and no further collision is the reason, those patches are sent back to be suggested.
    pub(super) fn holds_at_once(
        &mut self,
        execution: &str,
        attempts: &mut [Attempt],
        stack: &[Layer],
        classes: &Path,
    ) -> Result<bool> {
        let collides = |cause: &Cause| cause.execution == execution && cause.sharing.is_some();
        let own = stack.iter().map(|layer| layer.attempt).filter(|at| !attempts[*at].admits_doubt);
        let own = own.filter(|at| collides(&self.report.causes[attempts[*at].cause])).collect_vec();
        let causes = own.iter().map(|at| &self.report.causes[attempts[*at].cause]);
        let runs = causes.clone().flat_map(|cause| &cause.failing_runs);
        let ways: Vec<_> = runs.map(|run| self.report.orders[*run].disturbance()).try_collect()?;
        let ways = ways.iter().filter_map(Disturbance::parallelism).unique().collect_vec();

        let is_verified = |cause: &&Cause| cause.repair.as_ref().is_some_and(|it| it.status == RepairStatus::Verified);
        let mended = causes.chain(self.report.causes.iter().filter(is_verified).filter(|cause| collides(cause)));
        let locked = mended.clone().flat_map(|it| &it.sharing).map(|it| it.name.clone().into()).collect_vec();
        let mended: HashSet<_> = mended.map(|cause| cause.id.clone()).collect();
        let suite = self.schedulers[execution].suite.clone();

        let (mut times, mut looks) = (Vec::new(), 0..LOOKS_BEHIND_LOCKS);
        for (way, _) in ways.into_iter().cartesian_product(0..RUNS_IN_PARALLEL) {
            let setup = Setup::from(suite.build_order()).under(&Disturbance::of([Factor::AtOnce(way)])).on(classes);
            let sample = self.scheduler(execution)?.run(Trial::new(Purpose::AtOnce, Mode::Faithful, setup).alone())?;
            let failed: BTreeSet<_> = sample.failures().map(|(test, _)| test.unit).collect();
            let open = &failed - &excused(self.report, &suite, &mended);
            if !open.is_empty() && looks.next().is_some() {
                self.look_behind_locks(execution, way, open, &locked, classes)?;
            }
            let open = (&failed - &excused(self.report, &suite, &mended)).pop_first();
            let open = open.map(|unit| format!("{} still failed", short(&suite.unit(unit).id)));
            if let Some(what) = open.or(sample.refusal.as_ref().map(|_| "its JVM failed".into())) {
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

    /// Tests that share several things were reported for one. Adds what they collide on once that is locked.
    fn look_behind_locks(
        &mut self,
        execution: &str,
        way: Parallelism,
        failed: BTreeSet<UnitId>,
        locked: &[Shared],
        classes: &Path,
    ) -> Result<()> {
        let first = failed.iter().copied().collect_vec();
        let plan = Plan {
            proposals: vec![Proposal { parallelism: vec![way], ..Kind::Parallel.into() }],
            breadth: Breadth::Given,
            focus: Some(failed),
            brief: true,
            classes: Some(classes.into()),
            locked: locked.into(),
            ..Plan::default()
        };
        let scheduler = self.schedulers.get_mut(execution).context("every execution has a scheduler")?;
        let execution = self.session.execution(execution)?;
        let found = (self.kinds.look_again)(self.session, execution, scheduler, &first, &plan)?;
        hidden::absorb(self.report, &found);
        Ok(())
    }
}

/// A test that fails for a reason which no patch so far is about says nothing of them.
fn excused(report: &Report, suite: &Suite, mended: &HashSet<String>) -> BTreeSet<UnitId> {
    let others =
        report.tests.iter().filter(|it| it.causes.is_empty() || !it.causes.iter().all(|id| mended.contains(id)));
    let in_doubt = report.causes.iter().filter(|cause| !mended.contains(&cause.id)).flat_map(|cause| &cause.sharing);
    let users = in_doubt.flat_map(|sharing| sharing.writers.iter().chain(&sharing.readers));
    let all = others.map(|finding| &finding.id).chain(users).chain(&report.coverage.failing_in_build_order);
    all.filter_map(|id| suite.find(id)).collect()
}
