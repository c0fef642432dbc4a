//! Lists the elements of arrays and of the JDK's containers, whatever their capacity or history.

use super::layout::Field;
use super::shape::Shape;
use super::{Heap, Object};

/// How many slots of a table may be searched for each element that is asked for.
const SLOTS_PER_ITEM: usize = 16;
const FEWEST_SLOTS: usize = 1024;
/// Wrappers can be nested, and a damaged one could lead back to itself.
const MOST_WRAPPERS: usize = 4;

#[derive(Default)]
pub struct Contents {
    /// Where a container keeps no count, this stops one past the limit.
    pub size: usize,
    pub ordered: bool,
    pub keyed: bool,
    /// The first elements or, where their order is arbitrary, all or none of them.
    pub items: Vec<Item>,
    /// A primitive array that starts with the elements, and the bytes in each.
    pub primitives: Option<(Object, usize)>,
}

#[derive(Clone, Copy)]
pub struct Item {
    pub key: Option<Object>,
    /// For words only: the collector may clear it, which is no change that a test made.
    pub weak_key: Option<Object>,
    pub value: Option<Object>,
}

impl Heap<'_> {
    /// At most `limit` elements. `None` for what is not a container.
    pub fn contents(&self, container: Object, limit: usize) -> Option<Contents> {
        let (mut container, mut as_keys) = (container, false);
        for _ in 0..MOST_WRAPPERS {
            let Shape::Wrapper { inner, keys_only } = container.layout.shape else { break };
            container = self.follow(container.reference, inner)?;
            as_keys |= keys_only;
        }
        let mut contents = self.own_contents(container, limit)?;
        if as_keys {
            contents.keyed = false;
            contents.items.iter_mut().for_each(|item| item.value = item.key.take());
        }
        if !contents.ordered && contents.size > limit {
            contents.items.clear();
        }
        contents.items.truncate(limit);
        Some(contents)
    }

    fn own_contents(&self, container: Object, limit: usize) -> Option<Contents> {
        let number = |field: &Field| self.vm.read(container.reference, field).bits().max(0) as usize;
        let follow = |field| self.follow(container.reference, field);
        match container.layout.shape {
            Shape::Primitives(_) | Shape::References => self.prefix(container, usize::MAX, limit),
            Shape::Prefix { array, size } => self.prefix(follow(array)?, size.map_or(usize::MAX, number), limit),
            Shape::Sparse { array, head } => Some(self.sparse(follow(array)?, head.map(number), 1, limit)),
            Shape::Pairs { array } => Some(self.sparse(follow(array)?, None, 2, limit)),
            Shape::Linked { start, size, keyed } => {
                let size = size.map(|size| self.with_contended_count(container, number(size)));
                let items = match size {
                    Some(size) if size == 0 || keyed && size > limit => Vec::new(),
                    _ => follow(start)
                        .map(|start| self.linked(start, size.unwrap_or(usize::MAX), limit))
                        .unwrap_or_default(),
                };
                Some(Contents { size: size.unwrap_or(items.len()), ordered: !keyed, keyed, items, primitives: None })
            }
            _ => None,
        }
    }

    fn prefix(&self, array: Object, size: usize, limit: usize) -> Option<Contents> {
        let length = || size.min(self.vm.array_length(array.reference));
        let (size, items, primitives) = match array.layout.shape {
            Shape::Primitives(width) => (length(), Vec::new(), Some((array, width))),
            Shape::References => {
                let size = length();
                (
                    size,
                    (0..size.min(limit))
                        .map(|index| Item { key: None, weak_key: None, value: self.element(array, index, 2) })
                        .collect(),
                    None,
                )
            }
            _ => return None,
        };
        Some(Contents { size, ordered: true, keyed: false, items, primitives })
    }

    /// Elements take `stride` slots each: a value, or a key and a value.
    fn sparse(&self, array: Object, head: Option<usize>, stride: usize, limit: usize) -> Contents {
        let slots = self.slots(array, limit) / stride;
        let items = (0..slots).map(|slot| (slot + head.unwrap_or(0)) % slots * stride).filter_map(|index| {
            let first = Some(self.element(array, index, 1)?);
            Some(match stride {
                1 => Item { key: None, weak_key: None, value: first },
                _ => Item { key: first, weak_key: None, value: self.element(array, index + 1, 2) },
            })
        });
        let items: Vec<_> = items.take(limit + 1).collect();
        Contents { size: items.len(), ordered: head.is_some(), keyed: stride == 2, items, primitives: None }
    }

    /// `start` is a node, or a table of them.
    fn linked(&self, start: Object, size: usize, limit: usize) -> Vec<Item> {
        let wanted = size.min(limit + 1);
        let is_table = matches!(start.layout.shape, Shape::References);
        let mut bins = (0..self.slots(start, limit)).filter_map(|slot| self.element(start, slot, 0));
        let mut pending = Vec::from_iter((!is_table).then_some(start));
        let mut items = Vec::new();
        // Another thread's update can leave a node that links to itself.
        for _ in 0..wanted * 2 + SLOTS_PER_ITEM {
            let Some(node) = (items.len() < wanted).then(|| pending.pop().or_else(|| bins.next())).flatten() else {
                break;
            };
            let links = &node.layout.links;
            let follow = |field: Option<&Field>| self.follow(node.reference, field?);
            let item = Item { key: follow(links.key), weak_key: follow(links.weak_key), value: follow(links.value) };
            // Queues and skip lists start with a node that holds nothing of the user's.
            let is_header =
                item.key.is_none() && item.value.is_none_or(|value| value.layout.name == "java.lang.Object");
            if !is_header || size != usize::MAX && links.onward.first().is_none_or(|link| link.name != "first") {
                items.push(item);
            }
            pending.extend(links.onward.iter().filter_map(|link| follow(Some(link))));
        }
        items
    }

    /// How many slots to search: none unless this is an array of references that is not far too long.
    fn slots(&self, array: Object, limit: usize) -> usize {
        let length = matches!(array.layout.shape, Shape::References).then(|| self.vm.array_length(array.reference));
        length.filter(|length| *length <= FEWEST_SLOTS.max(limit * SLOTS_PER_ITEM)).unwrap_or(0)
    }

    fn element(&self, array: Object, index: usize, hint: usize) -> Option<Object> {
        self.object(self.vm.element(array.reference, index)?, &array.layout.hints[hint])
    }

    /// A `ConcurrentHashMap` that threads have competed for keeps part of its count in cells.
    fn with_contended_count(&self, map: Object, base: usize) -> usize {
        let Some(cells) = self.get(map, &["counterCells"]).and_then(|cells| self.contents(cells, FEWEST_SLOTS)) else {
            return base;
        };
        let bits = |object: Object, name| Some(self.vm.read(object.reference, object.layout.field(name)?).bits());
        let cells = cells.items.iter().filter_map(|cell| bits(cell.value?, "value"));
        cells.chain(bits(map, "baseCount")).sum::<i64>().max(0) as usize
    }
}
