//! Which culprits make one cause, who is blamed, and what is said about it.

use super::*;

fn states(cause: &Cause) -> Vec<String> {
    cause.state.iter().map(|named| named.state.to_string()).collect()
}

/// Seven classes of one test, of which the given ones have a script.
fn world_with(scripts: &[(u32, &[simulation::Act])]) -> World {
    let mut world = World::new(7, 1, 1);
    scripts.iter().for_each(|(unit, script)| _ = world.plant_at(UnitId(*unit), script));
    world
}

fn causes(all: &[(&[u32], &[u32])]) -> BTreeSet<Blame> {
    let units = |numbers: &[u32]| numbers.iter().copied().map(UnitId).collect();
    all.iter().map(|(culprits, victims)| (units(culprits), units(victims))).collect()
}

#[test]
fn culprits_of_unknown_state_are_one_cause_when_they_share_a_victim() {
    let world = world_with(&[(0, &[Expect(HIDDEN, 0)]), (3, &[Set(HIDDEN, 1)]), (5, &[Set(HIDDEN, 2)])]);
    let (found, _) = search_with(&world, &given(&[&[3, 0], &[5, 0]]));
    assert_eq!(blame(&found), causes(&[(&[3, 5], &[0])]));
    assert!(found.causes[0].naming.guessed.is_empty());
    assert_eq!(states(&found.causes[0]), ["s100"]);
}

#[test]
fn culprits_of_unknown_state_are_one_cause_when_the_second_also_breaks_the_firsts_victim() {
    let world = world_with(&[
        (0, &[Expect(HIDDEN, 0)]),
        (1, &[ExpectOtherThan(HIDDEN, 2)]),
        (3, &[Set(HIDDEN, 1)]),
        (5, &[Set(HIDDEN, 2)]),
    ]);
    assert_eq!(blame(&search_with(&world, &given(&[&[3, 0], &[5, 1]])).0), causes(&[(&[3, 5], &[0, 1])]));
}

#[test]
fn culprits_with_different_victims_are_different_causes() {
    for (first, second) in [(0, 1), (0, HIDDEN), (HIDDEN, 1), (HIDDEN, HIDDEN + 1)] {
        let world = world_with(&[
            (0, &[Expect(first, 0)]),
            (1, &[Expect(second, 0)]),
            (3, &[Set(first, 1)]),
            (5, &[Set(second, 1)]),
        ]);
        let (found, _) = search_with(&world, &given(&[&[3, 0], &[5, 1]]));
        assert_eq!(blame(&found), causes(&[(&[3], &[0]), (&[5], &[1])]), "cells {first} and {second}");
    }
}

#[test]
fn culprits_of_one_state_are_one_cause_though_they_share_no_victim() {
    let world = world_with(&[
        (0, &[ExpectOtherThan(0, 1)]),
        (1, &[ExpectOtherThan(0, 2)]),
        (3, &[Set(0, 1)]),
        (5, &[Set(0, 2)]),
    ]);
    assert_eq!(blame(&search_with(&world, &given(&[&[3, 0], &[5, 1]])).0), causes(&[(&[3, 5], &[0, 1])]));
}

#[test]
fn a_victim_of_two_states_is_listed_under_both() {
    let world =
        world_with(&[(0, &[Expect(0, 0), Expect(1, 0)]), (1, &[Expect(1, 0)]), (3, &[Set(0, 1)]), (5, &[Set(1, 1)])]);
    let (found, _) = search_with(&world, &given(&[&[3, 0], &[5, 1]]));
    assert_eq!(blame(&found), causes(&[(&[3], &[0]), (&[5], &[0, 1])]));
}

#[test]
fn the_state_named_is_the_one_that_the_victims_read() {
    let world = world_with(&[(0, &[Expect(1, 0)]), (3, &[Set(0, 1), Set(1, 1), Set(2, 1)])]);
    assert_eq!(states(&detect(&world, 1).causes[0]), ["s1"]);
}

