//! Repeats a test many times in a few JVMs, while threads of the engine keep every core busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::Result;
use flaky_core::judge::departures;
use flaky_core::run::{Failure, FailureKind, Mode, Purpose, Sample, Test, Trial};
use flaky_core::tuning::threads::GENEROUS;

use super::{Inquiry, repeats};
use crate::detection::Detection;
use crate::report::{Rate, Report};
use crate::tuning::load::{JVMS, MICROS_IN_A_JVM, MOST_REPEATS, THREADS_FOR_A_CORE};

pub(super) fn repeat(search: &mut Detection, report: &mut Report, inquiry: &mut Inquiry) -> Result<()> {
    let once = search.scheduler.suite.legal(&[inquiry.test.unit]);
    let mut run = |times| search.scheduler.run(Trial::new(Purpose::Chance, Mode::Faithful, once.repeat(times)).alone());
    // The second time is what one more costs.
    let quiet = run(2)?;
    if quiet.failures().next().is_some() || !quiet.passed(&inquiry.test) {
        return Ok(());
    }
    let micros: u64 = quiet.steps[quiet.steps.len() / 2..].iter().map(|step| step.micros).sum();
    let times = (MICROS_IN_A_JVM / micros.max(1)).clamp(2, MOST_REPEATS) as usize;
    let mut samples = vec![quiet];
    while samples.len() <= JVMS && by_chance(&inquiry.test, &samples).is_none() {
        samples.push(under_load(|| run(times))?);
    }
    let rate = Rate::within_jvms(&inquiry.test, &samples[1..]);
    inquiry.under_load = Some(rate);
    if let Some(failure) = by_chance(&inquiry.test, &samples) {
        repeats::enter(search, report, inquiry, &once.repeat(times), failure, rate);
        inquiry.needs_load = true;
    }
    Ok(())
}

/// The threads end before it returns, also after a panic.
fn under_load<T>(work: impl FnOnce() -> T) -> T {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        let _stop = Stop(&is_over);
        for _ in 0..THREADS_FOR_A_CORE * thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        work()
    })
}

/// A failure that took a second, and longer than the pass, may have come after a proper wait. One that follows another
/// may be its echo.
fn by_chance<'s>(test: &'s Test, samples: &'s [Arc<Sample>]) -> Option<&'s Failure> {
    let fair = departures(test, samples).filter(|it| {
        it.before.iter().all(|step| step.outcome.failure().is_none())
            && it.failed.micros < GENEROUS.max(it.passed.micros * 11 / 10)
    });
    fair.filter_map(|it| it.failed.outcome.failure()).find(|it| it.kind == FailureKind::Thrown).map(Arc::as_ref)
}

#[cfg(test)]
mod tests {
    use flaky_core::run::{Outcome, Step};
    use flaky_core::suite::UnitId;

    use super::*;

    /// `.` passes, `x` fails, and `X` fails after a long wait.
    fn samples(jvms: &[&str]) -> Vec<Arc<Sample>> {
        let step = |mark: char| Step {
            test: UnitId(0).into(),
            outcome: if mark == '.' { Outcome::Passed } else { Outcome::Failed(Arc::default()) },
            micros: if mark == 'X' { 2_000_000 } else { 100 },
        };
        jvms.iter()
            .map(|marks| Arc::new(Sample { steps: marks.chars().map(step).collect(), ..Sample::default() }))
            .collect()
    }

    #[test]
    fn only_a_quick_failure_that_another_jvm_got_past_accuses_the_test() {
        let accuses = |jvms: &[&str]| by_chance(&UnitId(0).into(), &samples(jvms)).is_some();
        assert!(accuses(&["..", ".x..", "...."]) && !accuses(&["..", ".X..", "...."]));
        assert!(!accuses(&["..", "Xx..", "X..."]));
    }

    #[test]
    fn the_load_ends_with_its_work_even_if_that_panics() {
        assert_eq!(under_load(|| 7), 7);
        assert!(std::panic::catch_unwind(|| under_load::<()>(|| panic!("in the work"))).is_err());
    }
}
