//! Gives tests other answers to what they ask of the JDK: the time, random numbers, ports, the network.
//!
//! One JVM runs each test many times, each time with another answer. What the answers so far have shown decides the next
//! ones, so the search goes in a few rounds.

mod calendar;
mod confirm;
mod dates;
mod draws;
mod history;
mod ports;
mod rounds;
mod ticks;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use self::calendar::Calendar;
use self::history::{History, Lead};
use super::context::Context;
use crate::Kind;
use crate::judge::Rate;
use crate::run::{Answer, Dimension, Sample, Source, What};
use crate::suite::UnitId;
use crate::tuning::inputs::ROUNDS;

pub async fn search(cx: &Context<'_>, watched: &[Arc<Sample>], culprits: &HashSet<UnitId>) {
    let outside = hosts_reached(watched);
    cx.notes.borrow_mut().found.outside = outside.clone();
    let zone = cx.plan.proposals.iter().map(|proposal| proposal.zone_for_dates.as_str()).max().unwrap_or_default();
    let calendar = Calendar::new(cx.plan.now.map_or(0, |now| now()), zone);
    let sources = cx.plan.proposals.iter().flat_map(|proposal| &proposal.sources).copied().sorted().collect_vec();

    let touches = watched.iter().flat_map(|sample| &sample.touches).filter(|(unit, _)| cx.plan.in_focus(**unit));
    let by_unit = touches.flat_map(|(unit, touches)| touches.iter().map(|touch| (*unit, touch))).into_group_map();
    let samples = cx.record.all().map(|run| Arc::clone(&run.sample)).chain(watched.iter().cloned()).collect_vec();
    // Where that happens by itself, each of many repeats may wait for as long.
    let late = samples.iter().flat_map(|sample| sample.failures()).filter(|(_, failure)| failure.is_out_of_time());
    let timed_out: HashSet<_> = late.map(|(test, _)| cx.suite.class_of(test.unit)).collect();
    let mut histories = Vec::new();
    for (unit, touches) in by_unit.into_iter().sorted_by_key(|(unit, _)| *unit) {
        // One cause of a kind is enough for a test.
        let is_upset = |dimension| cx.notes.borrow().upset_by.contains(&(unit.into(), dimension));
        let has_its_cause = [Dimension::Zone, Dimension::Locale, Dimension::Charset].into_iter().any(is_upset);
        let minds_the_time = cx.notes.borrow().mind_the_time.contains(&unit);
        let has = |what| touches.iter().any(|touch| touch.what == what);
        let is_allowed = |source: &&Source| match source {
            _ if source.kind() == Kind::Environment && has_its_cause && !minds_the_time => false,
            Source::Network => true,
            _ if outside.contains_key(&unit) || timed_out.contains(&cx.suite.class_of(unit)) => false,
            // A server would keep what the test does at a false time, or thousands of times.
            Source::Dates | Source::Ticks | Source::Draws if has(What::Server) => false,
            Source::Dates | Source::Ticks => !has(What::OutsideClock),
            _ => true,
        };
        histories.extend(sources.iter().filter(is_allowed).filter_map(|it| History::new(cx, unit, *it, &touches)));
    }
    for _ in 0..ROUNDS {
        let wanted = histories.iter().map(|history| wanted(cx, history, &histories, &calendar)).collect();
        rounds::play(cx, &mut histories, wanted, culprits).await;
    }
    rounds::note_effort(cx, &histories);
    confirm::all(cx, histories.iter().filter_map(|history| lead(history, &calendar)).collect(), culprits).await;
}

/// The units that reach another machine, each with one of those. They are not repeated more than they must be.
pub fn hosts_reached(watched: &[Arc<Sample>]) -> BTreeMap<UnitId, String> {
    let touches = watched.iter().flat_map(|sample| &sample.touches);
    touches
        .filter_map(|(unit, all)| Some((*unit, all.iter().find(|it| it.what == What::Host)?.value.clone())))
        .collect()
}

/// All that is worth trying by now, whether or not it has been.
fn wanted(cx: &Context, history: &History, all: &[History], calendar: &Calendar) -> Vec<Answer> {
    match history.source {
        Source::Network => [Answer::Usual, Answer::Offline].into_iter().filter(|_| history.can_pass).collect(),
        Source::Draws => draws::wanted(history, cx.plan.seed),
        Source::Ports => ports::wanted(history, all, cx.suite),
        Source::Dates => dates::wanted(history, calendar),
        Source::Ticks => ticks::wanted(history, calendar),
        Source::Collector => vec![Answer::Usual, Answer::Collect],
    }
}

fn lead(history: &History, calendar: &Calendar) -> Option<Lead> {
    match history.source {
        // Its passes are on record, and each more would reach the other machine.
        Source::Network => history.failing_under(&Answer::Offline).filter(|_| history.passed(&Answer::Usual)),
        Source::Draws => draws::lead(history),
        Source::Ports => ports::lead(history),
        Source::Dates => dates::lead(history, calendar),
        Source::Ticks => ticks::lead(history, calendar),
        Source::Collector => history.contrast(&Answer::Collect, &Answer::Usual),
    }
}

/// A patch may move what a test asks, so that the answer which broke it no longer gets to it. It must pass under these.
pub fn answers_for_a_patch(failing: &Answer, rate: Option<Rate>, now: u64, seed: u64) -> Vec<Answer> {
    match failing {
        Answer::Date { zone, .. } => dates::all(&Calendar::new(now, zone)),
        Answer::Still { .. } => ticks::for_a_patch(&Calendar::new(now, "")),
        Answer::Draws(_) => draws::for_a_patch(rate, seed),
        Answer::Taken(_) => ports::taken(usize::MAX).collect(),
        _ => Vec::new(),
    }
}
