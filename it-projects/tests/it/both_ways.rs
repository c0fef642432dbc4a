//! Each sample is run by its build tool and by flaky in the build's order, and both must have the same tests and outcomes.

use std::collections::BTreeMap;
use std::fs;

use flaky_it::{Daemon, Output, PLUGIN, Project, repository};
use regex::Regex;
use walkdir::WalkDir;

const LEFT_OUT: [(&str, &str); 16] = [
    ("toolchains", "the matrix gives it its versions"),
    ("files", "the build leaves files that fail the next run"),
    ("spock", "its reports count a feature beside its iterations"),
    ("collisions", "its tests fail by chance"),
    ("collisions-junit4", "its tests fail by chance"),
    ("collisions-testng", "its tests fail by chance"),
    ("hanging-test", "the build would never end"),
    ("stalling", "the build would never end"),
    ("verdicts", "the build would never end"),
    ("rowdy", "its tests end the JVM"),
    ("unruly-tests", "its tests end the JVM"),
    ("ledger", "its test starts a server for it"),
    ("servers", "its test starts a server for it"),
    ("secrets", "its test gives it an environment"),
    ("races", "its tests fail by chance"),
    ("unlucky", "its tests fail by chance"),
];

/// As little as can be follows the first run: `order` would look into each of its failures.
const OPTIONS: [&str; 2] = ["flaky.kinds=unordered", "flaky.shard=1000/1000"];

fn samples_with(build_files: &[&str]) -> Vec<String> {
    let folders = fs::read_dir(repository().join("it-projects/samples")).unwrap().map(|entry| entry.unwrap());
    let built = folders.filter(|folder| build_files.iter().any(|file| folder.path().join(file).exists()));
    let mut names: Vec<_> = built.map(|folder| folder.file_name().into_string().unwrap()).collect();
    names.retain(|name| LEFT_OUT.iter().all(|(other, _)| other != name));
    names.sort();
    names
}

/// Counted here, so that a fault in the engine's reading of reports cannot hide a difference.
fn tests_in_reports(project: &Project) -> usize {
    let files = WalkDir::new(project.path("")).into_iter().map(|entry| entry.unwrap().into_path());
    let reports = files.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("TEST-"));
    let reports = reports.filter(|path| !path.parent().unwrap().ends_with("junitreports"));
    // One without a name stands for a class whose set-up failed.
    let named = Regex::new(r#"<testcase(?: \w+="[^"]*")* name="[^"]"#).unwrap();
    reports.map(|path| named.find_iter(&fs::read_to_string(path).unwrap()).count()).sum()
}

/// The engine compares test by test, and says how many agreed.
fn difference(project: &Project, ours: &Output) -> Option<String> {
    let agreed = Regex::new(r"The same outcomes as in the build's reports, for ([0-9,]+) test").unwrap();
    let agreed = agreed.captures_iter(&ours.text).map(|found| found[1].replace(',', "").parse::<usize>().unwrap());
    let (agreed, theirs) = (agreed.sum::<usize>(), tests_in_reports(project));
    let warnings = ours.lines_with("These tests ");
    (agreed != theirs || theirs == 0).then(|| format!("{agreed} of the build's {theirs} tests agree: {warnings:?}"))
}

fn assert_none_differs(samples: Vec<String>, run: impl Fn(&str) -> Option<String>) {
    let differences: BTreeMap<_, _> = samples.iter().filter_map(|name| Some((name, run(name)?))).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
#[ignore = "builds every sample"]
fn maven_and_flaky_agree() {
    assert_none_differs(samples_with(&["pom.xml"]), |name| {
        let project = Project::copy(name).with_usual_java();
        let ([kinds, shard], detect) = (OPTIONS.map(|option| format!("-D{option}")), format!("{PLUGIN}:detect"));
        difference(&project, &project.maven(&["test", "-Dmaven.test.failure.ignore", &detect, &kinds, &shard]))
    });
}

#[test]
#[ignore = "builds every sample"]
fn gradle_and_flaky_agree() {
    assert_none_differs(samples_with(&["build.gradle", "build.gradle.kts"]), |name| {
        let daemon = Daemon::shared();
        let project = daemon.serve(Project::copy(name));
        project.gradle(&[if name == "multiplatform" { "jvmTest" } else { "test" }, "--continue"]);
        let [kinds, shard] = OPTIONS.map(|option| format!("-P{option}"));
        difference(&project, &project.gradle_with_flaky(&["flakyDetect", &kinds, &shard]))
    });
}
