//! How long a silent test is waited for, and how long tests take.

use std::time::Duration;

use flaky_core::run::{FailureKind, Mode, Step};
use flaky_core::suite::UnitId;

/// For a test that has never been timed.
const UNTIMED: Duration = Duration::from_secs(120);
const FLOOR: Duration = Duration::from_secs(5);
const MULTIPLIER: u32 = 4;

pub struct Patience {
    given: Option<Duration>,
    tried: Vec<bool>,
    /// Any test may inherit another's start-up cost when it runs first, so the slowest one sets the limit for all.
    slowest: Duration,
}

impl Patience {
    pub fn new(units: usize, given: Option<Duration>) -> Self {
        Self { given, tried: vec![false; units], slowest: Duration::ZERO }
    }

    pub fn limit(&self, awaited: Option<UnitId>, mode: Mode) -> Duration {
        // Only a faithful run can accuse, so it waits longer.
        let floor = if mode == Mode::Faithful { 2 * FLOOR } else { FLOOR };
        let derived = floor + MULTIPLIER * self.slowest;
        let untimed = awaited.is_some_and(|unit| !self.tried[unit.0 as usize]);
        self.given.unwrap_or(if untimed { derived.max(UNTIMED) } else { derived })
    }

    pub fn learn(&mut self, step: &Step) {
        let hung = step.outcome.failure().is_some_and(|failure| failure.kind == FailureKind::TimedOut);
        // A test that was skipped or failed may have stopped long before its end.
        self.tried[step.test.unit.0 as usize] |= hung || step.outcome.passed();
        if !hung {
            self.slowest = self.slowest.max(Duration::from_micros(step.micros));
        }
    }
}

#[cfg(test)]
mod tests {
    use flaky_core::run::{Failure, Outcome};

    use super::*;

    #[test]
    fn the_limit_follows_the_slowest_test_but_not_a_hang() {
        let mut patience = Patience::new(3, None);
        let hang = Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into());
        patience.learn(&Step { test: UnitId(0).into(), outcome: Outcome::Passed, micros: 2_000_000 });
        patience.learn(&Step { test: UnitId(1).into(), outcome: hang, micros: 120_000_000 });
        patience.learn(&Step {
            test: UnitId(2).into(),
            outcome: Outcome::Failed(Failure::default().into()),
            micros: 1,
        });
        assert_eq!(patience.limit(Some(UnitId(1)), Mode::Fast), Duration::from_secs(13));
        assert_eq!(patience.limit(Some(UnitId(0)), Mode::Faithful), Duration::from_secs(18));
        assert_eq!(patience.limit(Some(UnitId(2)), Mode::Fast), UNTIMED);
    }
}
