//! `history`: records test reports, and ranks tests by how they have flaked.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Answer;
use crate::build::class_and_method;
use crate::console::{count, duration, short};
use crate::history::{self, Build, Ranking, Store, Version, Versions};
use crate::pages;
use crate::request::Request;
use crate::results::{ClassReport, Declared, Reports};
use crate::session::Session;

/// Enough to spread the cost of a commit, and few enough to keep other builds' wait short.
const BUILDS_AT_ONCE: usize = 50;
const PAGE: &str = "history.html";
const TESTS_SHOWN: usize = 10;
const MESSAGES_SHOWN: usize = 3;

pub fn run(session: &Session) -> Result<Answer> {
    let path = history::store_path(&session.request.module, &session.options);
    let mut recorder = Recorder { session, store: Store::open(&path)?, read: 0, new: 0 };
    let versions = Versions::new(&session.request);
    match &session.options.reports {
        Some(folder) => recorder.archive(&session.request.module.root_dir.join(folder), &versions)?,
        None => {
            for execution in session.request.executions.iter().unique_by(|execution| &execution.reports_dir) {
                let version = versions.of_build(&session.request, execution);
                recorder.folder(&execution.reports_dir, |_| &version)?;
            }
        }
    }
    session.console.info(match (recorder.read, recorder.new) {
        (0, _) => "There are no test reports to record. Run the tests first, or set flaky.reports.".to_owned(),
        (_, 0) => format!("These reports are in {} already.", session.shown(&path)),
        (_, new) => format!("Recorded {} in {}.", count(new, "build"), session.shown(&path)),
    });

    let mut ranking = recorder.store.ranking(&session.request.module.name)?;
    // The store may be older than what is known to be secret.
    for message in ranking.tests.iter_mut().flat_map(|test| &mut test.messages) {
        message.text = session.masker.message(&message.text);
    }
    session.masker.write_json(&session.out.join("history.json"), &serde_json::to_string_pretty(&ranking)?)?;
    let page = pages::history(&ranking, &|test| detect_command(session, test))?;
    session.masker.write_file(&session.out.join(PAGE), &page)?;
    if ranking.builds > 0 {
        session.console.info(describe(session, &ranking));
    }
    Ok(Answer::Done)
}

struct Recorder<'a> {
    session: &'a Session,
    store: Store,
    /// Reports that could be read.
    read: usize,
    /// Builds that the store did not have.
    new: usize,
}

impl Recorder<'_> {
    fn archive(&mut self, root: &Path, versions: &Versions) -> Result<()> {
        let checked_out = versions.checked_out(&self.session.request.executions);
        let mut assumed = 0;
        self.folder(root, |folder| {
            let named = versions.named_in(folder.strip_prefix(root.parent().unwrap_or(root)).unwrap_or(folder));
            assumed += usize::from(named.is_none());
            let version = named.unwrap_or_else(|| checked_out.clone());
            move |_: &ClassReport| version.clone()
        })?;
        ensure!(
            self.read > 0 || !self.session.request.modules.is_empty(),
            "No TEST-*.xml under {} could be read. Set flaky.reports to a folder of test reports.",
            root.display()
        );
        if assumed > 1 {
            self.session.console.info(format!(
                "Took {} of reports for builds of the code that is checked out. If one is not, name it after its commit.",
                count(assumed, "folder")
            ));
        }
        Ok(())
    }

    /// Each folder that holds reports is one build.
    fn folder<V>(&mut self, root: &Path, mut version_in: impl FnMut(&Path) -> V) -> Result<()>
    where
        V: Fn(&ClassReport) -> Version,
    {
        let own = Reports::paths(root).filter(|path| is_of_module(&self.session.request, path));
        let folders = own.into_group_map_by(|path| path.parent().unwrap_or(root).to_owned());
        let declared = Declared::by(&self.session.request.executions);
        for batch in &folders.into_iter().sorted().chunks(BUILDS_AT_ONCE) {
            let mut builds = Vec::new();
            for (folder, paths) in batch {
                self.session.carry_on()?;
                let mut reports = Reports::default();
                paths.iter().for_each(|path| reports.add(path, &self.session.masker, &declared));
                reports.warnings.into_iter().for_each(|warning| self.session.console.warn(warning));
                self.read += reports.classes.len();
                let by_version = reports.classes.into_iter().into_group_map_by(version_in(&folder));
                builds.extend(by_version.into_iter().map(|(version, reports)| Build { version, reports }));
            }
            self.new += self.store.record(&self.session.request.module.name, &builds)?;
        }
        Ok(())
    }
}

/// In a build of several modules, an archive holds the reports of all, and each module takes those of its classes.
fn is_of_module(request: &Request, report: &Path) -> bool {
    let name = report.file_stem().unwrap_or_default().to_string_lossy();
    let class = name.trim_start_matches("TEST-").split(['-', '$']).next().unwrap_or_default().replace('.', "/");
    let mut compiled = request.executions.iter().flat_map(|execution| &execution.test_classes);
    request.modules.is_empty()
        || report.starts_with(&request.module.build_dir)
        || compiled.any(|root| root.join(format!("{class}.class")).exists())
        || request.compiler.test_source_roots.iter().any(|root| root.join(format!("{class}.java")).exists())
}

fn describe(session: &Session, ranking: &Ranking) -> String {
    let scope = format!("{} flaked in {}", count(ranking.tests_seen, "test"), count(ranking.builds, "build"));
    let Some(worst) = ranking.tests.first() else { return format!("None of {scope}.") };
    let mut lines = vec![format!("{} of {scope}", ranking.tests.len())];
    for test in ranking.tests.iter().take(TESTS_SHOWN) {
        let day = |time: &str| time.split('T').next().unwrap_or_default().to_owned();
        lines.push(format!("\n{}", short(&test.id)));
        lines.push(format!(
            "    flaked   {} on unchanged code and {} on rerun, in {}",
            count(test.flips, "flip"),
            count(test.rerun_passes, "pass"),
            count(test.runs, "run")
        ));
        lines.push(format!("    seen     first {}, last {}", day(&test.first_seen), day(&test.last_seen)));
        let messages = test.messages.iter().take(MESSAGES_SHOWN);
        lines.extend(
            messages.map(|message| format!("    with     {} ({})", message.text, count(message.count, "time"))),
        );
        lines.push(format!("    lost     {}", duration(test.seconds_lost)));
    }
    lines.push(format!("\nThe whole ranking: {}", session.shown(&session.out.join(PAGE))));
    lines.push(format!("To learn why: {}", detect_command(session, &worst.id)));
    lines.join("\n")
}

/// A report may hold a display name, which `flaky.tests` does not take. Its class then stands for it.
fn detect_command(session: &Session, id: &str) -> String {
    let (class, method) = class_and_method(id);
    let is_method =
        !method.is_empty() && method.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
    session.command("detect", &[("tests", if is_method { id } else { class })])
}
