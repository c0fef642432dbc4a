//! What is tried on the tests that their order does not explain. The likeliest and cheapest steps come first, and each
//! test leaves as soon as a cause of its failure is confirmed.

use std::collections::BTreeSet;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::run::{Source, Trial};
use flaky_core::search::{Breadth, Plan, Proposal};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::{Clue, Inquiry, load, repeats};
use crate::console::short;
use crate::detection::Detection;
use crate::kinds::{self, Build};
use crate::options::Options;
use crate::report::{Finding, Report, Verdict, shards};
use crate::tuning::explain::{MOST_TESTS, MOST_TESTS_UNDER_LOAD, TRIES_FOR_A_PASS, UNITS_OF_A_SMALL_SUITE};

/// All the seeds of a slow test take minutes, which a race should not wait for.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    AllButDraws,
    Draws,
}

impl Part {
    fn narrow(self, proposal: &mut Proposal) {
        proposal.sources.retain(|source| (*source == Source::Draws) == (self == Self::Draws));
        if self == Self::Draws {
            proposal.rounds_of_holds = 0;
        }
    }
}

pub(super) fn try_everything(
    search: &mut Detection,
    report: &mut Report,
    inquiries: &mut [Inquiry],
    clues: &[Clue],
) -> Result<()> {
    let open = inquiries.iter_mut().filter(|it| !it.is_explained(report));
    open.sorted_by_key(|it| it.verdict(report).is_some()).skip(MOST_TESTS).for_each(|it| it.passed_over = true);
    let unexplained = |it: &Inquiry, report: &Report| !it.passed_over && !it.is_explained(report);
    let unseen = |it: &Inquiry, report: &Report| !it.passed_over && !it.is_reproduced(report);
    let is_small = search.scheduler.suite.units().len() <= UNITS_OF_A_SMALL_SUITE;

    if !kinds::parallelism(search.execution, &search.scheduler.suite, &search.session.options).is_empty() {
        disturb(search, report, inquiries, unexplained, &[Kind::Parallel], Part::AllButDraws)?;
    }
    disturb(search, report, inquiries, unexplained, &[Kind::Timing], Part::AllButDraws)?;
    disturb(search, report, inquiries, unexplained, &[Kind::Timing], Part::Draws)?;
    other_orders(search, report, inquiries, unseen, Breadth::Given)?;
    disturb(search, report, inquiries, unexplained, &[Kind::Unordered, Kind::Environment], Part::AllButDraws)?;
    if is_small {
        other_orders(search, report, inquiries, unseen, Breadth::Sweep)?;
    }
    repeats::measure(search, report, inquiries, clues, None)?;
    let is_steady = |it: &&mut Inquiry| unseen(it, report) && it.verdict(report) != Some(Verdict::Nondeterministic);
    let most = if search.session.options.kinds.wanted.contains(&Kind::Timing) { MOST_TESTS_UNDER_LOAD } else { 0 };
    for inquiry in inquiries.iter_mut().filter(is_steady).take(most).collect_vec() {
        search.session.console.info(format!("Repeating {} under CPU load", short(&inquiry.id)));
        load::repeat(search, report, inquiry)?;
    }
    if !is_small {
        other_orders(search, report, inquiries, unseen, Breadth::Sweep)?;
    }
    // Few builds run a test twice, so this is the least likely reason for a failure.
    disturb(search, report, inquiries, unseen, &[Kind::Idempotence], Part::AllButDraws)
}

/// Searches `orders` for the causes of the inquiries that are `open`.
pub(super) fn follow(
    search: &mut Detection,
    report: &mut Report,
    inquiries: &mut [Inquiry],
    open: impl Fn(&Inquiry, &Report) -> bool,
    breadth: Breadth,
    orders: impl FnOnce(&BTreeSet<UnitId>) -> Vec<Order>,
) -> Result<()> {
    let mut open = inquiries.iter_mut().filter(|inquiry| open(inquiry, report)).collect_vec();
    let Some(focus) = focus(&open) else { return Ok(()) };
    // A test that failed in every order so far may pass in these.
    report.tests.retain(|finding| finding.verdict != Verdict::Failing || !open.iter().any(|it| it.is_about(finding)));
    let plan = Plan { breadth, orders: orders(&focus), focus: Some(focus), ..Plan::for_order() };
    run(search, report, plan)?;
    open.iter_mut().for_each(|inquiry| inquiry.swept |= breadth > Breadth::Given);
    Ok(())
}

