//! The Gradle plugin. One daemon runs all these builds, of different projects and from different class loaders.

use std::sync::LazyLock;

use flaky_it::{Daemon, Output, Project, Report};

/// Groovy scripts, the init script, and a root without tests.
fn projects(daemon: &Daemon) -> Project {
    daemon.serve(Project::copy("gradle-projects")).with_env("FROM_CALLER", "yes")
}

const DETECT_ALL: [&str; 4] = ["flakyDetect", "-Pflaky.seed=7", "--configuration-cache", "--warning-mode=fail"];

static DETECTED: LazyLock<(Project, Output)> = LazyLock::new(|| {
    let daemon = Daemon::shared();
    let project = projects(&daemon);
    let output = project.gradle_with_flaky(&DETECT_ALL).succeeded();
    (project, output)
});

#[test]
fn tests_get_the_settings_of_their_task_which_does_not_run() {
    let (project, output) = &*DETECTED;
    let report = project.report_in("app/build");
    assert_eq!((report.test_count(), report.verdicts(), report.warnings()), (5, vec![], vec![]));
    output.never_says(":app:test\n");
    assert!(!project.path("app/build/jacoco").exists());
}

#[test]
fn excluded_tests_never_run_and_fork_every_keeps_classes_apart() {
    let report = DETECTED.0.report_in("core/build");
    assert_eq!(report.test_count(), 4);
    assert_eq!(report.verdicts(), [("core.BothTest#reads", "victim")]);
    assert_eq!(report.cause_of("core.BothTest#reads").culprits(), ["core.BothTest#sets"]);
}

#[test]
fn projects_without_tests_are_passed_over_and_one_summary_closes_the_build() {
    let (project, output) = &*DETECTED;
    assert!(!project.path("untested/build/flaky").exists());
    output.never_says("no tests");
    let (_, summary) = output.text.split_once("> Task :flakySummary\n").expect("the summary runs");
    assert!(summary.contains("core") && !summary.contains("> Task"), "{output}");
}

#[test]
fn a_printed_command_works_when_pasted() {
    let (project, output) = &*DETECTED;
    let _turn = Daemon::shared();
    project.paste(output.command(":core:flakyReplay")).failed().says("BothTest#reads").says("AssertionError");
}

#[test]
fn a_printed_command_leaves_out_the_locale_and_charset_that_gradle_adds() {
    let command = DETECTED.1.command(":core:flakyReplay");
    assert!(!command.contains("-Duser.") && !command.contains("-Dfile.encoding"), "{command}");
}

#[test]
fn a_reused_configuration_sees_the_environment_of_today() {
    let daemon = Daemon::shared();
    let args = [":app:flakyDetect", "--configuration-cache"];
    let project = projects(&daemon);
    project.gradle_with_flaky(&args).succeeded().never_says("Task :flakySummary\n");
    let project = project.with_env("FROM_CALLER", "no");
    project.gradle_with_flaky(&args).succeeded().says("Reusing configuration cache");
    assert_eq!(project.report_in("app/build").verdicts(), [("app.SettingsTest#hasTheCallersEnvironment", "failing")]);
}

#[test]
fn another_test_task_can_be_chosen() {
    let daemon = Daemon::shared();
    let project = projects(&daemon);
    let output = project
        .gradle_with_flaky(&["flakyDetect", "--test-task", "integrationTest", "-Pdb=h2", "-PdbToken=x"])
        .succeeded();
    let command = output.command(":app:flakyReplay");
    assert!(command.contains(" -Pdb=h2 ") && !command.contains("dbToken"), "{command}");
    output.never_says(":app:test\n").says("-Pflaky.testTask=integrationTest");
    assert_eq!(project.report_in("app/build").verdicts(), [("app.Journey#reads", "victim")]);
    assert!(!project.path("core/build/flaky").exists());
}

#[test]
fn wrong_options_are_named_with_the_next_step() {
    let daemon = Daemon::shared();
    let project = projects(&daemon);
    let run = |option| project.gradle_with_flaky(&[":core:flakyDetect", option]).failed();
    run("-Pflaky.testTask=it").says("No project has a Test task named 'it'").says("one of: integrationTest, test.");
    run("-Pflaky.sead=7").says("Did you mean flaky.seed?");
    run("--budget=soon").says("flaky.budget cannot be 'soon'");
}

