//! Patches for tests that wait badly for another thread.

use flaky_it::{Project, Report};

fn repaired(project: &Project) -> Report {
    project.engine("detect repair", &["-Dflaky.seed=1", "-Dflaky.kinds=timing"]).succeeded();
    project.report()
}

#[track_caller]
fn assert_patch(report: &Report, test: &str, status: &str, added: &str) {
    let cause = report.cause_of(test);
    assert_eq!(cause.repair_status(), Some(status), "{test}: {}", cause.json["repair"]);
    assert!(cause.added_lines().join("\n").contains(added), "{test}:\n{}", cause.patch());
}

#[test]
fn each_way_of_waiting_badly_gets_its_own_cure_and_a_getter_that_takes_is_not_polled() {
    let report = repaired(&Project::copy("waits"));
    for (test, added) in [
        ("PrinterTest#prints", "waitUntilPasses(10000, () -> assertThat(printer.printed(), is(1)));"),
        ("PrinterTest#printsTwoPages", "waitUntil(10000, () -> printer.printed() == 2);"),
        ("PrinterTest#saysWhenItIsWarm", "timeout(10000)).run();"),
        ("PrinterTest#signals", "assertTrue(done.await(10, TimeUnit.SECONDS));"),
        ("ServerTest#greets", "server = new ServerSocket("),
    ] {
        assert_patch(&report, &format!("waits.{test}"), "verified", added);
    }
    assert_eq!(report.cause_of("waits.PrinterTest#scans").repair_status(), Some("none"));
}

#[test]
#[ignore = "repeats a search of half a minute"]
fn without_lambdas_the_wait_is_a_loop() {
    let report = repaired(&Project::copy("waits").with_property("maven.compiler.source", "7"));
    assert_patch(&report, "waits.PrinterTest#prints", "verified", "while (!is(1).matches(printer.printed()) &&");
}

#[test]
#[ignore = "holds threads for a minute"]
fn what_the_test_holds_is_awaited_and_a_race_in_main_code_is_not_hidden() {
    let report = repaired(&Project::copy("races").alone());
    assert_patch(&report, "races.RacesTest#sleepsForAPool", "verified", "pool.awaitTermination(");
    assert_patch(&report, "races.RacesTest#expectsTasksInOrder", "verified", "first.get(10, ");
    assert_patch(&report, "races.MainCodeTest#countsEverySale", "suggested", "public synchronized void sell()");
    assert_eq!(report.cause_of("races.RacesTest#expectsToWakeOnTime").repair_status(), Some("none"));
}
