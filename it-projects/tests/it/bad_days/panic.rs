//! A bug in the engine. Only its unoptimised build can be asked to panic.

use flaky_it::{Daemon, Project};

const ASKING: &str = "FLAKY_TEST_PANIC";
const ERROR: &str = "flaky hit a bug of its own";

#[test]
fn a_panic_is_a_build_error_with_a_log() {
    let project = Project::copy("stalling").with_env(ASKING, "");
    project.flaky("detect", &[]).failed().says(ERROR).says("detect.log").says("BUILD FAILURE");
    assert!(project.read("target/flaky/logs/detect.log").contains("a test asked for this panic"));
}

/// Needs a daemon that has not started yet.
pub fn assert_survived_by(daemon: &Daemon) {
    let project = daemon.serve(Project::copy("stalling")).with_env(ASKING, "");
    project.gradle_with_flaky(&["flakyDetect"]).failed().says(ERROR).says("Starting a Gradle Daemon");
    project.gradle_with_flaky(&["flakyDetect"]).failed().says(ERROR).never_says("Starting a Gradle Daemon");
}
