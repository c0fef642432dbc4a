//! The classes whose static methods or constructors Mockito is still intercepting.
//!
//! The rest of Mockito's state changes with every mock, so only these two tables are read.

use flaky_core::state::{Mocking, State};

use super::{KnownClasses, Readings, worded};
use crate::heap::{Heap, Object};

pub const HOME: &str = "org.mockito.internal.util.MockUtil";
const MOST: usize = 256;

pub fn open(heap: &Heap, known_classes: &KnownClasses) -> Readings {
    let maker = ["defaultMockMaker", "mockMaker"].into_iter().find_map(|field| known_classes.get(heap, HOME, field));
    let Some(maker) = maker else { return Readings::new() };
    let maker = heap.get(maker, &["inlineDelegateByteBuddyMockMaker"]).unwrap_or(maker);
    let mut readings = Readings::new();
    for (mocking, table) in [(Mocking::Static, "mockedStatics"), (Mocking::Construction, "mockedConstruction")] {
        let by_thread = heap.get(maker, &[table, "map", "target"]).and_then(|map| heap.contents(map, MOST));
        let classes = by_thread
            .into_iter()
            .flat_map(|map| map.items)
            .filter_map(|item| item.value)
            .flat_map(|map| weak_keys(heap, map));
        readings.extend(classes.map(|class| (State::Mock(mocking, class), worded("mocked"))));
    }
    readings
}

/// The names of the classes that are the keys of a `WeakHashMap`.
fn weak_keys(heap: &Heap, map: Object) -> Vec<String> {
    let bins = heap.get(map, &["table"]).and_then(|table| heap.contents(table, MOST)).unwrap_or_default().items;
    let entries =
        bins.iter().flat_map(|bin| std::iter::successors(bin.value, |entry| heap.get(*entry, &["next"])).take(MOST));
    entries.filter_map(|entry| heap.text(heap.get(entry, &["referent"])?)).collect()
}