#[test]
fn what_a_culprit_also_leaves_when_it_does_no_harm_is_not_named() {
    let load = LoadOnce(HIDDEN, HIDDEN + 1);
    let victim = &[load, Expect(HIDDEN, 1)][..];
    let world = world_with(&[(0, victim), (1, victim), (3, &[Set(HIDDEN, 2), Set(0, 1)])]);
    let (found, _) = search_with(&world, &given(&[&[0, 3, 1]]));
    assert_eq!(blame(&found), causes(&[(&[3], &[0, 1])]));
    assert!(!states(&found.causes[0]).contains(&"s0".into()));
}

#[test]
fn a_class_initialised_under_a_passing_setting_is_found_and_named() {
    // In every order of the whole suite that the search tries, some other user initialises the class first.
    let mut world = World::new(40, 1, 1);
    let users = (0..40).filter(|index| *index != 20);
    let users = users.map(|index| world.plant_at(UnitId(index), &[UseConfig(0), Expect(CONSTANT, 0)])).collect_vec();
    let racer = world.plant_at(UnitId(20), &[Set(0, 1), UseConfig(0), Set(0, 0)]);
    let aimed = Plan { breadth: Breadth::Aimed, ..Plan::for_order() };
    let (found, _) = search_with(&world, &aimed);
    assert_eq!(blame(&found), [cause(&[racer], &users)].into());
    assert_eq!(states(&found.causes[0]), ["initialiser:p.Config"]);
}

#[test]
fn a_failure_in_a_baseline_that_is_not_the_builds_order_is_not_called_todays() {
    let exposure = |baseline: &[u32], culprit, victim| {
        let world = world_with(&[(culprit, &[Set(0, 1)]), (victim, &[Expect(0, 0)])]);
        let baseline = watch(&world, baseline.iter().copied().map(UnitId).collect());
        search_from(&world, &given(&[]), baseline).0.causes[0].exposure.unwrap()
    };
    assert_eq!(exposure(&[0, 1, 2], 1, 2), Exposure::CurrentOrder);
    assert_eq!(exposure(&[2, 1], 2, 1), Exposure::ClassOrder);
}

#[test]
fn one_victim_that_fails_today_exposes_the_whole_cause() {
    let world = world_with(&[(0, &[Expect(0, 0)]), (4, &[Set(0, 1)]), (6, &[Expect(0, 0)])]);
    let (found, _) = search_with(&world, &given(&[&[4, 0]]));
    assert_eq!(
        (found.causes[0].first().test.unit, found.causes[0].exposure.unwrap()),
        (UnitId(0), Exposure::CurrentOrder)
    );
}

#[test]
fn a_brittle_test_that_passes_today_is_not_exposed_by_todays_order() {
    let exposure = |setter, brittle| {
        detect(&world_with(&[(setter, &[Set(0, 1)]), (brittle, &[Expect(0, 1)])]), 1).causes[0].exposure.unwrap()
    };
    assert_eq!([exposure(1, 4), exposure(4, 1)], [Exposure::ClassOrder, Exposure::CurrentOrder]);
}

#[test]
fn a_second_cause_that_only_shows_in_an_aimed_order_is_found_behind_the_first() {
    let mut world = World::new(6, 4, 1);
    let victim = world.plant_at(UnitId(0), &[Expect(0, 0), Expect(1, 0)]);
    let culprits = [(9, 0), (17, 1)].map(|(index, cell)| {
        world.plant_at(UnitId(index + 1), &[Set(cell, 0)]);
        world.plant_at(UnitId(index), &[Set(cell, 1)])
    });
    let (found, _) = search_with(&world, &Plan { breadth: Breadth::Aimed, ..Plan::for_order() });
    assert_eq!(blame(&found), culprits.map(|culprit| cause(&[culprit], &[victim])).into());
}

#[test]
fn a_second_cause_that_only_the_builds_order_shows_is_found_behind_the_first() {
    for seed in 0..20 {
        let mut world = World::new(6, 4, 1);
        let first = world.plant_at(UnitId(0), &[Set(0, 1)]);
        let second = world.plant_at(UnitId(9), &[Set(HIDDEN, 1)]);
        let victim = world.plant_at(UnitId(10), &[Expect(0, 0), Expect(HIDDEN, 0)]);
        for cleaner in (1..24).filter(|unit| ![9, 10].contains(unit)) {
            world.plant_at(UnitId(cleaner), &[Set(HIDDEN, 0)]);
        }
        assert_eq!(blame(&detect(&world, seed)), [first, second].map(|it| cause(&[it], &[victim])).into(), "{seed}");
    }
}

