//! Finds the tests that a delay or another random number breaks, and measures how often.

use std::collections::BTreeMap;

use anyhow::Result;
use flaky_core::run::{Mode, Sample, Test};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::disturbance::Disturbance;
use crate::kinds::perturb::evidence::{Isolated, counts, isolate, screen};
use crate::kinds::perturb::{CHECKING, Conviction, Haul, Plan, Shown, Stage, Touch, Tracing, order_of, seed_for};
use crate::report::Rate;

const DELAYED: [Disturbance; 4] = [Disturbance::Workers, Disturbance::Test, Disturbance::Any, Disturbance::Any];
/// More runs of the tests that draw random numbers. They are cheap, as nothing is delayed.
const DRAWS: usize = 6;
/// A race is not lost every time, so a suspect gets this many runs to fail again.
const CHANCES: usize = 3;
/// Runs with the disturbance, and as many without.
const MEASURED: usize = 5;
/// The likeliest fault first.
const FAULTS: [&str; 5] = ["sleep", "wait", "random", "clock", "start"];

/// Returns how many tests were chosen. `effort` multiplies the rounds.
pub fn search(
    stage: &mut dyn Stage,
    units: &Order,
    baseline: &Sample,
    seed: u64,
    effort: usize,
    haul: &mut Haul,
) -> Result<usize> {
    let rounds = DELAYED.iter().cycle().take(DELAYED.len() * effort).enumerate();
    let plans = rounds.map(|(round, how)| how.plan(&seed_for(seed, "delay", round))).collect_vec();
    // The first round also shows which tests start threads, sleep, or read a clock or a random source.
    let mut sweep = stage.play("Delaying threads", vec![plans[0].traced(Tracing::Sites).trial(Mode::Fast, units)])?;
    let touching = |wanted: fn(&Touch) -> bool| {
        let touches = sweep[0].touches.iter().filter(|(_, touches)| touches.iter().any(wanted));
        touches.map(|(unit, _)| Test::from(*unit)).collect_vec()
    };
    let (chosen, drawing) = (touching(|_| true), touching(|touch| touch.what == "random"));
    sweep.extend(screen(stage, "Delaying threads", &chosen, &plans[1..])?);
    sweep.extend(screen(stage, "Drawing other random numbers", &drawing, &undisturbed(seed, "draw", DRAWS * effort))?);

    let mut groups: BTreeMap<Plan, Vec<Test>> = BTreeMap::new();
    for shown in &sweep {
        for (test, failure) in shown.sample.failures() {
            let ever_passed = baseline.passed(test) || sweep.iter().any(|shown| shown.sample.passed(test));
            let is_chosen = chosen.iter().any(|chosen| chosen.unit == test.unit);
            if is_chosen && ever_passed && counts(failure) && haul.suspects.insert(test.clone()) {
                groups.entry(shown.plan.traced(Tracing::Off)).or_default().push(test.clone());
            }
        }
    }
    for (plan, mut tests) in groups {
        let mut isolated: Vec<Isolated> = Vec::new();
        for _ in 0..CHANCES {
            isolated.extend(isolate(stage, &tests, &plan.traced(Tracing::Sites))?);
            tests.retain(|test| isolated.iter().all(|suspect| suspect.test != *test));
        }
        if !isolated.is_empty() {
            haul.convictions.extend(measure(stage, &isolated, &plan, seed)?);
        }
    }
    Ok(chosen.len())
}

/// These go through the same hooks, so that a failure of the hooks' making shows on both sides.
fn undisturbed(seed: u64, purpose: &str, count: usize) -> Vec<Plan> {
    (0..count).map(|round| Disturbance::None.plan(&seed_for(seed, purpose, round))).collect()
}

