//! What the probe says about a candidate that makes the victims pass: did it really put the state back?

use flaky_core::run::Sample;

use super::Witness;
use crate::report::Cause;

/// Only the main piece of state and the JDK's settings count, as the rest may be caches. False where the first value
/// is unknown.
pub fn leaves_state_changed(cause: &Cause, witness: &Witness, sample: &Sample) -> bool {
    let Some(culprit) = sample.steps.iter().rposition(|step| witness.culprits.contains(&step.test.unit)) else {
        return false;
    };
    let seen = sample.observations.iter().filter(|(step, _)| *step <= culprit).flat_map(|(_, seen)| &seen.changes);
    let mut telling = cause.state.iter().take(1).chain(cause.state.iter().filter(|state| state.contains(':')));
    telling.any(|state| {
        let mut changes = seen.clone().filter(|change| change.state == *state);
        let Some(first) = changes.next() else { return false };
        let last = changes.next_back().unwrap_or(first);
        first.before.as_ref().is_some_and(|before| before.fingerprint != last.after.fingerprint)
    })
}
