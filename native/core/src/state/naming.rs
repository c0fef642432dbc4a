//! Picks, from all that a culprit changed, the state that its victims trip over.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::leaks::is_named_a_cache;
use super::{Harmless, Leaks, ProjectCode, State, StateKind, Value};
use crate::run::Sample;
use crate::suite::UnitId;
use crate::tuning::state::{FEW_IN_LIBRARIES, MOST_NAMES};

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub state: State,
    pub before: Option<Value>,
    pub after: Value,
}

/// What `culprits` changed, and was still changed when step `end` began.
pub fn left_behind(sample: &Sample, culprits: &[UnitId], end: usize) -> Vec<Named> {
    let mut changed: BTreeMap<&State, Named> = BTreeMap::new();
    for (step, observation) in sample.observations.iter().filter(|(step, _)| *step < end) {
        let by_culprit = culprits.contains(&sample.steps[*step].test.unit);
        for change in &observation.changes {
            if let Some(named) = changed.get_mut(&change.state) {
                named.after = Value { difference: String::new(), ..change.after.clone() };
            } else if by_culprit {
                let (before, after) = (change.before.clone(), change.after.clone());
                changed.insert(&change.state, Named { state: change.state.clone(), before, after });
            }
        }
    }
    changed.into_values().filter(|named| named.before.as_ref() != Some(&named.after)).collect()
}

/// The best of `candidates` for each victim, the likeliest first.
pub fn name_state(
    candidates: &[Named],
    victims: &[UnitId],
    harmless: &Harmless,
    leaks: &Leaks,
    readers: &dyn ProjectCode,
) -> Vec<Named> {
    let harmful = candidates.iter().filter(|named| !harmless.holds(&named.state, &named.after));
    let plausible = without_library_caches(harmful.map(|named| Candidate::new(named, leaks, readers)));
    let best_for = |victim: &UnitId| {
        let best = plausible.iter().min_set_by_key(|candidate| (!candidate.may_reach(victim), candidate.doubts));
        best.into_iter().filter(|it| it.may_reach(victim) || it.doubts == Doubts::default()).collect_vec()
    };
    let votes = victims.iter().flat_map(best_for).map(|candidate| &candidate.named.state).counts();
    let rank = |candidate: &&Candidate| {
        let nearest_victim = victims.iter().filter_map(|victim| candidate.readers.as_ref()?.get(victim)).min();
        let writers = leaks.by_state.get(&candidate.named.state).map_or(0, |leak| leak.spoilers().count());
        (std::cmp::Reverse(votes[&candidate.named.state]), nearest_victim.copied(), writers)
    };
    let chosen = plausible.iter().filter(|candidate| votes.contains_key(&candidate.named.state));
    chosen.sorted_by_key(rank).take(MOST_NAMES).map(|candidate| candidate.named.clone()).collect()
}

struct Candidate<'a> {
    named: &'a Named,
    /// Each with its rank: the more directly it reads the state, the lower.
    readers: Option<HashMap<UnitId, usize>>,
    doubts: Doubts,
}

/// Reasons to think a change harmless, the strongest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Doubts {
    named_a_cache: bool,
    noisy: bool,
    in_a_library: bool,
    first_value: bool,
}

impl<'a> Candidate<'a> {
    fn new(named: &'a Named, leaks: &Leaks, readers: &dyn ProjectCode) -> Self {
        let readers = leaks.readers(&named.state, readers).map(|units| units.into_iter().zip(0..).collect());
        // Libraries keep scratch objects in thread-locals, and make another when one is gone.
        let is_scratch = named.state.kind() == StateKind::ThreadLocal && readers.is_none() && named.after.is_removed();
        let doubts = Doubts {
            named_a_cache: is_named_a_cache(&named.state),
            noisy: named.state.kind() == StateKind::Sequence
                || !named.state.is_table() && leaks.by_state.get(&named.state).is_some_and(|leak| leak.is_noisy()),
            in_a_library: is_scratch
                || matches!(named.state.kind(), StateKind::LibraryStatic | StateKind::Thread)
                    && !matches!(named.state, State::Mock(..)),
            first_value: named.before.is_none()
                && (named.state.is_entry()
                    || matches!(named.state.kind(), StateKind::Static | StateKind::LibraryStatic)),
        };
        Self { named, readers, doubts }
    }

    fn may_reach(&self, victim: &UnitId) -> bool {
        self.readers.as_ref().is_none_or(|readers| readers.contains_key(victim))
    }
}

