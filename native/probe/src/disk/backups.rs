//! Keeps the original of a file before the JVM first changes it, and journals each change.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::natives::may_hold_locks;
use super::{COPIES, Entry, Mark, Opening, Operation, Original, State, Stop, Zone, copy, is_log};
use super::{resolved, resolved_parent, undo};
use crate::JournalSettings;

/// How much one JVM may copy.
const MOST_BYTES: u64 = 1 << 30;

pub struct Backups {
    settings: &'static JournalSettings,
    journal: &'static File,
    /// Each path whose original is kept, and how the JVM left it if it is done with it.
    found: HashMap<PathBuf, Option<Mark>>,
    /// The user's files, as this JVM found them.
    originals: Vec<(PathBuf, Original)>,
    copies: usize,
    copied_bytes: u64,
    /// The files that are kept only by a second name, so that writing to one would change its original.
    linked: HashSet<u64>,
}

/// What is about to happen to a file.
#[derive(Clone, Copy, PartialEq)]
enum ComingChange {
    Overwritten,
    WrittenInPlace,
    /// It is moved, deleted or given other attributes, and its bytes stay as they are.
    Intact,
}

impl Backups {
    pub fn new(settings: &'static JournalSettings, journal: &'static File) -> Self {
        Self {
            settings,
            journal,
            found: HashMap::new(),
            originals: Vec::new(),
            copies: 0,
            copied_bytes: 0,
            linked: HashSet::new(),
        }
    }

    /// Returns the paths to pass to [`Backups::after`].
    pub fn before(&mut self, operation: &Operation) -> Result<Vec<PathBuf>, Stop> {
        let mut changes = match operation {
            Operation::Read(_) => Vec::new(),
            Operation::Write(path, opening) => self.writing(resolved(path), *opening)?,
            Operation::Create(path) => self.creating(path),
            // Whatever is written under the new name changes the old one too.
            Operation::Link(from, to) => {
                self.keep(&resolved(from))?;
                self.creating(to)
            }
            Operation::SetAttributes(path) => existing(resolved(path)),
            Operation::Delete(path) => existing(resolved_parent(path)),
            Operation::Move(from, to) => self.moving(&resolved_parent(from), &resolved_parent(to)),
        };
        // What leaves a cache for another place is no longer a cache.
        let leaves_caches =
            matches!(operation, Operation::Move(_, to) if self.zone(&resolved_parent(to)) != Zone::Cache);
        changes.retain(|(path, _)| self.follows(path) || leaves_caches && self.zone(path) == Zone::Cache);
        changes.iter().try_for_each(|(path, coming)| self.find(path, *coming))?;
        for (path, coming) in &changes {
            self.found.insert(path.clone(), None);
            self.record(
                path,
                &Entry::Changing { path: path.clone(), in_place: *coming == ComingChange::WrittenInPlace },
            )?;
        }
        Ok(changes.into_iter().map(|(path, _)| path).collect())
    }

    pub fn after(&mut self, paths: Vec<PathBuf>, was_closed: bool) {
        for path in paths {
            // On Unix, closing any handle of a file drops the process's locks on it.
            let mark = if was_closed || !may_hold_locks() { Mark::of(&path) } else { Mark::unread(&path) };
            // Without this entry the file counts as still open, which is the safe side.
            let _ = Entry::Left(path.clone(), mark.clone()).append_to(self.journal);
            self.found.insert(path, Some(mark));
        }
    }

    /// For a file that may be changed out of our sight.
    pub fn keep(&mut self, path: &Path) -> Result<(), Stop> {
        if self.follows(path) && !self.found.contains_key(path) {
            self.find(path, ComingChange::Intact)
        } else {
            Ok(())
        }
    }

    /// Only where nothing can be lost by it: the file is gone, or is in the project and just as this JVM left it.
    pub fn put_back(&self) {
        for (path, original) in &self.originals {
            let now = Mark::of(path);
            let is_ours = self.found[path].as_ref().is_some_and(|left| left.holds_for(&now));
            if now.state == State::Absent || is_ours && self.zone(path) != Zone::Outside {
                // The journal stays, so the next engine tries again.
                let made = undo::clear(path, original).and_then(|()| undo::make(path, original));
                let _ = made.and_then(|()| undo::finish(path, original));
            }
        }
    }

    fn follows(&self, path: &Path) -> bool {
        !matches!(self.zone(path), Zone::Ignored | Zone::Cache)
    }

    fn zone(&self, path: &Path) -> Zone {
        if path.starts_with(&self.settings.own_folder) { Zone::Ignored } else { self.settings.places.zone(path) }
    }

