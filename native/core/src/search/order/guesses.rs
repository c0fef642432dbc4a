//! Guesses which of the tests that ran earlier matter. A good guess saves most of the shrinking.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::candidate::{Candidate, Effect};
use super::leads::Lead;
use crate::run::Test;
use crate::search::context::Context;
use crate::search::record::Run;
use crate::state::{State, left_behind};
use crate::suite::{GroupId, Order, UnitId};
use crate::tuning::guesses::*;

/// The probe saw `writer` leave `state` changed, and the bytecode says that `reader` reads it.
pub struct Pair {
    pub writer: UnitId,
    pub state: State,
    pub reader: Test,
}

impl Pair {
    pub fn is_apart_from(&self, cx: &Context, other: &Self) -> bool {
        let classes = |pair: &Self| [pair.writer, pair.reader.unit].map(|unit| cx.suite.class_of(unit));
        cx.seems_to_read(self.reader.unit, &other.state) == Some(false)
            && cx.seems_to_read(other.reader.unit, &self.state) == Some(false)
            && classes(self).iter().all(|class| !classes(other).contains(class))
    }
}

/// Reasons to think that a writer is not the one, the strongest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Doubts {
    unread: bool,
    restored: bool,
    noisy: bool,
    /// The first test to use a library fills its caches.
    in_a_library: bool,
    first_sight: bool,
    /// Runs in which the test ended otherwise behind it.
    innocent: usize,
    writers: usize,
}

pub fn named_pair(cx: &Context, lead: &Lead) -> Option<Pair> {
    let needed = cx.suite.legal(&[lead.test().unit]);
    let earlier = lead.run.sample.before(lead.step).into_iter().filter(|unit| !needed.contains(unit)).collect_vec();
    let (doubts, writer, state) = writers(cx, &lead.run, lead.test(), &earlier).into_iter().next()?;
    let is_believed = !doubts.restored && !doubts.noisy && cx.reads(lead.test().unit, &state) == Some(true);
    is_believed.then(|| Pair { writer, state, reader: lead.test().clone() })
}

/// The last of `earlier` to change each piece of state, the likeliest first.
fn writers(cx: &Context, run: &Run, test: &Test, earlier: &[UnitId]) -> Vec<(Doubts, UnitId, State)> {
    let places: HashMap<UnitId, usize> = earlier.iter().copied().zip(0..).collect();
    let step = run.position(test).unwrap_or_default();
    let still_changed: HashSet<State> =
        left_behind(&run.sample, earlier, step).into_iter().map(|it| it.state).collect();
    // A test that only gave a lazy field its first value, in some other order, may have changed nothing in this one.
    let seen_here = run
        .sample
        .observations
        .iter()
        .flat_map(|(step, seen)| seen.changes.iter().map(|change| (run.test(*step).unit, &change.state)));
    let seen_here: HashSet<(UnitId, &State)> = seen_here.collect();
    let others = cx.record.plain().filter(|other| other.passed(test) != run.passed(test));
    let others = others.filter_map(|other| Some((other.position(test)?, other))).collect_vec();
    let mut writers = Vec::new();
    for (state, leak) in &cx.leaks.borrow().by_state {
        let last = leak.spoilers().filter(|(unit, write)| places.contains_key(unit) && !write.by_class);
        let was_seen = |unit: &UnitId| seen_here.contains(&(*unit, state));
        let Some((unit, write)) = last.max_by_key(|(unit, _)| (was_seen(unit), places[unit])) else { continue };
        let cleaned = leak.cleaners().any(|cleaner| places.get(&cleaner).is_some_and(|place| *place > places[&unit]));
        let doubts = Doubts {
            unread: cx.seems_to_read(test.unit, state) == Some(false),
            restored: cleaned || (!run.sample.observations.is_empty() && !still_changed.contains(state)),
            noisy: leak.is_noisy(),
            in_a_library: state.is_library_field(),
            first_sight: write.first_sight,
            innocent: others.iter().filter(|(at, other)| other.ran_before(&[unit], *at)).count(),
            writers: leak.writes.len(),
        };
        writers.push((doubts, unit, state.clone()));
    }
    writers.sort();
    writers
}

