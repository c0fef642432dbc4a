//! Reads and writes a report.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use flaky_core::state::Form;
use serde::Deserialize;

use super::{Report, SCHEMA};
use crate::whole_file;

pub const FILE: &str = "report.json";

/// In the output folder `out`.
pub fn path(out: &Path) -> PathBuf {
    out.join(FILE)
}

/// `masked` is written as it is.
pub fn save(out: &Path, masked: &Report) -> Result<()> {
    whole_file::write(&path(out), (serde_json::to_string_pretty(masked)? + "\n").as_bytes())
}

/// The report at `path`, or nothing if there is no such file.
pub fn load(path: &Path) -> Result<Option<Report>> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("Cannot read {}", path.display()))?,
    };
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let damaged = || format!("{} is damaged. Run detect to write it anew", path.display());
    let version: Version = serde_json::from_str(&text).with_context(damaged)?;
    if version.schema > SCHEMA {
        bail!("{} comes from a newer flaky (format {}). Upgrade the plugin.", path.display(), version.schema);
    }
    let mut report: Report = serde_json::from_str(&text).with_context(damaged)?;
    let of_findings =
        report.tests.iter().flat_map(|finding| finding.passing_run.into_iter().chain([finding.failing_run]));
    let mut runs = of_findings.chain(report.causes.iter().flat_map(|cause| cause.failing_runs.clone()));
    if runs.any(|run| run >= report.orders.len()) {
        bail!("{}: it refers to an order that it does not hold", damaged());
    }
    add_forms(&mut report);
    Ok(Some(report))
}

/// A report may have only the texts of its values.
fn add_forms(report: &mut Report) {
    let of_causes = report.causes.iter_mut().flat_map(|cause| &mut cause.state_details);
    let details = of_causes.chain(report.risks.iter_mut().map(|risk| &mut risk.state));
    for detail in details.filter(|detail| detail.after_form.is_none()) {
        detail.before_form = detail.before.as_deref().map(Form::read);
        detail.after_form = Some(Form::read(&detail.after));
    }
}
