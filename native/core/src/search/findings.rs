//! What a search has found.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;

use super::chance;
use super::context::Context;
use crate::Kind;
use crate::cause::{self, Cause, Finding, Race, Verdict};
use crate::run::{Action, Answer, Dimension, Factor, Source, Test};
use crate::state::Leaks;
use crate::suite::{Order, UnitId};

#[derive(Default)]
pub struct Findings {
    pub causes: Vec<Cause>,
    /// Tests that fail by chance or always, with nothing to blame.
    pub unblamed: Vec<Finding>,
    /// Failed, but the search had given up on such failures by then.
    pub unfollowed: Vec<Test>,
    /// Never passed, and we stopped them for taking too long, so nothing is known of them.
    pub stopped: Vec<Test>,
    /// Failed during the search, but not again when that was checked.
    pub unconfirmed: Vec<Test>,
    /// The kinds under whose disturbance a JVM would not run, each with the reason.
    pub refusals: BTreeMap<Kind, String>,
    /// Units that reach other machines, each with one of those.
    pub outside: BTreeMap<UnitId, String>,
    /// Failed when all tests ran at once, and no overlap was found that may account for it.
    pub failed_at_once: Vec<Test>,
    pub leaks: Leaks,
    pub effort: Effort,
}

#[derive(Clone, Default)]
pub struct Effort {
    /// The fingerprints of the seeded orders.
    pub sweep: Vec<String>,
    pub blind_orders: usize,
    pub aimed_orders: usize,
    pub orders_for_pairs: usize,
    /// For each source, how many units were given other answers, and in how many runs.
    pub answered: BTreeMap<Source, (usize, usize)>,
    /// For each source, the units that asked it and for which there was no time.
    pub unanswered: BTreeMap<Source, usize>,
    pub held_units: usize,
    pub holds: usize,
    /// Those that could have been tried, given more time.
    pub holds_left: usize,
    pub parallel: Option<ParallelEffort>,
}

#[derive(Clone, Default)]
pub struct ParallelEffort {
    /// Those that a test changes, and that another may use meanwhile.
    pub shared_things: usize,
    pub overlaps: usize,
    pub overlaps_left: usize,
    /// Of one run of all tests at once, if there was one.
    pub micros: Option<u64>,
    pub failures: usize,
    /// Measured only for a user who asks what there is to gain.
    pub micros_in_sequence: Option<u64>,
}

/// What has been learnt so far. It outlives a search that is halted.
#[derive(Default)]
pub struct Notes {
    pub found: Findings,
    /// Those that no other test is to blame for. They are grouped into causes at the end.
    pub own_faults: Vec<Finding>,
    /// Tests whose failure did not hold up, each with the shortest order in which it was seen.
    pub shaky: BTreeMap<Test, Order>,
    pub unfollowed: BTreeSet<Test>,
    /// Tests that failed on their second run or beside another, but not for the judge.
    pub let_go: Vec<Test>,
    /// Tests that a disturbance seemed to break, with what each of its factors is a value of.
    pub upset_by: HashSet<(Test, Dimension)>,
    /// Of those that a zone broke, the ones that its local time breaks by itself. It may be another day there, too.
    pub mind_the_time: HashSet<UnitId>,
}

impl Notes {
    pub fn mark_shaky(&mut self, test: &Test, order: Order) {
        if self.shaky.get(test).is_none_or(|known| order.len() < known.len()) {
            self.shaky.insert(test.clone(), order);
        }
    }

    pub fn names(&self, test: &Test) -> bool {
        let caused = self.found.causes.iter().flat_map(|cause| &cause.findings);
        caused.chain(&self.own_faults).chain(&self.found.unblamed).any(|finding| finding.test.overlaps(test))
    }
}

