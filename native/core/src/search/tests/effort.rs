//! What the search spends its runs on, and what it spares.

use super::*;

/// The orders of all runs after the baseline.
fn orders_run(world: &World, plan: &Plan) -> (Findings, Vec<Order>) {
    let baseline = watch(world, world.suite.build_order());
    let (found, _) = search_from(world, plan, baseline);
    (found, world.log.borrow()[1..].iter().map(|it| it.trial.setup.order.clone()).collect())
}

#[test]
fn a_sound_suite_is_only_swept_and_the_coverage_counts_each_order() {
    let world = World::new(10, 4, 1);
    let (found, orders) = orders_run(&world, &Plan::for_order());
    assert!(orders.iter().all(|order| order.len() == 40) && orders.iter().all_unique());
    assert_eq!(
        (found.effort.blind_orders, found.effort.aimed_orders, found.effort.orders_for_pairs),
        (1 + orders.len(), 0, 0)
    );
    assert_eq!(found.effort.sweep.len(), orders.len() - 1);
}

#[test]
fn the_coverage_counts_aimed_and_thorough_orders_too() {
    let mut world = World::new(6, 2, 1);
    world.plant_at(UnitId(3), &[Set(0, 1)]);
    world.plant_at(UnitId(8), &[ExpectOtherThan(0, 2)]);
    let (found, _) = search_with(&world, &Plan { breadth: Breadth::Thorough, ..Plan::for_order() });
    assert_eq!(found.effort.orders_for_pairs, crate::plan::tuscan_orders(&world.suite).count());
    assert_eq!(found.effort.blind_orders + found.effort.aimed_orders + found.effort.orders_for_pairs, world.jvms());
    assert!(found.effort.aimed_orders > 0);
}

#[test]
fn a_brief_search_stops_at_the_first_culprit_of_the_test_in_question() {
    let mut world = World::new(10, 1, 1);
    let (victim, bystander) = (UnitId(4), UnitId(0));
    for unit in [victim, bystander] {
        world.plant_at(unit, &[Expect(0, 0)]);
    }
    let culprit = world.plant_at(UnitId(2), &[Set(0, 1)]);
    world.plant_at(UnitId(7), &[Set(0, 1)]);
    let (found, orders) = orders_run(&world, &Plan { brief: true, focus: Some([victim].into()), ..given(&[]) });
    assert_eq!(blame(&found), [cause(&[culprit], &[victim])].into());
    assert!(orders.iter().flatten().all(|unit| [culprit, victim].contains(unit)), "{orders:?}");
}

#[test]
fn a_leak_that_an_earlier_search_saw_is_aimed_at_though_its_test_has_not_run() {
    let mut world = World::new(8, 2, 1);
    let culprit = world.plant_at(UnitId(11), &[Set(0, 1)]);
    let leaks = detect(&world, 1).leaks;
    let victim = world.plant_at(UnitId(2), &[Expect(0, 0)]);
    let found = |leaks| {
        let baseline = watch(&world, vec![victim]);
        let plan = Plan { breadth: Breadth::Aimed, focus: Some([victim].into()), leaks, ..Plan::for_order() };
        blame(&search_from(&world, &plan, baseline).0)
    };
    assert_eq!([found(Leaks::default()), found(leaks)], [[].into(), [cause(&[culprit], &[victim])].into()]);
}

#[test]
fn the_sweep_puts_the_focus_first_and_last() {
    let (world, focus) = (World::new(10, 4, 1), UnitId(21));
    let (_, orders) = orders_run(&world, &Plan { focus: Some([focus].into()), ..Plan::for_order() });
    let whole = orders.iter().filter(|order| order.len() == 40);
    let places: BTreeSet<_> = whole.filter_map(|order| order.iter().position(|unit| *unit == focus)).collect();
    assert_eq!(places, [0, 39].into());
    assert!(orders.contains(&vec![focus]));
}

#[test]
fn a_failure_outside_the_focus_is_not_followed() {
    let mut world = World::new(10, 1, 1);
    world.plant_at(UnitId(1), &[Set(HIDDEN, 1)]);
    world.plant_at(UnitId(2), &[Expect(HIDDEN, 0)]);
    let (found, orders) = orders_run(&world, &Plan { focus: Some([UnitId(8)].into()), ..given(&[&[2]]) });
    assert!(found.causes.is_empty() && found.unconfirmed.is_empty());
    assert_eq!(orders, [[UnitId(2)]]);
}

