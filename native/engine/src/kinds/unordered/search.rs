//! Finds the tests that fail under one allowed order and pass under another.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Mode, Sample, Test};
use flaky_core::suite::Order;
use itertools::Itertools;

use crate::kinds::perturb::blame::{Suspect, blame};
use crate::kinds::perturb::evidence::{Isolated, confirm, isolate, screen};
use crate::kinds::perturb::{CHECKING, Haul, Plan, Shown, Stage, Tracing, seed_for};

const ORDER: &str = "order";
/// A shuffle that broke a test among others may not do so again with fewer of them, so it gets some more.
const SECOND_CHANCES: usize = 4;

/// The JDK's own order, but through the hooks, so that a failure of their making is never blamed on the order.
fn kept() -> Plan {
    Plan::of([(ORDER, "kept")])
}

/// The reverse comes first, as it swaps every pair. Shuffles also set two equal collections apart.
pub fn plans(seed: u64, purpose: &str, count: usize) -> Vec<Plan> {
    let shuffled = (1..count).map(|round| Plan::of([(ORDER, seed_for(seed, purpose, round).as_str())]));
    std::iter::once(Plan::of([(ORDER, "reversed")])).chain(shuffled).collect()
}

pub fn search(
    stage: &mut dyn Stage,
    units: &Order,
    baseline: &Arc<Sample>,
    plans: &[Plan],
    seed: u64,
    haul: &mut Haul,
) -> Result<()> {
    let trials = plans.iter().map(|plan| plan.trial(Mode::Fast, units)).collect();
    let mut sweep = vec![Shown { plan: kept(), sample: Arc::clone(baseline), touches: Default::default() }];
    sweep.extend(stage.play("Reordering what the JDK leaves unordered", trials)?);
    let failed = sweep.iter().flat_map(|shown| shown.sample.failures()).map(|(test, _)| test.clone());
    let suspects = contrasts(&failed.unique().collect_vec(), &sweep);
    haul.suspects.extend(suspects.values().flatten().cloned());
    convict(stage, suspects, haul)?;

    let is_convicted = |test: &&Test| haul.convictions.iter().any(|conviction| conviction.test == **test);
    let left = haul.suspects.iter().filter(|test| !is_convicted(test)).cloned().collect_vec();
    let fresh = self::plans(seed, "again", SECOND_CHANCES + 1).split_off(1);
    let again = screen(stage, CHECKING, &left, &[&[kept()], plans, &fresh].concat())?;
    convict(stage, contrasts(&left, &again), haul)
}

/// Groups the tests by the first plan under which they failed and the first under which they passed.
fn contrasts(tests: &[Test], runs: &[Shown]) -> BTreeMap<(Plan, Plan), Vec<Test>> {
    let mut groups: BTreeMap<_, Vec<Test>> = BTreeMap::new();
    for test in tests {
        let failing = runs.iter().find(|shown| shown.sample.failure(test).is_some());
        let passing = runs.iter().find(|shown| shown.sample.passed(test));
        if let Some((failing, passing)) = failing.zip(passing) {
            groups.entry((failing.plan.clone(), passing.plan.clone())).or_default().push(test.clone());
        }
    }
    groups
}

fn convict(stage: &mut dyn Stage, groups: BTreeMap<(Plan, Plan), Vec<Test>>, haul: &mut Haul) -> Result<()> {
    for ((failing, passing), tests) in groups {
        let mut isolated = isolate(stage, &tests, &failing.traced(Tracing::Sites))?;
        isolate_untouched(stage, &mut isolated, &failing)?;
        let first = haul.convictions.len();
        haul.convictions.extend(confirm(stage, &isolated, &failing, &passing)?);

        let convictions = &mut haul.convictions[first..];
        isolated.retain(|suspect| convictions.iter().any(|conviction| conviction.test == suspect.test));
        let suspects = isolated.iter().map(|it| Suspect { test: &it.test, failure: None, touches: &it.touches });
        let blamed = blame(stage, &failing.with("others", passing.get(ORDER)), &suspects.collect_vec())?;
        convictions.iter_mut().zip(blamed).for_each(|(conviction, touches)| conviction.touches = touches);
    }
    Ok(())
}

