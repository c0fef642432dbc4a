//! Tells chance from everything else, by comparing runs that were the same up to a test.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{FailureKind, Mode, Sample, Test};

/// The tests that passed in one of `samples` and failed in another, with the same settings, and behind the same tests
/// with the same outcomes. So a test that only trips over another's failure is not among them.
/// Each comes with the run that has the least before such a failure.
pub fn ended_both_ways<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> BTreeMap<&'a Test, &'a Sample> {
    // What happens beside another JVM may be our own doing.
    let samples: Vec<_> = samples.into_iter().filter(|sample| !sample.had_company()).collect();
    let failed: HashSet<&Test> = samples.iter().flat_map(|sample| sample.failures().map(|(test, _)| test)).collect();
    let (mut passes, mut failures) = (HashSet::new(), Vec::new());
    for sample in samples {
        let mut so_far = DefaultHasher::new();
        let (setup, mode) = (&sample.trial.setup, sample.trial.mode);
        (mode, &setup.disturbance, &setup.classes).hash(&mut so_far);
        for (index, step) in sample.steps.iter().enumerate() {
            step.test.hash(&mut so_far);
            match step.outcome.failure() {
                // A quick JVM has other flags and less time than the build's.
                Some(failure) if failure.kind != FailureKind::Thrown && mode != Mode::Faithful => {}
                Some(_) => failures.push((so_far.finish(), index, sample)),
                None if step.outcome.passed() && failed.contains(&step.test) => _ = passes.insert(so_far.finish()),
                None => {}
            }
            std::mem::discriminant(&step.outcome).hash(&mut so_far);
        }
    }
    failures.retain(|(history, ..)| passes.contains(history));
    failures.sort_by_key(|(_, index, _)| std::cmp::Reverse(*index));
    failures.into_iter().map(|(_, index, sample)| (&sample.steps[index].test, sample)).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::run::{Failure, Outcome, Step, Trial};
    use crate::suite::UnitId;

    /// A letter is a test, in capitals if it failed.
    fn run(mode: Mode, tests: &str) -> Sample {
        let step = |letter: char| Step {
            test: UnitId(letter.to_ascii_lowercase().into()).into(),
            outcome: if letter.is_lowercase() { Outcome::Passed } else { Outcome::Failed(Arc::default()) },
            micros: 0,
        };
        Sample { steps: tests.chars().map(step).collect(), ..Sample::new(Trial { mode, ..Trial::default() }) }
    }

    fn found(samples: &[Sample]) -> String {
        ended_both_ways(samples).keys().filter_map(|test| char::from_u32(test.unit.0)).collect()
    }

    #[test]
    fn all_that_came_before_must_be_the_same() {
        let of = |runs: &[&str]| found(&runs.iter().map(|tests| run(Mode::Fast, tests)).collect::<Vec<_>>());
        assert_eq!(of(&["abc", "aB"]), "b");
        assert_eq!(of(&["ab", "B", "cB"]), "");
        assert_eq!(of(&["ab", "AB"]), "a");
        assert_eq!(of(&["ab", "AB", "Ab"]), "ab");
    }

    #[test]
    fn the_settings_must_be_the_same_and_the_failure_not_our_own_doing() {
        assert_eq!(found(&[run(Mode::Fast, "a"), run(Mode::Probed, "A")]), "");
        assert_eq!(found(&[run(Mode::Fast, "a"), Sample { overlapped: true, ..run(Mode::Fast, "A") }]), "");
        for (mode, expected) in [(Mode::Fast, ""), (Mode::Faithful, "a")] {
            let mut stopped = run(mode, "A");
            stopped.steps[0].outcome =
                Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into());
            assert_eq!(found(&[run(mode, "a"), stopped]), expected);
        }
    }
}
