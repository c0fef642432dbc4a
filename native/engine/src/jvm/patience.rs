//! How long a silent test is waited for.

use std::time::Duration;

use flaky_core::run::{FailureKind, Mode, Run, Step};
use flaky_core::suite::UnitId;

/// For a test that has not yet been seen to run to its end.
const UNTIMED: Duration = Duration::from_secs(120);
const FLOOR: Duration = Duration::from_secs(5);
const MULTIPLIER: u32 = 4;

pub struct Patience {
    given: Option<Duration>,
    tried: Vec<bool>,
}

impl Patience {
    pub fn new(units: usize, given: Option<Duration>) -> Self {
        Self { given, tried: vec![false; units] }
    }

    /// Any test may inherit another's start-up cost when it runs first, so the `slowest` one sets the limit for all.
    pub fn limit(&self, awaited: Option<UnitId>, run: &Run, slowest: Duration) -> Option<Duration> {
        // Only a faithful run can accuse, so it waits longer.
        let floor = if run.profile.mode == Mode::Faithful { 2 * FLOOR } else { FLOOR };
        let derived = floor + MULTIPLIER * slowest;
        let untimed = awaited.is_some_and(|unit| !self.tried[unit.0 as usize]);
        self.given.or((!run.is_first).then(|| if untimed { derived.max(UNTIMED) } else { derived }))
    }

    pub fn learn(&mut self, step: &Step) {
        // A test that was skipped or failed may have stopped long before its end.
        self.tried[step.test.unit.0 as usize] |= was_stopped(step) || step.outcome.passed();
    }
}

pub fn was_stopped(step: &Step) -> bool {
    step.outcome.failure().is_some_and(|failure| failure.kind == FailureKind::TimedOut)
}

#[cfg(test)]
mod tests {
    use flaky_core::run::{Failure, Outcome};

    use super::*;

    #[test]
    fn the_limit_follows_the_slowest_test_but_is_long_for_one_that_has_not_run_to_its_end() {
        let mut patience = Patience::new(3, None);
        let hang = Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into());
        for (unit, outcome) in (0..).zip([Outcome::Passed, hang, Outcome::Failed(Failure::default().into())]) {
            patience.learn(&Step { test: UnitId(unit).into(), outcome, micros: 1 });
        }
        let limit =
            |unit, mode: Mode| patience.limit(Some(UnitId(unit)), &Run::new(mode, vec![]), Duration::from_secs(2));
        assert_eq!(limit(1, Mode::Fast), Some(Duration::from_secs(13)));
        assert_eq!(limit(0, Mode::Faithful), Some(Duration::from_secs(18)));
        assert_eq!(limit(2, Mode::Fast), Some(UNTIMED));
    }

    #[test]
    fn the_first_run_has_no_limit_but_the_users() {
        let first = Run { is_first: true, ..Run::new(Mode::Probed, vec![]) };
        for given in [None, Some(Duration::from_secs(9))] {
            assert_eq!(Patience::new(1, given).limit(Some(UnitId(0)), &first, Duration::ZERO), given);
        }
    }
}
