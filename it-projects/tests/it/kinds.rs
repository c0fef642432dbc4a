//! Tests that rely on an unspecified order, on this machine's settings or on timing, and tests that only look as if.

use std::sync::LazyLock;

use flaky_it::{Daemon, Project, Report, tool};

/// The sample passes with these, whatever this machine has. They come from outside the build, so nothing is pinned.
const DEFAULTS: &str = "-Dfile.encoding=UTF-8 -Duser.timezone=UTC -Duser.language=en -Duser.country=US";
const KINDS: &str = "flaky.kinds=unordered,environment,timing";
const SEED: &str = "-Dflaky.seed=1";

static ASSUMING: LazyLock<(Project, Report)> = LazyLock::new(|| {
    let project = Project::copy("assumptions").with_env("JAVA_TOOL_OPTIONS", DEFAULTS);
    project.engine("detect repair", &[SEED, &format!("-D{KINDS}")]).succeeded();
    let report = project.report();
    (project, report)
});

#[track_caller]
fn repair(test: &str) -> (&'static str, String) {
    let cause = ASSUMING.1.cause_of(&format!("library.{test}"));
    (cause.repair_status().unwrap(), cause.added_lines().join("\n"))
}

#[track_caller]
fn assert_verdicts(report: &Report) {
    let expected = [
        ("library.ExportTest#writesAHeaderOfTaggedColumns", "implementation-dependent"),
        ("library.QueryTest#joinsThreeTerms", "implementation-dependent"),
        ("library.QueryTest#joinsTwoTerms", "implementation-dependent"),
        ("library.ReceiptTest#fitsTheName", "environment-dependent"),
        ("library.ReceiptTest#showsTheDay", "environment-dependent"),
        ("library.ReceiptTest#showsTheFine", "environment-dependent"),
        ("library.ReminderTest#isSentInTheBackground", "nondeterministic"),
        ("library.ShelfTest#labelsInCapitals", "environment-dependent"),
        ("library.ShelfTest#listsItsTitles", "implementation-dependent"),
    ];
    assert_eq!(report.verdicts(), expected);
}

#[test]
fn each_assumption_gets_its_verdict() {
    assert_verdicts(&ASSUMING.1);
}

#[test]
#[ignore = "needs other JDKs"]
fn the_verdicts_are_the_same_on_the_oldest_jdk_with_gradle() {
    let daemon = Daemon::new(Some("8.11"));
    let project = daemon.serve(Project::copy("assumptions").with_jdk(&tool(&["jdk", "8"])));
    let project = project.with_env("JAVA_TOOL_OPTIONS", DEFAULTS);
    project.gradle_with_flaky(&["flakyDetect", "-Pflaky.seed=1", &format!("-P{KINDS}")]).succeeded();
    assert_verdicts(&project.report_in("build"));
}

#[track_caller]
fn assert_every_order_is_provoked(project: Project) {
    project
        .engine("detect", &[SEED, "-Dflaky.kinds=unordered"])
        .succeeded()
        .says("Kinds not tried: order, idempotence");
    let report = project.report();
    let found = report.verdicts();
    assert!(found.iter().all(|(_, verdict)| *verdict == "implementation-dependent"), "{found:?}");
    assert_eq!((found.len(), report.test_count()), (11, 11), "{found:?}");
}

#[test]
fn every_order_that_the_jdk_leaves_open_is_provoked() {
    assert_every_order_is_provoked(Project::copy("orders"));
}

#[test]
#[ignore = "needs other JDKs"]
fn every_order_is_provoked_on_the_newest_jdk() {
    assert_every_order_is_provoked(Project::copy("orders").with_jdk(&tool(&["jdk", "25"])));
}

#[test]
fn the_line_that_made_a_collection_and_the_line_that_relied_on_it_are_named() {
    let cause = ASSUMING.1.cause_of("library.ShelfTest#listsItsTitles");
    let sources: Vec<_> = cause.json["sites"].as_array().unwrap().iter().map(|site| &site["source"]).collect();
    let made = "private final Map<String, Integer> copies = new HashMap<>();";
    assert_eq!(sources, [made, "return new ArrayList<>(copies.keySet());"]);
}

#[test]
fn a_patch_is_verified_only_if_it_leaves_main_code_alone_and_checks_the_same_elements() {
    for (test, status, added) in [
        ("ExportTest#writesAHeaderOfTaggedColumns", "verified", "new LinkedHashSet<>()"),
        ("ReceiptTest#fitsTheName", "verified", "getBytes(StandardCharsets.UTF_8)"),
        ("ReceiptTest#showsTheDay", "verified", "atZone(ZoneOffset.UTC)"),
        ("ReceiptTest#showsTheFine", "verified", "String.format(Locale.US, "),
        ("ShelfTest#labelsInCapitals", "verified", "Locale.setDefault("),
        ("QueryTest#joinsTwoTerms", "verified", "withSortedParameters("),
        ("ShelfTest#listsItsTitles", "verified", "countsOf("),
        ("ReminderTest#isSentInTheBackground", "verified", "waitUntil(10000, () -> sent.get())"),
    ] {
        let (found, lines) = repair(test);
        assert!(found == status && lines.contains(added), "{test} is {found}:\n{lines}");
    }
}

#[test]
fn replay_brings_back_the_seed_or_the_setting() {
    for test in ["QueryTest#joinsTwoTerms", "ReceiptTest#showsTheDay", "ReminderTest#isSentInTheBackground"] {
        ASSUMING.0.engine("replay", &[&format!("-Dflaky.tests={test}")]).failed().says("Reproduced");
    }
}

#[test]
fn sound_uses_of_maps_dates_threads_and_randomness_are_not_reported() {
    let project = Project::copy("sound-habits");
    project.engine("detect", &[SEED, "-Dflaky.kinds=all"]).succeeded().says("No flaky test found");
    assert_eq!(project.report().verdicts(), []);
}

#[test]
fn a_leak_that_breaks_another_test_and_its_own_next_run_is_one_cause_under_either_key() {
    let project = Project::copy("registry");
    project.engine("check", &["-Dflaky.kinds=idempotence", "-Dflaky.accept"]).succeeded();
    // An empty value leaves the default, which is every kind.
    let output = project.engine("check", &["-Dflaky.kinds="]).succeeded();
    output.says("Found: GaugeTest#staysPublished leaves").says("1 cause known already").never_says("Kinds not tried");
    let report = project.report();
    let expected =
        [("registry.GaugeTest#isWithdrawn", "victim"), ("registry.GaugeTest#staysPublished", "non-idempotent")];
    assert_eq!((report.verdicts(), report.causes().len()), (expected.into(), 1));
}
