//! Tests that fail at some time of day, on some dates, or from some day on.

use itertools::Itertools;

use super::calendar::{Calendar, DAY, DAYS_AHEAD, MINUTE, at};
use super::history::{History, Lead};
use crate::run::{Answer, Occasion, What};
use crate::tuning::inputs::{DAYS_IN_A_STEP, FIRST_DAY_OF_EXPIRY};

/// A test that cannot bear any shift may hang, so it first gets one date only.
pub fn wanted(history: &History, calendar: &Calendar) -> Vec<Answer> {
    let mut wanted = vec![calendar.later()];
    if !history.tried.is_empty() && history.touches.iter().any(|touch| touch.what == What::Clock) {
        wanted.extend(all(calendar));
    }
    if history.can_pass && history.failed(&calendar.later()) {
        let steps = (FIRST_DAY_OF_EXPIRY..DAYS_AHEAD).step_by(DAYS_IN_A_STEP as usize).chain([DAYS_AHEAD]);
        let within = last_good_day(history, calendar).map(|day| day..DAYS_AHEAD.min(day + DAYS_IN_A_STEP));
        wanted.extend(steps.chain(within.into_iter().flatten()).map(|day| end_of(calendar, day)));
    }
    wanted
}

pub fn all(calendar: &Calendar) -> Vec<Answer> {
    calendar.contrasts().into_iter().flat_map(|(failing, passing)| [passing, failing]).unique().collect()
}

pub fn lead(history: &History, calendar: &Calendar) -> Option<Lead> {
    let expiry = last_good_day(history, calendar).filter(|_| history.failed(&calendar.later()));
    let expiry = expiry.map(|day| (end_of(calendar, day + 1), end_of(calendar, day)));
    expiry.into_iter().chain(calendar.contrasts()).find_map(|(failing, passing)| history.contrast(&failing, &passing))
}

/// In days from now.
fn last_good_day(history: &History, calendar: &Calendar) -> Option<u64> {
    (FIRST_DAY_OF_EXPIRY..=DAYS_AHEAD).rfind(|day| history.passed(&end_of(calendar, *day)))
}

fn end_of(calendar: &Calendar, day: u64) -> Answer {
    at(calendar.in_days(day), DAY - 30 * MINUTE, Occasion::Expiry)
}
