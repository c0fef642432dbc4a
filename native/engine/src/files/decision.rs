//! Decides what to do about one changed path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flaky_probe::disk::{Original, State, Zone, is_log};

/// People edit these, and neither tests' child processes nor their libraries are likely to.
const SOURCES: [&str; 8] = ["java", "kt", "kts", "groovy", "scala", "gradle", "xml", "md"];

pub struct Case {
    pub zone: Zone,
    pub original: Original,
    pub now: State,
    pub difference: Difference,
    pub writer: Writer,
    /// A JVM has touched it, or named it to a child. Otherwise it was found by looking.
    pub journalled: bool,
    pub changed_by_a_jvm: bool,
    pub ever_existed: bool,
    pub in_place: bool,
    /// It changed in the short life of a child process.
    pub by_a_brief_child: bool,
    /// Versions by someone else that a test has written over.
    pub overwritten: Vec<Original>,
}

/// In content, whatever the time and the permissions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    None,
    /// The original is still its beginning.
    Grown,
    Other,
}

/// Who made the path what it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Jvm,
    /// A JVM still had it open, so there is no telling whether someone else wrote to it too.
    LikelyJvm,
    /// It changed while one of these was at work.
    MaybeChild,
    MaybeLibrary,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Nothing,
    ResetAttributes,
    Undo,
    /// What is there may be someone else's, so it is kept aside first.
    KeepAndUndo,
    /// It stays changed, though no byte of the user's is lost or none can be brought back.
    Leave,
    /// It stays changed, and the original is kept aside.
    KeepOriginal,
}

/// What is remembered from run to run.
#[derive(Default)]
pub struct Remembered {
    pub logs_read: BTreeSet<PathBuf>,
    /// Outside the project, the files whose changes last: one that began empty, or a database's.
    lasting: BTreeSet<PathBuf>,
    /// A database's files only make sense together.
    databases: BTreeSet<PathBuf>,
}

impl Remembered {
    pub fn is_unread_log(&self, path: &Path) -> bool {
        is_log(path) && !self.logs_read.contains(path)
    }

    pub fn learn(&mut self, cases: &BTreeMap<PathBuf, Case>, root_dir: &Path) {
        for (path, case) in cases.iter().filter(|(_, case)| case.zone == Zone::Outside) {
            let Some(then) = case.original.state.file().filter(|_| case.now.file().is_some()) else { continue };
            if case.difference != Difference::None && (then.bytes == 0 || case.in_place) {
                self.lasting.insert(path.clone());
                let folder =
                    path.parent().filter(|folder| then.bytes > 0 && !is_log(path) && !root_dir.starts_with(folder));
                self.databases.extend(folder.map(Path::to_owned));
            }
        }
    }

    pub fn decide(&self, path: &Path, case: &Case) -> Step {
        let is_ours = matches!(case.writer, Writer::Jvm | Writer::LikelyJvm);
        let had_bytes = case.original.state.file().is_some_and(|facts| facts.bytes > 0);
        let leave = if had_bytes && case.difference == Difference::Other { Step::KeepOriginal } else { Step::Leave };
        let is_source = path.extension().is_some_and(|extension| SOURCES.iter().any(|source| extension == *source));
        let is_in_a_database = path.parent().is_some_and(|folder| self.databases.contains(folder));
        let is_gone = case.now == State::Absent;
        match (case.zone, case.writer) {
            _ if case.difference == Difference::None => {
                let by_child = case.writer == Writer::MaybeChild && case.zone == Zone::Build;
                if is_ours || by_child { Step::ResetAttributes } else { Step::Nothing }
            }
            (Zone::Project | Zone::Outside, Writer::Other) if case.changed_by_a_jvm && leave == Step::KeepOriginal => {
                leave
            }
            (_, Writer::Other) => Step::Nothing,
            _ if !can_be_made(&case.original) => Step::Leave,
            // It may be that of the very build which runs us.
            _ if !case.changed_by_a_jvm && is_log(path) && leave == Step::Leave => Step::Nothing,
            (Zone::Outside, _) if is_in_a_database || self.lasting.contains(path) && !is_gone => leave,
            (Zone::Outside, _) if case.difference == Difference::Grown => Step::Leave,
            (Zone::Outside, Writer::MaybeChild | Writer::MaybeLibrary) if had_bytes && !is_gone => leave,
            (Zone::Project, Writer::MaybeLibrary) if !case.journalled && is_source => Step::Nothing,
            (Zone::Project, _) if !case.journalled && case.original.state == State::Absent => Step::Nothing,
            (Zone::Project, Writer::MaybeChild) if !case.journalled && is_gone && !is_source => Step::Undo,
            (Zone::Project, _) if !case.journalled && case.by_a_brief_child && !is_source => Step::KeepAndUndo,
            (Zone::Project, _) if !case.journalled => leave,
            (_, Writer::Jvm) => Step::Undo,
            (_, Writer::LikelyJvm) if !had_bytes || case.zone == Zone::Build || self.is_unread_log(path) => Step::Undo,
            _ if case.now.file().is_some() => Step::KeepAndUndo,
            _ => Step::Undo,
        }
    }
}

fn can_be_made(original: &Original) -> bool {
    original.state != State::Special && (original.state.file().is_none() || original.copy.is_some())
}
