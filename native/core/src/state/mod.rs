//! Shared state, as the probe reports it and as the search reasons about it.

mod observation;

pub use observation::{Boundary, Change, Observation, StateKind, Value};

use crate::suite::UnitId;

/// What the bytecode says about who can touch a piece of state.
pub trait Readers {
    /// The units that may read `state`, the most direct readers first. `None` when that cannot be told.
    fn readers(&self, state: &str, kind: StateKind) -> Option<Vec<UnitId>>;
}
