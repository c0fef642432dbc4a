//! One cause can hide another, so the search for order dependence runs again, briefly, on the patched classes.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use flaky_core::Kind;
use flaky_core::run::Sample;
use flaky_core::search::{Breadth, Plan};
use flaky_core::suite::{Order, Suite};
use itertools::Itertools;

use super::Search;
use crate::report::{Cause, Finding, RecordedOrder, Report, Verdict, shards};

/// For each order that the proof has run with patches, whether anything failed in it the last time.
#[derive(Default)]
pub struct LastRuns(HashMap<Order, bool>);

impl LastRuns {
    pub fn note(&mut self, sample: &Sample) {
        self.0.insert(sample.trial.setup.order.clone(), sample.failures().next().is_some());
    }
}

impl Search<'_> {
    /// Adds what shows behind these patches to the report. Returns whether a repaired cause showed in a new
    /// order, in which case its patch falls short.
    pub(super) fn look_behind(&mut self, first_patch: usize) -> Result<bool> {
        let mut grew = false;
        for execution in &self.session.request.executions {
            let repaired = self.patches[first_patch..].iter().flat_map(|patch| &patch.causes);
            let repaired = repaired.map(|cause| &self.report.causes[*cause]);
            let repaired = repaired
                .filter(|cause| cause.kind == Kind::Order.name() && cause.execution == execution.id)
                .collect_vec();
            if repaired.is_empty() {
                continue;
            }
            let orders = orders(&self.schedulers[&execution.id].suite, &self.last_runs, self.report, &repaired);
            let Some((first, others)) = orders.split_first() else { continue };
            let classes = Some(self.accepted_classes()?);
            let plan = Plan { breadth: Breadth::Given, orders: others.into(), classes, ..Plan::for_order() };
            let scheduler = self.schedulers.get_mut(&execution.id).context("every execution has a scheduler")?;
            let found = (self.kinds.look_again)(self.session, execution, scheduler, first, &plan)?;
            grew |= absorb(self.report, &found);
        }
        Ok(grew)
    }
}

/// The culprits' classes ahead of all the rest, the recorded orders in which something still failed in the proof, and
/// the longest on record, which after `explain` is that of the failed build.
fn orders(suite: &Suite, last_runs: &LastRuns, report: &Report, repaired: &[&Cause]) -> Vec<Order> {
    let units = |ids: &[String]| ids.iter().filter_map(|id| suite.find(id)).collect_vec();
    let culprits = repaired.iter().flat_map(|cause| units(&cause.culprits));
    let aimed = suite.legal(&culprits.chain(suite.build_order().into_iter().rev()).unique().collect_vec());
    let failed_last_time = |order: &Order| last_runs.0.get(order).copied();
    let runs = repaired.iter().flat_map(|cause| report.findings_of(cause)).map(|finding| finding.failing_run).unique();
    let recorded =
        runs.map(|run| units(&report.orders[run].tests)).filter(|order| failed_last_time(order) == Some(true));
    let plain = |order: &&RecordedOrder| order.execution == repaired[0].execution && order.perturbation.is_none();
    let longest = report.orders.iter().filter(plain).map(|order| units(&order.tests)).max_by_key(Vec::len);
    let longest = longest.filter(|order| order.iter().all_unique() && failed_last_time(order) != Some(false));
    // Culprits that have no patch would only be found again, and hide what is behind them.
    let breaks = |cause: &&Cause| report.findings_of(cause).any(|finding| finding.verdict == Verdict::Victim);
    let unpatched = report.causes.iter().filter(|cause| cause.repair.is_none()).filter(breaks);
    let mut unpatched: HashSet<_> = unpatched.flat_map(|cause| units(&cause.culprits)).collect();
    repaired.iter().flat_map(|cause| units(&cause.culprits)).for_each(|unit| _ = unpatched.remove(&unit));
    let all = [aimed].into_iter().chain(recorded).chain(longest).map(|order| suite.without(&order, &unpatched));
    all.filter(|order| !order.is_empty()).unique().collect()
}

pub(super) fn absorb(report: &mut Report, found: &Report) -> bool {
    let mut grew = false;
    for cause in &found.causes {
        let failing_runs =
            cause.failing_runs.iter().map(|run| report.add_order(found.orders[*run].clone())).collect_vec();
        let id = match shards::same_cause(report, found, cause).map(|place| &mut report.causes[place]) {
            Some(known) => {
                let more =
                    cause.culprits.iter().filter(|culprit| !known.culprits.contains(culprit)).cloned().collect_vec();
                let shows_anew = failing_runs.iter().any(|run| !known.failing_runs.contains(run));
                grew |= (!more.is_empty() || shows_anew) && known.repair.is_some();
                known.culprits.extend(more);
                known.failing_runs = known.failing_runs.drain(..).chain(failing_runs).unique().collect();
                known.id.clone()
            }
            None => report.add_cause(Cause { failing_runs, ..cause.clone() }),
        };
        for finding in found.findings_of(cause) {
            let failing_run = report.add_order(found.orders[finding.failing_run].clone());
            let passing_run = finding.passing_run.map(|run| report.add_order(found.orders[run].clone()));
            report.add_finding(Finding { causes: vec![id.clone()], failing_run, passing_run, ..finding.clone() });
        }
    }
    grew
}

#[cfg(test)]
mod tests {
    use super::super::unrepaired;
    use super::*;

    fn report(key: &str, culprit: &str) -> Report {
        let mut report = Report::default();
        let run =
            report.add_order(RecordedOrder { tests: vec![culprit.into(), "V#t".into()], ..RecordedOrder::default() });
        let (culprits, failing_runs) = (vec![culprit.into()], vec![run]);
        report.add_cause(Cause {
            key: key.into(),
            state: vec![key.into()],
            culprits,
            failing_runs,
            ..Cause::default()
        });
        report
    }

    #[test]
    fn a_repair_falls_short_only_if_its_own_cause_shows_in_a_new_way() {
        let after = |found: Report| {
            let mut known = report("a", "C#one");
            known.causes[0].repair = Some(unrepaired(String::new()));
            (absorb(&mut known, &found), known.causes.iter().map(|cause| cause.culprits.len()).collect_vec())
        };
        assert_eq!(after(report("a", "C#one")), (false, vec![1]));
        assert_eq!(after(report("a", "C#two")), (true, vec![2]));
        assert_eq!(after(report("b", "C#one")), (false, vec![1, 1]));
    }
}
