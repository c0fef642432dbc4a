//! The change to each file, as it was verified. Applying from this record changes all files or none.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::revision::Revision;
use crate::repair::copy::Difference;
use crate::report::{self, Report};
use crate::session::Session;
use crate::whole_file;

const FILE: &str = "verified.json";
/// Exists while the sources are being changed, so that the next run can tell if this one was killed.
const MARKER: &str = "applying";

#[derive(Default, Serialize, Deserialize)]
pub struct PatchRecord {
    /// A hash of what was repaired, on what, and with which result.
    #[serde(default, rename = "occasion")]
    made_for: String,
    /// By path from the module's folder, so that the record holds when the project is moved or copied.
    files: BTreeMap<PathBuf, Revision>,
}

impl PatchRecord {
    pub(super) fn write<'a>(
        session: &Session,
        report: &Report,
        differences: impl Iterator<Item = &'a Difference>,
    ) -> Result<Self> {
        let mut files = BTreeMap::new();
        for Difference { path, before, after } in differences {
            let path = path.strip_prefix(&session.request.module.base_dir).unwrap_or(path).to_owned();
            files.entry(path).or_insert((before, after)).1 = after;
        }
        let files = files.into_iter().map(|(path, (old, new))| (path, Revision::new(&old.bytes(), &new.bytes())));
        let record = Self { made_for: made_for(session, report)?, files: files.collect() };
        whole_file::write(&session.out.join(FILE), &serde_json::to_vec(&record)?)?;
        Ok(record)
    }

    /// Without a readable record, the repair is simply made again.
    pub fn load(out: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(out.join(FILE)).ok()?).ok()
    }

    /// Whether it was made for this report and these options, with all that the tests run on as it is now.
    pub fn answers(&self, session: &Session, report: &Report) -> Result<bool> {
        Ok(self.made_for == made_for(session, report)?)
    }

    pub fn was_interrupted(out: &Path) -> bool {
        out.join(MARKER).exists()
    }

    pub fn forget_interruption(out: &Path) {
        let _ = fs::remove_file(out.join(MARKER));
    }

    /// Whether every file is still as it was when the patches were made.
    pub fn fits(&self, base_dir: &Path) -> bool {
        self.located(base_dir).all(|(path, revision)| fs::read(path).is_ok_and(|it| revision.applied_to(&it).is_some()))
    }

    /// Returns the files that it changed. One that already has its patches is left alone.
    pub fn apply(&self, session: &Session) -> Result<Vec<PathBuf>> {
        let mut pending = Vec::new();
        for (path, revision) in self.located(&session.request.module.base_dir) {
            match fs::read(&path).map(|bytes| (revision.applied_to(&bytes), bytes)) {
                Ok((_, bytes)) if revision.is_made_in(&bytes) => {}
                Ok((Some(after), before)) => pending.push((path, before, after)),
                _ => bail!(
                    "{} has changed since its patch was verified, so nothing was applied. To verify it anew, run {}",
                    session.shown(&path),
                    session.command("repair", &[])
                ),
            }
        }
        whole_file::write(&session.out.join(MARKER), &[])?;
        for (done, (path, _, after)) in pending.iter().enumerate() {
            if let Err(error) = whole_file::replace(path, after) {
                pending[..done].iter().try_for_each(|(path, before, _)| whole_file::replace(path, before))?;
                Self::forget_interruption(&session.out);
                let shown = session.shown(path);
                return Err(error).context(format!(
                    "Cannot write {shown}, so nothing was applied. Make it writable and run this again"
                ));
            }
        }
        Self::forget_interruption(&session.out);
        Ok(pending.into_iter().map(|(path, ..)| path).collect())
    }

    fn located<'a>(&'a self, base_dir: &'a Path) -> impl Iterator<Item = (PathBuf, &'a Revision)> {
        self.files.iter().map(|(path, revision)| (base_dir.join(path), revision))
    }
}

/// A new search of the same classes has the same inputs, but its causes have no repairs.
fn made_for(session: &Session, report: &Report) -> Result<String> {
    let repairs = report.causes.iter().filter_map(|cause| Some((&cause.key, &cause.repair.as_ref()?.patch)));
    let all = (
        &report.inputs,
        report::surroundings(&session.request, &session.masker, &report.data_files)?,
        session.scope(),
        repairs.sorted().collect_vec(),
    );
    Ok(blake3::hash(&serde_json::to_vec(&all)?).to_hex().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Cause, Repair, RepairStatus};

    fn two_files() -> (tempfile::TempDir, Session, PatchRecord) {
        let dir = tempfile::tempdir().unwrap();
        let mut record = PatchRecord::default();
        for name in ["A.java", "B.java"] {
            fs::write(dir.path().join(name), "old").unwrap();
            record.files.insert(name.into(), Revision::new(b"old", b"new"));
        }
        let (session, _) = Session::for_test(dir.path(), &[]);
        (dir, session, record)
    }

    fn contents(dir: &tempfile::TempDir) -> [String; 2] {
        ["A.java", "B.java"].map(|name| fs::read_to_string(dir.path().join(name)).unwrap())
    }

    #[test]
    fn it_answers_only_for_the_repairs_and_the_scope_that_it_was_made_with() {
        let dir = tempfile::tempdir().unwrap();
        let narrowed = || Session::for_test(dir.path(), &[("tests", "CartTest")]).0;
        let repair = Repair { status: RepairStatus::Verified, patch: Some("01".into()), summary: None, reason: None };
        let with = |repair| Report { causes: vec![Cause { repair, ..Cause::default() }], ..Report::default() };
        let repaired = with(Some(repair));
        let record = PatchRecord::write(&narrowed(), &repaired, std::iter::empty()).unwrap();
        assert!(record.answers(&narrowed(), &repaired).unwrap());
        assert!(!record.answers(&narrowed(), &with(None)).unwrap());
        assert!(!record.answers(&Session::for_test(dir.path(), &[]).0, &repaired).unwrap());
    }

    #[test]
    fn the_second_time_changes_nothing() {
        let (dir, session, record) = two_files();
        assert_eq!(record.apply(&session).unwrap().len(), 2);
        assert_eq!(record.apply(&session).unwrap().len(), 0);
        assert_eq!(contents(&dir), ["new", "new"]);
        assert!(!PatchRecord::was_interrupted(&session.out));
    }

    #[test]
    fn an_edited_file_stops_all_of_them() {
        let (dir, session, record) = two_files();
        fs::write(dir.path().join("B.java"), "mine").unwrap();
        assert!(record.apply(&session).unwrap_err().to_string().starts_with("B.java has changed since"));
        assert_eq!(contents(&dir), ["old", "mine"]);
    }

    #[test]
    fn a_file_that_cannot_be_written_undoes_the_others() {
        let (dir, session, record) = two_files();
        fs::create_dir(dir.path().join("B.flaky-part")).unwrap();
        assert!(record.apply(&session).unwrap_err().to_string().starts_with("Cannot write B.java"));
        assert_eq!(contents(&dir), ["old", "old"]);
    }

    #[test]
    fn what_a_kill_left_half_done_is_finished() {
        let (dir, session, record) = two_files();
        fs::write(dir.path().join("A.java"), "new").unwrap();
        fs::write(dir.path().join("B.flaky-part"), "ne").unwrap();
        assert_eq!(record.apply(&session).unwrap(), [dir.path().join("B.java")]);
        assert_eq!(contents(&dir), ["new", "new"]);
        assert!(!dir.path().join("B.flaky-part").exists());
    }
}
