//! Counts what a goal costs.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;

use crate::report::Stats;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

pub struct Meter {
    started: Instant,
    tally: Mutex<Tally>,
}

struct Tally {
    stats: Stats,
    phase: String,
    since: Instant,
}

impl Meter {
    pub fn start() -> Self {
        let started = Instant::now();
        Self {
            started,
            tally: Mutex::new(Tally { stats: Stats::default(), phase: "Preparing".into(), since: started }),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn count_jvm(&self, executions: usize) {
        self.with(|tally| {
            tally.stats.jvm_runs += 1;
            tally.stats.test_executions += executions as u64;
        });
    }

    /// From now on, time counts towards `phase`.
    pub fn enter(&self, phase: &str) {
        self.with(|tally| {
            tally.settle();
            tally.phase = phase.into();
        });
    }

    /// Everything but the number of tests.
    pub fn stats(&self) -> Stats {
        self.with(|tally| {
            tally.settle();
            let phases = tally.stats.phases.iter().map(|(phase, seconds)| (phase.clone(), tenths(*seconds))).collect();
            let seconds = tenths(self.elapsed().as_secs_f64());
            Stats { seconds, phases, engine_peak_bytes: ALLOCATOR.peak_usage() as u64, ..tally.stats.clone() }
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Tally) -> T) -> T {
        work(&mut self.tally.lock().expect("no holder of this lock panics"))
    }
}

impl Tally {
    fn settle(&mut self) {
        let since = std::mem::replace(&mut self.since, Instant::now());
        *self.stats.phases.entry(self.phase.clone()).or_default() += since.elapsed().as_secs_f64();
    }
}

fn tenths(seconds: f64) -> f64 {
    (seconds * 10.0).round() / 10.0
}
