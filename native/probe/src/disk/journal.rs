//! The record of what test JVMs did outside themselves: one entry, as JSON, on each line.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Endpoint, Mark, Original};

/// The names of what lies in the folder that the JVMs of one search share.
pub const JOURNAL: &str = "journal";
pub const COPIES: &str = "copies";
/// The name of the file, in a JVM's own folder, that holds its [`Stop`].
pub const STOP: &str = "stop";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    /// A JVM is given this folder for itself.
    Folder(PathBuf),
    /// What was there before this JVM first touched it.
    Found(PathBuf, Original),
    /// Comes before each change. In place means that the file is opened with its content left in it.
    Changing {
        path: PathBuf,
        in_place: bool,
    },
    /// Comes after each change, which for a write is when the file is closed.
    Left(PathBuf, Mark),
    /// Someone else wrote this between two of the JVM's changes.
    Interposed(PathBuf, Original),
    /// Opened only to be added to, and no copy was kept.
    Appended(PathBuf),
    /// Something other than code was opened for reading, or looked for. It comes once from each JVM.
    Read(PathBuf),
    /// From now on a child process or a native library is at work, and neither keeps a journal.
    Unseen {
        id: String,
        by_child: bool,
        from: SystemTime,
    },
    UnseenEnded {
        id: String,
        at: SystemTime,
    },
    /// A test waits while the agent lists the module. Its JVM may end before that is over.
    ListingBegan,
    /// The wait was too short to matter.
    ListedQuickly,
    /// The JVM has taken the lock of a server or a fixed port.
    Used(Endpoint),
    /// Comes once for each test class that uses it. Only the probe tells where a class ends.
    ByClass {
        resource: Resource,
        /// The port of the JVM's channel, which no other running JVM has.
        jvm: u16,
        /// Counts the JVM's classes from 1. It is 0 before the first, and without the probe.
        class: usize,
    },
    /// The JVM outlived its engine. The journal's time then tells when it ended.
    Orphaned,
}

/// What two JVMs could meet at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Resource {
    File(PathBuf),
    Endpoint(Endpoint),
}

/// Why the agent holds a thread back for good. The engine ends that JVM, and its run counts for nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    /// Another JVM has its lock.
    Busy(Endpoint),
    /// The thread was about to change this file.
    CannotKeep { path: PathBuf, reason: String },
}

impl Entry {
    /// One write for each line, so that the lines of several JVMs do not mix, and a JVM that is killed loses none.
    pub fn append_to(&self, mut journal: &File) -> io::Result<()> {
        journal.write_all(format!("{}\n", serde_json::to_string(self)?).as_bytes())
    }
}

/// Whether the file is named as logs are, such as `app.log`, `app.log.1` or `app.log.lck`.
pub fn is_log(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().split('.').skip(1).any(|part| part == "log"))
}

/// Whether the name has a part that was drawn at random, from the clock or from the process id, so that no other test can know it.
pub fn is_random(name: &str) -> bool {
    // Java formats a number in the digits of the locale.
    let mut runs = name.split(|letter: char| !letter.is_ascii_hexdigit() && !letter.is_numeric());
    // An agent that attaches itself, as Mockito's does, leaves these for a moment.
    let is_attach_file = name.contains(".attach_pid") || name.contains(".java_pid");
    is_attach_file || runs.any(|run| run.chars().count() >= if run.chars().all(char::is_numeric) { 9 } else { 12 })
}

#[cfg(test)]
mod tests {
    use super::is_random;

    #[test]
    fn tells_made_up_names_from_chosen_ones() {
        assert!(is_random("junit8815923370123/out.txt"));
        assert!(is_random("3f2b8c1e-77aa-4c2d-9e01-5b6d7e8f9a0b.json"));
        assert!(is_random(".attach_pid417"));
        assert!(!is_random("target/report-20240131.csv"));
    }

    #[test]
    fn digits_count_alike_in_every_script() {
        assert!(is_random("ids-٣٧٥٠٣٤٧٤٠.txt"));
        assert!(!is_random("report-٢٠٢٤٠١٣١.csv"));
    }
}
