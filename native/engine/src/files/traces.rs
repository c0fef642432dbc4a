//! Tells the writes that could disturb another JVM from those that cannot.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flaky_probe::{Entry, is_log, is_random};

/// The shared files that tests wrote. Logs that nobody reads and made-up names are left out.
#[derive(Debug, Default, PartialEq)]
pub struct Traces {
    /// Without those that were removed again: a clash over one is unlikely, and shows as a failure that vanishes.
    pub in_build_dir: Vec<PathBuf>,
    /// If only for a moment.
    pub elsewhere: Vec<PathBuf>,
    /// Files that were there before us and that we will not put back.
    pub lasting: Vec<PathBuf>,
}

impl Traces {
    /// A file that JVMs running side by side would share, if there is one.
    pub fn shared_file(&self) -> Option<&Path> {
        self.elsewhere.iter().chain(&self.in_build_dir).next().map(PathBuf::as_path)
    }
}

#[derive(Default)]
pub struct Touches {
    written: BTreeSet<PathBuf>,
    logs_read: BTreeSet<PathBuf>,
}

impl Touches {
    pub fn note(&mut self, entry: &Entry, is_private: impl Fn(&Path) -> bool) {
        let paths = match entry {
            Entry::Created(path) | Entry::Changed(path) | Entry::Deleted(path) => vec![path],
            Entry::Moved { from, to } => vec![from, to],
            Entry::ReadLog(path) => {
                self.logs_read.insert(path.clone());
                return;
            }
            Entry::Absent(_) | Entry::TempDir(_) => return,
        };
        self.written.extend(paths.into_iter().filter(|path| !is_private(path)).cloned());
    }

    pub fn take(&mut self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.written)
    }

    /// `also_written` holds changes that were found by looking.
    pub fn traces<'a>(
        &self,
        mut also_written: BTreeSet<PathBuf>,
        altered: impl Iterator<Item = &'a Path>,
        build_dir: &Path,
    ) -> Traces {
        also_written.extend(self.written.iter().filter(|path| !path.starts_with(build_dir) || path.exists()).cloned());
        let is_harmless = |path: &Path| {
            let own_parts = path.iter().zip(build_dir.iter().map(Some).chain(std::iter::repeat(None)));
            let mut own_parts = own_parts.skip_while(|(part, shared)| Some(*part) == *shared);
            is_log(path) && !self.logs_read.contains(path)
                || own_parts.any(|(part, _)| is_random(&part.to_string_lossy()))
        };
        // A folder that was made to hold something is judged by what it holds.
        let folders: BTreeSet<_> = also_written.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        let shared = also_written.iter().filter(|path| !folders.contains(path.as_path()) && !is_harmless(path));
        let (in_build_dir, elsewhere) = shared.cloned().partition(|path| path.starts_with(build_dir));
        Traces {
            in_build_dir,
            elsewhere,
            lasting: altered.filter(|path| !is_harmless(path)).map(Path::to_owned).collect(),
        }
    }
}
