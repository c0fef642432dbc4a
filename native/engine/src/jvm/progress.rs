//! Tells the user what is going on, and how long it should take.

use std::time::{Duration, Instant};

use crate::console::{count, duration};
use crate::session::Session;

const HEARTBEAT: Duration = Duration::from_secs(20);
const WORTH_AN_ESTIMATE: f64 = 3.0;
const LONG_SECONDS: f64 = 600.0;

pub struct Progress {
    activity: String,
    expected: usize,
    done: usize,
    began: Instant,
    last_line: Instant,
    /// The time that one test execution took in the longest activity so far, and the size of that activity.
    pace: (f64, usize),
    advised: bool,
}

impl Progress {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            activity: String::new(),
            expected: 0,
            done: 0,
            began: now,
            last_line: now,
            pace: (0.0, 0),
            advised: false,
        }
    }

    pub fn begin(&mut self, session: &Session, activity: &str, executions: usize) {
        if self.done > self.pace.1 {
            self.pace = (self.began.elapsed().as_secs_f64() / self.done as f64, self.done);
        }
        // What follows a colon is about one test, and would split a phase into many.
        session.meter.enter(activity.split(':').next().unwrap_or(activity));
        let estimate = self.pace.0 * executions as f64;
        let now = Instant::now();
        (self.expected, self.done, self.began, self.last_line) = (executions, 0, now, now);
        if estimate >= WORTH_AN_ESTIMATE {
            session.console.info(format!("{activity} (about {})", duration(estimate)));
        } else if activity != self.activity {
            session.console.info(activity);
        }
        self.activity = activity.into();
        self.advise(session, estimate);
    }

    pub fn count_execution(&mut self, session: &Session) {
        self.done += 1;
        if self.last_line.elapsed() < HEARTBEAT {
            return;
        }
        self.last_line = Instant::now();
        let left =
            self.expected.saturating_sub(self.done) as f64 * self.began.elapsed().as_secs_f64() / self.done as f64;
        let outlook = if left > 0.0 { format!(", about {} left", duration(left)) } else { String::new() };
        session.console.info(format!("  {} so far{outlook}", count(self.done, "test execution")));
        self.advise(session, left);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Event;

    #[test]
    fn a_long_estimate_names_the_ways_out_once() {
        let dir = tempfile::tempdir().unwrap();
        let (session, events) = Session::for_test(dir.path(), &[]);
        let mut progress = Progress { pace: (1.0, 10), ..Progress::new() };
        for executions in [30, 900, 900] {
            progress.begin(&session, "Sweeping", executions);
        }
        let lines: Vec<_> = events.try_iter().collect();
        assert_eq!(lines.len(), 4);
        assert_eq!(lines[0], Event::Info("Sweeping (about 30 s)".into()));
        assert!(
            matches!(&lines[2], Event::Info(line) if line.contains("-Dflaky.since") && line.contains("-Dflaky.budget"))
        );
    }
}
