//! Compares shared state with what it was at the last look.

mod allowance;
mod defaults;
mod files;
mod mocks;
mod properties;
mod root;
mod statics;
mod threads;

use std::collections::{BTreeMap, HashMap};

use flaky_core::state::{Boundary, Change, Observation, State, Value};

use crate::disk::{self, Activity};
use crate::heap::catalog::Catalog;
use crate::heap::{Field, Heap, Layouts, Object, of_text};
use crate::settings::Settings;
use crate::vm::{MethodId, Ref, Vm, Weak};

/// The classes whose static fields are read by name.
const KNOWN_CLASSES: [&str; 4] = ["java.lang.System", "java.util.Locale", "java.util.TimeZone", mocks::HOME];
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
            files: activity.map(files::Files::new),
        }
    }

    pub fn class_prepared(&mut self, vm: &Vm, class: Ref) {
        let name = vm.class_name(class);
        if let Some(known) = KNOWN_CLASSES.iter().find(|known| **known == name) {
            let statics = vm.fields(class).into_iter().filter(|field| field.is_static()).map(Field::leak);
            self.known_classes.0.insert(known, (vm.weak(class), statics.collect()));
        }
        self.statics.class_prepared(vm, &self.layouts, class, name);
    }

    pub fn initialiser_ended(&mut self, vm: &Vm, initialiser: MethodId) {
        self.statics.initialiser_ended(&Heap::new(vm, &self.layouts), initialiser);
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
            if let Some((end, _)) = value.text.char_indices().nth(LONGEST_TEXT) {
                value.text.replace_range(end.., "…");
            }
        }
        self.allowance.end(heap.objects_read());
        (!seen.changes.is_empty() || !seen.initialised.is_empty()).then_some(seen)
    }
}

#[derive(Default)]
struct KnownClasses(HashMap<&'static str, (Weak, Vec<&'static Field>)>);

impl KnownClasses {
    /// `None` also while the class is not loaded.
    fn get(&self, heap: &Heap, class: &str, field: &str) -> Option<Object> {
        let (class, fields) = self.0.get(class)?;
        heap.follow(heap.vm.upgrade(*class)?, fields.iter().find(|candidate| candidate.name == field)?)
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

/// A value that its text says all about.
fn worded(text: &str) -> Value {
    Value::new(of_text(text), text)
}

fn change(state: State, before: Value, after: Value) -> Option<Change> {
    (before != after).then_some(Change { state, before: Some(before), after })
}
