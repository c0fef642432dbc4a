//! Puts the files back. Whatever may be lost by that is kept aside before anything is changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use flaky_probe::disk::{COPIES, Facts, State, Zone, copy, is_random, undo};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::aside::{Aside, Reason};
use super::decision::{Case, Difference, Step, Writer};
use super::records::Records;
use super::survey::{Survey, begins_with};

type Cases = BTreeMap<PathBuf, Case>;

/// `killed_at` is for the records of an engine that was killed. Returns the files that stay changed.
pub fn restore(records: &mut Records, aside: &mut Aside, killed_at: Option<SystemTime>) -> Result<Vec<PathBuf>> {
    let survey =
        &Survey { journal: &records.journal, places: aside.places, end: killed_at.unwrap_or_else(SystemTime::now) };
    let (store, remembered) = (&records.store.folder, &mut records.remembered);
    if !survey.journal.spans.is_empty() {
        records.uncertain.begin_round();
    }
    let mut cases = survey.cases(store);
    for stray in strays(survey, &cases) {
        place(&stray, survey, &mut cases, store, aside)?;
    }
    remembered.learn(&cases, &survey.places.root_dir);
    let plan = cases.iter().map(|(path, case)| (path.as_path(), case, remembered.decide(path, case))).collect_vec();
    for (path, case, step) in &plan {
        for version in case.overwritten.iter().filter_map(|version| version.copy.as_ref()) {
            aside.keep(path, version, Reason::Displaced, true)?;
        }
        match (step, &case.original.copy) {
            (Step::KeepAndUndo, _) if !is_a_kept_file(path, &cases) => {
                let is_routine = case.zone == Zone::Build || case.changed_by_a_jvm;
                let kept = aside.keep(path, path, Reason::Displaced, is_routine)?;
                if case.zone == Zone::Build && !case.journalled {
                    records.uncertain.note(path, kept, &case.original.state);
                }
            }
            (Step::KeepOriginal, Some(kept)) => {
                aside.keep(path, kept, Reason::Original, case.writer != Writer::Other)?;
            }
            _ => {}
        }
    }
    carry_out(&plan)?;

    let matters = |path: &Path| {
        !remembered.is_unread_log(path) && !is_random(&path.file_name().unwrap_or_default().to_string_lossy())
    };
    let lasting = plan.iter().filter(|(_, case, step)| *step == Step::Leave && case.original.state != State::Absent);
    let lasting = lasting.map(|(path, ..)| *path).chain(survey.journal.appended.iter().map(PathBuf::as_path));
    lasting.filter(|path| matters(path)).for_each(|path| aside.tell_lasting(path));
    let put_back = plan
        .iter()
        .filter(|(_, case, step)| is_undone(*step) && case.zone != Zone::Build && case.original.state != State::Absent);
    aside.tell_put_back(put_back.map(|(path, ..)| *path), killed_at.is_some());
    for folder in survey.journal.folders.iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(folder).unwrap_or_else(|error| tracing::info!("left {}: {error}", folder.display()));
    }
    let left_changed = plan.iter().filter(|(.., step)| matches!(step, Step::Leave | Step::KeepOriginal));
    Ok(left_changed.map(|(path, ..)| path.to_path_buf()).collect())
}

fn is_undone(step: Step) -> bool {
    matches!(step, Step::Undo | Step::KeepAndUndo)
}

