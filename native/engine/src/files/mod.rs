//! Makes every run start from the same files, so that state on disk neither hides a cause nor fakes one.
//!
//! The build directory is put back from a snapshot. Elsewhere the user may be at work, so nothing is overwritten, and
//! only what a test JVM's own journal shows it to have created is removed.

mod ownership;
mod snapshot;
#[cfg(test)]
mod tests;
mod traces;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use flaky_probe::Entry;
use ownership::Ownership;
use snapshot::{Snapshot, Stamp};
use tempfile::TempDir;
use traces::Touches;
pub use traces::Traces;
use walkdir::{DirEntry, WalkDir};

use crate::request::Execution;
use crate::session::Session;

/// Leaves the files as it found them when it is dropped.
pub struct Guard {
    jvm_args: Vec<String>,
    snapshot: Snapshot,
    build_dir: PathBuf,
    working_dir: PathBuf,
    kept_dir: PathBuf,
    /// What the working directory held at first. Child processes keep no journal, but often write there.
    known_names: BTreeSet<PathBuf>,
    /// Unless the build names one, each JVM's temporary folder is its own.
    private_temp_dirs: bool,
    ledger: Mutex<Ledger>,
    /// Holds the journal and the snapshot's copies.
    #[cfg_attr(not(test), expect(dead_code, reason = "kept for its drop"))]
    scratch: TempDir,
}

/// What the journal has said so far.
struct Ledger {
    journal: File,
    unfinished_line: Vec<u8>,
    /// Ours, devices, and the JVMs' private temporary folders.
    ignored: BTreeSet<PathBuf>,
    ownership: Ownership,
    touches: Touches,
    /// Each created file as the last run left it.
    stamps: BTreeMap<PathBuf, Stamp>,
    /// Those of which there is a copy.
    kept: BTreeSet<PathBuf>,
}

impl Guard {
    /// Call it before the first run.
    pub fn new(session: &Session, execution: &Execution) -> Result<Self> {
        let cannot_write = || format!("Cannot write to {}", session.out.display());
        let scratch = tempfile::Builder::new().prefix("files-").tempdir_in(&session.out).with_context(cannot_write)?;
        let path = scratch.path().join("journal");
        let journal = File::create_new(&path).with_context(cannot_write)?;
        let jvm_args = crate::state::journal_args(session, execution, &path).unwrap_or_else(|error| {
            session.console.warn(format!("Files that tests create outside the build directory will stay: {error:#}."));
            Vec::new()
        });
        let (module, out) = (&session.request.module, resolved(&session.out));
        let ledger = Ledger {
            journal,
            unfinished_line: Vec::new(),
            ignored: BTreeSet::from([out.clone(), "/dev".into()]),
            ownership: Ownership::default(),
            touches: Touches::default(),
            stamps: BTreeMap::new(),
            kept: BTreeSet::new(),
        };
        let (build_dir, working_dir) = (resolved(&module.build_dir), resolved(&execution.working_dir));
        // A build directory that holds the sources is the user's like any other.
        let snapshot = match resolved(&module.base_dir).starts_with(&build_dir) {
            true => Snapshot::default(),
            false => Snapshot::take(&build_dir, vec![out, resolved(&execution.reports_dir)], scratch.path())?,
        };
        Ok(Self {
            jvm_args,
            snapshot,
            build_dir,
            known_names: names_in(&working_dir),
            working_dir,
            kept_dir: session.out.join("left-by-tests"),
            private_temp_dirs: !execution.jvm_args.iter().any(|arg| arg.starts_with("-Djava.io.tmpdir=")),
            ledger: Mutex::new(ledger),
            scratch,
        })
    }

    /// For every test JVM, faithful ones too. They make it keep the journal, and change nothing else.
    pub fn jvm_args(&self) -> &[String] {
        &self.jvm_args
    }

    /// Call it whenever a JVM has ended; others may still be running. It tells of all runs since the last restore.
    pub fn after_run(&self) -> Result<Traces> {
        let mut ledger = self.ledger();
        self.read_journal(&mut ledger)?;
        ledger.stamps = ledger.ownership.ours().filter_map(|path| Some((path.to_owned(), Stamp::of(path)?))).collect();
        let mut unjournalled = self.snapshot.differences();
        unjournalled.extend(names_in(&self.working_dir).difference(&self.known_names).cloned());
        let altered = ledger.ownership.altered().filter(|path| !self.snapshot.can_restore(path));
        Ok(ledger.touches.traces(unjournalled, altered, &self.build_dir))
    }

