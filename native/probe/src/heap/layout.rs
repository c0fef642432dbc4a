//! What the probe knows about a class whose instances it meets. Layouts last as long as the JVM.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;

use xxhash_rust::xxh3::xxh3_64;

use super::catalog::{self, Catalog, Origin};
use super::shape::Shape;
use crate::vm::{Declared, Ref, Vm, Weak};

/// A class with more constants of its own type than this is not searched for each instance.
const MOST_SINGLETONS: usize = 4;

/// The layouts last met in some place, the latest first. Checking them is much cheaper than looking a class up by name.
pub type Hint = Cell<[Option<&'static Layout>; 8]>;

pub struct Field {
    declared: Declared,
    pub hint: Hint,
}

pub struct Layout {
    pub class: Weak,
    /// The same in every JVM.
    pub name: String,
    pub seed: u64,
    pub origin: Origin,
    pub shape: Shape,
    /// The instance fields that count towards a fingerprint, inherited ones included.
    pub content: Vec<&'static Field>,
    /// Its static final fields of its own type. What they hold is watched there, and only named elsewhere.
    pub singletons: Vec<&'static Field>,
    pub links: Links,
    /// For the nodes, keys and values that an instance holds.
    pub hints: [Hint; 3],
    fields: Vec<&'static Field>,
    is_loader: bool,
}

/// The fields of a class that serves as a node in one of the JDK's containers.
pub struct Links {
    pub key: Option<&'static Field>,
    pub weak_key: Option<&'static Field>,
    pub value: Option<&'static Field>,
    pub onward: Vec<&'static Field>,
}

pub struct Layouts {
    catalog: Catalog,
    by_name: RefCell<HashMap<String, Vec<&'static Layout>>>,
}

impl Field {
    pub fn leak(declared: Declared) -> &'static Self {
        Box::leak(Box::new(Self { declared, hint: Hint::default() }))
    }
}

impl Deref for Field {
    type Target = Declared;

    fn deref(&self) -> &Declared {
        &self.declared
    }
}

impl Layout {
    /// An instance field, declared or inherited.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        named(&self.fields, name)
    }

    /// Whether an instance leads to no other object.
    pub fn is_leaf(&self) -> bool {
        match self.shape {
            Shape::Text | Shape::Class | Shape::Enum { .. } => true,
            Shape::Plain => !self.content.iter().any(|field| field.is_reference()),
            _ => false,
        }
    }

    pub fn simple_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

impl Links {
    fn among(fields: &[&'static Field]) -> Self {
        let first_of =
            |names: &[&str]| names.iter().find_map(|name| named(fields, name)).filter(|field| field.is_reference());
        // A bin of a `ConcurrentHashMap` starts at `first`, and a skip list at `node`. Hashed trees keep `next` too.
        let onward = match first_of(&["first", "node", "next"]) {
            Some(next) => vec![next],
            None => first_of(&["left"]).into_iter().chain(first_of(&["right"])).collect(),
        };
        Self {
            key: first_of(&["key"]),
            weak_key: first_of(&["referent"]),
            value: first_of(&["value", "val", "item"]),
            onward,
        }
    }
}

impl Layouts {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, by_name: RefCell::default() }
    }

    pub fn origin(&self, vm: &Vm, class: Ref, name: &str) -> Origin {
        let is_platform = |loader| {
            loader_name(vm, loader).is_some_and(|name| name == "PlatformClassLoader" || name == "ExtClassLoader")
        };
        self.catalog.origin(name, name.starts_with('[') || vm.loader(class).is_none_or(is_platform))
    }

    pub fn expecting(&self, vm: &Vm, class: Ref, hint: &Hint) -> &'static Layout {
        let mut recent = hint.get();
        let met =
            recent.iter().map_while(|layout| *layout).enumerate().find(|(_, layout)| vm.points_to(layout.class, class));
        let (position, layout) = met.unwrap_or_else(|| (recent.len() - 1, self.of(vm, class)));
        if position > 0 {
            recent.copy_within(..position, 1);
            recent[0] = Some(layout);
            hint.set(recent);
        }
        layout
    }

    fn of(&self, vm: &Vm, class: Ref) -> &'static Layout {
        let name = vm.class_name(class);
        let known =
            |layouts: &Vec<&'static Layout>| layouts.iter().copied().find(|layout| vm.points_to(layout.class, class));
        if let Some(layout) = self.by_name.borrow().get(&name).and_then(known) {
            return layout;
        }
        let layout = Box::leak(Box::new(self.describe(vm, class, &name)));
        self.by_name.borrow_mut().entry(name).or_default().push(layout);
        layout
    }

    fn describe(&self, vm: &Vm, class: Ref, name: &str) -> Layout {
        let parent = vm.superclass(class).map(|parent| self.of(vm, parent));
        let origin = self.origin(vm, class, name);
        let (statics, own): (Vec<_>, Vec<_>) = vm.fields(class).into_iter().partition(Declared::is_static);
        let mut fields: Vec<_> = own.into_iter().map(Field::leak).collect();
        let is_loader = name == "java.lang.ClassLoader" || parent.is_some_and(|parent| parent.is_loader);
        let counts =
            |field: &&Field| !is_loader && catalog::is_content(origin, name, &field.name, field.is_transient());
        let mut content: Vec<_> = fields.iter().copied().filter(counts).collect();
        if let Some(parent) = parent {
            fields.extend(&parent.fields);
            content.extend(&parent.content);
        }
        let own_shape = (origin == Origin::Jdk).then(|| Shape::of(name, |name| named(&fields, name))).flatten();
        let is_singleton = |field: &Declared| {
            field.is_final()
                && field.type_name().is_some_and(|held| held == name)
                && catalog::is_root(origin, name, &field.name)
        };
        let singletons: Vec<_> = statics.into_iter().filter(is_singleton).map(Field::leak).collect();
        let name = catalog::stable_name(name).to_owned();
        Layout {
            class: vm.weak(class),
            seed: xxh3_64(name.as_bytes()),
            name,
            origin,
            shape: own_shape.or(parent.map(|parent| parent.shape)).unwrap_or(Shape::Plain),
            content,
            singletons: if singletons.len() <= MOST_SINGLETONS { singletons } else { Vec::new() },
            links: Links::among(&fields),
            hints: Default::default(),
            fields,
            is_loader,
        }
    }
}

/// The name of a loader's class, if that is nested in another, as the JDK's own are.
pub fn loader_name(vm: &Vm, loader: Ref) -> Option<String> {
    Some(vm.class_name(vm.class_of(loader)?).rsplit_once('$')?.1.to_owned())
}

fn named(fields: &[&'static Field], name: &str) -> Option<&'static Field> {
    fields.iter().copied().find(|field| field.name == name)
}
