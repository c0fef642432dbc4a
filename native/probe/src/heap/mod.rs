//! Reads the Java heap while other threads may be changing it. Every read is bounded, and none can throw.

pub mod catalog;
mod contents;
mod difference;
mod fingerprint;
mod layout;
mod shape;
mod snapshot;

use std::cell::Cell;
use std::collections::HashMap;

pub use fingerprint::{Walk, of_text};
pub use layout::{Field, Hint, Layout, Layouts, loader_name};
pub use shape::Shape;
pub use snapshot::Snapshot;

use crate::vm::{Ref, Slot, Vm};

/// Of a longer string, only the length and this many characters count.
const LONGEST_STRING: usize = 1024;
const MOST_ITEMS: usize = 24;

/// A reference, with the layout of its class.
#[derive(Clone, Copy)]
pub struct Object {
    pub reference: Ref,
    pub layout: &'static Layout,
}

/// The heap as the current thread sees it. It must not outlive the frame in which it was made.
pub struct Heap<'a> {
    pub vm: &'a Vm,
    pub thread: Option<Object>,
    /// How many elements of a container a snapshot holds.
    pub most_items: usize,
    layouts: &'a Layouts,
    /// By the number that the JDK gives each `ThreadLocal`, which is no identity hash.
    thread_locals: HashMap<i64, Object>,
    objects_read: Cell<usize>,
}

impl<'a> Heap<'a> {
    pub fn new(vm: &'a Vm, layouts: &'a Layouts) -> Self {
        let mut heap = Self {
            vm,
            layouts,
            thread: None,
            most_items: MOST_ITEMS,
            thread_locals: HashMap::new(),
            objects_read: Cell::new(0),
        };
        heap.thread = vm.current_thread().and_then(|thread| heap.object(thread, &Hint::default()));
        heap.thread_locals = heap.read_thread_locals();
        heap
    }

    pub fn objects_read(&self) -> usize {
        self.objects_read.get()
    }

    pub fn object(&self, reference: Ref, hint: &Hint) -> Option<Object> {
        self.objects_read.update(|count| count + 1);
        Some(Object { reference, layout: self.layouts.expecting(self.vm, self.vm.class_of(reference)?, hint) })
    }

    /// What a field of `holder`, an object or a class, refers to.
    pub fn follow(&self, holder: Ref, field: &Field) -> Option<Object> {
        self.object(self.vm.read(holder, field).reference()?, &field.hint)
    }

    /// Follows a chain of fields by name.
    pub fn get(&self, start: Object, path: &[&str]) -> Option<Object> {
        path.iter().try_fold(start, |object, name| self.follow(object.reference, object.layout.field(name)?))
    }

    /// The content of a string, or the name of a class.
    pub fn text(&self, object: Object) -> Option<String> {
        match object.layout.shape {
            Shape::Text => Some(self.vm.string(object.reference, LONGEST_STRING)),
            Shape::Class => Some(catalog::stable_name(&self.vm.class_name(object.reference)).to_owned()),
            _ => None,
        }
    }

    pub fn is_thread_local(&self, object: Object) -> bool {
        matches!(object.layout.shape, Shape::ThreadLocal { .. })
    }

    /// The values of a map or the elements of a collection, unless there are more than `most`.
    pub fn items(
        &self,
        container: Option<Object>,
        most: usize,
    ) -> impl Iterator<Item = (Option<Object>, Object)> + use<> {
        let contents = container.and_then(|container| self.contents(container, most)).unwrap_or_default();
        contents.items.into_iter().filter_map(|item| Some((item.key, item.value?)))
    }

    /// Likewise, of a map whose keys are text.
    pub fn named_items(&self, map: Option<Object>, most: usize) -> impl Iterator<Item = (String, Object)> {
        self.items(map, most).filter_map(|(key, value)| Some((self.text(key?)?, value)))
    }

    /// This thread's value.
    pub fn held_by(&self, local: Ref, key: &Field) -> Option<Object> {
        self.thread_locals.get(&self.vm.read(local, key).bits()).copied()
    }

    /// An empty container counts as no value, since a mere `get` makes one.
    fn thread_local(&self, local: Object, key: &Field) -> Option<Object> {
        self.held_by(local.reference, key)
            .filter(|value| self.contents(*value, 1).is_none_or(|contents| contents.size > 0))
    }

    /// The name of the static field that stands for this object: it is an enum constant or a singleton.
    fn constant_name(&self, object: Object) -> Option<String> {
        if let Shape::Enum { name } = object.layout.shape {
            return self.text(self.follow(object.reference, name)?);
        }
        object.layout.singletons.first()?;
        let class = self.vm.class_of(object.reference)?;
        let holds = |field: &&&Field| matches!(self.vm.read(class, field), Slot::Reference(Some(held)) if self.vm.same(held, object.reference));
        object.layout.singletons.iter().find(holds).map(|field| field.name.clone())
    }

    fn read_thread_locals(&self) -> HashMap<i64, Object> {
        let maps = ["threadLocals", "inheritableThreadLocals"].into_iter();
        let tables = maps.filter_map(|map| self.contents(self.get(self.thread?, &[map, "table"])?, 4096));
        let entries = tables.flat_map(|table| table.items).filter_map(|item| item.value);
        let read = |entry| {
            let local = self.get(entry, &["referent"])?;
            let Shape::ThreadLocal { key } = local.layout.shape else { return None };
            Some((self.vm.read(local.reference, key).bits(), self.get(entry, &["value"])?))
        };
        entries.filter_map(read).collect()
    }
}
