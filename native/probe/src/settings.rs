//! What the engine tells the agent.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// What one `-agentpath` argument asks for. A JVM may be given both.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Answer `Probe.look`, with the [`Settings`] in this JSON file.
    Watch(PathBuf),
    /// Only append an [`Entry`](crate::Entry) to this file for what the JVM does on disk.
    Journal(PathBuf),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The folders that hold the project's classes.
    pub class_folders: Vec<PathBuf>,
    /// The static fields that only one test class uses.
    pub local_fields: BTreeSet<String>,
}

impl Task {
    /// The options are in hexadecimal, because they reach the agent in whatever charset the platform has.
    pub fn jvm_argument(&self, library: &Path) -> serde_json::Result<String> {
        Ok(format!("-agentpath:{}={}", library.display(), hex::encode(serde_json::to_vec(self)?)))
    }

    pub(crate) fn parse(options: &[u8]) -> Option<Self> {
        serde_json::from_slice(&hex::decode(options).ok()?).ok()
    }
}
