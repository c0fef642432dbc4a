//! Picks, from all that a culprit changed, the state that its victims trip over.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::{Leaks, Readers, StateKind, Value};
use crate::run::Sample;
use crate::suite::UnitId;

const MOST_NAMES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub state: String,
    pub kind: StateKind,
    pub before: Option<Value>,
    pub after: Value,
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
    let judged = candidates.iter().map(|named| {
        let readers: Option<HashSet<UnitId>> = readers.readers(&named.state, named.kind).map(HashSet::from_iter);
        let leak = leaks.by_state.get(&named.state);
        let doubts = (
            harmless.contains(&(named.state.clone(), named.after.fingerprint)),
            leak.is_some_and(|leak| leak.is_noisy()),
            matches!(named.kind, StateKind::LibraryStatic | StateKind::Thread),
            named.before.is_none() && matches!(named.kind, StateKind::Static | StateKind::LibraryStatic),
        );
        (named, readers, doubts)
    });
    // Blaming no state is better than blaming a cache that happened to change too.
    let plausible =
        judged.filter(|(_, _, (harmless, noisy, library, new))| !(*harmless || (*noisy || *new) && *library));
    let plausible = plausible.collect_vec();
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
