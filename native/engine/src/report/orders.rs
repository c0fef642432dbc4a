//! Turns recorded orders back into runs.

use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::{Finding, RecordedOrder, Report, Verdict};

impl RecordedOrder {
    pub fn plain(execution: &str, suite: &Suite, order: &[UnitId]) -> Self {
        Self { execution: execution.into(), tests: suite.ids(order), perturbation: None }
    }

    /// Without the tests that no longer exist.
    pub fn units(&self, suite: &Suite) -> Order {
        self.tests.iter().filter_map(|id| suite.find(id)).collect()
    }
}

impl Report {
    /// Orders that should make `finding` fail, the shortest first. The last is the one that was confirmed.
    pub fn orders_showing(&self, finding: &Finding, suite: &Suite) -> Vec<Order> {
        let Some(unit) = suite.find(&finding.id) else { return Vec::new() };
        let mut confirmed = self.orders[finding.failing_run].units(suite);
        confirmed.truncate(confirmed.iter().rposition(|other| *other == unit).map_or(0, |last| last + 1));

        // A victim was confirmed in company, but most need only the culprits.
        let causes = self.causes.iter().filter(|cause| finding.causes.contains(&cause.id));
        let cast = causes
            .flat_map(|cause| cause.culprits.iter().chain(&cause.needs))
            .filter_map(|id| suite.find(id))
            .collect_vec();
        let short = match finding.verdict {
            Verdict::Victim => suite
                .legal(&confirmed.iter().copied().filter(|other| cast.contains(other) || *other == unit).collect_vec()),
            Verdict::NonIdempotent => suite.legal(&[unit]).repeat(2),
            // Many repeats in one JVM show a rare failure sooner than many JVMs do.
            Verdict::Nondeterministic if !confirmed.iter().all_unique() => Order::new(),
            _ => suite.legal(&[unit]),
        };
        [short, confirmed].into_iter().filter(|order| !order.is_empty()).unique().collect()
    }
}
