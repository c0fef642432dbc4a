//! How much evidence stands behind each verdict.

use super::*;

/// The findings, and the length of each faithful run's order with whether anything failed in it.
fn with_faithful_runs(world: &World) -> (Findings, Vec<(usize, bool)>) {
    with_faithful_runs_of(world, &Plan::for_order())
}

fn with_faithful_runs_of(world: &World, plan: &Plan) -> (Findings, Vec<(usize, bool)>) {
    let baseline = watch(world, world.suite.build_order());
    let (found, _) = search_from(world, plan, baseline);
    let log = world.log.borrow();
    let faithful = log.iter().filter(|it| it.trial.mode == Mode::Faithful);
    (found, faithful.map(|it| (it.trial.setup.order.len(), it.failures().next().is_some())).collect())
}

/// Ten runs, at least four each: of `failing` tests with a failure, and of `passing` tests without.
#[track_caller]
fn assert_confirmation(runs: &[(usize, bool)], failing: usize, passing: usize) {
    let counts = [(failing, true), (passing, false)].map(|wanted| runs.iter().filter(|run| **run == wanted).count());
    assert!(runs.len() == 10 && counts[0] + counts[1] == 10 && counts.iter().all(|count| *count >= 4), "{runs:?}");
}

#[test]
fn a_cause_fails_by_itself_and_then_follows_a_draw_of_ten() {
    let mut world = World::new(3, 2, 1);
    world.plant_at(UnitId(4), &[Set(0, 1)]);
    world.plant_at(UnitId(1), &[Expect(0, 0)]);
    let runs = with_faithful_runs(&world).1;
    assert_eq!(runs[0], (2, true));
    assert_confirmation(&runs[1..], 2, 1);
}

#[test]
fn a_victim_that_once_failed_without_the_culprit_is_confirmed_in_full() {
    let mut world = World::new(4, 2, 1);
    world.plant_at(UnitId(6), &[Set(0, 1)]);
    let doubtful = world.plant_at(UnitId(0), &[Expect(0, 0), FailInFirstJvm]);
    let plain = world.plant_at(UnitId(2), &[Expect(0, 0)]);
    let (found, runs) = with_faithful_runs(&world);
    assert_eq!(blame(&found), [cause(&[UnitId(6)], &[doubtful, plain])].into());
    assert_confirmation(&runs[runs.len() - 10..], 2, 1);
}

#[test]
fn a_failure_that_the_same_run_does_not_bring_back_is_chance_and_costs_few_runs() {
    let mut world = World::new(3, 2, 1);
    let test = world.plant(&[FailInFirstJvm]);
    let (found, runs) = with_faithful_runs(&world);
    let rates = found
        .unblamed
        .iter()
        .map(|finding| (finding.test.unit, finding.rate.unwrap().failures, finding.rate.unwrap().runs > 10))
        .collect_vec();
    assert_eq!((rates, runs), (vec![(test, 1, true)], vec![(1, false); 4]));
    assert!(found.causes.is_empty() && found.unconfirmed.is_empty());
}

#[test]
fn chance_that_needs_company_is_measured_in_that_company() {
    let measured = (0..20).filter(|seed| {
        let mut world = World::new(2, 2, *seed);
        let company = world.plant_at(UnitId(0), &[Set(0, 1)]);
        let test = world.plant_at(UnitId(3), &[TossIfSet(0, 50)]);
        let (found, _) = with_faithful_runs(&world);
        let [finding] = &found.unblamed[..] else { return false };
        assert!(finding.test.unit == test && finding.failing.order.contains(&company), "{finding:?}");
        assert!(
            finding.rate.unwrap().runs >= 10 && finding.rate.unwrap().failures < finding.rate.unwrap().runs,
            "{finding:?}"
        );
        true
    });
    assert!(measured.count() >= 10);
}

#[test]
fn failures_beside_another_jvm_earn_no_further_repeats() {
    let mut world = World::new(3, 2, 1);
    world.plant(&[BindPort]);
    assert_eq!(with_faithful_runs(&world).1, [(1, false); 4]);
}

#[test]
fn a_brittle_test_that_has_passed_without_its_state_setter_is_in_doubt() {
    let mut world = World::new(3, 2, 1);
    let setters = [0, 2].map(|index| world.plant_at(UnitId(index), &[Set(HIDDEN, 1)]));
    let brittle = world.plant_at(UnitId(5), &[Expect(HIDDEN, 1)]);
    let orders = setters.map(|setter| vec![setter, brittle]).into_iter().chain([vec![brittle]]).collect();
    let (found, _) = search_with(&world, &Plan { breadth: Breadth::Given, orders, ..Plan::for_order() });
    assert!(names(&found, brittle) && trials(&world, Purpose::Judge).len() >= 2 * ROUNDS);
}

