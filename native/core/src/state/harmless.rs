//! Tells what a culprit changed in passing, such as a cache, from what may do its victim harm.

use std::collections::HashSet;

use super::{Change, Named, State, Value};

/// Values with which a victim behaves as it does alone.
#[derive(Default)]
pub struct Harmless(HashSet<(State, u64)>);

impl Harmless {
    /// `left` is what the culprits left changed, and `own` what the victim changes when it runs without them.
    pub fn judge(left: &[Named], own: &[&Change]) -> Self {
        let mut harmless = Self::default();
        for change in own {
            harmless.add(&change.state, &change.after);
            let alike = left.iter().filter(|named| named.state == change.state && differ_in_numbers(named, change));
            alike.for_each(|named| harmless.add(&named.state, &named.after));
        }
        // With nothing else to blame, the victim leaks just as the culprit does.
        if left.iter().all(|named| named.before.is_none() || harmless.holds(&named.state, &named.after)) {
            harmless.0.retain(|(state, _)| left.iter().all(|named| named.state != *state || named.before.is_none()));
        }
        // A project's handle on a database changes with every use, whatever happens to the data.
        if left.iter().any(|named| named.state.is_database() || named.state.is_table()) {
            let changed_inside = |named: &&Named| named.before.as_ref().is_some_and(|before| !before.is_unset());
            let handles =
                left.iter().filter(changed_inside).filter(|it| !it.state.is_database() && !it.state.is_entry());
            handles.filter(|named| touches(own, named)).for_each(|named| harmless.add(&named.state, &named.after));
        }
        harmless
    }

    /// A map that both tests fill is a cache, if something else in `blamed` can account for the failure.
    pub fn take_caches(&mut self, blamed: &mut Vec<Named>, own: &[&Change]) {
        let is_cache = |named: &Named| named.before.as_ref().is_some_and(Value::is_empty_map) && touches(own, named);
        if !blamed.iter().all(is_cache) {
            blamed.extract_if(.., |named| is_cache(named)).for_each(|named| self.add(&named.state, &named.after));
        }
    }

    pub fn holds(&self, state: &State, value: &Value) -> bool {
        self.0.contains(&(state.clone(), value.fingerprint))
    }

    fn add(&mut self, state: &State, value: &Value) {
        self.0.insert((state.clone(), value.fingerprint));
    }
}

fn touches(changes: &[&Change], named: &Named) -> bool {
    changes.iter().any(|change| change.state == named.state)
}

/// State that gets its first value in both runs, apart from a port, a time or the id of the process.
fn differ_in_numbers(named: &Named, change: &Change) -> bool {
    let words = |text: &str| text.replace(char::is_numeric, "");
    change.before.as_ref().is_some_and(|it| it.is_unset() || it.is_removed())
        && words(&named.after.text) == words(&change.after.text)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::fixtures::{Changed, change, named};

    /// Which of the states that the culprit changed stay suspect.
    fn suspect(by_culprit: &[Changed], by_victim: &[Changed]) -> Vec<String> {
        let mut left = by_culprit.iter().copied().map(named).collect_vec();
        let own = by_victim.iter().copied().map(change).collect_vec();
        let own = own.iter().collect_vec();
        let mut harmless = Harmless::judge(&left, &own);
        left.retain(|named| !harmless.holds(&named.state, &named.after));
        harmless.take_caches(&mut left, &own);
        left.into_iter().map(|named| named.state.to_string()).collect()
    }

    const MODE: Changed = ("mode", "a", "b");

    #[test]
    fn a_value_that_the_victim_reaches_by_itself_is_harmless_unless_it_is_the_only_one() {
        let shared = ("shared", "null", "Shop");
        assert_eq!(suspect(&[shared, MODE], &[shared]), ["mode"]);
        assert_eq!(suspect(&[shared], &[shared]), ["shared"]);
    }

    #[test]
    fn first_values_may_differ_in_numbers_alone() {
        assert_eq!(suspect(&[("url", "null", "host:81"), MODE], &[("url", "null", "host:92")]), ["mode"]);
        assert_eq!(suspect(&[("url", "null", "other:81"), MODE], &[("url", "null", "host:92")]), ["url", "mode"]);
        assert_eq!(suspect(&[("size", "0", "1"), MODE], &[("size", "0", "2")]), ["size", "mode"]);
    }

    #[test]
    fn a_map_that_both_fill_is_a_cache_unless_it_is_all_there_is() {
        let (one, other) = (("names", "{}", "{a}"), ("names", "{}", "{b}"));
        assert_eq!(suspect(&[one, MODE], &[other]), ["mode"]);
        assert_eq!(suspect(&[one, MODE], &[]), ["names", "mode"]);
        assert_eq!(suspect(&[one], &[other]), ["names"]);
    }

    #[test]
    fn a_database_is_blamed_and_not_the_handle_on_it() {
        let by_culprit = [("factory", "F{a}", "F{b}"), ("lib.DATABASES", "D", "D1"), MODE];
        let by_victim = [("factory", "F{a}", "F{c}"), ("lib.DATABASES", "D", "D2")];
        assert_eq!(suspect(&by_culprit, &by_victim), ["lib.DATABASES", "mode"]);
        assert_eq!(suspect(&by_culprit[..1], &by_victim), ["factory"]);
    }
}
