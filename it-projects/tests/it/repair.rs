//! Each way of leaking state gets the patch that a maintainer would write, and the patches apply.

use std::sync::LazyLock;

use flaky_it::{Project, Report};

const SEED: &str = "-Dflaky.seed=1";

static LEAKS: LazyLock<(Project, Report)> = LazyLock::new(|| repaired("leaks", &[SEED]));
static HARDER: LazyLock<(Project, Report)> = LazyLock::new(|| repaired("leaks-harder", &[SEED]));
static LIBRARIES: LazyLock<(Project, Report)> = LazyLock::new(|| repaired("leaks-libraries", &[SEED]));

fn repaired(sample: &str, options: &[&str]) -> (Project, Report) {
    let project = Project::copy(sample).in_git();
    project.engine("repair", options).succeeded();
    assert_eq!(project.git(&["status", "--porcelain", "src"]).succeeded().text.trim(), "");
    let report = project.report();
    (project, report)
}

/// The snapshot is named for the package, and leaves out the header, whose counts depend on the search.
#[track_caller]
fn check(report: &Report, flaky_test: &str, culprits: &str) {
    let package = flaky_test.split('.').next().unwrap();
    let cause = report.cause_of(flaky_test);
    let mut blamed = cause.culprits();
    blamed.sort_unstable();
    assert_eq!(blamed, culprits.split(' ').map(|culprit| format!("{package}.{culprit}")).collect::<Vec<_>>());
    assert_eq!(cause.repair_status(), Some("verified"), "{}", cause.json["repair"]);
    let patch = cause.patch();
    let (subject, diff) = (patch.lines().next().unwrap(), &patch[patch.find("--- a/").unwrap()..]);
    insta::assert_snapshot!(package, format!("{subject}\nState: {}\n\n{diff}", cause.state().join(", ")));
}

#[test]
fn a_swapped_factory_is_restored_at_the_polluter() {
    check(&LEAKS.1, "factory.BannerTest#greets", "GreetingsTest#canBeReplaced");
}

#[test]
fn a_class_that_reads_a_setting_once_is_initialised_first() {
    check(&LEAKS.1, "initialiser.PoolTest#hasFourWorkers", "SettingsTest#acceptsANumber");
}

#[test]
fn a_brittle_test_gets_the_set_up_that_it_borrowed() {
    check(&LEAKS.1, "borrowed.MessageTest#keepsTheText", "CodecsTest#prefixesTheCodec");
}

#[test]
fn the_default_locale_is_saved_and_restored() {
    check(&LEAKS.1, "locale.LanguageTest#isNotGerman", "GermanTest#testUsesAComma");
}

#[test]
fn a_property_and_its_static_copy_are_both_restored() {
    check(&LEAKS.1, "mirror.LiveTest#isTheDefault", "DryRunTest#switchesMode");
}

#[test]
fn a_singletons_private_map_is_cleared_by_reflection() {
    check(&LEAKS.1, "singleton.RegistryTest#startsEmpty", "RegistrationTest#addsAService");
}

#[test]
fn a_thread_local_is_removed_in_the_existing_tear_down() {
    check(&LEAKS.1, "local.GuestTest#isAnonymous", "LoginTest#entersATenant");
}

#[test]
fn the_interrupt_flag_is_cleared() {
    check(&LEAKS.1, "interrupt.PauseTest#sleeps", "CancelTest#testRaisesTheFlag");
}

#[test]
fn a_file_that_is_left_behind_is_deleted() {
    check(&LEAKS.1, "file.FreshStartTest#findsNoMarker", "ExportTest#writesAMarker");
    assert!(!LEAKS.0.path("export.done").exists());
}

#[test]
fn a_patch_begins_with_a_commit_message() {
    let patch = LEAKS.1.cause_of("local.GuestTest#isAnonymous").patch();
    let header = patch.split("--- a/").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for part in
        ["LoginTest#entersATenant leaves Tenant.", "makes GuestTest#isAnonymous flaky", "Checked on a patched copy"]
    {
        assert!(header.contains(part), "{header}");
    }
}

#[test]
fn a_class_whose_initialiser_would_throw_is_initialised_first() {
    check(&HARDER.1, "throwing.LimitsTest#allowsFive", "StatusTest#survivesABadSetting");
}

#[test]
fn what_a_test_added_is_removed_by_its_key() {
    check(&HARDER.1, "removal.BareTest#hasOnlyTheCore", "InstallTest#addsAPlugin");
}

#[test]
fn a_shared_fixture_becomes_one_for_each_test() {
    check(&HARDER.1, "fixture.BasketTest#startsEmpty", "BasketTest#takesAnItem");
}

/// The first guess, `allow(9, UNIT)`, cures the victim too. It must meet the probe, however many causes there are.
#[test]
fn the_projects_own_cleanup_comes_with_what_it_needs() {
    check(&HARDER.1, "helper.DefaultQuotaTest#takesAPage", "SmallQuotaTest#refusesAFile");
}

