//! Works out from the journal which files our own runs created.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flaky_probe::Entry;

#[derive(Default)]
pub struct Ownership {
    /// Whether each path was free when a JVM first touched it. A test may delete a file of the user's and write it
    /// again, and that does not make it ours.
    was_free: BTreeMap<PathBuf, bool>,
    ours: BTreeSet<PathBuf>,
}

impl Ownership {
    /// What `is_private` accepts is ours, and is cleared away by others.
    pub fn note(&mut self, entry: &Entry, is_private: impl Fn(&Path) -> bool) {
        match entry {
            Entry::Absent(path) | Entry::Changed(path) | Entry::Deleted(path) if is_private(path) => {}
            Entry::Absent(path) => self.first_seen(path, !self.is_in_their_moved_folder(path)),
            Entry::Changed(path) => self.first_seen(path, false),
            Entry::Created(path) if self.was_free.get(path) == Some(&true) => {
                self.ours.insert(path.clone());
            }
            Entry::Deleted(path) => {
                self.first_seen(path, false);
                self.ours.remove(path);
            }
            Entry::Moved { from, to } => self.moved(from, to, is_private(from), is_private(to)),
            Entry::Created(_) | Entry::TempDir(_) | Entry::ReadLog(_) => {}
        }
    }

    /// What exists now because of our runs.
    pub fn ours(&self) -> impl Iterator<Item = &Path> {
        self.ours.iter().map(PathBuf::as_path)
    }

    /// What was there before us, and has been written, moved or deleted.
    pub fn altered(&self) -> impl Iterator<Item = &Path> {
        self.was_free.iter().filter(|(_, free)| !**free).map(|(path, _)| path.as_path())
    }

    /// Once these are removed their paths are anybody's, so the next run must prove its claim anew.
    pub fn take_ours(&mut self) -> BTreeSet<PathBuf> {
        self.was_free.retain(|_, free| !*free);
        std::mem::take(&mut self.ours)
    }

    fn first_seen(&mut self, path: &Path, free: bool) {
        self.was_free.entry(path.to_owned()).or_insert(free);
    }

    fn is_in_their_moved_folder(&self, path: &Path) -> bool {
        path.ancestors().skip(1).any(|folder| self.was_free.get(folder) == Some(&false))
    }

    fn moved(&mut self, from: &Path, to: &Path, from_private: bool, to_private: bool) {
        let was_ours = from_private || self.ours.contains(from);
        if !from_private {
            self.first_seen(from, false);
        }
        let inside: Vec<_> = self.ours.iter().filter_map(|path| Some(to.join(path.strip_prefix(from).ok()?))).collect();
        self.ours.retain(|path| !path.starts_with(from) && !path.starts_with(to));
        if was_ours && !to_private && self.was_free.get(to) == Some(&true) {
            self.ours.extend(inside.iter().map(|path| path.components().collect()).chain([to.to_owned()]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create(path: &str) -> Vec<Entry> {
        vec![Entry::Absent(path.into()), Entry::Created(path.into())]
    }

    fn rename(from: &str, to: &str) -> Vec<Entry> {
        vec![Entry::Absent(to.into()), Entry::Moved { from: from.into(), to: to.into() }]
    }

    fn ours(steps: &[Vec<Entry>]) -> Vec<String> {
        let mut ownership = Ownership::default();
        steps.iter().flatten().for_each(|entry| ownership.note(entry, |path| path.starts_with("/tmp")));
        ownership.ours().map(|path| path.to_string_lossy().replace('\\', "/")).collect()
    }

    #[test]
    fn what_we_create_stays_ours_when_it_is_rewritten_or_moved() {
        assert_eq!(ours(&[create("/a"), vec![Entry::Changed("/a".into())]]), ["/a"]);
        assert_eq!(ours(&[create("/d"), create("/d/a"), rename("/d", "/e")]), ["/e", "/e/a"]);
        assert_eq!(ours(&[create("/tmp/draft"), rename("/tmp/draft", "/a")]), ["/a"]);
    }

    #[test]
    fn a_file_of_the_user_never_becomes_ours() {
        assert!(ours(&[vec![Entry::Deleted("/a".into())], create("/a")]).is_empty());
        assert!(ours(&[rename("/a", "/a.bak")]).is_empty());
        assert!(ours(&[rename("/a", "/a.bak"), create("/a"), rename("/a.bak", "/a")]).is_empty());
        assert!(ours(&[create("/b"), vec![Entry::Moved { from: "/a".into(), to: "/b".into() }]]).is_empty());
        assert!(ours(&[rename("/conf", "/old"), create("/conf"), create("/conf/a")]).is_empty());
    }

    #[test]
    fn a_creation_that_failed_proves_nothing() {
        assert!(ours(&[vec![Entry::Absent("/a".into())]]).is_empty());
    }
}
