//! The one rule by which a test is accused, and a patch accepted: it must fail under one setup and pass under another,
//! in fresh JVMs, in a sequence that is drawn at random.
//!
//! Each claim has its own draw. So claims can share JVMs, and none can hold on the strength of another.

mod chance;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, stream};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

pub use self::chance::{Rate, Repeated, departures, repeat_in_fresh_jvms};
use crate::run::{Company, Failure, Mode, Purpose, Queue, Sample, Setup, Test, Trial};
use crate::suite::Suite;
use crate::tuning::judge::{FEWEST_OF_EACH, MORE_FOR_A_SECOND_HEARING, OUTCOMES_FOR_A_FURTHER_TEST, ROUNDS};

/// That each of `tests` fails under the `failing` setups and passes under the `passing` ones. Several take turns.
pub struct Claim {
    pub tests: Vec<Test>,
    pub failing: Vec<Setup>,
    /// Empty where the passes are on record.
    pub passing: Vec<Setup>,
    pub demand: Demand,
    pub company: Company,
}

/// How much a claim has to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// Every round follows the draw.
    Full,
    /// For another test of a cause that has met the full demand, with this many outcomes on record that agree.
    Further { on_record: usize },
    /// A failing setup runs each test twice, and so shows a pass as well. With `is_new` that makes as many outcomes as
    /// the full demand. Otherwise the tests are more cases of a known leak, and half as many do.
    SecondRun { is_new: bool },
    /// Each setup once, for a test that is already known to follow its setup.
    Once,
}

#[derive(Clone, Debug)]
pub struct Proof {
    pub failure: Arc<Failure>,
    pub failing: Arc<Setup>,
    pub passing: Option<Arc<Setup>>,
}

impl Claim {
    /// The same of some of its tests. Where only a disturbance is at stake, the others need not run.
    pub fn about(&self, tests: Vec<Test>, suite: &Suite) -> Self {
        let [all, kept] = [&self.tests, &tests].map(|tests| tests.iter().map(|test| test.unit).collect::<HashSet<_>>());
        let are_apart = self.failing.iter().all(|setup| !setup.disturbance.is_none())
            && self.failing.iter().chain(&self.passing).flat_map(|setup| &setup.order).all(|unit| all.contains(unit));
        let narrowed = |setup: &Setup| {
            let order = setup.order.iter().copied().filter(|unit| !are_apart || kept.contains(unit)).collect_vec();
            Setup { order: if are_apart { suite.legal(&order) } else { order }, ..setup.clone() }
        };
        let [failing, passing] = [&self.failing, &self.passing].map(|setups| setups.iter().map(narrowed).collect());
        Self { tests, failing, passing, demand: self.demand, company: self.company.clone() }
    }
}

/// For the tests of which a claim holds.
pub type Proofs = BTreeMap<Test, Proof>;

pub async fn judge(queue: &Queue, claim: &Claim) -> Proofs {
    let (mut proofs, upset) = hear(queue, claim, false).await;
    // Another claim or another JVM may have been the reason.
    proofs.extend(hear(queue, &claim.about(upset, &queue.suite), true).await.0);
    proofs
}

/// Also returns the tests that departed from the draw in company.
async fn hear(queue: &Queue, claim: &Claim, is_second: bool) -> (Proofs, Vec<Test>) {
    let company = if is_second { &Company::None } else { &claim.company };
    let mut standing: BTreeMap<&Test, Tally> = claim.tests.iter().map(|test| (test, Tally::default())).collect();
    let mut upset = Vec::new();
    let rounds = rounds(claim, is_second, &mut *queue.random.borrow_mut());
    let mut as_played = Vec::new();
    let played = stream::iter(rounds).map(async |round| {
        let trial = Trial::new(Purpose::Judge, round.mode, (*round.setup).clone()).with(company.clone());
        (queue.run(trial).await, round)
    });
    let mut played = std::pin::pin!(played.buffer_unordered(if *company == Company::None { 1 } else { queue.width }));
    while !standing.is_empty()
        && let Some((sample, round)) = played.next().await
    {
        as_played.push(round.should_fail);
        standing.retain(|test, tally| {
            let follows = tally.count(test, &sample, &round);
            upset.extend((!follows && sample.had_company()).then(|| (*test).clone()));
            follows
        });
    }
    // JVMs that run side by side overtake each other, which can give a draw the rhythm that it was chosen to lack.
    if claim.demand == Demand::Full && !is_second && !claim.passing.is_empty() && has_rhythm(&as_played) {
        upset.extend(std::mem::take(&mut standing).into_keys().cloned());
    }
    let proofs = standing.into_iter().filter_map(|(test, tally)| Some((test.clone(), tally.proof()?)));
    (proofs.collect(), upset)
}

