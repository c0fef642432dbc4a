//! What the journal has said since the files were last put back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use flaky_probe::disk::{Entry, Mark, Original, Resource};

/// A file's times come from a clock that ticks more coarsely than ours.
const TICK: Duration = Duration::from_millis(20);
const BRIEF: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Journal {
    pub files: BTreeMap<PathBuf, History>,
    pub appended: BTreeSet<PathBuf>,
    /// For each JVM, what its classes used, with the number of the class.
    pub uses: BTreeMap<u16, Vec<(Resource, usize)>>,
    /// The JVMs' own.
    pub folders: BTreeSet<PathBuf>,
    pub spans: BTreeMap<String, Span>,
    /// A JVM has put back what was missing when the engine was killed.
    pub was_orphaned: bool,
}

pub struct History {
    /// From the first JVM to report it. Any other may have seen the work of that one.
    pub original: Original,
    pub found_after_a_span: bool,
    pub finders: usize,
    pub changes: usize,
    pub in_place: bool,
    /// All of them, since JVMs that overlap report in any order.
    pub left: Vec<Mark>,
    pub interposed: Vec<Original>,
}

/// A time in which a child process or a native library was at work.
pub struct Span {
    pub by_child: bool,
    pub from: SystemTime,
    pub until: Option<SystemTime>,
}

impl Span {
    /// Whether it is a child's, and too brief for a person's edit to be likely in it.
    pub fn is_brief_child(&self) -> bool {
        self.by_child && self.until.is_some_and(|until| until <= self.from + BRIEF)
    }
}

impl Journal {
    pub fn note(&mut self, entry: Entry) {
        match entry {
            Entry::Folder(folder) => drop(self.folders.insert(folder)),
            Entry::Found(path, original) => {
                let history = History { found_after_a_span: !self.spans.is_empty(), ..History::of(original) };
                self.files.entry(path).or_insert(history).finders += 1;
            }
            Entry::Changing { path, in_place } => drop(self.files.entry(path).and_modify(|history| {
                history.changes += 1;
                history.in_place |= in_place;
            })),
            Entry::Left(path, mark) => drop(self.files.entry(path).and_modify(|history| history.left.push(mark))),
            Entry::Interposed(path, version) => {
                self.files.entry(path).and_modify(|history| history.interposed.push(version));
            }
            Entry::Appended(path) => drop(self.appended.insert(path)),
            Entry::Unseen { id, by_child, from } => {
                self.spans.insert(id, Span { by_child, from: from - TICK, until: None });
            }
            Entry::UnseenEnded { id, at } => drop(self.spans.entry(id).and_modify(|span| span.until = Some(at))),
            Entry::Read(_) | Entry::Used(_) | Entry::ListingBegan | Entry::ListedQuickly => {}
            Entry::ByClass { resource, jvm, class } => {
                self.uses.entry(jvm).or_default().push((resource, class));
            }
            Entry::Orphaned => self.was_orphaned = true,
        }
    }

    pub fn first_child(&self) -> Option<SystemTime> {
        self.spans.values().filter(|span| span.by_child).map(|span| span.from).min()
    }
}

impl History {
    pub fn of(original: Original) -> Self {
        let (left, interposed) = (Vec::new(), Vec::new());
        Self { original, found_after_a_span: false, finders: 0, changes: 0, in_place: false, left, interposed }
    }

    /// A JVM ended with the file open, or in the middle of a change.
    pub fn is_unfinished(&self) -> bool {
        self.changes > self.left.len()
    }
}
