//! Makes tests fail here as they did elsewhere, and follows each failure to its cause.

mod answers;
mod changes;
mod input;
mod inquiry;
mod likeness;
mod load;
mod named;
mod repeats;
mod steps;

use std::collections::BTreeSet;

pub use answers::answers;
use anyhow::Result;
use flaky_core::run::Trial;
use flaky_core::search::Breadth;
use flaky_core::suite::{Order, Suite, UnitId};
pub use input::Input;
pub use inquiry::Inquiry;
use itertools::Itertools;

use self::input::Clue;
use self::steps::follow;
use crate::console::count;
use crate::detection::Detection;
use crate::report::{RecordedOrder, Report, Verdict};
use crate::request::Execution;
use crate::session::Session;
use crate::tuning::explain::CLUES_FOLLOWED;
use crate::{gaps, jvm, log};

/// Adds an inquiry for each wanted test of this execution, and what it confirms to the report.
pub fn investigate(
    session: &Session,
    execution: &Execution,
    input: &Input,
    report: &mut Report,
    inquiries: &mut Vec<Inquiry>,
) -> Result<()> {
    let suite = jvm::open(session, execution)?.suite.clone();
    let clues = input.wanted_clues(session.options.tests.as_deref(), execution, &suite)?;
    let Some(first) = clues.first() else { return Ok(()) };
    let start = inquiries.len();
    let failed = clues.iter().flat_map(|clue| &clue.failed).unique_by(|failed| (&failed.test, &failed.reported_as));
    inquiries.extend(
        failed.map(|it| Inquiry::new(it.test.id(&suite), it.test.clone(), it.reported_as.clone(), it.failure.clone())),
    );
    let own = &mut inquiries[start..];
    let tests = count(own.len(), "test");
    report.stats.tests += if first.source.is_some() { suite.units().len() } else { own.len() } as u64;
    session.console.info(match first.source {
        Some(source) => format!("Explaining {tests}, with the order taken from {source}"),
        None => format!("Explaining {tests} with seed {}", session.options.seed),
    });
    if first.guessed && matches!(input, Input::Builds { .. }) {
        session.console.info(
            "Parallel forks or threads, or lost file times, hide that order: trying all that may have run earlier",
        );
    }
    changes::describe(session, execution, &suite, own)?;

    let mut scheduler = jvm::open(session, execution)?;
    session.console.info(if first.source.is_some() { "Running that order" } else { "Running without other tests" });
    let baseline = std::thread::scope(|scope| {
        // With no order to go by, holds come next. A failure here comes back when it matters.
        if first.source.is_none() {
            scope.spawn(log::shared(|| drop(jvm::prepare_disturbances(session, execution))));
        }
        scheduler.run(Trial::first(first.order.clone()))
    })?;
    let search = &mut Detection { session, execution, scheduler: &mut scheduler, baseline };
    // With that order on record, repair can tell when a second culprit hides behind the first.
    report.add_order(RecordedOrder::of(&execution.id, &suite, &first.order.clone().into()));
    follow_clues(search, report, own, &clues)?;
    steps::try_everything(search, report, own, &clues)?;
    if own.iter().any(|inquiry| inquiry.verdict(report).is_none()) {
        gaps::note_parallel_modes(&suite, report);
    }
    Ok(())
}

fn follow_clues(search: &mut Detection, report: &mut Report, own: &mut [Inquiry], clues: &[Clue]) -> Result<()> {
    let suite = search.scheduler.suite.clone();
    // The failed tests by themselves give each a pass on record, in one JVM.
    let others = clues.iter().skip(1).take(CLUES_FOLLOWED).map(|clue| clue.order.clone());
    let orders = |focus: &BTreeSet<UnitId>| others.chain([focus.iter().copied().collect()]).collect();
    follow(search, report, own, |_, _| true, Breadth::Given, orders)?;

    // A test that fails alone may only lack the set-up that it borrows in other orders.
    let fails_alone = |inquiry: &Inquiry, report: &Report| inquiry.verdict(report) == Some(Verdict::Failing);
    follow(search, report, own, fails_alone, Breadth::Given, |focus| in_company(&suite, focus))?;

    if clues.len() > CLUES_FOLLOWED + 1 || clues.iter().any(|clue| clue.guessed) {
        let is_open = |inquiry: &Inquiry, report: &Report| inquiry.verdict(report).is_none();
        follow(search, report, own, is_open, Breadth::Sweep, |_| vec![suite.build_order()])?;
    }
    repeats::measure(search, report, own, clues, Some(Verdict::Failing))
}

/// The build's own order as far as the focus reaches, and every other test ahead of the focus.
fn in_company(suite: &Suite, focus: &BTreeSet<UnitId>) -> Vec<Order> {
    let mut usual = suite.build_order();
    usual.retain(|unit| Some(unit) <= focus.last());
    let classes: BTreeSet<_> = focus.iter().map(|unit| suite.class_of(*unit)).collect();
    let lateness = |unit: &UnitId| (classes.contains(&suite.class_of(*unit)), focus.contains(unit));
    vec![usual, suite.build_order().into_iter().sorted_by_key(lateness).collect()]
}
