//! Shared state, as the probe reports it and as the search reasons about it.

mod harmless;
mod leaks;
mod naming;
mod observation;
mod piece;
mod question;
mod risks;
mod value;

pub use harmless::Harmless;
pub use leaks::{Leak, Leaks, Suspect, Write, is_named_a_cache};
pub use naming::{Named, left_behind, name_state};
pub use observation::{Boundary, Change, Observation};
pub use piece::{Field, FieldKind, Mocking, Registry, State, StateKind, Stream, TEMP_FOLDER};
pub use question::{Inquiry, Inserted, Next, Part, Question, Replied, Reply, Shown};
pub use risks::{is_named_a_counter, risks};
pub use value::{Form, Value};

use crate::run::Frame;
use crate::suite::{Order, UnitId};

/// What the project's bytecode says, above all about who can touch a piece of state.
pub trait ProjectCode {
    fn is_own_class(&self, class: &str) -> bool;

    fn is_test_class(&self, _class: &str) -> bool {
        false
    }

    /// Its name alone, such as `Cart.java`.
    fn source_file(&self, _class: &str) -> Option<String> {
        None
    }

    /// The innermost frame in the project's own code.
    fn own_frame<'f>(&self, stack: &'f [Frame]) -> Option<&'f Frame> {
        stack.iter().find(|frame| self.is_own_class(&frame.class))
    }

    /// The units that may read `state`, the most direct readers first. `None` when that cannot be told.
    fn readers(&self, state: &State) -> Option<Vec<UnitId>>;

    /// The units that may read a field of which all tests have the same, named as `Class.field`.
    fn sharers(&self, _field: &str) -> Order {
        Order::new()
    }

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
