//! Gathers changed cells into the parts that a person would name, and words their changes.

use std::collections::{BTreeMap, HashMap};

use flaky_core::state::{self, FieldKind, Part, Shown, State};
use itertools::Itertools;

use super::copy::{Cell, HeapCopy, Root};
use super::reach::is_container;
use crate::heap::{Field, Heap, Object, Shape, Snapshot, of_text};
use crate::watch::shorten;

/// How many objects are read to word one change.
const BUDGET: usize = 4096;
/// Of a path. The rest would say more of a library's design than of the leak.
const FIELDS_NAMED: usize = 2;

/// An object that is no container, or a root, and the field of it that leads to a cell.
#[derive(Clone, Copy)]
struct Owner(usize, Option<&'static Field>);

impl HeapCopy {
    pub fn changed_parts(&self, heap: &Heap) -> BTreeMap<Part, Vec<Cell>> {
        let (mut parts, mut known) = (BTreeMap::<Part, Vec<Cell>>::new(), HashMap::new());
        for cell in self.changed(heap, 0..self.nodes.len()) {
            let owner = self.owner(cell);
            let part =
                known.entry((owner.0, owner.1.map(std::ptr::from_ref))).or_insert_with(|| self.part(owner, cell));
            parts.entry(part.clone()).or_default().push(cell);
        }
        parts
    }

    fn is_container(&self, node: usize) -> bool {
        self.nodes[node].layout.is_some_and(is_container)
    }

    fn owner(&self, (node, place): Cell) -> Owner {
        let own = Owner(node, self.nodes[node].fields.get(place).copied().filter(|_| !self.is_container(node)));
        let upwards =
            self.ancestry(node).take_while(|node| self.is_container(*node)).filter_map(|it| self.nodes[it].parent);
        upwards.last().map_or(own, |(parent, field)| Owner(parent, field.filter(|_| !self.is_container(parent))))
    }

    fn part(&self, Owner(owner, field): Owner, (changed, _): Cell) -> Part {
        let links = self.ancestry(owner).filter_map(|node| self.nodes[node].parent);
        let fields = links.filter(|(parent, _)| !self.is_container(*parent)).filter_map(|(_, field)| field);
        let mut path = field.into_iter().chain(fields).map(|field| field.name.clone()).collect_vec();
        let shape = |node: usize| self.nodes[node].layout.map(|layout| layout.shape);
        let is_local = |node: usize| matches!(shape(node), Some(Shape::ThreadLocal { .. }));
        let line = self.ancestry(changed).collect_vec();
        let root = match &self.roots[&line[line.len() - 1]] {
            Root::Named(state) => state.clone(),
            Root::Class { name, in_project } => {
                let kind = match line.iter().rev().nth(1) {
                    Some(value) if is_local(*value) => FieldKind::ThreadLocal,
                    _ if *in_project => FieldKind::Project,
                    _ => FieldKind::Library,
                };
                State::Field(state::Field { class: name.clone(), name: path.pop().unwrap_or_default(), kind })
            }
        };
        path.reverse();
        let class = root.as_field().map_or("", |field| &field.class);
        let owner = self.nodes[owner].layout.map_or(class, |layout| &layout.name).to_owned();
        Part { root, path, owner, is_of_the_thread: line.into_iter().any(is_local) }
    }

    pub fn part_of(&self, cell: Cell) -> Part {
        self.part(self.owner(cell), cell)
    }

    /// The nodes that have a cell in one of these parts.
    pub fn nodes_of(&self, parts: &[Part]) -> Vec<usize> {
        let ends = parts.iter().map(|part| part.path.last().or(part.root.as_field().map(|it| &it.name))).collect_vec();
        let is_in_one = |cell: Cell| {
            ends.contains(&self.owner(cell).1.map(|field| &field.name)) && parts.contains(&self.part_of(cell))
        };
        let places = |node: usize| if self.is_container(node) { 1 } else { self.nodes[node].fields.len() };
        (0..self.nodes.len()).filter(|node| (0..places(*node)).any(|place| is_in_one((*node, place)))).collect()
    }

    /// Puts the cells back, and says what that has undone.
    pub fn put_back_in_words(&self, heap: &Heap, part: &Part, cells: &[Cell]) -> Shown {
        let Owner(owner, field) = self.owner(cells[0]);
        let (reference, layout) = (self.nodes[owner].object.0, self.nodes[owner].layout);
        let read = || {
            let snapshot = match field {
                Some(field) => heap.snapshot_field(reference, field, BUDGET, 0),
                None => heap.snapshot(layout.map(|layout| Object { reference, layout }), BUDGET, 0),
            };
            part.path.iter().fold(snapshot.under(&part.root.to_string()), |snapshot, name| snapshot.under(name))
        };
        let after = read();
        cells.iter().for_each(|cell| self.put_back(heap, *cell));
        let hash = |snapshot: &Snapshot| of_text(&format!("{snapshot:?}"));
        let before = read();
        let (mut before, mut after) = before.change_to(&after, [hash(&before), hash(&after)]);
        // Nobody wrote the name of what a lambda or an inner class captured.
        let path = part.path.iter().filter(|name| !name.contains('$')).tail(FIELDS_NAMED).join(".");
        if !path.is_empty() {
            let difference = if after.difference.is_empty() { "another object" } else { &after.difference };
            after.difference = format!("{path}: {difference}");
            for value in [&mut before, &mut after] {
                // Its form is that of a part, which says nothing of the whole.
                (value.text, value.form) = (format!("{path}: {}", value.text), Default::default());
            }
        }
        [&mut before, &mut after].into_iter().for_each(shorten);
        Shown { part: part.clone(), before, after }
    }
}
