//! Shared state, as the probe reports it and as the search reasons about it.

mod harmless;
mod leaks;
mod naming;
mod observation;
mod risks;

pub use harmless::Harmless;
pub use leaks::{Leak, Leaks, Suspect, Write, is_named_a_cache};
pub use naming::{Named, is_database, left_behind, name_state};
pub use observation::{Boundary, Change, Observation, StateKind, Value};
pub use risks::{is_named_a_counter, risks};

use crate::suite::{Order, UnitId};

/// What the bytecode says about who can touch a piece of state.
pub trait Readers {
    /// The units that may read `state`, the most direct readers first. `None` when that cannot be told.
    fn readers(&self, state: &str, kind: StateKind) -> Option<Vec<UnitId>>;

    /// Whether the initialiser of `class` reads something that a test can change.
    fn copies_a_setting(&self, _class: &str) -> bool {
        false
    }

    /// Units that may change what a class initialiser reads, each with the users of that class; the likeliest first.
    /// The probe misses these whenever an earlier test has initialised the class.
    fn initialiser_races(&self) -> Vec<(UnitId, Order)> {
        Vec::new()
    }
}
