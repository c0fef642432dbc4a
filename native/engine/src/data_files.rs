//! The project's files that tests have read by their paths, in all the runs of one goal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// For each, whether it has changed for good since.
#[derive(Default)]
pub struct DataFiles(Mutex<BTreeMap<PathBuf, bool>>);

impl DataFiles {
    pub fn note_read(&self, path: &Path) {
        self.all().entry(path.into()).or_default();
    }

    pub fn note_changed(&self, path: &Path) {
        self.all().insert(path.into(), true);
    }

    pub fn read(&self) -> Vec<PathBuf> {
        self.all().keys().cloned().collect()
    }

    pub fn first_changed(&self) -> Option<PathBuf> {
        self.all().iter().find(|(_, has_changed)| **has_changed).map(|(path, _)| path.clone())
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<PathBuf, bool>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
