//! How long a silent test is waited for.

use std::collections::BTreeSet;
use std::time::Duration;

use flaky_core::run::{FailureKind, Mode, Purpose, Step, Trial};
use flaky_core::suite::UnitId;

use crate::meter::Meter;

/// For a test that has not yet been seen to run to its end, or is about to be accused of hanging.
const LONG: Duration = Duration::from_secs(120);
/// After this many tests have hung for that long, the others are taken to hang likewise.
const LONG_HANGS: usize = 3;
const FLOOR: Duration = Duration::from_secs(5);
const TIME_TO_COPY_A_HEAP: Duration = Duration::from_secs(25);
const MULTIPLIER: u32 = 4;

pub struct TimeLimits {
    given: Option<Duration>,
    tried: Vec<bool>,
    /// They were stopped in a faithful run.
    hung: BTreeSet<UnitId>,
}

impl TimeLimits {
    pub fn new(units: usize, given: Option<Duration>) -> Self {
        Self { given, tried: vec![false; units], hung: BTreeSet::new() }
    }

    /// Any test may inherit another's start-up cost when it runs first, so the `slowest` one sets the limit for all.
    pub fn limit(&self, awaited: Option<UnitId>, trial: &Trial, slowest: Duration) -> Option<Duration> {
        // Only a faithful run can accuse, so it waits longer.
        let floor = if trial.mode == Mode::Faithful { 2 * FLOOR } else { FLOOR };
        let floor = if trial.purpose == Purpose::Name { floor + TIME_TO_COPY_A_HEAP } else { floor };
        // A hold that lasts until the test ends must not put that end off.
        let held = trial.setup.disturbance.holds().filter_map(|hold| hold.millis).filter(|millis| *millis < u32::MAX);
        let derived = floor + MULTIPLIER * slowest + Duration::from_millis(held.max().unwrap_or(0).into());
        let may_only_be_slow = |unit| can_accuse(trial) && !self.hung.contains(&unit) && self.hung.len() < LONG_HANGS;
        let is_long = awaited.is_some_and(|unit| !self.tried[unit.0 as usize] || may_only_be_slow(unit));
        self.given.or((trial.purpose != Purpose::Observe).then(|| if is_long { derived.max(LONG) } else { derived }))
    }

    pub fn learn(&mut self, trial: &Trial, step: &Step, meter: &Meter) {
        // A hang lasts as long as the limit, so each would raise the next one's.
        if !was_stopped(step) {
            meter.time_test(step.micros as f64 / 1e6);
        }
        self.hung.extend((was_stopped(step) && can_accuse(trial)).then_some(step.test.unit));
        // A test that was skipped or failed may have stopped long before its end.
        self.tried[step.test.unit.0 as usize] |= was_stopped(step) || step.outcome.passed();
    }
}

/// A hang under a disturbance or a trial patch is held against those.
fn can_accuse(trial: &Trial) -> bool {
    trial.mode == Mode::Faithful && trial.setup.is_plain()
}

fn was_stopped(step: &Step) -> bool {
    step.outcome.failure().is_some_and(|failure| failure.kind == FailureKind::TimedOut)
}

#[cfg(test)]
mod tests {
    use flaky_core::run::{Failure, Outcome};

    use super::*;

    #[test]
    fn the_limit_follows_the_slowest_test_but_is_long_for_one_that_has_not_run_to_its_end() {
        let mut limits = TimeLimits::new(3, None);
        let hang = Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into());
        for (unit, outcome) in (0..).zip([Outcome::Passed, hang, Outcome::Failed(Failure::default().into())]) {
            limits.learn(
                &Trial::new(Purpose::Sweep, Mode::Faithful, vec![]),
                &Step { test: UnitId(unit).into(), outcome, micros: 1 },
                &Meter::start(),
            );
        }
        let limit = |unit, mode: Mode| {
            limits.limit(Some(UnitId(unit)), &Trial::new(Purpose::Sweep, mode, vec![]), Duration::from_secs(2))
        };
        assert_eq!(limit(1, Mode::Fast), Some(Duration::from_secs(13)));
        assert_eq!(limit(1, Mode::Faithful), Some(Duration::from_secs(18)));
        assert_eq!(limit(2, Mode::Fast), Some(LONG));
    }

    #[test]
    fn a_test_is_accused_of_hanging_only_after_one_long_wait() {
        let (mut limits, faithful) = (TimeLimits::new(1, None), Trial::new(Purpose::Sweep, Mode::Faithful, vec![]));
        let outcome = Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into());
        let limits = [&Trial::new(Purpose::Sweep, Mode::Fast, vec![]), &faithful].map(|trial| {
            limits.learn(trial, &Step { test: UnitId(0).into(), outcome: outcome.clone(), micros: 1 }, &Meter::start());
            limits.limit(Some(UnitId(0)), &faithful, Duration::ZERO)
        });
        assert_eq!(limits, [Some(LONG), Some(2 * FLOOR)]);
    }

    #[test]
    fn a_slow_test_raises_the_limit_and_a_hang_does_not() {
        let (mut limits, trial, meter) = (TimeLimits::new(1, None), Trial::default(), Meter::start());
        let hang = Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into());
        let after = [hang, Outcome::Passed].map(|outcome| {
            limits.learn(&trial, &Step { test: UnitId(0).into(), outcome, micros: 10_000_000 }, &meter);
            limits.limit(Some(UnitId(0)), &trial, meter.slowest_test())
        });
        assert_eq!(after, [Some(FLOOR), Some(FLOOR + MULTIPLIER * Duration::from_secs(10))]);
    }

    #[test]
    fn the_first_run_has_no_limit_but_the_users() {
        let first = Trial::first(vec![]);
        for given in [None, Some(Duration::from_secs(9))] {
            assert_eq!(TimeLimits::new(1, given).limit(Some(UnitId(0)), &first, Duration::ZERO), given);
        }
    }
}
