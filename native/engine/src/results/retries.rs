//! Gradle repeats the element of a test that it retries, and gives different tests one name.

use std::collections::HashMap;

use once_cell::sync::Lazy;
use regex::Regex;

use super::names::letters;
use super::{Case, Status};

/// `total`, `total[a label]` or `adds all up(int)`.
static NAME_OF_A_METHOD: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"^[\w$]+(?:\[.*\])?$|^[^\[(]*[^\[( ]\(.*\)$").expect("a valid pattern"));

/// Only a failure is retried. `methods_called` counts the methods that declare the name of a case as their display name.
pub fn join(attempts: Vec<Case>, methods_called: impl Fn(&Case) -> usize) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut failed: HashMap<(String, String), usize> = HashMap::new();
    for attempt in attempts {
        let key = (attempt.class.clone(), attempt.name.clone());
        let is_one_test = |place: &&usize| match methods_called(&attempt) {
            0 => is_named_after_its_method(&cases[**place]),
            methods => methods == 1,
        };
        let Some(&place) = failed.get(&key).filter(is_one_test) else {
            if attempt.status == Status::Failed {
                failed.insert(key, cases.len());
            }
            cases.push(attempt);
            continue;
        };
        let case = &mut cases[place];
        case.failures.extend(attempt.failures);
        if matches!(attempt.status, Status::Passed | Status::PassedOnRerun) {
            case.status = Status::PassedOnRerun;
            case.duration = attempt.duration;
        }
    }
    cases
}

/// Other names, such as `[1] 7` or those of dynamic tests, may be shared by different methods.
fn is_named_after_its_method(case: &Case) -> bool {
    let mut methods = case.failures.iter().filter_map(|failure| failure.method.as_deref());
    NAME_OF_A_METHOD.is_match(&case.name) || methods.any(|method| letters(&case.name).starts_with(&letters(method)))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::report;
    use super::*;

    const RETRIED: [Status; 2] = [Status::PassedOnRerun, Status::Passed];
    const APART: [Status; 3] = [Status::Failed, Status::Passed, Status::Passed];

    fn joined(name: &str, failed_in: &str, methods_called: usize) -> Vec<Status> {
        let mut attempts = report("a.T", &[&format!("{name}!"), "other()", name]).cases;
        attempts[0].failures[0].method = Some(failed_in.into());
        join(attempts, |_| methods_called).iter().map(|case| case.status).collect()
    }

    #[test]
    fn a_name_that_stands_for_one_method_is_a_retry() {
        for name in ["total", "total()", "total[a b]", "adds all up(int)"] {
            assert_eq!(joined(name, "setUp", 0), RETRIED, "{name}");
        }
        assert_eq!(joined("is empty", "is_empty", 0), RETRIED);
        assert_eq!(joined("adds up", "total", 1), RETRIED);
    }

    #[test]
    fn namesakes_stay_apart() {
        for name in ["[1] 7", "[1] f(x)", "repetition 1 of 2", "a dynamic test (slow)"] {
            assert_eq!(joined(name, "total", 0), APART, "{name}");
        }
        assert_eq!(joined("works", "total", 2), APART);
    }
}
