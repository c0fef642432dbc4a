//! Tests that fail at some time of day, on some dates, or from some day on.

use itertools::Itertools;

use super::calendar::{Calendar, DAY, DAYS_AHEAD, MINUTE, at};
use super::history::{History, Lead};
use crate::run::{Answer, Occasion, What};
use crate::tuning::inputs::{DAYS_IN_A_STEP, FIRST_DAY_OF_EXPIRY};

/// A test that cannot bear any shift may be slow to fail, so it first gets two dates only, and then the nearest.
/// The second shows how long a run takes once the JVM is warm.
pub fn wanted(history: &History, calendar: &Calendar) -> Vec<Answer> {
    let (later, nearest) = (calendar.later(), end_of(calendar, FIRST_DAY_OF_EXPIRY));
    let is_read_directly = history.touches.iter().any(|touch| touch.what == What::Clock);
    if history.tried.is_empty() {
        return [later].into_iter().chain(is_read_directly.then(|| calendar.ordinary())).collect();
    }
    if history.passed(&later) || !history.can_pass {
        return all(calendar).into_iter().filter(|_| is_read_directly).collect();
    }
    let Some(last_good) = last_good_day(history, calendar) else {
        return Vec::from_iter((!history.has_native_code).then_some(nearest));
    };
    let steps = (FIRST_DAY_OF_EXPIRY..DAYS_AHEAD).step_by(DAYS_IN_A_STEP as usize).chain([DAYS_AHEAD]);
    let within = (last_good..DAYS_AHEAD.min(last_good + DAYS_IN_A_STEP)).filter(|_| history.tried.len() > 3);
    steps.chain(within).map(|day| end_of(calendar, day)).collect()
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
