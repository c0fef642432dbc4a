//! Leaks that a person would want to hear of, even if they break nothing.

use heck::ToSnakeCase;
use itertools::Itertools;

use super::leaks::is_named_a_cache;
use super::{Leak, Leaks, State, StateKind, Value};
use crate::suite::Order;
use crate::tuning::state::{MOST_NAMESAKES, MOST_WRITERS};

pub fn risks(leaks: &Leaks) -> Vec<(&State, &Leak)> {
    let mut risks = leaks.by_state.iter().filter(|(state, leak)| is_risk(state, leak)).collect_vec();
    let likeness = |(state, leak): &(&State, &Leak)| -> (String, Order) {
        (field_name(state), leak.spoilers().map(|(unit, _)| unit).collect())
    };
    let namesakes = risks.iter().map(likeness).counts();
    risks.retain(|risk| risk.0.kind() != StateKind::Static || namesakes[&likeness(risk)] <= MOST_NAMESAKES);
    risks
}

fn is_risk(state: &State, leak: &Leak) -> bool {
    let values = leak.spoilers().map(|(_, write)| write.after.fingerprint).collect_vec();
    // Whichever test comes first gives it the same value.
    let first_come = values.len() > 1 && values.iter().all_equal();
    let routine = match state.kind() {
        StateKind::LibraryStatic | StateKind::Sequence | StateKind::Cache | StateKind::Security => true,
        StateKind::Logger => first_come || leak.spoilers().all(|(_, write)| write.first_sight),
        StateKind::Thread => first_come,
        StateKind::Static | StateKind::ThreadLocal | StateKind::Bean => {
            let lazy = leak.initial.as_ref().is_none_or(Value::is_unset);
            let filled_by_several = values.len() > 1 && leak.initial.as_ref().is_some_and(Value::is_empty_map);
            first_come || lazy || filled_by_several || is_named_a_cache(state) || is_named_a_counter(state)
        }
        _ => false,
    };
    !routine && values.len() <= MOST_WRITERS && leak.spoilers().any(|(_, write)| write.outlives_class)
}

pub fn is_named_a_counter(state: &State) -> bool {
    matches!(field_name(state).rsplit('_').next(), Some("count" | "counter" | "seq" | "sequence"))
}

fn field_name(state: &State) -> String {
    state.last_word().to_snake_case()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::state;
    use crate::state::Write;
    use crate::suite::UnitId;

    /// Each state comes with its first value, and the values that tests leave.
    fn listed(states: &[(&str, &str, &[&str])]) -> Vec<String> {
        let write =
            |after: &str| Write { after: Value::of(after), outlives_class: true, by_class: false, first_sight: false };
        let leak = |initial, values: &[&str]| Leak {
            initial: Some(Value::of(initial)),
            writes: (0..).map(UnitId).zip(values.iter().copied().map(write)).collect(),
        };
        let by_state = states.iter().map(|(name, initial, values)| (state(name), leak(initial, values)));
        risks(&Leaks { by_state: by_state.collect(), ..Leaks::default() })
            .into_iter()
            .map(|(state, _)| state.to_string())
            .collect()
    }

    #[test]
    fn a_changed_setting_is_a_risk() {
        let states: [(_, _, &[_]); 4] = [
            ("A.discount", "0", &["5", "7"]),
            ("A.plugins", "{}", &["{a}"]),
            ("A.size", "0", &["1", "2", "3", "4", "5"]),
            ("property:retry.count", "null", &["3"]),
        ];
        assert_eq!(listed(&states), states.map(|(state, ..)| state));
    }

    #[test]
    fn caches_counters_and_lazy_fields_are_not() {
        let states: [(_, _, &[_]); 7] = [
            ("A.LABELS", "{}", &["{a}", "{a, b}"]),
            ("A.nameCache", "{}", &["{a}"]),
            ("A.POOL_SEQ", "1", &["2"]),
            ("A.callCount", "0", &["2"]),
            ("A.shared", "null", &["A"]),
            ("A.warned", "false", &["true", "true"]),
            ("A.size", "0", &["1", "2", "3", "4", "5", "6"]),
        ];
        assert_eq!(listed(&states), [""; 0]);
    }

    #[test]
    fn a_librarys_field_and_a_thread_that_any_test_may_start_are_not() {
        let states: [(_, _, &[_]); 3] =
            [("lib.mode", "a", &["b"]), ("thread:pool", "no", &["live", "live"]), ("thread:poller", "no", &["live"])];
        assert_eq!(listed(&states), ["thread:poller"]);
    }

    #[test]
    fn a_setting_that_every_class_mirrors_is_listed_once() {
        let states = ["A.logger", "B.LOGGER", "C.logger", "D.logger", "Log.adapter"];
        assert_eq!(listed(&states.map(|state| (state, "a", &["b"][..]))), ["Log.adapter"]);
        assert_eq!(listed(&states.map(|state| (state, "a", &["b"][..]))[1..]).len(), 4);
    }
}
