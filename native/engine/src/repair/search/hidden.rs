//! One cause can hide another, so the search for order dependence runs again, briefly, on the patched classes.

use anyhow::{Context, Result};
use flaky_core::run::{Lab, Variant};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::Search;
use crate::kinds::order;
use crate::repair::proof::patched;
use crate::report::{Cause, Finding, RecordedOrder, Report};

impl Search<'_> {
    /// Adds what shows behind these patches to the report. Returns whether a repaired cause showed in a new
    /// order, in which case its patch falls short.
    pub(super) fn look_behind(&mut self, first_patch: usize) -> Result<bool> {
        let mut grew = false;
        for execution in &self.session.request.executions {
            let repaired = self.patches[first_patch..].iter().flat_map(|patch| &patch.causes);
            let repaired = repaired.map(|cause| &self.report.causes[*cause]);
            let repaired =
                repaired.filter(|cause| cause.kind == order::NAME && cause.execution == execution.id).collect_vec();
            if repaired.is_empty() {
                continue;
            }
            let orders = orders(&self.labs[&execution.id], self.report, &repaired);
            self.session.meter.enter("looking for hidden causes");
            let variant = patched(&Variant::default(), &self.accepted_classes()?);
            let lab = self.labs.get_mut(&execution.id).context("every execution has a lab")?;
            let found = order::look_again(self.session, execution, lab, &variant, &orders)?;
            grew |= absorb(self.report, &found);
        }
        Ok(grew)
    }
}

/// The culprits' classes ahead of all the rest, the recorded orders in which something still failed in the proof, and
/// the longest on record, which after `explain` is that of the failed build.
fn orders(lab: &Lab, report: &Report, repaired: &[&Cause]) -> Vec<Order> {
    let suite = &lab.suite;
    let units = |ids: &[String]| ids.iter().filter_map(|id| suite.find(id)).collect_vec();
    let culprits = repaired.iter().flat_map(|cause| units(&cause.culprits));
    let aimed = suite.legal(&culprits.chain(suite.build_order().into_iter().rev()).unique().collect_vec());
    let failed_last_time = |order: &Order| {
        let replay = lab.evidence().iter().rfind(|(run, _)| run.order == *order && run.profile.variant.is_some());
        replay.map(|(_, sample)| sample.failures().next().is_some())
    };
    let runs = repaired.iter().flat_map(|cause| report.findings_of(cause)).map(|finding| finding.failing_run).unique();
    let recorded =
        runs.map(|run| units(&report.orders[run].tests)).filter(|order| failed_last_time(order) == Some(true));
    let plain = |order: &&RecordedOrder| order.execution == repaired[0].execution && order.perturbation.is_none();
    let longest = report.orders.iter().filter(plain).map(|order| units(&order.tests)).max_by_key(Vec::len);
    let longest = longest.filter(|order| order.iter().all_unique() && failed_last_time(order) != Some(false));
    [aimed].into_iter().chain(recorded).chain(longest).unique().collect()
}

fn absorb(report: &mut Report, found: &Report) -> bool {
    let mut grew = false;
    for cause in &found.causes {
        let failing_runs =
            cause.failing_runs.iter().map(|run| report.add_order(found.orders[*run].clone())).collect_vec();
        let is_same = |known: &&mut Cause| {
            known.kind == cause.kind
                && (known.key == cause.key || (known.state.is_empty() && known.culprits == cause.culprits))
        };
        let id = match report.causes.iter_mut().find(is_same) {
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
