//! Tests that a date, a tick, a draw, a collection, a port or the network breaks. The simulated day is 1 January 1970.

use super::disturbed::{HOOKED, found_by, lines, plan_for, scripted};
use super::*;
use crate::run::{Answer, Occasion, Ticks, What};
use crate::simulation::Act;

const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;
const READS: Act = Touch(What::Clock, 2);

fn time(answer: &Answer) -> i64 {
    match answer {
        Answer::Date { local, .. } | Answer::Still { local, .. } => *local,
        _ => 0,
    }
}

/// What breaks the one test of a suite.
fn answer(script: &[Act]) -> Option<Answer> {
    let world = scripted(1, &[script]);
    let found = search_with(&world, &plan_for(&Kind::ALL, 7)).0;
    let findings = found.causes.iter().flat_map(|cause| &cause.findings);
    findings.map(|it| it.answer(&world.suite).unwrap().clone()).at_most_one().ok().unwrap()
}

fn occasion(breaks: fn(&Answer) -> bool) -> Option<(Occasion, i64)> {
    let Answer::Date { occasion, local, .. } = answer(&[Ask(What::Clock, 1, breaks), READS])? else { panic!() };
    Some((occasion, local / DAY))
}

#[test]
fn a_time_of_day_is_not_taken_for_a_tick_nor_a_date_that_passes_for_a_holiday() {
    assert_eq!(occasion(|it| time(it) % DAY > 22 * HOUR), Some((Occasion::TimeOfDay, 13)));
    assert_eq!(occasion(|it| time(it) / DAY % 7 == 2), Some((Occasion::Weekday, 16)));
    assert_eq!(occasion(|it| time(it) > 100 * DAY + HOUR), Some((Occasion::Expiry, 100)));
}

#[test]
fn a_weekday_is_named_also_when_it_has_already_begun_in_another_zone() {
    let on_that_day = Ask(What::Clock, 1, |it| time(it) / DAY % 7 == 2);
    let found = answer(&[on_that_day, FailIf(|jvm| jvm.hour_at(1) == "east")]);
    assert!(matches!(found, Some(Answer::Date { occasion: Occasion::Weekday, .. })), "{found:?}");
}

#[test]
fn no_date_is_blamed_that_is_over_a_year_away_or_where_any_shift_breaks_the_test() {
    assert_eq!(occasion(|it| time(it) > 370 * DAY), None);
    assert_eq!(occasion(|it| time(it) > 500 * DAY), None);
    assert_eq!(occasion(|it| time(it) > 0), None);
    let with_a_file = [Ask(What::Clock, 1, |it| time(it) > 30 * DAY), Touch(What::OutsideClock, 2)];
    assert_eq!(answer(&with_a_file), None);
}

#[test]
fn a_tick_is_told_by_the_least_that_has_to_turn() {
    let minute =
        |it: &Answer| matches!(it, Answer::Still { local, ticks: Ticks::After(1), .. } if (local + 1) % 60_000 == 0);
    let turn = time(&answer(&[Ask(What::Clock, 1, minute), READS]).unwrap()) + 1;
    assert!(turn % 60_000 == 0 && turn % HOUR != 0, "{turn}");
}

#[test]
fn a_tick_is_heard_after_the_judge_has_let_a_date_go() {
    let ticks = |it: &Answer| matches!(it, Answer::Still { ticks: Ticks::After(1), .. });
    let seems_to = |it: &Answer| matches!(it, Answer::Date { .. }) && time(it) / DAY % 7 == 2;
    let on_any_date = |jvm: &mut simulation::Jvm| {
        jvm.sample.trial.purpose == Purpose::Judge && jvm.disturbance().has(Kind::Environment)
    };
    let found = answer(&[Ask(What::Clock, 1, ticks), Ask(What::Clock, 2, seems_to), FailIf(on_any_date)]);
    assert!(found.is_some_and(|it| ticks(&it)));
}

#[test]
fn a_clock_that_stands_still_is_blamed_only_if_a_real_one_can_for_that_long() {
    let at_once = |it: &Answer| matches!(it, Answer::Still { ticks: Ticks::Never, .. });
    assert!(answer(&[Ask(What::Clock, 1, at_once), READS]).is_some_and(|it| at_once(&it)));
    let after_a_sleep = |it: &Answer| matches!(it, Answer::Still { ticks: Ticks::Never, micros: 1000.., .. });
    assert_eq!(answer(&[Ask(What::Clock, 1, after_a_sleep), READS]), None);
}

