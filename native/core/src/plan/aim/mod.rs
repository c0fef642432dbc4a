//! Orders that put possible victims behind a test that left something changed.
//!
//! A cleaner shows only after a culprit, so most cleaners are unknown. These orders therefore run their suspects
//! again and again. That makes them illegal: what fails in them is a hint, to be shown in a legal order.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::Costs;
use crate::state::{Leaks, ProjectCode, StateKind, Suspect};
use crate::suite::{Order, Suite, UnitId};
use crate::tuning::aim::{BROAD_RUNS, FEWEST_PAIRS, LEAST_ALLOWANCE, SUSPECTS_IN_A_BROAD_RUN};

/// A run made of stretches, each with suspects ahead of the tests that they may break.
#[derive(Clone, Debug, Default)]
pub struct AimedOrder {
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug)]
pub struct Stretch {
    pub suspects: Order,
    pub targets: Order,
}

impl AimedOrder {
    pub fn order(&self) -> Order {
        self.stretches.iter().flat_map(|stretch| stretch.suspects.iter().chain(&stretch.targets)).copied().collect()
    }

    fn has_targets(&self) -> bool {
        self.stretches.iter().any(|stretch| !stretch.targets.is_empty())
    }
}

pub struct Aim<'a> {
    pub suite: &'a Suite,
    pub costs: &'a Costs,
    pub code: &'a dyn ProjectCode,
    pub leaks: &'a Leaks,
    /// Only pairs with one of these on either side are wanted.
    pub focus: Option<&'a BTreeSet<UnitId>>,
    /// Tests with a record of flaking.
    pub flaky: &'a [UnitId],
    /// The tests worth putting behind a suspect, in the order for broad runs.
    pub targets: &'a [UnitId],
}

