//! A copy of the build directory, but for what the build tool itself keeps there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use flaky_probe::is_log;
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

/// Smaller files are copied first, and the rest cannot be put back.
const MOST_BYTES: u64 = 256 << 20;

/// Other tasks of the build may be writing to these folders and files at the top of the build directory.
const BUILD_TOOLS_OWN: &str = "apidocs dependency distributions docs failsafe-reports generated generated-sources \
    generated-test-sources install jacoco kotlin libs maven-archiver maven-status node node_modules pit-reports reports \
    site surefire surefire-reports test-results tmp";
const PACKAGES: [&str; 5] = ["jar", "war", "ear", "original", "exec"];

/// Enough to tell that a file has changed.
#[derive(Clone, Debug, PartialEq)]
pub enum Stamp {
    Folder,
    Link,
    File { bytes: u64, modified: SystemTime, read_only: bool },
}

#[derive(Default)]
pub struct Snapshot {
    root: Option<PathBuf>,
    left_out: Vec<PathBuf>,
    stamps: BTreeMap<PathBuf, Stamp>,
    copies: BTreeMap<PathBuf, PathBuf>,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        Some(match metadata.file_type() {
            kind if kind.is_dir() => Self::Folder,
            kind if !kind.is_file() => Self::Link,
            _ => Self::File {
                bytes: metadata.len(),
                modified: metadata.modified().ok()?,
                read_only: metadata.permissions().readonly(),
            },
        })
    }
}

impl Snapshot {
    pub fn take(root: &Path, left_out: Vec<PathBuf>, store: &Path) -> Result<Self> {
        let mut snapshot = Self { root: Some(root.to_owned()), left_out, ..Self::default() };
        snapshot.stamps = snapshot.scan();
        let files = snapshot.stamps.iter().filter_map(|(path, stamp)| match stamp {
            Stamp::File { bytes, .. } => Some((*bytes, path)),
            _ => None,
        });
        let mut total = 0;
        for (number, (bytes, path)) in files.sorted().enumerate() {
            total += bytes;
            if total > MOST_BYTES {
                break;
            }
            let copy = store.join(number.to_string());
            match fs::copy(path, &copy) {
                Ok(_) => drop(snapshot.copies.insert(path.clone(), copy)),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {}
                Err(error) => {
                    Err(error).with_context(|| format!("Cannot copy {} to {}", path.display(), store.display()))?
                }
            }
        }
        Ok(snapshot)
    }

    pub fn can_restore(&self, path: &Path) -> bool {
        self.copies.contains_key(path) || self.stamps.get(path) == Some(&Stamp::Folder)
    }

    /// What has come, gone or changed.
    pub fn differences(&self) -> BTreeSet<PathBuf> {
        let now = self.scan();
        let paths = now.keys().chain(self.stamps.keys());
        paths.filter(|path| now.get(*path) != self.stamps.get(*path)).cloned().collect()
    }

    /// `written` are put back even if they look the same: a test can set a file's time.
    pub fn restore(&self, mut written: BTreeSet<PathBuf>) -> Result<()> {
        let mut changed = self.differences();
        // A log that no test wrote may be that of the very build which runs us.
        changed.retain(|path| !is_log(path) || written.contains(path));
        written.retain(|path| self.copies.contains_key(path));
        written.extend(changed);
        let is_new = |path: &Path| !self.stamps.contains_key(path) && !is_new_package(path);
        for path in written.iter().filter(|path| self.can_restore(path) || is_new(path)) {
            self.put_back(path)
                .with_context(|| format!("Cannot restore {}; end any process that uses it", path.display()))?;
        }
        Ok(())
    }

    fn put_back(&self, path: &Path) -> io::Result<()> {
        match Stamp::of(path) {
            Some(Stamp::Folder) => fs::remove_dir_all(path)?,
            // On Windows, a link to a folder goes as a folder does.
            Some(_) => fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error))?,
            None => {}
        }
        match (self.stamps.get(path), self.copies.get(path)) {
            (Some(Stamp::File { modified, .. }), Some(copy)) => {
                let mut file = File::create(path)?;
                io::copy(&mut File::open(copy)?, &mut file)?;
                file.set_modified(*modified)?;
                file.set_permissions(fs::metadata(copy)?.permissions())
            }
            (Some(Stamp::Folder), _) => fs::create_dir_all(path),
            _ => Ok(()),
        }
    }

    fn scan(&self) -> BTreeMap<PathBuf, Stamp> {
        let entries = self
            .root
            .iter()
            .flat_map(|root| WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| self.covers(entry)));
        entries.flatten().filter_map(|entry| Stamp::of(entry.path()).map(|stamp| (entry.into_path(), stamp))).collect()
    }

    /// Class files are left to the compiler, which an IDE may run at any time.
    fn covers(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let is_tools_own =
            || BUILD_TOOLS_OWN.split(' ').any(|name| entry.file_name() == name) || PACKAGES.contains(&extension);
        extension != "class"
            && !(entry.depth() == 1 && is_tools_own())
            && !self.left_out.iter().any(|folder| folder == path)
    }
}

/// Whether it is a folder that the compiler has made since. Classes that a test wrote are gone by now.
fn is_new_package(path: &Path) -> bool {
    let mut below = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    below.any(|entry| entry.path().extension().is_some_and(|extension| extension == "class"))
}
