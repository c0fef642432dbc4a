//! The recorded orders in which a cause shows, replayed on patched classes.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use flaky_core::run::{Failure, Lab, Mode, Outcome, Run, Sample, Test, Variant};
use flaky_core::state::{Named, left_behind};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use super::patched;
use crate::console::short;
use crate::kinds;
use crate::repair::Case;
use crate::report::Verdict;

/// From this many orders on, sharing a JVM saves more than its control run costs.
const WORTH_PACKING: usize = 4;

#[derive(Clone)]
pub struct Witness {
    pub order: Order,
    variant: Variant,
    /// The tests that must now pass, each with the way it failed.
    victims: Vec<(Test, Failure)>,
    culprits: HashSet<UnitId>,
    /// Culprits that a patch must leave passing, or it could cure by making them end early.
    sound_culprits: Vec<UnitId>,
    /// It holds only what the failure needs, so no other cause can be behind a failure in it.
    minimal: bool,
}

impl Witness {
    /// Every recorded failing order of a cause, the shortest first.
    pub fn all(case: &Case) -> Result<Vec<Self>> {
        let own = case.cause.failing_runs.iter().copied();
        let runs = own.chain(case.findings().map(|finding| finding.failing_run)).unique();
        let mut witnesses: Vec<Self> = runs.map(|run| Self::recorded(case, run)).try_collect()?;
        witnesses.retain(|witness| !witness.victims.is_empty());
        witnesses.sort_by_key(|witness| (!witness.minimal, witness.order.len()));
        Ok(witnesses)
    }

    fn recorded(case: &Case, run: usize) -> Result<Self> {
        let (suite, recorded) = (&case.suite, &case.report.orders[run]);
        let order = recorded.units(suite);
        let variant = match &recorded.perturbation {
            None => Variant::default(),
            Some(perturbation) => kinds::find(&perturbation.kind)
                .with_context(|| format!("The report names an unknown kind, '{}'", perturbation.kind))?
                .variant(case.session, case.execution, perturbation)?,
        };
        let culprits: HashSet<_> = case.cause.culprits.iter().filter_map(|id| suite.find(id)).collect();
        let minimal = case.cause.failing_runs.contains(&run);
        // A victim of several causes is recorded with the order of one of them.
        let is_ours = case.findings().any(|finding| finding.verdict != Verdict::Victim)
            || order.iter().any(|unit| culprits.contains(unit));
        let findings = case.findings().filter(|finding| is_ours && (minimal || finding.failing_run == run));
        let victims = findings.filter_map(|finding| Some((Test::find(suite, &finding.id)?, finding.failure.clone())));
        let victims = victims.filter(|(test, _)| order.contains(&test.unit)).collect();
        let unsound = case.report.tests.iter().map(|finding| &finding.id).chain(case.report.coverage.not_passing());
        let unsound: HashSet<_> = unsound.filter_map(|id| suite.find(id)).collect();
        let sound_culprits =
            order.iter().copied().filter(|unit| culprits.contains(unit) && !unsound.contains(unit)).collect();
        Ok(Self { order, variant, victims, culprits, sound_culprits, minimal })
    }

    pub fn run(&self, mode: Mode, classes: &Path) -> Run {
        Run::new(mode.with(&patched(&self.variant, classes)), self.order.clone())
    }

    pub fn fails(&self, sample: &Sample) -> bool {
        self.victims.iter().any(|(test, _)| sample.failure(test).is_some())
    }

    pub fn fails_as_recorded(&self, sample: &Sample) -> bool {
        self.victims.iter().any(|(test, failure)| sample.failure(test).is_some_and(|now| now.resembles(failure)))
    }

    pub fn can_share_a_jvm(&self) -> bool {
        self.minimal && self.variant == Variant::default()
    }

    /// `None` where the victims are the culprits.
    pub fn without_culprits(&self, suite: &Suite) -> Option<Self> {
        let order = suite.without(&self.order, &self.culprits);
        (!order.is_empty()).then(|| Self { order, ..self.clone() })
    }

    /// All the culprits of the cause in place of the victims. `None` if this order has them all.
    pub fn with_all_culprits(&self, suite: &Suite) -> Option<Self> {
        let missing = self.culprits.iter().filter(|unit| !self.order.contains(unit)).sorted().collect_vec();
        let kept = self.order.iter().filter(|unit| self.culprits.contains(unit) || !self.is_victim(**unit));
        let order = suite.legal(&kept.chain(missing.iter().copied()).copied().unique().collect_vec());
        (!missing.is_empty()).then(|| Self { order, ..self.clone() })
    }

