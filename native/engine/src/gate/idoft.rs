//! The report as rows of the International Dataset of Flaky Tests.

use anyhow::Result;
use itertools::Itertools;
use once_cell::sync::Lazy;
use regex::Regex;

use crate::git::Git;
use crate::report::{Finding, RepairStatus, Report, Verdict};
use crate::request::Request;

const COLUMNS: [&str; 8] = [
    "Project URL",
    "SHA Detected",
    "Module Path",
    "Fully-Qualified Test Name (packageName.ClassName.methodName)",
    "Category",
    "Status",
    "PR Link",
    "Notes",
];

/// A remote in URL form or in scp's form. The user and any token come before the `@`, and are left out.
static REMOTE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"^(?:[a-z+]+://)?(?:.*@)?([\w-]+\.[\w.-]+)(?::[0-9]+/|[:/])([\w./~-]+?)(?:\.git)?/?$")
        .expect("a valid pattern")
});

/// Outside git, the URL and the commit are empty.
#[derive(Default)]
pub struct Origin {
    pub url: String,
    pub commit: String,
    pub module_path: String,
}

impl Origin {
    pub fn of(request: &Request) -> Self {
        let module = &request.module;
        let git = Git::open(request).ok();
        let root = git.as_ref().map_or(&module.root_dir, |git| &git.root);
        let path =
            module.base_dir.strip_prefix(root).into_iter().flatten().map(|part| part.to_string_lossy()).join("/");
        let remote = git.as_ref().and_then(|git| git.line(&["config", "remote.origin.url"]).ok());
        Self {
            url: remote.and_then(|remote| web_address(&remote)).unwrap_or_default(),
            commit: git.and_then(|git| git.commit("HEAD")).unwrap_or_default(),
            module_path: if path.is_empty() { ".".to_owned() } else { path },
        }
    }
}

pub fn web_address(remote: &str) -> Option<String> {
    REMOTE.captures(remote).map(|parts| format!("https://{}/{}", &parts[1], &parts[2]))
}

/// The dataset's statuses are about pull requests, so a repair is marked in the notes.
pub fn render(report: &Report, origin: &Origin) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(COLUMNS)?;
    let flaky = report.tests.iter().filter_map(|finding| Some((&finding.id, (category(finding.verdict)?, finding))));
    for (id, findings) in flaky.into_group_map().into_iter().sorted_by_key(|(id, _)| id.to_lowercase()) {
        let categories = findings.iter().map(|(category, _)| category).sorted().dedup().join(";");
        let notes = if findings.iter().all(|(_, finding)| is_repaired(report, finding)) { "Repaired" } else { "" };
        let name = id.replacen('#', ".", 1);
        csv.write_record([&origin.url, &origin.commit, &origin.module_path, &name, &categories, "", "", notes])?;
    }
    Ok(csv.into_inner()?)
}

fn is_repaired(report: &Report, finding: &Finding) -> bool {
    let mut causes = report.causes.iter().filter(|cause| finding.causes.contains(&cause.id)).peekable();
    causes.peek().is_some()
        && causes.all(|cause| cause.repair.as_ref().is_some_and(|repair| repair.status == RepairStatus::Verified))
}

fn category(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Victim => Some("OD-Vic"),
        Verdict::Brittle => Some("OD-Brit"),
        Verdict::NonIdempotent => Some("NIO"),
        Verdict::ImplementationDependent => Some("ID"),
        Verdict::EnvironmentDependent => Some("UD"),
        Verdict::Nondeterministic => Some("NOD"),
        Verdict::Failing => None,
    }
}
