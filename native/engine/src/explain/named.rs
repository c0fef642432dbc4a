//! The tests that `flaky.tests` or a stack trace names, for which there is no order to start from.

use std::collections::BTreeSet;

use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use crate::build;
use crate::results::{Names, StackTrace};

/// Of the `wanted` units, those that a pattern of `tests` matches where it matches none that `failed`.
pub fn without_a_failure(
    tests: &str,
    suite: &Suite,
    wanted: &BTreeSet<UnitId>,
    failed: &BTreeSet<UnitId>,
) -> BTreeSet<UnitId> {
    if wanted.is_disjoint(failed) {
        return wanted.clone();
    }
    let patterns = tests.split(',').map(str::trim).filter(|pattern| !pattern.is_empty() && !pattern.starts_with('!'));
    let matched = patterns.filter_map(|pattern| build::named_units(Some(pattern), suite).ok()?);
    matched.filter(|units| units.is_disjoint(failed)).flatten().filter(|unit| wanted.contains(unit)).collect()
}

/// The units that a trace may have come from. `inherits` tells whether a class is, or extends, another.
pub fn behind(trace: &StackTrace, suite: &Suite, names: &Names, inherits: impl Fn(&str, &str) -> bool) -> Vec<UnitId> {
    if let Some(test) = trace.test.as_ref().and_then(|id| names.find(id)) {
        return vec![test.unit];
    }
    let units = suite.build_order();
    let mut frames = trace.frames.iter().rev();
    let in_a_test = frames.clone().map(|(class, method)| {
        // Such as `lambda$sends$0`.
        let method = method.strip_prefix("lambda$").and_then(|rest| rest.split('$').next()).unwrap_or(method);
        let runs_it = |unit: &UnitId| suite.unit(*unit).method == method && inherits(&suite.unit(*unit).class, class);
        units.iter().copied().filter(runs_it).collect_vec()
    });
    // In a fixture or a helper, the first test of the class stands for all.
    in_a_test.into_iter().find(|units| !units.is_empty()).unwrap_or_else(|| {
        let first_of = |class: &str| units.iter().copied().find(|unit| suite.unit(*unit).class == class);
        Vec::from_iter(frames.find_map(|(class, _)| first_of(class).or_else(|| first_of(class.split('$').next()?))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::Execution;
    use crate::results::fixtures::suite;

    const IDS: [&str; 4] = ["a.A#one", "a.A#two", "a.B#one", "a.B#two"];

    #[test]
    fn a_pattern_picks_the_failed_tests_or_else_all_that_it_matches() {
        let suite = suite(&IDS);
        let picked = |tests: &str| {
            let wanted = build::named_units(Some(tests), &suite).unwrap().unwrap();
            without_a_failure(tests, &suite, &wanted, &[UnitId(0)].into()).iter().map(|unit| unit.0).collect_vec()
        };
        assert_eq!((picked("A"), picked("A#two"), picked("A,B#two")), (vec![], vec![1], vec![3]));
    }

    #[test]
    fn the_outermost_test_in_a_trace_is_the_one_that_failed() {
        let suite = suite(&IDS);
        let names = Names::of(&Execution::default(), &suite);
        let found = |frames: &[&str]| {
            let text = frames.iter().map(|frame| format!("at {frame}(X.java:1)\n")).join("");
            let inherits = |class: &str, other: &str| class == other || other == "a.Base";
            behind(&StackTrace::all_in(&text)[0], &suite, &names, inherits).iter().map(|unit| unit.0).collect_vec()
        };
        assert_eq!(found(&["a.A.one", "a.B.two", "org.junit.Runner.run"]), [3]);
        assert_eq!(found(&["a.A.lambda$two$0"]), [1]);
        assert_eq!(found(&["a.Base.one"]), [0, 2]);
        assert_eq!(found(&["a.B$1.run"]), [2]);
        assert!(found(&["a.Other.one"]).is_empty());
    }
}