#[test]
fn the_failure_of_a_test_with_a_record_is_followed_first() {
    let first = |suspects| {
        let mut world = World::new(8, 1, 1);
        for cell in [0, 1] {
            world.plant_at(UnitId(4 * cell), &[Set(cell as u8, 1)]);
            world.plant_at(UnitId(4 * cell + 1), &[Expect(cell as u8, 0)]);
        }
        search_with(&world, &Plan { suspects, ..given(&[&[1, 5], &[2, 3, 4, 5]]) });
        *trials(&world, Purpose::Shrink)[0].setup.order.iter().find(|unit| [1, 5].contains(&unit.0)).unwrap()
    };
    assert_eq!([first(vec![]), first(vec![UnitId(5)])], [UnitId(1), UnitId(5)]);
}

#[test]
fn the_probe_spares_the_shrinking() {
    let jvms = |cell| {
        let mut world = World::new(64, 4, 1);
        // Other leaks stand between, but the victim reads none of them.
        (1..20).for_each(|other| _ = world.plant_at(UnitId(100 + 4 * u32::from(other)), &[Set(other, 1)]));
        world.plant_at(UnitId(70), &[Set(cell, 1)]);
        let victim = world.plant_at(UnitId(250), &[Expect(cell, 0)]);
        let plan = Plan { brief: true, focus: Some([victim].into()), ..given(&[]) };
        assert_eq!(blame(&search_with(&world, &plan).0), [cause(&[UnitId(70)], &[victim])].into());
        world.jvms() - ROUNDS - trials(&world, Purpose::Name).len()
    };
    assert!(jvms(0) <= 5 && jvms(HIDDEN) > 10, "{} and {}", jvms(0), jvms(HIDDEN));
}

#[test]
fn the_record_of_orders_spares_long_runs_where_the_probe_sees_nothing() {
    let executions: usize = (0..10)
        .map(|seed| {
            let mut world = World::new(64, 4, seed);
            let culprit = world.plant(&[Set(HIDDEN, 1)]);
            let victims = many(&mut world, 30, &[Expect(HIDDEN, 0)]);
            let (found, orders) = orders_run(&world, &Plan { seed, ..Plan::for_order() });
            assert_eq!(blame(&found), [cause(&[culprit], &victims)].into());
            let shrinking = orders[found.effort.blind_orders - 1..].iter().take_while(|order| order.len() != 2);
            shrinking.map(Vec::len).sum::<usize>()
        })
        .sum();
    assert!(executions < 2 * 256, "{executions}");
}

#[test]
fn many_failures_that_lead_nowhere_cost_little_more_than_a_few() {
    let jvms = [15, 60].map(|tosses| {
        let mut world = World::new(80, 1, 1);
        many(&mut world, tosses, &[Toss(50)]);
        let found = detect(&world, 1);
        assert!(found.causes.is_empty() && found.unblamed.len() > tosses * 9 / 10);
        world.jvms()
    });
    assert!(jvms[1] < 2 * jvms[0], "{jvms:?}");
}

#[test]
fn only_a_full_search_runs_a_culprit_ahead_of_tests_that_seem_not_to_read_its_state() {
    let victims = |breadth| {
        let mut world = World::new(20, 1, 1);
        (0..20).for_each(|index| _ = world.plant_at(UnitId(index), &[Set(0, 0)]));
        world.plant_at(UnitId(5), &[Set(0, 1)]);
        world.plant_at(UnitId(6), &[Expect(0, 0), Set(0, 0)]);
        // The simulated bytecode does not show this read, as with reflection.
        world.plant_at(UnitId(15), &[TossIfSet(0, 100), Set(0, 0)]);
        search_with(&world, &Plan { breadth, ..given(&[&[6]]) }).0.causes[0].findings.len()
    };
    assert_eq!([victims(Breadth::Given), victims(Breadth::Sweep)], [1, 2]);
}

