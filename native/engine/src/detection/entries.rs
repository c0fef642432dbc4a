//! Enters the findings of a search in the report.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::cause;
use flaky_core::run::{Frame, Setup, Test};
use flaky_core::search::Findings;
use flaky_core::state::{Named, ProjectCode, State, risks};
use flaky_core::suite::{Order, Suite};
use itertools::Itertools;

use crate::console::count;
use crate::report::{Cause, Finding, RecordedOrder, Report, Risk, Site, StateDetail, Why};
use crate::request::{Execution, Request};
use crate::{kinds, state};

const MOST_CLEANERS: usize = 20;

struct Entries<'a> {
    request: &'a Request,
    execution: &'a Execution,
    suite: &'a Suite,
    report: &'a mut Report,
    /// Hundreds of victims share one long order.
    recorded: HashMap<*const Setup, usize>,
}

pub fn enter(
    request: &Request,
    execution: &Execution,
    suite: &Suite,
    code: &dyn ProjectCode,
    found: &Findings,
    report: &mut Report,
) -> Result<()> {
    let mut entries = Entries { request, execution, suite, report, recorded: HashMap::new() };
    found.causes.iter().try_for_each(|cause| entries.cause(cause, found, code))?;
    found.unblamed.iter().for_each(|finding| entries.finding(finding, None));

    let ids = |tests: &[Test]| tests.iter().map(|test| test.id(suite)).collect_vec();
    report.unconfirmed.extend(ids(&found.unconfirmed));
    if !found.unfollowed.is_empty() {
        let what = format!("the failures of {} were not followed to the end", count(found.unfollowed.len(), "test"));
        report.leave_undone(Why::Leads, what, ids(&found.unfollowed));
    }
    if !found.failed_at_once.is_empty() {
        let what =
            format!("{} failed in parallel, with no overlap to blame", count(found.failed_at_once.len(), "test"));
        report.leave_undone(Why::Collisions, what, ids(&found.failed_at_once));
    }
    if let Some((mode, effort)) = report.parallel.as_mut().zip(found.effort.parallel.as_ref()) {
        let add =
            |sum: Option<f64>, micros: Option<u64>| micros.map(|it| it as f64 / 1e6 + sum.unwrap_or_default()).or(sum);
        mode.seconds_in_sequence = add(mode.seconds_in_sequence, effort.micros_in_sequence);
        mode.seconds_in_parallel = add(mode.seconds_in_parallel, effort.micros);
        mode.failures += effort.failures;
    }
    if !found.stopped.is_empty() {
        let what = format!("{} never ended within the time limit", count(found.stopped.len(), "test"));
        report.leave_undone(Why::TimeLimit, what, ids(&found.stopped));
    }
    for (reason, kinds) in found.refusals.iter().map(|(kind, reason)| (reason, kind.name())).into_group_map() {
        let reason = reason.lines().next().unwrap_or_default().trim_end_matches('.');
        report.leave_undone(Why::Kind, format!("{} could not be tried ({reason})", kinds.join(", ")), Vec::new());
    }

    let blamed = found.causes.iter().flat_map(|cause| &cause.state).map(|named| &named.state).collect_vec();
    let risks = risks(&found.leaks).into_iter().filter(|(state, _)| !blamed.contains(state));
    // The JDK's settings and files reach every test, so they come before fields.
    for (state, leak) in risks.sorted_by_key(|(state, _)| (matches!(state, State::Thread(_)), state.is_field())) {
        let (units, writes): (Order, Vec<_>) = leak.spoilers().filter(|(_, write)| write.outlives_class).unzip();
        let named = Named { state: state.clone(), before: leak.initial.clone(), after: writes[0].after.clone() };
        report.risks.push(Risk { state: StateDetail::from(&named), tests: suite.ids(&units) });
    }
    Ok(())
}

