//! The Maven plugin's options, and its errors.

use flaky_it::Project;

#[test]
fn help_describes_the_goals_and_options() {
    let output = Project::copy("shop").flaky("help", &["-Ddetail"]).succeeded();
    output.says("flaky:detect").says("flaky:merge").says("User property: flaky.budget");
}

#[test]
fn skip_does_nothing_at_all() {
    let project = Project::copy("shop");
    project.flaky("detect", &["-Dflaky.skip"]).succeeded().says("Skipped, as flaky.skip is set.");
    assert!(!project.path("target").exists());
}
