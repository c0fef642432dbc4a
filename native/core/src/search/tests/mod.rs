mod causes;
mod disturbed;
mod effort;
mod every_kind;
mod inputs;
mod parallel;
mod proof;
mod threads;
mod verdicts;

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::Kind;
use crate::cause::{Exposure, Finding, Verdict};
use crate::plan::sweep;
use crate::run::{Mode, Purpose, Test, Trial};
use crate::simulation::Act::*;
use crate::simulation::{self, CONSTANT, HIDDEN, World};
use crate::state::Leaks;
use crate::suite::{Arrangement, Order, Suite, Unit, UnitId};
use crate::tuning::judge::ROUNDS;

fn watch(world: &World, order: Order) -> Arc<Sample> {
    world.scheduler().run(Trial::first(order)).unwrap()
}

fn search_from(world: &World, plan: &Plan, baseline: Arc<Sample>) -> (Findings, Option<Halt>) {
    search(&mut world.scheduler(), plan, world, baseline, &|_| {})
}

/// Also replays what is said of each test.
fn search_with(world: &World, plan: &Plan) -> (Findings, Option<Halt>) {
    let (found, halt) = search_from(world, plan, watch(world, world.suite.build_order()));
    for Finding { test, failing, passing, verdict, .. } in found.causes.iter().flat_map(|cause| &cause.findings) {
        let passing = passing.as_ref().unwrap();
        assert!(
            *verdict == Verdict::NonIdempotent
                || world.suite.is_legal(&failing.order) && world.suite.is_legal(&passing.order)
        );
        assert!(world.replay(failing).failure(test).is_some(), "{test:?} passes in {failing:?}");
        assert!(world.replay(passing).passed(test), "{test:?} fails in {passing:?}");
    }
    (found, halt)
}

fn culprits(cause: &Cause) -> Order {
    cause.culprits().iter().map(|test| test.unit).collect()
}

fn names(found: &Findings, unit: UnitId) -> bool {
    found.causes.iter().flat_map(|cause| &cause.findings).chain(&found.unblamed).any(|it| it.test.unit == unit)
}

/// The trials of the JVMs that were started for `purpose`.
fn trials(world: &World, purpose: Purpose) -> Vec<Arc<Trial>> {
    world.log.borrow().iter().map(|it| Arc::clone(&it.trial)).filter(|trial| trial.purpose == purpose).collect()
}

fn detect(world: &World, seed: u64) -> Findings {
    let (found, halt) = search_with(world, &Plan { seed, ..Plan::for_order() });
    assert_eq!(halt, None);
    found
}

/// Searches no further than the failures in the build's order and in `orders`.
fn given(orders: &[&[u32]]) -> Plan {
    let orders = orders.iter().map(|order| order.iter().copied().map(UnitId).collect()).collect();
    Plan { breadth: Breadth::Given, orders, ..Plan::for_order() }
}

type Blame = (BTreeSet<UnitId>, BTreeSet<UnitId>);

/// The culprits and the victims of each cause.
fn blame(found: &Findings) -> BTreeSet<Blame> {
    let of = |cause: &Cause| {
        (
            culprits(cause).into_iter().collect(),
            cause.findings.iter().map(|it| &it.test).map(|test| test.unit).collect(),
        )
    };
    found.causes.iter().map(of).collect()
}

fn cause(culprits: &[UnitId], victims: &[UnitId]) -> Blame {
    (culprits.iter().copied().collect(), victims.iter().copied().collect())
}

