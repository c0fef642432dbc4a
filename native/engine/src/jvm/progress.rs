//! Tells the user what is going on, and how long it should take.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use flaky_core::run::Purpose;

use crate::console::{count, duration};
use crate::session::Session;

const HEARTBEAT: Duration = Duration::from_secs(20);
const WORTH_AN_ESTIMATE: f64 = 3.0;
const LONG_SECONDS: f64 = 600.0;

pub struct Progress {
    announced: BTreeSet<&'static str>,
    done: usize,
    /// The test executions that were known to lie ahead when the last trial started, less those made since.
    left: usize,
    /// How many JVMs share them.
    width: usize,
    began: Instant,
    last_line: Instant,
    /// The seconds that one test execution took in the longest trial so far, and the length of that trial.
    pace: Option<(f64, usize)>,
    advised: bool,
}

impl Progress {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            announced: BTreeSet::new(),
            done: 0,
            left: 0,
            width: 1,
            began: now,
            last_line: now,
            pace: None,
            advised: false,
        }
    }

    /// Call it as each trial starts. `left` includes that trial.
    pub fn begin(&mut self, session: &Session, purpose: Purpose, left: usize, width: usize) {
        (self.left, self.width) = (left, width);
        let Some(activity) = activity(purpose).filter(|activity| self.announced.insert(activity)) else { return };
        let estimate = self.seconds_left(0.0);
        self.last_line = Instant::now();
        if estimate >= WORTH_AN_ESTIMATE {
            session.console.info(format!("{activity} (about {})", duration(estimate)));
        } else {
            session.console.info(activity);
        }
        self.advise(session, estimate);
    }

    /// The start of the JVM weighs least in the longest trial.
    pub fn note_pace(&mut self, length: usize, time: Duration) {
        if length >= self.pace.map_or(1, |(_, longest)| longest) {
            self.pace = Some((time.as_secs_f64() / length as f64, length));
        }
    }

    pub fn count_execution(&mut self, session: &Session) {
        (self.done, self.left) = (self.done + 1, self.left.saturating_sub(1));
        if self.last_line.elapsed() < HEARTBEAT {
            return;
        }
        self.last_line = Instant::now();
        let left = self.seconds_left(self.began.elapsed().as_secs_f64() / self.done as f64);
        let outlook = if left > 0.0 { format!(", about {} left", duration(left)) } else { String::new() };
        session.console.info(format!("  {} so far{outlook}", count(self.done, "test execution")));
        self.advise(session, left);
    }

    /// `first_pace` serves until a trial has ended.
    fn seconds_left(&self, first_pace: f64) -> f64 {
        self.pace.map_or(first_pace, |(seconds, _)| seconds) * self.left as f64 / self.width as f64
    }

    fn advise(&mut self, session: &Session, seconds_left: f64) {
        if session.meter.elapsed().as_secs_f64() + seconds_left > LONG_SECONDS
            && !std::mem::replace(&mut self.advised, true)
        {
            let prefix = &session.request.commands.option_prefix;
            session.console.info(format!(
                "  This is a long search. {prefix}since=HEAD tries only what your changes can affect, and \
                 {prefix}budget=5m caps the time."
            ));
        }
    }
}

/// `None` where the goal says what it is doing.
fn activity(purpose: Purpose) -> Option<&'static str> {
    Some(match purpose {
        Purpose::Observe | Purpose::Patch | Purpose::Replay => return None,
        Purpose::Sweep => "Sweeping other orders",
        Purpose::Given => "Trying other orders",
        Purpose::Aim => "Aiming at what tests leave behind",
        Purpose::EveryPair => "Covering every pair",
        Purpose::Twice => "Running each test twice",
        Purpose::Delay => "Holding threads up",
        Purpose::Inputs => "Trying other dates, seeds and ports",
        Purpose::Overlap => "Making tests overlap",
        Purpose::AtOnce => "Running the suite in parallel",
        Purpose::Shrink => "Narrowing down what failed",
        Purpose::Describe => "Looking for the state or the lines at fault",
        Purpose::Name => "Putting state back, to prove its name",
        Purpose::Victims => "Looking for other victims",
        Purpose::Culprits => "Trying other tests that change the same state",
        Purpose::Judge => "Confirming in fresh JVMs",
        Purpose::Chance => "Repeating the tests that may fail by chance",
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Event;

    #[test]
    fn a_long_estimate_names_the_ways_out_once() {
        let dir = tempfile::tempdir().unwrap();
        let (session, events) = Session::for_test(dir.path(), &[]);
        let mut progress = Progress { pace: Some((1.0, 10)), ..Progress::new() };
        for (purpose, left) in [(Purpose::Sweep, 60), (Purpose::Sweep, 9), (Purpose::Aim, 1800), (Purpose::Twice, 1800)]
        {
            progress.begin(&session, purpose, left, 2);
        }
        let lines: Vec<_> = events.try_iter().collect();
        assert_eq!(lines.len(), 4);
        assert_eq!(lines[0], Event::Info("Sweeping other orders (about 30 s)".into()));
        assert!(
            matches!(&lines[2], Event::Info(line) if line.contains("-Dflaky.since") && line.contains("-Dflaky.budget"))
        );
    }
}
