//! One JVM's own folder, which holds its temporary files and its agent's settings.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use flaky_probe::disk::{Entry, Resource, STOP, Stop, held_marker, listing, resolved};
use flaky_probe::{JournalSettings, Task};

use super::home::ROWS;
use super::{Guard, traces};

/// Drop it once the JVM has ended.
pub struct JvmFolder<'a> {
    guard: &'a Guard<'a>,
    path: PathBuf,
    channel_port: u16,
    /// For every test JVM, faithful ones too. It makes the JVM keep the journal, and changes nothing else.
    pub agent: Option<String>,
}

impl<'a> JvmFolder<'a> {
    pub fn new(guard: &'a Guard<'a>, channel_port: u16) -> Result<Self> {
        let temp_dir = &guard.session.request.host.temp_dir;
        let folder = tempfile::Builder::new().prefix("flaky-").tempdir_in(temp_dir).map_err(|error| {
            anyhow!("Cannot make a folder in {}: {error}. Free some space there.", temp_dir.display())
        })?;
        let mut folder = Self { guard, path: folder.keep(), channel_port, agent: None };
        folder.prepare().map_err(|error| {
            anyhow!(
                "Cannot write to {} or {}: {error}. Free some space there.",
                temp_dir.display(),
                guard.home.display()
            )
        })?;
        Ok(folder)
    }

    fn prepare(&mut self) -> io::Result<()> {
        let (guard, own_folder, channel_port) = (self.guard, resolved(&self.path), self.channel_port);
        let records = guard.records();
        let store = records.store.folder.clone();
        records.store.record(&Entry::Folder(own_folder.clone()))?;
        if !guard.has_agent || records.slow_listings > 0 {
            listing::take(&guard.places, &store)?;
        }
        if !guard.has_agent {
            // Then the JVM is as much out of sight as a child process.
            let id = own_folder.display().to_string();
            return records.store.record(&Entry::Unseen { id, by_child: true, from: SystemTime::now() });
        }
        records.held.iter().try_for_each(|name| File::create(held_marker(&own_folder, name)).map(drop))?;
        let (locks, places, file) = (guard.locks(), guard.places.clone(), self.path.join("journal.json"));
        fs::write(&file, serde_json::to_vec(&JournalSettings { store, own_folder, locks, channel_port, places })?)?;
        self.agent = Some(Task::Journal(file).jvm_argument(&guard.session.request.host.library)?);
        Ok(())
    }

    pub fn journals_of_rows(&self) -> PathBuf {
        self.guard.home.join(ROWS)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the JVM's classes could meet another JVM, each with the number of the class. Call it once the JVM has ended.
    pub fn take_uses(&self) -> Vec<(Resource, usize)> {
        let mut records = self.guard.records();
        // The next restore reports a journal that cannot be read.
        let _ = records.catch_up();
        let mut uses = records.journal.uses.remove(&self.channel_port).unwrap_or_default();
        let root_dir = &self.guard.places.root_dir;
        uses.retain(|(resource, _)| !matches!(resource, Resource::File(path) if traces::is_made_up(path, root_dir)));
        uses
    }

    /// Why the agent is holding the JVM back, if it is.
    pub fn stop(&self) -> Option<Stop> {
        let text = fs::read(self.path.join(STOP)).ok()?;
        // The disk may have been too full even for this.
        let unsaid = || Stop::CannotKeep { path: self.guard.places.root_dir.clone(), reason: "no space left".into() };
        Some(serde_json::from_slice(&text).unwrap_or_else(|_| unsaid()))
    }
}

impl Drop for JvmFolder<'_> {
    /// If a child process has run, the folder may hold the only copy of something, and is left to the next restore.
    fn drop(&mut self) {
        let mut records = self.guard.records();
        if let Some(stop) = self.stop() {
            records.note_stop(stop);
        }
        if records.catch_up().is_ok() && records.journal.first_child().is_none() {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}