fn many(world: &mut World, count: usize, script: &[simulation::Act]) -> Order {
    (0..count).map(|_| world.plant(script)).collect()
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn a_culprit_and_all_its_victims_are_found_among_cleaners_and_coin_tosses(seed in 0..10_000u64) {
        let mut world = World::new(20, 8, seed);
        let culprit = world.plant(&[Set(0, 1)]);
        let victims = [many(&mut world, 12, &[Expect(0, 0)]), many(&mut world, 3, &[Expect(0, 0), Set(0, 0)])].concat();
        many(&mut world, 10, &[Set(0, 0)]);
        let tosses = many(&mut world, 2, &[Toss(50)]);
        let found = detect(&world, seed);
        prop_assert_eq!(blame(&found), [cause(&[culprit], &victims)].into());
        prop_assert_eq!(found.causes[0].state[0].state.to_string(), "s0");
        prop_assert!(found.unblamed.iter().all(|finding| tosses.contains(&finding.test.unit)));
    }

    #[test]
    fn chance_is_never_blamed_on_a_test(seed in 0..10_000u64, percent in 5..95u32) {
        let mut world = World::new(8, 6, seed);
        many(&mut world, 3, &[Toss(percent)]);
        many(&mut world, 3, &[Set(0, 1)]);
        prop_assert!(detect(&world, seed).causes.is_empty());
    }

    #[test]
    fn culprits_of_one_state_make_one_cause_and_another_may_hide_behind_it(seed in 0..10_000u64) {
        let mut world = World::new(12, 6, seed);
        let leakers = [1, 2, 3].map(|value| world.plant(&[Set(0, value)]));
        let other = world.plant(&[Set(1, 1)]);
        let both = world.plant(&[Expect(0, 0), Expect(1, 0)]);
        let victims = [many(&mut world, 5, &[Expect(0, 0)]), vec![both]].concat();
        prop_assert_eq!(blame(&detect(&world, seed)), [cause(&leakers, &victims), cause(&[other], &[both])].into());
    }

    #[test]
    fn culprits_that_break_each_other_are_victims_too(seed in 0..10_000u64) {
        let mut world = World::new(10, 6, seed);
        let leakers = [1, 2, 3, 4, 5, 6].map(|value| world.plant(&[Expect(0, 0), Set(0, value)]));
        let victims = [many(&mut world, 12, &[Expect(0, 0)]), leakers.to_vec()].concat();
        prop_assert_eq!(blame(&detect(&world, seed)), [cause(&leakers, &victims)].into());
        prop_assert!(world.jvms() < 90, "{}", every_kind::by_purpose(&world));
    }

    #[test]
    fn state_that_the_probe_cannot_see_is_found_by_the_sweep(seed in 0..10_000u64) {
        let mut world = World::new(30, 5, seed);
        let culprit = world.plant(&[Set(HIDDEN, 1)]);
        let victims = many(&mut world, 4, &[Expect(HIDDEN, 0)]);
        let found = detect(&world, seed);
        prop_assert_eq!(blame(&found), [cause(&[culprit], &victims)].into());
        prop_assert!(found.causes[0].naming.guessed.is_empty());
        prop_assert_eq!((found.causes[0].state[0].state.to_string(), found.causes[0].naming.proved), ("s100".into(), 1));
    }

    #[test]
    fn victims_of_a_slow_culprit_are_found_behind_cleaners_that_the_probe_cannot_see(seed in 0..10_000u64) {
        let mut world = World::new(30, 1, seed);
        let culprit = world.plant(&[Set(HIDDEN, 1), Sleep(200)]);
        let victims = many(&mut world, 10, &[Expect(HIDDEN, 0), Sleep(50)]);
        many(&mut world, 15, &[Set(HIDDEN, 0), Sleep(100)]);
        let plan = Plan { seed, breadth: Breadth::Given, orders: vec![vec![culprit, victims[0]]], ..Plan::for_order() };
        prop_assert_eq!(blame(&search_with(&world, &plan).0), [cause(&[culprit], &victims)].into());
    }

    #[test]
    fn a_test_that_only_loads_the_data_is_needed_but_not_blamed(seed in 0..10_000u64) {
        let mut world = World::new(30, 4, seed);
        let culprit = world.plant(&[Set(HIDDEN, 2)]);
        let victims = many(&mut world, 20, &[LoadOnce(HIDDEN, HIDDEN + 1), Expect(HIDDEN, 1)]);
        let found = detect(&world, seed);
        prop_assert_eq!(blame(&found), [cause(&[culprit], &victims)].into());
        prop_assert_eq!(found.causes[0].needs.len(), 1);
    }

    #[test]
    fn the_class_that_loads_the_data_can_be_a_victim_too(seed in 0..10_000u64) {
        let mut world = World::new(12, 3, seed);
        let script = [LoadOnce(HIDDEN, HIDDEN + 1), Expect(HIDDEN, 1)];
        let victims = (0..30).map(|index| world.plant_at(UnitId(index), &script)).collect_vec();
        let culprit = world.plant_at(UnitId(33), &[Set(HIDDEN, 2)]);
        let plan = Plan { seed, breadth: Breadth::Given, orders: vec![[0, 33, 9].map(UnitId).into()], ..Plan::for_order() };
        prop_assert_eq!(blame(&search_with(&world, &plan).0), [cause(&[culprit], &victims)].into());
    }

    #[test]
    fn two_tests_that_only_do_harm_together_are_both_culprits(seed in 0..10_000u64) {
        let mut world = World::new(10, 4, seed);
        let culprits = [world.plant_at(UnitId(5), &[Set(0, 1)]), world.plant_at(UnitId(22), &[Set(1, 1)])];
        let victim = world.plant_at(UnitId(13), &[ExpectEitherUnset(0, 1)]);
        prop_assert_eq!(blame(&detect(&world, seed)), [cause(&culprits, &[victim])].into());
    }

    #[test]
    fn brittle_tests_are_told_from_failing_ones(seed in 0..10_000u64) {
        let mut world = World::new(10, 5, seed);
        let setter = world.plant(&[Set(0, 1)]);
        let brittle = many(&mut world, 3, &[Expect(0, 1)]);
        let broken = world.plant(&[Toss(100)]);
        let found = detect(&world, seed);
        prop_assert_eq!(blame(&found), [cause(&[setter], &brittle)].into());
        prop_assert_eq!(found.causes[0].first().verdict, Verdict::Brittle);
        prop_assert_eq!(found.unblamed.iter().map(|finding| (finding.test.unit, finding.verdict)).collect_vec(), [(broken, Verdict::Failing)]);
    }

    #[test]
    fn steps_of_a_declared_order_may_need_each_other_but_not_harm_others(seed in 0..10_000u64) {
        let declared = |class| if class == 2 { Arrangement::Declared } else { Arrangement::Free };
        let mut world = World::of(simulation::suite(6, 4, declared), seed);
        world.plant_at(UnitId(8), &[Set(0, 1)]);
        let culprit = world.plant_at(UnitId(9), &[Expect(0, 1), Set(HIDDEN, 1)]);
        world.plant_at(UnitId(10), &[Expect(0, 1), Expect(HIDDEN, 1)]);
        let victim = world.plant_at(UnitId(1), &[Expect(HIDDEN, 0)]);
        let found = detect(&world, seed);
        prop_assert_eq!(blame(&found), [cause(&[culprit], &[victim])].into());
        prop_assert!(found.unblamed.is_empty());
    }

    #[test]
    fn a_spent_budget_leaves_only_true_findings(seed in 0..10_000u64, most_jvms in 1..60usize) {
        let mut world = World::new(8, 6, seed);
        world.most_jvms = most_jvms;
        let culprit = world.plant(&[Set(0, 1)]);
        let victims = many(&mut world, 5, &[Expect(0, 0)]);
        world.plant(&[Toss(50)]);
        let (found, _) = search_with(&world, &Plan { seed, ..Plan::for_order() });
        for (culprits, hit) in blame(&found) {
            prop_assert!(culprits.iter().eq([&culprit]) && hit.iter().all(|unit| victims.contains(unit)));
        }
    }

    #[test]
    fn a_focus_keeps_what_involves_it(seed in 0..10_000u64) {
        let mut world = World::new(12, 5, seed);
        let culprits = [0, 1, 2].map(|cell| world.plant(&[Set(cell, 1)]));
        let victims = [0, 1, 2].map(|cell| many(&mut world, 3, &[Expect(cell, 0)]));
        let plan = Plan { seed, focus: Some([culprits[0], victims[1][0]].into()), ..Plan::for_order() };
        let expected = [cause(&culprits[..1], &victims[0]), cause(&culprits[1..2], &victims[1][..1])];
        prop_assert_eq!(blame(&search_with(&world, &plan).0), expected.into());
    }

    #[test]
    fn a_new_culprit_is_found_though_only_it_has_run(seed in 0..10_000u64) {
        let mut world = World::new(12, 5, seed);
        let culprit = world.plant(&[Set(0, 1)]);
        let victims = many(&mut world, 3, &[Expect(0, 0)]);
        let baseline = watch(&world, vec![culprit]);
        let plan = Plan { seed, breadth: Breadth::Aimed, focus: Some([culprit].into()), ..Plan::for_order() };
        prop_assert_eq!(blame(&search_from(&world, &plan, baseline).0), [cause(&[culprit], &victims)].into());
    }

    #[test]
    fn shards_together_find_what_one_search_does(seed in 0..10_000u64) {
        let mut world = World::new(12, 5, seed);
        for cell in [0, 1, HIDDEN] {
            world.plant(&[Set(cell, 1)]);
            many(&mut world, 2, &[Expect(cell, 0)]);
        }
        let of_shard = |index| blame(&search_with(&world, &Plan { seed, shard: Shard { index, count: 4 }, ..Plan::for_order() }).0);
        prop_assert_eq!((1..=4).flat_map(of_shard).collect::<BTreeSet<_>>(), blame(&detect(&world, seed)));
    }

    #[test]
    fn shuffles_do_not_depend_on_the_builds_order(seed in 0..10_000u64) {
        let suite = simulation::suite(7, 3, |_| Arrangement::Free);
        let groups = (0..8).map(|group| suite.group(crate::suite::GroupId(group)).clone()).collect();
        let mirrored = Suite::new(groups, suite.units().iter().rev().cloned().collect::<Vec<Unit>>());
        let ids = |suite: &Suite| sweep::shuffles(suite, &suite.build_order(), seed).iter().map(|order| suite.ids(order)).collect_vec();
        prop_assert_eq!(ids(&suite), ids(&mirrored));
    }
}

