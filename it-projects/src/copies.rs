//! The folder that holds the copies of samples.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::repository;

/// Outside the repository, so that a copy is in no git work tree and under no `.mvn` folder.
///
/// Copies shared in statics are never dropped, so each run of the tests clears up after the one before.
pub fn folder() -> &'static Path {
    static FOLDER: LazyLock<(PathBuf, File)> = LazyLock::new(|| {
        let mut checkout = DefaultHasher::new();
        repository().hash(&mut checkout);
        let folder = std::env::temp_dir().join(format!("flaky-it-{:x}", checkout.finish()));
        let in_use = File::create(folder.with_extension("lock")).unwrap();
        if in_use.try_lock().is_ok() {
            let _ = fs::remove_dir_all(&folder);
            in_use.unlock().unwrap();
        }
        in_use.lock_shared().unwrap();
        fs::create_dir_all(&folder).unwrap();
        (folder, in_use)
    });
    &FOLDER.0
}