#[test]
fn a_skipped_goal_compiles_nothing() {
    let daemon = Daemon::shared();
    let output = projects(&daemon).gradle_with_flaky(&["flakyDetect", "-Pflaky.skip"]).succeeded();
    output.says("Skipped, as flaky.skip is set.").never_says("compileJava");
}

#[test]
fn help_describes_every_option_that_the_engine_knows() {
    let daemon = Daemon::shared();
    let help = projects(&daemon).gradle_with_flaky(&["help", "--task", ":flakyDetect"]).succeeded();
    for name in flaky_it::option_names().iter().filter(|name| *name != "failsafe") {
        help.says(&format!("--{}     ", name.replace("testTask", "test-task").replace("debug", "debug-jvm")));
    }
}

/// A Kotlin script that applies the plugin by id, and sets the seed in its `flaky` block.
#[test]
#[ignore = "a whole search with each build tool"]
fn maven_and_gradle_give_the_same_findings_and_patches() {
    let project = {
        let daemon = Daemon::shared();
        let project = daemon.serve(Project::copy("shop"));
        project.gradle(&["flakyDetect", "flakyRepair"]).succeeded();
        project
    };
    project.flaky("detect repair", &["-Dflaky.seed=7"]).succeeded();
    let (gradle, maven) = (project.report_in("build"), project.report());
    assert_eq!(gradle.json["seed"], 7);
    assert_eq!(gradle.verdicts(), [("shop.CartTest#tax", "victim"), ("shop.CartTest#total", "victim")]);
    assert_eq!(gradle.verdicts(), maven.verdicts());
    assert_eq!(gradle.causes()[0].repair_status(), Some("verified"));
    let causes = |report: &Report| -> Vec<_> {
        let fields = ["key", "culprits", "state", "exposed_by"];
        report.causes().iter().map(|cause| (fields.map(|field| cause.json[field].clone()), cause.patch())).collect()
    };
    assert_eq!(causes(&gradle), causes(&maven));
}

#[test]
fn a_filter_that_names_a_suite_takes_its_members() {
    let daemon = Daemon::shared();
    let project = projects(&daemon);
    let suite = "@RunWith(Suite.class) @Suite.SuiteClasses(BothTest.class) public class Quick {}";
    let imports = "import org.junit.runner.RunWith; import org.junit.runners.Suite;";
    project.write("core/src/test/java/core/Quick.java", format!("package core; {imports} {suite}"));
    project.edit("core/build.gradle", "excludeTestsMatching '*.filteredOut'", "includeTestsMatching 'core.Quick'");
    project
        .gradle_with_flaky(&[":core:flakyCheck"])
        .failed()
        .says("1 cause of flaky tests not in core/flaky-known.txt");
    let report = project.report_in("core/build");
    assert_eq!((report.test_count(), report.verdicts()), (2, vec![("core.BothTest#reads", "victim")]));
}

#[test]
fn an_exclude_takes_the_nested_classes_too_and_only_if_the_whole_task() {
    let daemon = Daemon::shared();
    let project = projects(&daemon);
    let nested = "class LiveTest { @Nested class Inside { @Test void fails() { throw new Error(); } } }";
    project
        .write("app/src/test/java/app/LiveTest.java", format!("package app; import org.junit.jupiter.api.*; {nested}"));
    project.edit("app/build.gradle", "workingDir =", "exclude '**/LiveTest.class'\n    workingDir =");
    project.edit("core/build.gradle", "forkEvery = 1", "onlyIf { false }");
    project.gradle_with_flaky(&["flakyDetect"]).succeeded().says("the onlyIf of :core:test skips them");
    let report = project.report_in("app/build");
    assert_eq!((report.test_count(), report.verdicts()), (5, vec![]));
    assert!(!project.path("core/build/flaky/report.json").exists());
}

#[test]
fn the_classes_of_enclosed_run_once() {
    let daemon = Daemon::shared();
    let project = projects(&daemon);
    let runner = "@org.junit.runner.RunWith(org.junit.experimental.runners.Enclosed.class)";
    let inner = "public static class Inside { @org.junit.Test public void passes() {} }";
    project.write(
        "core/src/test/java/core/Outer.java",
        format!("package core; {runner} public class Outer {{ {inner} }}"),
    );
    project.gradle_with_flaky(&[":core:flakyDetect"]).succeeded();
    assert_eq!(project.report_in("core/build").test_count(), 5);
}
