//! Builds of several modules, with nothing installed.

use std::sync::LazyLock;

use flaky_it::{Output, Project};

static WHOLE: LazyLock<(Project, Output)> = LazyLock::new(|| {
    let project = Project::copy("reactor");
    let output = project.flaky("detect repair", &["-T", "2"]).succeeded();
    (project, output)
});

#[test]
fn a_victim_is_found_through_siblings_and_a_test_jar_although_surefire_reruns_it() {
    let report = WHOLE.0.report_in("checkout/target");
    assert_eq!(report.verdicts(), [("till.SaleTest#opens", "victim")]);
    let cause = report.cause_of("till.SaleTest#opens");
    assert_eq!((cause.culprits(), cause.repair_status()), (vec!["till.ClosingTest#locks"], Some("verified")));
}

#[test]
fn with_a_jvm_for_each_class_only_a_leak_within_a_class_counts() {
    assert_eq!(WHOLE.0.report_in("isolated/target").verdicts(), [("till.LeakingTest#opens", "victim")]);
}

#[test]
fn a_module_without_tests_is_passed_over() {
    let (project, output) = &*WHOLE;
    assert!(!project.path("untested/target/flaky").exists());
    assert_eq!(project.report_in("base/target").test_count(), 1);
    output.never_says("[ERROR]");
}

#[test]
fn the_build_ends_with_one_summary() {
    let (project, output) = &*WHOLE;
    assert_eq!(output.lines_with("index.html").len(), 1, "{output}");
    let (_, end) = output.text.rsplit_once("--- flaky").unwrap();
    assert!(end.contains("checkout") && end.contains("isolated"), "{output}");
    assert!(project.read("target/flaky/index.html").contains("checkout"));
}

#[test]
fn a_test_that_no_module_has_fails_the_build() {
    let output = Project::copy("reactor").flaky("detect", &["-Dflaky.tests=SaelTest"]).failed();
    output.says("flaky.tests=SaelTest leaves nothing to do in any module");
}

#[test]
fn a_printed_command_selects_its_module_and_builds_what_that_needs() {
    let (project, output) = &*WHOLE;
    let replay = output.command(":replay -pl :checkout -am");
    project.paste(replay).failed().says("AssertionError").says("on project checkout");
}
