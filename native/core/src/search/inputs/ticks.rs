//! Tests that fail when the clock ticks between two readings, or when it does not.
//!
//! The clock stands still on both sides of each contrast, so one tick is all that tells them apart.

use super::calendar::{Calendar, DAY, HOUR, MINUTE, MORNING, midnight};
use super::history::{History, Lead};
use crate::run::{Answer, LocalMillis, Ticks};
use crate::tuning::inputs::*;

/// Times of day at which only the millisecond turns, then the second too, and so on.
const TURNS: [i64; 5] = [MORNING + 101, MORNING, 10 * HOUR + 31 * MINUTE, 11 * HOUR, DAY];

pub fn wanted(history: &History, calendar: &Calendar) -> Vec<Answer> {
    let readings = readings(history);
    if readings < 2 {
        return Vec::new();
    }
    let [finest, .., midnight] = turns(calendar);
    // The set-up of its class may have read the clock in another test's time.
    let after = (1..=READINGS_TRIED.min(readings)).map(Ticks::After);
    let mut wanted = vec![Answer::Usual, before(midnight, Ticks::Never), before(midnight + 1, Ticks::Never)];
    // Those show how long a run takes once the JVM is warm, and whether it can bear a clock that stands still.
    if history.tried.is_empty() {
        return wanted;
    }
    let can_bear_it = history.passed(&before(midnight, Ticks::Never));
    wanted.extend(after.clone().filter(|_| can_bear_it).map(|ticks| before(midnight, ticks)));
    if !can_bear_it {
        let tries = if history.micros < MICROS_OF_A_QUICK_TEST_UNDER_LOAD { MILLISECONDS_TRIED } else { 2 };
        wanted.extend([before(finest, Ticks::Always)].into_iter().chain((finest..finest + tries).map(coarse)));
    }
    for ticks in after.filter(|ticks| history.failed(&before(midnight, *ticks))).take(1) {
        wanted.extend(turns(calendar).into_iter().flat_map(|turn| [before(turn, Ticks::Never), before(turn, ticks)]));
    }
    wanted
}

pub fn lead(history: &History, calendar: &Calendar) -> Option<Lead> {
    let turns @ [finest, .., midnight] = turns(calendar);
    // It may only mind the hour.
    let is_at_ease = history.passed(&before(midnight + 1, Ticks::Never));
    let with_a_tick =
        |(turn, reading)| history.contrast(&before(turn, Ticks::After(reading)), &before(turn, Ticks::Never));
    let ticked = itertools::iproduct!(turns, 1..=READINGS_TRIED).filter(|_| is_at_ease).find_map(with_a_tick);
    // A cold JVM is too slow for two readings in one millisecond, so the judge's clock stands still for longer.
    let unticked = (finest..finest + MILLISECONDS_TRIED)
        .find_map(|it| history.contrast(&coarse(it), &before(finest, Ticks::Always)));
    let unticked = unticked.map(|lead| Lead { failing: before(finest, Ticks::Never), ..lead });
    let can_pass = history.can_pass || history.passed(&Answer::Usual);
    // A slow machine ticks between two readings. One that needs more luck than that is simply broken.
    ticked.filter(|_| can_pass).or(unticked.filter(|_| can_pass || readings(history) == 2))
}

pub fn for_a_patch(calendar: &Calendar) -> Vec<Answer> {
    let [finest, .., midnight] = turns(calendar);
    let single = (1..=2 * READINGS_TRIED).map(|reading| before(midnight, Ticks::After(reading)));
    single.chain([before(finest, Ticks::Always)]).collect()
}

fn readings(history: &History) -> u32 {
    history.touches.iter().filter_map(|touch| touch.value.parse().ok()).max().unwrap_or(0)
}

fn turns(calendar: &Calendar) -> [LocalMillis; 5] {
    TURNS.map(|time| midnight(calendar.soon()) + time)
}

fn before(turn: LocalMillis, ticks: Ticks) -> Answer {
    Answer::Still { local: turn - 1, micros: MICROS_STANDING_STILL, ticks }
}

/// As a real clock can be: it stands still for no more than a millisecond.
fn coarse(local: LocalMillis) -> Answer {
    Answer::Still { local, micros: MICROS_OF_A_MILLISECOND, ticks: Ticks::Never }
}
