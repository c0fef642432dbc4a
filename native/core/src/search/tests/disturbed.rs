//! Tests that a hash order or a default of the JVM breaks.

use super::*;
use crate::run::{Disturbance, Factor, HashOrder, Source, What, seed_for};
use crate::simulation::{Act, Jvm};

/// What the engine proposes.
fn proposal(kind: Kind, seed: u64) -> Proposal {
    let hash_order = |order| Disturbance::of([Factor::HashOrder(order)]);
    let shuffles =
        |purpose, count| (0..count).map(move |round| hash_order(HashOrder::Shuffled(seed_for(seed, purpose, round))));
    let defaults = |[zone, locale, charset]: [&str; 3]| {
        Disturbance::of([Factor::Zone(zone.into()), Factor::Locale(locale.into()), Factor::Charset(charset.into())])
    };
    let sources = Source::ALL.into_iter().filter(|source| source.kind() == kind).collect();
    let mut proposal = Proposal { sources, ..kind.into() };
    match kind {
        Kind::Unordered => {
            proposal.broad = [hash_order(HashOrder::Reversed)].into_iter().chain(shuffles("sweep", 2)).collect();
            proposal.spare = shuffles("spare", 4).collect();
        }
        Kind::Environment => {
            proposal.broad =
                [["west", "de", "latin"], ["east", "tr", "ascii"], ["south", "ar", "utf"]].map(defaults).into();
            proposal.broad[0].factors.insert(Factor::Watch(kind));
        }
        Kind::Timing => {
            proposal.broad = vec![Disturbance::of([Factor::Watch(kind)])];
            proposal.rounds_of_holds = crate::tuning::kinds::ROUNDS_OF_HOLDS;
        }
        Kind::Order | Kind::Idempotence | Kind::Parallel => {}
    }
    proposal
}

pub fn plan_for(kinds: &[Kind], seed: u64) -> Plan {
    let proposals = kinds.iter().map(|kind| proposal(*kind, seed)).collect();
    Plan { seed, proposals, now: Some(|| 60_000), ..Plan::default() }
}

pub fn scripted(methods: u32, scripts: &[&[Act]]) -> World {
    let mut world = World::new(scripts.len() as u32 / methods, methods, 1);
    (0..).zip(scripts).for_each(|(unit, script)| _ = world.plant_at(UnitId(unit), script));
    world
}

/// A kind must find the same by itself as among all others.
pub fn found_by(kind: Kind, methods: u32, scripts: &[&[Act]]) -> Vec<Finding> {
    let [alone, among_all] = [&[kind][..], &Kind::ALL].map(|kinds| {
        let world = scripted(methods, scripts);
        let found = search_from(&world, &plan_for(kinds, 7), watch(&world, world.suite.build_order())).0;
        let own = found.causes.into_iter().filter(|cause| cause.kind == kind);
        own.flat_map(|cause| cause.findings).sorted_by_key(|it| it.test.clone()).collect_vec()
    });
    assert_eq!(lines(&alone), lines(&among_all));
    alone
}

pub fn lines(findings: &[Finding]) -> Vec<(u32, Vec<u32>)> {
    let of = |it: &Finding| {
        let held = it.race.iter().map(|race| &race.hold.point.site);
        it.touches.iter().filter_map(|touch| touch.site.as_ref()).chain(held).map(|site| site.line).collect()
    };
    findings.iter().map(|it| (it.test.unit.0, of(it))).collect()
}

fn settings(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|it| it.failing.disturbance.settings().values().join(" ")).collect()
}

pub const HOOKED: Act = FailIf(|jvm| !jvm.disturbance().is_none());
pub const NEEDS_THE_FIRST: Act = FailIf(|jvm| jvm.sample.outcome(&UnitId(0).into()).is_none());

#[test]
fn tests_that_expect_an_order_are_found_with_their_lines() {
    let (shared, own) = (Touch(What::Collection, 1), |line| Touch(What::Collection, line));
    let reversed = FailIf(|jvm| jvm.order_at(14) != HashOrder::Reversed);
    let scripts: [&[Act]; 6] = [
        &[shared, ExpectKept(10)],
        &[shared, own(11)],
        &[shared],
        &[ExpectKept(1), own(13)],
        &[shared, reversed],
        &[shared],
    ];
    assert_eq!(lines(&found_by(Kind::Unordered, 2, &scripts)), [(0, vec![10]), (3, vec![1]), (4, vec![14])]);
}

