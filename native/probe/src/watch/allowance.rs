//! Decides how much the probe may read after each test.

use std::time::{Duration, Instant};

/// The part of the tests' own time that is spent on reading after each one.
const SHARE: f64 = 0.05;

#[derive(Default)]
pub struct Allowance {
    /// When the last look ended, or the present one began.
    mark: Option<Instant>,
    in_tests: Duration,
    in_looks: Duration,
    looks: u32,
    nodes: usize,
}

impl Allowance {
    /// How many nodes a look can afford. A slow or busy machine slows tests and looks alike, so it makes no difference.
    pub fn begin(&mut self) -> usize {
        let lap = self.lap();
        self.in_tests += lap;
        if self.in_looks.is_zero() {
            return 0;
        }
        let nodes_per_look = self.nodes as f64 / f64::from(self.looks);
        (SHARE * self.in_tests.div_duration_f64(self.in_looks) * nodes_per_look) as usize
    }

    pub fn end(&mut self, nodes_read: usize) {
        let lap = self.lap();
        self.in_looks += lap;
        self.looks += 1;
        self.nodes += nodes_read;
    }

    fn lap(&mut self) -> Duration {
        self.mark.replace(Instant::now()).map(|mark| mark.elapsed()).unwrap_or_default()
    }
}
