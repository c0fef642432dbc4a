//! The daily loop: `flaky.since`, `explain`, `check`, `history`, shards and `merge`.

use std::fs;

use flaky_it::{Daemon, Project};

const CULPRIT: &str = "shop.RatesTest#usesFixedRates";
const CART_TEST: &str = "src/test/java/shop/CartTest.java";
const RATES_TEST: &str = "src/test/java/shop/RatesTest.java";

fn add_test_class(project: &Project, name: &str, body: &str) {
    let imports = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;";
    project.write(
        format!("src/test/java/shop/{name}.java"),
        format!("package shop;\n{imports}\nclass {name} {{\n{body}\n}}\n"),
    );
}

fn copy_report(project: &Project, from: &str, to: &str) {
    project.write(format!("{to}/report.json"), project.read(&format!("{from}/flaky/report.json")));
}

#[test]
fn the_gate_lets_known_causes_through_and_stops_new_ones_before_a_commit() {
    let project = Project::copy("shop").in_git();
    project.engine("check", &["-Dflaky.accept"]).succeeded().says("Added 1 cause to flaky-known.txt");
    assert!(project.read("flaky-known.txt").contains("order  RatesTest#usesFixedRates leaves Rates.provider changed"));
    project.commit();

    add_test_class(&project, "TaxTest", "@Test void standard() { assertEquals(20, Rates.of(\"FR\")); }");
    let output = project.engine("check", &["-Dflaky.since=HEAD"]).succeeded();
    output.says("changes to 1 file can affect 1 of 6 tests").says("1 cause known already");
    assert_eq!(project.report().verdicts(), [("shop.TaxTest#standard", "victim")]);
    project.commit();

    add_test_class(&project, "ZeroTest", "@Test void doubles() {\nRates.use(country -> 40);\n}");
    project.write("flaky-known.txt", "");
    let output = project.engine("check", &["-Dflaky.since=HEAD"]).failed();
    output.says("1 cause of flaky tests not in flaky-known.txt");
    assert!(project.report().cause_of("shop.CartTest#total").culprits().contains(&"shop.ZeroTest#doubles"));
    let sarif: serde_json::Value = serde_json::from_str(&project.read("target/flaky/report.sarif")).unwrap();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/test/java/shop/ZeroTest.java");
    assert_eq!(place["region"]["startLine"], 6);
    assert!(project.read("target/flaky/summary.md").starts_with("## flaky: 1 new cause"));
    assert!(project.read("target/flaky/idoft.csv").contains(",.,shop.CartTest.total,OD-Vic,,,"));
}

/// The build's own order is green; this makes the culprit the last of its class.
fn without_the_cleaner(project: Project) -> Project {
    project.edit(RATES_TEST, "@Test\n    void resetRestoresStandardRates", "void resetRestoresStandardRates");
    project
}

