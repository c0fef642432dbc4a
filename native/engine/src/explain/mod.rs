//! Reproduces the failures of a build that has gone by, and follows each to its cause.

mod answers;
mod input;
mod repeats;

use std::collections::BTreeSet;

pub use answers::answers;
use anyhow::Result;
use flaky_core::run::{Test, Trial};
use flaky_core::search::{Breadth, Plan};
use flaky_core::suite::{Order, Suite, UnitId, up_to_the_last};
pub use input::Input;
use itertools::Itertools;

use self::input::Clue;
use crate::console::count;
use crate::detection::Detection;
use crate::jvm;
use crate::report::{Finding, Rate, RecordedOrder, Report, Verdict, shards};
use crate::request::Execution;
use crate::results::ReportedFailure;
use crate::session::Session;
use crate::since::Impact;
use crate::{build, gaps};

/// Each costs a run of its order. One cause mostly explains the rest.
const CLUES_FOLLOWED: usize = 12;

/// One test that failed, and what was tried on it.
pub struct Inquiry {
    pub id: String,
    pub reported_as: String,
    pub reported: Option<ReportedFailure>,
    /// With `flaky.since`: how the changes bear on it, in words.
    pub changes: Option<String>,
    /// Faithful runs of the order in which it failed, and of the test without that company.
    pub in_order: Option<Rate>,
    pub alone: Option<Rate>,
    /// Other orders were searched too.
    pub searched: bool,
    test: Test,
}

impl Inquiry {
    /// A unit and its invocations stand for each other.
    pub fn is_about(&self, finding: &Finding) -> bool {
        let extends = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        extends(&finding.id, &self.id) || extends(&self.id, &finding.id)
    }

    fn verdict(&self, report: &Report) -> Option<Verdict> {
        report.tests.iter().filter(|finding| self.is_about(finding)).map(|finding| finding.verdict).min()
    }
}

/// Adds an inquiry for each failed test of this execution, and what it confirms to the report.
pub fn investigate(
    session: &Session,
    execution: &Execution,
    input: &Input,
    report: &mut Report,
    inquiries: &mut Vec<Inquiry>,
) -> Result<()> {
    let mut scheduler = jvm::open(session, execution)?;
    let suite = scheduler.suite.clone();
    let wanted = build::named_units(session.options.tests.as_deref(), &suite)?;
    let mut clues = input.clues(execution, &suite);
    for clue in &mut clues {
        clue.failed.retain(|failed| wanted.as_ref().is_none_or(|wanted| wanted.contains(&failed.test.unit)));
        let failed = clue.failed.iter().map(|failed| failed.test.unit).collect_vec();
        clue.order = suite.legal(up_to_the_last(&clue.order, &failed));
    }
    clues.retain(|clue| !clue.failed.is_empty());
    let Some(first) = clues.first() else { return Ok(()) };
    let start = inquiries.len();
    inquiries.extend(open_inquiries(session, execution, &suite, &clues)?);
    let own = &mut inquiries[start..];
    report.stats.tests += suite.units().len() as u64;
    session.console.info(format!(
        "Explaining {}, with the order taken from {}",
        count(own.len(), "test"),
        first.source
    ));
    if first.guessed && matches!(input, Input::Builds { .. }) {
        session.console.info(
            "Parallel forks or threads, or lost file times, hide that order: trying all that may have run earlier",
        );
    }

    session.console.info("Running that order");
    let baseline = scheduler.run(Trial::first(first.order.clone()))?;
    let search = &mut Detection { session, execution, scheduler: &mut scheduler, baseline };
    // With that order on record, repair can tell when a second culprit hides behind the first.
    report.add_order(RecordedOrder::of(&execution.id, &suite, &first.order.clone().into()));
    // The failed tests by themselves give each a pass on record, in one JVM.
    let others = clues.iter().skip(1).take(CLUES_FOLLOWED).map(|clue| clue.order.clone());
    follow(
        search,
        report,
        own,
        |_, _| true,
        Breadth::Given,
        |focus| others.chain([focus.iter().copied().collect()]).collect(),
    )?;

    // A test that fails alone may only lack the set-up that it borrows in other orders.
    let fails_alone = |inquiry: &Inquiry, report: &Report| inquiry.verdict(report) == Some(Verdict::Failing);
    follow(search, report, own, fails_alone, Breadth::Given, |focus| in_company(&suite, focus))?;

    if clues.len() > CLUES_FOLLOWED + 1 || clues.iter().any(|clue| clue.guessed) {
        follow(
            search,
            report,
            own,
            |inquiry, report| inquiry.verdict(report).is_none(),
            Breadth::Sweep,
            |_| vec![suite.build_order()],
        )?;
    }
    repeats::measure(search, report, own, &clues)?;
    if own.iter().any(|inquiry| inquiry.verdict(report).is_none()) {
        gaps::note_parallel_modes(&suite, report);
    }
    Ok(())
}