#[test]
fn each_leak_of_the_baseline_is_aimed_at_by_one_shard() {
    let mut world = World::new(12, 2, 1);
    for cell in 0..6 {
        world.plant_at(UnitId(2 * u32::from(cell)), &[Expect(cell, 0)]);
        world.plant_at(UnitId(12 + 2 * u32::from(cell)), &[Set(cell, 1)]);
    }
    let of_shard = |index| {
        let plan = Plan { breadth: Breadth::Aimed, shard: Shard { index, count: 3 }, ..Plan::for_order() };
        search_with(&world, &plan).0.causes.iter().flat_map(culprits).collect_vec()
    };
    assert_eq!((1..=3).flat_map(of_shard).map(|unit| unit.0).sorted().collect_vec(), [12, 14, 16, 18, 20, 22]);
}

#[test]
fn a_failure_in_an_aimed_run_is_followed_though_its_suspect_is_innocent() {
    let mut world = World::new(8, 1, 1);
    let victim = world.plant_at(UnitId(0), &[ExpectOtherThan(1, 9), Expect(HIDDEN, 0)]);
    let culprit = world.plant_at(UnitId(4), &[Set(0, 1), Set(HIDDEN, 1)]);
    world.plant_at(UnitId(6), &[Set(1, 1)]);
    let (found, _) = search_with(&world, &Plan { breadth: Breadth::Aimed, ..Plan::for_order() });
    assert_eq!(blame(&found), [cause(&[culprit], &[victim])].into());
}

#[test]
fn a_new_victim_is_tried_behind_every_known_writer_though_it_has_only_run_in_cold_jvms() {
    let mut world = World::new(20, 1, 1);
    world.warm_up = 300;
    let writers = (1..=12).map(|value| world.plant_at(UnitId(value.into()), &[Set(0, value)])).collect_vec();
    let leaks = detect(&world, 1).leaks;
    let victim = world.plant_at(UnitId(0), &[ExpectOtherThan(0, 12)]);
    let baseline = watch(&world, vec![victim]);
    let plan = Plan { breadth: Breadth::Aimed, focus: Some([victim].into()), leaks, ..Plan::for_order() };
    assert_eq!(blame(&search_from(&world, &plan, baseline).0), [cause(&writers[11..], &[victim])].into());
}

#[test]
fn a_class_with_slow_fixtures_is_repeated_whole_but_for_the_tests_that_leak_or_then_fail() {
    let mut world = World::new(1, 40, 1);
    world.warm_up = 500;
    let spoilers = [0, HIDDEN].map(|cell| world.plant(&[Expect(cell, 0), Set(cell, 1)]));
    let (found, _) = search_with(&world, &Plan { proposals: vec![Kind::Idempotence.into()], ..Plan::default() });
    assert_eq!(blame(&found), spoilers.map(|unit| cause(&[unit], &[unit])).into());
    let in_a_row = |it: &Arc<Sample>| it.trial.setup.order.windows(2).filter(|pair| pair[0] == pair[1]).count();
    assert_eq!(world.log.borrow().iter().filter(|it| it.trial.purpose != Purpose::Name).map(in_a_row).max(), Some(1));
}

#[test]
fn harmless_writers_are_cleared_in_one_jvm_unless_the_victim_keeps_what_it_first_read() {
    for (read, most) in [(&[ExpectOtherThan(0, 1)][..], 5), (&[UseConfig(0), ExpectOtherThan(CONSTANT, 1)], 20)] {
        let mut world = World::new(20, 1, 1);
        let victim = world.plant_at(UnitId(0), read);
        let culprits = [1, 12].map(|unit| world.plant_at(UnitId(unit), &[Set(0, 1)]));
        (2..12).for_each(|unit| _ = world.plant_at(UnitId(unit), &[Set(0, unit as u8)]));
        assert_eq!(blame(&search_with(&world, &given(&[&[1, 0]])).0), [cause(&culprits, &[victim])].into());
        assert!(trials(&world, Purpose::Culprits).len() <= most, "{}", every_kind::by_purpose(&world));
    }
}

#[test]
fn a_cause_in_a_long_suite_is_confirmed_before_the_sweep_goes_on() {
    let mut world = World::new(40, 1, 1);
    world.plant_at(UnitId(0), &[Expect(0, 0)]);
    world.plant_at(UnitId(1), &[Set(0, 1)]);
    world.plant_at(UnitId(2), &[Sleep(20_000)]);
    detect(&world, 1);
    let last = |purpose| world.log.borrow().iter().rposition(|sample| sample.trial.purpose == purpose).unwrap();
    assert!(last(Purpose::Judge) < last(Purpose::Sweep));
}
