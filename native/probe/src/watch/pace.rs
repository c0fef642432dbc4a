//! Decides how much the probe may read after each test.

use std::time::{Duration, Instant};

/// Read after each test however quick the tests are.
const FEWEST_NODES: usize = 1500;
/// The test time that pays for one node: about ten times what reading it takes.
const EARNS_A_NODE: Duration = Duration::from_micros(3);

#[derive(Default)]
pub struct Pace {
    last_end: Option<Instant>,
    in_tests: Duration,
    looks: u32,
}

impl Pace {
    /// How many nodes a look after a test may read, given how long the tests have taken so far.
    pub fn begin(&mut self) -> usize {
        self.in_tests += self.last_end.map(|end| end.elapsed()).unwrap_or_default();
        self.looks += 1;
        FEWEST_NODES.max((self.in_tests / self.looks).div_duration_f32(EARNS_A_NODE) as usize)
    }

    pub fn end(&mut self) {
        self.last_end = Some(Instant::now());
    }
}