pub fn conclude(cx: Context) -> Findings {
    chance::judge_by_record(&cx);
    let notes = cx.notes.take();
    let is_open = |test: &&Test| !notes.names(test);
    let unfollowed = notes.unfollowed.iter().filter(is_open).cloned().collect_vec();
    let doubted =
        notes.shaky.keys().chain(notes.upset_by.iter().map(|(test, _)| test)).chain(&notes.let_go).filter(is_open);
    let doubted = doubted.filter(|test| !unfollowed.contains(test) && cx.plan.in_focus(test.unit));
    let unconfirmed = doubted.sorted().dedup().cloned().collect();
    let failed_at_once = notes.found.failed_at_once.iter().filter(is_open).cloned().collect();
    let mut found = Findings {
        unfollowed,
        failed_at_once,
        unconfirmed,
        refusals: cx.queue.refusals.take(),
        leaks: cx.leaks.take(),
        ..notes.found
    };

    // Any test ahead of one that minds how fast it runs warms the JVM up, which is no fault of that test.
    let minds_speed = |test: &Test| {
        let is_about_speed =
            |it: &Finding| it.race.is_some() || matches!(it.answer(cx.suite), Some(Answer::Still { .. }));
        notes.own_faults.iter().any(|finding| finding.test.overlaps(test) && is_about_speed(finding))
    };
    for cause in found.causes.iter_mut().filter(|cause| cause.state.is_empty()) {
        cause.findings.retain(|finding| !minds_speed(&finding.test));
    }
    found.causes.retain(|cause| !cause.findings.is_empty());
    // A report holds one way to fail for each test and verdict. A race shows without the help of other programs.
    let is_at_the_clock = |race: &Race| race.hold.point.action == Action::Clock;
    let also = |it: &Finding, wanted: &dyn Fn(&Finding) -> bool| {
        notes.own_faults.iter().any(|other| other.test == it.test && wanted(other))
    };
    // A thread that is late at the clock may only have let it tick, which a tick shows every time.
    let only_ticks = |it: &Finding| {
        let is_a_tick = |it: &Finding| it.answer(cx.suite).and_then(Answer::source) == Some(Source::Ticks);
        it.race.as_ref().is_some_and(is_at_the_clock) && also(it, &is_a_tick)
    };
    // A date says more than the time that it happened to be in another zone.
    let has_a_date = |it: &Finding| also(it, &|it| it.answer(cx.suite).and_then(Answer::source) == Some(Source::Dates));
    let is_at_an_hour =
        |it: &Finding| it.failing.disturbance.factors.iter().any(|it| matches!(it, Factor::Clock { .. }));
    let is_lesser = |it: &&Finding| match it.race {
        Some(_) => only_ticks(it),
        None if it.collision.is_some() => false,
        None if is_at_an_hour(it) => has_a_date(it),
        None => it.verdict == Verdict::Nondeterministic && also(it, &|it| it.race.is_some() && !only_ticks(it)),
    };
    let is_only_warm =
        |it: &&Finding| it.verdict == Verdict::NonIdempotent && it.left.is_empty() && minds_speed(&it.test);
    let own_faults = notes.own_faults.iter().filter(|it| !is_lesser(it) && !is_only_warm(it)).enumerate();
    let own_faults = own_faults.unique_by(|(place, it)| (&it.test, it.race.is_none().then_some(*place)));
    let own_faults = own_faults.map(|(_, it)| it.clone()).collect_vec();
    for cause in cause::group(&own_faults, cx.suite, cx.code) {
        match found.causes.iter_mut().find(|known| known.is_leak_of(&cause)) {
            Some(known) => {
                known.findings.extend(cause.findings);
                known.witnesses.extend(cause.witnesses);
            }
            None => found.causes.push(cause),
        }
    }
    for cause in &mut found.causes {
        if !cause.culprits().iter().any(|test| cx.plan.in_focus(test.unit)) {
            cause.findings.retain(|finding| cx.plan.in_focus(finding.test.unit));
        }
    }
    found.causes.retain(|cause| !cause.findings.is_empty());
    found.unblamed.retain(|finding| cx.plan.in_focus(finding.test.unit));
    found
}