impl Aim<'_> {
    /// `suspects` first in a fresh JVM, then `targets`, with the suspects repeated as often as `allowance` pays for.
    pub fn behind(&self, suspects: &[UnitId], targets: &[UnitId], allowance: u64) -> AimedOrder {
        let suite = self.suite;
        let suspects = suite.legal(suspects);
        let own: HashSet<_> = suspects.iter().map(|unit| suite.class_of(*unit)).collect();
        // A suspect's classmates are its likeliest cleaners, and must not undo it before other classes have loaded.
        let (mates, others): (Order, Order) = targets
            .iter()
            .filter(|unit| !suspects.contains(unit))
            .partition(|unit| own.contains(&suite.class_of(**unit)));
        let (others, mates) = (suite.legal(&others), suite.legal(&mates));
        let plain = self.costs.of(suite, &others) + self.costs.of(suite, &mates);
        let aimed = |parts: Vec<Order>| AimedOrder {
            stretches: parts.into_iter().map(|targets| Stretch { suspects: suspects.clone(), targets }).collect(),
        };
        let classes = |order: &[UnitId]| suite.by_class(order).map(<[UnitId]>::to_vec).collect_vec();
        let fine =
            [[self.singly(&others), self.singly(&mates)].concat(), [classes(&others), self.singly(&mates)].concat()];
        let every_class = [classes(&others), classes(&mates)].concat();
        let coarse = (0..usize::BITS).map(|power| every_class.chunks(1 << power).map(<[Order]>::concat).collect_vec());
        let affordable = |aimed: &AimedOrder| aimed.stretches.len() <= 1 || self.cost(aimed) <= plain + allowance;
        fine.into_iter().chain(coarse).map(aimed).find(affordable).unwrap_or_default()
    }

    /// `suspect` first in a fresh JVM. Its classmates come last, as their set-up may undo what it did.
    pub fn once_behind(&self, suspect: UnitId, targets: &[UnitId]) -> AimedOrder {
        let suite = self.suite;
        let (mates, others): (Order, Order) =
            targets.iter().partition(|unit| suite.class_of(**unit) == suite.class_of(suspect));
        let targets = [suite.legal(&others), suite.legal(&mates)].concat();
        AimedOrder { stretches: vec![Stretch { suspects: suite.legal(&[suspect]), targets }] }
    }

    /// Tests that read what others wrote, without those others. A brittle test fails here.
    pub fn orphans(&self, suspects: &[Suspect], writers: &HashSet<UnitId>) -> Order {
        let wanted: HashSet<UnitId> = self.targets.iter().copied().collect();
        let states = suspects.iter().flat_map(|suspect| suspect.states.iter().take(1)).unique();
        let queues = states.filter_map(|state| self.leaks.readers(state, self.code)).collect_vec();
        let in_focus = |unit: &UnitId| self.focus.is_none_or(|focus| focus.contains(unit));
        let mut left = self.allowance();
        let readers = in_turns(&queues).map(|(_, unit)| unit).unique();
        let readers = readers.filter(|unit| wanted.contains(unit) && in_focus(unit) && !writers.contains(unit));
        self.suite
            .legal(&readers.take_while(|unit| spend(&mut left, self.costs.of(self.suite, &[*unit]))).collect_vec())
    }

    /// Packs suspects that share no state into the same run. They come likeliest first.
    pub fn broad(&self, suspects: &[Suspect]) -> Vec<AimedOrder> {
        let mut packs: Vec<Vec<&Suspect>> = vec![Vec::new(); BROAD_RUNS];
        for suspect in suspects.iter().filter(|suspect| self.crosses_classes(suspect) && !suspect.noisy) {
            let clashes = |other: &&Suspect| {
                other.states.contains(&suspect.states[0]) || suspect.states.contains(&other.states[0])
            };
            let free = |pack: &&mut Vec<&Suspect>| pack.len() < SUSPECTS_IN_A_BROAD_RUN && !pack.iter().any(clashes);
            packs.iter_mut().find(free).into_iter().for_each(|pack| pack.push(suspect));
        }
        let aimed = |pack: Vec<&Suspect>| {
            let reached: HashSet<UnitId> = pack.iter().flat_map(|suspect| self.within_reach(suspect)).collect();
            let targets = self.targets.iter().copied().filter(|unit| reached.contains(unit)).collect_vec();
            let suspects = pack.iter().flat_map(|suspect| suspect.units.clone()).collect_vec();
            self.behind(&suspects, &targets, self.allowance())
        };
        packs.into_iter().filter(|pack| !pack.is_empty()).map(aimed).filter(AimedOrder::has_targets).collect()
    }

    /// Each suspect directly before each of its likeliest victims, as far as the time allows.
    pub fn close(&self, suspects: &[Suspect]) -> Option<AimedOrder> {
        let queues = suspects.iter().map(|suspect| self.likeliest_victims(suspect)).collect_vec();
        let mut left = self.allowance();
        let pairs = in_turns(&queues).map(|(rank, target)| {
            (rank, Stretch { suspects: self.suite.legal(&suspects[rank].units), targets: self.suite.legal(&[target]) })
        });
        let cost = |stretch: &Stretch| self.costs.of(self.suite, &[&stretch.suspects[..], &stretch.targets].concat());
        let dearest = (left / FEWEST_PAIRS).max(LEAST_ALLOWANCE / 2);
        let pairs = pairs.filter(|(_, stretch)| cost(stretch) <= dearest);
        let afforded = pairs.take_while(|(_, stretch)| spend(&mut left, cost(stretch)));
        let stretches = afforded.sorted_by_key(|(rank, _)| *rank).map(|(_, stretch)| stretch).collect();
        Some(AimedOrder { stretches }).filter(AimedOrder::has_targets)
    }

    fn likeliest_victims(&self, suspect: &Suspect) -> Order {
        let class = self.suite.class_of(suspect.units[0]);
        let state = &suspect.states[0];
        let readers = self.leaks.readers(state, self.code).unwrap_or_else(|| self.suite.members(class).to_vec());
        let wanted: HashSet<UnitId> = self.targets.iter().copied().collect();
        let possible = |unit: &UnitId| {
            let reachable = self.crosses_classes(suspect) || self.suite.class_of(*unit) == class;
            reachable && wanted.contains(unit) && self.in_focus(suspect, *unit) && !suspect.units.contains(unit)
        };
        let (mates, others): (Order, Order) =
            readers.into_iter().filter(possible).partition(|unit| self.suite.class_of(*unit) == class);
        mates.into_iter().interleave(others).sorted_by_key(|unit| !self.flaky.contains(unit)).collect()
    }

    /// Every test that may read any state of the suspect.
    fn within_reach(&self, suspect: &Suspect) -> Order {
        let readers = suspect.states.iter().map(|state| self.leaks.readers(state, self.code));
        let mut units =
            readers.collect::<Option<Vec<_>>>().map_or_else(|| self.targets.to_vec(), |lists| lists.concat());
        units.retain(|unit| self.in_focus(suspect, *unit));
        units
    }

    fn in_focus(&self, suspect: &Suspect, target: UnitId) -> bool {
        self.focus.is_none_or(|focus| focus.contains(&target) || suspect.units.iter().any(|unit| focus.contains(unit)))
    }

    fn crosses_classes(&self, suspect: &Suspect) -> bool {
        let on_disk = suspect.states.iter().any(|state| state.kind() == StateKind::File);
        suspect.outlives_class && (on_disk || !self.suite.isolates_classes)
    }

    /// Each unit by itself, except in classes that tie theirs together.
    fn singly(&self, order: &[UnitId]) -> Vec<Order> {
        self.suite.by_class(order).flat_map(|class| self.suite.independent_parts(class)).collect()
    }

    fn cost(&self, aimed: &AimedOrder) -> u64 {
        let of = |stretch: &Stretch| {
            self.costs.of(self.suite, &stretch.suspects) + self.costs.of(self.suite, &stretch.targets)
        };
        aimed.stretches.iter().map(of).sum()
    }

    /// The microseconds that a run may spend on repeating its suspects.
    pub fn allowance(&self) -> u64 {
        (self.costs.of(self.suite, self.targets) / 3).max(LEAST_ALLOWANCE)
    }
}

/// The first of each queue, then the second of each, and so on, with the index of the queue.
fn in_turns(queues: &[Order]) -> impl Iterator<Item = (usize, UnitId)> {
    let longest = queues.iter().map(Vec::len).max().unwrap_or_default();
    (0..longest).flat_map(move |turn| {
        queues.iter().enumerate().filter_map(move |(index, queue)| Some((index, *queue.get(turn)?)))
    })
}

fn spend(left: &mut u64, cost: u64) -> bool {
    left.checked_sub(cost).map(|rest| *left = rest).is_some()
}

#[cfg(test)]
mod tests;