#[test]
fn neither_another_failure_nor_a_victim_that_fails_ahead_of_its_culprit_exposes_a_cause() {
    let world = world_with(&[
        (0, &[Set(1, 1)]),
        (1, &[Expect(0, 0), Expect(1, 0)]),
        (4, &[Set(0, 1)]),
        (6, &[Toss(100)]),
        (2, &[Expect(0, 0)]),
    ]);
    let (found, _) = search_with(&world, &given(&[&[4, 2], &[1]]));
    let exposures = found.causes.iter().map(|cause| (culprits(cause), cause.findings.len(), cause.exposure.unwrap()));
    let expected = [(vec![UnitId(0)], 1, Exposure::CurrentOrder), (vec![UnitId(4)], 2, Exposure::ClassOrder)];
    assert_eq!(exposures.sorted().collect_vec(), expected);
}

#[test]
fn a_victim_that_another_cause_explains_is_tried_behind_each_new_culprit() {
    let world = world_with(&[
        (0, &[Expect(HIDDEN, 0), Expect(1, 0)]),
        (1, &[Expect(1, 0)]),
        (3, &[Set(HIDDEN, 1)]),
        (5, &[Set(1, 1)]),
    ]);
    let brief = Plan { brief: true, ..given(&[&[3, 0], &[5, 1]]) };
    assert_eq!(blame(&search_with(&world, &brief).0), causes(&[(&[3], &[0]), (&[5], &[0, 1])]));
}

#[test]
fn victims_that_spoil_the_state_in_turn_are_each_confirmed_by_themselves() {
    let world = world_with(&[
        (0, &[ExpectOtherThan(0, 1)]),
        (1, &[ExpectOtherThan(0, 1), Set(0, 2)]),
        (2, &[ExpectOtherThan(0, 1), Set(0, 3)]),
        (5, &[Set(0, 1)]),
    ]);
    let focus = Some([0, 1, 2].map(UnitId).into());
    let brief = Plan { brief: true, focus, ..given(&[&[5, 0], &[3, 5, 1], &[4, 5, 2]]) };
    assert_eq!(blame(&search_with(&world, &brief).0), causes(&[(&[5], &[0, 1, 2])]));
    let narrowed = trials(&world, Purpose::Shrink).into_iter().filter_map(|trial| trial.setup.order.last().copied());
    assert_eq!(narrowed.unique().count(), 1);
}

#[test]
fn victims_that_clean_up_do_not_hide_their_classmates_from_a_slow_culprit() {
    for cell in [0, HIDDEN] {
        let mut world = World::new(4, 3, 1);
        let culprit = world.plant_at(UnitId(11), &[Set(cell, 1), Sleep(60_000)]);
        let victims = [0, 3, 4, 5].map(|index| world.plant_at(UnitId(index), &[Expect(cell, 0), Set(cell, 0)]));
        let (found, _) = search_with(&world, &given(&[&[11, 0]]));
        assert_eq!(blame(&found), [cause(&[culprit], &victims)].into(), "cell {cell}");
    }
}

#[test]
fn where_the_state_is_unknown_the_classmates_of_a_culprit_are_tried_too() {
    let mut world = World::new(3, 3, 1);
    let victim = world.plant_at(UnitId(0), &[Expect(HIDDEN, 0)]);
    let culprits = [3, 5].map(|index| world.plant_at(UnitId(index), &[Set(HIDDEN, 1)]));
    assert_eq!(blame(&search_with(&world, &given(&[&[3, 0]])).0), [cause(&culprits, &[victim])].into());
}

#[test]
fn each_culprit_is_shown_with_a_victim_that_it_breaks() {
    let world =
        world_with(&[(0, &[ExpectOtherThan(0, 1)]), (1, &[Expect(0, 0)]), (3, &[Set(0, 1)]), (5, &[Set(0, 2)])]);
    let (found, _) = search_with(&world, &given(&[&[3, 0]]));
    let shown = found.causes[0]
        .witnesses
        .iter()
        .map(|witness| (witness.culprits[0].unit.0, witness.failing.order.last().unwrap().0));
    assert_eq!(shown.collect_vec(), [(3, 0), (5, 1)]);
}

