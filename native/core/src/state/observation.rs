//! What the probe sends from the test JVM.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What changed since the probe last looked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub boundary: Boundary,
    pub changes: Vec<Change>,
    /// The project's classes that were initialised since the last look.
    pub initialised: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Boundary {
    /// After a test and its tear-down.
    #[default]
    Test,
    /// After a class and its class-level tear-down. Costly state, such as libraries', is only read here.
    Class,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// `pkg.Class.field` for a static field or the thread-local that it holds; otherwise `property:name`,
    /// `default:locale`, `default:timezone`, `stream:out`, `file:relative/path`, `thread:name` or `thread:interrupted`.
    pub state: String,
    pub kind: StateKind,
    /// Absent when the state came into being since the last look, so that its first value was missed.
    pub before: Option<Value>,
    pub after: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StateKind {
    Static,
    ThreadLocal,
    Property,
    Locale,
    TimeZone,
    Stream,
    File,
    Thread,
    LibraryStatic,
    /// What a class kept of the moment at which it was initialised.
    Initialiser,
}

/// Values are equal by fingerprint. A text shows what differs from another value, so one value may have several.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Value {
    /// Of the content alone, so equal state has equal fingerprints in every JVM.
    pub fingerprint: u64,
    /// Short, with secrets masked.
    pub text: String,
}

impl Value {
    pub fn is_unset(&self) -> bool {
        self.text == "null"
    }

    /// A thread-local that holds nothing for this thread.
    pub fn is_removed(&self) -> bool {
        self.text == "unset"
    }

    pub fn is_empty_map(&self) -> bool {
        self.text == "{}"
    }

    #[cfg(test)]
    pub fn of(text: &str) -> Self {
        let [a, b, c, d, ..] = *blake3::hash(text.as_bytes()).as_bytes();
        Self { fingerprint: u32::from_be_bytes([a, b, c, d]).into(), text: text.to_owned() }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}
