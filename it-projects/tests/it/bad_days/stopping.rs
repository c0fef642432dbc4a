//! A build that is stopped in the middle of a test, or of `flaky.apply`.

use std::fs;

use flaky_it::{Daemon, Project, repository};
use sysinfo::Signal;

use super::background::{self, Build, PIDS, assert_listed_processes_end};
use super::{VICTIM, goal};

/// So that nothing but the test's own act ends the wait.
fn stalling() -> Project {
    Project::copy("stalling").with_property("flaky.timeout", "1h")
}

#[track_caller]
fn assert_the_moved_file_is_back(project: &Project) {
    assert_eq!(project.read("local.conf"), "The user's own.\n");
}

#[track_caller]
fn assert_partial_report(project: &Project, build_dir: &str) {
    assert_the_moved_file_is_back(project);
    let report = project.report_in(build_dir);
    assert_eq!(report.json["complete"], false);
    assert_eq!(report.verdicts(), [], "the test that was cut short is not to blame");
    assert!(fs::read_to_string(report.folder.join("report.html")).unwrap().contains("incomplete"));
    fs::remove_file(report.folder.join("report.json")).unwrap();
}

#[test]
fn ctrl_c_and_sigterm_leave_a_partial_report_and_no_process() {
    let project = stalling();
    for signal in [Signal::Interrupt, Signal::Term] {
        let build = Build::stalled(&project, &goal(&project, "detect", &[]));
        build.signal(signal);
        build.end().failed().says("stopped early");
        assert_listed_processes_end(&project);
        assert_partial_report(&project, "target");
    }
}

#[test]
fn a_spent_budget_ends_a_test_that_would_never_end() {
    let project = stalling();
    project.write(PIDS, "");
    Build::start(&project, &goal(&project, "detect", &["-Dflaky.budget=3s"])).end().succeeded().says("budget");
    // On a busy machine the budget may be spent before the test starts.
    if !background::listed(&project).is_empty() {
        assert_listed_processes_end(&project);
    }
    assert_partial_report(&project, "target");
}

/// One story, because each step needs what the one before it leaves.
#[test]
fn a_second_run_and_sigkill_lose_neither_the_report_nor_a_source() {
    let project = stalling();
    project.flaky("detect", &[]).succeeded();
    assert_eq!(project.report().verdicts(), VICTIM);
    let stored = project.read("target/flaky/report.json");

    let build = Build::stalled(&project, &goal(&project, "detect", &[]));
    project.flaky("detect", &[]).failed().says("Another flaky run is using").says("Wait for it to end");
    build.signal(Signal::Kill);
    build.end().failed();
    assert_listed_processes_end(&project);
    assert_the_moved_file_is_back(&project);
    assert_eq!(project.read("target/flaky/report.json"), stored);

    // A second name for the same file shows a write in place, however the kill is timed.
    let (folder, source) = (project.path("src/test/java/days"), "src/test/java/days/ModeTest.java");
    fs::hard_link(project.path(source), project.path("../ModeTest.before")).unwrap();
    let (before, changed) = (project.read(source), || fs::metadata(&folder).unwrap().modified().unwrap());
    let untouched = changed();
    let mut repair = Build::start(&project, &goal(&project, "repair", &["-Dflaky.apply"]));
    repair.run_until(|| changed() != untouched || project.read(source) != before);
    repair.signal(Signal::Kill);
    repair.end().never_says("Searching");

    assert_eq!(project.read("../ModeTest.before"), before);
    let after = project.read(source);
    assert!(after == before || after.contains("clearProperty") && after.ends_with("}\n"), "{after}");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(names.filter(|path| path.extension().is_some_and(|it| it == "java")).count(), 2);
}

#[test]
fn a_gradle_daemon_survives_a_panic_and_ctrl_c_and_takes_its_test_jvms_along_when_killed() {
    // Its own, so that the daemon to be killed is one that this test started.
    let own_daemon = Daemon::new(None);
    super::panic::assert_survived_by(&own_daemon);
    let project = own_daemon.serve(stalling());
    let init_script = repository().join("gradle-plugin/flaky.init.gradle");
    let detect = project.gradle_command(&["-I", init_script.to_str().unwrap(), "flakyDetect"]);
    let daemon = || background::parent(background::listed(&project)[0]);

    let build = Build::stalled(&project, &detect);
    let first_daemon = daemon();
    build.signal(Signal::Interrupt);
    assert_listed_processes_end(&project);
    assert!(background::eventually(|| project.path("build/flaky/report.html").exists()));
    build.end().failed();
    assert_partial_report(&project, "build");

    let build = Build::stalled(&project, &detect);
    let second_daemon = daemon();
    let survived = background::is_alive(first_daemon);
    for daemon in [first_daemon, second_daemon] {
        background::send(daemon, Signal::Kill);
    }
    assert_listed_processes_end(&project);
    build.end().failed();
    assert!(survived, "Ctrl-C ended the daemon");
}
