//! `explain` for one test, with no reports to start from.

use flaky_it::Project;

const OUTBOX: &str = "src/main/java/post/Outbox.java";

#[test]
fn a_name_is_enough_and_only_lines_that_really_ran_count_as_changed() {
    let project = Project::copy("on-demand").in_git();
    project.edit(OUTBOX, "\"empty\"", "\"no text\"");
    project.edit(OUTBOX, "return sent.size();", "return sent.size() + 0;");

    let output = project
        .engine("explain", &["-Dflaky.tests=OutboxTest#sends", "-Dflaky.since=HEAD", "-Dflaky.kinds=all"])
        .succeeded();

    output
        .says("OutboxTest#sends: timing-dependent; ")
        .says("It ran lines that changed since HEAD, at Outbox.java:17.");
    output.never_says("Trying unordered").never_says("the build's:");
    assert_eq!(project.report().verdicts(), [("post.OutboxTest#sends", "nondeterministic")]);
    project.engine("explain", &["-Dflaky.tests=OutboxTest#gone"]).failed().says("matches no test that this build runs");
    project.engine("explain", &[]).failed().says("Name the test in flaky.tests");
}

#[test]
fn a_pasted_trace_names_the_test_and_picks_among_its_causes() {
    let project = Project::copy("on-demand");
    let trace = [
        "\u{feff}2026-03-01T10:00:00.1234567Z [\x1b[1;31mERROR\x1b[m] org.junit.ComparisonFailure: expected:<[I]NVOICE>",
        "2026-03-01T10:00:00.1234568Z \tat org.junit.Assert.assertEquals(Assert.java:117)",
        "2026-03-01T10:00:00.1234569Z \tat post.OutboxTest.sendsUnderAHeading(OutboxTest.java:22)",
    ];
    project.write("trace.txt", trace.join("\r\n"));

    let output = project.engine("explain", &["-Dflaky.log=trace.txt", "-Dflaky.kinds=timing,environment"]).succeeded();

    output.says("OutboxTest#sendsUnderAHeading: environment-dependent; ");
    output.says("It is the same failure as the build's: ComparisonFailure at OutboxTest.java:22.");
    assert_eq!(project.report().causes().len(), 2);
}

#[test]
#[ignore = "takes every step, and loads all cores"]
fn a_sound_test_is_not_accused_and_all_that_was_tried_is_listed() {
    let project = Project::copy("on-demand");
    let output = project.flaky("explain", &["-Dflaky.tests=OutboxTest#startsEmpty", "-Dflaky.kinds=all"]).succeeded();
    output
        .says("OutboxTest#startsEmpty: did not reproduce; it passed 15 times alone and ")
        .says("times under CPU load");
    output.says("JVM runs, and tried: ").says("each test twice in one JVM").says("a sweep of other orders");
    assert!(project.report().verdicts().is_empty());
}
