use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::*;
use crate::fixtures::order;
use crate::simulation::Act::{self, *};
use crate::simulation::World;
use crate::state::State;
use crate::suite::UnitId;

fn world(seed: u64, scripts: &[&[Act]]) -> World {
    let mut world = World::new(scripts.len() as u32, 1, seed);
    (0..).zip(scripts).for_each(|(unit, script)| _ = world.plant_at(UnitId(unit), script));
    world
}

/// That the test after `culprit` is its victim.
fn claim(culprit: u32, demand: Demand) -> Claim {
    Claim {
        tests: vec![UnitId(culprit + 1).into()],
        failing: vec![order(&[culprit, culprit + 1]).into()],
        passing: vec![order(&[culprit + 1]).into()],
        demand,
        company: Company::Pooled(vec![State::Property(culprit.to_string())]),
    }
}

fn holds(world: &World, claims: &[Claim]) -> Vec<bool> {
    world.scheduler().judge_all(claims).unwrap().iter().map(|proofs| !proofs.is_empty()).collect()
}

#[test]
fn a_draw_has_ten_rounds_with_four_of_each_and_no_rhythm() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let draws = (0..2000).map(|_| full_draw(&mut random)).unique().collect_vec();
    assert!(draws.len() > 500);
    for draw in draws {
        assert!(draw.len() == 10 && (4..=6).contains(&draw.iter().filter(|it| **it).count()), "{draw:?}");
        assert!(draw[2..] != draw[..8] && draw[3..] != draw[..7], "{draw:?}");
    }
}

#[test]
fn unrelated_claims_share_ten_jvms() {
    let world =
        world(1, &[&[Set(0, 1)], &[Expect(0, 0)], &[Set(1, 1)], &[Expect(1, 0)], &[Set(2, 1)], &[Expect(2, 0)]]);
    assert_eq!((holds(&world, &[0, 2, 4].map(|it| claim(it, Demand::Full))), world.jvms()), (vec![true; 3], 10));
}

#[test]
fn a_claim_that_another_upsets_is_heard_again_alone_and_none_holds_on_anothers_strength() {
    for seed in 0..50 {
        let world = world(seed, &[&[Set(0, 1)], &[Expect(0, 0)], &[Set(0, 2)], &[Expect(0, 0)], &[], &[Expect(0, 0)]]);
        assert_eq!(holds(&world, &[0, 2, 4].map(|it| claim(it, Demand::Full))), [true, true, false]);
    }
}

#[test]
fn each_demand_takes_its_own_number_of_faithful_and_quick_runs() {
    let further = |on_record| Demand::Further { on_record };
    for (demand, expected) in [
        (Demand::Full, [10, 0]),
        (Demand::Once, [2, 0]),
        (Demand::SecondRun { is_new: true }, [6, 0]),
        (Demand::SecondRun { is_new: false }, [3, 0]),
        (further(20), [3, 0]),
        (further(5), [3, 2]),
    ] {
        let world = world(1, &[&[Set(0, 1)], &[Expect(0, 0)]]);
        assert_eq!(holds(&world, &[claim(0, demand)]), [true]);
        let runs = [Mode::Faithful, Mode::Fast]
            .map(|mode| world.log.borrow().iter().filter(|it| it.trial.mode == mode).count());
        assert_eq!(runs, expected, "{demand:?}");
    }
}

#[test]
fn no_demand_is_met_by_a_test_that_always_ends_alike() {
    let demands = [Demand::Full, Demand::Once, Demand::Further { on_record: 20 }];
    for (demand, percent) in demands.into_iter().cartesian_product([0, 100]) {
        assert_eq!(holds(&world(1, &[&[], &[Toss(percent)]]), &[claim(0, demand)]), [false], "{demand:?}");
    }
}

#[test]
fn a_rhythm_never_follows_the_draw() {
    for (seed, period) in (0..1000).cartesian_product([2, 3]) {
        assert_eq!(holds(&world(seed, &[&[], &[FailEveryRun(period)]]), &[claim(0, Demand::Full)]), [false], "{seed}");
    }
}