fn measure(stage: &mut dyn Stage, suspects: &[Isolated], plan: &Plan, seed: u64) -> Result<Vec<Conviction>> {
    let suite = stage.suite();
    let tests = suspects.iter().map(|suspect| suspect.test.clone()).collect_vec();
    let order = order_of(&suite, &tests);
    let plans = undisturbed(seed, "control", MEASURED).into_iter().flat_map(|control| [plan.clone(), control]);
    let runs = stage.play(CHECKING, plans.map(|plan| plan.trial(Mode::Faithful, &order)).collect())?;

    // The same numbers without the delays tell which of the two broke a test that has both.
    let drawing = suspects.iter().filter(|it| it.touches.iter().any(|touch| touch.what == "random"));
    let drawing = drawing.map(|suspect| suspect.test.clone()).collect_vec();
    let same_numbers = screen(stage, CHECKING, &drawing, &[Disturbance::None.plan(plan.get("seed"))])?;

    let convict = |suspect: &Isolated| {
        let test = &suspect.test;
        let failure_in = |shown: &Shown| shown.sample.failure(test).filter(|failure| counts(failure)).cloned();
        let rate = |skipped| {
            let failures = runs.iter().skip(skipped).step_by(2).filter_map(failure_in).count();
            Rate { failures: failures as u32, runs: MEASURED as u32 }
        };
        let (with, without) = (rate(0), rate(1));
        let by_chance = same_numbers.iter().any(|shown| failure_in(shown).is_some());
        let faults = if by_chance { &["random"][..] } else { &FAULTS };
        let fault = faults.iter().find_map(|what| suspect.touches.iter().rfind(|touch| touch.what == *what));
        (with.failures + without.failures >= 2).then_some(Conviction {
            test: test.clone(),
            failure: runs.iter().find_map(failure_in)?,
            failing: suspect.proof.clone(),
            passing: runs.iter().rfind(|shown| shown.sample.passed(test))?.proof(&suite, test),
            touches: fault.into_iter().cloned().collect(),
            rates: Some((with, without)),
        })
    };
    Ok(suspects.iter().filter_map(convict).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::perturb::simulation::{Act, Simulation, convicted, site};

    fn touch(act: &mut Act, what: &str, line: usize) {
        act.touches.push(Touch::at(what, &site(line)));
    }

    fn hunt(mut stage: Simulation) -> (Haul, usize) {
        let (baseline, units, mut haul) = (stage.baseline(), stage.suite().build_order(), Haul::default());
        let chosen = search(&mut stage, &units, &baseline, 7, 1, &mut haul).unwrap();
        (haul, chosen)
    }

    #[test]
    fn a_lost_race_is_convicted_with_its_wait_and_its_rates() {
        let (haul, chosen) = hunt(Simulation::new(3, 1, |act| {
            if act.unit > 0 {
                [("start", 1), ("sleep", 2), ("random", 3)].into_iter().for_each(|(what, line)| touch(act, what, line));
            }
            act.unit == 1 && act.plan.get("late") == "workers"
        }));
        assert_eq!((convicted(&haul), chosen), (vec![(1, vec![2])], 2));
        assert_eq!(haul.convictions[0].rates, Some((Rate { failures: 5, runs: 5 }, Rate { failures: 0, runs: 5 })));
    }

    #[test]
    fn an_unlucky_number_is_blamed_on_its_source_and_not_on_a_sleep() {
        let (haul, _) = hunt(Simulation::new(1, 1, |act| {
            [("random", 1), ("sleep", 2)].into_iter().for_each(|(what, line)| touch(act, what, line));
            act.plan.get("seed") == seed_for(7, "delay", 0)
        }));
        assert_eq!(convicted(&haul), [(0, vec![1])]);
    }

    #[test]
    fn starved_brittle_and_failing_tests_are_not_convicted() {
        let (haul, _) = hunt(Simulation::new(5, 1, |act| {
            if act.unit > 0 {
                touch(act, "start", 1);
            }
            if act.unit == 1 {
                act.failure.exception = "org.junit.runners.model.TestTimedOutException".into();
            }
            let is_alone = act.earlier.iter().all(|(unit, _)| *unit != 0);
            [false, act.plan.get("late") == "workers", is_alone, true, !act.plan.settings.is_empty()][act.unit]
        }));
        assert_eq!(convicted(&haul), []);
    }
}
