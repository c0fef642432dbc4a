//! What the engine tells the agent.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flaky_core::state::State;
use serde::{Deserialize, Serialize};

use crate::disk::Places;

/// What one `-agentpath` argument asks for. A JVM may be given both.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Answer `Probe.look`, with the [`Settings`] in this JSON file.
    Watch(PathBuf),
    /// Keep the journal of files and servers, with the [`JournalSettings`] in this JSON file.
    Journal(PathBuf),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The folders that hold the project's classes.
    pub class_folders: Vec<PathBuf>,
    /// The static fields that only one test class uses.
    pub local_fields: BTreeSet<State>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JournalSettings {
    /// Holds the journal and the copies. The JVMs of one search share it.
    pub store: PathBuf,
    /// This JVM's alone, and nothing in it is journalled.
    pub own_folder: PathBuf,
    /// Holds the locks of servers and ports. All the user's searches share it.
    pub locks: PathBuf,
    /// Where the engine listens for this JVM.
    pub channel_port: u16,
    pub places: Places,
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
