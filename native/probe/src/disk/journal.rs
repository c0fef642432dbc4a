//! The record of what test JVMs did on disk: one entry, as JSON, on each line.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    /// A JVM started with this `java.io.tmpdir`.
    TempDir(PathBuf),
    /// Nothing was there when the JVM set out to create it.
    Absent(PathBuf),
    Created(PathBuf),
    /// A file that was there is about to be written or replaced.
    Changed(PathBuf),
    Deleted(PathBuf),
    Moved {
        from: PathBuf,
        to: PathBuf,
    },
    /// A log was opened for reading, so it may matter to a test.
    ReadLog(PathBuf),
}

impl Entry {
    /// The same entry with each path spelt anew.
    pub fn map(self, spell: impl Fn(&Path) -> PathBuf) -> Self {
        match self {
            Self::TempDir(path) => Self::TempDir(spell(&path)),
            Self::Absent(path) => Self::Absent(spell(&path)),
            Self::Created(path) => Self::Created(spell(&path)),
            Self::Changed(path) => Self::Changed(spell(&path)),
            Self::Deleted(path) => Self::Deleted(spell(&path)),
            Self::Moved { from, to } => Self::Moved { from: spell(&from), to: spell(&to) },
            Self::ReadLog(path) => Self::ReadLog(spell(&path)),
        }
    }
}

/// Whether the file is named as logs are, such as `app.log`, `app.log.1` or `app.log.lck`.
pub fn is_log(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().split('.').skip(1).any(|part| part == "log"))
}

/// Whether the name has a part that was drawn at random, from the clock or from the process id, so that no other test can know it.
pub fn is_random(name: &str) -> bool {
    let mut runs = name.split(|letter: char| !letter.is_ascii_hexdigit());
    // An agent that attaches itself, as Mockito's does, leaves these for a moment.
    let is_attach_file = name.contains(".attach_pid") || name.contains(".java_pid");
    is_attach_file
        || runs.any(|run| run.len() >= 12 || run.len() >= 9 && run.bytes().all(|letter| letter.is_ascii_digit()))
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
}
