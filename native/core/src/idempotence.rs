//! Finds tests that pass once, and fail when run again in the same JVM.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use crate::run::{Failure, Halt, Lab, Mode, Sample, Test};
use crate::search::CONFIRMATIONS;
use crate::state::{Harmless, Leaks, Named, Readers, left_behind, name_state};
use crate::suite::{Order, Suite, UnitId};

/// Running one test twice can break the next, which then gets another turn in a fresh JVM.
const ROUNDS: usize = 4;

#[derive(Clone, Debug)]
pub struct Spoiler {
    pub test: Test,
    pub failure: Arc<Failure>,
    /// The test with what it needs, twice.
    pub order: Order,
    /// The run in which it was confirmed.
    pub confirmed_in: Arc<Order>,
    pub state: Vec<Named>,
}

/// Adds to `found` as it confirms, so that a halt loses nothing.
pub fn search(
    lab: &mut Lab,
    units: &[UnitId],
    baseline: &Sample,
    readers: &dyn Readers,
    found: &mut Vec<Spoiler>,
) -> Result<(), Halt> {
    let suite = Arc::clone(&lab.suite);
    let failing_anyway: HashSet<UnitId> = baseline.failures().map(|(test, _)| test.unit).collect();
    let mut pending = units.to_vec();
    for _ in 0..ROUNDS {
        if pending.is_empty() {
            break;
        }
        let order = twice(&suite, &pending);
        lab.executor.announce("Running each test twice", order.len());
        let sample = lab.run(Mode::Probed, order)?;
        let mut candidates = second_failures(&sample);
        let spoilt = candidates.keys().map(|test| test.unit).unique().collect_vec();
        let confirmed_in = Arc::new(twice(&suite, &spoilt));
        if !candidates.is_empty() {
            lab.executor.announce("Confirming the tests that fail the second time", CONFIRMATIONS * confirmed_in.len());
        }
        // Each run has one pass and one failure, so a coin toss gets through once in a thousand.
        let mut failures: Option<BTreeMap<Test, Arc<Failure>>> = None;
        for _ in 0..CONFIRMATIONS {
            if candidates.is_empty() {
                break;
            }
            let faithful = lab.run(Mode::Faithful, confirmed_in.to_vec())?;
            let again = second_failures(&faithful).into_iter();
            let again: BTreeMap<_, _> = again
                .filter_map(|(test, step)| Some((test, faithful.steps[step].outcome.failure()?.clone())))
                .collect();
            let first = failures.get_or_insert_with(|| again.clone());
            candidates.retain(|test, _| {
                again.get(test).is_some_and(|failure| failure.signature() == first[test].signature())
            });
        }
        let mut leaks = Leaks::default();
        leaks.learn(&suite, &sample);
        for (test, step) in &candidates {
            let left = left_behind(&sample, &[test.unit], *step);
            found.push(Spoiler {
                test: test.clone(),
                failure: failures.as_ref().map(|failures| failures[test].clone()).unwrap_or_default(),
                order: suite.legal(&[test.unit]).repeat(2),
                confirmed_in: confirmed_in.clone(),
                state: name_state(&left, &[test.unit], &Harmless::default(), &leaks, readers),
            });
        }
        let done: HashSet<UnitId> = found.iter().map(|spoiler| spoiler.test.unit).collect();
        let unsettled = sample.failures().map(|(test, _)| test.unit).unique();
        let next = unsettled.filter(|unit| !done.contains(unit) && !failing_anyway.contains(unit)).collect_vec();
        if next.len() == pending.len() {
            break;
        }
        pending = next;
    }
    Ok(())
}

/// Each test directly after itself. Tests that need each other are repeated together.
fn twice(suite: &Suite, units: &[UnitId]) -> Order {
    let order = suite.legal(units);
    let parts = suite.by_class(&order).flat_map(|class| suite.independent_parts(class));
    parts.flat_map(|part| suite.legal(&part).repeat(2)).collect()
}

/// The tests that passed and then failed, each with the step of that failure.
fn second_failures(sample: &Sample) -> BTreeMap<Test, usize> {
    let mut passed_first: HashMap<&Test, bool> = HashMap::new();
    let mut spoilt = BTreeMap::new();
    for (index, step) in sample.steps.iter().enumerate() {
        if *passed_first.entry(&step.test).or_insert(step.outcome.passed()) && step.outcome.failure().is_some() {
            spoilt.entry(step.test.clone()).or_insert(index);
        }
    }
    spoilt
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simulation::{Act, World};

    #[test]
    fn a_test_that_another_spoils_gets_a_turn_without_it() {
        let mut world = World::new(2, 2, 1);
        let first = world.plant_at(UnitId(0), &[Act::Expect(0, 0), Act::Set(0, 1)]);
        let second = world.plant_at(UnitId(2), &[Act::Expect(0, 0), Act::Expect(1, 0), Act::Set(1, 1)]);
        let (mut lab, mut found) = (world.lab(), Vec::new());
        let baseline = lab.run(Mode::Probed, vec![second, first]).unwrap();
        search(&mut lab, &world.suite.build_order(), &baseline, &world, &mut found).unwrap();
        assert_eq!(found.iter().map(|spoiler| spoiler.test.unit).collect_vec(), [first, second]);
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn finds_tests_that_spoil_their_own_state_and_no_others(seed in 0..1000u64) {
            let mut world = World::new(6, 5, seed);
            let spoilers = [world.plant(&[Act::Expect(0, 0), Act::Set(0, 1)]), world.plant(&[Act::Expect(1, 0), Act::Set(1, 1)])];
            world.plant(&[Act::Toss(50)]);
            world.plant(&[Act::Toss(100)]);
            let mut lab = world.lab();
            let baseline = lab.run(Mode::Probed, lab.suite.build_order()).unwrap();
            let mut found = Vec::new();
            search(&mut lab, &world.suite.build_order(), &baseline, &world, &mut found).unwrap();

            let named = |spoiler: &Spoiler| (spoiler.test.unit, spoiler.state[0].state.to_string());
            let expected = [(spoilers[0], "s0".to_owned()), (spoilers[1], "s1".to_owned())];
            prop_assert_eq!(found.iter().map(named).sorted().collect_vec(), expected.into_iter().sorted().collect_vec());
        }
    }
}