    fn writing(&self, path: PathBuf, opening: Opening) -> Result<Vec<(PathBuf, ComingChange)>, Stop> {
        let facts = match State::of(&path) {
            State::File(facts) => facts,
            State::Absent => return Ok(vec![(path, ComingChange::Overwritten)]),
            _ => return Ok(Vec::new()),
        };
        if self.linked.contains(&facts.identity) {
            return Err(Stop::CannotKeep { path, reason: too_much().to_string() });
        }
        // Other programs may be adding to it too, and no byte is lost.
        let is_shared = match self.zone(&path) {
            Zone::Project => is_log(&path),
            zone => zone == Zone::Outside,
        };
        if opening == Opening::Append && is_shared && !self.found.contains_key(&path) {
            return self.record(&path, &Entry::Appended(path.clone())).map(|()| Vec::new());
        }
        Ok(vec![(
            path,
            if opening == Opening::InPlace { ComingChange::WrittenInPlace } else { ComingChange::Overwritten },
        )])
    }

    fn creating(&self, path: &Path) -> Vec<(PathBuf, ComingChange)> {
        let free = (State::of(path) == State::Absent).then(|| resolved_parent(path));
        free.filter(|path| !self.settings.places.leads_to_a_cache(path))
            .map(|path| (path, ComingChange::Intact))
            .into_iter()
            .collect()
    }

    /// All that a folder holds is moved with it.
    fn moving(&self, from: &Path, to: &Path) -> Vec<(PathBuf, ComingChange)> {
        if self.zone(from) == self.zone(to) && !self.follows(from) {
            return Vec::new();
        }
        let moved = WalkDir::new(from).follow_root_links(false).into_iter().flatten();
        let pairs = moved.flat_map(|entry| {
            let below = entry.path().iter().skip(from.iter().count());
            [to.iter().chain(below).collect(), entry.into_path()]
        });
        pairs.map(|path| (path, ComingChange::Intact)).collect()
    }

    fn find(&mut self, path: &Path, coming: ComingChange) -> Result<(), Stop> {
        let entry = match self.found.get(path) {
            None => Entry::Found,
            Some(Some(left))
                if left.state != State::of(path) && !may_hold_locks() && !left.holds_for(&Mark::of(path)) =>
            {
                Entry::Interposed
            }
            Some(_) => return Ok(()),
        };
        let state = State::of(path);
        let copy = match self.copy(path, &state, coming) {
            Ok(copy) => copy,
            // The build can make it again. A file that we may not read is rarely one that the test may write.
            Err(error)
                if self.zone(path) == Zone::Build
                    || error.kind() == ErrorKind::NotFound
                    || error.kind() == ErrorKind::PermissionDenied && is_out_of_reach(path, coming) =>
            {
                None
            }
            Err(error) => return Err(Stop::CannotKeep { path: path.to_owned(), reason: error.to_string() }),
        };
        let original = Original { state, copy };
        self.record(path, &entry(path.to_owned(), original.clone()))?;
        if self.found.insert(path.to_owned(), None).is_none() && original.copy.is_some() {
            self.originals.push((path.to_owned(), original));
        }
        Ok(())
    }

    fn copy(&mut self, path: &Path, state: &State, coming: ComingChange) -> io::Result<Option<PathBuf>> {
        let Some(facts) = state.file() else { return Ok(None) };
        self.copies += 1;
        let jvm = self.settings.own_folder.file_name().unwrap_or_default().display();
        let kept = self.settings.store.join(COPIES).join(format!("{jvm}-{}-{}", std::process::id(), self.copies));
        match if self.copied_bytes + facts.bytes <= MOST_BYTES { copy(path, &kept, facts) } else { Err(too_much()) } {
            Ok(()) => self.copied_bytes += facts.bytes,
            Err(_) if coming == ComingChange::Intact && fs::hard_link(path, &kept).is_ok() => {
                self.linked.insert(facts.identity);
            }
            Err(error) => return Err(error),
        }
        Ok(Some(kept))
    }

    fn record(&self, path: &Path, entry: &Entry) -> Result<(), Stop> {
        let path = || path.to_string_lossy().into_owned().into();
        entry.append_to(self.journal).map_err(|error| Stop::CannotKeep { path: path(), reason: error.to_string() })
    }
}

fn existing(path: PathBuf) -> Vec<(PathBuf, ComingChange)> {
    if State::of(&path) == State::Absent { Vec::new() } else { vec![(path, ComingChange::Intact)] }
}

/// Whether the change is going to be refused, as far as the permissions tell.
fn is_out_of_reach(path: &Path, coming: ComingChange) -> bool {
    match coming {
        // Only those who may write to a folder can try to remove something from it.
        ComingChange::Intact => fs::remove_dir(path).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied),
        _ => File::options().append(true).open(path).is_err(),
    }
}

fn too_much() -> io::Error {
    io::Error::other(format!("one JVM may change at most {} GB of your files", MOST_BYTES >> 30))
}
