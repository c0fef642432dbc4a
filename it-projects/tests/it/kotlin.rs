//! Kotlin tests get the same cures as Java's, in Kotlin.

use flaky_it::{Daemon, Project, Report};

const KINDS: &str = "flaky.kinds=order,timing,parallel";

/// Each victim, with its state and a line of its patch.
const CAUSES: [(&str, &str, &str); 9] = [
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
