//! Tests that a late thread breaks, and concurrent tests that wait well.

use flaky_it::{Project, Report, tool};

const TIMING: [&str; 2] = ["-Dflaky.seed=1", "-Dflaky.kinds=timing"];

/// Each test with the shape of its cause.
const RACES: [(&str, &str); 19] = [
    ("AuditTest#beginsEmpty", "outlives-its-test"),
    ("EchoTest#echoesAOne", "fixed-sleep"),
    ("EchoTest#echoesATwo", "fixed-sleep"),
    ("MainCodeTest#countsEverySale", "interleaving"),
    ("MainCodeTest#getsWhatWasPromised", "interleaving"),
    ("MainCodeTest#passesOnceTheGateIsOpen", "never-ends"),
    ("MainCodeTest#paysBothWays", "never-ends"),
    ("MainCodeTest#reservesASeatOnce", "interleaving"),
    ("OutboxTest#keepsWhatItSent", "fixed-sleep"),
    ("OutboxTest#sends", "fixed-sleep"),
    ("RacesTest#doesNotWait", "no-wait"),
    ("RacesTest#expectsTasksInOrder", "task-order"),
    ("RacesTest#expectsToBeAheadOfAWorker", "ahead-of-a-worker"),
    ("RacesTest#expectsToWakeOnTime", "elapsed-time"),
    ("RacesTest#sleepsForAPool", "fixed-sleep"),
    ("RacesTest#sleepsForAThreadOfItsOwn", "fixed-sleep"),
    ("RacesTest#sleepsForATimer", "fixed-sleep"),
    ("RacesTest#waitsForTheWrongThing", "wrong-wait"),
    ("RacesTest#waitsTooBriefly", "short-limit"),
];

fn shape(report: &Report, test: &str) -> String {
    report.cause_of(&format!("races.{test}")).json["race"]["shape"].as_str().unwrap().to_owned()
}

#[test]
fn a_fixed_sleep_is_told_with_both_lines_and_its_margin_and_replays() {
    let project = Project::copy("races");
    let output = project.engine("detect", &[TIMING[0], TIMING[1], "-Dflaky.tests=OutboxTest"]).succeeded();
    output
        .says("1 cause makes 2 ")
        .says("does not wait for the thread that changes Outbox.sent")
        .says("Outbox.java:14")
        .says(" ms, then reads Outbox.sent")
        .says(" ms late");
    project.engine("replay", &["-Dflaky.tests=OutboxTest#sends"]).failed().says("the worker held at line");
}

#[track_caller]
fn assert_every_race_is_found(project: Project) {
    let project = project.alone();
    project.engine("detect", &TIMING).succeeded();
    let report = project.report();
    let summary = &report.cause_of("races.MainCodeTest#reservesASeatOnce").json["summary"];
    assert!(summary.as_str().unwrap().starts_with("Tickets.reserve has a bug"), "{summary}");
    assert_eq!(RACES.map(|(test, _)| (test, shape(&report, test))), RACES.map(|(test, it)| (test, it.to_owned())));
    assert_eq!(report.verdicts().len(), RACES.len());
}

#[test]
#[ignore = "sleeps for a minute"]
fn every_shape_of_race_is_found() {
    assert_every_race_is_found(Project::copy("races"));
}

#[test]
#[ignore = "needs other JDKs"]
fn every_shape_of_race_is_found_on_the_oldest_jdk() {
    assert_every_race_is_found(Project::copy("races").with_jdk(&tool(&["jdk", "8"])));
}

#[test]
#[ignore = "needs other JDKs"]
fn a_virtual_thread_is_held_on_the_newest_jdk() {
    let project = Project::copy("races").with_jdk(&tool(&["jdk", "25"])).alone();
    let outbox = "src/main/java/races/Outbox.java";
    let virtual_threads = "virtualThreads();

    private static ExecutorService virtualThreads() {
        try {
            return (ExecutorService) Executors.class.getMethod(\"newVirtualThreadPerTaskExecutor\").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }";
    project.write(outbox, project.read(outbox).replace("Executors.newSingleThreadExecutor();", virtual_threads));
    project.engine("detect", &[TIMING[0], TIMING[1], "-Dflaky.tests=OutboxTest"]).succeeded();
    assert_eq!(shape(&project.report(), "OutboxTest#sends"), "fixed-sleep");
}

#[test]
#[ignore = "waits for half a minute"]
fn tests_that_wait_for_the_right_thing_are_not_accused() {
    let project = Project::copy("patient");
    project
        .engine("detect", &[TIMING[0], TIMING[1], "-Dflaky.thorough"])
        .succeeded()
        .says("holds of threads in 38 tests");
    assert_eq!(project.report().verdicts(), []);
}

#[test]
#[ignore = "sleeps for a minute"]
fn the_schedulers_of_libraries_a_short_timeout_and_a_lost_update_on_one_line_are_found() {
    let project = Project::copy("schedulers").alone();
    project.engine("repair", &TIMING).succeeded().says("Tally.add has a bug");
    let report = project.report();
    for (test, shape, status) in [
        ("countsFromTwoThreads", "interleaving", "suggested"),
        ("hasAShortTimeout", "short-limit", "verified"),
        ("sleepsForNetty", "fixed-sleep", "verified"),
        ("sleepsForReactor", "fixed-sleep", "verified"),
        ("sleepsForRxJava", "fixed-sleep", "verified"),
    ] {
        let cause = report.cause_of(&format!("schedulers.SchedulersTest#{test}"));
        assert_eq!(
            (cause.json["race"]["shape"].as_str(), cause.repair_status()),
            (Some(shape), Some(status)),
            "{test}"
        );
    }
}
