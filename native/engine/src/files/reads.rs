//! The files that tests read. They may hold secrets, and the project's own are part of what a result depends on.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use flaky_probe::disk::{Places, State, Zone};

use crate::session::Session;
use crate::whole_file;

#[derive(Default)]
pub struct Reads {
    seen: HashSet<PathBuf>,
    /// Not yet looked into for secrets.
    fresh: Vec<PathBuf>,
    /// The project's, each as the first restore after its reading left it.
    versions: BTreeMap<PathBuf, Option<Version>>,
}

struct Version {
    state: State,
    content: Option<blake3::Hash>,
}

impl Version {
    fn of(path: &Path) -> Self {
        let state = State::of(path);
        let hash = |_| Some(whole_file::hashed(path).ok()?.finalize());
        Self { content: state.file().and_then(hash), state }
    }

    fn holds_for(&self, path: &Path) -> bool {
        self.state == State::of(path) || self.content == Self::of(path).content
    }
}

impl Reads {
    pub fn note(&mut self, path: PathBuf) {
        if self.seen.insert(path.clone()) {
            self.fresh.push(path);
        }
    }

    pub fn learn(&mut self, session: &Session, places: &Places) {
        for path in self.fresh.drain(..) {
            session.masker.learn_file(&path);
            if places.zone(&path) == Zone::Project {
                self.versions.insert(path, None);
            }
        }
    }

    /// Call it after each restore, with the files that stay changed.
    pub fn compare(&mut self, session: &Session, left_changed: &[PathBuf]) {
        for (path, first) in &mut self.versions {
            let first = first.get_or_insert_with(|| Version::of(path));
            if first.content.is_some() {
                session.data_files.note_read(path);
            }
            if !first.holds_for(path) || left_changed.contains(path) {
                session.data_files.note_changed(path);
            }
        }
    }
}
