//! Whether a patch breaks a test that passed without it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use flaky_core::run::{Mode, Purpose, Sample, Scheduler, Setup, Trial};
use flaky_core::suite::{Order, Suite};

/// The first of `orders` in which a test, or a class whose tear-down throws, fails twice with the patches and not
/// without them; and its name. Each order comes with the tests that are known not to pass in it anyway.
pub fn regression(
    scheduler: &mut Scheduler,
    orders: &[(&Order, HashSet<&str>)],
    (unpatched, classes): (&Path, &Path),
    mut seen: impl FnMut(&Sample),
) -> Result<Option<(usize, String)>> {
    let samples = scheduler.run_all(orders.iter().map(|(order, _)| trial(order, classes)))?;
    for (index, ((order, failing), sample)) in orders.iter().zip(samples).enumerate() {
        seen(&sample);
        let mut broken = not_passing(&scheduler.suite, &sample);
        broken.retain(|name| !failing.contains(name.as_str()));
        if !broken.is_empty() {
            broken = &broken - &failures(scheduler, order, unpatched)?;
        }
        if !broken.is_empty() {
            broken = &broken & &failures(scheduler, order, classes)?;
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
