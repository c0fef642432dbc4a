//! Tests that a tick, a date, a draw, a collection, a port or the network breaks, and tests that only look as if.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::sync::mpsc;
use std::time::SystemTime;

use chrono::{DateTime, Days, Utc};
use flaky_it::{Project, Report, tool};

const OPTIONS: [&str; 2] = ["-Dflaky.seed=1", "-Dflaky.kinds=environment,timing"];

/// Each test with words of its cause, and the status of its repair.
const UNLUCKY: [(&str, &str, &str); 26] = [
    ("DateTest#aDayHasTwentyFourHours", "daylight saving", "verified"),
    ("DateTest#aMonthLaterIsTheSameDay", "on 31 January", "verified"),
    ("DateTest#anHourLaterIsLater", "the time of day", "verified"),
    ("DateTest#hasAnAnniversary", "Dates.anniversary has a bug: it throws on 29 February", "none"),
    ("DateTest#isAWorkingDay", "on a Sunday", "verified"),
    ("DateTest#printsTheYear", "on 31 December", "suggested"),
    ("DateTest#staysInItsHalfOfTheDay", "the time of day", "verified"),
    ("DateTest#theLicenceIsValid", "will fail from", "none"),
    ("DrawTest#aLetterIsOneField", "ThreadLocalRandom", "verified"),
    ("DrawTest#aTokenIsNeverZero", "random values", "verified"),
    ("DrawTest#anIdIsNoNumber", "UUID.randomUUID", "none"),
    ("DrawTest#isNearlyAlwaysSmall", "Math.random", "none"),
    ("DrawTest#picksAName", "Fields.pick has a bug", "none"),
    ("DrawTest#shufflingChangesTheOrder", "Collections.shuffle", "suggested"),
    ("ReferenceTest#findsWhatWasCached", "only softly", "verified"),
    ("ReferenceTest#readsAGauge", "Gauges holds only weakly", "verified"),
    ("ReferenceTest#remembersAKey", "only weakly", "verified"),
    ("SocketTest#findsTheServerOfRates", "rates.example", "none"),
    ("SocketTest#servesAFixedPort", "binds port 28761", "verified"),
    ("SocketTest#servesAFreePort", "lets a free port go", "verified"),
    ("TickTest#keepsTheDay", "the day turns", "verified"),
    ("TickTest#knowsTheDay", "the day turns", "verified"),
    ("TickTest#knowsTheMinute", "the minute turns", "verified"),
    ("TickTest#makesTwoIds", "in one millisecond", "none"),
    ("TickTest#stampsTheMillisecond", "the millisecond turns", "verified"),
    ("TickTest#stampsTheSecond", "the second turns", "verified"),
];

/// With the day on which its licence runs out.
fn unlucky() -> (Project, String) {
    let (project, day) =
        (Project::copy("unlucky"), DateTime::<Utc>::from(SystemTime::now()).date_naive() + Days::new(100));
    project.write("licence", day.to_string());
    (project, day.format("%-d %B %Y").to_string())
}

#[track_caller]
fn assert_causes(report: &Report, wanted: impl Fn(&str) -> bool) {
    for (test, words, status) in UNLUCKY.into_iter().filter(|(test, ..)| wanted(test)) {
        let cause = report.cause_of(&format!("unlucky.{test}"));
        assert!(cause.json["summary"].as_str().unwrap().contains(words), "{test}: {}", cause.json["summary"]);
        assert!(cause.repair_status().is_none_or(|it| it == status), "{test}: {}", cause.json["repair"]);
    }
}

