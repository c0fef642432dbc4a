//! Changes to the build directory that were undone only because a child process or a native library was at work.
//!
//! What tests do, they do again. A change that never comes back was someone else's, who gets it back in the end.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flaky_probe::disk::{Original, State, undo};

#[derive(Default)]
pub struct UncertainChanges {
    /// Counts the restores after runs in which something was out of sight.
    round: usize,
    /// `None` for a change that has come back.
    changes: BTreeMap<PathBuf, Option<Change>>,
}

struct Change {
    round: usize,
    kept: PathBuf,
    before: State,
}

impl UncertainChanges {
    pub fn begin_round(&mut self) {
        self.round += 1;
    }

    pub fn note(&mut self, path: &Path, kept: Option<PathBuf>, before: &State) {
        let first = kept.filter(|_| !self.changes.contains_key(path));
        self.changes.insert(path.into(), first.map(|kept| Change { round: self.round, kept, before: before.clone() }));
    }

    pub fn hand_back(&self) {
        let version = |state: &State| state.file().map(|facts| (facts.bytes, facts.modified));
        for (path, change) in &self.changes {
            let Some(change) = change.as_ref().filter(|change| change.round < self.round) else { continue };
            let theirs = Original { state: State::of(&change.kept), copy: Some(change.kept.clone()) };
            if theirs.state.file().is_some() && version(&State::of(path)) == version(&change.before) {
                match undo::clear(path, &theirs).and_then(|()| undo::make(path, &theirs)) {
                    Ok(()) => tracing::info!("handed back {}", path.display()),
                    Err(error) => tracing::warn!("{}: {error}", path.display()),
                }
            }
        }
    }
}
