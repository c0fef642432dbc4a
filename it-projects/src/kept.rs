//! What takes a while to make and seldom changes, kept from one run of the tests to the next.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::tools;

/// The folder of this name, which `fill` fills anew when its inputs have changed. It is in the local Maven
/// repository, so that it goes when the jars that it names do.
pub fn folder(name: &str, inputs: impl Hash, fill: impl FnOnce(&Path)) -> PathBuf {
    let all = tools::local_repository().join(".flaky-it");
    fs::create_dir_all(&all).unwrap();
    let turn = File::create(all.join(format!("{name}.lock"))).unwrap();
    turn.lock().unwrap();
    let (folder, inputs) = (all.join(name), key(inputs));
    if fs::read_to_string(folder.join("inputs")).ok().as_ref() != Some(&inputs) {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        fill(&folder);
        fs::write(folder.join("inputs"), inputs).unwrap();
    }
    folder
}

pub fn key(inputs: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
