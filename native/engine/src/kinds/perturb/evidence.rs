//! The runs that tell a test which a perturbation breaks from one that only seemed to be broken by it.

use std::collections::BTreeMap;

use anyhow::Result;
use flaky_core::plan::sweep::reversed;
use flaky_core::run::{Failure, FailureKind, Mode, Test};
use itertools::Itertools;

use super::{CHECKING, Conviction, Plan, Proof, Shown, Stage, Touch, Trial, order_of};

/// Each round is a failure and a pass. With the runs before, a coin toss gets through less than once in a thousand.
/// Which comes first varies, so that a test that fails every second time does not get through either.
const ROUNDS: [bool; 5] = [true, false, false, true, false];
/// Past this many suspects in one class, some have to share a JVM.
const MAX_LAYERS: usize = 16;

/// A test that failed with no other suspect of its class in the JVM.
pub struct Isolated {
    pub test: Test,
    pub proof: Proof,
    pub touches: Vec<Touch>,
}

/// Drops the tests that only failed on what another's failure left behind. Few JVMs do, as classes share them.
pub fn isolate(stage: &mut dyn Stage, tests: &[Test], plan: &Plan) -> Result<Vec<Isolated>> {
    let suite = stage.suite();
    let mut layers: BTreeMap<usize, Vec<&Test>> = BTreeMap::new();
    for of_class in tests.iter().sorted().into_group_map_by(|test| suite.class_of(test.unit)).into_values() {
        for (index, (_, of_unit)) in of_class.into_iter().chunk_by(|test| test.unit).into_iter().enumerate() {
            layers.entry(index % MAX_LAYERS).or_default().extend(of_unit);
        }
    }
    let trials = layers.values().map(|layer| plan.trial(Mode::Fast, &order_of(&suite, layer.iter().copied())));
    let shown = stage.play(CHECKING, trials.collect())?;
    let mut isolated = Vec::new();
    for (layer, shown) in layers.values().zip(&shown) {
        isolated.extend(layer.iter().filter(|test| shown.sample.failure(test).is_some()).map(|test| Isolated {
            test: (*test).clone(),
            proof: shown.proof(&suite, test),
            touches: shown.touches_of(test).to_vec(),
        }));
    }
    isolated.sort_by(|a, b| a.test.cmp(&b.test));
    Ok(isolated)
}

/// Convicts the suspects that, in one order, always fail under one plan and always pass under the other.
pub fn confirm(
    stage: &mut dyn Stage,
    suspects: &[Isolated],
    failing: &Plan,
    passing: &Plan,
) -> Result<Vec<Conviction>> {
    let suite = stage.suite();
    let order = order_of(&suite, suspects.iter().map(|suspect| &suspect.test));
    let mut left: Vec<&Isolated> = suspects.iter().collect();
    let mut last = Vec::new();
    // A test that only trips over what another's failure left behind passes when it runs ahead of that one.
    for (order, fails_first) in [&order, &reversed(&suite, &order)].into_iter().cycle().zip(ROUNDS) {
        if left.is_empty() {
            return Ok(Vec::new());
        }
        let plans = if fails_first { [failing, passing] } else { [passing, failing] };
        last = stage.play(CHECKING, plans.map(|plan| plan.trial(Mode::Faithful, order)).into())?;
        last.rotate_left(usize::from(!fails_first));
        left.retain(|suspect| {
            last[0].sample.failure(&suspect.test).is_some_and(|failure| counts(failure))
                && last[1].sample.passed(&suspect.test)
        });
    }
    let convict = |suspect: &Isolated| {
        Some(Conviction {
            test: suspect.test.clone(),
            failure: last[0].sample.failure(&suspect.test)?.clone(),
            failing: suspect.proof.clone(),
            passing: last[1].proof(&suite, &suspect.test),
            touches: Vec::new(),
            rates: None,
        })
    };
    Ok(left.into_iter().filter_map(convict).collect())
}

/// Runs the tests together under each plan.
pub fn screen(stage: &mut dyn Stage, activity: &str, tests: &[Test], plans: &[Plan]) -> Result<Vec<Shown>> {
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let order = order_of(&stage.suite(), tests);
    stage.play(activity, plans.iter().map(|plan| plan.trial(Mode::Fast, &order)).collect::<Vec<Trial>>())
}

/// Running out of time says more about our perturbation and the machine than about the test.
pub fn counts(failure: &Failure) -> bool {
    let by_framework = ["org.junit.", "org.testng."].iter().any(|prefix| failure.exception.starts_with(prefix));
    let timed_out = (by_framework && failure.exception.contains("Time")) || failure.message.contains("timed out after");
    failure.kind != FailureKind::TimedOut && !timed_out && !failure.message.contains("exceeded timeout of")
}
