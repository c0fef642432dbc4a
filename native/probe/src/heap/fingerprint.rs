//! Hashes what an object leads to, by content.
//!
//! Each object shares its budget out among its children. Where the walk stops thus depends on the content alone, never
//! on the order of a hash table, and equal graphs have equal fingerprints in every JVM however large they are.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::contents::Contents;
use super::shape::Shape;
use super::{Heap, LONGEST_STRING, Object};
use crate::vm::Slot;

/// The walk runs on the stack of a Java thread, which may be nearly full.
const DEEPEST: usize = 12;
/// How many bytes of a primitive array cost as much as one object.
const BYTES_PER_NODE: usize = 256;

pub struct Walk<'a> {
    heap: &'a Heap<'a>,
    path: Vec<Object>,
    units: Vec<u16>,
    /// How many objects it has read.
    pub spent: usize,
    /// Whether anything that it met can change.
    pub mutable: bool,
}

pub fn of_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

fn mix(hash: u64, value: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), hash)
}

impl<'a> Walk<'a> {
    pub fn new(heap: &'a Heap<'a>) -> Self {
        Self { heap, path: Vec::new(), units: Vec::new(), spent: 0, mutable: false }
    }

    /// An enum constant or a singleton counts by its name. Otherwise all that lead to one would change with it.
    pub fn reference(&mut self, object: Option<Object>, budget: usize) -> u64 {
        let Some(object) = object else { return 0 };
        match self.heap.constant_name(object) {
            Some(name) => {
                self.spent += 1;
                mix(object.layout.seed, of_text(&name))
            }
            None => self.content(object, budget),
        }
    }

    pub fn content(&mut self, object: Object, budget: usize) -> u64 {
        self.spent += 1;
        let (vm, seed) = (self.heap.vm, object.layout.seed);
        match object.layout.shape {
            Shape::Text => {
                let length = vm.string_units(object.reference, LONGEST_STRING, &mut self.units);
                return xxh3_64_with_seed(bytemuck::cast_slice(&self.units), seed ^ length as u64);
            }
            Shape::Class => return mix(seed, of_text(&self.heap.text(object).unwrap_or_default())),
            _ => {}
        }
        let is_same =
            |other: &Object| std::ptr::eq(other.layout, object.layout) && vm.same(other.reference, object.reference);
        if let Some(steps_back) = self.path.iter().rev().position(is_same) {
            return mix(seed, steps_back as u64);
        }
        let budget = if self.path.len() < DEEPEST { budget } else { 0 };
        self.path.push(object);
        let mut hash = self.fields(object, budget);
        if let Shape::ThreadLocal { key } = object.layout.shape {
            self.mutable = true;
            hash = mix(hash, self.reference(self.heap.thread_local(object, key), budget));
        } else if let Some(contents) = self.heap.contents(object, budget) {
            self.mutable |= contents.size > 0 || !object.layout.name.starts_with('[');
            hash = mix(mix(hash, contents.size as u64), self.elements(&contents, budget));
        }
        self.path.pop();
        hash
    }

    fn fields(&mut self, object: Object, budget: usize) -> u64 {
        let mut hash = object.layout.seed;
        let mut children = Vec::new();
        for field in &object.layout.content {
            let slot = self.heap.vm.read(object.reference, field);
            self.mutable |= !field.is_final() || budget == 0 && field.is_reference();
            hash = mix(hash, slot.bits() as u64 | u64::from(slot.reference().is_some()));
            if let (Slot::Reference(Some(child)), 1..) = (slot, budget) {
                children.push(self.heap.object(child, &field.hint));
            }
        }
        self.in_order(hash, &children, budget)
    }

    fn elements(&mut self, contents: &Contents, budget: usize) -> u64 {
        if let Some((array, width)) = contents.primitives {
            let bytes = (contents.size * width).min((budget + 1) * BYTES_PER_NODE);
            self.spent += bytes / BYTES_PER_NODE;
            return self.heap.vm.with_bytes(array.reference, bytes, xxh3_64);
        }
        if contents.ordered {
            return self.in_order(0, &contents.items.iter().map(|item| item.value).collect::<Vec<_>>(), budget);
        }
        let share = (budget / contents.items.len().max(1)).saturating_sub(1);
        contents.items.iter().fold(0, |sum: u64, item| {
            sum.wrapping_add(mix(self.reference(item.key, share / 4), self.reference(item.value, share)))
        })
    }

    /// Leaves need no share, and what one child does not use goes to the next.
    fn in_order(&mut self, mut hash: u64, children: &[Option<Object>], budget: usize) -> u64 {
        let branches = |child: &Option<Object>| child.is_some_and(|child| !child.layout.is_leaf());
        let mut waiting = children.iter().filter(|child| branches(child)).count();
        let mut left = budget.saturating_sub(children.len());
        for child in children {
            let (before, share) = (self.spent, left / waiting.max(1));
            hash = mix(hash, self.reference(*child, share));
            if branches(child) {
                waiting -= 1;
                left = left.saturating_sub(self.spent - before);
            }
        }
        hash
    }
}