impl Entries<'_> {
    fn cause(&mut self, cause: &cause::Cause, found: &Findings, code: &dyn ProjectCode) -> Result<()> {
        let (suite, culprits) = (self.suite, cause.culprits());
        let wording = kinds::of(cause.kind).word(cause, suite, code);
        let index = &state::code(self.execution)?.index;
        let locate = |(role, frame): &(String, Frame)| {
            let site = state::locate(self.request, &*index.class(&frame.class)?, frame.line);
            Some(Site { role: role.clone(), method: frame.method.clone(), ..site })
        };
        let written = match &cause.naming.stack[..] {
            [] => self.writer_sites(cause, found),
            stack => state::write_that_ran(stack, code).iter().filter_map(locate).collect(),
        };
        let sites = written.into_iter().chain(wording.sites.iter().unique().filter_map(locate));
        let leaks = cause.state.iter().filter_map(|named| found.leaks.by_state.get(&named.state));
        let cleaners = leaks.flat_map(|leak| leak.cleaners()).filter(|unit| culprits.iter().all(|it| it.unit != *unit));
        let detail =
            |(place, named): (usize, &Named)| StateDetail { proved: place < cause.naming.proved, ..named.into() };
        let state_details = cause.state.iter().enumerate().map(detail).chain(wording.state).collect_vec();
        let mut keys = cause.keys(suite, code).into_iter();
        let entry = Cause {
            key: keys.next().unwrap_or_default(),
            other_keys: keys.collect(),
            kind: cause.kind.name().into(),
            execution: self.execution.id.clone(),
            summary: wording.summary,
            culprits: culprits.iter().map(|test| test.id(suite)).collect(),
            needs: suite.ids(&cause.needs),
            exposed_by: cause.exposure,
            state: state_details
                .iter()
                .filter(|detail| detail.proved || cause.naming.proved == 0)
                .map(|detail| detail.name.clone())
                .chain(wording.sharing.iter().map(|it| it.name.clone()))
                .collect(),
            state_details,
            sites: sites.collect(),
            inserted: cause.naming.inserted.clone(),
            cleaners: suite.ids(&cleaners.unique().take(MOST_CLEANERS).collect_vec()),
            failing_order: suite.ids(&cause.witnesses[0].failing.order),
            failing_runs: cause.witnesses.iter().map(|witness| self.record(&witness.failing)).unique().collect(),
            drawn: wording.drawn,
            margin_ms: wording.margin_ms,
            race: wording.race,
            sharing: wording.sharing,
            ..Cause::default()
        };
        let id = self.report.add_cause(entry);
        cause.findings.iter().for_each(|finding| self.finding(finding, Some(id.clone())));
        Ok(())
    }

    /// Where the first culprit changes the state.
    fn writer_sites(&self, cause: &cause::Cause, found: &Findings) -> Vec<Site> {
        let (Some(named), culprits) = (cause.state.first(), &cause.witnesses[0].culprits) else { return Vec::new() };
        let writers = found.leaks.by_state.get(&named.state).into_iter().flat_map(|leak| leak.spoilers()).collect_vec();
        let writer =
            culprits.iter().rfind(|test| writers.iter().any(|(unit, _)| *unit == test.unit)).or(culprits.last());
        let sites = |test: &Test| {
            state::writer_sites(self.request, self.execution, &self.suite.unit(test.unit).id, &named.state)
        };
        writer.map(sites).unwrap_or_default()
    }

    fn finding(&mut self, finding: &cause::Finding, cause: Option<String>) {
        let entry = Finding {
            id: finding.test.id(self.suite),
            verdict: finding.verdict,
            causes: Vec::from_iter(cause),
            execution: self.execution.id.clone(),
            failure: (*finding.failure).clone(),
            failing_run: self.record(&finding.failing),
            passing_run: finding.passing.as_ref().map(|setup| self.record(setup)),
            rate: finding.rate,
        };
        self.report.add_finding(entry);
    }

    fn record(&mut self, setup: &Arc<Setup>) -> usize {
        let record = || self.report.add_order(RecordedOrder::of(&self.execution.id, self.suite, setup));
        *self.recorded.entry(Arc::as_ptr(setup)).or_insert_with(record)
    }
}
