//! Which verdict a failure gets, and what the search owns up to having left undone.

use super::*;

fn by_chance(found: &Findings) -> Order {
    found
        .unblamed
        .iter()
        .filter(|finding| finding.verdict == Verdict::Nondeterministic)
        .map(|finding| finding.test.unit)
        .sorted()
        .collect()
}

fn invocations<'a>(tests: impl IntoIterator<Item = &'a Test>) -> String {
    tests.into_iter().filter_map(|test| test.invocation.as_deref()).join("")
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn a_chance_failure_that_was_seen_once_is_reported_with_its_rate(seed in 0..10_000u64) {
        let mut world = World::new(4, 3, seed);
        let toss = world.plant(&[Toss(10)]);
        let baseline = watch(&world, world.suite.build_order());
        let (found, _) = search_from(&world, &Plan { seed, ..Plan::for_order() }, baseline);
        let was_seen = world.log.borrow().iter().any(|sample| sample.failure(&toss.into()).is_some());
        prop_assert_eq!(by_chance(&found), Vec::from_iter(was_seen.then_some(toss)));
        prop_assert!(found.unblamed.iter().all(|it| it.rate.unwrap().runs > 250 && (10..60).contains(&it.rate.unwrap().failures)), "{:?}", found.unblamed);
    }

    #[test]
    fn a_test_that_trips_over_a_chance_failure_is_not_called_chance(seed in 0..10_000u64, slow in 0..2u64) {
        let mut world = World::new(4, 2, seed);
        // A slow one is only repeated in fresh JVMs.
        let toss = world.plant_at(UnitId(1), &[TossAndLeave(50, HIDDEN), Sleep(slow * 60_000)]);
        world.plant_at(UnitId(5), &[Expect(HIDDEN, 0)]);
        let baseline = watch(&world, world.suite.build_order());
        let (found, _) = search_from(&world, &Plan { seed, ..Plan::for_order() }, baseline);
        prop_assert!(found.unblamed.iter().all(|finding| finding.test.unit == toss));
    }

    #[test]
    fn slow_coin_tosses_are_all_named_though_they_share_their_repeats(seed in 0..10_000u64) {
        let mut world = World::new(8, 1, seed);
        let tosses = many(&mut world, 8, &[Toss(50), Sleep(60_000)]);
        let found = detect(&world, seed);
        prop_assert!(by_chance(&found).len() >= tosses.len() - 1, "{:?}", found.unconfirmed);
    }

    #[test]
    fn a_test_that_fails_every_second_or_third_time_gets_no_culprit(seed in 0..10_000u64, period in 2..4usize) {
        let mut world = World::new(3, 1, seed);
        world.plant(&[Set(0, 1)]);
        world.plant(&[ExpectOtherThan(0, 9), FailEvery(period)]);
        world.started.set(seed as usize % 6);
        prop_assert!(detect(&world, seed).causes.is_empty());
    }
}

#[test]
fn a_test_that_only_spoils_its_own_repeats_is_not_called_chance() {
    let mut world = World::new(3, 2, 1);
    let test = world.plant(&[BindPort, Expect(HIDDEN, 0), Set(HIDDEN, 1)]);
    let found = detect(&world, 1);
    assert_eq!((found.unblamed.len(), found.unconfirmed), (0, vec![test.into()]));
}

#[test]
fn a_test_that_we_stopped_is_not_called_broken() {
    let mut world = World::new(3, 2, 1);
    let (stopped, broken) = (world.plant(&[Hang]), world.plant(&[Toss(100)]));
    let found = detect(&world, 1);
    assert_eq!(found.unblamed.iter().map(|finding| finding.test.unit).collect_vec(), [broken]);
    assert_eq!(found.stopped, [stopped.into()]);
}

#[test]
fn an_invocation_that_an_earlier_one_breaks_is_its_victim_and_a_wrong_one_is_broken() {
    let mut world = World::new(2, 2, 1);
    let script = [&[Sleep(1)][..], &[Set(0, 1)], &[Toss(100)], &[Expect(0, 0)], &[Expect(0, 0)]].join(&NextInvocation);
    world.plant(&script);
    let found = detect(&world, 1);
    let [leak] = &found.causes[..] else { panic!("{:?}", found.causes) };
    assert_eq!([invocations(leak.culprits()), invocations(leak.findings.iter().map(|it| &it.test))], ["[2]", "[4][5]"]);
    assert_eq!(leak.state[0].state.to_string(), "s0");
    assert_eq!(invocations(found.unblamed.iter().map(|finding| &finding.test)), "[3]");
}

#[test]
fn invocations_beyond_those_tried_are_not_called_broken_where_the_test_leaks() {
    let mut world = World::new(1, 1, 1);
    world.plant(&[&[Expect(0, 0), Set(0, 1)][..]; 40].join(&NextInvocation));
    let found = detect(&world, 1);
    assert_eq!((found.causes[0].findings.len(), found.unfollowed.len(), found.unblamed.len()), (24, 15, 0));
}

#[test]
fn failures_that_are_dropped_after_many_dead_ends_are_listed_unless_the_search_is_thorough() {
    let unfollowed = |breadth| {
        let mut world = World::new(40, 1, 1);
        // Each fails behind the last test only under our flags, so its confirmation fails.
        world.plant_at(UnitId(39), &[Set(HIDDEN, 1)]);
        (0..20).for_each(|index| _ = world.plant_at(UnitId(index), &[NeedOwnFlagsIfSet(HIDDEN)]));
        let found = search_with(&world, &Plan { breadth, ..Plan::for_order() }).0;
        assert_eq!((found.causes.len(), found.unfollowed.len() + found.unconfirmed.len()), (0, 20));
        found.unfollowed.len()
    };
    assert_eq!([Breadth::Sweep, Breadth::Thorough].map(unfollowed), [8, 0]);
}

#[test]
fn the_tests_of_a_class_that_only_runs_whole_share_the_blame() {
    let whole = |class| if class == 1 { Arrangement::Whole } else { Arrangement::Free };
    let mut world = World::of(simulation::suite(2, 2, whole), 1);
    let victim = world.plant_at(UnitId(0), &[Expect(HIDDEN, 0)]);
    let (bystander, culprit) = (world.plant_at(UnitId(2), &[Set(0, 1)]), world.plant_at(UnitId(3), &[Set(HIDDEN, 1)]));
    assert_eq!(blame(&detect(&world, 1)), [cause(&[bystander, culprit], &[victim])].into());
}

#[test]
fn a_further_writer_is_not_blamed_for_a_victim_that_by_then_fails_without_it() {
    let mut world = World::new(3, 1, 1);
    let culprit = world.plant_at(UnitId(0), &[Set(0, 1)]);
    world.plant_at(UnitId(2), &[Set(0, 2)]);
    let victim = world.plant_at(UnitId(1), &[ExpectOtherThan(0, 1), FailDuring(Purpose::Culprits)]);
    let baseline = watch(&world, world.suite.build_order());
    let (found, _) = search_from(&world, &given(&[&[1]]), baseline);
    assert_eq!(blame(&found), [cause(&[culprit], &[victim])].into());
    assert!(trials(&world, Purpose::Culprits).iter().any(|trial| trial.setup.order.contains(&UnitId(2))));
}
