//! What an earlier release stored still opens whole. `samples/released/stored/` has a folder for each release.

use std::fs;

use flaky_it::{Project, Report};
use serde_json::Value;

const KINDS: &str = "-Dflaky.kinds=order,idempotence,unordered";
const VICTIM: &str = "kiosk.KioskTest#chargesTheFullPrice";

/// A copy of the sample with a stored file in the place where a user would have it.
fn with_stored(file: &str, place: &str) -> Project {
    let project = Project::copy("released");
    project.write(place, fs::read(project.path("stored/b12c0c4").join(file)).unwrap());
    project
}

fn stored_report(project: &Project) -> Report {
    Report::read(project.path("stored/b12c0c4"))
}

/// A later release may add fields, at any depth.
fn holds(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            stored.iter().all(|(name, value)| now.get(name).is_some_and(|field| holds(field, value)))
        }
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(item, value)| holds(item, value))
        }
        _ => now == stored,
    }
}

/// A cause's id is its rank, which holds within one report.
fn with_keys_for_ids(report: Value) -> Value {
    let causes = report["causes"].as_array().unwrap().iter();
    let text = causes.fold(report.to_string(), |text, it| text.replace(&it["id"].to_string(), &it["key"].to_string()));
    let mut report: Value = serde_json::from_str(&text).unwrap();
    report["causes"].as_array_mut().unwrap().sort_by_key(|cause| cause["key"].to_string());
    report
}

#[test]
fn the_known_list_matches_the_same_causes() {
    let project = with_stored("flaky-known.txt", "flaky-known.txt");
    let output = project.engine("check", &[KINDS]).succeeded();
    output.says("5 causes known already").never_says("no longer reproduces");
    assert_eq!(project.report().verdicts(), stored_report(&project).verdicts());
}

#[test]
fn a_report_is_merged_whole() {
    let project = with_stored("report.json", "shards/1/report.json");
    project.engine("merge", &["-Dflaky.reports=shards"]).succeeded();
    let [merged, stored] = [project.report().json, stored_report(&project).json].map(with_keys_for_ids);
    // Its one risk is also a cause, and a merge lists that once.
    for field in ["complete", "seed", "inputs", "stats", "causes", "tests", "orders"] {
        assert!(holds(&merged[field], &stored[field]), "{field} was {} and is {}", stored[field], merged[field]);
    }
}

#[test]
fn a_report_is_replayed_and_repaired() {
    let project = with_stored("report.json", "target/flaky/report.json");
    for test in [VICTIM, "kiosk.KioskTest#listsItsWares"] {
        project.engine("replay", &[&format!("-Dflaky.tests={test}")]).failed().says("Reproduced");
    }
    project.engine("repair", &[&format!("-Dflaky.tests={VICTIM}")]).succeeded().never_says("damaged");
    assert_eq!(project.report().cause_of(VICTIM).repair_status(), Some("verified"));
}

#[test]
fn a_history_keeps_its_builds_and_takes_more() {
    let project = with_stored("history.db", ".flaky/history.db");
    let case = r#"<testcase classname="kiosk.KioskTest" name="opens" time="0"/>"#;
    project
        .write("reports/TEST-kiosk.KioskTest.xml", format!(r#"<testsuite name="kiosk.KioskTest">{case}</testsuite>"#));
    let output = project.engine("history", &["-Dflaky.reports=reports"]).succeeded();
    output.says("Recorded 1 build").says("1 of 8 tests flaked in 3 builds").says("KioskTest#inheritsItsLogLevel");
    project.engine("detect", &["-Dtest=KioskTest#opens"]).succeeded().never_says("[warning]");
}
