//! The classes whose static fields are read by name.

use std::collections::HashMap;

use super::{loggers, mocks, registries, spring};
use crate::heap::{Field, Heap, Object};
use crate::vm::{Ref, Vm, Weak};

const OTHERS: [&str; 6] =
    ["java.lang.System", "java.util.Locale", "java.util.TimeZone", mocks::HOME, mocks::HOME_OF_MOCKK, spring::HOME];

#[derive(Default)]
pub struct KnownClasses(HashMap<&'static str, (Weak, Vec<&'static Field>)>);

impl KnownClasses {
    pub fn note(&mut self, vm: &Vm, class: Ref, name: &str) {
        if let Some(known) = OTHERS.iter().chain(&loggers::HOMES).chain(&registries::HOMES).find(|it| **it == name) {
            let statics = vm.fields(class).into_iter().filter(|field| field.is_static()).map(Field::leak);
            self.0.insert(known, (vm.weak(class), statics.collect()));
        }
    }

    pub fn has(&self, class: &str) -> bool {
        self.0.contains_key(class)
    }

    /// `None` also while the class is not loaded.
    pub fn get(&self, heap: &Heap, class: &str, field: &str) -> Option<Object> {
        let (class, fields) = self.0.get(class)?;
        heap.follow(heap.vm.upgrade(*class)?, fields.iter().find(|candidate| candidate.name == field)?)
    }
}
