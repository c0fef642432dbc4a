//! Short ways for tests to write orders, samples and readers.

use crate::run::{Outcome, Sample, Step};
use crate::state::{Boundary, Change, Named, Observation, ProjectCode, State, StateKind, Value};
use crate::suite::{Order, UnitId};

/// A state, its value before (empty if that was missed), and its value after.
pub type Changed<'a> = (&'a str, &'a str, &'a str);

/// The readers of each state. Those of other states are unknown.
pub struct ReadBy<'a>(pub &'a [(&'a str, &'a [u32])]);

impl ProjectCode for ReadBy<'_> {
    fn is_own_class(&self, _class: &str) -> bool {
        true
    }

    fn readers(&self, wanted: &State) -> Option<Order> {
        self.0.iter().find(|(known, _)| state(known) == *wanted).map(|(_, units)| order(units))
    }
}

pub fn order(units: &[u32]) -> Order {
    units.iter().copied().map(UnitId).collect()
}

/// The first word of its name says what kind it is.
pub fn state(name: &str) -> State {
    let kind = match name.split([':', '.']).next() {
        Some("lib" | "mockStatic") => StateKind::LibraryStatic,
        Some("property") => StateKind::Property,
        Some("local") => StateKind::ThreadLocal,
        Some("file") => StateKind::File,
        Some("thread") => StateKind::Thread,
        _ => StateKind::Static,
    };
    State::read(name, kind)
}

pub fn change((name, before, after): Changed) -> Change {
    let before = (!before.is_empty()).then(|| Value::of(before));
    Change { state: state(name), before, after: Value::of(after) }
}

pub fn named(changed: Changed) -> Named {
    let Change { state, before, after } = change(changed);
    Named { state, before, after }
}

/// A probed run of passing tests, each with the change that was seen after it.
pub fn watched(seen: &[(u32, Boundary, Changed)]) -> Sample {
    let mut sample = Sample::default();
    for (index, (unit, boundary, changed)) in seen.iter().copied().enumerate() {
        sample.steps.push(Step { test: UnitId(unit).into(), outcome: Outcome::Passed, micros: 0 });
        let observation = Observation { boundary, changes: vec![change(changed)], ..Observation::default() };
        sample.observations.push((index, observation));
    }
    sample
}
