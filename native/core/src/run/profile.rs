//! How a test JVM is launched.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The project's own flags, with nothing running beside it. The only mode that may accuse a test.
    Faithful,
    /// Tuned to start quickly, and may overlap with other runs.
    Fast,
    /// As `Fast`, with the state probe.
    Probed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub mode: Mode,
    pub variant: Option<Arc<Variant>>,
}

/// A deliberate difference from the build: a perturbation, patched classes, or both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Variant {
    /// Placed after the project's own arguments.
    pub jvm_args: Vec<String>,
    /// Placed ahead of the classpath.
    pub classes_ahead: Vec<PathBuf>,
}

impl Mode {
    pub fn with(self, variant: &Arc<Variant>) -> Profile {
        Profile { mode: self, variant: Some(Arc::clone(variant)) }
    }
}

impl From<Mode> for Profile {
    fn from(mode: Mode) -> Self {
        Self { mode, variant: None }
    }
}
