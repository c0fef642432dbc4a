//! What CI makes of a report: a verdict against the known flaky tests, and files for other tools.

mod idoft;
mod known;
mod markdown;
mod places;
mod sarif;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use anyhow::Result;
use flaky_core::cause::key;
use itertools::Itertools;
pub use known::{Entry, KnownList};

use crate::console::short;
use crate::report::{Cause, Finding, Report, Site, Step, Verdict};
use crate::session::Session;

/// What one line of the known list stands for: a cause, or a flaky test that has none.
pub struct Problem<'a> {
    pub key: String,
    /// The value of `flaky.kinds` that finds it, or the verdict of a test without a cause.
    pub kind: String,
    pub summary: String,
    pub cause: Option<&'a Cause>,
    pub findings: Vec<&'a Finding>,
}

/// A report, held against the known list.
pub struct Judgement<'a> {
    pub report: &'a Report,
    pub new: Vec<Problem<'a>>,
    pub known: Vec<Problem<'a>>,
    /// Entries that this search looked for and did not find.
    pub gone: Vec<Entry>,
}

impl<'a> Problem<'a> {
    /// For a race, a line for what each side does and one for when that fails.
    fn account(&self) -> Vec<String> {
        let steps = self.cause.iter().flat_map(|cause| &cause.race).flat_map(|race| &race.account);
        let line = |step: &Step| match step.place.as_str() {
            "" => format!("{}: {}", step.label, step.text),
            place => format!("{}: {} ({place})", step.label, step.text),
        };
        steps.map(line).collect()
    }

    /// The line to point at: a culprit's own, where one is known.
    pub fn site(&self) -> Option<&'a Site> {
        let Cause { sites, culprits, .. } = self.cause?;
        let in_culprit =
            |site: &&Site| culprits.iter().any(|id| id.split(['#', '$']).next() == site.class.split('$').next());
        sites.iter().find(in_culprit).or(sites.first())
    }

    fn goes_by(&self, key: &String) -> bool {
        self.key == *key || self.cause.is_some_and(|cause| cause.other_keys.contains(key))
    }
}

impl<'a> Judgement<'a> {
    pub fn of(report: &'a Report, list: &KnownList) -> Self {
        let mut problems = problems(report);
        let mut taken: HashSet<String> = problems.iter().map(|problem| problem.key.clone()).collect();
        for problem in problems.iter_mut().filter(|problem| !list.has(&problem.key)) {
            let mut others = problem.cause.iter().flat_map(|cause| &cause.other_keys);
            if let Some(key) = others.find(|key| list.has(key) && taken.insert((*key).clone())) {
                problem.key.clone_from(key);
            }
        }
        let (known, new): (Vec<_>, _) = problems.into_iter().partition(|problem| list.has(&problem.key));
        let whole = report.complete && report.coverage.scope.is_empty();
        // Any search can come upon a test that has no cause.
        let uncaused = verdict_name(Verdict::Nondeterministic);
        let looked_for =
            |entry: &Entry| whole && (entry.kind == uncaused || report.coverage.kinds.contains(&entry.kind));
        let gone =
            list.entries().filter(|entry| looked_for(entry) && !known.iter().any(|found| found.goes_by(&entry.key)));
        Self { report, gone: gone.collect(), new, known }
    }
}

/// Writes `report.sarif`, `summary.md` and `idoft.csv` beside the report.
pub fn export(session: &Session, report: &Report) -> Result<()> {
    // Only `check` needs the list to be sound, and it says so itself.
    let list = KnownList::load(&session.options.known_list(&session.request.module)).unwrap_or_default();
    let judgement = Judgement::of(report, &list);
    let origin = idoft::Origin::of(&session.request);
    let build_file = session.request.module.build_files.first().and_then(|file| file.file_name()).unwrap_or_default();
    let anchor = format!("{}/{}", origin.module_path, build_file.to_string_lossy());
    let place = |finding: &Finding| places::of_test(&session.request, finding);
    let sarif = sarif::render(&judgement, &place, anchor.trim_start_matches("./"));
    session.masker.write_json(&session.out.join("report.sarif"), &serde_json::to_string_pretty(&sarif)?)?;
    session.masker.write_file(
        &session.out.join("summary.md"),
        &markdown::render(&judgement, &session.request.commands, &|file| session.patch_to_show(file)),
    )?;
    session.masker.write_file(&session.out.join("idoft.csv"), &String::from_utf8(idoft::render(report, &origin)?)?)
}

fn problems(report: &Report) -> Vec<Problem<'_>> {
    let caused = report.causes.iter().map(|cause| Problem {
        key: cause.key.clone(),
        kind: cause.kind.clone(),
        summary: cause.summary.clone(),
        cause: Some(cause),
        findings: report.findings_of(cause).collect(),
    });
    let others = report.tests.iter().filter(|finding| finding.causes.is_empty() && finding.verdict != Verdict::Failing);
    let uncaused = others.map(|finding| {
        let kind = verdict_name(finding.verdict);
        Problem {
            key: key(&kind, [finding.id.as_str()]),
            summary: format!("{} is {kind}", short(&finding.id)),
            kind,
            cause: None,
            findings: vec![finding],
        }
    });
    caused.chain(uncaused).unique_by(|problem| problem.key.clone()).collect()
}

fn verdict_name(verdict: Verdict) -> String {
    serde_json::json!(verdict).as_str().unwrap_or_default().to_owned()
}
