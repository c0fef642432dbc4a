//! Second runs, and all kinds in one search.

use std::cell::RefCell;

use super::disturbed::{lines, plan_for};
use super::*;
use crate::run::What;

fn detect_all(world: &World, seed: u64) -> Findings {
    search_from(world, &plan_for(&Kind::ALL, seed), watch(world, world.suite.build_order())).0
}

/// A culprit, and then the test that each kind should find.
fn plant_each_kind(world: &mut World) -> [UnitId; 6] {
    let scripts: [&[simulation::Act]; 6] = [
        &[Set(0, 1)],
        &[Expect(0, 0)],
        &[Expect(1, 0), Set(1, 1)],
        &[Touch(What::Collection, 1), ExpectKept(2)],
        &[ExpectUsual(What::Locale, 3)],
        &[Scribble(4), Race(5)],
    ];
    scripts.map(|script| world.plant(script))
}

pub fn by_purpose(world: &World) -> String {
    format!(
        "{} JVMs: {:?}",
        world.jvms(),
        world.log.borrow().iter().map(|it| it.trial.purpose).sorted().dedup_with_count().collect_vec()
    )
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn causes_of_all_kinds_are_found_in_one_noisy_suite(seed in 0..10_000u64) {
        let mut world = World::new(12, 4, seed);
        let [culprit, tests @ ..] = plant_each_kind(&mut world);
        for noise in [Toss(50), FailEveryRun(2), FailEveryRun(3), Toss(100), BindPort, Set(2, 1)] {
            world.plant(&[noise]);
        }
        let causes = detect_all(&world, seed).causes.into_iter().sorted_by_key(|cause| cause.kind).collect_vec();
        let said = causes.iter().map(|cause| (cause.kind, culprits(cause), lines(&cause.findings))).collect_vec();
        let blamed = [vec![culprit], vec![tests[1]], vec![], vec![], vec![]];
        let at = tests.iter().zip([vec![], vec![], vec![2], vec![3], vec![5]]).map(|(test, lines)| vec![(test.0, lines)]);
        prop_assert_eq!(said, itertools::izip!(Kind::ALL, blamed, at).collect_vec());
        prop_assert_eq!(causes[3].first().failing.disturbance.settings().into_keys().collect_vec(), ["locale"]);
    }

    #[test]
    fn tests_that_spoil_their_own_state_are_found_and_no_others(seed in 0..1000u64) {
        let mut world = World::new(6, 5, seed);
        let spoilers = [0, 1].map(|cell| (world.plant(&[Expect(cell, 0), Set(cell, 1)]), format!("s{cell}")));
        world.plant(&[Toss(50)]);
        world.plant(&[Toss(100)]);
        let found = search_with(&world, &plan_for(&[Kind::Idempotence], seed)).0;
        let named = found.causes.iter().map(|cause| (cause.first().test.unit, cause.state[0].state.to_string()));
        prop_assert_eq!(named.collect::<BTreeSet<_>>(), spoilers.into());
    }

    #[test]
    fn a_leak_with_a_victim_that_also_spoils_its_own_next_run_is_one_cause(seed in 0..1000u64, hidden in 0..2u8) {
        let (mut world, cell) = (World::new(4, 2, seed), hidden * HIDDEN);
        let (culprit, victim) = (world.plant(&[Expect(cell, 0), Set(cell, 1)]), world.plant(&[Expect(cell, 0)]));
        prop_assert_eq!(blame(&detect_all(&world, seed)), [cause(&[culprit], &[culprit, victim])].into());
    }
}

#[test]
fn chance_and_rhythm_get_no_cause_in_a_thousand_suites() {
    let accused = (0..1000).filter_map(|seed| {
        let mut world = World::new(4, 1, seed);
        world.plant(&[Set(0, 1)]);
        for noise in [Toss(50), if seed % 2 == 0 { FailEveryRun(2) } else { FailEvery(2) }] {
            // A slow test gets fewer repeats for its rate, which are beside the point here.
            world.plant(&[
                ExpectOtherThan(0, 9),
                Touch(What::Collection, 1),
                Touch(What::Weak, 3),
                Scribble(2),
                noise,
                Sleep(1000),
            ]);
        }
        let found = detect_all(&world, seed);
        found.causes.first().map(|cause| (seed, cause.kind, cause.first().test.unit.0))
    });
    assert_eq!(accused.collect_vec(), []);
}

