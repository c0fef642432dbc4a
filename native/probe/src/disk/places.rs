//! Whose ground a path is on.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// All paths are [`resolved`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Places {
    /// `None` if it holds the sources, which makes it the user's like any other folder.
    pub build_dir: Option<PathBuf>,
    /// The top of the whole build.
    pub root_dir: PathBuf,
    /// The module's folder, and the tests' working directory if that is elsewhere in the build.
    pub module_dirs: Vec<PathBuf>,
    /// Where tools keep what they download. None of them holds the project.
    pub caches: Vec<PathBuf>,
    /// Our own folders, and devices.
    pub ignored: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    Ignored,
    Cache,
    Build,
    Project,
    Outside,
}

impl Places {
    pub fn zone(&self, path: &Path) -> Zone {
        let holds = |folder: &PathBuf| path.starts_with(folder);
        if self.ignored.iter().any(holds) {
            Zone::Ignored
        } else if self.build_dir.iter().any(holds) {
            Zone::Build
        } else if self.caches.iter().any(holds) {
            Zone::Cache
        } else if holds(&self.root_dir) || self.module_dirs.iter().any(holds) {
            Zone::Project
        } else {
            Zone::Outside
        }
    }

    /// Whether a folder is made on the way to a cache, as `.m2` is.
    pub(super) fn leads_to_a_cache(&self, folder: &Path) -> bool {
        self.caches.iter().any(|cache| cache.starts_with(folder))
    }
}

/// One spelling for each place, as far as the path exists. A link that leads nowhere yet is followed too.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        let follow = |link: &PathBuf| Some(resolved_parent(&link.parent()?.join(link.read_link().ok()?)));
        std::iter::successors(Some(resolved_parent(path)), follow).take(MOST_LINKS).last().unwrap_or_default()
    })
}

/// A link stays itself, as it does when it is moved or deleted.
pub fn resolved_parent(path: &Path) -> PathBuf {
    let Some((parent, name)) = path.parent().zip(path.file_name()) else { return path.to_owned() };
    dunce::canonicalize(parent).unwrap_or_else(|_| resolved_parent(parent)).join(name)
}