#[test]
fn a_culprit_that_its_own_class_cleans_up_after_is_found_in_ten_thousand_tests() {
    for seed in 0..2 {
        let mut world = World::new(500, 20, seed);
        let culprit = world.plant_at(UnitId(4005), &[Set(0, 1)]);
        for index in (4000..4020).filter(|index| *index != 4005) {
            world.plant_at(UnitId(index), &[Set(0, 0)]);
        }
        let victim = world.plant(&[Expect(0, 0)]);
        assert_eq!(blame(&detect(&world, seed)), [cause(&[culprit], &[victim])].into());
        assert!(world.executions.get() < 100_000, "{}", world.executions.get());
    }
}

#[test]
fn a_culprit_that_takes_longer_than_the_rest_of_the_suite_is_repeated_behind_a_cleaner() {
    for (seed, first_victim) in (0..8).cartesian_product([1, 3]) {
        let mut world = World::new(8, 2, seed);
        let culprit = world.plant_at(UnitId(0), &[Set(HIDDEN, 1), Sleep(60_000)]);
        let victims = [first_victim, 4, 6, 8, 10].map(|index| world.plant_at(UnitId(index), &[Expect(HIDDEN, 0)]));
        world.plant_at(UnitId(12), &[Set(HIDDEN, 0)]);
        let baseline = watch(&world, [4, 6, 8, 10, 0, first_victim].map(UnitId).into());
        let found = search_from(&world, &Plan { seed, breadth: Breadth::Given, ..Plan::for_order() }, baseline).0;
        // A classmate alone does not show that the harm outlives the class.
        if first_victim != 1 || found.causes[0].findings.len() > 1 {
            assert_eq!(blame(&found), [cause(&[culprit], &victims)].into(), "seed {seed}");
        }
    }
}

