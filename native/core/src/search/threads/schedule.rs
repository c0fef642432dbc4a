//! Which holds are still to be tried, and which of them the time allows.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use itertools::Itertools;

use super::{Holds, aim};
use crate::run::{Action, Hold, Point, Sample, Timeline};
use crate::search::context::Context;
use crate::search::inputs::hosts_reached;
use crate::suite::UnitId;
use crate::tuning::threads::*;

pub struct Schedule {
    /// The tests that no hold has broken yet.
    open: BTreeMap<UnitId, Watched>,
    /// In microseconds.
    allowance: u64,
    /// Holds that have had their second turn.
    given: HashSet<Hold>,
    /// Each with what the test may not read before it.
    tried: HashSet<(Point, String)>,
    held_units: HashSet<UnitId>,
    broken: HashSet<UnitId>,
}

struct Watched {
    timeline: Arc<Timeline>,
    /// For each run.
    left: VecDeque<Vec<Hold>>,
    suspicious_points: Vec<Point>,
    has_failed: bool,
    /// Its holds last as long as any may.
    was_slow: bool,
}

impl Schedule {
    pub fn new(cx: &Context, watched: &[Arc<Sample>]) -> Self {
        let timelines = watched.iter().flat_map(|sample| &sample.timelines);
        let outside = hosts_reached(watched);
        let timelines = timelines.filter(|(test, _)| cx.plan.in_focus(test.unit) && !outside.contains_key(&test.unit));
        let fullest = timelines.sorted_by_key(|(test, timeline)| (timeline.events.len(), (*test).clone()));
        let open = fullest.map(|(test, timeline)| {
            let unit = cx.suite.unit(test.unit);
            let has_failed = cx.record.plain().any(|run| run.failure(test).is_some());
            let (left, suspicious_points) =
                (aim::holds(&unit.id, timeline).into(), aim::suspicious_points(&unit.class, timeline));
            (
                test.unit,
                Watched {
                    timeline: Arc::clone(timeline),
                    left,
                    suspicious_points,
                    has_failed,
                    was_slow: aim::polls(timeline),
                },
            )
        });
        let (given, tried, held_units, broken) = Default::default();
        Self { open: open.collect(), allowance: cx.allowance(LEAST_ALLOWANCE), given, tried, held_units, broken }
    }

    /// Each suspicious point gets a first round whatever it costs. Then untried places go first, and tests that are like
    /// others get a part of what is left.
    pub fn next_round(&mut self, cx: &Context) -> Holds {
        let mut ranked = self.open.iter_mut().filter(|(_, it)| !it.left.is_empty()).collect_vec();
        ranked.sort_by_cached_key(|(unit, it)| (!it.has_failed, it.suspicious_points.is_empty(), it.price(cx, **unit)));
        let mut round = Holds::new();
        self.allowance = self.allowance.saturating_sub(START_OF_A_ROUND);
        for only_new in [true, false] {
            let reserve = self.allowance - self.allowance / if only_new { SHARE_OF_A_ROUND } else { SHARE_FOR_REPEATS };
            for (unit, watched) in ranked.iter_mut().filter(|(unit, _)| !round.contains_key(*unit)).collect_vec() {
                let place = |hold: &Hold| (hold.point.clone(), hold.before_read.clone());
                let suspicious = watched.suspicious_points.iter().map(|point| (point.clone(), String::new()));
                let signals = watched.left[0].iter().filter(|hold| !hold.before_read.is_empty()).map(place);
                let is_owed = suspicious.clone().chain(signals).any(|point| !self.tried.contains(&point));
                // Main code mostly reads the clock only to note the time.
                let is_promising = |hold: &Hold| {
                    !self.tried.contains(&place(hold))
                        && (hold.point.action != Action::Clock || hold.test.starts_with(hold.point.site.top_class()))
                };
                let is_new = watched.has_failed || watched.left[0].iter().any(is_promising);
                let price = if is_owed { 0 } else { watched.price(cx, **unit) };
                if (is_owed || is_new || !only_new) && price <= self.allowance - reserve {
                    self.allowance -= price;
                    self.tried.extend(watched.left[0].iter().map(place).chain(suspicious));
                    self.held_units.insert(**unit);
                    let holds = watched.left.pop_front().into_iter().flatten();
                    round.insert(**unit, holds.map(|hold| for_unit(cx, **unit, &hold)).collect());
                }
            }
        }
        round
    }

