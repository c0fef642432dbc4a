//! Tests that pass once, and fail when run again in the same JVM.

use anyhow::Result;
use flaky_core::idempotence::{self, Spoiler};
use itertools::Itertools;

use super::order::{in_words, state_detail};
use super::{Hunt, Kind};
use crate::console::short;
use crate::repair::{Cures, StateCures};
use crate::report::{self, Cause, Finding, RecordedOrder, Verdict};
use crate::state;

pub const NAME: &str = "idempotence";

pub struct Idempotence;

impl Kind for Idempotence {
    fn name(&self) -> &'static str {
        NAME
    }

    fn cures(&self) -> Option<&'static dyn Cures> {
        Some(&StateCures)
    }

    fn search(&self, hunt: &mut Hunt) -> Result<()> {
        let readers = state::readers(hunt.execution, &hunt.lab.suite)?;
        let (units, mut found) = (hunt.own_units(), Vec::new());
        let outcome = idempotence::search(hunt.lab, &units, &hunt.baseline, &readers, &mut found);
        let suite = hunt.lab.suite.clone();
        // Tests that spoil the same state share a cause. Where it is unknown, each test is its own.
        let subject = |spoiler: &Spoiler| {
            let state = spoiler.state.iter().filter(|named| !named.state.is_library());
            state.map(|named| named.state.to_string()).min().unwrap_or_else(|| suite.unit(spoiler.test.unit).id.clone())
        };
        for (subject, spoilers) in
            found.into_iter().into_group_map_by(subject).into_iter().sorted_by(|a, b| a.0.cmp(&b.0))
        {
            enter(hunt, &subject, &spoilers);
        }
        outcome?;
        hunt.report.coverage.tried.push("each test twice in a row".into());
        Ok(())
    }
}

fn enter(hunt: &mut Hunt, subject: &str, spoilers: &[Spoiler]) {
    let (suite, execution, first) = (hunt.lab.suite.clone(), &hunt.execution.id, &spoilers[0]);
    let record =
        |report: &mut report::Report, order: &[_]| report.add_order(RecordedOrder::plain(execution, &suite, order));
    let what = first.state.first().map_or("state that the probe cannot see".into(), |named| in_words(&named.state));
    let cause = Cause {
        key: report::key(NAME, [subject]),
        kind: NAME.into(),
        execution: execution.clone(),
        summary: format!("{} spoils {what} for its own next run", short(&suite.unit(first.test.unit).id)),
        culprits: suite.ids(&spoilers.iter().map(|spoiler| spoiler.test.unit).unique().collect_vec()),
        state: first.state.iter().map(|named| named.state.to_string()).collect(),
        state_details: first.state.iter().map(state_detail).collect(),
        sites: first.state.first().map_or_else(Vec::new, |named| {
            state::writer_sites(&hunt.session.request, hunt.execution, &suite.unit(first.test.unit).id, &named.state)
        }),
        failing_order: suite.ids(&first.order),
        failing_runs: spoilers.iter().map(|spoiler| record(hunt.report, &spoiler.order)).unique().collect(),
        ..Cause::default()
    };
    let id = hunt.report.add_cause(cause);
    for spoiler in spoilers {
        // One run shows both outcomes.
        let run = record(hunt.report, &spoiler.confirmed_in);
        hunt.report.add_finding(Finding {
            id: spoiler.test.id(&suite),
            verdict: Verdict::NonIdempotent,
            causes: vec![id.clone()],
            execution: execution.clone(),
            failure: (*spoiler.failure).clone(),
            failing_run: run,
            passing_run: Some(run),
            rate: None,
        });
    }
}
