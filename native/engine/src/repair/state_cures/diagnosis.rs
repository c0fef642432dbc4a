//! For a leak that no patch cures: what a person could try.

use flaky_core::state::{State, StateKind};

use super::{field, spring};
use crate::console::short;
use crate::repair::Case;
use crate::report::{StateDetail, Verdict};

pub fn of(case: &Case) -> String {
    let culprit = case.cause.culprits.first().map_or("the culprit", |id| short(id));
    let Some(finding) = case.findings().next() else { return String::new() };
    let victim = short(&finding.id);
    if finding.verdict == Verdict::Brittle {
        return format!("{victim} needs something that {culprit} does. Move that into set-up that both can run.");
    }
    let Some(state) = case.cause.state_details.first().map(StateDetail::state) else {
        return if spring::is_used(case) {
            format!(
                "{culprit} changes a cached Spring context, or a database that contexts share. Give each context a database of its own, or reload the data afterwards."
            )
        } else {
            format!(
                "What {culprit} leaves behind could not be put back, so it may be in a running thread, in native code or in a server, or be made only once in a JVM. Undo it there, or have {victim} assume less about it."
            )
        };
    };
    let label = field::label(&state);
    match &state {
        _ if state.kind() == StateKind::Thread => {
            format!("{culprit} leaves {label} behind. Stop what it starts, and wait for that to end.")
        }
        _ if state.is_database() => format!(
            "{culprit} changes an embedded database that other tests share. Undo that there, or have {victim} assume less about it."
        ),
        State::Entry(..) => {
            format!("{culprit} changes {label}. Put that back after it, or have {victim} assume less about it.")
        }
        State::Field(field) if !case.sources.is_test(&field.class) => {
            format!(
                "No call that flaky could find puts {label} back without harm. A reset method in {} would be the right fix; call it after {culprit}.",
                short(&field.class)
            )
        }
        _ => format!(
            "Putting {label} back after {culprit} is not enough. Give it state of its own, or have {victim} assume less."
        ),
    }
}
