//! `merge`: joins the reports of shards.

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;

use super::{Answer, detect};
use crate::console::count;
use crate::report::shards::{self, Part};
use crate::report::{Report, store};
use crate::session::Session;

pub fn run(session: &Session) -> Result<Answer> {
    merged(session).map(|_| Answer::Done)
}

/// Saves and shows the joined report. There is none for a module without tests.
pub fn merged(session: &Session) -> Result<Option<Report>> {
    let request = &session.request;
    let folder = session.options.reports.as_ref().ok_or_else(|| {
        anyhow!(
            "merge needs the shards' output folders, all under one: {}",
            session.command("merge", &[("reports", "shards")])
        )
    })?;
    let folder = request.module.root_dir.join(folder);
    let mut parts = Vec::new();
    for file in WalkDir::new(&folder).follow_links(true).sort_by_file_name().into_iter().flatten() {
        if file.file_name() == store::FILE {
            match store::load(file.path()) {
                Ok(report) => parts.extend(report.map(|report| Part { path: session.shown(file.path()), report })),
                Err(error) => session.console.warn(format!("Passed over a report: {error:#}")),
            }
        }
    }
    parts.retain(|part| part.place().is_some());
    ensure!(
        !parts.is_empty(),
        "There is no shard's {} under {}. Run detect with flaky.shard=k/n, and gather each {} there.",
        store::FILE,
        folder.display(),
        session.shown(&session.out)
    );
    parts.retain(|part| part.report.module == request.module.name);
    if parts.is_empty() {
        let has_tests = request.compiler.test_source_roots.iter().any(|root| root.exists());
        ensure!(
            !request.modules.is_empty(),
            "The shards under {} are not about {}. Merge them in their own project.",
            folder.display(),
            request.module.name
        );
        if has_tests {
            session.console.warn(format!("No shard has a report on {}.", request.module.name));
        }
        return Ok(None);
    }

    session.console.info(format!("Merging {}", count(parts.len(), "report")));
    let mut report = shards::merge(parts)?;
    report.warnings.drain(..).for_each(|warning| session.console.warn(warning));
    report.warnings = session.console.warnings();
    detect::publish(session, &mut report)?;
    Ok(Some(report))
}