/// A test that touched nothing has read what another class built and cached, or tripped over what it left behind.
/// In a JVM of its own it builds the thing itself, or passes.
fn isolate_untouched(stage: &mut dyn Stage, isolated: &mut Vec<Isolated>, failing: &Plan) -> Result<()> {
    let untouched = isolated.extract_if(.., |suspect| suspect.touches.is_empty()).collect_vec();
    for suspect in untouched.into_iter().filter(|suspect| suspect.proof.order.len() > 1) {
        let alone = isolate(stage, &[suspect.test], &failing.traced(Tracing::Sites))?;
        isolated.extend(alone.into_iter().filter(|suspect| !suspect.touches.is_empty()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::kinds::perturb::Touch;
    use crate::kinds::perturb::simulation::{Act, Simulation, convicted, covers, site};

    /// The order that a test sees at `line`.
    fn order_at(act: &mut Act, line: usize) -> String {
        act.touches.push(Touch::at("collection", &site(line)));
        let order = act.plan.get(if covers(act.plan, line) { ORDER } else { "others" });
        if order.is_empty() { "kept" } else { order }.to_owned()
    }

    fn hunt(mut stage: Simulation) -> (Haul, usize) {
        let (baseline, units, mut haul) = (stage.baseline(), stage.suite().build_order(), Haul::default());
        search(&mut stage, &units, &baseline, &plans(7, "sweep", 3), 7, &mut haul).unwrap();
        (haul, stage.jvms)
    }

    #[test]
    fn tests_that_expect_an_order_are_convicted_with_their_lines() {
        let (haul, _) = hunt(Simulation::new(3, 2, |act| {
            let (shared, own) = (order_at(act, 1), order_at(act, 10 + act.unit));
            match act.unit {
                0 => own != "kept",
                3 => shared != "kept",
                4 => own != "reversed",
                _ => false,
            }
        }));
        assert_eq!(convicted(&haul), [(0, vec![10]), (3, vec![1]), (4, vec![14])]);
    }

    #[test]
    fn a_test_that_trips_over_another_ones_failure_is_not_convicted() {
        for (classes, methods) in [(1, 3), (3, 1)] {
            let (haul, _) = hunt(Simulation::new(classes, methods, move |act| match act.unit {
                1 if methods == 1 => act.earlier.iter().any(|(_, failed)| *failed),
                1 => !order_at(act, 1).is_empty() && act.earlier.iter().any(|(_, failed)| *failed),
                _ => order_at(act, 1) != "kept",
            }));
            assert_eq!(convicted(&haul), [(0, vec![1]), (2, vec![1])]);
        }
    }

    #[test]
    fn failing_and_brittle_tests_and_those_that_the_hooks_upset_are_not_convicted() {
        let (haul, _) = hunt(Simulation::new(4, 1, |act| {
            let order = order_at(act, 1);
            match act.unit {
                1 => true,
                2 => order != "kept" || act.earlier.iter().all(|(unit, _)| *unit != 0),
                3 => !act.plan.settings.is_empty(),
                _ => false,
            }
        }));
        assert_eq!(convicted(&haul), []);
    }

    #[test]
    fn a_coin_toss_is_hardly_ever_convicted() {
        let convictions = (0..500).filter(|seed| {
            let mut coin = StdRng::seed_from_u64(*seed);
            let (haul, _) = hunt(Simulation::new(1, 1, move |act| !order_at(act, 1).is_empty() && coin.random()));
            !haul.convictions.is_empty()
        });
        assert!(convictions.count() <= 1);
    }

    #[test]
    fn the_cost_does_not_grow_with_the_failing_tests() {
        let jvms = |classes| hunt(Simulation::new(classes, 2, |act| order_at(act, act.unit) != "kept")).1;
        assert_eq!(jvms(300), jvms(1));
    }
}