#[test]
fn explain_gives_each_failure_of_a_red_build_its_answer() {
    let project = without_the_cleaner(Project::copy("shop")).in_git();
    add_test_class(
        &project,
        "OtherTest",
        "@Test void wrong() { assertEquals(1, 2); }
         @Test void onlyInCi() { assertNull(System.getProperty(\"ci\")); }
         @Test void everyOtherTime() throws Exception {
             java.io.File mark = new java.io.File(System.getenv(\"MARK\"));
             try (java.io.Writer more = new java.io.FileWriter(mark, true)) { more.write('x'); }
             assertEquals(0, mark.length() % 2);
         }",
    );
    // Only a file that was there before outlasts a run.
    project.write("../mark", "");
    let mark = project.path("../mark");
    let project = project.with_env("MARK", mark);
    let red = project.maven(&["test", "-Dsurefire.runOrder=reversealphabetical", "-Dci"]).failed();
    project.write("../ci/build.log", red.text.lines().map(|line| format!("12:00:00 {line}\r\n")).collect::<String>());
    fs::rename(project.path("target/surefire-reports"), project.path("../ci/reports")).unwrap();

    let output = project
        .flaky("explain", &["-Dflaky.reports=../ci", "-Dflaky.log=../ci/build.log", "-Dflaky.since=HEAD"])
        .succeeded();

    output.says("with the order taken from the log");
    output.says(
        "and 1 more: order-dependent; RatesTest#usesFixedRates leaves Rates.provider changed. It is the same failure",
    );
    output.says("It ran no line that changed since HEAD");
    output.says("OtherTest#wrong: a real failure; it fails alone too");
    output.says("It ran lines that changed since HEAD, at OtherTest.java:");
    output.says("OtherTest#everyOtherTime: nondeterministic; it failed");
    output.says("OtherTest#onlyInCi: did not reproduce; it passed 2 times in the given order and 15 times alone");
    assert_eq!(project.report().cause_of("shop.CartTest#tax").culprits(), [CULPRIT]);
}

#[test]
fn repair_goes_on_from_what_explain_made_of_a_list() {
    let project = Project::copy("shop");
    let revealed = r#"{"order": ["shop.RatesTest.usesFixedRates"], "result": "FAILURE"}"#;
    let intended = r#"{"order": [], "result": "PASS"}"#;
    project.write(
        "flaky-lists.json",
        format!(r#"{{"dts": [{{"name": "shop.CartTest.total", "intended": {intended}, "revealed": {revealed}}}]}}"#),
    );
    let output = project.engine("explain repair", &["-Dflaky.reports=flaky-lists.json"]).succeeded();
    output.says("CartTest#total: order-dependent").never_says("Sweeping");
    assert_eq!(project.report().cause_of("shop.CartTest#total").repair_status(), Some("verified"));
    assert!(project.read("target/flaky/idoft.csv").contains("shop.CartTest.total,OD-Vic,,,Repaired"));
}

#[test]
fn history_ranks_flips_once_and_survives_clean() {
    let project = Project::copy("shop");
    project.edit(CART_TEST, "assertEquals(0, new", "assertEquals(Integer.getInteger(\"empty\", 0), new");
    project.maven(&["test"]).succeeded();
    project.flaky("history", &[]).succeeded().says("Recorded 1 build").says("None of 5 tests flaked");
    project.maven(&["test", "-Dempty=1", "-Dpassword=hunter2"]).failed();
    project.flaky("history", &[]).succeeded().says("CartTest#startsEmpty").says("1 flip on unchanged code");

    fs::rename(project.path("target/surefire-reports"), project.path("kept")).unwrap();
    fs::remove_dir_all(project.path("target")).unwrap();
    let output = project.flaky("history", &["-Dflaky.reports=kept"]).succeeded();
    output.says("already").says("1 of 5 tests flaked in 2 builds").says("expected: <1> but was: <0>");
    assert!(!String::from_utf8_lossy(&fs::read(project.path(".flaky/history.db")).unwrap()).contains("hunter2"));
}

#[test]
fn merged_shards_name_the_cause_and_a_lost_one_is_no_pass() {
    let project = Project::copy("shop");
    for shard in ["1", "2"] {
        project.engine("detect", &[&format!("-Dflaky.shard={shard}/2")]).succeeded();
        copy_report(&project, "target", &format!("shards/{shard}"));
    }
    fs::remove_dir_all(project.path("target")).unwrap();

    project.flaky("merge", &["-Dflaky.reports=shards"]).succeeded();
    let report = project.report();
    assert_eq!(report.verdicts(), [("shop.CartTest#tax", "victim"), ("shop.CartTest#total", "victim")]);
    assert_eq!((report.causes().len(), report.causes()[0].culprits()), (1, vec![CULPRIT]));
    assert_eq!(report.json["complete"], true);

    project.write("flaky-known.txt", format!("{} order\n", report.causes()[0].json["key"].as_str().unwrap()));
    let output = project.engine("check", &["-Dflaky.reports=shards/1"]).failed();
    output.says("Missing shards: 2/2").says("The search is incomplete, which is not a pass");
}

#[test]
#[ignore = "runs every goal through Gradle"]
fn gradle_has_the_same_loop() {
    let daemon = Daemon::shared();
    let project = daemon.serve(without_the_cleaner(Project::copy("shop")));
    project.edit("build.gradle.kts", "id(\"dev.flaky\") version \"0.1.0\"", "");
    project.edit("build.gradle.kts", "flaky {\n    seed = 7\n}", "");
    let project = project.in_git();
    add_test_class(
        &project,
        "SalesTest",
        "@Test @DisplayName(\"France has a rate\") void france() { assertEquals(20, Rates.of(\"FR\")); }
         @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {0, 100})
         void taxed(int cents) { assertEquals(cents / 5, new Cart().add(cents).tax(\"FR\")); }",
    );
    let gradle = |args: &[&str]| project.gradle_with_flaky(args);

    let output = gradle(&["test", "flakyHistory", "flakyExplain", "--continue"]).failed();
    output.says("Recorded 1 build").says("order-dependent; RatesTest#usesFixedRates");
    let explained = project.report_in("build");
    assert_eq!(explained.verdicts(), [("shop.SalesTest#france", "victim"), ("shop.SalesTest#taxed(int)[2]", "victim")]);

    let output = gradle(&["flakyCheck", "-Pflaky.since=HEAD", "-Pflaky.shard=1/1"]).failed();
    output.says("can affect 2 of 6 tests").says("1 cause of flaky tests not in flaky-known.txt");
    copy_report(&project, "build", "shards/1");
    gradle(&["flakyMerge", "-Pflaky.reports=shards"]).succeeded().says("Merging 1 report");
}