    /// Call it with no JVM running.
    pub fn restore(&self) -> Result<()> {
        let mut ledger = self.ledger();
        self.read_journal(&mut ledger)?;
        // A test that was cut short may have left the only copy of a file that it overwrote.
        let may_be_backups = self.has_lost_files(&ledger);
        // Backwards, so that a folder comes after what it holds.
        for path in ledger.ownership.take_ours().iter().rev() {
            let Some(now) = Stamp::of(path) else { continue };
            if may_be_backups && now != Stamp::Folder && !path.starts_with(&self.build_dir) {
                self.keep_a_copy(&mut ledger, path)?;
            }
            // Someone who has edited the file since, or put another in the folder, has made it theirs.
            if ledger.stamps.get(path).is_none_or(|left| *left == now)
                && let Err(error) = if now == Stamp::Folder { fs::remove_dir(path) } else { fs::remove_file(path) }
            {
                tracing::info!("left {}: {error}", path.display());
            }
        }
        ledger.stamps.clear();
        self.snapshot.restore(ledger.touches.take())
    }

    /// For a JVM that was killed. A test may have put a file of the user's aside, in its temporary folder or in the
    /// build directory, and both are about to be cleared.
    pub fn rescue(&self, temp_dir: &Path) -> Result<()> {
        let mut ledger = self.ledger();
        self.read_journal(&mut ledger)?;
        if !self.has_lost_files(&ledger) {
            return Ok(());
        }
        let temporary = WalkDir::new(temp_dir).into_iter().flatten().map(DirEntry::into_path);
        temporary.chain(self.snapshot.differences()).try_for_each(|file| self.keep_a_copy(&mut ledger, &file))
    }

    fn has_lost_files(&self, ledger: &Ledger) -> bool {
        ledger.ownership.altered().any(|path| !self.snapshot.can_restore(path))
    }

    /// The first version is the one nearest to what the user had. Copies from earlier goals stay too.
    fn keep_a_copy(&self, ledger: &mut Ledger, file: &Path) -> Result<()> {
        if !file.is_file() || !ledger.kept.insert(file.to_owned()) {
            return Ok(());
        }
        let name = file.strip_prefix(&self.working_dir).unwrap_or(file.file_name().unwrap_or_default().as_ref());
        let numbered = (2..).map(|number| self.kept_dir.join(format!("{}.{number}", name.display())));
        let copy = || {
            let bytes = fs::read(file)?;
            let mut places = std::iter::once(self.kept_dir.join(name)).chain(numbered);
            let place = places.find(|place| fs::read(place).map_or(!place.exists(), |kept| kept == bytes));
            let place = place.unwrap_or_default();
            fs::create_dir_all(place.parent().unwrap_or(&self.kept_dir))?;
            fs::write(place, bytes)
        };
        copy().with_context(|| format!("Cannot keep a copy of {}", file.display()))
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_journal(&self, ledger: &mut Ledger) -> Result<()> {
        let mut text = std::mem::take(&mut ledger.unfinished_line);
        ledger.journal.read_to_end(&mut text).context("Cannot read the journal of the files that tests wrote")?;
        let complete = text.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        ledger.unfinished_line = text.split_off(complete);
        for entry in text.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Entry>(line).ok()) {
            let entry = entry.map(resolved_parent);
            if let (Entry::TempDir(folder), true) = (&entry, self.private_temp_dirs) {
                // A JVM that a test starts may have the system's, which can hold the project.
                ledger.ignored.extend(Some(resolved(folder)).filter(|folder| !self.working_dir.starts_with(folder)));
            }
            let is_ignored = |path: &Path| path.ancestors().any(|folder| ledger.ignored.contains(folder));
            ledger.ownership.note(&entry, is_ignored);
            ledger.touches.note(&entry, is_ignored);
        }
        Ok(())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Err(error) = self.restore() {
            tracing::warn!("{error:#}");
        }
    }
}

fn names_in(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// One spelling for each place, as far as the path still exists.
fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| resolved_parent(path))
}

/// A link stays itself, so that it is the link that gets removed.
fn resolved_parent(path: &Path) -> PathBuf {
    path.parent().zip(path.file_name()).map_or_else(|| path.to_owned(), |(parent, name)| resolved(parent).join(name))
}
