//! Counts what a goal costs, and what its runs have seen.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;

use crate::mutex::locked;
use crate::report::Stats;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

pub struct Meter {
    started: Instant,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    stats: Stats,
    failed: BTreeSet<String>,
}

impl Meter {
    pub fn start() -> Self {
        Self { started: Instant::now(), tally: Mutex::default() }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// JVMs overlap, so their times may add up to more than the goal's.
    pub fn count_jvm(&self, purpose: &str, executions: usize, time: Duration) {
        self.with(|tally| {
            tally.stats.jvm_runs += 1;
            tally.stats.test_executions += executions as u64;
            *tally.stats.jvms.entry(purpose.into()).or_default() += 1;
            *tally.stats.phases.entry(purpose.into()).or_default() += time.as_secs_f64();
        });
    }

    /// Also takes the time that an earlier goal measured.
    pub fn time_test(&self, seconds: f64) {
        self.with(|tally| tally.stats.slowest_test_seconds = tally.stats.slowest_test_seconds.max(seconds));
    }

    pub fn slowest_test(&self) -> Duration {
        Duration::try_from_secs_f64(self.with(|tally| tally.stats.slowest_test_seconds)).unwrap_or_default()
    }

    pub fn count_failure(&self, test: String) {
        self.with(|tally| tally.failed.insert(test));
    }

    /// In any run, even one that was cut short.
    pub fn failed_tests(&self) -> Vec<String> {
        self.with(|tally| tally.failed.iter().cloned().collect())
    }

    /// Everything but the number of tests.
    pub fn stats(&self) -> Stats {
        self.with(|tally| {
            let phases = tally.stats.phases.iter().map(|(phase, seconds)| (phase.clone(), tenths(*seconds))).collect();
            let seconds = tenths(self.elapsed().as_secs_f64());
            let slowest_test_seconds = tenths(tally.stats.slowest_test_seconds);
            Stats {
                seconds,
                phases,
                slowest_test_seconds,
                engine_peak_bytes: ALLOCATOR.peak_usage() as u64,
                ..tally.stats.clone()
            }
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Tally) -> T) -> T {
        work(&mut locked(&self.tally))
    }
}

fn tenths(seconds: f64) -> f64 {
    (seconds * 10.0).round() / 10.0
}
