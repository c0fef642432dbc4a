//! JUnit 3, JUnit 4, Jupiter and TestNG: what is found in each, and what is left alone.

use std::sync::LazyLock;

use flaky_it::{Output, Project, Report};

struct Detected {
    project: Project,
    output: Output,
    report: Report,
}

fn detect(project: Project) -> Detected {
    let output = project.engine("detect", &[]).succeeded();
    Detected { report: project.report(), project, output }
}

static MIXED: LazyLock<Detected> = LazyLock::new(|| detect(Project::copy("mixed-frameworks")));

#[test]
fn declared_steps_and_raw_output_are_no_findings() {
    assert_eq!(
        MIXED.report.verdicts(),
        [
            ("mixed.ChairsTest#testCounts", "victim"),
            ("mixed.GreetingTest#isUnderstood[0]", "victim"),
            ("mixed.NoPowerTest#heats", "failing"),
            ("mixed.NoPowerTest#lights", "failing"),
            ("mixed.VisitTest#comesInPairs(int)[2]", "failing"),
            ("mixed.VisitTest$AtTheDoor#walksIn(int)[1]", "victim"),
        ]
    );
}

#[test]
fn causes_are_found_within_and_across_frameworks() {
    for (victim, culprit) in [
        ("mixed.ChairsTest#testCounts", "mixed.ChairsTest#testBreaksOne"),
        ("mixed.GreetingTest#isUnderstood[0]", "mixed.VisitTest$AtTheDesk#switchesLanguage"),
        ("mixed.VisitTest$AtTheDoor#walksIn(int)[1]", "mixed.LockTest#locks"),
    ] {
        assert_eq!(MIXED.report.cause_of(victim).culprits(), [culprit]);
    }
}

#[test]
fn a_helper_with_the_name_of_a_test_is_no_test() {
    assert_eq!(MIXED.report.test_count(), 19);
    for order in MIXED.report.json["orders"].as_array().unwrap() {
        let locks = order["tests"].as_array().unwrap().iter().filter(|id| id.as_str().unwrap().contains("#locks"));
        assert!(locks.count() <= 1, "{order}");
    }
}

#[test]
fn a_class_whose_set_up_throws_fails_with_that_error() {
    let failure = &MIXED.report.finding("mixed.NoPowerTest#heats")["failure"];
    assert_eq!(failure["message"], "no power");
    assert_eq!(failure["site"], "NoPowerTest.java:9");
}

#[test]
fn the_printed_replay_of_a_parameterized_victim_works() {
    for (name, failure) in [("isUnderstood[0]", "GreetingTest.java:21"), ("walksIn(int)[1]", "VisitTest.java:23")] {
        MIXED.project.paste(MIXED.output.command(name)).failed().says(failure);
    }
}

#[test]
fn testng_leaks_through_instance_fields_but_keeps_its_declared_orders() {
    let Detected { report, .. } = detect(Project::copy("testng"));
    assert_eq!(report.verdicts(), [("library.ShelfTest#lacks[2]", "victim")]);
    assert_eq!(report.causes()[0].culprits(), ["library.ShelfTest#stores"]);
}

#[test]
fn a_testng_suite_file_chooses_the_tests_and_declares_their_order() {
    let project = Project::copy("testng").with_property("testng.version", "6.8.8");
    project.flaky("detect", &["-Dsurefire.suiteXmlFiles=suite.xml"]).succeeded();
    let report = project.report();
    assert_eq!(report.test_count(), 5);
    assert_eq!(report.verdicts(), []);
}

#[test]
#[ignore = "compiles Groovy"]
fn spock_features_are_reordered_unless_stepwise() {
    let project = Project::copy("spock");
    project.flaky("detect repair", &["-Dflaky.seed=1"]).succeeded();
    let report = project.report();
    assert_eq!(report.verdicts(), [("oven.OvenTest#is cooler than #limit degrees(Object)[0]", "victim")]);
    assert_eq!(report.causes()[0].culprits(), ["oven.OvenTest#heats up"]);
    assert_eq!(report.causes()[0].repair_status(), Some("none"));
}

#[test]
#[ignore = "starts a Spring context in every JVM"]
fn spring_contexts_leak_through_the_database_that_they_share() {
    let Detected { report, .. } = detect(Project::copy("spring-boot"));
    assert_eq!(report.verdicts(), [("hotel.RoomsTest#hasTwoRooms", "victim")]);
    assert_eq!(report.causes()[0].culprits(), ["hotel.RenovationTest#closesARoom"]);
}

#[test]
#[ignore = "fetches Cucumber"]
fn the_scenarios_behind_a_suite_are_reordered() {
    let project = Project::copy("cucumber").with_usual_java();
    project.flaky("detect", &[]).succeeded();
    let report = project.report();
    assert_eq!(report.verdicts(), [("bakery.FeaturesTest#is cold at first", "victim")]);
    assert_eq!(report.causes()[0].state(), ["bakery.Steps.hot"]);
}

#[test]
#[ignore = "starts Quarkus in every JVM"]
fn classes_under_quarkus_are_reordered() {
    let project = Project::copy("quarkus").with_usual_java();
    project.flaky("detect", &[]).succeeded();
    let report = project.report();
    assert_eq!(report.verdicts(), [("depot.CountTest#hasThreeCrates", "victim")]);
    assert_eq!(report.causes()[0].culprits(), ["depot.DeliveryTest#addsACrate"]);
}