#[test]
fn a_victim_of_a_broken_test_is_told_from_many_other_broken_ones() {
    let mut world = World::new(14, 1, 1);
    (0..12).for_each(|index| _ = world.plant_at(UnitId(index), &[Toss(100)]));
    let culprit = world.plant_at(UnitId(12), &[Toss(100), Set(HIDDEN, 1)]);
    let victim = world.plant_at(UnitId(13), &[Expect(HIDDEN, 0)]);
    let (found, _) = search_with(&world, &Plan { breadth: Breadth::Given, ..Plan::for_order() });
    assert_eq!((blame(&found), found.unblamed.len()), ([cause(&[culprit], &[victim])].into(), 13));
}

#[test]
fn a_test_with_a_record_is_also_tried_by_itself() {
    let mut world = World::new(10, 4, 1);
    (0..40).for_each(|index| _ = world.plant_at(UnitId(index), &[Set(HIDDEN, 1)]));
    let brittle = world.plant_at(UnitId(21), &[Expect(HIDDEN, 1)]);
    let found = |suspects| search_with(&world, &Plan { breadth: Breadth::Aimed, suspects, ..Plan::for_order() }).0;
    assert!(!names(&found(vec![]), brittle) && names(&found(vec![brittle]), brittle));
}

#[test]
fn the_cost_grows_with_causes_and_not_with_victims() {
    let jvms = [2, 300].map(|victims| {
        let mut world = World::new(50, 10, 1);
        world.plant(&[Set(0, 1)]);
        many(&mut world, victims, &[Expect(0, 0)]);
        assert_eq!(detect(&world, 1).causes[0].findings.len(), victims);
        world.jvms()
    });
    assert!(jvms[1] <= jvms[0] + 8, "{jvms:?}");
}

#[test]
fn victims_that_also_write_the_state_are_not_lost() {
    let mut world = World::new(20, 6, 1);
    world.plant(&[Set(0, 1)]);
    (2..18).for_each(|value| _ = world.plant(&[ExpectOtherThan(0, 1), Set(0, value)]));
    many(&mut world, 3, &[ExpectOtherThan(0, 1)]);
    assert_eq!(detect(&world, 1).causes[0].findings.len(), 19);
}