#[test]
fn a_test_that_needs_a_tick_is_found_on_a_machine_that_is_too_quick_for_it_ever_to_pass() {
    let needs_a_tick = |it: &Answer| !matches!(it, Answer::Still { ticks: Ticks::Always, .. });
    let found = answer(&[Ask(What::Clock, 1, needs_a_tick), READS]);
    assert!(matches!(found, Some(Answer::Still { ticks: Ticks::Never, .. })), "{found:?}");
    assert_eq!(answer(&[Ask(What::Clock, 1, needs_a_tick), READS, READS, READS]), None);
}

#[test]
fn one_draw_in_a_thousand_is_found_with_its_line_and_its_rate() {
    let found = found_by(Kind::Timing, 1, &[&[Draw(1, 1)], &[Draw(2, 0)], &[Draw(3, 300), READS, READS]]);
    assert_eq!(lines(&found), [(0, vec![1]), (2, vec![3])]);
    let per_mille = found.iter().map(|it| it.rate.map(|rate| 1000 * rate.failures / rate.runs)).collect_vec();
    assert!(matches!(per_mille[..], [Some(0..=3), Some(200..=400)]), "{per_mille:?}");
}

#[test]
fn a_test_is_not_priced_by_the_cold_jvm_that_it_ran_first_in() {
    let mut world = scripted(2, &[&[Draw(1, 300)], &[Draw(2, 300)]]);
    world.warm_up = 900;
    assert_eq!(search_with(&world, &plan_for(&Kind::ALL, 7)).0.causes.len(), 2);
}

#[test]
fn a_test_that_draws_is_not_accused_of_what_else_fails_it() {
    for other in [&[Toss(50)][..], &[FailEveryRun(2)], &[HOOKED]] {
        assert_eq!(answer(&[&[Draw(1, 0)], other].concat()), None, "{other:?}");
    }
}

#[test]
fn collections_and_ports_share_their_jvms() {
    let jvms = |classes| {
        let mut world = World::new(classes, 2, 1);
        for unit in 0..classes {
            world.plant_at(UnitId(2 * unit), &[Ask(What::Weak, 1, |it| *it == Answer::Collect)]);
            world.plant_at(UnitId(2 * unit + 1), &[Ask(What::FixedPort, 2, |it| *it == Answer::Taken(1))]);
        }
        let found = search_with(&world, &plan_for(&[Kind::Timing], 7)).0;
        assert_eq!(found.causes.iter().map(|cause| cause.findings.len()).collect_vec(), [classes as usize; 2]);
        world.jvms()
    };
    assert_eq!(jvms(10), jvms(2));
}

#[test]
fn a_test_that_reaches_another_machine_is_judged_without_doing_so_again() {
    let world = scripted(1, &[&[Ask(What::Host, 1, |it| *it == Answer::Offline), Draw(2, 0), Scribble(3)]]);
    let found = search_with(&world, &plan_for(&[Kind::Environment, Kind::Timing], 7)).0;
    assert_eq!((found.causes[0].first().verdict, found.outside.len()), (Verdict::EnvironmentDependent, 1));
    let online = world.log.borrow().iter().filter(|sample| sample.passed(&UnitId(0).into())).count();
    assert!(online <= 5 && world.executions.get() < 30, "{online}");
}

#[test]
fn a_test_that_uses_a_server_gets_no_other_clock_or_seed() {
    let world = scripted(1, &[&[Touch(What::Server, 1), READS, READS, Draw(3, 500)]]);
    search_with(&world, &plan_for(&Kind::ALL, 7));
    assert_eq!(world.log.borrow().iter().flat_map(|sample| sample.trial.setup.disturbance.inputs()).count(), 0);
}

#[test]
fn a_test_for_whose_dates_there_is_no_time_is_counted_as_left_out() {
    let effort = search_with(&scripted(1, &[&[READS, Sleep(500)]]), &plan_for(&[Kind::Environment], 7)).0.effort;
    assert_eq!((effort.answered.len(), effort.unanswered.into_values().collect_vec()), (0, vec![1]));
}

#[test]
fn a_busy_machine_leaves_no_test_of_a_small_suite_without_its_dates() {
    assert!(answer(&[Sleep(280), Ask(What::Clock, 1, |it| time(it) / DAY % 7 == 2), READS]).is_some());
}
