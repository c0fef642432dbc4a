//! Tells the writes that could disturb another JVM from those that cannot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flaky_probe::disk::{State, Zone, is_random};

use super::decision::{Case, Difference, Remembered, Step, Writer};

/// The files that JVMs running side by side would share. Logs that nobody reads and made-up names do not count.
pub fn shared_files<'a>(
    cases: &'a BTreeMap<PathBuf, Case>,
    appended: &'a BTreeSet<PathBuf>,
    remembered: &Remembered,
    root_dir: &Path,
) -> Vec<&'a Path> {
    let written = cases.iter().filter(|(path, case)| counts(case, remembered.decide(path, case)));
    let written: BTreeSet<_> = written.map(|(path, _)| path).chain(appended).map(PathBuf::as_path).collect();
    // A folder that was made to hold something is judged by what it holds.
    let folders: BTreeSet<_> = cases.keys().chain(appended).flat_map(|path| path.ancestors().skip(1)).collect();
    written
        .into_iter()
        .filter(|path| !folders.contains(path) && !remembered.is_unread_log(path) && !is_made_up(path, root_dir))
        .collect()
}

/// Whether a JVM that started now would find more than logs that nobody reads.
pub fn has_leftovers(cases: &BTreeMap<PathBuf, Case>, remembered: &Remembered) -> bool {
    let folders: BTreeSet<_> = cases.keys().flat_map(|path| path.ancestors().skip(1)).collect();
    let mut others =
        cases.iter().filter(|(path, _)| !folders.contains(path.as_path()) && !remembered.is_unread_log(path));
    others.any(|(path, case)| match case.difference {
        Difference::None => case.now != State::Absent && case.now != case.original.state,
        _ => case.changed_by_a_jvm || remembered.decide(path, case) != Step::Nothing,
    })
}

pub fn is_made_up(path: &Path, root_dir: &Path) -> bool {
    let parts = path.iter().zip(root_dir.iter().map(Some).chain(std::iter::repeat(None)));
    parts.skip_while(|(part, shared)| Some(*part) == *shared).any(|(part, _)| is_random(&part.to_string_lossy()))
}

fn counts(case: &Case, step: Step) -> bool {
    let is_new = case.original.state == State::Absent;
    match case.difference {
        // A clash over a file in the build directory that is removed again is unlikely, and shows as a failure that
        // vanishes.
        Difference::None if is_new => case.ever_existed && case.zone != Zone::Build,
        Difference::None => case.changed_by_a_jvm && !case.now.is_folder(),
        _ => case.changed_by_a_jvm || step != Step::Nothing || is_new && case.writer != Writer::Other,
    }
}