#[test]
fn a_later_culprit_that_does_more_harm_has_all_its_victims_found() {
    let mut world = World::new(12, 1, 1);
    let mild = world.plant_at(UnitId(0), &[Set(0, 1)]);
    let severe = world.plant_at(UnitId(1), &[Set(0, 2)]);
    let of_both = world.plant_at(UnitId(2), &[Expect(0, 0)]);
    let of_severe = [3, 4, 5, 6].map(|index| world.plant_at(UnitId(index), &[ExpectOtherThan(0, 2)]));
    // Only half of the severe one's victims ever follow it.
    let baseline = watch(&world, [5, 6, 3, 4, 0, 2, 1].map(UnitId).into());
    let orders = vec![[2, 7, 8, 9, 10, 11, 1, 3, 4].map(UnitId).into()];
    let plan = Plan { breadth: Breadth::Given, orders, ..Plan::for_order() };
    let found = search_from(&world, &plan, baseline).0;
    assert_eq!(blame(&found), [cause(&[mild, severe], &[&[of_both], &of_severe[..]].concat())].into());
}

#[test]
fn culprits_in_many_classes_are_named_even_where_most_tests_write_the_state() {
    let mut world = World::new(10, 4, 1);
    (0..36).for_each(|index| _ = world.plant_at(UnitId(index), &[Set(0, index as u8 + 1)]));
    world.plant(&[Expect(0, 0)]);
    let found = detect(&world, 1);
    let classes = found.causes.iter().flat_map(culprits).map(|unit| world.suite.class_of(unit)).unique();
    assert_eq!(classes.count(), 9);
}

#[test]
fn a_thorough_search_finds_a_hidden_pair_that_every_other_class_cleans() {
    let mut world = World::new(12, 1, 1);
    for index in 0..12 {
        world.plant_at(UnitId(index), &[Set(HIDDEN, 0)]);
    }
    let (culprit, victim) =
        (world.plant_at(UnitId(3), &[Set(HIDDEN, 1)]), world.plant_at(UnitId(8), &[Expect(HIDDEN, 0)]));
    for seed in 0..8 {
        let (found, _) = search_with(&world, &Plan { seed, breadth: Breadth::Thorough, ..Plan::for_order() });
        assert_eq!(blame(&found), [cause(&[culprit], &[victim])].into());
    }
}

#[test]
fn failures_of_our_own_making_accuse_nobody() {
    let mut world = World::new(6, 4, 1);
    many(&mut world, 3, &[BindPort]);
    world.plant(&[NeedOwnFlags]);
    let found = detect(&world, 1);
    assert!(found.causes.is_empty() && found.unblamed.is_empty());
}

#[test]
fn a_victim_that_also_fails_beside_another_jvm_is_found() {
    for (seed, cell) in (0..10).cartesian_product([0, HIDDEN]) {
        let mut world = World::new(6, 2, seed);
        let (culprit, victim) = (world.plant(&[Set(cell, 1)]), world.plant(&[BindPort, Expect(cell, 0)]));
        assert_eq!(blame(&detect(&world, seed)), [cause(&[culprit], &[victim])].into(), "seed {seed}, cell {cell}");
    }
}

#[test]
fn a_coin_toss_gets_a_rate() {
    let mut world = World::new(4, 4, 3);
    let toss = world.plant(&[Toss(50)]);
    let found = detect(&world, 3);
    let [finding] = &found.unblamed[..] else { panic!("{:?}", found.unblamed) };
    assert!(
        finding.test.unit == toss
            && finding.rate.unwrap().runs >= 10
            && (1..finding.rate.unwrap().runs).contains(&finding.rate.unwrap().failures)
    );
}

#[test]
fn exposure_says_how_close_the_build_is_to_failing() {
    let exposure = |culprit, victim, cleaner| {
        let mut world = World::new(3, 3, 1);
        world.plant_at(UnitId(culprit), &[Set(0, 1)]);
        world.plant_at(UnitId(victim), &[Expect(0, 0)]);
        world.plant_at(UnitId(cleaner), &[Set(0, 0)]);
        detect(&world, 1).causes[0].exposure.unwrap()
    };
    assert_eq!(exposure(0, 3, 8), Exposure::CurrentOrder);
    assert_eq!(exposure(3, 0, 8), Exposure::ClassOrder);
    assert_eq!(exposure(3, 0, 4), Exposure::MethodOrder);
}
