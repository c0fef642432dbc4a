//! Reads what a goal left in the output folders of a project's modules.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use walkdir::WalkDir;

/// The part of `report.json` that matters here.
#[derive(Deserialize)]
pub struct Report {
    pub stats: Stats,
    pub causes: Vec<Cause>,
    pub tests: Vec<Finding>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub jvm_runs: u64,
    pub test_executions: u64,
    pub engine_peak_bytes: u64,
}

#[derive(Deserialize)]
pub struct Cause {
    pub id: String,
    pub culprits: Vec<String>,
    pub state: Vec<String>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub id: String,
    pub verdict: String,
    pub causes: Vec<String>,
}

/// One test JVM, as the engine logs it.
pub struct Jvm {
    pub mode: String,
    pub tests: u64,
    pub seconds: f64,
}

/// Known by their contents too, because they get deleted and a package may have the same name.
pub fn folders(project: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(project).into_iter().filter_map(Result::ok).map(walkdir::DirEntry::into_path);
    entries
        .filter(|path| path.ends_with("flaky") && path.join("lock").is_file() && path.join("logs").is_dir())
        .collect()
}

pub fn reports(folders: &[PathBuf]) -> Result<Vec<Report>> {
    let files = folders.iter().map(|folder| folder.join("report.json")).filter(|file| file.is_file());
    files.map(|file| serde_json::from_slice(&fs::read(&file)?).with_context(|| file.display().to_string())).collect()
}

/// Modules share the engine, so its peak is the largest of theirs.
pub fn total(reports: &[Report]) -> Stats {
    reports.iter().fold(Stats::default(), |sum, Report { stats, .. }| Stats {
        jvm_runs: sum.jvm_runs + stats.jvm_runs,
        test_executions: sum.test_executions + stats.test_executions,
        engine_peak_bytes: sum.engine_peak_bytes.max(stats.engine_peak_bytes),
    })
}

pub fn jvms(folders: &[PathBuf], goal: &str) -> Vec<Jvm> {
    let logs = folders.iter().filter_map(|folder| fs::read_to_string(folder.join(format!("logs/{goal}.log"))).ok());
    logs.flat_map(|log| jvms_in(&log)).collect()
}

fn jvms_in(log: &str) -> Vec<Jvm> {
    let line = Regex::new(r"mode=(\w+) tests=(\d+).* millis=(\d+)").expect("a valid pattern");
    let jvm = |[mode, tests, millis]: [&str; 3]| {
        Some(Jvm { mode: mode.into(), tests: tests.parse().ok()?, seconds: millis.parse::<f64>().ok()? / 1000.0 })
    };
    line.captures_iter(log).filter_map(|found| jvm(found.extract().1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_output_folders_are_read_and_never_a_package_of_that_name() {
        let dir = tempfile::tempdir().unwrap();
        let ours = dir.path().join("core/target/flaky");
        fs::create_dir_all(dir.path().join("core/src/main/java/flaky/logs")).unwrap();
        fs::create_dir_all(ours.join("logs")).unwrap();
        fs::write(ours.join("lock"), "").unwrap();
        fs::write(ours.join("logs/detect.log"), "1.2s INFO ran mode=Probed tests=1220 failed=0 millis=3500\nother\n")
            .unwrap();

        let found = folders(dir.path());
        assert_eq!(found, [ours]);
        let jvms: Vec<_> = jvms(&found, "detect").into_iter().map(|jvm| (jvm.mode, jvm.tests, jvm.seconds)).collect();
        assert_eq!(jvms, [("Probed".to_string(), 1220, 3.5)]);
    }
}
