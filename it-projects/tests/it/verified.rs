//! A patch that makes the victim pass is not yet right: it must put the state back, do no harm, and be needed.

use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use flaky_it::{Project, Report};

const SEED: &str = "-Dflaky.seed=1";

static TEMPTING: LazyLock<(Project, Report)> = LazyLock::new(|| {
    let project = Project::copy("leaks-tempting");
    project.engine("repair", &[SEED]).succeeded();
    let report = project.report();
    (project, report)
});

/// The file that the victim's patch changes, and the lines that it adds.
#[track_caller]
fn patch(victim: &str, status: &str) -> (String, String) {
    let cause = TEMPTING.1.cause_of(victim);
    assert_eq!(cause.repair_status(), Some(status), "{}", cause.json["repair"]);
    let file = cause.patch().lines().find_map(|line| Some(line.strip_prefix("+++ ")?.rsplit('/').next()?.to_owned()));
    (file.unwrap(), cause.added_lines().join(" "))
}

#[test]
fn a_collection_with_defaults_gets_them_back() {
    let (_, added) = patch("defaults.BrowserTest#reachesTheWeb", "verified");
    assert!(added.contains(".addAll(originalBlocked);") && !added.contains("Ports.clear()"), "{added}");
}

#[test]
fn a_third_value_is_no_cure() {
    let (_, added) = patch("third.DayTest#goesUp", "verified");
    assert!(added.contains("topFloorField.set(null, 5);") && !added.contains("unlockTheRoof"), "{added}");
}

#[test]
fn a_cure_that_puts_back_one_of_two_fields_is_not_verified() {
    let (_, added) = patch("halved.DoorTest#opensAtOnce", "verified");
    assert!(added.contains("\"armed\"") && !added.contains("arm(0)"), "{added}");
}

#[test]
fn a_cure_follows_the_tear_down_that_asserts_through_a_helper() {
    assert_eq!(patch("helped.IdleTest#isQuiet", "verified").1, "try { noErrors(); } finally { Log.clear(); }");
}

#[test]
fn a_cure_follows_an_inherited_check_that_main_code_makes() {
    let (file, added) = patch("inherited.SaveTest#isQuiet", "verified");
    assert_eq!(file, "Watched.java");
    assert_eq!(added, "try { Log.finish(); } finally { Log.clear(); }");
}

#[test]
fn a_cure_follows_a_rule_that_asserts() {
    let (_, added) = patch("ruled.IdleTest#isQuiet", "verified");
    assert!(added.ends_with("@AfterClass public static void tearDownClass() { Log.clear(); }"), "{added}");
}

#[test]
fn a_reset_in_the_victim_is_only_suggested() {
    assert_eq!(patch("shielded.IdleTest#isQuiet", "suggested").0, "IdleTest.java");
}

#[test]
fn a_method_that_no_running_test_calls_is_not_run_if_it_reaches_a_file() {
    let (_, added) = patch("outside.DeskTest#isTidy", "verified");
    assert!(added.contains("getDeclaredField(\"OPEN\")"), "{added}");
    assert_eq!(TEMPTING.0.read("drafts.txt").trim(), "Dear Ada");
    let log = TEMPTING.0.read("target/flaky/logs/repair.log");
    assert!(log.contains("it was not run: no test calls that code"), "{log}");
}

#[test]
fn a_collection_that_may_be_kept_in_a_file_is_not_emptied_by_reflection() {
    let cause = TEMPTING.1.cause_of("stored.EmptyTest#hasNoOrders");
    assert_eq!(cause.json["repair"]["summary"], "Run PlaceTest in a JVM of its own");
    assert!(!TEMPTING.0.read("target/flaky/logs/repair.log").contains("Orders.ROWS by reflection"));
}

#[test]
fn no_patch_outlives_the_leak_that_it_was_made_for() {
    let project = Project::copy("surroundings");
    let only = [SEED, "-Dtest=ImportTest,DisplayTest", "-Dflaky.tests=DisplayTest"];
    project.engine("detect", &only).succeeded().says("repair").never_says("flaky.apply");
    project.engine("repair", &only).succeeded().says("1 of 1 cause repaired").says("flaky.apply");
    project.engine("detect repair", &only).succeeded().says("1 of 1 cause repaired");
    let mut without_surroundings = project.report().json;
    without_surroundings.as_object_mut().unwrap().remove("surroundings");

    project.write("src/test/resources/unit.txt", "kg");
    let applying = [&only[..], &["-Dflaky.apply"]].concat();
    project.engine("repair", &applying).succeeded().says("detecting again").says("There is nothing to repair");

    // A merged or older report cannot tell that it is stale.
    project.write("target/flaky/report.json", without_surroundings.to_string());
    project.engine("repair", &applying).succeeded().says("no longer fails").never_says("Applied");
    assert_eq!(project.report().cause_of("unit.DisplayTest#isMetric").repair_status(), Some("none"));
}

#[test]
fn no_zone_is_pinned_for_a_test_that_depends_on_the_hour() {
    let hour = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() / 3600 % 24;
    let project = Project::copy("surroundings").with_env("JAVA_TOOL_OPTIONS", "-Duser.timezone=UTC");
    let options = [SEED, "-Dtest=KioskTest", "-Dflaky.kinds=environment", &format!("-Dopens={hour}")];
    project.engine("repair", &options).succeeded();
    let report = project.report();
    for (test, blame) in [("isOpen", "depends on the time of day"), ("isOpenInGreenwich", "the default time zone")] {
        let cause = report.cause_of(&format!("hour.KioskTest#{test}"));
        assert!(cause.json["summary"].as_str().unwrap().contains(blame), "{}", cause.json);
        // That cure's constant lies within the opening hours at one hour of the day.
        let is_constant = cause.json["repair"]["summary"] == "Start from a constant time in KioskTest";
        assert!(cause.repair_status() == Some("none") || is_constant, "{}", cause.json);
    }
}
