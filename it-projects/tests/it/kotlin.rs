//! Kotlin tests get the same cures as Java's, in Kotlin.

use flaky_it::{Daemon, Project, Report};

const KINDS: &str = "flaky.kinds=order,timing,parallel";

/// Each victim, with its state and a line of its patch.
const CAUSES: [(&str, &str, &str); 13] = [
    ("ArchiveTest#is empty at first", "radio.Archive.shows", "(showsField.get(null) as MutableMap<*, *>).clear()"),
    ("ForecastTest#is rain", "mockkObject:radio.Weather", "unmockkObject(Weather)"),
    ("MeterTest#counts a listener", "", "waitUntilPasses(10000) { assertEquals(1, meter.listeners.get()) }"),
    ("RequestTest#is the first", "radio.ArchiveKt.requests", "requestsField.set(null, 0)"),
    ("AerialTest#reaches ten miles", "radio.Aerial.gain", "Aerial.gain = originalGain"),
    ("BandTest#starts on FM", "radio.RadioKt.band", "band = originalBand"),
    ("PresetsTest#are empty at first", "radio.Presets.stations", "Presets.clear()"),
    ("RadioTest#starts at half volume", "radio.Radio.volume", "private val originalVolume = Radio.volume"),
    ("RecorderTest#makes a take", "", "waitUntil(10000) { recorder.takes == 1 }"),
    ("RegionTest#has no region", "property:radio.region", "System.clearProperty(\"radio.region\")"),
    ("ScheduleTest#has the news on", "mockkObject:radio.Schedule", "unmockkObject(Schedule)"),
    ("SignalTest#is strong", "mockkStatic:radio.RadioKt", "unmockkStatic(::signal)"),
    ("VoiceTest#is calm", "property:radio.voice", "@ResourceLock(Resources.SYSTEM_PROPERTIES)"),
];

#[track_caller]
fn assert_repaired(report: &Report) {
    assert_eq!(report.causes().len(), CAUSES.len(), "{:?}", report.verdicts());
    for (victim, state, line) in CAUSES {
        let cause = report.cause_of(&format!("radio.{victim}"));
        assert!(state.is_empty() || cause.state() == [state], "{victim}: {:?}", cause.state());
        assert_eq!(cause.repair_status(), Some("verified"), "{victim}: {}", cause.json["repair"]);
        assert!(cause.added_lines().iter().any(|added| added == line), "{}", cause.patch());
    }
}

#[test]
#[ignore = "compiles Kotlin"]
fn every_cause_is_repaired_under_maven_and_the_build_then_passes() {
    let project = Project::copy("kotlin");
    project.flaky("repair", &[&format!("-D{KINDS}"), "-Dflaky.apply"]).succeeded();
    assert_repaired(&project.report());
    project.maven(&["test"]).succeeded();
}

#[test]
#[ignore = "compiles Kotlin"]
fn every_cause_is_repaired_under_gradle() {
    let daemon = Daemon::shared();
    let project = daemon.serve(Project::copy("kotlin"));
    project.gradle_with_flaky(&["flakyRepair", &format!("-P{KINDS}"), "-Pflaky.seed=1"]).succeeded();
    assert_repaired(&project.report_in("build"));
}

fn under_gradle(project: Project) -> Report {
    let daemon = Daemon::shared();
    let project = daemon.serve(project);
    project.gradle_with_flaky(&["flakyRepair", "-Pflaky.seed=1", "-Pflaky.kinds=all"]).succeeded();
    project.report_in("build")
}

#[test]
#[ignore = "compiles Kotlin"]
fn the_jvm_tests_of_a_multiplatform_project_are_searched_and_repaired() {
    let report = under_gradle(Project::copy("multiplatform"));
    assert_eq!(report.verdicts(), [("radio.RadioTest#startsAtHalfVolume", "victim")]);
    assert!(report.causes()[0].added_lines().contains(&"@AfterTest".into()), "{}", report.causes()[0].patch());
    assert_eq!(report.causes()[0].repair_status(), Some("verified"));
}

#[test]
#[ignore = "compiles Kotlin"]
fn kotest_sets_its_project_up_once_and_its_specs_are_reordered() {
    // Version 5 finds the configuration by itself, and would take it twice.
    for (version, setting) in [("5.9.1", "// systemProperty"), ("6.0.5", "systemProperty")] {
        let project = Project::copy("kotest");
        project.edit("build.gradle", "6.0.5", version);
        project.edit("build.gradle", "systemProperty", setting);
        let report = under_gradle(project);
        assert_eq!(report.verdicts(), [("studio.LampSpec#LampSpec[is off]", "victim")], "{version}");
        assert_eq!(report.causes()[0].state(), ["studio.SpecsKt.isOnAir"]);
    }
}
