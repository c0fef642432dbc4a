//! Whether a patch breaks a test that passed without it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use flaky_core::run::{Lab, Mode, Variant};
use flaky_core::suite::Order;

use super::patched;

/// A test, or a class whose tear-down throws, that fails in this order twice with the patches and not without them.
/// `failing` names the tests that are known not to pass in it anyway.
pub fn regression(
    lab: &mut Lab,
    order: &Order,
    failing: &HashSet<&str>,
    unpatched: &Path,
    classes: &Path,
) -> Result<Option<String>> {
    let mut broken = failures(lab, order, classes)?;
    broken.retain(|name| !failing.contains(name.as_str()));
    if !broken.is_empty() {
        broken = &broken - &failures(lab, order, unpatched)?;
    }
    if !broken.is_empty() {
        broken = &broken & &failures(lab, order, classes)?;
    }
    Ok(broken.pop_first())
}

pub fn fails(lab: &mut Lab, order: &Order, name: &str, classes: &Path) -> Result<bool> {
    Ok(failures(lab, order, classes)?.contains(name))
}

/// A test that is skipped, or was asked for and never reported, counts too.
fn failures(lab: &mut Lab, order: &Order, classes: &Path) -> Result<BTreeSet<String>> {
    let sample = lab.run(Mode::Faithful.with(&patched(&Variant::default(), classes)), order.clone())?;
    let ran: HashSet<_> = sample.order().into_iter().collect();
    let missing = order.iter().filter(|unit| !ran.contains(unit)).map(|unit| lab.suite.unit(*unit).id.clone());
    let failed = sample.steps.iter().filter(|step| !step.outcome.passed());
    let fixtures = sample.fixture_failures.iter().map(|(class, _)| class.clone());
    Ok(failed.map(|step| step.test.id(&lab.suite)).chain(missing).chain(fixtures).collect())
}