#[test]
fn a_victim_of_only_a_later_culprit_is_found_though_that_culprit_stays_out_of_later_orders() {
    for seed in 0..10 {
        let mut world = World::new(3, 4, seed);
        let culprits = [(0, 1), (6, 2)].map(|(unit, value)| world.plant_at(UnitId(unit), &[Set(0, value)]));
        let of_both = world.plant_at(UnitId(1), &[Expect(0, 0)]);
        let of_the_second = world.plant_at(UnitId(4), &[ExpectOtherThan(0, 2)]);
        let (found, _) = search_with(&world, &Plan { seed, ..given(&[&[1]]) });
        assert_eq!(blame(&found), [cause(&culprits, &[of_both, of_the_second])].into(), "seed {seed}");
    }
}

#[test]
fn culprits_do_not_share_a_run_where_one_undoes_the_other() {
    for seed in 0..10 {
        let mut world = World::new(12, 1, seed);
        let first = world.plant_at(UnitId(8), &[Set(0, 1)]);
        let second = world.plant_at(UnitId(10), &[Set(0, 0), Set(1, 1)]);
        let of_first = [0, 1, 2, 3].map(|unit| world.plant_at(UnitId(unit), &[Expect(0, 0)]));
        let of_second = world.plant_at(UnitId(4), &[Expect(1, 0)]);
        let (found, _) = search_with(&world, &Plan { seed, ..given(&[&[8, 0], &[5, 10, 4]]) });
        assert_eq!(blame(&found), [cause(&[first], &of_first), cause(&[second], &[of_second])].into(), "seed {seed}");
    }
}

#[test]
fn a_victim_that_another_victim_also_breaks_is_not_lost() {
    for seed in 0..30 {
        let mut world = World::new(12, 1, seed);
        let (culprit, victim) = (world.plant(&[Set(0, 1)]), world.plant(&[Expect(0, 0), Expect(HIDDEN, 0)]));
        world.plant(&[Expect(0, 0), Set(HIDDEN, 1)]);
        // They undo the hidden leak in most orders, but do not run among the victims.
        (0..8).for_each(|_| _ = world.plant(&[Set(HIDDEN, 0)]));
        let found = search_with(&world, &Plan { seed, ..Plan::for_order() }).0;
        let own = found.causes.iter().find(|cause| culprits(cause) == [culprit]).unwrap();
        assert!(own.findings.iter().any(|finding| finding.test.unit == victim), "{seed}");
    }
}

#[test]
fn a_victim_of_two_leaks_among_many_keeps_both_causes() {
    let misses = (0..60).filter(|seed| {
        let (mut world, stray, calls) = (World::new(12, 2, *seed), HIDDEN, HIDDEN + 1);
        let mut classes = (0..12).collect_vec();
        classes.rotate_left(*seed as usize % 12);
        let mut plant = |class: usize, method: u32, script: &[simulation::Act]| {
            world.plant_at(UnitId(2 * classes[class] + method), script)
        };
        let caller = plant(0, 0, &[UseUp(stray), Set(calls, 1)]);
        let both = plant(0, 1, &[UseUp(stray), Expect(calls, 0)]);
        let (first, matcher) = (plant(4, 0, &[UseUp(stray)]), plant(6, 0, &[Set(stray, 1)]));
        let mut expected = BTreeSet::from([cause(&[caller], &[both]), cause(&[matcher], &[first, caller, both])]);
        for class in [1, 2, 3, 5, 7, 8, 9, 10] {
            let cell = class as u8 + if class % 2 == 0 { HIDDEN } else { 0 };
            expected.insert(cause(&[plant(class, 0, &[Set(cell, 1)])], &[plant(class, 1, &[Expect(cell, 0)])]));
        }
        blame(&detect(&world, *seed)) != expected
    });
    assert_eq!(misses.collect_vec(), [0u64; 0]);
}

#[test]
fn a_name_is_proved_though_the_victim_spoils_the_state_itself() {
    let world = world_with(&[(0, &[Expect(0, 0), Set(0, 2)]), (3, &[Set(0, 1)])]);
    let (found, _) = search_with(&world, &given(&[&[3, 0]]));
    assert_eq!((states(&found.causes[0]), found.causes[0].naming.proved), (vec!["s0".to_owned()], 1));
}
