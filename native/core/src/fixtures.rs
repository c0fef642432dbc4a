//! Short ways for tests to write orders, samples and readers.

use crate::run::{Action, Event, Outcome, Point, Role, Sample, Step, Timeline};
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

/// Each event is its thread (0 is the test's), its action, its line and perhaps its subject. They are 10 apart.
pub fn timeline(events: &str) -> Timeline {
    let mut timeline = Timeline::default();
    for event in events.split(", ") {
        let words: Vec<&str> = event.split(' ').collect();
        let subject = words.get(3).copied().unwrap_or_default();
        timeline.add(words[0].parse().unwrap(), words[1].parse().unwrap(), words[2].parse().unwrap(), subject);
    }
    timeline
}

impl Timeline {
    pub fn add(&mut self, thread: u32, action: Action, line: u32, subject: &str) -> &mut Event {
        let role = if thread == 0 { Role::Test } else { Role::Worker };
        let point = Point { role, action, site: crate::simulation::site(line), subject: subject.into() };
        let (at, visit) = (self.micros, 1 + self.events.iter().filter(|event| event.point == point).count() as u32);
        (self.micros, self.failed_at) = (at + 10, at + 10);
        let (thread_name, frames) = (thread.to_string(), Vec::new());
        let (micros, limit, in_fixture, was_held) = Default::default();
        self.events.push(Event { thread, thread_name, point, visit, at, micros, limit, in_fixture, was_held, frames });
        self.events.last_mut().unwrap()
    }
}