#[test]
fn one_test_of_each_sort_is_named_replayed_and_repaired() {
    let tests = [
        "DateTest#isAWorkingDay",
        "DateTest#theLicenceIsValid",
        "DrawTest#aTokenIsNeverZero",
        "ReferenceTest#readsAGauge",
        "SocketTest#findsTheServerOfRates",
        "SocketTest#servesAFreePort",
        "TickTest#stampsTheSecond",
    ];
    let (project, day) = unlucky();
    let output = project.engine("repair", &[OPTIONS[0], OPTIONS[1], &format!("-Dflaky.tests={}", tests.join(","))]);
    output.succeeded().says(&format!("will fail from {day} on")).says("drew     0").says("5 of 7 causes repaired");
    assert_causes(&project.report(), |test| tests.contains(&test));
    let replayed = project.engine("replay", &[]).failed();
    for test in tests {
        replayed.says(&format!("{test} fails with"));
    }
}

#[test]
#[ignore = "takes two minutes"]
fn every_unlucky_test_is_found_and_the_curable_ones_get_a_patch() {
    let project = unlucky().0.alone();
    project.engine("repair", &OPTIONS).succeeded();
    assert_causes(&project.report(), |_| true);
}

#[test]
#[ignore = "draws for half a minute"]
fn one_failure_in_a_thousand_is_found_and_its_value_kept_out() {
    let (project, _) = unlucky();
    // However busy the machine is.
    let options = [OPTIONS[0], "-Dflaky.kinds=timing", "-Dflaky.tests=DrawTest#dividesByANumber", "-Dflaky.thorough"];
    project.engine("repair", &options).succeeded().says("of 4,000 runs");
    assert_eq!(project.report().causes()[0].added_lines(), ["int divisor = 1 + RANDOM.nextInt(999);"]);
}

#[test]
#[ignore = "needs other JDKs"]
fn every_unlucky_test_is_found_on_the_oldest_and_the_newest_jdk() {
    for (version, left_out) in [("8", "SocketTest#findsTheServerOfRates"), ("25", "")] {
        let project = unlucky().0.alone().with_jdk(&tool(&["jdk", version]));
        project.engine("detect", &OPTIONS).succeeded();
        assert_causes(&project.report(), |test| test != left_out);
    }
}

#[track_caller]
fn assert_none_is_accused(project: Project) {
    project.engine("detect", &OPTIONS).succeeded().says("other dates for").says("garbage collections for 2 tests");
    assert_eq!(project.report().verdicts(), []);
}

#[test]
fn sound_uses_of_clocks_generators_references_and_ports_are_not_reported() {
    assert_none_is_accused(Project::copy("steady"));
}

#[test]
#[ignore = "needs other JDKs"]
fn nor_are_they_on_the_oldest_and_the_newest_jdk() {
    ["8", "25"]
        .iter()
        .for_each(|version| assert_none_is_accused(Project::copy("steady").with_jdk(&tool(&["jdk", version]))));
}

#[test]
fn a_server_never_hears_of_a_false_time_though_tests_share_their_connection() {
    let (server, (sender, heard)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let port = server.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let mut lines = server.incoming().flatten().flat_map(|it| BufReader::new(it).lines().map_while(Result::ok));
        lines.try_for_each(|line| sender.send(line.parse::<i64>().unwrap()))
    });
    let project = Project::copy("steady");
    let test = "package steady;
        class StoreTest {
            static java.io.PrintStream store;
            static void save() throws Exception {
                if (store == null) {
                    store = new java.io.PrintStream(new java.net.Socket(\"127.0.0.1\", PORT).getOutputStream());
                }
                store.println(System.currentTimeMillis());
            }
            @org.junit.jupiter.api.Test void one() throws Exception { save(); }
            @org.junit.jupiter.api.Test void two() throws Exception { save(); }
        }";
    project.write("src/test/java/steady/StoreTest.java", test.replace("PORT", &port.to_string()));
    project.engine("detect", &[OPTIONS[0], OPTIONS[1], "-Dtest=StoreTest"]).succeeded().never_says("other dates for");
    let (times, now) =
        (heard.try_iter().collect::<Vec<_>>(), DateTime::<Utc>::from(SystemTime::now()).timestamp_millis());
    assert!(times.len() >= 2 && times.iter().all(|time| *time <= now), "{times:?}");
}
