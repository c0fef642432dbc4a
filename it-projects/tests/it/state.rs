//! What the probe lets a report say, and that files neither hide a cause nor fake one.

use std::sync::LazyLock;

use flaky_it::{Output, Project, Report, tool};
use serde_json::Value;

const JACOCO: &str = "org.jacoco:jacoco-maven-plugin:0.8.14:prepare-agent";

/// Each victim, with the state that it trips over.
const LEAKS: [(&str, &str); 8] = [
    ("MockTest#readsClock", "mockStatic:state.Clock"),
    ("VictimTest#field", "state.Shop.currency"),
    ("VictimTest#locale", "default:locale"),
    ("VictimTest#property", "property:shop.mode"),
    ("VictimTest#secret", "state.Shop.apiToken"),
    ("VictimTest#stream", "stream:in"),
    ("VictimTest#threadLocal", "state.Shop.USER"),
    ("VictimTest#zone", "default:timezone"),
];

struct Detected {
    project: Project,
    output: Output,
    report: Report,
}

static STATE: LazyLock<Detected> = LazyLock::new(|| detect(Project::copy("state"), &[]));
static FILES: LazyLock<Detected> = LazyLock::new(|| detect(Project::copy("files"), &["-Dflaky.forks=2"]));

fn detect(project: Project, args: &[&str]) -> Detected {
    let output = project.engine("detect", &[&["-Dflaky.seed=1"], args].concat()).succeeded();
    Detected { report: project.report(), project, output }
}

fn assert_named(detected: &Detected, leaks: &[(&str, &str)]) {
    detected.output.never_says("probe");
    assert_eq!(detected.report.verdicts().len(), leaks.len(), "{:?}", detected.report.verdicts());
    for (victim, state) in leaks {
        assert_eq!(detected.report.cause_of(&format!("state.{victim}")).state(), [*state], "{victim}");
    }
}

fn cause(state: &str) -> &'static Value {
    STATE.report.json["causes"].as_array().unwrap().iter().find(|cause| cause["state"][0] == state).unwrap()
}

#[test]
fn names_each_kind_of_state_and_nothing_else_fails() {
    assert_named(&STATE, &LEAKS);
}

#[test]
fn gives_both_values_and_the_lines_that_write() {
    let cause = cause("state.Shop.currency");
    let detail = &cause["state_details"][0];
    assert_eq!([&detail["before"], &detail["after"]], ["\"EUR\"", "\"USD\""]);
    let sites = cause["sites"].as_array().unwrap();
    let sources: Vec<_> = sites.iter().map(|site| &site["source"]).collect();
    assert_eq!(sources, ["Shop.useCurrency(\"USD\");", "currency = code;"]);
    assert!(sites[1]["file"].as_str().unwrap().ends_with("src/main/java/state/Shop.java"));
}

#[test]
fn masks_a_secret() {
    assert_eq!(cause("state.Shop.apiToken")["state_details"][0]["after"], "***");
    STATE.output.never_says("hunter2");
    for file in ["report.json", "report.html", "logs/detect.log"] {
        assert!(!STATE.project.read(&format!("target/flaky/{file}")).contains("hunter2"), "{file}");
    }
}

#[test]
fn lists_a_harmless_leak_as_a_risk_but_no_cache() {
    let risks: Vec<_> =
        STATE.report.json["risks"].as_array().unwrap().iter().map(|risk| &risk["state"]["name"]).collect();
    assert_eq!(risks, ["state.Shop.limit"]);
}

#[test]
#[ignore = "needs other JDKs"]
fn works_on_the_oldest_and_newest_jdk_beside_jacoco() {
    for release in ["8", "25"] {
        let project = Project::copy("state").with_jdk(&tool(&["jdk", release]));
        // The engine leaves out an agent that it knows to be JaCoCo's, so this one goes by another name.
        let prepared = project.maven(&[JACOCO]).succeeded();
        let agent = prepared.text.split("-javaagent:").nth(1).and_then(|rest| rest.split('=').next()).unwrap();
        project.write("coverage.jar", std::fs::read(agent).unwrap());
        let arguments = "-DargLine=-javaagent:coverage.jar=output=none -Dnet.bytebuddy.experimental=true";
        let two_leaks = "-Dtest=MockTest,CulpritTest#field,VictimTest#field";
        assert_named(&detect(project, &[arguments, two_leaks]), &LEAKS[..2]);
    }
}

#[test]
fn files_are_named_as_causes_and_fake_none() {
    let victims = [("files.LeakTest#expectsNoLock", "victim"), ("files.LeakTest#readsPrices", "victim")];
    assert_eq!(FILES.report.verdicts(), victims);
    assert_eq!(FILES.report.cause_of(victims[0].0).state(), ["file:shop.lock"]);
    assert_eq!(FILES.report.cause_of(victims[1].0).state(), ["file:target/test-classes/prices.txt"]);
    FILES.output.says("so runs that hold them go one at a time");
}

#[test]
fn files_are_left_as_they_were_found() {
    assert_eq!(FILES.project.read("target/test-classes/prices.txt"), "original");
    assert_eq!(FILES.project.read("notes.txt"), "The user's own.\n");
    assert!(!FILES.project.path("shop.lock").exists() && !FILES.project.path("target/export").exists());
}
