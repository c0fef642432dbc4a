//! The closing summary of a build with several modules.

use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::Answer;
use crate::console::count;
use crate::pages;
use crate::report::{RepairStatus, Report, store, text};
use crate::session::{Session, output_folder};

const INDEX: &str = "index.html";

pub fn run(session: &Session) -> Result<Answer> {
    let mut reports = Vec::new();
    for module in &session.request.modules {
        let report = store::load(&store::path(&output_folder(module)))?;
        reports
            .extend(report.filter(|report| report.stats.tests > 0 || !report.complete).map(|report| (module, report)));
    }
    if reports.is_empty() {
        if let (Some(tests), None) = (&session.options.tests, &session.options.since) {
            bail!("flaky.tests={tests} leaves nothing to do in any module. Give an id such as shop.CartTest#total.");
        }
        return Ok(Answer::Done);
    }
    let total = |of: &dyn Fn(&Report) -> usize| reports.iter().map(|(_, report)| of(report)).sum::<usize>();
    let incomplete = match total(&|report| usize::from(!report.complete)) {
        0 => String::new(),
        modules => format!(", but the search is incomplete in {modules}"),
    };
    let mut lines = vec![format!(
        "Summary: {} flaky, from {}, in {}{incomplete}",
        text::share_of_tests(total(&text::flaky_tests), total(&|report| report.stats.tests as usize)),
        count(total(&|report| report.causes.len()), "cause"),
        count(reports.len(), "module"),
    )];
    let width = reports.iter().map(|(module, _)| module.name.chars().count()).max().unwrap_or_default();
    for (module, report) in &reports {
        let repairs = report.causes.iter().filter_map(|cause| cause.repair.as_ref());
        let repaired = match repairs.filter(|repair| repair.status == RepairStatus::Verified).count() {
            0 => String::new(),
            verified => format!("; {} repaired", count(verified, "cause")),
        };
        lines.push(format!("    {:<width$}  {}{repaired}", module.name, text::headline(report)));
    }

    let entries = reports.iter().map(|(module, report)| {
        let link = link(&session.out, &output_folder(module).join(pages::REPORT));
        pages::Module { name: &module.name, link, report }
    });
    let index = session.out.join(INDEX);
    session.masker.write_file(&index, &pages::index(&entries.collect_vec())?)?;
    lines.push(format!("Reports: {}", session.shown(&index)));
    session.console.info(lines.join("\n"));
    Ok(Answer::Done)
}

fn link(from: &Path, to: &Path) -> String {
    let relative = pathdiff::diff_paths(to, from).unwrap_or_else(|| to.into());
    relative.components().map(|part| part.as_os_str().to_string_lossy()).join("/")
}