/// Blaming no state is better than blaming a cache that happened to change too.
fn without_library_caches<'a>(candidates: impl Iterator<Item = Candidate<'a>>) -> Vec<Candidate<'a>> {
    let is_routine = |doubts: Doubts| doubts.in_a_library && (doubts.noisy || doubts.first_value);
    let (in_libraries, mut plausible): (Vec<_>, Vec<_>) = candidates
        .filter(|candidate| candidate.named.state.is_database() || !is_routine(candidate.doubts))
        .partition(|candidate| {
            candidate.doubts.in_a_library && candidate.readers.is_none() && candidate.named.state.is_field()
        });
    let (mut databases, others): (Vec<_>, Vec<_>) =
        in_libraries.into_iter().partition(|it| it.named.state.is_database());
    if databases.is_empty() && others.len() <= FEW_IN_LIBRARIES && plausible.iter().all(|it| it.named.state.is_field())
    {
        plausible.extend(others);
    }
    let has_a_table = plausible.iter().any(|it| it.named.state.is_table());
    plausible.extend(databases.pop().filter(|_| !has_a_table));
    plausible
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Changed, ReadBy, named, order, watched};
    use crate::simulation;
    use crate::state::Boundary;
    use crate::suite::Arrangement;

    fn names(changes: &[Changed], victims: &[u32], leaks: &Leaks, readers: &ReadBy) -> Vec<String> {
        let candidates = changes.iter().copied().map(named).collect_vec();
        let named = name_state(&candidates, &order(victims), &Harmless::default(), leaks, readers);
        named.into_iter().map(|named| named.state.to_string()).collect()
    }

    /// For one victim, and states that all went from one value to another.
    fn names_among(states: &[&str], readers: &ReadBy) -> Vec<String> {
        names(&states.iter().map(|state| (*state, "a", "b")).collect_vec(), &[0], &Leaks::default(), readers)
    }

    #[test]
    fn left_behind_is_what_the_culprit_changed_as_the_victim_found_it() {
        let seen = [
            (0, ("earlier", "a", "b")),
            (1, ("kept", "a", "b")),
            (1, ("cleaned", "a", "b")),
            (2, ("cleaned", "b", "a")),
            (2, ("kept", "b", "c")),
            (3, ("kept", "c", "a")),
        ];
        let sample = watched(&seen.map(|(unit, change)| (unit, Boundary::Test, change)));
        assert_eq!(left_behind(&sample, &[UnitId(1)], 5), [named(("kept", "a", "c"))]);
    }

    #[test]
    fn the_field_that_the_victim_reads_most_directly_comes_first() {
        let readers = ReadBy(&[("far", &[1, 2, 0]), ("unread", &[1]), ("near", &[0, 1]), ("cache", &[0, 1])]);
        assert_eq!(names_among(&["cache", "far", "near", "unread"], &readers), ["near", "far"]);
    }

    #[test]
    fn a_field_that_no_victim_is_known_to_read_is_named_only_if_nothing_speaks_against_it() {
        let readers = ReadBy(&[("mode", &[1]), ("cache", &[1])]);
        assert_eq!(names_among(&["mode"], &readers), ["mode"]);
        assert!(names_among(&["cache"], &readers).is_empty());
    }

    #[test]
    fn a_first_value_gives_way_to_a_change_unless_it_is_a_new_setting() {
        let of = |changes: &[Changed]| names(changes, &[0], &Leaks::default(), &ReadBy(&[]));
        assert_eq!(of(&[("fresh", "", "b"), ("mode", "a", "b")]), ["mode"]);
        assert_eq!(of(&[("fresh", "", "b"), ("property:x", "", "b")]), ["property:x"]);
        assert_eq!(of(&[("fresh", "", "b")]), ["fresh"]);
        assert!(of(&[("lib.fresh", "", "b")]).is_empty());
        assert_eq!(of(&[("lib.DATABASES", "", "b")]), ["lib.DATABASES"]);
    }

    #[test]
    fn a_field_of_a_library_that_most_tests_change_is_never_named() {
        let mut leaks = Leaks::default();
        let seen = (0..40).map(|unit| (unit, Boundary::Test, ("lib.pool", "a", "b"))).collect_vec();
        leaks.learn(&simulation::suite(1, 40, |_| Arrangement::Free), &watched(&seen));
        assert!(names(&[("lib.pool", "a", "b")], &[0], &leaks, &ReadBy(&[])).is_empty());
    }

    #[test]
    fn a_thread_local_that_a_library_lost_gives_way_to_the_projects_field() {
        let beside_a_field = |before, after, readers: &ReadBy| {
            names(&[("local.buffer", before, after), ("mode", "a", "b")], &[0], &Leaks::default(), readers)
        };
        let unknown = ReadBy(&[("mode", &[0])]);
        assert_eq!(beside_a_field("a", "unset", &unknown), ["mode"]);
        assert_eq!(beside_a_field("unset", "a", &unknown).len(), 2);
        assert_eq!(beside_a_field("a", "unset", &ReadBy(&[("mode", &[0]), ("local.buffer", &[0])])).len(), 2);
    }

    #[test]
    fn of_many_fields_in_libraries_only_a_database_or_what_the_victim_reads_is_named() {
        let (unknown, caches) = (ReadBy(&[]), ["lib.pool", "lib.types", "lib.names"]);
        let beside_caches = |state: &str, readers: &ReadBy| names_among(&[&caches[..], &[state]].concat(), readers);
        assert_eq!(names_among(&["lib.level"], &unknown), ["lib.level"]);
        assert!(names_among(&caches, &unknown).is_empty());
        assert_eq!(beside_caches("lib.DATABASES", &unknown), ["lib.DATABASES"]);
        assert_eq!(beside_caches("lib.level", &ReadBy(&[("lib.level", &[0])])), ["lib.level"]);
        assert_eq!(names_among(&["lib.level", "mockStatic:Clock"], &unknown), ["mockStatic:Clock"]);
    }
}
