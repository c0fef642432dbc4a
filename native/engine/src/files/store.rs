//! The folder that holds one guard's journal and copies. It is removed only once all is put back, so it outlives a
//! kill.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flaky_probe::disk::{COPIES, Entry, JOURNAL, listing};

use super::home::make_private;

pub struct Store {
    pub folder: PathBuf,
    reader: File,
    writer: File,
    unfinished_line: Vec<u8>,
    /// Tells a store in use from one whose engine was killed.
    lock: File,
}

impl Store {
    pub fn create(home: &Path, module: &Path) -> io::Result<Self> {
        let folder = home.join(format!("{}{:016x}", prefix(module), rand::random::<u64>()));
        make_private(&folder.join(COPIES))?;
        File::create_new(folder.join(JOURNAL))?;
        Self::open(folder)
    }

    /// The module's stores that nobody is using.
    pub fn abandoned(home: &Path, module: &Path) -> Vec<Self> {
        let entries = fs::read_dir(home).into_iter().flatten().flatten();
        let own = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix(module)));
        own.filter_map(|entry| Self::open(entry.path()).ok()).collect()
    }

    fn open(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        let (reader, writer) =
            (File::open(folder.join(JOURNAL))?, File::options().append(true).open(folder.join(JOURNAL))?);
        Ok(Self { folder, reader, writer, unfinished_line: Vec::new(), lock })
    }

    pub fn record(&self, entry: &Entry) -> io::Result<()> {
        entry.append_to(&self.writer)
    }

    /// What has been written since the last call.
    pub fn news(&mut self) -> io::Result<Vec<Entry>> {
        let mut text = std::mem::take(&mut self.unfinished_line);
        self.reader.read_to_end(&mut text)?;
        let complete = text.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        self.unfinished_line = text.split_off(complete);
        Ok(text.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }

    pub fn last_written(&self) -> io::Result<SystemTime> {
        self.reader.metadata()?.modified()
    }

    /// The copies go last, so that nothing ever refers to one that is gone.
    pub fn clear(&mut self) -> io::Result<()> {
        File::create(self.folder.join(JOURNAL))?;
        self.reader.rewind()?;
        self.unfinished_line.clear();
        listing::discard(&self.folder)?;
        fs::remove_dir_all(self.folder.join(COPIES))?;
        make_private(&self.folder.join(COPIES))
    }

    pub fn abandon(&self) -> io::Result<()> {
        self.lock.unlock()
    }

    pub fn remove(&self) -> io::Result<()> {
        self.abandon()?;
        fs::remove_dir_all(&self.folder)
    }
}

fn prefix(module: &Path) -> String {
    format!("run-{}-", &blake3::hash(module.as_os_str().as_encoded_bytes()).to_hex()[..16])
}