#[test]
fn a_test_that_trips_over_another_ones_failure_is_not_accused() {
    let trips = FailIf(|jvm| jvm.sample.failures().next().is_some());
    for (methods, script) in [(3, &[Touch(What::Collection, 1), trips][..]), (1, &[trips])] {
        let found = found_by(Kind::Unordered, methods, &[&[ExpectKept(1)], script, &[ExpectKept(1)]]);
        assert_eq!(lines(&found), [(0, vec![1]), (2, vec![1])]);
    }
}

#[test]
fn failing_and_brittle_tests_and_those_that_the_hooks_upset_are_not_accused() {
    let touch = Touch(What::Collection, 1);
    let scripts: [&[Act]; 4] = [&[touch], &[touch, Toss(100)], &[ExpectKept(1), NEEDS_THE_FIRST], &[touch, HOOKED]];
    assert_eq!(lines(&found_by(Kind::Unordered, 1, &scripts)), []);
}

#[test]
fn the_cost_does_not_grow_with_the_tests_that_expect_an_order() {
    let jvms = |classes| {
        let mut world = World::new(classes, 2, 1);
        (0..2 * classes).for_each(|unit| _ = world.plant_at(UnitId(unit), &[ExpectKept(unit % 2)]));
        let found = search_with(&world, &plan_for(&[Kind::Unordered], 7)).0;
        assert_eq!(found.causes.iter().map(|cause| cause.findings.len()).collect_vec(), [classes as usize; 2]);
        world.jvms()
    };
    assert_eq!(jvms(300), jvms(2));
}

#[test]
fn each_test_is_found_once_with_the_default_and_the_line_that_matter() {
    let both = FailIf(|jvm| jvm.default_at(What::Zone, 1) == "west" && jvm.default_at(What::Locale, 2) == "de");
    let turkish = FailIf(|jvm| (jvm.default_at(What::Locale, 2), jvm.default_at(What::Locale, 3)).0 == "tr");
    let found =
        found_by(Kind::Environment, 1, &[&[ExpectUsual(What::Zone, 1)], &[turkish], &[both], &[], &[Toss(100)]]);
    assert_eq!(settings(&found), ["west", "tr", "de west"]);
    assert_eq!(lines(&found)[..2], [(0, vec![1]), (1, vec![2])]);
}

#[test]
fn the_zone_is_not_blamed_where_its_hour_is_enough() {
    let (hour, zone) = (FailIf(|jvm| jvm.hour_at(1) == "east"), FailIf(|jvm| jvm.default_at(What::Zone, 1) == "east"));
    assert_eq!(settings(&found_by(Kind::Environment, 1, &[&[hour], &[zone]])), ["east@60000", "east"]);
}

#[test]
fn two_lines_that_agree_with_each_other_are_not_blamed() {
    let round_trip = |jvm: &mut Jvm| {
        let [written, parsed, shown] = [1, 2, 3].map(|line| jvm.default_at(What::Locale, line));
        jvm.failure.site = if written == parsed { "shown" } else { "round trip" }.into();
        written != parsed || !shown.is_empty()
    };
    assert_eq!(lines(&found_by(Kind::Environment, 1, &[&[FailIf(round_trip)]])), [(0, vec![3])]);
}

#[test]
fn a_jvm_that_refuses_one_kind_is_still_searched_for_the_others() {
    let mut world =
        scripted(1, &[&[Expect(0, 0)], &[Set(0, 1)], &[ExpectKept(1)], &[ExpectUsual(What::Zone, 2)], &[Race(3)]]);
    world.refuses = Some(Kind::Unordered);
    let found = search_with(&world, &plan_for(&Kind::ALL, 7)).0;
    assert_eq!(found.refusals.keys().collect_vec(), [&Kind::Unordered]);
    assert_eq!(
        found.causes.iter().map(|it| it.kind).sorted().collect_vec(),
        [Kind::Order, Kind::Environment, Kind::Timing]
    );
}