#[test]
fn the_default_time_zone_is_saved_and_restored() {
    check(&HARDER.1, "zone.HomeTest#isNoIsland", "IslandTest#isAheadOfGreenwich");
}

#[test]
fn a_standard_stream_is_saved_and_restored() {
    check(&HARDER.1, "stream.LoudTest#canWriteErrors", "MuteTest#closesTheErrors");
}

#[test]
fn two_calls_rebuild_what_no_single_one_can() {
    check(&HARDER.1, "sequence.FrontPageTest#isTheOnlyRoute", "MountTest#addsARoute");
}

#[test]
fn data_is_reloaded_by_the_set_up_that_built_it() {
    check(&HARDER.1, "replay.TeaTest#isSold", "WinterTest#sellsCoal");
}

#[test]
fn a_property_is_only_cleared_where_that_is_the_habit() {
    let cause = HARDER.1.cause_of("habit.ThemeTest#hasNoFont");
    assert_eq!(cause.added_lines(), ["System.clearProperty(\"theme.font\");"]);
}

#[test]
fn culprits_with_a_base_class_get_one_patch_there() {
    check(&HARDER.1, "base.ClockTest#runsInRealTime", "FastTest#halvesAnHour FasterTest#quartersAnHour");
}

#[test]
fn a_test_that_relied_on_a_leak_is_mended_before_the_leak_is() {
    let (project, report) = &*HARDER;
    let [brittle, victim] =
        ["VisitTest#walksIn", "ArrivalTest#findsItShut"].map(|test| report.cause_of(&format!("relied.{test}")));
    assert_eq!([brittle.repair_status(), victim.repair_status()], [Some("verified"); 2]);
    assert!(brittle.patch_file() < victim.patch_file());
    project.engine("repair", &["-Dflaky.apply"]).succeeded();
    project.maven(&["test", "-Dsurefire.runOrder=reversealphabetical"]).succeeded();
}

#[test]
fn the_printed_command_applies_the_patches_that_were_shown_unless_the_report_is_old() {
    let project = Project::copy("stalling");
    let shown = project.flaky("detect repair", &["-Dflaky.tests=DefaultsTest"]).succeeded();
    let apply = shown.text.split_once("To apply the verified patches: ").unwrap().1.lines().next().unwrap();
    assert!(apply.contains("-Dflaky.tests=DefaultsTest"), "{apply}");
    project.paste(apply).succeeded().never_says("Verifying").says("Applied the verified patches");
    project.flaky("repair", &[]).succeeded().says("detecting again").says("There is nothing to repair");
}

#[test]
fn flaky_apply_does_what_git_apply_does_and_refuses_an_edited_file() {
    let (project, report) = &*LEAKS;
    let mut patches: Vec<_> = report.causes().iter().map(|cause| cause.patch_file()).collect();
    patches.sort();
    project.run(project.command("git").args(["apply", "--cached"]).args(patches)).succeeded();

    let file = "src/test/java/local/LoginTest.java";
    let original = project.read(file);
    project.write(file, format!("{original}// Mine.\n"));
    project
        .engine("repair", &["-Dflaky.apply"])
        .failed()
        .says("LoginTest.java has changed since its patch was verified");
    assert!(!project.read("src/test/java/interrupt/CancelTest.java").contains("tearDown"));

    project.write(file, original);
    project.engine("repair", &["-Dflaky.apply"]).succeeded().never_says("Verifying");
    project.git(&["diff", "--exit-code", "src"]).succeeded();
}

#[test]
#[ignore = "each JVM loads Mockito or Spring"]
fn a_static_mock_is_closed() {
    check(&LIBRARIES.1, "mocks.DiceTest#hasSixSides", "LoadedDiceTest#hasOneSide");
}

#[test]
#[ignore = "each JVM loads Mockito or Spring"]
fn changes_to_the_database_of_a_cached_spring_context_are_undone() {
    check(&LIBRARIES.1, "spring.StockTest#holdsTwoBooks", "ClearanceTest#sellsEverything");
}

#[test]
#[ignore = "each JVM loads Mockito or Spring"]
fn a_victim_is_kept_out_of_the_transaction_that_rolls_back_its_culprit() {
    let cause = LIBRARIES.1.cause_of("rollback.ShelfTest#holdsTwoBooks");
    assert_eq!(cause.repair_status(), Some("verified"), "{}", cause.json["repair"]);
    assert!(cause.patch().contains("+  @Transactional\n   void sellsEverything()"), "{}", cause.patch());
}

#[test]
#[ignore = "a whole search for one more framework"]
fn testng_gets_its_own_fixtures_and_a_test_resets_what_it_spoils() {
    let (_, report) = repaired("leaks-testng", &[SEED, "-Dflaky.kinds=order,idempotence"]);
    check(&report, "units.MetricTest#isTheDefault", "ImperialTest#usesMiles");
    let trip = report.cause_of("units.TripTest#countsStops");
    assert_eq!(trip.repair_status(), Some("verified"));
    assert_eq!(trip.added_lines()[3..], ["} finally {", "stops.clear();", "}"]);
}
