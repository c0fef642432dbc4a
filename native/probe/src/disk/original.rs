//! Copies of files as they were before a test changed them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Facts, State};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Original {
    pub state: State,
    /// Of a file, unless it could not be kept.
    pub copy: Option<PathBuf>,
}

impl Original {
    pub const ABSENT: Self = Self { state: State::Absent, copy: None };
}

/// Makes `to`, with the time and the permissions of `facts`. Until it has those, nobody else can read it.
pub fn copy(from: &Path, to: &Path, facts: Facts) -> io::Result<()> {
    let mut source = File::open(from)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut target = options.write(true).create_new(true).open(to)?;
    let filled = io::copy(&mut source, &mut target).and_then(|_| target.set_modified(facts.modified));
    drop(target);
    filled.and_then(|()| facts.access.give_to(to)).inspect_err(|_| drop(fs::remove_file(to)))
}
