//! Who changed which state, over all probed runs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Boundary, ProjectCode, State, StateKind, Value};
use crate::run::Sample;
use crate::suite::{Order, Suite, UnitId};
use crate::tuning::state::{NOISY_SUSPECTS, NOISY_WRITERS};

#[derive(Clone, Debug, Default)]
pub struct Leaks {
    pub by_state: BTreeMap<State, Leak>,
    /// For state whose users are seen, and not worked out from the bytecode.
    pub users: BTreeMap<State, BTreeSet<UnitId>>,
}

#[derive(Clone, Debug, Default)]
pub struct Leak {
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
    pub states: Vec<State>,
    pub outlives_class: bool,
    pub noisy: bool,
}

impl Leaks {
    pub fn learn(&mut self, suite: &Suite, sample: &Sample) {
        // For each state: its value when the class began, and the units of the class that changed it since.
        let mut in_class: HashMap<&State, (Option<&Value>, Order)> = HashMap::new();
        let mut class = None;
        let mut seen = HashSet::new();
        for (step, observation) in &sample.observations {
            let unit = sample.steps[*step].test.unit;
            if class.replace(suite.class_of(unit)) != Some(suite.class_of(unit)) {
                in_class.clear();
            }
            observation.used.iter().for_each(|state| _ = self.users.entry(state.clone()).or_default().insert(unit));
            for change in &observation.changes {
                let leak = self.by_state.entry(change.state.clone()).or_default();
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

    /// The units that may read `state`, the likeliest first. `None` when that cannot be told.
    pub fn readers(&self, state: &State, code: &dyn ProjectCode) -> Option<Order> {
        let writes = |unit: &UnitId| self.by_state.get(state).is_some_and(|leak| leak.writes.contains_key(unit));
        let seen = self.users.get(state).map(|users| users.iter().copied().sorted_by_key(writes).collect());
        seen.or_else(|| code.readers(state).filter(|_| !state.has_unseen_readers()))
    }

    /// The likeliest culprits first.
    pub fn suspects(&self, suite: &Suite) -> Vec<Suspect> {
        let mut ranked = Vec::new();
        for (state, leak) in self.by_state.iter().filter(|(state, leak)| leak.is_worth_aiming_at(state)) {
            // A second writer of the same value adds little, so each value gets its turn before any repeats.
            let mut turns: HashMap<u64, usize> = HashMap::new();
            let limit = if leak.is_noisy() { NOISY_SUSPECTS } else { usize::MAX };
            let unlikely = state.is_library_field() || is_named_a_cache(state);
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
            suspects[place].states.push(state.clone());
            suspects[place].outlives_class |= write.outlives_class;
        }
        suspects
    }
}

impl Leak {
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
    fn is_worth_aiming_at(&self, state: &State) -> bool {
        let one_first_value = self.writes.values().all(|write| write.first_sight)
            && self.writes.values().map(|write| write.after.fingerprint).all_equal();
        let by_class = self.writes.values().all(|write| write.by_class);
        match state.kind() {
            StateKind::LibraryStatic | StateKind::Thread => !by_class && !one_first_value,
            StateKind::Static | StateKind::Logger | StateKind::Security => !one_first_value,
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

pub fn is_named_a_cache(state: &State) -> bool {
    state.last_word().to_lowercase().contains("cache")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Changed, order, state, watched};
    use crate::simulation;
    use crate::state::Boundary::{Class, Test};
    use crate::suite::Arrangement;

    /// Units 0 to 9 make the first class, and so on.
    fn suite() -> Suite {
        simulation::suite(5, 10, |_| Arrangement::Free)
    }

    fn learnt(runs: &[&[(u32, Boundary, Changed)]]) -> Leaks {
        let mut leaks = Leaks::default();
        runs.iter().for_each(|run| leaks.learn(&suite(), &watched(run)));
        leaks
    }

    #[test]
    fn the_callers_of_a_bean_are_not_taken_for_all_its_readers() {
        struct Callers;
        impl ProjectCode for Callers {
            fn is_own_class(&self, _: &str) -> bool {
                true
            }

            fn readers(&self, _: &State) -> Option<Order> {
                Some(order(&[1]))
            }
        }
        let readers = |name| Leaks::default().readers(&State::named(name).unwrap(), &Callers);
        assert_eq!(["bean:desk", "cache:prices", "property:mode"].map(readers), [None, None, Some(order(&[1]))]);
    }

    fn ranked(run: &[(u32, Boundary, Changed)]) -> Vec<u32> {
        learnt(&[run]).suspects(&suite()).iter().map(|suspect| suspect.units[0].0).collect()
    }

    #[test]
    fn a_write_ends_with_its_class_only_if_that_class_puts_the_state_back() {
        let outlives = |then| {
            let leaks = learnt(&[&[(0, Test, ("s", "a", "b")), (10, Test, ("s", "b", "c")), then]]);
            [0, 10].map(|unit| leaks.by_state[&state("s")].writes[&UnitId(unit)].outlives_class)
        };
        assert_eq!(outlives((11, Class, ("s", "c", "b"))), [true, false]);
        assert_eq!(outlives((11, Class, ("s", "c", "a"))), [true, false]);
        assert_eq!(outlives((11, Class, ("s", "c", "d"))), [true, true]);
        assert_eq!(outlives((11, Test, ("s", "c", "a"))), [true, true]);
        assert_eq!(outlives((20, Class, ("s", "c", "a"))), [true, true]);
    }

    #[test]
    fn cleaners_are_the_writers_of_the_first_value() {
        let leaks = learnt(&[&[(0, Test, ("s", "a", "b")), (1, Test, ("s", "b", "a")), (10, Class, ("s", "b", "a"))]]);
        let leak = &leaks.by_state[&state("s")];
        assert_eq!(leak.spoilers().map(|(unit, _)| unit).collect_vec(), order(&[0]));
        assert_eq!(leak.cleaners().collect_vec(), order(&[1, 10]));
    }

    #[test]
    fn a_missed_first_value_is_learnt_from_another_run_and_not_from_a_later_test() {
        let initial = |runs: &[&[_]]| learnt(runs).by_state[&state("s")].initial.clone();
        let missed = [(0, Test, ("s", "", "b")), (1, Test, ("s", "b", "c"))];
        assert_eq!(initial(&[&missed]), None);
        assert_eq!(initial(&[&missed, &[(1, Test, ("s", "a", "c"))], &missed]), Some(Value::of("a")));
    }

    #[test]
    fn the_most_telling_write_of_a_test_is_kept() {
        let kept = |(first, before, after), second| {
            let earlier = [(9, Test, ("s", "a", "z")), (10, first, ("s", before, after))];
            let leaks = learnt(&[&earlier, &[(10, second, ("s", "a", "later"))]]);
            leaks.by_state[&state("s")].writes[&UnitId(10)].after.text.clone()
        };
        assert_eq!(kept((Test, "z", "b"), Test), "b");
        assert_eq!(kept((Class, "z", "b"), Class), "b");
        assert_eq!(kept((Class, "z", "b"), Test), "later");
        assert_eq!(kept((Test, "z", "a"), Test), "later");
        assert_eq!(kept((Test, "", "b"), Test), "later");
    }

    #[test]
    fn suspects_of_the_projects_own_state_come_first_and_each_value_gets_a_turn() {
        let run = [
            (0, Test, ("A.cache", "a", "b")),
            (1, Test, ("lib.level", "a", "b")),
            (2, Test, ("mode", "a", "b")),
            (3, Test, ("mode", "a", "b")),
            (4, Test, ("mode", "b", "c")),
            (5, Test, ("mockStatic:Clock", "a", "b")),
            (6, Test, ("property:x", "", "b")),
            (19, Class, ("shared", "a", "b")),
        ];
        assert_eq!(ranked(&run), [5, 2, 4, 3, 0, 1, 6, 10]);
    }

    #[test]
    fn a_suspect_gathers_its_states_and_is_a_whole_class_where_no_test_can_be_told() {
        let run = [
            (0, Test, ("kept", "a", "b")),
            (0, Test, ("local", "a", "b")),
            (1, Test, ("local", "b", "c")),
            (1, Class, ("local", "c", "a")),
            (19, Class, ("shared", "a", "b")),
        ];
        let suspects = learnt(&[&run]).suspects(&suite());
        let outline = |it: &Suspect| (it.units.len(), it.states.len(), it.outlives_class);
        assert_eq!(suspects.iter().map(outline).collect_vec(), [(1, 2, true), (1, 1, false), (10, 1, true)]);
    }

    #[test]
    fn first_values_of_constants_and_what_libraries_change_by_class_are_not_aimed_at() {
        let first_values = |state, second| ranked(&[(0, Test, (state, "", "a")), (1, Test, (state, "", second))]);
        for state in ["s", "lib.s"] {
            assert_eq!((first_values(state, "a"), first_values(state, "b")), (vec![], vec![0, 1]));
        }
        assert!(ranked(&[(9, Class, ("lib.s", "a", "b")), (9, Class, ("thread:x", "a", "b"))]).is_empty());
    }

    #[test]
    fn only_a_few_writers_of_a_counter_are_suspects() {
        let suspects = |writers| ranked(&(0..writers as u32).map(|unit| (unit, Test, ("s", "a", "b"))).collect_vec());
        assert_eq!(suspects(NOISY_WRITERS).len(), NOISY_WRITERS);
        assert_eq!(suspects(NOISY_WRITERS + 1).len(), NOISY_SUSPECTS);
    }
}