fn open_inquiries(session: &Session, execution: &Execution, suite: &Suite, clues: &[Clue]) -> Result<Vec<Inquiry>> {
    let since = session.options.since.as_ref();
    let impact = since
        .map(|revision| Impact::since(&session.request, &session.options, execution, suite, revision))
        .transpose()?;
    let failed = clues.iter().flat_map(|clue| &clue.failed).unique_by(|failed| (&failed.test, &failed.reported_as));
    let inquiries = failed.map(|failed| Inquiry {
        id: failed.test.id(suite),
        reported_as: failed.reported_as.clone(),
        reported: failed.failure.clone(),
        changes: impact.as_ref().zip(since).map(|(impact, revision)| impact.in_words(failed.test.unit, revision)),
        in_order: None,
        alone: None,
        searched: false,
        test: failed.test.clone(),
    });
    Ok(inquiries.collect())
}

/// Searches for the causes of the inquiries that are `open`. What an earlier step said of them gives way.
fn follow(
    search: &mut Detection,
    report: &mut Report,
    inquiries: &mut [Inquiry],
    open: impl Fn(&Inquiry, &Report) -> bool,
    breadth: Breadth,
    orders: impl FnOnce(&BTreeSet<UnitId>) -> Vec<Order>,
) -> Result<()> {
    let mut open = inquiries.iter_mut().filter(|inquiry| open(inquiry, report)).collect_vec();
    let focus: BTreeSet<UnitId> = open.iter().map(|inquiry| inquiry.test.unit).collect();
    if focus.is_empty() {
        return Ok(());
    }
    let gives_way =
        |finding: &Finding| finding.verdict == Verdict::Failing && open.iter().any(|it| it.is_about(finding));
    report.tests.retain(|finding| !gives_way(finding));
    let plan = Plan {
        seed: search.session.options.seed,
        breadth,
        brief: true,
        orders: orders(&focus),
        focus: Some(focus),
        ..Plan::for_order()
    };
    // Each step may meet a cause that an earlier one found, for other victims.
    let mut found = Report::default();
    let outcome = search.search(&plan, &mut found);
    // A step sees too little of the suite to say what is harmless, or what was covered.
    found.risks.clear();
    found.coverage.tried.clear();
    shards::add(report, found);
    outcome?;
    open.iter_mut().for_each(|inquiry| inquiry.searched |= breadth > Breadth::Given);
    Ok(())
}

/// The build's own order as far as the focus reaches, and every other test ahead of the focus.
fn in_company(suite: &Suite, focus: &BTreeSet<UnitId>) -> Vec<Order> {
    let mut usual = suite.build_order();
    usual.retain(|unit| Some(unit) <= focus.last());
    let classes: BTreeSet<_> = focus.iter().map(|unit| suite.class_of(*unit)).collect();
    let lateness = |unit: &UnitId| (classes.contains(&suite.class_of(*unit)), focus.contains(unit));
    vec![usual, suite.build_order().into_iter().sorted_by_key(lateness).collect()]
}
