//! What a piece of state held at one moment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Values are equal by fingerprint. A text shows what differs from another value, so one value may have several.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Value {
    /// Of the content alone, so equal state has equal fingerprints in every JVM.
    pub fingerprint: u64,
    /// For people. Short, with secrets masked.
    pub text: String,
    #[serde(default)]
    pub form: Form,
    /// How it differs from the value before it, such as `level: INFO -> ERROR`. Empty where the two texts say it all.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub difference: String,
}

/// What sort of value it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Null,
    /// A property that is not set, or a thread-local that holds nothing for the tests' thread.
    Unset,
    /// A file or a table that does not exist.
    Absent,
    EmptyMap,
    /// Also an empty set, queue or array.
    EmptyList,
    /// A map or collection whose elements the probe can list.
    Filled,
    /// The stubs and recorded calls of a Mockito mock.
    Mock,
    /// Any other value.
    #[default]
    Other,
}

impl Value {
    pub fn new(fingerprint: u64, text: &str) -> Self {
        Self { fingerprint, text: text.to_owned(), form: Form::Other, difference: String::new() }
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn is_unset(&self) -> bool {
        self.form == Form::Null
    }

    /// A thread-local or property that holds nothing.
    pub fn is_removed(&self) -> bool {
        self.form == Form::Unset
    }

    pub fn is_empty_map(&self) -> bool {
        self.form == Form::EmptyMap
    }

    #[cfg(test)]
    pub fn of(text: &str) -> Self {
        let [a, b, c, d, ..] = *blake3::hash(text.as_bytes()).as_bytes();
        Self::new(u32::from_be_bytes([a, b, c, d]).into(), text).with_form(Form::read(text))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Form {
    /// For a stored file that has only the text of a value.
    pub fn read(text: &str) -> Self {
        match text {
            "null" => Self::Null,
            "unset" => Self::Unset,
            "absent" => Self::Absent,
            "{}" => Self::EmptyMap,
            "[]" => Self::EmptyList,
            _ if text.starts_with(['[', '{']) => Self::Filled,
            _ => Self::Other,
        }
    }

    pub fn is_empty_collection(self) -> bool {
        matches!(self, Self::EmptyMap | Self::EmptyList)
    }

    pub fn is_collection(self) -> bool {
        self == Self::Filled || self.is_empty_collection()
    }
}