/// Small subsets of `earlier`, from what the probe and the known causes say; the likeliest first.
pub fn informed(cx: &Context, known: &[Candidate], run: &Run, test: &Test, earlier: &[UnitId]) -> Vec<Order> {
    let places: HashMap<UnitId, usize> = earlier.iter().copied().zip(0..).collect();
    let witnesses =
        known.iter().filter(|candidate| candidate.may_reach(cx, test)).flat_map(|candidate| &candidate.witnesses);
    let known = witnesses.filter(|witness| witness.culprits.iter().all(|unit| places.contains_key(unit)));
    let known = known.max_by_key(|witness| places[&witness.culprits[0]]).map(|witness| witness.ahead.clone());

    let writers = writers(cx, run, test, earlier).into_iter().map(|(_, unit, _)| unit);
    let writers = writers.unique().take(SUSPECTS_TOGETHER).collect_vec();
    let together = writers.iter().copied().sorted_by_key(|unit| places[unit]).collect_vec();
    // Tests of one name tend to do the same to the same data.
    let method = |unit: UnitId| &cx.suite.unit(unit).method;
    let namesakes = earlier.iter().copied().filter(|unit| method(*unit) == method(test.unit));
    let namesakes = namesakes.take(SUSPECTS_TOGETHER).collect_vec();
    let spoilt_a_class = first_user_of_named_class(run, test).filter(|unit| places.contains_key(unit));
    let singles = spoilt_a_class.iter().chain(writers.iter().take(SINGLE_GUESSES)).map(|unit| vec![*unit]);
    let all = Some(earlier.to_vec()).filter(|all| all.len() <= SUSPECTS_TOGETHER).unwrap_or(together);
    known.into_iter().chain(singles).chain([all, namesakes]).filter(|guess| !guess.is_empty()).unique().collect()
}

/// Ever larger subsets of `earlier`, from which classes came first whenever the effect showed.
pub fn statistical(cx: &Context, run: &Run, test: &Test, effect: Effect, earlier: &[UnitId]) -> Vec<Order> {
    let classes = cx.suite.by_class(earlier).collect_vec();
    let exception = |test: &Test| run.failure(test).map(|failure| &failure.exception);
    let kin = run.failed_tests().filter(|other| *other != test && exception(other) == exception(test));
    let kin = std::iter::once(test).chain(kin.take(KIN)).collect_vec();

    // For the runs with and without the effect: how many there were, and in how many each class came earlier.
    let mut totals = [0.0; 2];
    let mut earlier_in: HashMap<GroupId, [f64; 2]> = HashMap::new();
    for other in cx.record.explorations() {
        let starts =
            classes.iter().map(|class| class.iter().filter_map(|unit| other.first_step(*unit)).min()).collect_vec();
        for step in kin.iter().filter_map(|test| other.position(test)) {
            let side = usize::from(!effect.shows_in(Some(&other.step(step).outcome)));
            totals[side] += 1.0;
            for (class, _) in classes.iter().zip(&starts).filter(|(_, start)| start.is_some_and(|start| start < step)) {
                earlier_in.entry(cx.suite.class_of(class[0])).or_default()[side] += 1.0;
            }
        }
    }
    // A culprit comes earlier whenever the effect shows; cleaners make the other runs say less.
    let score = |index: &usize| {
        let [with, without] = earlier_in.get(&cx.suite.class_of(classes[*index][0])).copied().unwrap_or_default();
        with / f64::max(totals[0], 1.0) - 0.5 * without / f64::max(totals[1], 1.0)
    };
    let ranked = (0..classes.len()).rev().sorted_by(|a, b| score(b).total_cmp(&score(a))).collect_vec();

    // A cause may need data to be loaded first, which any of its victims would do.
    let fails_elsewhere = |unit: &&UnitId| {
        let test = Test::from(**unit);
        run.passed(&test) && cx.record.explorations().any(|other| other.failure(&test).is_some())
    };
    let loader = earlier.iter().find(fails_elsewhere).copied();
    let sizes = (0..usize::BITS).map(|power| 1 << power).take_while(|size| size * 2 <= classes.len());
    let guess = |size: usize| {
        let chosen: HashSet<UnitId> =
            ranked[..size].iter().flat_map(|index| classes[*index]).copied().chain(loader).collect();
        earlier.iter().copied().filter(|unit| chosen.contains(unit)).collect()
    };
    sizes.map(guess).collect()
}

/// A class whose initialiser threw is lost to all later tests, and their failures name it.
fn first_user_of_named_class(run: &Run, test: &Test) -> Option<UnitId> {
    let class = run.failure(test)?.message.strip_prefix("Could not initialize class ")?;
    let (step, _) =
        run.sample.observations.iter().find(|(_, seen)| seen.initialised.iter().any(|name| name == class))?;
    Some(run.step(*step).test.unit)
}
