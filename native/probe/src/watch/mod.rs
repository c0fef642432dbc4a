//! Compares shared state with what it was at the last look.

mod allowance;
mod defaults;
mod files;
mod known;
mod loggers;
pub mod mocks;
mod properties;
mod registries;
mod root;
pub mod spring;
mod statics;
mod threads;

use std::collections::BTreeMap;

use flaky_core::state::{Boundary, Change, Observation, State, Value};

pub use self::known::KnownClasses;
use crate::disk::{self, Activity};
use crate::heap::catalog::Catalog;
use crate::heap::{Heap, Layouts, of_text};
use crate::settings::Settings;
use crate::vm::{MethodId, Ref, Vm};

/// Far more than is shown, since the engine masks secrets before it shortens a text.
const LONGEST_TEXT: usize = 1000;

pub struct Probe {
    layouts: Layouts,
    known_classes: KnownClasses,
    allowance: allowance::Allowance,
    statics: statics::Statics,
    properties: properties::Properties,
    defaults: defaults::Defaults,
    mocks: LastReadings,
    threads: LastReadings,
    registries: registries::Registries,
    contexts: spring::Contexts,
    files: Option<files::Files>,
}

impl Probe {
    pub fn new(settings: Settings, activity: Option<&'static Activity>) -> Self {
        Self {
            layouts: Layouts::new(Catalog { class_folders: settings.class_folders }),
            known_classes: KnownClasses::default(),
            allowance: allowance::Allowance::default(),
            statics: statics::Statics::new(settings.local_fields),
            properties: properties::Properties::default(),
            defaults: defaults::Defaults::default(),
            mocks: LastReadings::default(),
            threads: LastReadings::default(),
            registries: registries::Registries::default(),
            contexts: spring::Contexts::default(),
            files: activity.map(files::Files::new),
        }
    }

    pub fn class_prepared(&mut self, vm: &Vm, class: Ref) {
        let name = vm.class_name(class);
        self.known_classes.note(vm, class, &name);
        self.statics.class_prepared(vm, &self.layouts, class, name);
    }

    pub fn initialiser_ended(&mut self, vm: &Vm, initialiser: MethodId) {
        self.statics.initialiser_ended(&Heap::new(vm, &self.layouts), initialiser);
    }

    /// A Spring context starts ahead of its first test, so its first values can be read before that changes them.
    pub fn test_starts(&mut self, vm: &Vm) {
        if self.known_classes.has(spring::HOME) {
            self.contexts.look(&Heap::new(vm, &self.layouts), &self.known_classes, None);
        }
    }

    /// `None` when nothing has changed.
    pub fn look(&mut self, vm: &Vm, class_ended: bool) -> Option<Observation> {
        let allowance = self.allowance.begin();
        let heap = Heap::new(vm, &self.layouts);
        let boundary = if class_ended { Boundary::Class } else { Boundary::Test };
        let mut seen = Observation { boundary, ..Observation::default() };
        self.statics.look(&heap, allowance, &mut seen);
        let changes = &mut seen.changes;
        self.properties.look(&heap, &self.known_classes, changes);
        self.defaults.look(&heap, &self.known_classes, &self.properties.at_start, changes);
        self.mocks.update(mocks::open(&heap, &self.known_classes), &worded("not mocked"), changes);
        self.registries.look(&heap, &self.known_classes, changes);
        self.contexts.look(&heap, &self.known_classes, Some(changes));
        if class_ended || self.threads.0.is_none() {
            self.threads.update(threads::live(&heap), &worded("none"), changes);
        }
        if class_ended {
            disk::end_class();
        }
        if let Some(files) = &mut self.files {
            files.look(changes);
        }
        for value in changes.iter_mut().flat_map(|change| change.before.iter_mut().chain([&mut change.after])) {
            shorten(value);
        }
        self.allowance.end(heap.objects_read());
        (!seen.changes.is_empty() || !seen.initialised.is_empty()).then_some(seen)
    }
}

/// Pieces of state of one kind, by name. The first reading only sets where they start from.
#[derive(Default)]
struct LastReadings(Option<Readings>);

type Readings = BTreeMap<State, Value>;

impl LastReadings {
    /// What has no reading has the value `missing`.
    fn update(&mut self, now: Readings, missing: &Value, changes: &mut Vec<Change>) {
        if let Some(earlier) = self.0.as_ref().filter(|earlier| **earlier != now) {
            for state in earlier.keys().chain(now.keys().filter(|state| !earlier.contains_key(*state))) {
                let [before, after] = [earlier, &now].map(|all| all.get(state).unwrap_or(missing).clone());
                changes.extend(change(state.clone(), before, after));
            }
        }
        self.0 = Some(now);
    }
}

pub fn shorten(value: &mut Value) {
    for text in [&mut value.text, &mut value.difference] {
        if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
            text.replace_range(end.., "…");
        }
    }
}

/// A value that its text says all about.
fn worded(text: &str) -> Value {
    Value::new(of_text(text), text)
}

fn change(state: State, before: Value, after: Value) -> Option<Change> {
    (before != after).then_some(Change { state, before: Some(before), after })
}
