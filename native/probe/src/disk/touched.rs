//! What the probe needs to name a file as shared state.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use flaky_core::state::{Form, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::is_log;
use super::natives::may_hold_locks;

/// Of a larger file, only the length and this many bytes count.
const HASHED_BYTES: u64 = 16 * 1024;

#[derive(Default)]
pub struct Touched {
    /// What each file was before it was first touched since the last look. Only kept for the probe.
    pub first_values: Option<BTreeMap<PathBuf, Value>>,
    pub logs_read: BTreeSet<PathBuf>,
}

impl Touched {
    pub fn remember(&mut self, path: &Path, is_cache: impl Fn(&Path) -> bool) {
        if let Some(values) = self.first_values.as_mut().filter(|values| !values.contains_key(path) && !is_cache(path))
        {
            values.insert(path.to_owned(), describe(path));
        }
    }

    /// A log that nobody reads is no state.
    pub fn take(&mut self) -> BTreeMap<PathBuf, Value> {
        let mut values = self.first_values.as_mut().map(std::mem::take).unwrap_or_default();
        values.retain(|path, _| !is_log(path) || self.logs_read.contains(path));
        values
    }
}

pub fn describe(path: &Path) -> Value {
    let mut start = Vec::new();
    let (text, form) = match fs::metadata(path) {
        Err(_) => ("absent".to_owned(), Form::Absent),
        Ok(metadata) if metadata.is_dir() => ("a folder".to_owned(), Form::Other),
        Ok(metadata) => {
            // Opening a pipe would block, and on Unix closing any handle of a file drops the process's lock on it.
            if metadata.is_file() && !may_hold_locks() {
                let _ = File::open(path).and_then(|file| file.take(HASHED_BYTES).read_to_end(&mut start));
            }
            (format!("{} bytes", metadata.len()), Form::Other)
        }
    };
    Value::new(xxh3_64_with_seed(&start, crate::heap::of_text(&text)), &text).with_form(form)
}
