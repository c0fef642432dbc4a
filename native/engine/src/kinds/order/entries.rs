//! Enters the findings of a search in the report.

use std::collections::HashMap;
use std::sync::Arc;

use flaky_core::search::{self, Effect, Findings};
use flaky_core::state::{Named, State, StateKind, risks};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::NAME;
use crate::console::{count, short};
use crate::report::text::short_state;
use crate::report::{
    self, Cause, Exposure, Finding, Rate, RecordedOrder, Report, Risk, Site, StateDetail, Verdict, Why,
};
use crate::request::Execution;
use crate::session::Session;
use crate::state;

const MOST_CLEANERS: usize = 20;

struct Entries<'a> {
    session: &'a Session,
    execution: &'a Execution,
    suite: &'a Suite,
    report: &'a mut Report,
    /// Hundreds of victims share one long order.
    recorded: HashMap<*const Order, usize>,
}

pub fn enter(session: &Session, execution: &Execution, suite: &Suite, found: &Findings, report: &mut Report) {
    let mut entries = Entries { session, execution, suite, report, recorded: HashMap::new() };
    found.causes.iter().for_each(|cause| entries.cause(cause, found));
    found.invocation_leaks.iter().for_each(|leak| entries.invocation_leak(leak));
    found.loners.iter().for_each(|loner| entries.loner(loner));
    report.unconfirmed.extend(found.unconfirmed.iter().map(|test| test.id(suite)));
    if !found.unfollowed.is_empty() {
        let what = format!("the failures of {} were not followed to the end", count(found.unfollowed.len(), "test"));
        report.leave_undone(Why::Leads, what, found.unfollowed.iter().map(|test| test.id(suite)).collect());
    }
    if !found.stopped.is_empty() {
        let what = format!("{} never ended within the time limit", count(found.stopped.len(), "test"));
        report.leave_undone(Why::TimeLimit, what, found.stopped.iter().map(|test| test.id(suite)).collect());
    }

    let blamed = found.causes.iter().map(|cause| &cause.state).chain(found.invocation_leaks.iter().map(|it| &it.state));
    let blamed = blamed.flatten().map(|named| &named.state).collect_vec();
    // The JDK's settings and files reach every test, so they come before fields.
    let risks = risks(&found.leaks).into_iter().filter(|(state, _)| !blamed.contains(state));
    for (state, leak) in risks.sorted_by_key(|(state, _)| (state.kind() == StateKind::Thread, state.is_field())) {
        let (units, writes): (Order, Vec<_>) = leak.spoilers().filter(|(_, write)| write.outlives_class).unzip();
        let named = Named { state: state.clone(), before: leak.initial.clone(), after: writes[0].after.clone() };
        report.risks.push(Risk { state: state_detail(&named), tests: suite.ids(&units) });
    }
}

/// The keys that a cause may go by, today's first. A new victim can bring another name for its state, or another class.
/// The seed decides which of several culprits is met first, so they rest on the state where they can.
pub fn keys<'a>(cause: &'a Cause, verdict: Verdict, victims: impl Iterator<Item = &'a str>) -> Vec<String> {
    // A library's fields hold whole databases and caches, so they do not tell causes apart.
    let is_telling = |state: &&StateDetail| !state.state().is_library_field();
    let mut names = cause.state_details.iter().filter(is_telling).map(|state| state.name.as_str()).collect_vec();
    let (label, tests) = match verdict {
        Verdict::Brittle => ("brittle", victims.collect_vec()),
        _ => (NAME, cause.culprits.iter().map(String::as_str).collect()),
    };
    if names.is_empty() {
        names.extend(tests.into_iter().filter_map(|id| id.split('#').next()));
    }
    names.into_iter().sorted().dedup().map(|name| report::key(label, [name])).collect()
}

pub fn state_detail(named: &Named) -> StateDetail {
    named.into()
}

