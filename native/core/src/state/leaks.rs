//! Who changed which state, over all probed runs.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Boundary, StateKind, Value};
use crate::run::Sample;
use crate::suite::{Order, Suite, UnitId};

/// State with more writers than this is a counter or a cache.
const NOISY_WRITERS: usize = 30;
/// How many of its writers are tried all the same.
const NOISY_SUSPECTS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Leaks {
    pub by_state: BTreeMap<String, Leak>,
}

#[derive(Clone, Debug)]
pub struct Leak {
    pub kind: StateKind,
    /// Its value before any test changed it.
    pub initial: Option<Value>,
    pub writes: BTreeMap<UnitId, Write>,
}

/// The most telling change that one unit was seen to make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub after: Value,
    /// False when a class-level tear-down put the state back.
    pub outlives_class: bool,
    /// Seen only at the end of the class, so any of its tests or fixtures may have made it.
    pub by_class: bool,
    /// The state did not exist before, so this may be just its first value.
    pub first_sight: bool,
}

/// Units that leave state changed.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub units: Order,
    /// The most suspicious first.
    pub states: Vec<(String, StateKind)>,
    pub outlives_class: bool,
    pub noisy: bool,
}

impl Leaks {
    pub fn learn(&mut self, suite: &Suite, sample: &Sample) {
        // For each state: its value when the class began, and the units of the class that changed it since.
        let mut in_class: HashMap<&str, (Option<&Value>, Order)> = HashMap::new();
        let mut class = None;
        let mut seen = HashSet::new();
        for (step, observation) in &sample.observations {
            let unit = sample.steps[*step].test.unit;
            if class.replace(suite.class_of(unit)) != Some(suite.class_of(unit)) {
                in_class.clear();
            }
            for change in &observation.changes {
                let leak = self.by_state.entry(change.state.clone()).or_insert_with(|| Leak::new(change.kind));
                if seen.insert(&change.state) && leak.initial.is_none() {
                    leak.initial = change.before.clone();
                }
                let (at_entry, writers) =
                    in_class.entry(&change.state).or_insert((change.before.as_ref(), Order::new()));
                let by_class = observation.boundary == Boundary::Class;
                if by_class && !writers.is_empty() && [*at_entry, leak.initial.as_ref()].contains(&Some(&change.after))
                {
                    for writer in writers.drain(..) {
                        leak.writes.entry(writer).and_modify(|write| write.outlives_class = false);
                    }
                } else {
                    let first_sight = change.before.is_none();
                    leak.record(
                        unit,
                        Write { after: change.after.clone(), outlives_class: true, by_class, first_sight },
                    );
                    writers.push(unit);
                }
            }
        }
    }

    /// The likeliest culprits first.
    pub fn suspects(&self, suite: &Suite) -> Vec<Suspect> {
        let mut ranked = Vec::new();
        for (state, leak) in self.by_state.iter().filter(|(_, leak)| leak.is_worth_aiming_at()) {
            // A second writer of the same value adds little, so each value gets its turn before any repeats.
            let mut turns: HashMap<u64, usize> = HashMap::new();
            let limit = if leak.is_noisy() { NOISY_SUSPECTS } else { usize::MAX };
            let unlikely = leak.kind == StateKind::LibraryStatic && !state.contains(':') || is_named_a_cache(state);
            for (unit, write) in leak.spoilers().take(limit) {
                let turn = turns.entry(write.after.fingerprint).or_default();
                ranked.push((
                    (leak.is_noisy(), write.by_class, write.first_sight, unlikely, *turn, leak.writes.len()),
                    unit,
                    state,
                    write,
                ));
                *turn += 1;
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        let mut suspects: Vec<Suspect> = Vec::new();
        let mut places: HashMap<Order, usize> = HashMap::new();
        for ((noisy, ..), unit, state, write) in ranked {
            let units = if write.by_class { suite.members(suite.class_of(unit)).to_vec() } else { vec![unit] };
            let place = *places.entry(units.clone()).or_insert_with(|| {
                suspects.push(Suspect { units, states: Vec::new(), outlives_class: false, noisy });
                suspects.len() - 1
            });
            suspects[place].states.push((state.clone(), self.by_state[state].kind));
            suspects[place].outlives_class |= write.outlives_class;
        }
        suspects
    }
}

impl Leak {
    fn new(kind: StateKind) -> Self {
        Self { kind, initial: None, writes: BTreeMap::new() }
    }

    pub fn is_noisy(&self) -> bool {
        self.spoilers().count() > NOISY_WRITERS
    }

    /// The writers that leave it other than it began.
    pub fn spoilers(&self) -> impl Iterator<Item = (UnitId, &Write)> {
        self.writes.iter().filter(|(_, write)| !self.restores(write)).map(|(unit, write)| (*unit, write))
    }

    pub fn cleaners(&self) -> impl Iterator<Item = UnitId> {
        self.writes.iter().filter(|(_, write)| self.restores(write)).map(|(unit, _)| *unit)
    }

    fn restores(&self, write: &Write) -> bool {
        self.initial.as_ref().is_some_and(|initial| initial.fingerprint == write.after.fingerprint)
    }

    /// Libraries and threads are only seen class by class, which the sweep covers. So is a constant's first value.
    fn is_worth_aiming_at(&self) -> bool {
        let one_first_value = self.writes.values().all(|write| write.first_sight)
            && self.writes.values().map(|write| write.after.fingerprint).all_equal();
        let by_class = self.writes.values().all(|write| write.by_class);
        match self.kind {
            StateKind::LibraryStatic | StateKind::Thread => !by_class && !one_first_value,
            StateKind::Static => !one_first_value,
            _ => true,
        }
    }

    fn record(&mut self, unit: UnitId, write: Write) {
        let tells_less =
            |known: &Write| self.restores(known) || known.first_sight || (known.by_class && !write.by_class);
        if self.writes.get(&unit).is_none_or(tells_less) {
            self.writes.insert(unit, write);
        }
    }
}

pub(super) fn is_named_a_cache(state: &str) -> bool {
    state.rsplit('.').next().unwrap_or_default().to_lowercase().contains("cache")
}
