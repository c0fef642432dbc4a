//! Reads and writes a report.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::{Report, SCHEMA};
use crate::pages;
use crate::session::Session;

pub const FILE: &str = "report.json";

pub fn path(session: &Session) -> PathBuf {
    session.out.join(FILE)
}

pub fn save(session: &Session, report: &Report) -> Result<()> {
    let mut json = serde_json::to_vec_pretty(report)?;
    json.push(b'\n');
    write_whole(&path(session), &json)?;
    crate::gate::export(session, report)?;
    let patch = |file: &str| Some(String::from_utf8_lossy(&std::fs::read(session.out.join(file)).ok()?).into_owned());
    let links = pages::Links { patch: &patch, command: &|goal, options| session.command(goal, options) };
    write_whole(&session.out.join(pages::REPORT), pages::report(report, &links)?.as_bytes())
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
    let report: Report = serde_json::from_str(&text).with_context(damaged)?;
    let of_findings =
        report.tests.iter().flat_map(|finding| finding.passing_run.into_iter().chain([finding.failing_run]));
    let mut runs = of_findings.chain(report.causes.iter().flat_map(|cause| cause.failing_runs.clone()));
    if runs.any(|run| run >= report.orders.len()) {
        bail!("{}: it refers to an order that it does not hold", damaged());
    }
    Ok(Some(report))
}

/// Replaces the file in one step, so that a kill or a full disk leaves the old one whole.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut name = path.as_os_str().to_owned();
    name.push(".part");
    let write = || -> std::io::Result<()> {
        let mut part = BufWriter::new(std::fs::File::create(&name)?);
        part.write_all(bytes)?;
        part.flush()?;
        drop(part);
        std::fs::rename(&name, path)
    };
    write()
        .inspect_err(|_| drop(std::fs::remove_file(&name)))
        .with_context(|| format!("Cannot write {}", path.display()))
}
