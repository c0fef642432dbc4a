//! Patch files, and the record from which the verified ones are applied.

mod diff;
mod header;
mod record;
mod revision;

use std::path::Path;

use anyhow::{Context, Result};
pub use record::PatchRecord;

use super::Candidate;
use super::copy::Difference;
use super::own_jvm::BuildEdit;
use crate::git;
use crate::report::{Repair, RepairStatus, Report};
use crate::session::Session;
use crate::whole_file;

pub const FOLDER: &str = "patches";

pub struct Patch {
    /// Indexes in the report of the causes that it cures.
    pub(super) causes: Vec<usize>,
    pub(super) differences: Vec<Difference>,
    pub(super) evidence: Evidence,
    /// In place of differences in the sources.
    build_edit: Option<BuildEdit>,
    summary: String,
    note: Option<String>,
    doubt: Option<String>,
    adds_a_wait: bool,
}

/// What was run on the patched copy.
pub struct Evidence {
    /// Orders that failed before.
    pub orders: usize,
    /// The size of the whole suite.
    pub suite: usize,
    /// The tests were run with a thread held, at a line that the patch has left.
    pub with_holds: bool,
}

impl Patch {
    pub(super) fn new(candidate: &Candidate, differences: Vec<Difference>, evidence: Evidence) -> Self {
        let Candidate { summary, note, doubt, .. } = candidate.clone();
        Self {
            causes: Vec::new(),
            differences,
            evidence,
            build_edit: None,
            summary,
            note,
            doubt,
            adds_a_wait: candidate.waiting.is_some(),
        }
    }

    pub(super) fn of_the_build(summary: String, doubt: String, edit: BuildEdit, causes: Vec<usize>) -> Self {
        let candidate = Candidate::new(summary, |_| Ok(())).suggested(doubt);
        let evidence = Evidence { orders: 0, suite: 0, with_holds: false };
        Self { causes, build_edit: Some(edit), ..Self::new(&candidate, Vec::new(), evidence) }
    }

    /// For a cause that it cures. The candidate for that may rely on this patch, and have a `doubt` of its own.
    pub(super) fn outcome(&self, doubt: Option<&String>) -> Repair {
        let reason = self.doubt.as_ref().or(doubt).cloned();
        let status = if reason.is_some() { RepairStatus::Suggested } else { RepairStatus::Verified };
        Repair { status, patch: None, summary: Some(self.summary.clone()), reason }
    }
}

/// Replaces the folder of patches, and points the report's causes at them.
pub fn write(session: &Session, report: &mut Report, patches: &[Patch]) -> Result<PatchRecord> {
    let folder = session.out.join(FOLDER);
    discard(&session.out)?;
    std::fs::create_dir_all(&folder).with_context(|| format!("Cannot write to {}", folder.display()))?;
    let root = git::repository(&session.request.module.root_dir);
    let digits = patches.len().to_string().len().max(2);
    for (patch, number) in patches.iter().zip(1..) {
        let sources = patch.differences.iter().map(|it| (&it.path, it.before.bytes(), it.after.bytes()));
        let build = patch.build_edit.iter().map(|it| (&it.path, it.before.clone().into(), it.after.clone().into()));
        let files: Vec<_> = sources.chain(build).collect();
        let first = files.first().and_then(|(path, ..)| path.file_stem());
        let name = format!("{number:0digits$}-{}.patch", first.unwrap_or_default().display());
        let mut bytes = session.masker.own(&header::of(patch, report)).into_bytes();
        for (path, before, after) in &files {
            let path = path.strip_prefix(root).unwrap_or(path);
            let is_secret = |line: &[u8]| session.masker.is_secret_source(&String::from_utf8_lossy(line));
            bytes.extend(diff::unified(path, before, after, is_secret));
        }
        whole_file::write(&folder.join(&name), &bytes)?;
        for cause in &patch.causes {
            report.causes[*cause].repair.iter_mut().for_each(|it| it.patch = Some(format!("{FOLDER}/{name}")));
        }
    }
    let verified = patches.iter().filter(|patch| patch.doubt.is_none()).flat_map(|patch| &patch.differences);
    PatchRecord::write(session, report, verified)
}

pub fn discard(out: &Path) -> Result<()> {
    let folder = out.join(FOLDER);
    let removed = if folder.exists() { std::fs::remove_dir_all(&folder) } else { Ok(()) };
    removed.with_context(|| format!("Cannot remove {}", folder.display()))
}
