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
            summary,
            note,
            doubt,
            adds_a_wait: candidate.waiting.is_some(),
        }
    }

    /// For a cause that `candidate` cures. That may rely on this patch, and be in more doubt than it.
    pub(super) fn outcome(&self, candidate: &Candidate) -> Repair {
        let reason = self.doubt.clone().or_else(|| candidate.doubt.clone());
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
        let first = patch.differences.first().and_then(|difference| difference.path.file_stem());
        let name = format!("{number:0digits$}-{}.patch", first.unwrap_or_default().display());
        let mut bytes = session.masker.own(&header::of(patch, report)).into_bytes();
        for Difference { path, before, after } in &patch.differences {
            let path = path.strip_prefix(root).unwrap_or(path);
            let is_secret = |line: &[u8]| session.masker.is_secret_source(&String::from_utf8_lossy(line));
            bytes.extend(diff::unified(path, &before.bytes(), &after.bytes(), is_secret));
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