/// Goes on after a failure, so that one file in use holds up no other.
fn carry_out(plan: &[(&Path, &Case, Step)]) -> Result<()> {
    let handled = plan.iter().filter(|(.., step)| is_undone(*step) || *step == Step::ResetAttributes).collect_vec();
    let undone = handled.iter().filter(|(.., step)| is_undone(*step)).collect_vec();
    for (path, ..) in &handled {
        if let State::Folder(access) = State::of(path) {
            // If this was needed and fails, so does a later step.
            let _ = access.writable().give_to(path);
        }
    }
    let mut results = Vec::new();
    // Backwards, so that a folder comes after what it holds.
    for (path, case, _) in undone.iter().rev() {
        let is_only_litter = case.original.state == State::Absent && (case.zone != Zone::Build || case.now.is_folder());
        match undo::clear(path, &case.original) {
            Err(error) if is_only_litter => tracing::info!("left {}: {error}", path.display()),
            result => results.push((path, case, result)),
        }
    }
    results.extend(undone.iter().map(|(path, case, _)| (path, case, undo::make(path, &case.original))));
    for (path, case, _) in handled.iter().rev() {
        undo::finish(path, &case.original).unwrap_or_else(|error| tracing::warn!("{}: {error}", path.display()));
    }
    results.into_iter().try_for_each(|(path, case, result)| {
        let kept = case.original.copy.as_ref().map(|kept| format!(" from {}", kept.display())).unwrap_or_default();
        result.with_context(|| {
            format!("Cannot put {} back{kept}. End any process that uses it, and run the goal again", path.display())
        })
    })
}

/// What a child process may have brought to the folders that we clear.
fn strays(survey: &Survey, cases: &Cases) -> Vec<PathBuf> {
    if survey.journal.first_child().is_none() {
        return Vec::new();
    }
    let temporary = survey.journal.folders.iter().flat_map(|folder| WalkDir::new(folder).min_depth(2));
    let built = cases.iter().filter(|(_, case)| {
        case.zone == Zone::Build && case.writer == Writer::MaybeChild && case.difference != Difference::None
    });
    temporary.flatten().map(DirEntry::into_path).chain(built.map(|(path, _)| path.clone())).collect()
}

/// Lets a stray stand in for a file that was too large to copy, or keeps it if it may be the only copy of something.
fn place(stray: &Path, survey: &Survey, cases: &mut Cases, store: &Path, aside: &mut Aside) -> Result<()> {
    let Some(facts) = State::of(stray).file().filter(|facts| facts.bytes > 0) else { return Ok(()) };
    let was_moved = |then: Facts| then.modified == facts.modified && then.bytes == facts.bytes;
    // That proves whose doing it is that the file is gone.
    for case in cases.values_mut().filter(|case| case.now == State::Absent && !case.changed_by_a_jvm) {
        if case.original.state.file().is_some_and(was_moved) {
            (case.writer, case.journalled) = (Writer::MaybeChild, true);
        }
    }
    let is_lost = |case: &&mut Case| {
        let has_its_size = case.original.state.file().is_some_and(|then| then.bytes == facts.bytes);
        has_its_size && case.original.copy.is_none() && case.difference != Difference::None
    };
    let mut lost = cases.values_mut().filter(is_lost).peekable();
    // Moving a file keeps its time.
    let may_be_the_users =
        lost.peek().is_some() || survey.journal.first_child().is_some_and(|from| facts.modified < from);
    let is_temporary = survey.journal.folders.iter().any(|folder| stray.starts_with(folder));
    if let Some(case) = lost.find(|case| case.now == State::Absent && case.original.state.file().is_some_and(was_moved))
    {
        let kept = store.join(COPIES).join(format!("stray-{:x}", rand::random::<u64>()));
        let linked = fs::hard_link(stray, &kept).or_else(|_| copy(stray, &kept, facts));
        linked.with_context(|| format!("Cannot keep a copy of {}", stray.display()))?;
        case.original.copy = Some(kept);
    } else if may_be_the_users && !is_a_kept_file(stray, cases) {
        aside.keep(stray.file_name().unwrap_or_default().as_ref(), stray, Reason::Stray, false)?;
    } else if is_temporary && survey.by_a_child(facts.modified) && !is_a_kept_file(stray, cases) {
        aside.keep(stray.file_name().unwrap_or_default().as_ref(), stray, Reason::Leftover, true)?;
    }
    Ok(())
}

/// Whether it has the content of an original, which is put back or kept anyway.
fn is_a_kept_file(path: &Path, cases: &Cases) -> bool {
    let bytes = State::of(path).file().map(|facts| facts.bytes);
    let as_large = cases.values().filter(|case| case.original.state.file().map(|then| then.bytes) == bytes);
    as_large.filter_map(|case| case.original.copy.as_ref()).any(|kept| begins_with(path, kept).unwrap_or(false))
}