/// With [`Breadth::Given`], only the orders of the test's own class.
fn other_orders(
    search: &mut Detection,
    report: &mut Report,
    inquiries: &mut [Inquiry],
    open: impl Fn(&Inquiry, &Report) -> bool,
    breadth: Breadth,
) -> Result<()> {
    let suite = search.scheduler.suite.clone();
    let open = |inquiry: &Inquiry, report: &Report| !inquiry.swept && open(inquiry, report);
    if !search.session.options.kinds.wanted.contains(&Kind::Order) {
        return Ok(());
    }
    follow(search, report, inquiries, open, breadth, |focus| match breadth {
        Breadth::Given => vec![behind_its_class(&suite, focus)],
        _ => vec![suite.build_order()],
    })
}

fn behind_its_class(suite: &Suite, focus: &BTreeSet<UnitId>) -> Order {
    let classes = focus.iter().map(|unit| suite.class_of(*unit)).unique();
    let members = |class| suite.members(class).iter().copied().sorted_by_key(|unit| focus.contains(unit));
    classes.flat_map(members).collect()
}

/// Tries `kinds` with all the effort that they know, on the open tests by themselves.
fn disturb(
    search: &mut Detection,
    report: &mut Report,
    inquiries: &mut [Inquiry],
    open: impl Fn(&Inquiry, &Report) -> bool,
    kinds: &[Kind],
    part: Part,
) -> Result<()> {
    let (session, execution) = (search.session, search.execution);
    let kinds = kinds.iter().filter(|kind| session.options.kinds.wanted.contains(kind)).collect_vec();
    let mut open = inquiries.iter_mut().filter(|inquiry| open(inquiry, report)).collect_vec();
    let Some(focus) = focus(&open).filter(|_| !kinds.is_empty()) else { return Ok(()) };
    let name = if part == Part::Draws { "random draws".into() } else { kinds.iter().map(|it| it.name()).join(" and ") };
    session.console.info(format!("Trying {name}"));
    let alone = search.scheduler.suite.in_build_order(focus.iter().copied());
    for _ in 0..TRIES_FOR_A_PASS {
        if search.baseline.trial.setup.order != alone || search.baseline.failures().next().is_some() {
            search.baseline = search.scheduler.run(Trial::first(alone.clone()))?;
        }
    }
    let options = Options { thorough: true, ..session.options.clone() };
    let build = Build { request: &session.request, execution, suite: &search.scheduler.suite };
    let proposals = kinds.iter().map(|kind| kinds::of(**kind).propose(&build, &options));
    let mut proposals: Vec<_> = proposals.try_collect()?;
    proposals.iter_mut().for_each(|proposal| part.narrow(proposal));
    // Without the kind `order`, this breadth adds no orders.
    let plan = Plan { proposals, breadth: Breadth::Thorough, focus: Some(focus), ..Plan::default() };
    let tried = run(search, report, plan)?;
    open.iter_mut().for_each(|inquiry| inquiry.tried.extend(tried.iter().cloned()));
    let names = report.coverage.kinds.drain(..).chain(kinds.iter().map(|kind| kind.name().to_owned()));
    report.coverage.kinds = names.unique().collect();
    report.coverage.tried = report.coverage.tried.drain(..).chain(tried).unique().collect();
    Ok(())
}

fn focus(open: &[&mut Inquiry]) -> Option<BTreeSet<UnitId>> {
    (!open.is_empty()).then(|| open.iter().map(|inquiry| inquiry.test.unit).collect())
}

/// Adds what one search finds to the report, and returns what it tried.
fn run(search: &mut Detection, report: &mut Report, plan: Plan) -> Result<Vec<String>> {
    let plan = Plan { seed: search.session.options.seed, brief: true, now: Some(crate::clock::millis), ..plan };
    // Each step may meet a cause that an earlier one found, for other victims.
    let mut found = Report::default();
    let outcome = search.search(&plan, &mut found);
    // A step sees too little of the suite to say what is harmless.
    found.risks.clear();
    let tried = std::mem::take(&mut found.coverage.tried);
    // A cause says more than chance does, and its run is the one to replay.
    let has_a_cause = |known: &Finding| {
        let mut caused = found.tests.iter().filter(|new| new.id == known.id && !new.causes.is_empty());
        caused.any(|new| new.verdict == known.verdict || new.failure.signature() == known.failure.signature())
    };
    report.tests.retain(|known| !known.causes.is_empty() || !has_a_cause(known));
    shards::add(report, found);
    outcome.map(|_| tried)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_parts_of_timing_leave_nothing_out_and_try_nothing_twice() {
        let parts = [Part::AllButDraws, Part::Draws].map(|part| {
            let sources = vec![Source::Ticks, Source::Draws];
            let mut proposal = Proposal { sources, rounds_of_holds: 8, ..Kind::Timing.into() };
            part.narrow(&mut proposal);
            (proposal.sources, proposal.rounds_of_holds)
        });
        assert_eq!(parts, [(vec![Source::Ticks], 8), (vec![Source::Draws], 0)]);
    }
}