    /// What the culprits have left changed, at the end of each of their classes or where a victim follows in it.
    /// State that is back at its first value in the JVM does not count.
    pub fn left(&self, suite: &Suite, sample: &Sample) -> Vec<Vec<Named>> {
        let units = sample.steps.iter().map(|step| step.test.unit).collect_vec();
        let goes_on = |at: usize| {
            units.get(at + 1).is_some_and(|next| {
                let belongs = self.culprits.contains(next) || self.order.contains(next) && !self.is_victim(*next);
                belongs && suite.class_of(*next) == suite.class_of(units[at])
            })
        };
        let of_culprits = (0..units.len()).filter(|at| self.culprits.contains(&units[*at]));
        let ends = of_culprits.filter_map(|at| (at..units.len()).find(|at| !goes_on(*at))).dedup();
        let changes = || sample.observations.iter().flat_map(|(_, seen)| &seen.changes);
        let is_first = |named: &Named| {
            changes().find(|it| it.state == named.state).is_some_and(|it| it.before.as_ref() == Some(&named.after))
        };
        let culprits = self.culprits.iter().copied().collect_vec();
        ends.map(|end| left_behind(sample, &culprits, end + 1).into_iter().filter(|it| !is_first(it)).collect())
            .collect()
    }

    fn is_victim(&self, unit: UnitId) -> bool {
        self.victims.iter().any(|(test, _)| test.unit == unit)
    }

    /// What in the sample speaks against the patch.
    pub fn objection(&self, suite: &Suite, sample: &Sample) -> Option<String> {
        let victims = self.victims.iter().filter(|(test, _)| !sample.passed(test));
        let victims = victims.map(|(test, _)| format!("{} still fails", short(&test.id(suite))));
        let culprits = self.sound_culprits.iter().map(|unit| Test::from(*unit)).filter(|test| !sample.passed(test));
        culprits.map(|test| format!("it breaks {}", short(&test.id(suite)))).chain(victims).next()
    }

    /// In a longer order, a test may also fail by chance, or through a cause that this one hid.
    fn confirm(&self, lab: &mut Lab, first: &Sample, classes: &Path) -> Result<Option<String>> {
        if self.minimal {
            return Ok(self.objection(&lab.suite, first));
        }
        let as_before = |sample: &Sample, (test, failure): &(Test, Failure)| match sample.outcome(test) {
            Some(Outcome::Passed) => false,
            Some(Outcome::Failed(now)) => now.resembles(failure),
            _ => true,
        };
        let mut left = Self { sound_culprits: Vec::new(), ..self.clone() };
        left.victims.retain(|victim| as_before(first, victim));
        if left.victims.is_empty() {
            return Ok(None);
        }
        let again = lab.run_all(vec![self.run(Mode::Faithful, classes)])?.remove(0);
        left.order = lab.suite.without(&self.order, &self.culprits);
        let control = lab.run_all(vec![left.run(Mode::Faithful, classes)])?.remove(0);
        let blameless = |test: &Test| left.order.len() < self.order.len() && control.failure(test).is_some();
        left.victims.retain(|victim| as_before(&again, victim) && !blameless(&victim.0));
        Ok(left.objection(&lab.suite, &again))
    }
}

/// Replays the witnesses faithfully on `classes`, and returns what speaks against the patch in each. `patches` says
/// which patch each is about, as one objection to a patch is enough.
pub fn replay(
    lab: &mut Lab,
    witnesses: &[&Witness],
    patches: &[usize],
    unpatched: &Path,
    classes: &Path,
) -> Result<Vec<Option<String>>> {
    let cleared = cleared_together(lab, witnesses, unpatched, classes)?;
    let mut samples: HashMap<(&Order, &Variant), Arc<Sample>> = HashMap::new();
    let mut objections: Vec<Option<String>> = vec![None; witnesses.len()];
    let open = witnesses.iter().enumerate().filter(|(index, _)| !cleared.contains(index));
    for (index, witness) in open.sorted_by_key(|(_, witness)| !witness.minimal) {
        // After any objection all is replayed, so the long orders can wait until then.
        if !witness.minimal && objections.iter().any(Option::is_some) {
            break;
        }
        if patches.iter().zip(&objections).any(|(patch, objection)| *patch == patches[index] && objection.is_some()) {
            continue;
        }
        let sample = match samples.entry((&witness.order, &witness.variant)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(lab.run_all(vec![witness.run(Mode::Faithful, classes)])?.remove(0)),
        };
        objections[index] = witness.confirm(lab, sample, classes)?;
    }
    Ok(objections)
}

/// Orders that share no test run back to back in one JVM. That counts only for those which, packed the same way,
/// still fail without the patches.
fn cleared_together(lab: &mut Lab, witnesses: &[&Witness], unpatched: &Path, classes: &Path) -> Result<HashSet<usize>> {
    let mut taken = HashSet::new();
    let mut pack = witnesses.iter().enumerate().collect_vec();
    pack.retain(|(_, witness)| {
        let fits = witness.can_share_a_jvm() && !witness.order.iter().any(|unit| taken.contains(unit));
        taken.extend(witness.order.iter().copied().filter(|_| fits));
        fits
    });
    if pack.len() < WORTH_PACKING {
        return Ok(HashSet::new());
    }
    let order: Order = pack.iter().flat_map(|(_, witness)| witness.order.clone()).collect();
    let mut run = |classes| lab.run(Mode::Faithful.with(&patched(&Variant::default(), classes)), order.clone());
    let (control, sample) = (run(unpatched)?, run(classes)?);
    pack.retain(|(_, witness)| witness.fails(&control) && witness.objection(&lab.suite, &sample).is_none());
    Ok(pack.into_iter().map(|(index, _)| index).collect())
}
