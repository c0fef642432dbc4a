//! Old and new toolchains, paired so that each version appears at least once. They are fetched, so `scripts/test-release` runs these.

use std::sync::Mutex;

use flaky_it::{Daemon, Project, Report, tool};

#[derive(Clone, Copy)]
enum Framework {
    JUnit4(&'static str),
    Jupiter(&'static str),
}
use Framework::{JUnit4, Jupiter};

/// Maven before 3.9 does not lock its local repository.
static DOWNLOADING: Mutex<()> = Mutex::new(());

fn sample(jdk: &str, framework: Framework) -> Project {
    let (group, artifact, version) = match framework {
        JUnit4(version) => ("junit", "junit", version),
        Jupiter(version) => ("org.junit.jupiter", "junit-jupiter-engine", version),
    };
    Project::copy("toolchains")
        .with_jdk(&tool(&["jdk", jdk]))
        .with_property("flaky.seed", "1")
        .with_property("flaky.timeout", "2m")
        .with_property("frameworkGroup", group)
        .with_property("framework", artifact)
        .with_property("frameworkVersion", version)
}

fn maven(jdk: &str, maven: &str, surefire: &str, framework: Framework) {
    let project = sample(jdk, framework).with_tool(&tool(&["maven", maven])).with_property("surefire", surefire);
    let downloading = DOWNLOADING.lock();
    project.maven(&["test-compile"]).succeeded();
    drop(downloading);
    project.flaky("detect repair", &[]).succeeded();
    assert_repaired(&project.report());
}

fn gradle(jdk: &str, gradle: &str, framework: Framework) {
    let daemon = Daemon::new(Some(gradle));
    let project = daemon.serve(sample(jdk, framework));
    project.gradle_with_flaky(&["flakyDetect", "flakyRepair", "--configuration-cache", "--no-daemon"]).succeeded();
    assert_repaired(&project.report_in("build"));
}

fn assert_repaired(report: &Report) {
    assert_eq!((report.test_count(), report.warnings()), (3, vec![]));
    assert_eq!(report.verdicts(), [("lamp.RoomTest#startsDark", "victim")]);
    let cause = report.cause_of("lamp.RoomTest#startsDark");
    assert_eq!((cause.culprits(), cause.state()), (vec!["lamp.SwitchTest#turnsOn"], vec!["lamp.Lamp.on"]));
    assert_eq!(cause.repair_status(), Some("verified"));
}

#[test]
#[ignore = "fetches toolchains"]
fn jdk_8_maven_3_6_surefire_2_12_junit_4_10() {
    maven("8", "3.6.3", "2.12.4", JUnit4("4.10"));
}

#[test]
#[ignore = "fetches toolchains"]
fn jdk_11_maven_3_8_surefire_2_22_oldest_jupiter() {
    maven("11", "3.8", "2.22.2", Jupiter("5.4.2"));
}

#[test]
#[ignore = "fetches toolchains"]
fn jdk_21_maven_3_9_newest_surefire_junit_4_13() {
    maven("21", "3.9", "3.7.0", JUnit4("4.13.2"));
}

#[test]
#[ignore = "fetches toolchains"]
fn jdk_25_maven_3_9_surefire_3_5_junit_6() {
    maven("25", "3.9", "3.5.6", Jupiter("6.1.3"));
}

#[test]
#[ignore = "fetches toolchains"]
fn jdk_8_gradle_8_newest_jupiter_5() {
    gradle("8", "8.11", Jupiter("5.14.4"));
}

#[test]
#[ignore = "fetches toolchains"]
fn jdk_17_gradle_9_junit_4_13() {
    gradle("17", "9", JUnit4("4.13.2"));
}

#[test]
#[ignore = "fetches toolchains"]
fn maven_4_reaches_failsafes_tests_too() {
    let project = Project::copy("surefire-settings").with_usual_java().with_tool(&tool(&["maven", "4"]));
    project.flaky("detect", &["-Dflaky.failsafe"]).succeeded();
    let report = project.report();
    assert_eq!((report.test_count(), report.verdicts()), (5, vec![]));
    maven("17", "4", "3.5.6", Jupiter("5.14.4"));
}