impl Entries<'_> {
    fn cause(&mut self, cause: &search::Cause, found: &Findings) {
        let (suite, first) = (self.suite, &cause.witnesses[0]);
        let culprits = cause.culprits();
        let needs = cause.witnesses.iter().flat_map(|witness| witness.needs()).unique();
        let needs = needs.filter(|unit| !culprits.contains(unit)).collect_vec();
        let leaks = cause.state.iter().filter_map(|named| found.leaks.by_state.get(&named.state));
        let cleaners = leaks.flat_map(|leak| leak.cleaners()).filter(|unit| !culprits.contains(unit)).unique();
        let failing = cause.witnesses.iter().map(|witness| witness.orders(suite, &[witness.test.unit]).0).collect_vec();
        let sites = cause.state.first().and_then(|named| {
            let writes = found.leaks.by_state.get(&named.state).into_iter().flat_map(|leak| leak.spoilers());
            let writers = writes.map(|(unit, _)| unit).collect_vec();
            let writer = first.culprits.iter().rfind(|unit| writers.contains(unit)).or(first.culprits.last())?;
            Some(self.sites(*writer, named))
        });
        let mut entry = Cause {
            kind: NAME.into(),
            execution: self.execution.id.clone(),
            summary: self.summary(cause),
            culprits: suite.ids(&culprits),
            needs: suite.ids(&needs),
            exposed_by: Some(cause.exposure),
            state: cause.state.iter().map(|named| named.state.to_string()).collect(),
            state_details: cause.state.iter().map(state_detail).collect(),
            sites: sites.unwrap_or_default(),
            cleaners: suite.ids(&cleaners.take(MOST_CLEANERS).collect_vec()),
            failing_order: suite.ids(&failing[0]),
            failing_runs: failing.iter().map(|order| self.record(order)).unique().collect(),
            ..Cause::default()
        };
        let verdict = if first.effect == Effect::Breaks { Verdict::Victim } else { Verdict::Brittle };
        let victims = cause.victims.keys().map(|test| suite.unit(test.unit).id.as_str());
        entry.key = keys(&entry, verdict, victims).into_iter().next().unwrap_or_default();
        let id = self.report.add_cause(entry);
        for (test, proof) in &cause.victims {
            let finding = Finding {
                id: test.id(suite),
                verdict,
                causes: vec![id.clone()],
                execution: self.execution.id.clone(),
                failure: (*proof.failure).clone(),
                failing_run: self.record_shared(&proof.failing),
                passing_run: Some(self.record_shared(&proof.passing)),
                rate: None,
            };
            self.report.add_finding(finding);
        }
    }

    /// The test fails whenever it runs whole, so that is the failing order. Its victims pass by themselves.
    fn invocation_leak(&mut self, leak: &search::InvocationLeak) {
        let (suite, unit) = (self.suite, leak.culprits[0].unit);
        let (order, execution) = (suite.legal(&[unit]), self.execution.id.clone());
        let (culprits, failing_run) =
            (leak.culprits.iter().map(|test| test.id(suite)).collect_vec(), self.record(&order));
        let state = leak.state.first().map_or("state".into(), |named| in_words(&named.state));
        let mut entry = Cause {
            kind: NAME.into(),
            execution: execution.clone(),
            summary: format!("{} leaves {state} changed for its later invocations", short(&culprits[0])),
            culprits,
            exposed_by: Some(Exposure::CurrentOrder),
            state: leak.state.iter().map(|named| named.state.to_string()).collect(),
            state_details: leak.state.iter().map(state_detail).collect(),
            sites: leak.state.first().map(|named| self.sites(unit, named)).unwrap_or_default(),
            failing_order: suite.ids(&order),
            failing_runs: vec![failing_run],
            ..Cause::default()
        };
        entry.key = keys(&entry, Verdict::Victim, std::iter::empty()).into_iter().next().unwrap_or_default();
        let cause = self.report.add_cause(entry);
        for (test, failure) in &leak.victims {
            let tests = order.iter().map(|it| if *it == unit { test.id(suite) } else { suite.unit(*it).id.clone() });
            let alone = RecordedOrder { execution: execution.clone(), tests: tests.collect(), perturbation: None };
            let passing_run = Some(self.report.add_order(alone));
            self.report.add_finding(Finding {
                id: test.id(suite),
                verdict: Verdict::Victim,
                causes: vec![cause.clone()],
                execution: execution.clone(),
                failure: (**failure).clone(),
                failing_run,
                passing_run,
                rate: None,
            });
        }
    }

    fn sites(&self, writer: UnitId, named: &Named) -> Vec<Site> {
        state::writer_sites(&self.session.request, self.execution, &self.suite.unit(writer).id, &named.state)
    }

    fn loner(&mut self, loner: &search::Loner) {
        let run = self.record_shared(&loner.order);
        let ever_passed = loner.ever_passed();
        self.report.add_finding(Finding {
            id: loner.test.id(self.suite),
            verdict: if ever_passed { Verdict::Nondeterministic } else { Verdict::Failing },
            causes: Vec::new(),
            execution: self.execution.id.clone(),
            failure: (*loner.failure).clone(),
            failing_run: run,
            passing_run: ever_passed.then_some(run),
            rate: ever_passed.then_some(Rate { failures: loner.failures, runs: loner.runs }),
        });
    }

    fn summary(&self, cause: &search::Cause) -> String {
        let name = |unit: &UnitId| short(&self.suite.unit(*unit).id);
        let first = &cause.witnesses[0];
        let blamed = |unit: &UnitId| match self.suite.indivisible_group(*unit) {
            Some(group) => {
                let class = self.suite.group(group).class.as_ref().unwrap_or(&self.suite.unit(*unit).class);
                format!("{}, which only runs whole,", short(class))
            }
            None => name(unit).to_owned(),
        };
        let blamed = first.culprits.iter().map(blamed).unique().collect_vec();
        let culprits = blamed.iter().take(3).join(" and ");
        let state = cause.state.first().map(|named| in_words(&named.state));
        let leaves = if blamed.len() == 1 { "leaves" } else { "leave" };
        match (cause.effect, state) {
            (Effect::Breaks, Some(state)) => format!("{culprits} {leaves} {state} changed"),
            (Effect::Breaks, None) => format!("{culprits} {leaves} state changed that the probe cannot see"),
            (Effect::Enables, Some(state)) => format!("{} relies on {culprits} to set {state}", name(&first.test.unit)),
            (Effect::Enables, None) => format!("{} relies on {culprits} having run", name(&first.test.unit)),
        }
    }

    fn record(&mut self, order: &[UnitId]) -> usize {
        self.report.add_order(RecordedOrder::plain(&self.execution.id, self.suite, order))
    }

    fn record_shared(&mut self, order: &Arc<Order>) -> usize {
        let known = self.recorded.get(&Arc::as_ptr(order)).copied();
        let index = known.unwrap_or_else(|| self.record(order));
        self.recorded.insert(Arc::as_ptr(order), index);
        index
    }
}

pub fn in_words(piece: &State) -> String {
    let (state, kind) = (&*piece.to_string(), piece.kind());
    let name = state.split_once(':').map_or(state, |(_, name)| name);
    match kind {
        _ if piece.is_database() => "an embedded database".into(),
        StateKind::LibraryStatic if name != state => format!("the mocking of {}", short(name)),
        StateKind::Static | StateKind::ThreadLocal | StateKind::LibraryStatic => short_state(state).into(),
        StateKind::Property => format!("the system property {name}"),
        StateKind::Initialiser => format!("the first values of {}", short(name)),
        StateKind::Locale => "the default locale".into(),
        StateKind::TimeZone => "the default time zone".into(),
        StateKind::Stream => format!("System.{name}"),
        StateKind::File => format!("the file {name}"),
        StateKind::Thread if name == "interrupted" => "the thread's interrupt flag".into(),
        StateKind::Thread if name == "contextClassLoader" => "the thread's context class loader".into(),
        StateKind::Thread => format!("the thread {name}"),
    }
}
