//! Tests that print a gigabyte, exhaust the heap, crash, read standard input, leave processes and show secrets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use flaky_it::Project;
use walkdir::WalkDir;

use super::background::assert_listed_processes_end;

/// The JVM's crash log lists the second, and the JVM prints the third as it starts.
const ENVIRONMENT: [(&str, &str); 3] = [
    ("WAREHOUSE", "postgres-on-the-moon"),
    ("USERNAME", "keeper-of-keys"),
    ("JAVA_TOOL_OPTIONS", "-Dlatch=open-sesame"),
];

static SEARCHED: LazyLock<Project> = LazyLock::new(|| {
    let project =
        ENVIRONMENT.iter().fold(Project::copy("rowdy"), |project, (name, value)| project.with_env(name, value));
    project.write("../printed", "");
    project.engine("detect", &["-Dflaky.seed=1"]).succeeded().says("RowdyTest#crashes ended its JVM");
    project.engine("replay", &["-Dflaky.tests=RowdyTest#showsTheEnvironment"]).failed();
    project
});

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

#[test]
fn those_that_never_pass_are_failing_and_the_others_are_sound() {
    let report = SEARCHED.report();
    assert_eq!(report.json["complete"], true);
    assert_eq!(
        report.verdicts(),
        [
            ("days.RowdyTest#crashes", "failing"),
            ("days.RowdyTest#exhaustsTheHeap", "failing"),
            ("days.RowdyTest#showsTheEnvironment", "failing"),
        ]
    );
    assert_eq!(report.finding("days.RowdyTest#crashes")["failure"]["kind"], "crashed");
    assert_eq!(report.finding("days.RowdyTest#exhaustsTheHeap")["failure"]["exception"], "java.lang.OutOfMemoryError");
}

#[test]
fn memory_and_disk_stay_bounded() {
    assert_eq!(SEARCHED.read("../printed"), "once");
    let peak = SEARCHED.report().json["stats"]["engine_peak_bytes"].as_u64().unwrap();
    assert!((1..50 << 20).contains(&peak), "{peak}");
    let on_disk: u64 = files(&SEARCHED.path("")).map(|file| file.metadata().unwrap().len()).sum();
    assert!(on_disk < 5 << 20, "{on_disk}");
}

#[test]
fn no_child_process_lives_on() {
    assert_listed_processes_end(&SEARCHED);
}

#[test]
fn no_value_of_the_environment_reaches_a_report_or_a_log() {
    let report = SEARCHED.report();
    assert_eq!(
        report.finding("days.RowdyTest#showsTheEnvironment")["failure"]["message"],
        "no connection to ${WAREHOUSE}"
    );
    for file in files(&report.folder) {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        for (name, value) in ENVIRONMENT {
            assert!(!text.contains(value), "{name} is in {}", file.display());
        }
    }
}
