//! What the JDK and the logging libraries keep by name: loggers, MBeans and security providers.

use std::collections::BTreeMap;

use flaky_core::state::{Change, Registry, State};

use super::{KnownClasses, loggers};
use crate::heap::{Heap, Snapshot, of_text};

pub const HOMES: [&str; 2] = ["java.lang.management.ManagementFactory", "sun.security.jca.Providers"];
const MOST: usize = 512;
const DOMAINS_OF_THE_JVM: [&str; 4] = ["java.", "jdk.", "com.sun.", "JMImplementation"];
const PROVIDERS_OF_THE_JDK: [&str; 4] = ["sun.", "com.sun.", "org.jcp.", "apple."];

pub type Entries = BTreeMap<State, Snapshot>;

/// A registry has no entries until it has been made.
#[derive(Default)]
pub struct Registries {
    loggers: [Option<Entries>; 3],
    mbeans: Entries,
    providers: Option<Entries>,
}

impl Registries {
    pub fn look(&mut self, heap: &Heap, known: &KnownClasses, changes: &mut Vec<Change>) {
        let unset = loggers::settings(None, Vec::new());
        for (last, now) in self.loggers.iter_mut().zip(loggers::all(heap, known)) {
            update(last, now, &unset, changes);
        }
        // Whichever test first needs a digest loads the JDK's own.
        if self.providers.is_none() && !has_a_foreign_provider(heap, known) {
            self.providers = providers(heap, known);
        }
        update(&mut self.providers, providers(heap, known), &Snapshot::Null, changes);
        let now = mbeans(heap, known);
        changes.extend(between(&self.mbeans, &now, &Snapshot::Atom("not registered".into())));
        self.mbeans = now;
    }
}

/// The test that first uses a registry may also have changed it.
fn update(last: &mut Option<Entries>, now: Option<Entries>, missing: &Snapshot, changes: &mut Vec<Change>) {
    let Some(now) = now else { return };
    let first = |(state, it): (&State, &Snapshot)| Change {
        state: state.clone(),
        before: None,
        after: it.value(hash(it), None),
    };
    match last {
        Some(last) => changes.extend(between(last, &now, missing)),
        None => changes.extend(now.iter().filter(|(_, it)| **it != loggers::untouched_root()).map(first)),
    }
    *last = Some(now);
}

fn between<'a>(before: &'a Entries, now: &'a Entries, missing: &'a Snapshot) -> impl Iterator<Item = Change> {
    before.keys().chain(now.keys().filter(|state| !before.contains_key(*state))).filter_map(move |state| {
        let [old, new] = [before, now].map(|all| all.get(state).unwrap_or(missing));
        let (before, after) = (old != new).then(|| old.change_to(new, [hash(old), hash(new)]))?;
        Some(Change { state: state.clone(), before: Some(before), after })
    })
}

fn hash(snapshot: &Snapshot) -> u64 {
    of_text(&format!("{snapshot:?}"))
}

pub fn list(names: Vec<String>) -> Snapshot {
    Snapshot::Container {
        size: names.len(),
        keyed: false,
        items: names.into_iter().map(|it| (None, Snapshot::Atom(it))).collect(),
    }
}

fn mbeans(heap: &Heap, known: &KnownClasses) -> Entries {
    let server = known.get(heap, HOMES[0], "platformMBeanServer");
    let domains =
        heap.named_items(server.and_then(|it| heap.get(it, &["mbsInterceptor", "repository", "domainTb"])), MOST);
    let own = domains.filter(|(domain, _)| !DOMAINS_OF_THE_JVM.iter().any(|start| domain.starts_with(start)));
    let names = own
        .flat_map(|(domain, all)| heap.named_items(Some(all), MOST).map(move |(keys, _)| format!("{domain}:{keys}")));
    names.map(|name| (State::Entry(Registry::MBean, name), Snapshot::Atom("registered".into()))).collect()
}

fn has_a_foreign_provider(heap: &Heap, known: &KnownClasses) -> bool {
    let configs = known.get(heap, HOMES[1], "providerList").and_then(|list| heap.get(list, &["configs"]));
    let mut loaded = heap.items(configs, MOST).filter_map(|(_, config)| heap.get(config, &["provider"]));
    loaded.any(|provider| !PROVIDERS_OF_THE_JDK.iter().any(|start| provider.layout.name.starts_with(start)))
}

fn providers(heap: &Heap, known: &KnownClasses) -> Option<Entries> {
    let configs = heap.get(known.get(heap, HOMES[1], "providerList")?, &["configs"]);
    let names = heap.items(configs, MOST).filter_map(|(_, config)| {
        // The JDK's own are known by the name in its settings until they are loaded.
        let listed = ["provName", "className"].into_iter().find_map(|field| heap.text(heap.get(config, &[field])?))?;
        let own = heap.get(config, &["provider"]).filter(|provider| provider.layout.name == listed);
        own.and_then(|provider| heap.text(heap.get(provider, &["name"])?))
            .filter(|_| !listed.contains("sun."))
            .or(Some(listed))
    });
    Some([(State::Entry(Registry::Security, "providers".into()), list(names.collect()))].into())
}
