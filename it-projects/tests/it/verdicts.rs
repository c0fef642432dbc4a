//! Results that are easy to get wrong: what is not `failing`, and what is not a clean suite.

use flaky_it::{Project, Report};

/// Why the report is incomplete, each reason with its suspects.
#[track_caller]
fn undone(report: &Report) -> Vec<String> {
    assert_eq!(report.json["complete"], false);
    let undone = report.json["coverage"]["undone"].as_array().unwrap();
    undone.iter().map(|it| format!("{} {}", it["why"], it["tests"]).replace('"', "")).collect()
}

#[test]
fn an_invocation_that_trips_over_an_earlier_one_is_its_victim_and_gets_a_patch() {
    let project = Project::copy("verdicts");
    let output = project.engine("detect repair", &["-Dtest=DrawerTest"]).succeeded();
    output
        .says("DrawerTest#holdsOneCoin(int)[1] leaves state changed for its later invocations")
        .says("DrawerTest.COINS: gained 5");
    let report = project.report();
    let [first, second, third] = [1, 2, 3].map(|number| format!("tills.DrawerTest#holdsOneCoin(int)[{number}]"));
    assert_eq!(report.verdicts(), [(&*second, "victim"), (&*third, "failing")]);
    let cause = report.cause_of(&second);
    assert_eq!((cause.culprits(), cause.state()), (vec![&*first], vec!["tills.DrawerTest.COINS"]));
    assert_eq!(cause.repair_status(), Some("verified"), "{output}");
    project.engine("replay", &["-Dtest=DrawerTest"]).failed().says("expected: <1> but was: <2>");
}

#[test]
fn a_chance_failure_that_was_seen_once_gets_its_rate_from_few_jvms_and_replays() {
    let project = Project::copy("verdicts").with_property("test", "LotteryTest");
    project.write("../draws", "");
    project.engine("detect", &[]).succeeded().says("1 of 1 test is flaky");
    let report = project.report();
    assert_eq!(report.verdicts(), [("tills.LotteryTest#neverDrawsABlank", "nondeterministic")]);
    let rate = &report.finding("tills.LotteryTest#neverDrawsABlank")["rate"];
    let [failures, runs] = ["failures", "runs"].map(|count| rate[count].as_u64().unwrap());
    assert!(runs >= 40 && failures * 2 < runs && runs > report.json["stats"]["jvm_runs"].as_u64().unwrap(), "{rate}");
    project.engine("replay", &[]).failed().says("Reproduced");
}

#[test]
fn a_slow_test_is_waited_for_until_the_budget_ends_and_the_suspects_are_listed() {
    let project = Project::copy("verdicts");
    let output = project.engine("check", &["-Dtest=EveningTest,NightTest", "-Dflaky.budget=35s"]).failed();
    output.says("NightTest#waitsForTheMorning has run for 20 s, and is at Thread.sleep, called from NightTest.java:8");
    output.says("Nothing confirmed in 2 tests, but the search is incomplete: the budget was spent");
    output.says("Suspects, not judged:\n[info]     EveningTest#balances").says("Raise flaky.budget");
    assert_eq!(project.report().verdicts(), []);
    assert_eq!(undone(&project.report()), ["budget [tills.EveningTest#balances]"]);
}

#[test]
fn a_test_that_we_stopped_is_not_failing() {
    let project = Project::copy("verdicts");
    project.engine("check", &["-Dtest=NightTest", "-Dflaky.timeout=3s"]).failed().says("never ended within the time");
    assert_eq!(project.report().verdicts(), []);
    assert_eq!(undone(&project.report()), ["time-limit [tills.NightTest#waitsForTheMorning]"]);
}

#[test]
fn a_build_with_tests_of_which_we_select_none_is_not_called_clean() {
    let project = Project::copy("verdicts");
    let output = project.engine("check", &["-Dtest=ReceiptTest#multiplies", "-Dflaky.exclude=NightTest"]).failed();
    output.says("the build's filter names classes that hold 2 tests, but flaky selected none");
    assert_eq!(undone(&project.report()), ["selection []"]);
}
