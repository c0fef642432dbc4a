//! What a search is asked to try.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Shard;
use crate::Kind;
use crate::run::{Disturbance, Parallelism, Shared, Source};
use crate::state::Leaks;
use crate::suite::{Order, UnitId};

#[derive(Clone, Default)]
pub struct Plan {
    pub seed: u64,
    /// One for each kind that is wanted.
    pub proposals: Vec<Proposal>,
    pub breadth: Breadth,
    pub shard: Shard,
    /// Only findings that involve these units are wanted.
    pub focus: Option<BTreeSet<UnitId>>,
    /// Units with a record of flaking. They are also tried by themselves, and their failures are followed first.
    pub suspects: Order,
    /// Tried first.
    pub orders: Vec<Order>,
    /// What earlier searches learnt about units that have not changed since.
    pub leaks: Leaks,
    /// One culprit for each failure in the given orders is enough: other victims and culprits are not looked for.
    pub brief: bool,
    /// Time may run out, so the likeliest causes are tried first, and each is judged at once.
    pub hurried: bool,
    /// Patched classes for every trial.
    pub classes: Option<PathBuf>,
    /// Their patches keep the tests that use one of these from overlapping.
    pub locked: Vec<Shared>,
    /// Milliseconds since 1970.
    pub now: Option<fn() -> u64>,
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// The baseline and [`Plan::orders`].
    Given,
    /// Orders aimed at leaks, and shuffles of the units in focus.
    Aimed,
    #[default]
    Sweep,
    Thorough,
}

/// What one kind wants tried. Orders and second runs need no disturbance, so those kinds only name themselves.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub kind: Kind,
    /// For all tests. The first of each kind share one run, and so on.
    pub broad: Vec<Disturbance>,
    /// They are tried on the tests that a watched one of `broad` saw ask them.
    pub sources: Vec<Source>,
    /// One that has daylight saving, unless the build pins its own.
    pub zone_for_dates: String,
    /// For tests that failed under one of `broad`, and not again.
    pub spare: Vec<Disturbance>,
    /// How often each test may run with holds, at the places where a watched one of `broad` saw its threads.
    pub rounds_of_holds: usize,
    /// The ways in which tests are to overlap. The first is the one in which all are run at once.
    pub parallelism: Vec<Parallelism>,
}

impl From<Kind> for Proposal {
    fn from(kind: Kind) -> Self {
        let (broad, sources, zone_for_dates, spare, parallelism) = Default::default();
        Self { kind, broad, sources, zone_for_dates, spare, rounds_of_holds: 0, parallelism }
    }
}

impl Plan {
    pub fn for_order() -> Self {
        Self { proposals: vec![Kind::Order.into()], ..Self::default() }
    }

    pub fn wants(&self, kind: Kind) -> bool {
        self.proposals.iter().any(|proposal| proposal.kind == kind)
    }

    pub fn in_focus(&self, unit: UnitId) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.contains(&unit))
    }

    /// A thorough search follows every failure.
    pub(super) fn limit(&self, usual: usize) -> usize {
        if self.breadth == Breadth::Thorough { usize::MAX } else { usual }
    }

    /// The broad disturbances of all kinds, packed into as few as the kind with the most needs.
    pub(super) fn packed(&self) -> Vec<Disturbance> {
        let pack = |place: usize| {
            let parts = self.proposals.iter().filter_map(|proposal| proposal.broad.get(place));
            Disturbance::of(parts.flat_map(|part| part.factors.clone()))
        };
        (0..self.proposals.iter().map(|proposal| proposal.broad.len()).max().unwrap_or(0)).map(pack).collect()
    }
}