#[test]
fn a_test_that_fails_only_under_our_flags_is_not_called_broken() {
    let mut world = World::new(3, 2, 1);
    let upset = world.plant_at(UnitId(1), &[NeedOwnFlags]);
    let broken = world.plant_at(UnitId(4), &[Toss(100)]);
    let (found, _) = with_faithful_runs(&world);
    assert_eq!(found.unblamed.iter().map(|finding| finding.test.unit).collect_vec(), [broken]);
    assert_eq!(found.unconfirmed, [upset.into()]);
}

#[test]
fn a_test_that_failed_often_is_repeated_twenty_times_before_it_is_let_go() {
    let mut world = World::new(3, 2, 1);
    world.plant(&[NeedOwnFlags]);
    assert_eq!(with_faithful_runs(&world).1, [(1, false); 1 + 20]);
}

#[test]
fn a_coin_toss_that_joins_a_group_of_victims_is_not_confirmed_with_them() {
    for seed in 0..10 {
        let mut world = World::new(60, 1, seed);
        let culprit = world.plant_at(UnitId(0), &[Set(0, 1)]);
        let victim = world.plant_at(UnitId(1), &[Expect(0, 0)]);
        many(&mut world, 40, &[Toss(50)]);
        assert_eq!(blame(&search_with(&world, &given(&[&[1]])).0), [cause(&[culprit], &[victim])].into());
    }
}

#[test]
fn a_bystander_is_not_blamed_for_a_coin_toss_that_failed_behind_it_and_a_culprit() {
    // Shrinking ends at such a pair, and it holds through three runs, about once in three hundred searches.
    for seed in 200..500 {
        let mut world = World::new(10, 1, seed);
        let culprit = world.plant_at(UnitId(0), &[Set(0, 1)]);
        let victim = world.plant_at(UnitId(1), &[Expect(0, 0)]);
        many(&mut world, 3, &[Toss(50)]);
        assert_eq!(blame(&detect(&world, seed)), [cause(&[culprit], &[victim])].into(), "seed {seed}");
    }
}

#[test]
fn a_further_culprit_takes_three_runs_but_a_further_pair_takes_ten() {
    let runs = |cell| {
        let mut world = World::new(6, 1, 1);
        world.plant_at(UnitId(0), &[Expect(HIDDEN, 0)]);
        world.plant_at(UnitId(1), &[ExpectOtherThan(HIDDEN, 2), ExpectEitherUnset(HIDDEN, HIDDEN + 1)]);
        world.plant_at(UnitId(3), &[Set(HIDDEN, 1)]);
        world.plant_at(UnitId(4), &[if cell == HIDDEN { Set(HIDDEN, 2) } else { Set(cell, 1) }]);
        let (found, runs) = with_faithful_runs_of(&world, &given(&[&[3, 0], &[3, 4, 1]]));
        assert_eq!(blame(&found), [cause(&[UnitId(3), UnitId(4)], &[UnitId(0), UnitId(1)])].into());
        runs.len()
    };
    // Each witness also runs once by itself.
    assert_eq!([runs(HIDDEN), runs(HIDDEN + 1)], [2 + ROUNDS + 3, 2 + 2 * ROUNDS]);
}

#[test]
fn a_brittle_test_that_only_ever_passed_behind_its_state_setter_is_confirmed_once() {
    let mut world = World::new(3, 2, 1);
    world.plant_at(UnitId(0), &[Set(0, 1)]);
    world.plant_at(UnitId(5), &[Expect(0, 1)]);
    let runs = with_faithful_runs(&world).1;
    assert_eq!(runs[0], (1, true));
    assert_confirmation(&runs[1..], 1, 2);
}

#[test]
fn a_true_victim_outlives_the_false_witness_that_led_to_its_culprit() {
    let mut world = World::new(6, 1, 1);
    let victim = world.plant_at(UnitId(0), &[Expect(0, 0)]);
    let culprit = world.plant_at(UnitId(2), &[Set(0, 1)]);
    let lucky = FailIf(|jvm| jvm.sample.trial.purpose != Purpose::Judge && jvm.sample.passed(&UnitId(2).into()));
    world.plant_at(UnitId(3), &[lucky]);
    assert_eq!(blame(&search_with(&world, &given(&[&[3]])).0), [cause(&[culprit], &[victim])].into());
}
