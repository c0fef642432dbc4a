//! What a search has confirmed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::run::{Failure, Outcome, Test};
use crate::state::{Harmless, Leaks, Named};
use crate::suite::{Order, Suite, UnitId};

#[derive(Default)]
pub struct Findings {
    pub causes: Vec<Cause>,
    pub invocation_leaks: Vec<InvocationLeak>,
    pub loners: Vec<Loner>,
    /// Failed, but the search had given up on such failures by then.
    pub unfollowed: BTreeSet<Test>,
    /// Never passed, and we stopped them for taking too long, so nothing is known of them.
    pub stopped: Vec<Test>,
    /// Failed during the search, but not again when that was checked.
    pub unconfirmed: Vec<Test>,
    pub leaks: Leaks,
    /// The fingerprints of the seeded orders.
    pub sweep: Vec<String>,
    pub blind_orders: usize,
    pub aimed_orders: usize,
    pub tuscan_orders: usize,
}

/// What culprits do to the tests that depend on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Those tests are victims.
    Breaks,
    /// Those tests are brittle.
    Enables,
}

/// How close the build is to failing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Exposure {
    CurrentOrder,
    ClassOrder,
    MethodOrder,
}

pub struct Cause {
    pub effect: Effect,
    /// One for each set of culprits. The first had the full confirmation.
    pub witnesses: Vec<Witness>,
    pub victims: BTreeMap<Test, Proof>,
    /// The likeliest first; empty when unknown.
    pub state: Vec<Named>,
    pub exposure: Exposure,
    /// All that the first culprits left changed, and the values that proved harmless.
    pub(super) left_behind: Vec<Named>,
    pub(super) harmless: Harmless,
    /// Untried classmates of its culprits that change the same state. They are not blamed, but account for failures.
    pub(super) presumed: Order,
    /// The casts that were run ahead of the whole suite.
    pub(super) fanned_out: Vec<Order>,
}

/// A shortest order that shows a cause.
#[derive(Clone, Debug)]
pub struct Witness {
    pub effect: Effect,
    /// The culprits and what they need, in order.
    pub cast: Order,
    pub culprits: Order,
    pub test: Test,
}

/// Two faithful runs that differ only by the culprits.
#[derive(Clone, Debug)]
pub struct Proof {
    pub failing: Arc<Order>,
    pub passing: Arc<Order>,
    pub failure: Arc<Failure>,
    /// Something on record spoke against it, and it held through a second confirmation.
    pub rechecked: bool,
}

/// Invocations of one unit that break later ones of it, which pass by themselves.
#[derive(Clone, Debug)]
pub struct InvocationLeak {
    pub culprits: Vec<Test>,
    pub victims: BTreeMap<Test, Arc<Failure>>,
    pub state: Vec<Named>,
}

/// A test that fails with nobody to blame. If it never passed, it is not flaky.
#[derive(Clone, Debug)]
pub struct Loner {
    pub test: Test,
    pub order: Arc<Order>,
    pub failure: Arc<Failure>,
    pub failures: u32,
    pub runs: u32,
}

impl Effect {
    /// Whether `outcome` is the one that the culprits bring about.
    pub fn shows_in(self, outcome: Option<&Outcome>) -> bool {
        match self {
            Self::Breaks => outcome.is_some_and(|outcome| outcome.failure().is_some()),
            Self::Enables => outcome.is_some_and(Outcome::passed),
        }
    }
}

impl Witness {
    pub fn needs(&self) -> Order {
        self.cast.iter().copied().filter(|unit| !self.culprits.contains(unit)).collect()
    }

    /// The order in which `targets` should fail, and the one in which they should pass.
    pub fn orders(&self, suite: &Suite, targets: &[UnitId]) -> (Order, Order) {
        let with = suite.legal(&[&self.cast, targets].concat());
        let without = suite.without(&with, &self.culprits.iter().copied().collect());
        match self.effect {
            Effect::Breaks => (with, without),
            Effect::Enables => (without, with),
        }
    }
}

impl Cause {
    pub fn culprits(&self) -> Order {
        self.witnesses.iter().flat_map(|witness| witness.culprits.clone()).unique().collect()
    }

    /// The proof for this test, or for the unit as a whole.
    pub fn proof(&self, test: &Test) -> Option<&Proof> {
        let mut of_unit = self.victims.range(Test::from(test.unit)..).take_while(|(known, _)| known.unit == test.unit);
        of_unit.find(|(known, _)| known.overlaps(test)).map(|(_, proof)| proof)
    }

    /// Culprits whose own victim was let go stay only if some other victim was proven with them.
    pub(super) fn drop_unproven_witnesses(&mut self) {
        let proves = |witness: &Witness, proof: &Proof| {
            let with = if witness.effect == Effect::Breaks { &proof.failing } else { &proof.passing };
            witness.culprits.iter().all(|unit| with.contains(unit))
        };
        let is_proven = |witness: &Witness| {
            self.proof(&witness.test).is_some() || self.victims.values().any(|proof| proves(witness, proof))
        };
        self.witnesses = self.witnesses.iter().filter(|witness| is_proven(witness)).cloned().collect();
    }
}

impl Findings {
    pub fn names(&self, test: &Test) -> bool {
        self.causes.iter().any(|cause| cause.proof(test).is_some())
            || self.invocation_leaks.iter().any(|leak| leak.victims.contains_key(test))
            || self.loners.iter().any(|loner| loner.test.overlaps(test))
    }

    pub(super) fn keep_involving(&mut self, focus: &BTreeSet<UnitId>) {
        for cause in &mut self.causes {
            if !cause.culprits().iter().any(|unit| focus.contains(unit)) {
                cause.victims.retain(|test, _| focus.contains(&test.unit));
            }
        }
        self.causes.retain(|cause| !cause.victims.is_empty());
        self.loners.retain(|loner| focus.contains(&loner.test.unit));
        self.unconfirmed.retain(|test| focus.contains(&test.unit));
    }
}
