//! The levels and appenders that Log4j 2, Logback and `java.util.logging` have been given.

use flaky_core::state::{Registry, State};

use super::KnownClasses;
use super::registries::{Entries, list};
use crate::heap::{Heap, Object, Snapshot};

pub const HOMES: [&str; 4] = [
    "org.apache.logging.log4j.core.selector.ClassLoaderContextSelector",
    "org.slf4j.LoggerFactory",
    "org.slf4j.impl.StaticLoggerBinder",
    "java.util.logging.LogManager",
];
const MOST: usize = 2048;

/// For each library that has started, the loggers that do not just inherit everything.
pub fn all(heap: &Heap, known: &KnownClasses) -> [Option<Entries>; 3] {
    [log4j(heap, known), logback(heap, known), of_the_jdk(heap, known)]
}

pub fn settings(level: Option<String>, appenders: Vec<String>) -> Snapshot {
    let level = Snapshot::Atom(level.unwrap_or("inherited".into()));
    Snapshot::Object { class: "Logger".into(), fields: vec![("level", level), ("appenders", list(appenders))] }
}

/// As `java.util.logging` has it with no configuration.
pub fn untouched_root() -> Snapshot {
    settings(Some("INFO".into()), Vec::new())
}

fn entry(heap: &Heap, name: String, level: Option<Object>, appenders: Vec<String>) -> Option<(State, Snapshot)> {
    let (level, name) = (level.and_then(|name| heap.text(name)), if name.is_empty() { "ROOT".into() } else { name });
    (level.is_some() || !appenders.is_empty())
        .then(|| (State::Entry(Registry::Logger, name), settings(level, appenders)))
}

fn classes(heap: &Heap, appenders: Option<Object>) -> Vec<String> {
    let each = heap.items(appenders, MOST).map(|(_, it)| heap.get(it, &["appender"]).unwrap_or(it));
    each.map(|appender| appender.layout.simple_name().to_owned()).collect()
}

fn log4j(heap: &Heap, known: &KnownClasses) -> Option<Entries> {
    let mut contexts = heap.items(known.get(heap, HOMES[0], "CONTEXT_MAP"), MOST);
    let configuration = contexts.find_map(|(_, it)| heap.get(it, &["value", "referent", "configuration"]))?;
    let root = heap.get(configuration, &["root"]).map(|root| (String::new(), root));
    let loggers = heap.named_items(heap.get(configuration, &["loggerConfigs"]), MOST).chain(root);
    let each = loggers.filter_map(|(name, it)| {
        entry(
            heap,
            name,
            heap.get(it, &["level", "name"]),
            classes(heap, heap.get(it, &["appenders", "appenderArray"])),
        )
    });
    Some(each.collect())
}

fn logback(heap: &Heap, known: &KnownClasses) -> Option<Entries> {
    let provider = known.get(heap, HOMES[1], "PROVIDER").or_else(|| known.get(heap, HOMES[2], "SINGLETON"))?;
    let loggers = heap.named_items(Some(heap.get(provider, &["defaultLoggerContext", "loggerCache"])?), MOST);
    let each = loggers.filter_map(|(name, it)| {
        let appenders =
            heap.get(it, &["aai", "appenderList"]).map(|all| heap.get(all, &["underlyingList"]).unwrap_or(all));
        entry(heap, name, heap.get(it, &["level", "levelStr"]), classes(heap, appenders))
    });
    Some(each.collect())
}

fn of_the_jdk(heap: &Heap, known: &KnownClasses) -> Option<Entries> {
    let loggers = heap.get(known.get(heap, HOMES[3], "manager")?, &["userContext", "namedLoggers"])?;
    let each = heap.named_items(Some(loggers), MOST).filter_map(|(name, reference)| {
        let logger = heap.get(reference, &["referent"])?;
        let settings = heap.get(logger, &["config"]).unwrap_or(logger);
        let mut handlers = classes(heap, heap.get(settings, &["handlers"]));
        // The root gets it on first use.
        handlers.retain(|class| !name.is_empty() || class != "ConsoleHandler");
        entry(heap, name, heap.get(settings, &["levelObject", "name"]), handlers)
    });
    Some(each.collect())
}
