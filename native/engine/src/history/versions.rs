//! Tells which code a folder of reports comes from, because only a flip on unchanged code is flakiness.

use std::fs;
use std::path::{Path, PathBuf};

use once_cell::sync::Lazy;
use regex::Regex;
use walkdir::WalkDir;

use crate::git::Git;
use crate::request::{Execution, Request};
use crate::results::{ClassReport, last_changed};

const FULL_COMMIT: usize = 40;

static COMMIT: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(?:^|[^0-9A-Za-z])([0-9a-f]{7,64})(?:$|[^0-9A-Za-z])").expect("a valid pattern"));

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Version {
    /// Equal for the same code. Absent where the code is not known.
    pub code: Option<String>,
    /// The git commit, or empty.
    pub revision: String,
}

pub struct Versions<'a> {
    git: Option<Git<'a>>,
    head: Option<String>,
}

impl<'a> Versions<'a> {
    pub fn new(request: &'a Request) -> Self {
        let git = Git::open(request).ok();
        Self { head: git.as_ref().and_then(|git| git.commit("HEAD")), git }
    }

    /// For the build's own reports, the classes say it best: they know of uncommitted work, and ignore the docs.
    pub fn of_build(&self, request: &Request, execution: &Execution) -> impl Fn(&ClassReport) -> Version + use<> {
        let changed = last_changed(request, execution);
        // The libraries are not always known here, but the build files name them.
        let parts = [&execution.classpath[..], &request.module.build_files].concat();
        let current = Version { code: Some(digest(&parts)), revision: self.head.clone().unwrap_or_default() };
        move |report| if report.modified >= changed { current.clone() } else { Version::default() }
    }

    /// The commit that a part of this path names.
    pub fn named_in(&self, path: &Path) -> Option<Version> {
        let parts = path.iter().rev().filter_map(|part| Some(COMMIT.captures(part.to_str()?)?[1].to_owned()));
        let commit = |name: String| match name.len() {
            FULL_COMMIT.. => Some(name),
            _ => self.git.as_ref()?.commit(&name),
        };
        parts.filter_map(commit).map(Version::of_commit).next()
    }

    /// What is checked out, for reports that were brought from elsewhere and name no commit.
    pub fn checked_out(&self, executions: &[Execution]) -> Version {
        let classpath: Vec<PathBuf> = executions.iter().flat_map(|execution| execution.classpath.clone()).collect();
        let unversioned = || Version { code: Some(digest(&classpath)), revision: String::new() };
        self.head.clone().map_or_else(unversioned, Version::of_commit)
    }
}

impl Version {
    fn of_commit(commit: String) -> Self {
        Self { code: Some(commit.clone()), revision: commit }
    }
}

/// These files and those in these folders; of a jar, its name and size. No absolute path or time goes in.
fn digest(classpath: &[PathBuf]) -> String {
    let mut hasher = blake3::Hasher::new();
    for entry in classpath.iter().flat_map(|root| WalkDir::new(root).sort_by_file_name()).flatten() {
        hasher.update(entry.file_name().as_encoded_bytes());
        if entry.path().extension().is_none_or(|extension| extension != "jar") {
            hasher.update(&fs::read(entry.path()).unwrap_or_default());
        } else if entry.file_type().is_file() {
            hasher.update(&entry.metadata().map_or(0, |jar| jar.len()).to_le_bytes());
        }
    }
    hasher.finalize().to_hex().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::testing::{commit, session};

    #[test]
    fn a_path_names_a_commit_in_full_or_as_git_knows_it() {
        let dir = tempfile::tempdir().unwrap();
        commit(dir.path(), &[]);
        let session = session(dir.path(), &[]);
        let versions = Versions::new(&session.request);
        let head = versions.checked_out(&[]);
        let named = |path: String| versions.named_in(Path::new(&path));

        assert_eq!(named(format!("run-{}-2/reports", &head.revision[..10])), Some(head));
        assert_eq!(named(format!("{}/reports", "ab".repeat(20))).unwrap().revision, "ab".repeat(20));
        assert_eq!(named("20260301/reports".into()), None);
    }
}
