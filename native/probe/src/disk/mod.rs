//! Follows what the JVM does to files and servers, as it does it. Scanning folders instead would cost more than the
//! tests, and could not tell a test's work from the user's.

mod backups;
mod command_line;
mod journal;
pub mod listing;
mod natives;
mod original;
mod places;
mod servers;
mod state;
mod touched;
pub mod undo;
mod watcher;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use flaky_core::state::Value;
pub use journal::{COPIES, Entry, JOURNAL, Resource, STOP, Stop, is_log, is_random};
use jvmti_bindings::env::Jvmti;
pub use original::{Original, copy};
pub use places::{Places, Zone, resolved, resolved_parent};
pub use servers::{ANY_SERVER, Endpoint, held_marker};
pub use state::{Access, Facts, Mark, State};
use touched::Touched;
pub(crate) use touched::describe;
use watcher::Watcher;

use crate::JournalSettings;

static ACTIVITY: OnceLock<Option<Activity>> = OnceLock::new();

pub(crate) struct Activity {
    pub temp_dir: PathBuf,
    watcher: OnceLock<Watcher>,
    touched: Mutex<Touched>,
}

/// What a native method of the JDK is about to do to files.
enum Operation {
    Read(PathBuf),
    Write(PathBuf, Opening),
    /// Makes a folder, a symbolic link or a new file, unless something is there.
    Create(PathBuf),
    /// Gives a file a second name.
    Link(PathBuf, PathBuf),
    SetAttributes(PathBuf),
    Delete(PathBuf),
    Move(PathBuf, PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Overwrite,
    Append,
    /// For reading too and with its content left in it, as a database opens its files.
    InPlace,
}

/// Starts following, once however often the agent is loaded. `None` on a JVM that does not allow it.
pub(crate) fn watch(jvmti: Jvmti) -> Option<&'static Activity> {
    let start = || {
        natives::install(&jvmti)?;
        let temp_dir = jvmti.get_system_property("java.io.tmpdir").map_or_else(|_| std::env::temp_dir(), PathBuf::from);
        Some(Activity {
            temp_dir: std::path::absolute(temp_dir).ok()?,
            watcher: OnceLock::new(),
            touched: Mutex::default(),
        })
    };
    ACTIVITY.get_or_init(start).as_ref()
}

/// For a JVM whose engine was killed.
pub(crate) fn put_back() {
    if let Some(watcher) = watcher() {
        watcher.put_back();
    }
}

pub(crate) fn end_class() {
    if let Some(watcher) = watcher() {
        watcher.end_class();
    }
}

fn watcher() -> Option<&'static Watcher> {
    ACTIVITY.get()?.as_ref()?.watcher.get()
}

impl Activity {
    pub fn keep_journal(&self, settings: JournalSettings) -> Option<()> {
        self.watcher.set(Watcher::new(settings)?).ok()
    }

    pub fn keep_first_values(&self) {
        locked(&self.touched).first_values = Some(BTreeMap::new());
    }

    /// The files touched since the last call, with what they were before.
    pub fn take_touched(&self) -> BTreeMap<PathBuf, Value> {
        locked(&self.touched).take()
    }

    /// Returns the paths whose state is to be journalled once the operation is over.
    fn before(&self, operation: &Operation) -> Vec<PathBuf> {
        let watcher = self.watcher.get();
        let remember = |path| locked(&self.touched).remember(path, |path| watcher.is_some_and(|w| w.is_cache(path)));
        match operation {
            Operation::Read(path) => {
                if is_log(path) {
                    locked(&self.touched).logs_read.insert(path.clone());
                }
                watcher.inspect(|watcher| watcher.reading(path));
                return Vec::new();
            }
            Operation::Create(path) | Operation::Link(_, path) if State::of(path) != State::Absent => {}
            Operation::Create(path)
            | Operation::Link(_, path)
            | Operation::Write(path, _)
            | Operation::Delete(path) => {
                remember(path);
            }
            Operation::Move(from, to) => [from, to].into_iter().for_each(|path| remember(path)),
            Operation::SetAttributes(_) => {}
        }
        watcher.map(|watcher| watcher.before(operation)).unwrap_or_default()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
