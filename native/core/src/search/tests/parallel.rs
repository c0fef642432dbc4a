//! Tests that collide when they run at the same time.

use super::disturbed::{plan_for, scripted};
use super::*;
use crate::run::Parallelism;
use crate::simulation::Act;
use crate::suite::{Group, Lock, Suite};

fn plan(way: Parallelism, seed: u64) -> Plan {
    let mut plan = plan_for(&[Kind::Order], seed);
    plan.proposals.push(Proposal { parallelism: vec![way], ..Kind::Parallel.into() });
    plan
}

/// For each cause of this kind, its victims.
fn collisions(world: &World, way: Parallelism) -> Vec<Vec<u32>> {
    let found = search_with(world, &plan(way, 7)).0;
    let own = found.causes.iter().filter(|cause| cause.kind == Kind::Parallel);
    own.map(|cause| cause.findings.iter().map(|it| it.test.unit.0).sorted().collect()).sorted().collect()
}

#[test]
fn each_thing_is_one_cause_with_the_tests_on_both_sides() {
    let scripts: [&[Act]; 6] = [&[Borrow(1)], &[Expect(1, 0)], &[Expect(1, 0)], &[Borrow(2)], &[Expect(2, 0)], &[]];
    let found = search_with(&scripted(2, &scripts), &plan(Parallelism::Threads, 7)).0;
    let sides = |cause: &Cause| (cause.culprits()[0].unit.0, cause.findings.len(), cause.first().verdict);
    let expected = [(0, 2, Verdict::Nondeterministic), (3, 1, Verdict::Nondeterministic)];
    assert_eq!(found.causes.iter().map(sides).sorted().collect_vec(), expected);
}

#[test]
fn a_leak_is_left_to_the_order_and_hides_no_collision_behind_it() {
    let scripts: [&[Act]; 4] = [&[Expect(1, 0)], &[Expect(2, 0)], &[Set(1, 1)], &[Borrow(2)]];
    assert_eq!(collisions(&scripted(1, &scripts), Parallelism::Threads), [[1]]);
}

#[test]
fn a_collision_is_confirmed_though_an_earlier_pair_spoils_the_jvm() {
    let spoilt = FailIf(|jvm| jvm.disturbance().factors.len() > 1 && jvm.sample.trial.purpose == Purpose::Judge);
    let scripts: [&[Act]; 4] = [&[Expect(2, 0), spoilt], &[Borrow(2)], &[Expect(1, 0)], &[Borrow(1)]];
    let found = search_with(&scripted(1, &scripts), &plan(Parallelism::Threads, 7)).0;
    let victims = found.causes.iter().map(|cause| cause.first().test.unit.0).sorted().collect_vec();
    assert_eq!(victims, [0, 2]);
}

#[test]
fn only_an_overlap_that_the_build_allows_is_tried() {
    let mut world = scripted(1, &[&[Borrow(1)], &[Expect(1, 0)], &[Expect(1, 0)]]);
    assert!(collisions(&world, Parallelism::Forks).is_empty());
    let mut units = world.suite.units().to_vec();
    for (unit, is_exclusive) in [(0, true), (1, false)] {
        units[unit].locks = Some(vec![Lock { key: "one".into(), is_exclusive, holder: String::new() }]);
    }
    let groups = (0..4).map(|group| Group::clone(world.suite.group(crate::suite::GroupId(group)))).collect();
    world.suite = Suite::new(groups, units).into();
    assert_eq!(collisions(&world, Parallelism::Threads), [[2]]);
}

#[test]
fn a_coin_toss_beside_a_writer_gets_no_culprit() {
    for seed in 0..200 {
        let mut world = World::new(3, 2, seed);
        world.plant(&[Borrow(1), Set(2, 0)]);
        world.plant(&[Expect(2, 0), if seed % 2 == 0 { Toss(50) } else { FailEveryRun(2) }]);
        assert!(collisions(&world, Parallelism::Threads).is_empty(), "{seed}");
    }
}

#[test]
fn a_test_that_fails_only_when_all_run_at_once_is_named_as_unexplained() {
    let world = scripted(1, &[&[FailIf(|jvm| jvm.disturbance().is_all_at_once())], &[]]);
    let found = search_with(&world, &plan(Parallelism::Threads, 7)).0;
    assert_eq!((found.causes.len(), found.failed_at_once), (0, vec![UnitId(0).into()]));
}

#[test]
fn a_victim_that_hangs_when_overlapped_is_named_and_its_overlaps_count_as_left() {
    let hangs = FailIf(|jvm| {
        jvm.failure.kind = crate::run::FailureKind::TimedOut;
        jvm.disturbance().overlaps().next().is_some()
    });
    let world = scripted(1, &[&[Expect(1, 0), hangs], &[Borrow(1)]]);
    let found = search_with(&world, &plan(Parallelism::Threads, 7)).0;
    let effort = found.effort.parallel.unwrap();
    assert_eq!((found.causes.len(), found.failed_at_once), (0, vec![UnitId(0).into()]));
    assert_eq!((effort.overlaps, effort.overlaps_left), (0, 2));
}

#[test]
fn behind_a_lock_only_the_tests_that_can_still_overlap_are_paired() {
    let world = scripted(1, &[&[Borrow(1), Borrow(2)], &[Expect(1, 0), Expect(2, 0)], &[Borrow(2)]]);
    let plan = Plan { locked: vec!["p.Main.s1".to_owned().into()], ..plan(Parallelism::Threads, 7) };
    let found = search_with(&world, &plan).0;
    assert_eq!(found.causes.iter().map(|cause| cause.culprits()[0].unit.0).collect_vec(), [2]);
}
