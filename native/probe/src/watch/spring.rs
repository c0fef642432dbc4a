//! The beans, mocks and caches of the contexts that Spring keeps from one test class to the next.

use std::collections::{BTreeMap, HashSet};

use flaky_core::state::{Change, Registry, State, Value};
use itertools::Itertools;

use super::{KnownClasses, mocks};
use crate::heap::catalog::Origin;
use crate::heap::{Field, Heap, Layout, Object, Snapshot, Walk, of_text};
use crate::vm::Weak;

pub const HOME: &str = "org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate";
const MOST: usize = 4096;
/// How many objects are read for a fingerprint and for a snapshot, of one field or one cache.
const BUDGETS: (usize, usize) = (512, 64);
/// Where the usual caches keep their entries.
const STORES: [&[&str]; 2] = [&["store"], &["cache", "cache", "data"]];

type Readings = BTreeMap<State, (u64, Snapshot)>;

#[derive(Default)]
pub struct Contexts(Vec<(Weak, Readings)>);

impl Contexts {
    /// Without `changes`, only new contexts are read.
    pub fn look(&mut self, heap: &Heap, known: &KnownClasses, mut changes: Option<&mut Vec<Change>>) {
        let empty = (0, Snapshot::Container { size: 0, keyed: true, items: Vec::new() });
        for context in cached(heap, known) {
            let last = self.0.iter_mut().find(|(own, _)| heap.vm.points_to(*own, context.reference));
            match (last, &mut changes) {
                (None, _) => self.0.push((heap.vm.weak(context.reference), read(heap, known, context))),
                (Some((_, last)), Some(changes)) => {
                    let now = read(heap, known, context);
                    changes.extend(now.iter().filter_map(|(state, (fingerprint, new))| {
                        let (earlier, old) = last.get(state).or(state.entry_in(Registry::Cache).and(Some(&empty)))?;
                        let (before, after) =
                            (earlier != fingerprint).then(|| old.change_to(new, [*earlier, *fingerprint]))?;
                        Some(Change { state: state.clone(), before: Some(before), after })
                    }));
                    *last = now;
                }
                (Some(_), None) => {}
            }
        }
    }
}

fn cached(heap: &Heap, known: &KnownClasses) -> impl Iterator<Item = Object> {
    let contexts = known.get(heap, HOME, "defaultContextCache").and_then(|cache| heap.get(cache, &["contextMap"]));
    heap.items(contexts, MOST).map(|(_, context)| context)
}

/// The caches and beans of all contexts.
pub fn everything(heap: &Heap, known: &KnownClasses) -> Vec<(State, Object)> {
    cached(heap, known).flat_map(|context| entries(heap, context)).collect()
}

/// The caches come first. A bean is given without the proxies around it.
fn entries(heap: &Heap, context: Object) -> Vec<(State, Object)> {
    let target = |bean: &Object| {
        ["CGLIB$CALLBACK_0", "h"]
            .into_iter()
            .find_map(|field| heap.get(*bean, &[field, "advised", "targetSource", "target"]))
    };
    let beans = heap.named_items(heap.get(context, &["beanFactory", "singletonObjects"]), MOST);
    let beans =
        beans.filter_map(|(name, bean)| Some((name, std::iter::successors(Some(bean), target).take(4).last()?)));
    let beans = beans.sorted_by(|one, other| one.0.cmp(&other.0)).collect_vec();
    let caches = beans.iter().flat_map(|(_, bean)| heap.named_items(heap.get(*bean, &["cacheMap"]), MOST));
    let caches =
        caches.map(|(name, it)| (State::Entry(Registry::Cache, name), heap.get(it, &["targetCache"]).unwrap_or(it)));
    caches.chain(beans.iter().map(|(name, bean)| (State::Entry(Registry::Bean, name.clone()), *bean))).collect()
}

fn read(heap: &Heap, known: &KnownClasses, context: Object) -> Readings {
    let (entries, inline) = (entries(heap, context), mocks::inline(heap, known));
    let own_beans = entries.iter().map(|(_, bean)| bean.layout).filter(|layout| layout.origin != Origin::Jdk);
    let own_beans: HashSet<*const Layout> = own_beans.map(std::ptr::from_ref).collect();
    let reading = |state: &State, object: Object| {
        if state.entry_in(Registry::Cache).is_some() {
            let store = STORES.iter().find_map(|path| heap.get(object, path))?;
            let is_empty = heap.contents(store, 0)?.size == 0;
            let fingerprint = if is_empty { 0 } else { Walk::new(heap).content(store, BUDGETS.0) };
            return Some((fingerprint, heap.snapshot(Some(store), BUDGETS.1, 0)));
        }
        if let Some(record) = mocks::record(heap, object, &inline) {
            let Value { fingerprint, text, .. } = mocks::describe(heap, record);
            return Some((fingerprint, Snapshot::Mock(text)));
        }
        (object.layout.origin == Origin::Project).then(|| of_a_bean(heap, object, &own_beans))
    };
    entries
        .iter()
        .filter_map(|(state, object)| Some((state.clone(), heap.vm.in_frame(|| reading(state, *object))??)))
        .collect()
}

/// Other beans have readings of their own, and a library's objects lead to pools that change all the time.
fn of_a_bean(heap: &Heap, bean: Object, beans: &HashSet<*const Layout>) -> (u64, Snapshot) {
    let is_own = |field: &&&'static Field| {
        let held = heap.follow(bean.reference, field);
        held.is_none_or(|it| it.layout.origin != Origin::Library && !beans.contains(&std::ptr::from_ref(it.layout)))
    };
    let (mut fingerprints, mut fields) = (String::new(), Vec::new());
    for field in bean.layout.content.iter().filter(is_own) {
        let bits = heap.vm.read(bean.reference, field).bits();
        fingerprints +=
            &format!("{bits} {};", Walk::new(heap).reference(heap.follow(bean.reference, field), BUDGETS.0));
        fields.push((field.name.as_str(), heap.snapshot_field(bean.reference, field, BUDGETS.1, 1)));
    }
    (of_text(&fingerprints), Snapshot::Object { class: bean.layout.simple_name().into(), fields })
}
