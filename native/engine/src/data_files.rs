//! The project's files that tests have read by their paths, in all the runs of one goal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::mutex::locked;

/// For each, whether it has changed for good since.
#[derive(Default)]
pub struct DataFiles(Mutex<BTreeMap<PathBuf, bool>>);

impl DataFiles {
    pub fn note_read(&self, path: &Path) {
        locked(&self.0).entry(path.into()).or_default();
    }

    pub fn note_changed(&self, path: &Path) {
        locked(&self.0).insert(path.into(), true);
    }

    pub fn read(&self) -> Vec<PathBuf> {
        locked(&self.0).keys().cloned().collect()
    }

    pub fn first_changed(&self) -> Option<PathBuf> {
        locked(&self.0).iter().find(|(_, has_changed)| **has_changed).map(|(path, _)| path.clone())
    }
}
