//! Tests that a late thread breaks, and tests that wait well.

use super::disturbed::{HOOKED, NEEDS_THE_FIRST, found_by, lines, plan_for, scripted};
use super::*;
use crate::simulation::Act;

#[test]
fn a_lost_race_is_found_with_the_one_hold_that_it_needs_and_its_margin() {
    let scripts: [&[Act]; 3] = [&[], &[Scribble(1), Race(2), Scribble(4)], &[Scribble(1), Await(5, 990)]];
    let found = found_by(Kind::Timing, 1, &scripts);
    assert_eq!(lines(&found), [(1, vec![2])]);
    assert_eq!((found[0].failing.order.len(), found[0].failing.disturbance.holds().count()), (1, 1));
    let race = found[0].race.as_ref().unwrap();
    assert_eq!((race.margin_millis, race.passing.is_some()), (Some(104), true));
}

#[test]
fn a_missed_signal_is_found_behind_a_racy_test_that_leaves_a_server_listening() {
    let scripts: [&[Act]; 2] = [&[Race(1), Set(0, 1)], &[MissSignal(5, 0)]];
    assert_eq!(lines(&found_by(Kind::Timing, 1, &scripts)), [(0, vec![1]), (1, vec![5])]);
}

#[test]
fn a_limit_of_a_second_is_never_held_against_a_test_however_little_it_has_to_spare() {
    assert_eq!(lines(&found_by(Kind::Timing, 1, &[&[Await(1, 990)], &[Await(3, 50)]])), []);
}

#[test]
fn brittle_and_failing_tests_and_those_that_the_hooks_upset_lose_no_race() {
    let scripts: [&[Act]; 4] = [&[], &[Race(1), NEEDS_THE_FIRST], &[Race(1), Toss(100)], &[Race(1), HOOKED]];
    assert_eq!(lines(&found_by(Kind::Timing, 1, &scripts)), []);
}

#[test]
fn a_test_that_only_passes_in_a_warm_jvm_is_judged_behind_its_classmates() {
    let found = found_by(Kind::Timing, 2, &[&[], &[Race(1), NEEDS_THE_FIRST]]);
    assert_eq!((lines(&found), found[0].failing.order.len()), (vec![(1, vec![1])], 2));
}

#[test]
fn tests_that_fail_through_one_line_are_one_cause_and_cost_no_more_jvms_than_two() {
    let jvms = |classes| {
        let mut world = World::new(classes, 2, 1);
        (0..2 * classes).for_each(|unit| _ = world.plant_at(UnitId(unit), &[Race(2 * (unit % 2))]));
        let found = search_with(&world, &plan_for(&[Kind::Timing], 7)).0;
        assert_eq!(found.causes.iter().map(|cause| cause.findings.len()).collect_vec(), [classes as usize; 2]);
        world.jvms()
    };
    assert_eq!(jvms(30), jvms(2));
}

#[test]
fn a_test_that_often_loses_its_race_by_itself_passes_when_its_own_thread_is_held() {
    let world = scripted(1, &[&[Hope(1, 50)], &[]]);
    let found = search_with(&world, &plan_for(&Kind::ALL, 7)).0;
    assert_eq!(found.causes.iter().flat_map(|it| lines(&it.findings)).collect_vec(), [(0, vec![1])]);
}

#[test]
fn holds_keep_to_their_allowance_but_reach_every_test_that_sleeps() {
    let mut world = World::new(500, 1, 1);
    (0..499).for_each(|unit| _ = world.plant_at(UnitId(unit), &[1, 2, 3].map(|line| Scribble(3 * unit + line))));
    world.plant_at(UnitId(499), &[Race(9000), Sleep(900)]);
    let found = search_with(&world, &plan_for(&[Kind::Timing], 7)).0;
    assert_eq!(found.causes.len(), 1);
    assert!(found.effort.holds > 100 && found.effort.holds_left > 100);
}
