//! Narrows a perturbation down to the lines that break each test.
//!
//! The lines are dealt into a few hands, so that each test's lines lie in different hands as far as they can. One JVM
//! perturbs one hand and runs all the tests. The number of JVMs thus grows with the logarithm of the lines that one
//! test touches, and not with the number of tests or causes.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use flaky_core::run::{Failure, Test};
use itertools::Itertools;

use super::evidence::screen;
use super::{CHECKING, Plan, Stage, Touch, Tracing};

const MAX_HANDS: usize = 4;
/// Where no line breaks a test by itself, this many of those it touched last are named together.
const MAX_JOINT: usize = 3;

pub struct Suspect<'a> {
    pub test: &'a Test,
    /// Where given, another failure than this one does not count.
    pub failure: Option<&'a Failure>,
    /// All that it touched while it failed.
    pub touches: &'a [Touch],
}

/// For each suspect, every line that is enough to break it.
pub fn blame(stage: &mut dyn Stage, plan: &Plan, suspects: &[Suspect]) -> Result<Vec<Vec<Touch>>> {
    let mut blamed: Vec<Vec<Touch>> = vec![Vec::new(); suspects.len()];
    let mut open: Vec<Vec<&Touch>> =
        suspects.iter().map(|suspect| suspect.touches.iter().unique_by(|touch| &touch.site).collect()).collect();
    let mut hands_wanted = MAX_HANDS;
    while open.iter().any(|touches| !touches.is_empty()) {
        let kept_apart = open.iter().zip(&blamed).map(|(open, blamed)| open.iter().copied().chain(blamed).collect());
        let hands = deal(&open, &kept_apart.collect_vec(), hands_wanted);
        let plans: Vec<Plan> =
            hands.iter().map(|hand| Plan { sites: hand.clone(), ..plan.traced(Tracing::Stacks) }).collect();
        let tests = suspects.iter().zip(&open).filter(|(_, open)| !open.is_empty());
        let tests: Vec<Test> = tests.map(|(suspect, _)| suspect.test.clone()).collect();
        let shown = screen(stage, CHECKING, &tests, &plans)?;

        let before: usize = open.iter().map(Vec::len).sum();
        for (suspect, open, blamed) in itertools::izip!(suspects, &mut open, &mut blamed) {
            let with_stacks = |touch: &Touch| {
                let covering = shown.iter().find(|shown| shown.plan.sites.contains(&touch.site));
                let again =
                    covering.and_then(|shown| shown.touches_of(suspect.test).iter().find(|t| t.site == touch.site));
                again.unwrap_or(touch).clone()
            };
            let candidates = std::mem::take(open);
            for shown in
                shown.iter().filter(|shown| suspect.is_broken(shown.sample.failure(suspect.test).map(|f| &**f)))
            {
                let in_hand = |touch: &Touch| shown.plan.sites.contains(&touch.site);
                // A line that is blamed already may be in this hand for another test's sake.
                let is_clouded = blamed.iter().any(in_hand);
                match candidates.iter().filter(|touch| in_hand(touch)).collect_vec().as_slice() {
                    [only] if !is_clouded => blamed.push(with_stacks(only)),
                    several => open.extend(several.iter().copied()),
                }
            }
            if open.is_empty() && blamed.is_empty() && (2..=MAX_JOINT).contains(&candidates.len()) {
                blamed.extend(candidates.iter().map(|touch| with_stacks(touch)));
            }
        }
        // A test that every hand breaks gains nothing from the same deal again.
        if open.iter().map(Vec::len).sum::<usize>() == before {
            hands_wanted *= 2;
        }
    }
    Ok(blamed)
}

impl Suspect<'_> {
    fn is_broken(&self, failure: Option<&Failure>) -> bool {
        failure.is_some_and(|failure| self.failure.is_none_or(|known| known.signature() == failure.signature()))
    }
}

/// Gives each open line the first hand that holds the fewest of the lines which share a test with it.
fn deal(open: &[Vec<&Touch>], tests: &[Vec<&Touch>], hands: usize) -> Vec<BTreeSet<String>> {
    let mut dealt: HashMap<&str, usize> = HashMap::new();
    for site in open.iter().flatten().map(|touch| touch.site.as_str()).unique() {
        let sharing = tests.iter().filter(|touches| touches.iter().any(|touch| touch.site == site));
        let taken = sharing.flatten().filter_map(|touch| dealt.get(touch.site.as_str()).copied()).counts();
        let hand = (0..hands).min_by_key(|hand| taken.get(hand).copied().unwrap_or_default());
        dealt.insert(site, hand.unwrap_or_default());
    }
    let hand = |number| dealt.iter().filter(move |(_, hand)| **hand == number).map(|(site, _)| site.to_string());
    (0..hands).map(|number| hand(number).collect::<BTreeSet<_>>()).filter(|hand| !hand.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use flaky_core::suite::UnitId;
    use proptest::prelude::*;

    use super::*;
    use crate::kinds::perturb::simulation::{Simulation, covers, site};

    /// Each test is given as the lines it touches and whether each is enough to break it.
    fn lines_blamed(tests: Vec<Vec<(usize, bool)>>) -> (Vec<BTreeSet<String>>, usize) {
        let touches: Vec<Vec<Touch>> = tests
            .iter()
            .map(|lines| lines.iter().map(|(line, _)| Touch::at("collection", &site(*line))).collect())
            .collect();
        let ids: Vec<Test> = (0..tests.len() as u32).map(|unit| UnitId(unit).into()).collect();
        let mut stage = Simulation::new(tests.len(), 1, move |act| {
            tests[act.unit].iter().any(|(line, breaks)| *breaks && covers(act.plan, *line))
        });
        let suspects =
            ids.iter().zip(&touches).map(|(test, touches)| Suspect { test, failure: None, touches }).collect_vec();
        let blamed = blame(&mut stage, &Plan::default(), &suspects).unwrap();
        (blamed.iter().map(|touches| touches.iter().map(|touch| touch.site.clone()).collect()).collect(), stage.jvms)
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn exactly_the_lines_that_break_a_test_are_blamed(
            tests in prop::collection::vec(prop::collection::btree_map(0..40usize, prop::bool::weighted(0.2), 1..20), 1..12)
        ) {
            let tests: Vec<Vec<_>> = tests.into_iter().map(Vec::from_iter).map(|mut lines| { lines[0].1 = true; lines }).collect();
            let guilty = tests.iter().map(|lines| lines.iter().filter(|line| line.1).map(|line| site(line.0)).collect());
            prop_assert_eq!(lines_blamed(tests.clone()).0, guilty.collect::<Vec<BTreeSet<_>>>());
        }
    }

    #[test]
    fn many_tests_with_a_cause_each_share_the_jvms() {
        let tests = (0..200).map(|test| vec![(1000, false), (2 * test, true), (2 * test + 1, false)]).collect();
        assert_eq!(lines_blamed(tests).1, 3);
    }

    #[test]
    fn a_line_that_is_touched_twice_is_blamed_once() {
        assert_eq!(lines_blamed(vec![vec![(1, true), (1, true)]]).0, [BTreeSet::from([site(1)])]);
    }

    #[test]
    fn no_line_is_blamed_for_a_failure_that_it_does_not_bring_back() {
        assert_eq!(lines_blamed(vec![vec![(1, false)]]).0, [BTreeSet::new()]);
    }
}
