//! Whether a patch breaks a test that passed without it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Mode, Purpose, Sample, Scheduler, Setup, Trial};
use flaky_core::suite::{Order, Suite};
use futures::future::join_all;
use itertools::Itertools;

use super::Runs;
use crate::tuning::repair::MORE_RUNS_UNPATCHED;

/// An order that must be no worse with the patches than without.
#[derive(Default)]
pub struct Guard {
    pub order: Order,
    /// The tests that do not pass in it anyway.
    pub failing: HashSet<String>,
    pub occasion: &'static str,
}

/// A sample for each guard. The longest starts first, so that the others run beside it.
pub(super) async fn run(runs: &Runs<'_>, guards: &[Guard]) -> Vec<Arc<Sample>> {
    let by_length = guards.iter().enumerate().sorted_by_key(|(_, guard)| Reverse(guard.order.len()));
    let samples = by_length.map(async |(place, guard)| (place, runs.shared(trial(&guard.order, runs.classes)).await));
    join_all(samples).await.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, sample)| sample).collect()
}

/// The first guard in which a test, or a class whose tear-down throws, fails twice with the patches and never without
/// them; and its name.
pub(super) fn first(
    scheduler: &mut Scheduler,
    guards: &[Guard],
    samples: &[Arc<Sample>],
    (unpatched, classes): (&Path, &Path),
) -> Result<Option<(usize, String)>> {
    for (index, (Guard { order, failing, .. }, sample)) in guards.iter().zip(samples).enumerate() {
        let mut broken = not_passing(&scheduler.suite, sample);
        broken.retain(|name| !failing.contains(name));
        if !broken.is_empty() {
            broken = &broken - &failures(scheduler, order, unpatched)?;
        }
        if !broken.is_empty() {
            broken = &broken & &failures(scheduler, order, classes)?;
        }
        for _ in 0..MORE_RUNS_UNPATCHED {
            if !broken.is_empty() {
                broken = &broken - &failures(scheduler, order, unpatched)?;
            }
        }
        if let Some(name) = broken.pop_first() {
            return Ok(Some((index, name)));
        }
    }
    Ok(None)
}

/// With nothing beside it, since it decides who is at fault.
pub fn failures(scheduler: &mut Scheduler, order: &Order, classes: &Path) -> Result<BTreeSet<String>> {
    let sample = scheduler.run(trial(order, classes).alone())?;
    Ok(not_passing(&scheduler.suite, &sample))
}

fn trial(order: &Order, classes: &Path) -> Trial {
    Trial::new(Purpose::Patch, Mode::Faithful, Setup::from(order.clone()).on(classes))
}

/// A test that is skipped, or was asked for and never reported, counts too.
fn not_passing(suite: &Suite, sample: &Sample) -> BTreeSet<String> {
    let ran: HashSet<_> = sample.order().into_iter().collect();
    let missing = sample.trial.setup.order.iter().filter(|it| !ran.contains(it)).map(|it| suite.unit(*it).id.clone());
    let failed = sample.steps.iter().filter(|step| !step.outcome.passed());
    let fixtures = sample.fixture_failures.iter().map(|(class, _)| class.clone());
    failed.map(|step| step.test.id(suite)).chain(missing).chain(fixtures).collect()
}
