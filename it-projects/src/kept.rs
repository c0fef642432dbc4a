//! What takes a while to make and seldom changes, kept from one run of the tests to the next.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::tools;

/// A folder that `fill` has filled from these inputs. It is in the local Maven repository, so that it goes when the
/// jars that it names do.
pub fn folder(name: &str, inputs: impl Hash, fill: impl FnOnce(&Path)) -> PathBuf {
    let mut key = DefaultHasher::new();
    inputs.hash(&mut key);
    let all = tools::local_repository().join(".flaky-it");
    let folder = all.join(format!("{name}-{:x}", key.finish()));
    let done = folder.join("done");
    if !done.exists() {
        fs::create_dir_all(&folder).unwrap();
        let turn = File::create(all.join(format!("{name}.lock"))).unwrap();
        turn.lock().unwrap();
        if !done.exists() {
            fill(&folder);
            fs::write(done, "").unwrap();
        }
    }
    folder
}
