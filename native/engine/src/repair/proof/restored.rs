//! What the probe says about a candidate that makes the victims pass: did it really put the state back?

use flaky_core::run::Sample;

use super::Witness;
use crate::report::Cause;

/// False where the state's first value is unknown.
pub fn leaves_state_changed(cause: &Cause, witness: &Witness, sample: &Sample) -> bool {
    let Some(culprit) = sample.steps.iter().rposition(|step| witness.culprits.contains(&step.test.unit)) else {
        return false;
    };
    let seen = sample.observations.iter().filter(|(step, _)| *step <= culprit).flat_map(|(_, seen)| &seen.changes);
    cause.state.iter().any(|state| {
        let mut changes = seen.clone().filter(|change| change.state == *state);
        let Some(first) = changes.next() else { return false };
        let last = changes.next_back().unwrap_or(first);
        let reported = cause.state_details.iter().find(|detail| detail.name == *state);
        match (&first.before, reported.and_then(|detail| detail.before.as_ref())) {
            (Some(before), _) => before.fingerprint != last.after.fingerprint,
            (None, Some(before)) => *before != last.after.text,
            (None, None) => false,
        }
    })
}
