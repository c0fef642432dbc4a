//! A shallow copy of each object that the static fields and Spring's beans lead to, from which any can be put back.

use std::collections::HashMap;

use flaky_core::state::State;
use itertools::Itertools;

use super::reach::{self, Reach};
use crate::heap::catalog::Origin;
use crate::heap::{Field, Heap, Hint, Layout, Layouts, Object, Shape};
use crate::vm::{Global, Ref, Slot, Status};
use crate::watch::{KnownClasses, mocks, spring};

/// The nearest are copied first. A large Spring context has about half as many.
const MOST_OBJECTS: usize = 600_000;
const MOST_ELEMENTS: usize = 32_768;
/// How many objects share one frame of local references.
const PER_FRAME: usize = 256;

#[derive(Default)]
pub struct HeapCopy {
    pub nodes: Vec<Node>,
    /// For the nodes that nothing else led to.
    pub roots: HashMap<usize, Root>,
    /// In the upper half of a tag, since an earlier copy has left its own.
    number: i64,
}

pub enum Root {
    Class { name: String, in_project: bool },
    Named(State),
}

pub struct Node {
    pub object: Global,
    /// `None` for a class, which stands for its static fields.
    pub layout: Option<&'static Layout>,
    /// What first led to it, and through which field.
    pub parent: Option<(usize, Option<&'static Field>)>,
    pub fields: &'static [&'static Field],
    /// For each field, or element, or for a thread-local: the bits, or one more than the number of a node.
    values: Box<[i64]>,
    /// Those of a primitive array.
    bytes: Box<[u8]>,
}

/// A node, and the place of one of its values.
pub type Cell = (usize, usize);

impl HeapCopy {
    /// Of two names that are equally near to an object, a guess wins, and then the project's.
    pub fn take(heap: &Heap, layouts: &Layouts, reach: &mut Reach, guesses: &[State], number: i64) -> Self {
        let (vm, mut copy, mut known) = (heap.vm, Self { number, ..Self::default() }, KnownClasses::default());
        let classes = vm.prepared_classes().filter(|class| vm.status(*class) == Status::Initialised).map(|class| {
            let name = vm.class_name(class);
            known.note(vm, class, &name);
            (class, layouts.origin(vm, class, &name), name)
        });
        let is_guessed = |name: &str| guesses.iter().filter_map(State::as_field).any(|field| field.class == name);
        let classes = classes
            .sorted_by_cached_key(|(_, origin, name)| (!is_guessed(name), *origin != Origin::Project, name.clone()));

        for (state, object) in spring::everything(heap, &known) {
            let known = copy.nodes.len();
            copy.add(heap, object, None);
            copy.roots.extend((copy.nodes.len() > known).then_some((known, Root::Named(state))));
        }
        for (class, origin, name) in classes {
            let fields = reach::statics(vm, class, &name, origin);
            if let Some(object) = (!fields.is_empty()).then(|| vm.global(class)).flatten() {
                copy.roots.insert(copy.nodes.len(), Root::Class { name, in_project: origin == Origin::Project });
                copy.nodes.push(Node::new(object, None, None, fields.leak()));
            }
        }
        let mut next = 0;
        while next < copy.nodes.len().min(MOST_OBJECTS) {
            let end = copy.nodes.len().min(next + PER_FRAME);
            vm.in_frame(|| (next..end).for_each(|node| copy.read(heap, layouts, reach, node)));
            next = end;
        }
        copy.give_mocks_their_records(heap, &known);
        copy
    }

    pub fn release(self, heap: &Heap) {
        self.nodes.into_iter().for_each(|node| heap.vm.release(node.object));
    }