    /// A hold that had to give way to another gets one more turn.
    pub fn learn(&mut self, cx: &Context, round: &Holds, samples: &[Arc<Sample>]) {
        for (test, timeline) in samples.iter().flat_map(|sample| &sample.timelines) {
            let (Some(watched), Some(holds)) = (self.open.get_mut(&test.unit), round.get(&test.unit)) else { continue };
            watched.was_slow |=
                timeline.held().any(|event| event.micros >= PATIENCE && event.point.action != Action::Clock);
            let gave_way = |hold: &&Hold| timeline.held().next().is_some() && !timeline.took(hold);
            let again = holds.iter().filter(|hold| gave_way(hold) && self.given.insert((*hold).clone())).cloned();
            if let again @ [_, ..] = &again.collect_vec()[..] {
                watched.left.insert(watched.left.len().min(1), again.to_vec());
            }
            cx.notes.borrow_mut().found.effort.holds += timeline.held().count();
        }
    }

    /// A suite with one race is worth a longer search.
    pub fn close(&mut self, unit: UnitId) {
        self.open.remove(&unit);
        self.broken.insert(unit);
        self.allowance = self.allowance.saturating_add(ALLOWANCE_FOR_A_SUSPECT);
    }

    /// The holds that broke some tests, for the others that come to the same points or have the same fixture.
    pub fn for_others<'h>(&self, cx: &Context, found: impl Iterator<Item = (UnitId, &'h [Hold])> + Clone) -> Holds {
        let borrowed = |unit: UnitId| {
            let events = self.open.get(&unit).into_iter().flat_map(|watched| &watched.timeline.events);
            let reaches = |broken: UnitId, hold: &Hold| match hold.in_fixture {
                true => cx.suite.class_of(broken) == cx.suite.class_of(unit),
                false => events.clone().any(|event| event.point == hold.point),
            };
            let (_, holds) = found.clone().find(|(broken, holds)| holds.iter().all(|hold| reaches(*broken, hold)))?;
            Some((unit, holds.iter().map(|hold| for_unit(cx, unit, hold)).collect()))
        };
        let is_open = |unit: &UnitId| !self.broken.contains(unit) && cx.plan.in_focus(*unit);
        cx.suite.build_order().into_iter().filter(is_open).filter_map(borrowed).collect()
    }

    pub fn note_effort(&self, cx: &Context) {
        let effort = &mut cx.notes.borrow_mut().found.effort;
        effort.held_units = self.held_units.len();
        effort.holds_left = self.open.values().flat_map(|watched| &watched.left).map(Vec::len).sum();
    }
}

impl Watched {
    fn price(&self, cx: &Context, unit: UnitId) -> u64 {
        cost(cx, unit, &self.left[0]).max(if self.was_slow { PATIENCE } else { 0 })
    }
}

/// In microseconds. A hold before a look at the clock lasts as long as any may.
pub fn cost(cx: &Context, unit: UnitId, holds: &[Hold]) -> u64 {
    let has_a_long_one = holds.iter().any(|hold| hold.point.action == Action::Clock);
    cx.cost(&[unit]) + holds.len() as u64 * USUAL_HOLD + if has_a_long_one { PATIENCE } else { 0 }
}

/// Only the first run is asked, so that a hold is the same one in every round.
fn for_unit(cx: &Context, unit: UnitId, hold: &Hold) -> Hold {
    let baseline = cx.record.baseline();
    let own = baseline.sample.steps.iter().filter(|step| step.test.unit == unit && baseline.passed(&unit.into()));
    let usual_millis = own.map(|step| step.micros.div_ceil(1000) as u32).max();
    Hold { test: cx.suite.unit(unit).id.clone(), usual_millis, ..hold.clone() }
}
