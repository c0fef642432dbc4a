//! Picks, from all that a culprit changed, the state that its victims trip over.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::leaks::is_named_a_cache;
use super::{Leaks, Readers, StateKind, Value};
use crate::run::Sample;
use crate::suite::UnitId;

const MOST_NAMES: usize = 4;
/// When more of the libraries' fields than this have changed, they are their caches.
const FEW_IN_LIBRARIES: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub state: String,
    pub kind: StateKind,
    pub before: Option<Value>,
    pub after: Value,
}

/// Embedded databases register themselves in a static field.
pub fn is_database(state: &str, kind: StateKind) -> bool {
    let field = state.rsplit('.').next().unwrap_or_default();
    kind == StateKind::LibraryStatic && field.to_lowercase().contains("database")
}

/// What `culprits` changed, and was still changed when step `end` began.
pub fn left_behind(sample: &Sample, culprits: &[UnitId], end: usize) -> Vec<Named> {
    let mut changed: BTreeMap<&str, Named> = BTreeMap::new();
    for (step, observation) in sample.observations.iter().filter(|(step, _)| *step < end) {
        let by_culprit = culprits.contains(&sample.steps[*step].test.unit);
        for change in &observation.changes {
            if let Some(named) = changed.get_mut(change.state.as_str()) {
                named.after = change.after.clone();
            } else if by_culprit {
                let (before, after) = (change.before.clone(), change.after.clone());
                changed.insert(&change.state, Named { state: change.state.clone(), kind: change.kind, before, after });
            }
        }
    }
    changed.into_values().filter(|named| named.before.as_ref() != Some(&named.after)).collect()
}

/// The best of `candidates` for each victim. `harmless` holds values with which a victim behaved as it does alone.
pub fn name_state(
    candidates: &[Named],
    victims: &[UnitId],
    harmless: &HashSet<(String, u64)>,
    leaks: &Leaks,
    readers: &dyn Readers,
) -> Vec<Named> {
    let harmful = candidates.iter().filter(|named| !harmless.contains(&(named.state.clone(), named.after.fingerprint)));
    let judged = harmful.map(|named| {
        let readers: Option<HashSet<UnitId>> = readers.readers(&named.state, named.kind).map(HashSet::from_iter);
        let leak = leaks.by_state.get(&named.state);
        let doubts = (
            is_named_a_cache(&named.state),
            leak.is_some_and(|leak| leak.is_noisy()),
            matches!(named.kind, StateKind::LibraryStatic | StateKind::Thread),
            named.before.is_none() && matches!(named.kind, StateKind::Static | StateKind::LibraryStatic),
        );
        (named, readers, doubts)
    });
    // Blaming no state is better than blaming a cache that happened to change too.
    let (in_libraries, mut plausible): (Vec<_>, Vec<_>) = judged
        .filter(|(named, _, (_, noisy, library, new))| {
            is_database(&named.state, named.kind) || !(*library && (*noisy || *new))
        })
        .partition(|(named, readers, (.., library, _))| *library && readers.is_none() && !named.state.contains(':'));
    let (databases, others): (Vec<_>, Vec<_>) =
        in_libraries.into_iter().partition(|(named, ..)| is_database(&named.state, named.kind));
    match others.len() {
        1..=FEW_IN_LIBRARIES
            if databases.is_empty() && !plausible.iter().any(|(named, ..)| named.state.contains(':')) =>
        {
            plausible.extend(others)
        }
        _ => plausible.extend(databases.into_iter().next_back()),
    }
    let best_for = |victim: &UnitId| {
        let unread =
            |readers: &Option<HashSet<UnitId>>| readers.as_ref().is_some_and(|readers| !readers.contains(victim));
        let best = plausible.iter().min_set_by_key(|(_, readers, doubts)| (unread(readers), *doubts));
        best.into_iter()
            .filter(|(_, readers, doubts)| !unread(readers) || *doubts == (false, false, false, false))
            .collect_vec()
    };
    let votes = victims.iter().flat_map(best_for).map(|(named, ..)| named.state.as_str()).counts();
    let chosen = candidates.iter().filter(|named| votes.contains_key(named.state.as_str()));
    let writers = |named: &Named| leaks.by_state.get(&named.state).map_or(0, |leak| leak.spoilers().count());
    let rank = |named: &&Named| (std::cmp::Reverse(votes[named.state.as_str()]), writers(named));
    chosen.sorted_by_key(rank).take(MOST_NAMES).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Unknown;

    impl Readers for Unknown {
        fn readers(&self, _: &str, _: StateKind) -> Option<Vec<UnitId>> {
            None
        }
    }

    fn named_among_libraries(states: &[&str]) -> Vec<String> {
        let value = |fingerprint| Value { fingerprint, text: String::new() };
        let changed = |state: &&str| Named {
            state: state.to_string(),
            kind: StateKind::LibraryStatic,
            before: Some(value(0)),
            after: value(1),
        };
        let candidates = states.iter().map(changed).collect_vec();
        let named = name_state(&candidates, &[UnitId(0)], &HashSet::new(), &Leaks::default(), &Unknown);
        named.into_iter().map(|named| named.state).collect()
    }

    #[test]
    fn of_many_fields_in_libraries_only_a_database_is_named() {
        assert_eq!(named_among_libraries(&["x.Log.level"]), ["x.Log.level"]);
        assert!(named_among_libraries(&["x.A.pool", "x.B.types", "x.C.names"]).is_empty());
        assert_eq!(named_among_libraries(&["x.A.pool", "x.Engine.DATABASES", "x.C.names"]), ["x.Engine.DATABASES"]);
    }
}