struct Round {
    should_fail: bool,
    mode: Mode,
    setup: Arc<Setup>,
}

fn rounds(claim: &Claim, is_second: bool, random: &mut impl Rng) -> Vec<Round> {
    let faithful = |draw: Vec<bool>| draw.into_iter().map(|should_fail| (should_fail, Mode::Faithful));
    let mut shuffled = |failing: usize, passing: usize| {
        let mut draw = [vec![true; failing], vec![false; passing]].concat();
        draw.shuffle(random);
        faithful(draw)
    };
    let mut draw = match claim.demand {
        // Not shuffled, so that claims which share JVMs have the same company on both sides.
        Demand::Once => {
            faithful([vec![true; claim.failing.len()], vec![false; claim.passing.len()]].concat()).collect_vec()
        }
        Demand::Further { on_record } => {
            let first = shuffled(2, 1).collect_vec();
            let lacking = OUTCOMES_FOR_A_FURTHER_TEST.saturating_sub(on_record + first.len());
            first.into_iter().chain((0..lacking).map(|_| (random.random(), Mode::Fast))).collect()
        }
        Demand::SecondRun { is_new } => {
            let passing = if is_new { ROUNDS / 5 } else { ROUNDS / 10 };
            // A single run shifts the rhythm of a test that fails every second time, which only a later round shows.
            shuffled(2 * passing - 1, passing).chain([(true, Mode::Faithful)]).collect()
        }
        Demand::Full => faithful(full_draw(random)).collect(),
    };
    if is_second && claim.demand != Demand::Once {
        draw.extend((0..MORE_FOR_A_SECOND_HEARING).map(|_| (random.random(), Mode::Fast)));
    }
    let in_turn = |setups: &[Setup]| setups.iter().cloned().map(Arc::new).collect_vec().into_iter().cycle();
    let (mut failing, mut passing) = (in_turn(&claim.failing), in_turn(&claim.passing));
    let round = |(should_fail, mode): (bool, Mode)| match (!should_fail).then(|| passing.next()).flatten() {
        Some(setup) => Some(Round { should_fail: false, mode, setup }),
        None => Some(Round { should_fail: true, mode, setup: failing.next()? }),
    };
    draw.into_iter().filter_map(round).collect()
}

/// It never has a rhythm, so a test that fails every second or third time cannot follow it.
fn full_draw(random: &mut impl Rng) -> Vec<bool> {
    loop {
        let draw: Vec<bool> = (0..ROUNDS).map(|_| random.random()).collect();
        let failing = draw.iter().filter(|should_fail| **should_fail).count();
        if failing.min(ROUNDS - failing) >= FEWEST_OF_EACH && !has_rhythm(&draw) {
            return draw;
        }
    }
}

fn has_rhythm(draw: &[bool]) -> bool {
    (2..=3).any(|period| draw.iter().zip(draw.iter().skip(period)).all(|(earlier, later)| earlier == later))
}

/// How one test has fared so far.
#[derive(Default)]
struct Tally {
    /// The first under each setup.
    failures: Vec<(Arc<Setup>, Arc<Failure>)>,
    passed_under: Option<Arc<Setup>>,
}

impl Tally {
    /// Returns whether the test did as the round said, and failed in the same way as before.
    fn count(&mut self, test: &Test, sample: &Sample, round: &Round) -> bool {
        let mut repeats = sample.steps.iter().filter(|step| step.test == *test);
        // Where the claim is about a test's second run, its first has to pass.
        let began_well = repeats.next().is_none_or(|first| first.outcome.passed()) || repeats.next().is_none();
        let failure = sample.fault(test).filter(|_| began_well);
        let Some(failure) = failure else {
            if sample.passed(test) && (!round.should_fail || self.passed_under.is_none()) {
                self.passed_under = Some(Arc::clone(&round.setup));
            }
            return !round.should_fail && sample.passed(test);
        };
        let Some((_, first)) = self.failures.iter().find(|(setup, _)| Arc::ptr_eq(setup, &round.setup)) else {
            self.failures.push((Arc::clone(&round.setup), Arc::clone(failure)));
            return round.should_fail;
        };
        round.should_fail && first.signature() == failure.signature()
    }

    fn proof(self) -> Option<Proof> {
        let (failing, failure) = self.failures.into_iter().next()?;
        Some(Proof { failure, failing, passing: self.passed_under })
    }
}

#[cfg(test)]
mod tests;