#[test]
fn a_test_that_another_spoils_gets_a_second_run_without_it() {
    let mut world = World::new(2, 2, 1);
    let first = world.plant_at(UnitId(0), &[Expect(0, 0), Set(0, 1)]);
    let second = world.plant_at(UnitId(2), &[Expect(0, 0), Expect(1, 0), Set(1, 1)]);
    let found = search_from(&world, &plan_for(&[Kind::Idempotence], 1), watch(&world, vec![second, first])).0;
    assert_eq!(blame(&found), [first, second].map(|test| cause(&[test], &[test])).into());
}

#[test]
fn each_cause_is_told_once_and_the_first_before_the_search_ends() {
    let mut world = World::new(12, 4, 1);
    plant_each_kind(&mut world);
    let (baseline, told) = (watch(&world, world.suite.build_order()), RefCell::new(Vec::new()));
    let tell = |cause: &Cause| told.borrow_mut().push((cause.kind, world.jvms()));
    search(&mut world.scheduler(), &plan_for(&Kind::ALL, 1), &world, baseline, &tell);
    let told = told.take();
    assert_eq!(told.iter().map(|(kind, _)| *kind).sorted().collect_vec(), Kind::ALL[..5]);
    assert!(told[0].1 < world.jvms(), "{told:?}");
}

#[test]
fn a_hurried_search_finds_what_the_probe_sees_in_a_quarter_of_the_time() {
    for seed in 0..5 {
        let mut world = World::new(100, 10, seed);
        world.suite.build_order().into_iter().step_by(10).for_each(|unit| _ = world.plant_at(unit, &[Sleep(100)]));
        plant_each_kind(&mut world);
        detect_all(&world, seed);
        let (whole, told) = (world.clock.take(), RefCell::new(Vec::new()));
        let tell = |cause: &Cause| told.borrow_mut().push((cause.kind, world.clock.get()));
        let baseline = watch(&world, world.suite.build_order());
        // No search can spare the first run.
        let first = world.clock.take();
        search(&mut world.scheduler(), &Plan { hurried: true, ..plan_for(&Kind::ALL, seed) }, &world, baseline, &tell);
        let (kind, at) = told.take()[0];
        assert!(kind == Kind::Order && at <= (whole - first) / 4, "{at} of {whole}");
    }
}

#[test]
fn five_unrelated_causes_in_a_thousand_tests_share_their_jvms() {
    for seed in 0..5 {
        let mut world = World::new(100, 10, seed);
        let planted = [0, 1, 2, 3, 4].map(|cell| {
            // Causes that share a class cannot share a JVM.
            let mut plant = |role: u32, act| {
                world.plant_at(UnitId((3 * u32::from(cell) + role) * (seed as u32 * 10 + 7) % 100 * 10 + role), &[act])
            };
            cause(&[plant(0, Set(cell, 1))], &[plant(1, Expect(cell, 0)), plant(2, Expect(cell, 0))])
        });
        assert_eq!(blame(&detect_all(&world, seed)), planted.into());

        assert!(world.jvms() <= 40, "{}", by_purpose(&world));
    }
}

/// Users have these keys in their files.
#[test]
fn keys_never_change() {
    let mut world = World::new(12, 1, 1);
    let scripts: [&[simulation::Act]; 11] = [
        &[Set(0, 1)],
        &[Expect(0, 0)],
        &[Set(HIDDEN, 1)],
        &[Expect(HIDDEN, 0)],
        &[Set(1, 1)],
        &[Expect(1, 1)],
        &[Expect(2, 0), Set(2, 1)],
        &[Expect(HIDDEN + 1, 0), Set(HIDDEN + 1, 1)],
        &[ExpectKept(1)],
        &[ExpectUsual(What::Zone, 2)],
        &[Race(3)],
    ];
    (0..).zip(scripts).for_each(|(unit, script)| _ = world.plant_at(UnitId(unit), script));
    let keys =
        detect_all(&world, 1).causes.iter().flat_map(|cause| cause.keys(&world.suite, &world)).sorted().collect_vec();
    let pinned = [
        "c57840681e30", // order: s0
        "5ad6fc4be48b", // order: p.C2
        "f608d47a3540", // order: s100
        "133e196a2e11", // brittle: s1
        "f26e28a63615", // idempotence: s2
        "ebe13a9f5d72", // idempotence: p.C7#m0
        "b06de02f6b00", // unordered: p.Main.at1
        "6a8559712967", // environment: time zone p.Main.at2
        "0881c0010644", // timing: p.Main at3
        "7d18059dac79", // timing: p.C10#m0
    ];
    assert_eq!(keys, pinned.into_iter().sorted().collect_vec());
}
