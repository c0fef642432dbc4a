//! What git says has changed since a revision: committed, staged, unstaged or untracked.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use once_cell::sync::Lazy;
use regex::Regex;

use crate::git::Git;
use crate::request::Request;

static HUNK: Lazy<Regex> = Lazy::new(|| Regex::new(r"^@@ -\S+ \+([0-9]+)(?:,([0-9]+))? @@").expect("a valid pattern"));

pub struct Changes<'a> {
    pub git: Git<'a>,
    base: String,
    /// A file that moved is here under both its names.
    pub files: Vec<PathBuf>,
    untracked: usize,
    submodules: Vec<Self>,
}

/// A run of changed lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    /// In the file as it is now. Where lines were only removed, these are the two around them.
    pub lines: (u32, u32),
    /// Nothing but blank lines and line comments came or went.
    pub cosmetic: bool,
}

impl<'a> Changes<'a> {
    pub fn since(request: &'a Request, revision: &str) -> Result<Self> {
        let git = Git::open(request).map_err(|error| {
            anyhow!("flaky.since needs a git repository, but {error:#}. Run it in a clone, or leave the option out.")
        })?;
        let base = base(&git, revision)?;
        Self::of(git, base)
    }

    fn of(git: Git<'a>, base: String) -> Result<Self> {
        let paths = |arguments: &[&str]| -> Result<Vec<PathBuf>> {
            Ok(git.output(arguments)?.split_terminator('\0').map(|path| git.root.join(path)).collect())
        };
        let mut files = paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let untracked = files.len();
        // Unlike `--name-only`, this compares the content of a file whose time alone has changed.
        let counted = git.output(&["diff", "--numstat", "-z", "--no-renames", "--no-ext-diff", &base, "--"])?;
        files.extend(
            counted.split_terminator('\0').filter_map(|line| Some(git.root.join(line.splitn(3, '\t').nth(2)?))),
        );
        let submodules = Self::of_submodules(&git, &base)?;
        files.retain(|file| submodules.iter().all(|inner| inner.git.root != *file));
        files.extend(submodules.iter().flat_map(|inner| inner.files.clone()));
        Ok(Self { git, base, files, untracked, submodules })
    }

    /// Each since the commit that `base` had of it. Where it had none, or the clone lacks that, all of it is new.
    fn of_submodules(git: &Git<'a>, base: &str) -> Result<Vec<Self>> {
        let index = git.output(&["ls-files", "-z", "--stage"])?;
        let links = index.split_terminator('\0').filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t'));
        let changes = |path: &str| {
            let inner = git.of_submodule(path);
            let then = git.line(&["rev-parse", &format!("{base}:{path}")]).ok().and_then(|it| inner.commit(&it));
            let then = then.map_or_else(|| inner.line(&["hash-object", "-t", "tree", "--stdin"]), Ok)?;
            Self::of(inner, then)
        };
        links.map(|(_, path)| path).filter(|path| git.root.join(path).join(".git").exists()).map(changes).collect()
    }

    /// Nothing for an untracked file, all of which is new.
    pub fn hunks(&self, file: &PathBuf) -> Result<Option<Vec<Hunk>>> {
        if let Some(inner) = self.submodules.iter().find(|inner| file.starts_with(&inner.git.root)) {
            return inner.hunks(file);
        }
        if self.files[..self.untracked].contains(file) {
            return Ok(None);
        }
        let plain = ["diff", "-U0", "--inter-hunk-context=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv"];
        let path = self.git.relative(file);
        let arguments = [&plain[..], &["--ignore-cr-at-eol", &self.base, "--", &path]].concat();
        Ok(Some(parse_hunks(&self.git.output(&arguments)?)))
    }
}

