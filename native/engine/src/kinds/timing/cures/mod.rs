//! Makes a test wait for the work that it checks, with what the project already has where that will do.

mod condition;
mod handles;
mod limits;
mod lock;
mod poll;
mod purity;
mod scene;
mod server;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use anyhow::Result;
use flaky_core::run::Answer;
use itertools::Itertools;

use self::limits::Limit;
use self::scene::{Remedy, Scene};
use super::{Timing, role};
use crate::console::short;
use crate::kinds::edits::syntax::declares;
use crate::kinds::edits::{self, Edit};
use crate::kinds::inputs;
use crate::repair::{Candidate, Case, Cures, Sources, Waiting};
use crate::report::{Finding, Shape};
use crate::tuning::cures::MOST_REMEDIES;

/// The remedies for one test, the best first.
type Choices = Vec<(&'static str, Vec<Edit>)>;

impl Cures for Timing {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        let Some(race) = &case.cause.race else { return Ok(inputs::candidates(case)) };
        Ok(match race.shape {
            Shape::Interleaving if race.is_in_main_code => Vec::from_iter(lock::candidate(case)),
            _ if race.is_in_main_code => Vec::new(),
            Shape::FixedSleep | Shape::ShortLimit | Shape::WrongWait | Shape::NoWait | Shape::TaskOrder => {
                waits(case, race.shape)
            }
            _ => Vec::new(),
        })
    }

    fn answers(&self, case: &Case) -> Vec<Answer> {
        inputs::answers(case)
    }

    fn diagnosis(&self, case: &Case) -> String {
        let Some(race) = &case.cause.race else { return inputs::diagnosis(case) };
        let advice = match race.shape {
            Shape::NeverEnds => "Check the condition under the lock that is waited on, and take locks in one order.",
            Shape::Interleaving => "Make the two steps one, with a lock or an atomic operation.",
            Shape::ElapsedTime => "Give the code a clock that the test sets, or assert only a lower bound.",
            Shape::AheadOfAWorker => "Keep the worker at a latch until the test has looked.",
            Shape::OutlivesItsTest => "Wait for that thread before its test ends.",
            Shape::TaskOrder => "Wait for the first task before the second starts, or accept either order.",
            _ => "Wait for the event itself, with a latch, a future or a join, and give that a generous limit.",
        };
        let racing = case.cause.sites.iter().filter(|site| [role::IS_LATE, role::OVERTAKES].contains(&&*site.role));
        let lines = racing.map(|site| format!("{}:{}", site.file.rsplit('/').next().unwrap_or_default(), site.line));
        let lines = lines.unique().join(" and ");
        match race.is_in_main_code {
            true => format!("{}. See {lines}; a change of the test would only hide it. {advice}", case.cause.summary),
            false => format!("{}. {advice}", case.cause.summary),
        }
    }
}

fn waits(case: &Case, shape: Shape) -> Vec<Candidate> {
    let limit = Limit::generous_for(case.cause.margin_ms.unwrap_or(0));
    let with_choices =
        |it: &Finding| (it.id.clone(), [limit, Limit::BRIEF].map(|limit| choices(case, it, shape, limit)));
    let tests = case.findings().map(with_choices).collect_vec();
    let ranks = tests.iter().map(|(_, [choices, _])| choices.len()).max().unwrap_or(0).min(MOST_REMEDIES);
    let waits = Rc::new(Waits { sources: case.sources.clone(), limit, tests });
    (0..ranks).filter_map(|rank| waits.candidate(rank, Vec::new())).collect()
}

/// The ways to mend the tests of one cause.
struct Waits {
    sources: Sources,
    limit: Limit,
    /// Each test's id, and its choices with that limit and with a brief one.
    tests: Vec<(String, [Choices; 2])>,
}

impl Waits {
    fn candidate(self: &Rc<Self>, rank: usize, left_out: Vec<String>) -> Option<Candidate> {
        let (mended, left): (Vec<_>, Vec<_>) =
            self.tests.iter().partition(|(id, [choices, _])| !choices.is_empty() && !left_out.contains(id));
        let with_limit = |which: usize| {
            let picked = mended.iter().filter_map(|(_, all)| all[which].get(rank).or(all[which].last())).collect_vec();
            let summary = picked.iter().map(|(summary, _)| *summary).all_equal_value().unwrap_or(poll::SUMMARY);
            edits::candidate(&self.sources, summary, picked.iter().flat_map(|(_, edits)| edits.clone()).collect())
        };
        let (mut candidate, brief) = (with_limit(0)?, with_limit(1)?);
        if !left.is_empty() {
            candidate.summary += &format!(", for {} of {} tests", mended.len(), self.tests.len());
            candidate.note = Some(format!("It does not mend {}.", left.iter().map(|(id, _)| short(id)).join(", ")));
        }
        let (tests, all) = (mended.iter().map(|(id, _)| id.clone()).collect(), Rc::clone(self));
        let without = Box::new(move |more: &[String]| all.candidate(rank, [&left_out[..], more].concat()));
        Some(candidate.waiting(Waiting { tests, limit_millis: self.limit.millis, brief, without }))
    }
}

fn choices(case: &Case, finding: &Finding, shape: Shape, limit: Limit) -> Choices {
    let trace = finding.failure.frames();
    let own = case.methods([&finding.id]).into_iter().flat_map(|test| case.code.index.ancestry(&test.class));
    let named = trace.iter().map(|it| it.class.clone()).chain(case.cause.sites.iter().map(|it| it.class.clone()));
    let classes = named.chain(own.map(|class| class.name.clone())).filter(|class| case.sources.is_test(class));
    let files = classes.filter_map(|class| case.sources.path(&class).ok()).unique();
    let mut all = Vec::new();
    for source in files.filter_map(|path| case.sources.at(&path).ok()) {
        let is_here = |class: &str| declares(&source, class);
        let sites = case.cause.sites.iter().filter(|site| is_here(&site.class));
        let scene = Scene {
            source: &source,
            failed_lines: trace.iter().filter(|frame| is_here(&frame.class)).map(|frame| frame.line).collect(),
            sites: sites.map(|site| (site.role.as_str(), site.line)).collect(),
            limit,
            has_lambdas: case.language_level() >= 8,
            has_awaitility: case.code.index.class(poll::AWAITILITY).is_some(),
            only_reads: &|lines| purity::only_reads(&case.code.index, &is_here, lines),
            readiness: &|line| server::readiness(&case.code.index, &is_here, line),
        };
        all.extend(remedies(&scene, shape).into_iter().map(|(rank, Remedy { summary, changes })| {
            (rank, (summary, changes.into_iter().map(|change| Edit::new(&source, change)).collect_vec()))
        }));
    }
    all.into_iter().sorted_by_key(|(rank, _)| *rank).map(|(_, choice)| choice).collect()
}

/// Each with its rank, by which those of several files are merged.
fn remedies<'s>(scene: &Scene<'s>, shape: Shape) -> Vec<(usize, Remedy<'s>)> {
    let only_for = |wanted, remedies| if shape == wanted { remedies } else { Vec::new() };
    let ranked = [
        server::remedies(scene),
        only_for(Shape::ShortLimit, limits::raised(scene)),
        only_for(Shape::TaskOrder, handles::in_order(scene)),
        Vec::from_iter(poll::verify_with_timeout(scene)),
        handles::awaited(scene),
        poll::remedies(scene),
    ];
    ranked.into_iter().enumerate().flat_map(|(rank, all)| all.into_iter().map(move |it| (rank, it))).collect()
}
