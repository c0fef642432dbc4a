//! What Mockito and MockK keep: the classes and objects that they intercept, and the stubs of a Mockito mock.
//!
//! The rest of their state changes with every mock.

use flaky_core::state::{Mocking, State, Value};

use super::{KnownClasses, Readings, worded};
use crate::heap::{Heap, Object};

pub const HOME: &str = "org.mockito.internal.util.MockUtil";
pub const HOME_OF_MOCKK: &str = "io.mockk.impl.JvmMockKGateway";
const MOST: usize = 256;
const MOST_MOCKS: usize = 4096;

fn maker(heap: &Heap, known_classes: &KnownClasses) -> Option<Object> {
    let maker = ["defaultMockMaker", "mockMaker"].into_iter().find_map(|field| known_classes.get(heap, HOME, field))?;
    Some(heap.get(maker, &["inlineDelegateByteBuddyMockMaker"]).unwrap_or(maker))
}

/// The mocks that have no field for their interceptor, each with that.
pub fn inline(heap: &Heap, known_classes: &KnownClasses) -> Vec<(Object, Object)> {
    let all = heap.items(maker(heap, known_classes).and_then(|it| heap.get(it, &["mocks", "target"])), MOST_MOCKS);
    all.filter_map(|(key, interceptor)| Some((heap.get(key?, &["referent"])?, interceptor))).collect()
}

/// What holds the stubs and recorded calls of `object`, if it is a mock.
pub fn record(heap: &Heap, object: Object, inline: &[(Object, Object)]) -> Option<Object> {
    let is_it =
        |mock: &Object| std::ptr::eq(mock.layout, object.layout) && heap.vm.same(mock.reference, object.reference);
    let interceptor =
        heap.get(object, &["mockitoInterceptor"]).or_else(|| Some(inline.iter().find(|it| is_it(&it.0))?.1));
    heap.get(interceptor?, &["handler", "mockHandler", "delegate", "invocationContainer"])
}

/// Nearly every test adds calls, so their number is left out.
pub fn describe(heap: &Heap, record: Object) -> Value {
    let size = |path: &[&str]| heap.get(record, path).and_then(|list| heap.contents(list, 0)).map_or(0, |it| it.size);
    let stubs = match size(&["stubbed"]) {
        0 => "no stub".into(),
        1 => "1 stub".into(),
        many => format!("{many} stubs"),
    };
    let calls = if size(&["registeredInvocations", "invocations"]) > 0 { ", recorded calls" } else { "" };
    worded(&(stubs + calls))
}

pub(super) fn open(heap: &Heap, known_classes: &KnownClasses) -> Readings {
    let mut readings = open_in_mockk(heap, known_classes);
    let Some(maker) = maker(heap, known_classes) else { return readings };
    for (mocking, table) in [(Mocking::Static, "mockedStatics"), (Mocking::Construction, "mockedConstruction")] {
        let by_thread = heap.get(maker, &[table, "map", "target"]).and_then(|map| heap.contents(map, MOST));
        let classes = by_thread
            .into_iter()
            .flat_map(|map| map.items)
            .filter_map(|item| item.value)
            .flat_map(|map| weak_entries(heap, map))
            .filter_map(|entry| heap.text(heap.get(entry, &["referent"])?));
        readings.extend(classes.map(|class| (State::Mock(mocking, class), worded("mocked"))));
    }
    readings
}

fn open_in_mockk(heap: &Heap, known_classes: &KnownClasses) -> Readings {
    let gateway = known_classes.get(heap, HOME_OF_MOCKK, "defaultImplementation");
    // An entry stays when its count of mocks has fallen to zero.
    let is_open = |entry: &Object| {
        let count = heap.get(*entry, &["value"]).and_then(|it| heap.vm.named_field(it.reference, c"value", c"I"));
        count.is_some_and(|count| count.bits() > 0)
    };
    let mocked_by = |factory| {
        let counts = gateway.and_then(|it| heap.get(it, &[factory, "refCntMap", "counter"]));
        let entries = counts.into_iter().flat_map(|map| weak_entries(heap, map));
        entries.filter(is_open).filter_map(|entry| heap.get(entry, &["referent"]))
    };
    let objects =
        mocked_by("objectMockFactory").map(|it| State::Mock(Mocking::MockkObject, it.layout.name.to_string()));
    let classes = mocked_by("staticMockFactory").filter_map(|it| heap.text(heap.get(it, &["jClass"])?));
    let classes = classes.map(|class| State::Mock(Mocking::MockkStatic, class));
    objects.chain(classes).map(|state| (state, worded("mocked"))).collect()
}

/// Those of a `WeakHashMap`.
fn weak_entries(heap: &Heap, map: Object) -> Vec<Object> {
    let bins = heap.get(map, &["table"]).and_then(|table| heap.contents(table, MOST)).unwrap_or_default().items;
    bins.iter()
        .flat_map(|bin| std::iter::successors(bin.value, |entry| heap.get(*entry, &["next"])).take(MOST))
        .collect()
}
