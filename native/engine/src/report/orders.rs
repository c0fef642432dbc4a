//! Turns recorded orders back into runs.

use anyhow::{Context, Result};
use flaky_core::Kind;
use flaky_core::run::{Answer, Disturbance, Factor, Input, Setup};
use flaky_core::suite::{Order, Suite, UnitId, up_to_the_last};
use itertools::Itertools;

use super::{Finding, Perturbation, RecordedOrder, Report, Verdict};

impl RecordedOrder {
    /// A unit of which one invocation ran goes by that invocation's id.
    pub fn of(execution: &str, suite: &Suite, setup: &Setup) -> Self {
        let id = |unit: &UnitId| match setup.invocations.iter().filter(|test| test.unit == *unit).exactly_one() {
            Ok(invocation) => invocation.id(suite),
            Err(_) => suite.unit(*unit).id.clone(),
        };
        let perturbation =
            |kind: Kind| Perturbation { kind: kind.name().into(), settings: setup.disturbance.settings() };
        let (tests, perturbation) = (setup.order.iter().map(id).collect(), setup.disturbance.kind().map(perturbation));
        Self { execution: execution.into(), tests, perturbation }
    }

    pub fn disturbance(&self) -> Result<Disturbance> {
        let Some(Perturbation { kind, settings }) = &self.perturbation else { return Ok(Disturbance::default()) };
        Disturbance::from_settings(settings).with_context(|| {
            format!("The kind '{kind}' cannot set up {settings:?}, which the report holds. Run detect again.")
        })
    }

    pub fn shifts_the_clock(&self) -> bool {
        self.disturbance().unwrap_or_default().factors.iter().any(|factor| {
            matches!(factor, Factor::Clock { .. } | Factor::Input(Input { answer: Answer::Date { .. }, .. }))
        })
    }

    /// Without the tests that no longer exist.
    pub fn units(&self, suite: &Suite) -> Order {
        self.tests.iter().filter_map(|id| suite.find(id)).collect()
    }
}

impl Report {
    /// What the test was told when it failed.
    pub fn answer_to(&self, finding: &Finding, suite: &Suite) -> Option<Answer> {
        let (id, told) =
            (&suite.unit(suite.find(&finding.id)?).id, self.orders[finding.failing_run].disturbance().ok()?);
        told.inputs().find(|input| input.test == *id).map(|input| input.answer.clone())
    }

    /// Orders that should make `finding` fail, the shortest first. The last is the one that was confirmed.
    pub fn orders_showing(&self, finding: &Finding, suite: &Suite) -> Vec<Order> {
        let Some(unit) = suite.find(&finding.id) else { return Vec::new() };
        let confirmed = up_to_the_last(&self.orders[finding.failing_run].units(suite), &[unit]).to_vec();

        // A victim was confirmed in company, but most need only the culprits.
        let causes = self.causes.iter().filter(|cause| finding.causes.contains(&cause.id));
        let ahead = causes
            .flat_map(|cause| cause.culprits.iter().chain(&cause.needs))
            .filter_map(|id| suite.find(id))
            .collect_vec();
        // Other tests without a hold of their own are there to warm the JVM up, or to leave a worker behind.
        let holds = self.orders[finding.failing_run].disturbance().unwrap_or_default();
        let needs_company = holds.holds().map(|hold| &hold.test).all_equal() && holds.holds().count() > 0;
        let short = match finding.verdict {
            Verdict::Victim => suite.legal(
                &confirmed.iter().copied().filter(|other| ahead.contains(other) || *other == unit).collect_vec(),
            ),
            Verdict::NonIdempotent => suite.legal(&[unit]).repeat(2),
            // Many repeats in one JVM show a rare failure sooner than many JVMs do.
            Verdict::Nondeterministic if !confirmed.iter().all_unique() => Order::new(),
            Verdict::Nondeterministic if needs_company => Order::new(),
            _ => suite.legal(&[unit]),
        };
        [short, confirmed].into_iter().filter(|order| !order.is_empty()).unique().collect()
    }
}
