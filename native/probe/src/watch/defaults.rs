//! The JVM's default locale and zone, its standard streams, and the state of the thread that runs the tests.

use std::collections::HashMap;

use flaky_core::state::{Change, Form, State, Stream, Value};
use itertools::Itertools;

use super::properties::AtStart;
use super::{KnownClasses, change, worded};
use crate::heap::{Heap, Object};
use crate::vm::Weak;

#[derive(Default)]
pub struct Defaults {
    last: HashMap<State, Value>,
    /// Streams and loaders have no content to compare, so they are told apart from the ones first seen.
    originals: HashMap<State, Option<Weak>>,
}

impl Defaults {
    pub fn look(&mut self, heap: &Heap, known_classes: &KnownClasses, at_start: &AtStart, changes: &mut Vec<Change>) {
        let first_zone = at_start.zone.as_deref();
        let mut readings = vec![
            (State::Locale, worded(&locale(heap, known_classes, at_start))),
            (State::TimeZone, zone(heap, known_classes, first_zone)),
            (State::InterruptFlag, worded(&heap.vm.is_interrupted().to_string())),
        ];
        let stream =
            |stream: Stream| (State::Stream(stream), known_classes.get(heap, "java.lang.System", stream.name()));
        let loader = heap.thread.and_then(|thread| heap.get(thread, &["contextClassLoader"]));
        for (state, object) in
            [stream(Stream::In), stream(Stream::Out), stream(Stream::Err), (State::ContextLoader, loader)]
        {
            readings.push((state.clone(), self.identity(heap, state, object)));
        }
        for (state, mut now) in readings {
            let Some(mut earlier) = self.last.insert(state.clone(), now.clone()) else { continue };
            // The first zone may have got its name only since the earlier reading.
            for value in [&mut earlier, &mut now].into_iter().filter(|value| value.text.is_empty()) {
                value.text = first_zone.unwrap_or("the system's zone").to_owned();
            }
            changes.extend(change(state, earlier, now));
        }
    }

    fn identity(&mut self, heap: &Heap, state: State, object: Option<Object>) -> Value {
        let original =
            self.originals.entry(state).or_insert_with(|| object.map(|object| heap.vm.weak(object.reference)));
        match object {
            None => worded("null").with_form(Form::Null),
            Some(object) if original.is_some_and(|original| heap.vm.points_to(original, object.reference)) => {
                worded("the original")
            }
            Some(object) => worded(&format!("another {}", object.layout.simple_name())),
        }
    }
}

/// Such as `de_DE`, or `en_US, format de_DE`. The JDK fills in the two categories only when they are first used.
fn locale(heap: &Heap, known_classes: &KnownClasses, at_start: &AtStart) -> String {
    let spell = |parts: [Option<String>; 4]| {
        let tag = parts.into_iter().flatten().filter(|part| !part.is_empty()).join("_");
        if tag.is_empty() { "ROOT".to_owned() } else { tag }
    };
    let tag = |field| {
        let base = heap.get(known_classes.get(heap, "java.util.Locale", field)?, &["baseLocale"])?;
        Some(spell(["language", "script", "region", "variant"].map(|part| heap.text(heap.get(base, &[part])?))))
    };
    let general = tag("defaultLocale").unwrap_or_else(|| spell(at_start.locale.clone()));
    let categories = [("format", tag("defaultFormatLocale")), ("display", tag("defaultDisplayLocale"))];
    let differing = categories
        .into_iter()
        .filter_map(|(name, tag)| Some(format!(", {name} {}", tag.filter(|tag| *tag != general)?)));
    general.clone() + &differing.collect::<String>()
}

/// The first zone has no text, and is the same whether or not the JDK has looked it up yet.
fn zone(heap: &Heap, known_classes: &KnownClasses, first_zone: Option<&str>) -> Value {
    let zone = known_classes.get(heap, "java.util.TimeZone", "defaultTimeZone");
    let id = zone.and_then(|zone| heap.text(heap.get(zone, &["ID"])?));
    worded(id.as_deref().filter(|id| Some(*id) != first_zone).unwrap_or_default())
}
