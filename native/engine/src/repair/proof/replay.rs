//! Whether patches cure what they are meant to, in faithful runs.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::judge::{Claim, Demand};
use flaky_core::run::{Company, Disturbance, Failure, Mode, Outcome, Purpose, Sample, Scheduler, Setup, Test, Trial};
use itertools::Itertools;

use super::Witness;
use crate::console::short;

/// The witnesses of one patch. Without it, one of the first `decisive` has been seen to fail.
pub struct Replayed<'a> {
    pub witnesses: &'a [Witness],
    pub decisive: usize,
}

/// For each patch, the first witness that speaks against it, and why. `seen` hears of each run with the patches.
pub fn replay(
    scheduler: &mut Scheduler,
    patches: &[Replayed],
    (unpatched, classes): (&Path, &Path),
    mut seen: impl FnMut(&Sample),
) -> Result<Vec<Option<(usize, String)>>> {
    let places = || patches.iter().enumerate().flat_map(|(patch, it)| (0..it.witnesses.len()).map(move |n| (patch, n)));
    let witness = |(patch, place): (usize, usize)| &patches[patch].witnesses[place];

    // The judge's runs are shared, and leave nothing to ask of a witness that has no sound culprit to watch.
    let is_self_contained = |it: &Witness| it.minimal && it.sound_culprits.is_empty();
    let judged = places().filter(|at| at.1 < patches[at.0].decisive);
    let judged = judged.filter(|at| witness(*at).company != Company::None).collect_vec();
    let proofs = scheduler.judge_all(&judged.iter().map(|at| claim(witness(*at), unpatched, classes)).collect_vec())?;
    let is_cleared = |at: &(usize, usize)| {
        let proven = judged.iter().position(|it| it == at).map(|index| proofs[index].len());
        is_self_contained(witness(*at)) && proven == Some(witness(*at).victims.len())
    };

    let mut objections = vec![None; patches.len()];
    // After any objection all is replayed, so the long orders can wait until then.
    for minimal in [true, false] {
        let open = places().filter(|at| witness(*at).minimal == minimal && !is_cleared(at)).collect_vec();
        let setups = open.iter().map(|at| witness(*at)).unique_by(|it| it.setup(classes));
        let samples = scheduler.run_all(setups.map(|it| it.run(Mode::Faithful, classes)))?;
        samples.iter().for_each(|sample| seen(sample));
        for (patch, place) in open {
            let witness = witness((patch, place));
            let sample = samples.iter().find(|it| it.trial.setup == witness.setup(classes));
            if let Some(sample) = sample.filter(|_| objections[patch].is_none()) {
                objections[patch] = objection(scheduler, witness, sample, classes)?.map(|why| (place, why));
            }
        }
        if objections.iter().any(Option::is_some) {
            return Ok(objections);
        }
    }
    for (patch, own) in judged.iter().zip(&proofs).into_group_map_by(|(at, _)| at.0) {
        if own.iter().all(|(_, proofs)| proofs.is_empty()) {
            objections[patch] = Some((0, "its tests did not both fail without it and pass with it".into()));
        }
    }
    Ok(objections)
}

/// What is wrong with a patch, if one of `tests` fails with it under any of the disturbances.
pub fn holds_under(
    scheduler: &mut Scheduler,
    tests: &[Test],
    all: &[Disturbance],
    classes: &Path,
) -> Result<Option<String>> {
    let setup = Setup::from(scheduler.suite.in_build_order(tests.iter().map(|test| test.unit))).on(classes);
    // A few at a time, as most patches that fail do so at once.
    for some in all.chunks(scheduler.width()) {
        let trials = some.iter().map(|it| Trial::new(Purpose::Patch, Mode::Fast, setup.clone().under(it)));
        for (disturbance, sample) in some.iter().zip(scheduler.run_all(trials)?) {
            if let Some(test) = tests.iter().find(|test| !sample.passed(test)) {
                let settings = disturbance.settings().iter().map(|(name, value)| format!("{name} {value}")).join(", ");
                return Ok(Some(format!("{} still fails with {settings}", short(&test.id(&scheduler.suite)))));
            }
        }
    }
    Ok(None)
}

/// Its tests are known to follow their setup, so one run each way is enough.
fn claim(witness: &Witness, unpatched: &Path, classes: &Path) -> Claim {
    let tests = witness.victims.iter().map(|(test, _)| test.clone()).collect();
    let (failing, passing) = (vec![witness.setup(unpatched)], vec![witness.setup(classes)]);
    Claim { tests, failing, passing, demand: Demand::Once, company: witness.company.clone() }
}

/// In a longer order, a test may also fail by chance, or through a cause that this one hid.
fn objection(
    scheduler: &mut Scheduler,
    witness: &Witness,
    first: &Arc<Sample>,
    classes: &Path,
) -> Result<Option<String>> {
    if witness.minimal {
        return Ok(witness.objection(&scheduler.suite, first));
    }
    let as_before = |sample: &Sample, (test, failure): &(Test, Failure)| match sample.outcome(test) {
        Some(Outcome::Passed) => false,
        Some(Outcome::Failed(now)) => now.resembles(failure),
        _ => true,
    };
    let mut left = Witness { sound_culprits: Vec::new(), ..witness.clone() };
    left.victims.retain(|victim| as_before(first, victim));
    if left.victims.is_empty() {
        return Ok(None);
    }
    left.order = scheduler.suite.without(&witness.order, &witness.culprits);
    let samples = scheduler.run_all([witness, &left].map(|it| it.run(Mode::Faithful, classes)))?;
    let blameless = |test: &Test| left.order.len() < witness.order.len() && samples[1].failure(test).is_some();
    left.victims.retain(|victim| as_before(&samples[0], victim) && !blameless(&victim.0));
    Ok(left.objection(&scheduler.suite, &samples[0]))
}