/// Where this branch left the revision, so that what others have added to it since does not count.
fn base(git: &Git, revision: &str) -> Result<String> {
    let commit = git.commit(revision);
    if let Some(base) = commit.as_ref().and_then(|commit| git.line(&["merge-base", commit, "HEAD"]).ok()) {
        return Ok(base);
    }
    if git.line(&["rev-parse", "--is-shallow-repository"])? == "true" {
        bail!(
            "This is a shallow clone, and its history does not reach '{revision}'. Run git fetch --unshallow \
             (in GitHub Actions, check out with fetch-depth: 0)."
        );
    }
    match commit {
        Some(_) => {
            bail!("'{revision}' shares no history with HEAD. Set flaky.since to an earlier commit of this branch.")
        }
        None if git.commit("HEAD").is_none() => bail!("This repository has no commit yet. Leave flaky.since out."),
        None => bail!(
            "git knows no revision '{revision}'. Set flaky.since to a commit, a branch or HEAD, or fetch it first."
        ),
    }
}

fn parse_hunks(diff: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for line in diff.lines() {
        if let Some(header) = HUNK.captures(line) {
            let number = |group| header.get(group).and_then(|digits| digits.as_str().parse::<u32>().ok()).unwrap_or(1);
            let (start, length) = (number(1), number(2));
            hunks.push(Hunk {
                lines: (start, start.saturating_add(length.checked_sub(1).unwrap_or(1))),
                cosmetic: true,
            });
        } else if let Some((hunk, text)) = hunks.last_mut().zip(line.strip_prefix(['+', '-']).map(str::trim)) {
            hunk.cosmetic &= text.is_empty() || text.starts_with("//");
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::testing::{commit, git, session, write};

    fn error(dir: &std::path::Path, revision: &str) -> String {
        Changes::since(&session(dir, &[]).request, revision).err().unwrap().to_string()
    }

    #[test]
    fn changes_in_a_submodule_are_seen_whether_committed_or_not() {
        let dir = tempfile::tempdir().unwrap();
        let (root, inner) = (dir.path(), dir.path().join("lib"));
        commit(&inner, &[("A.java", "1\n"), ("B.java", "1\n2\n"), ("Same.java", "")]);
        commit(root, &[(".gitignore", "target")]);
        commit(&inner, &[("A.java", "one\n")]);
        write(&inner, &[("B.java", "1\ntwo\n"), ("New.java", "")]);
        let session = session(root, &[]);

        let changes = Changes::since(&session.request, "HEAD").unwrap();

        assert_eq!(changes.files, ["New.java", "A.java", "B.java"].map(|name| inner.join(name)));
        assert_eq!(changes.hunks(&changes.files[2]).unwrap().unwrap(), [Hunk { lines: (2, 2), cosmetic: false }]);
    }

    #[test]
    fn edits_deletions_and_untracked_files_are_seen_from_a_module() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path();
        commit(root, &[(".gitignore", "target"), ("m/é A.java", "1\n2\n3\n4\n5\n"), ("gone", "x"), ("same", "x")]);
        write(root, &[("m/é A.java", "1\ntwo\n3\n5\n// end\n"), ("m/New.java", ""), ("same", "x")]);
        std::fs::remove_file(root.join("gone")).unwrap();
        let session = session(&root.join("m"), &[]);

        let changes = Changes::since(&session.request, "HEAD").unwrap();

        assert_eq!(changes.files, ["m/New.java", "gone", "m/é A.java"].map(|name| root.join(name)));
        assert_eq!(changes.hunks(&changes.files[0]).unwrap(), None);
        let hunks =
            [((2, 2), false), ((3, 4), false), ((5, 5), true)].map(|(lines, cosmetic)| Hunk { lines, cosmetic });
        assert_eq!(changes.hunks(&changes.files[2]).unwrap().unwrap(), hunks);
    }

    #[test]
    fn each_obstacle_is_named() {
        let dir = tempfile::tempdir().unwrap();
        let origin = dir.path().join("origin");
        assert!(error(&origin, "HEAD").starts_with("flaky.since needs a git repository, but git says"));
        commit(&origin, &[("a", "1")]);
        commit(&origin, &[("a", "2")]);
        assert!(error(&origin, "mian").starts_with("git knows no revision 'mian'"));
        assert!(error(&origin, "--output=x").starts_with("git knows no revision"));
        git(dir.path(), &["clone", "-q", "--depth=1", "--no-local", "origin", "shallow"]);
        assert!(error(&dir.path().join("shallow"), "HEAD~1").starts_with("This is a shallow clone"));
    }
}
