//! Follows what the JVM does to files, as it does it. Scanning folders instead would cost more than the tests.

mod hooks;
mod journal;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use flaky_core::state::Value;
pub use journal::{Entry, is_log, is_random};
use jvmti_bindings::env::Jvmti;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const ABSENT: &str = "absent";
/// Of a larger file, only the length and this many bytes count.
const HASHED_BYTES: u64 = 16 * 1024;

static ACTIVITY: OnceLock<Option<Activity>> = OnceLock::new();

pub struct Activity {
    pub temp_dir: PathBuf,
    journal: OnceLock<File>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    /// What each file was before it was first touched since the last look. Only kept for the probe.
    touched: Option<BTreeMap<PathBuf, Value>>,
    logs_read: BTreeSet<PathBuf>,
}

/// What a native method of the JDK is about to do.
enum Operation {
    Read(PathBuf),
    Write(PathBuf),
    /// Makes a folder, a link or an empty file, unless something is there.
    Create(PathBuf),
    Delete(PathBuf),
    Move(PathBuf, PathBuf),
}

/// Starts following, once however often the agent is loaded. `None` on a JVM that does not allow it.
pub fn watch(jvmti: Jvmti) -> Option<&'static Activity> {
    let start = || {
        hooks::install(&jvmti)?;
        let temp_dir = jvmti.get_system_property("java.io.tmpdir").map_or_else(|_| std::env::temp_dir(), PathBuf::from);
        Some(Activity {
            temp_dir: std::path::absolute(temp_dir).ok()?,
            journal: OnceLock::new(),
            notes: Mutex::default(),
        })
    };
    ACTIVITY.get_or_init(start).as_ref()
}

impl Activity {
    pub fn journal_to(&self, path: &Path) -> Option<()> {
        self.journal.set(File::options().append(true).open(path).ok()?).ok()?;
        self.record(&Entry::TempDir(self.temp_dir.clone()));
        Some(())
    }

    pub fn keep_first_values(&self) {
        self.notes().touched = Some(BTreeMap::new());
    }

    /// The files touched since the last call, with what they were before. A log that nobody reads is no state.
    pub fn take_touched(&self) -> BTreeMap<PathBuf, Value> {
        let mut notes = self.notes();
        let mut touched = notes.touched.as_mut().map(std::mem::take).unwrap_or_default();
        touched.retain(|path, _| !is_log(path) || notes.logs_read.contains(path));
        touched
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes how things stand, and returns the entry to record if the operation turns out to succeed.
    fn before(&self, operation: Operation) -> Option<Entry> {
        match operation {
            Operation::Read(path) => {
                if is_log(&path) && self.notes().logs_read.insert(path.clone()) {
                    self.record(&Entry::ReadLog(path));
                }
                None
            }
            Operation::Create(path) if exists(&path) => None,
            Operation::Write(path) | Operation::Create(path) => {
                self.remember(&path);
                if exists(&path) {
                    if path.is_file() {
                        self.record(&Entry::Changed(path));
                    }
                    return None;
                }
                self.record(&Entry::Absent(path.clone()));
                Some(Entry::Created(path))
            }
            Operation::Delete(path) => exists(&path).then(|| {
                self.remember(&path);
                Entry::Deleted(path)
            }),
            Operation::Move(from, to) => exists(&from).then(|| {
                self.remember(&from);
                self.remember(&to);
                self.record(&if exists(&to) { Entry::Changed(to.clone()) } else { Entry::Absent(to.clone()) });
                Entry::Moved { from, to }
            }),
        }
    }

    fn after(&self, entry: &Entry) {
        let happened = match entry {
            Entry::Deleted(path) | Entry::Moved { from: path, .. } => !exists(path),
            Entry::Created(path) => exists(path),
            _ => false,
        };
        if happened {
            self.record(entry);
        }
    }

    fn remember(&self, path: &Path) {
        if let Some(touched) = self.notes().touched.as_mut().filter(|touched| !touched.contains_key(path)) {
            touched.insert(path.to_owned(), describe(path));
        }
    }

    /// One write for each line, so that the lines of several JVMs do not mix, and a JVM that is killed loses none.
    fn record(&self, entry: &Entry) {
        if let (Some(mut journal), Ok(line)) = (self.journal.get(), serde_json::to_string(entry)) {
            // A file that is missing from the journal is left alone, which is the safe side.
            let _ = journal.write_all(format!("{line}\n").as_bytes());
        }
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn describe(path: &Path) -> Value {
    let mut start = Vec::new();
    let text = match fs::metadata(path) {
        Err(_) => ABSENT.to_owned(),
        Ok(metadata) if metadata.is_dir() => "a folder".to_owned(),
        Ok(metadata) => {
            // Opening a pipe would block, and on Unix closing any handle of a file drops the process's lock on it.
            if metadata.is_file() && !hooks::may_hold_locks() {
                let _ = File::open(path).and_then(|file| file.take(HASHED_BYTES).read_to_end(&mut start));
            }
            format!("{} bytes", metadata.len())
        }
    };
    Value { fingerprint: xxh3_64_with_seed(&start, crate::heap::of_text(&text)), text }
}