    /// One more than the number of its node.
    fn add(&mut self, heap: &Heap, object: Object, parent: Option<(usize, Option<&'static Field>)>) -> i64 {
        if let Some(node) = self.find(heap, object.reference) {
            return node as i64 + 1;
        }
        let global = heap.vm.global(object.reference).expect("the JVM has memory for a reference");
        self.nodes.push(Node::new(global, Some(object.layout), parent, &[]));
        heap.vm.set_tag(object.reference, self.number << 32 | self.nodes.len() as i64);
        self.nodes.len() as i64
    }

    fn find(&self, heap: &Heap, object: Ref) -> Option<usize> {
        let tag = heap.vm.tag(object);
        (tag >> 32 == self.number).then(|| tag as u32 as usize - 1)
    }

    fn read(&mut self, heap: &Heap, layouts: &Layouts, reach: &mut Reach, at: usize) {
        let (vm, reference, layout) = (heap.vm, self.nodes[at].object.0, self.nodes[at].layout);
        let object = layout.map(|layout| Object { reference, layout });
        let mut add = |held: Option<Ref>, hint: &Hint, field| {
            held.and_then(|held| heap.object(held, hint)).map_or(0, |held| self.add(heap, held, Some((at, field))))
        };
        let length = || Some(vm.array_length(reference)).filter(|length| *length <= MOST_ELEMENTS).unwrap_or(0);
        match layout.map(|layout| (layout.shape, &layout.hints[0])) {
            Some((Shape::Primitives(width), _)) => {
                self.nodes[at].bytes = vm.with_bytes(reference, length() * width, |it| it.into())
            }
            Some((Shape::References, hint)) => {
                self.nodes[at].values =
                    (0..length()).map(|index| add(vm.element(reference, index), hint, None)).collect();
            }
            Some((Shape::ThreadLocal { key }, hint)) => {
                self.nodes[at].values = [add(heap.held_by(reference, key).map(|it| it.reference), hint, None)].into();
            }
            _ => {
                // What is only weakly held, such as a logger, is copied, but the reference itself is the collector's.
                if let Some(referent) = layout.and_then(|layout| layout.field("referent")) {
                    add(vm.read(reference, referent).reference(), &referent.hint, None);
                }
                let fields = object.map_or(self.nodes[at].fields, |object| reach.fields(vm, layouts, object));
                let values = fields.iter().map(|field| match vm.read(reference, field) {
                    Slot::Bits(bits) => bits,
                    Slot::Reference(held) => {
                        let held = held.and_then(|held| heap.object(held, &field.hint));
                        held.map_or(0, |held| self.add(heap, held, Some((at, Some(*field)))))
                    }
                });
                (self.nodes[at].values, self.nodes[at].fields) = (values.collect(), fields);
            }
        }
    }

    /// Mockito keeps a mock's stubs in tables of its own, but users know them by the field that has the mock.
    fn give_mocks_their_records(&mut self, heap: &Heap, known: &KnownClasses) {
        let inline = mocks::inline(heap, known);
        let subclassed = self.nodes.iter().filter_map(|it| Some(Object { reference: it.object.0, layout: it.layout? }));
        let subclassed = subclassed.filter(|object| object.layout.name.ends_with("$MockitoMock")).collect_vec();
        for mock in inline.iter().map(|(mock, _)| *mock).chain(subclassed) {
            let record = mocks::record(heap, mock, &inline).and_then(|record| self.find(heap, record.reference));
            if let Some((record, mock)) = record.zip(self.find(heap, mock.reference))
                && !self.ancestry(mock).contains(&record)
            {
                self.nodes[record].parent = Some((mock, None));
            }
        }
    }

    /// From the node itself to its root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| Some(self.nodes[*node].parent?.0))
    }

    /// The cells that no longer hold what they did.
    pub fn changed(&self, heap: &Heap, nodes: impl Iterator<Item = usize>) -> Vec<Cell> {
        let mut changed = Vec::new();
        for some in &nodes.chunks(PER_FRAME) {
            heap.vm.in_frame(|| {
                for at in some {
                    let Node { object, values, bytes, .. } = &self.nodes[at];
                    let has_other_bytes =
                        !bytes.is_empty() && heap.vm.with_bytes(object.0, bytes.len(), |now| *now != **bytes);
                    changed.extend(has_other_bytes.then_some((at, 0)));
                    changed.extend(
                        (0..values.len()).map(|place| (at, place)).filter(|cell| !self.is_as_copied(heap, *cell)),
                    );
                }
            });
        }
        changed
    }

    fn is_as_copied(&self, heap: &Heap, cell: Cell) -> bool {
        match self.now(heap, cell) {
            Slot::Bits(bits) => bits == self.nodes[cell.0].values[cell.1],
            Slot::Reference(now) => match (now, self.held(cell)) {
                (Some(now), Some(then)) => heap.vm.same(now, then),
                (now, then) => now.is_none() && then.is_none(),
            },
        }
    }

    pub fn now(&self, heap: &Heap, (at, place): Cell) -> Slot {
        let Node { object: Global(object), layout, fields, bytes, .. } = &self.nodes[at];
        match layout.map(|layout| layout.shape) {
            Some(Shape::Primitives(_)) => {
                Slot::Bits(heap.vm.with_bytes(*object, bytes.len(), xxhash_rust::xxh3::xxh3_64) as i64)
            }
            Some(Shape::References) => Slot::Reference(heap.vm.element(*object, place)),
            Some(Shape::ThreadLocal { key }) => Slot::Reference(heap.held_by(*object, key).map(|it| it.reference)),
            _ => heap.vm.read(*object, fields[place]),
        }
    }

    fn held(&self, (at, place): Cell) -> Option<Ref> {
        Some(self.nodes[(self.nodes[at].values[place] as usize).checked_sub(1)?].object.0)
    }

    pub fn put_back(&self, heap: &Heap, cell @ (at, place): Cell) {
        let Node { object: Global(object), layout, fields, values, bytes, .. } = &self.nodes[at];
        match layout.map(|layout| layout.shape) {
            Some(Shape::Primitives(_)) => heap.vm.set_bytes(*object, bytes),
            Some(Shape::References) => heap.vm.set_element(*object, place, self.held(cell)),
            Some(Shape::ThreadLocal { .. }) => heap.vm.set_thread_local(*object, self.held(cell)),
            _ if fields[place].is_reference() => {
                heap.vm.write(*object, fields[place], Slot::Reference(self.held(cell)))
            }
            _ => heap.vm.write(*object, fields[place], Slot::Bits(values[place])),
        }
    }
}

impl Node {
    fn new(
        object: Global,
        layout: Option<&'static Layout>,
        parent: Option<(usize, Option<&'static Field>)>,
        fields: &'static [&'static Field],
    ) -> Self {
        Self { object, layout, parent, fields, values: Box::default(), bytes: Box::default() }
    }
}
