//! The local times that are tried. All lie ahead, as a build will meet them.

use chrono::{DateTime, Datelike, Days, NaiveDate, Weekday};

use crate::run::{Answer, LocalMillis, Occasion};

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
/// Two digits everywhere, and far from noon and midnight.
pub const MORNING: i64 = 10 * HOUR + 30 * MINUTE + 10 * SECOND;
pub const DAYS_AHEAD: u64 = 366;

pub struct Calendar {
    today: NaiveDate,
    /// Empty where the build pins its own.
    zone: String,
}

pub fn midnight(day: NaiveDate) -> LocalMillis {
    day.and_time(Default::default()).and_utc().timestamp_millis()
}

pub fn at(day: NaiveDate, time: i64, occasion: Occasion) -> Answer {
    Answer::Date { local: midnight(day) + time, occasion, zone: String::new() }
}

/// A Wednesday in the middle of a month in which no clock changes.
fn is_ordinary(day: &NaiveDate) -> bool {
    day.weekday() == Weekday::Wed && (13..=25).contains(&day.day()) && ![3, 10, 12].contains(&day.month())
}

fn first_after(day: NaiveDate, fits: impl Fn(&NaiveDate) -> bool) -> NaiveDate {
    day.iter_days().skip(1).find(fits).unwrap_or(day)
}

impl Calendar {
    /// `now` is in milliseconds since 1970.
    pub fn new(now: u64, zone: &str) -> Self {
        Self { today: DateTime::from_timestamp_millis(now as i64).unwrap_or_default().date_naive(), zone: zone.into() }
    }

    pub fn in_days(&self, days: u64) -> NaiveDate {
        self.today + Days::new(days)
    }

    pub fn soon(&self) -> NaiveDate {
        first_after(self.in_days(1), is_ordinary)
    }

    pub fn ordinary(&self) -> Answer {
        at(self.soon(), MORNING, Occasion::Ordinary)
    }

    /// An ordinary morning, more than a year from now.
    pub fn later(&self) -> Answer {
        at(first_after(self.in_days(DAYS_AHEAD), is_ordinary), MORNING, Occasion::Ordinary)
    }

    /// Each with an ordinary time that is no earlier day, so that a date which has passed by then is not taken for it.
    pub fn contrasts(&self) -> Vec<(Answer, Answer)> {
        let soon = self.soon();
        let times = [DAY - MINUTE, 30 * SECOND, 12 * HOUR - MINUTE, 12 * HOUR + 30 * SECOND];
        let times = times.map(|time| (at(soon, time, Occasion::TimeOfDay), self.ordinary()));

        let date = |month, day| first_after(self.in_days(1), |it| (it.month(), it.day()) == (month, day));
        let weekdays = [3, 4, 2, 5].map(|days| (soon + Days::new(days), Occasion::Weekday));
        let months = [date(1, 31), date(5, 31), date(6, 1)].map(|day| (day, Occasion::EndOfMonth));
        // Then the week-based year differs on one of the two days, by the American rules and by ISO's.
        let ends_in_a_week =
            |it: &NaiveDate| (it.month(), it.day()) == (12, 31) && it.weekday().number_from_monday() < 6;
        let last = first_after(self.in_days(1), ends_in_a_week);
        let years = [last, last + Days::new(1)].map(|day| (day, Occasion::EndOfYear));
        let days = [&weekdays[..], &months, &years, &[(date(2, 29), Occasion::LeapDay)]].concat();
        let after = |day: NaiveDate| {
            at(first_after(day.max(self.in_days(DAYS_AHEAD)), is_ordinary), MORNING, Occasion::Ordinary)
        };
        let days = days.into_iter().map(|(day, occasion)| (at(day, MORNING, occasion), after(day)));
        times.into_iter().chain(days).chain(self.clock_changes()).collect()
    }

    /// Those of North America. A zone that the build pins may be in Europe.
    fn clock_changes(&self) -> Vec<(Answer, Answer)> {
        let sunday = |(month, first): (u32, u32)| {
            let fits = |it: &NaiveDate| it.month() == month && (first..first + 7).contains(&it.day());
            first_after(self.in_days(1), |it| it.weekday() == Weekday::Sun && fits(it))
        };
        let european = [(3, 25), (10, 25)].into_iter().filter(|_| self.zone.is_empty());
        let sundays = [(3, 8), (11, 1)].into_iter().chain(european).map(sunday);
        let in_the_zone = |answer| match answer {
            Answer::Date { local, occasion, .. } => Answer::Date { local, occasion, zone: self.zone.clone() },
            other => other,
        };
        // The day before, the hour before, and that day.
        let times = sundays.flat_map(|day| [MORNING - DAY, HOUR + 30 * MINUTE, MORNING].map(|time| (day, time)));
        times
            .map(|(day, time)| [at(day, time, Occasion::DaylightSaving), self.later()].map(in_the_zone).into())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    fn local(answer: &Answer) -> i64 {
        let Answer::Date { local, .. } = answer else { panic!("{answer}") };
        *local
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn every_time_lies_ahead_and_its_control_is_on_no_earlier_day(now in 0..4_000_000_000_000u64) {
            for (failing, passing) in Calendar::new(now, "").contrasts() {
                prop_assert!(local(&failing) > now as i64 + 14 * HOUR && local(&passing) / DAY >= local(&failing) / DAY);
            }
        }
    }

    #[test]
    fn the_clocks_change_when_they_do_in_north_america() {
        let calendar = Calendar::new(midnight(NaiveDate::from_ymd_opt(2027, 1, 1).unwrap()) as u64, "west");
        let day = |(it, _): (Answer, _)| DateTime::from_timestamp_millis(local(&it)).unwrap().date_naive().to_string();
        let days = calendar.clock_changes().into_iter().map(day).dedup().join(" ");
        assert_eq!(days, "2027-03-13 2027-03-14 2027-11-06 2027-11-07");
    }
}
