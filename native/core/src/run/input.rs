//! One test is given another answer when it asks the JDK for something that it does not control.

use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumString};

use super::What;
use crate::Kind;

/// What a test may ask. Where several break one test, the first has the best claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    Network,
    Draws,
    Ports,
    Dates,
    Ticks,
    Collector,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Answer {
    /// The truth, but through the hooks.
    Usual,
    /// The clock runs on from this local time. An empty zone is the machine's.
    Date {
        local: LocalMillis,
        occasion: Occasion,
        zone: String,
    },
    /// The clock shows this local time, and catches up only after so many microseconds.
    Still {
        local: LocalMillis,
        micros: u32,
        ticks: Ticks,
    },
    /// Stands in for the seeds that unseeded generators would pick.
    Draws(u32),
    /// Garbage is collected soon after each weak or soft reference is made.
    Collect,
    /// The port of the bind with this number is in use. Binds to port 0 do not count.
    Taken(u32),
    Offline,
}

/// Since 1970, as if the zone were UTC.
pub type LocalMillis = i64;

/// Why a date is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Occasion {
    Ordinary,
    TimeOfDay,
    Weekday,
    EndOfMonth,
    EndOfYear,
    LeapDay,
    DaylightSaving,
    /// The first day on which the test fails for good.
    Expiry,
}

/// When a clock that stands still moves on by a millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ticks {
    Never,
    /// The reading with this number, from 1.
    After(u32),
    Always,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Input {
    /// The id of the unit that gets it.
    pub test: String,
    /// Which of the unit's runs in the trial, from 1. Without it, all.
    pub run: Option<u32>,
    pub answer: Answer,
}

impl Source {
    pub const ALL: [Self; 6] = [Self::Network, Self::Draws, Self::Ports, Self::Dates, Self::Ticks, Self::Collector];

    pub fn kind(self) -> Kind {
        if matches!(self, Self::Dates | Self::Network) { Kind::Environment } else { Kind::Timing }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Draws => "seed",
            Self::Ports => "port",
            Self::Dates => "date",
            Self::Ticks => "clock",
            Self::Collector => "garbage collection",
        }
    }

    pub fn is_asked_by(self, what: What) -> bool {
        match self {
            Self::Network => what == What::Host,
            Self::Draws => matches!(what, What::Random | What::Identifier | What::Drawn),
            Self::Ports => matches!(what, What::FixedPort | What::ReleasedPort),
            Self::Dates => matches!(what, What::Clock | What::LibraryClock),
            Self::Ticks => what == What::Clock,
            Self::Collector => matches!(what, What::Weak | What::Soft),
        }
    }
}

impl Answer {
    pub fn source(&self) -> Option<Source> {
        Some(match self {
            Self::Usual => return None,
            Self::Date { .. } => Source::Dates,
            Self::Still { .. } => Source::Ticks,
            Self::Draws(_) => Source::Draws,
            Self::Collect => Source::Collector,
            Self::Taken(_) => Source::Ports,
            Self::Offline => Source::Network,
        })
    }

    pub fn to(&self, test: &str) -> Input {
        Input { test: test.into(), run: None, answer: self.clone() }
    }
}

/// As the runner reads it, word by word.
impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Usual => f.write_str("usual"),
            Self::Date { local, occasion, zone } => f.write_str(format!("date {local} {occasion} {zone}").trim_end()),
            Self::Still { local, micros, ticks: Ticks::Never } => write!(f, "still {local} {micros} never"),
            Self::Still { local, micros, ticks: Ticks::Always } => write!(f, "still {local} {micros} always"),
            Self::Still { local, micros, ticks: Ticks::After(reading) } => {
                write!(f, "still {local} {micros} {reading}")
            }
            Self::Draws(seed) => write!(f, "draws {seed}"),
            Self::Collect => f.write_str("collect"),
            Self::Taken(bind) => write!(f, "taken {bind}"),
            Self::Offline => f.write_str("offline"),
        }
    }
}

fn parse_answer(text: &str) -> Option<Answer> {
    Some(match text.split(' ').collect_vec()[..] {
        ["usual"] => Answer::Usual,
        ["date", local, occasion, ref zone @ ..] => {
            Answer::Date { local: local.parse().ok()?, occasion: occasion.parse().ok()?, zone: zone.concat() }
        }
        ["still", local, micros, ticks] => {
            let ticks = match ticks {
                "never" => Ticks::Never,
                "always" => Ticks::Always,
                reading => Ticks::After(reading.parse().ok()?),
            };
            Answer::Still { local: local.parse().ok()?, micros: micros.parse().ok()?, ticks }
        }
        ["draws", seed] => Answer::Draws(seed.parse().ok()?),
        ["collect"] => Answer::Collect,
        ["taken", bind] => Answer::Taken(bind.parse().ok()?),
        ["offline"] => Answer::Offline,
        _ => return None,
    })
}

/// As reports store it. They hold none that is for a single run.
impl std::fmt::Display for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} | {}", self.answer, self.test)
    }
}

impl FromStr for Input {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        text.split_once(" | ").and_then(|(answer, test)| Some(parse_answer(answer)?.to(test))).ok_or(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_answer_is_read_as_it_was_written() {
        let dates = ["date 5 leap-day", "date 5 daylight-saving America/Los_Angeles"];
        let clocks = ["still 5 900 never", "still 5 900 always", "still 5 900 2"];
        for answer in [&dates[..], &clocks, &["usual", "draws 7", "collect", "taken 1", "offline"]].concat() {
            let text = format!("{answer} | p.T#a | b");
            assert_eq!(text.parse::<Input>().unwrap().to_string(), text);
        }
        assert!("date soon ordinary | p.T#a".parse::<Input>().is_err());
    }
}
