//! The system properties.

use flaky_core::state::{Change, Form, State};

use super::{KnownClasses, LastReadings, Readings, worded};
use crate::heap::{Heap, Object, Snapshot, Walk};

const MOST_PROPERTIES: usize = 16_384;
const LOCALE: [&str; 4] = ["user.language", "user.script", "user.country", "user.variant"];
const ZONE: &str = "user.timezone";
/// The JDK and common native bridges set these for themselves, on first use.
const SET_ON_FIRST_USE: [&str; 5] =
    ["sun.nio.ch.bugLevel", "sun.font.fontmanager", "jna.loaded", "jna.platform.library.path", "jnidispatch.path"];

#[derive(Default)]
pub struct Properties {
    /// Of all together, which is cheaper than reading each by name.
    fingerprint: Option<u64>,
    last: LastReadings,
    pub at_start: AtStart,
}

/// What the JVM starts with. The JDK only sets up its defaults when it first needs them.
#[derive(Default)]
pub struct AtStart {
    /// Language, script, country and variant.
    pub locale: [Option<String>; 4],
    /// The JDK notes it in a property once it has looked it up.
    pub zone: Option<String>,
}

impl Properties {
    pub fn look(&mut self, heap: &Heap, known_classes: &KnownClasses, changes: &mut Vec<Change>) {
        let Some(properties) = known_classes.get(heap, "java.lang.System", "props") else { return };
        let fingerprint = Some(Walk::new(heap).content(properties, MOST_PROPERTIES));
        if std::mem::replace(&mut self.fingerprint, fingerprint) != fingerprint {
            let readings = self.read(heap, properties);
            self.last.update(readings, &worded("unset").with_form(Form::Unset), changes);
        }
    }

    fn read(&mut self, heap: &Heap, properties: Object) -> Readings {
        let items = heap.contents(properties, MOST_PROPERTIES).unwrap_or_default().items;
        let pairs = items.iter().filter_map(|item| Some((heap.text(item.key?)?, item.value?)));
        let mut readings = Readings::new();
        for (name, value) in pairs.filter(|(name, _)| !SET_ON_FIRST_USE.contains(&name.as_str())) {
            let text = heap.text(value).unwrap_or_else(|| value.layout.simple_name().to_owned());
            if let Some(part) = LOCALE.iter().position(|part| *part == name) {
                self.at_start.locale[part].get_or_insert_with(|| text.clone());
            }
            if name == ZONE && (text.is_empty() || *self.at_start.zone.get_or_insert_with(|| text.clone()) == text) {
                continue;
            }
            let snapshot = Snapshot::Atom(format!("\"{text}\"")).under(&name);
            readings.insert(State::Property(name), snapshot.value(Walk::new(heap).content(value, 0), None));
        }
        readings
    }
}
