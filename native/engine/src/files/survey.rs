//! Compares the files with the journal and the listing, and works out who made each change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flaky_probe::disk::listing::{self, Listing};
use flaky_probe::disk::{Mark, Original, Places, State, Zone};

use super::decision::{Case, Difference, Writer};
use super::journal::{History, Journal, Span};

pub struct Survey<'a> {
    pub journal: &'a Journal,
    pub places: &'a Places,
    /// No JVM of the journal ran later.
    pub end: SystemTime,
}

impl Survey<'_> {
    /// Each path that a JVM has touched, or that has changed while something unseen was at work.
    pub fn cases(&self, store: &Path) -> BTreeMap<PathBuf, Case> {
        let listed = if self.journal.spans.is_empty() { None } else { listing::read(store) };
        let journalled = self.journal.files.iter();
        let mut cases: BTreeMap<_, _> =
            journalled.map(|(path, history)| (path.clone(), self.journalled(path, history, listed.as_ref()))).collect();
        let Some(listed) = listed else { return cases };
        let now = listing::scan(self.places);
        for path in listed.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            let original = listed.get(path).unwrap_or(&Original::ABSENT);
            if !cases.contains_key(path) && now.get(path) != Some(&original.state) {
                cases.insert(path.clone(), self.case(path, &History::of(original.clone()), original.clone()));
            }
        }
        cases
    }

    fn journalled(&self, path: &Path, history: &History, listed: Option<&Listing>) -> Case {
        let found = &history.original;
        // A child may have been at the file before the JVM first touched it.
        let written_unseen = found.state.file().is_some_and(|facts| self.span_at(facts.modified).is_some());
        let earlier = listed.filter(|_| history.found_after_a_span).and_then(|listed| match listed.get(path) {
            Some(earlier) => (written_unseen || self.journal.first_child().is_some()).then_some(earlier),
            None => (written_unseen && self.places.zone(path) == Zone::Build).then_some(&Original::ABSENT),
        });
        let earlier = earlier.filter(|earlier| earlier.state != found.state);
        let mut case = self.case(path, history, earlier.unwrap_or(found).clone());
        case.overwritten.extend(earlier.and(Some(found.clone())));
        // With two JVMs or a child at work, what came between is most likely theirs.
        if history.finders == 1 && self.journal.spans.is_empty() {
            case.overwritten.extend(history.interposed.iter().cloned());
        }
        case
    }

    fn case(&self, path: &Path, history: &History, original: Original) -> Case {
        let now = Mark::of(path);
        Case {
            zone: self.places.zone(path),
            difference: difference(&original, path, &now.state),
            writer: self.writer(path, history, &now),
            journalled: history.finders > 0,
            changed_by_a_jvm: history.changes > 0,
            ever_existed: original.state != State::Absent
                || history.left.iter().any(|left| left.state != State::Absent),
            in_place: history.in_place,
            by_a_brief_child: changed_at(path).is_some_and(|time| {
                self.journal.spans.values().any(|span| span.is_brief_child() && self.covers(span, time))
            }),
            original,
            now: now.state,
            overwritten: Vec::new(),
        }
    }

    fn writer(&self, path: &Path, history: &History, now: &Mark) -> Writer {
        if history.left.iter().any(|left| left.holds_for(now)) {
            return Writer::Jvm;
        }
        if self.journal.was_orphaned && history.finders > 0 && history.changes == 0 && now.state == State::Absent {
            return Writer::Other;
        }
        // What is gone has no time, and a folder's is that of the last change in it. Both only set a limit.
        let changed = path.ancestors().find_map(changed_at).unwrap_or(self.end);
        let is_exact = !matches!(now.state, State::Absent | State::Folder(_));
        // A mapped file is written after it is closed.
        let may_be_mapped = history.in_place && history.original.state == State::Absent;
        let is_likely = history.is_unfinished() || may_be_mapped || history.left.iter().any(|left| left.resembles(now));
        let came_in_a_folder = !history.found_after_a_span
            && history.original.state == State::Absent
            && self.journal.first_child().is_some()
            && self.journal.spans.values().all(|span| changed < span.from);
        let spans = self.journal.spans.values();
        // After a kill, what is gone may have been deleted by the user any time since.
        let may_be_earlier = !is_exact && (history.finders > 0 || changed <= self.end);
        let by_child = spans.filter(|span| self.covers(span, changed) || may_be_earlier && span.from <= changed);
        match by_child.map(|span| span.by_child).max() {
            _ if is_likely && (changed <= self.end || !is_exact) => Writer::LikelyJvm,
            Some(true) => Writer::MaybeChild,
            Some(false) => Writer::MaybeLibrary,
            None if came_in_a_folder => Writer::MaybeChild,
            None => Writer::Other,
        }
    }

    /// Whether a child process was at work then.
    pub fn by_a_child(&self, time: SystemTime) -> bool {
        self.journal.spans.values().any(|span| span.by_child && self.covers(span, time))
    }

    fn span_at(&self, time: SystemTime) -> Option<&Span> {
        self.journal.spans.values().find(|span| self.covers(span, time))
    }

    fn covers(&self, span: &Span, time: SystemTime) -> bool {
        (span.from..=span.until.unwrap_or(self.end)).contains(&time)
    }
}

/// On Unix, moving a file counts, and setting its time does not hide a change.
fn changed_at(path: &Path) -> Option<SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let since_epoch = std::time::Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32);
        Some(SystemTime::UNIX_EPOCH + since_epoch)
    }
    #[cfg(not(unix))]
    Some(metadata.modified().ok()?.max(metadata.created().ok()?))
}

fn difference(original: &Original, path: &Path, now: &State) -> Difference {
    match (&original.state, now, &original.copy) {
        (State::File(then), State::File(now), Some(copy)) if begins_with(path, copy).unwrap_or(false) => {
            if then.bytes == now.bytes { Difference::None } else { Difference::Grown }
        }
        (State::File(_), _, Some(_)) => Difference::Other,
        (State::Folder(_), State::Folder(_), _) => Difference::None,
        (then, now, _) if then == now => Difference::None,
        _ => Difference::Other,
    }
}

pub fn begins_with(file: &Path, start: &Path) -> io::Result<bool> {
    let (mut file, mut start) = (BufReader::new(File::open(file)?), BufReader::new(File::open(start)?));
    loop {
        let (has, wanted) = (file.fill_buf()?, start.fill_buf()?);
        let length = has.len().min(wanted.len());
        if length == 0 || has[..length] != wanted[..length] {
            return Ok(wanted.is_empty());
        }
        file.consume(length);
        start.consume(length);
    }
}
