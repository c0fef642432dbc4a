//! Tests that collide when the build runs them at the same time.

use flaky_it::{Daemon, Project, Report};

const ALL: &str = "-Dflaky.kinds=all";
const PARALLEL: &str = "-Dflaky.kinds=parallel";
const SETTINGS: &str = "src/test/resources/junit-platform.properties";

/// Each with a victim, and a line of its patch.
type Collisions<'a> = &'a [(&'a str, &'a str, &'a str)];

const IN_JUPITER: Collisions = &[
    ("property:hotel.greeting", "GreetingTest#isTheUsualOne", "SYSTEM_PROPERTIES, mode = ResourceAccessMode.READ)"),
    ("hotel.Guests.names", "ArrivalTest#counts", "@ResourceLock(\"Guests.names\")"),
    ("default:locale", "PriceTest#hasAPoint", "@ResourceLock(Resources.LOCALE)"),
    ("default:timezone", "ClockTest#staysWhereItIs", "@ResourceLock(Resources.TIME_ZONE)"),
    ("stream:out", "AnnouncementTest#isPrinted", "@ResourceLock(Resources.SYSTEM_OUT)"),
    ("hotel.BasketTest.towels", "BasketTest#holdsOne(String)", "private List<String> towels;"),
    ("mock:hotel.Rates", "RatesTest#inSummer", "@ResourceLock(\"mock of Rates\")"),
    ("file:target/bill.txt", "BillTest#isReadBack", "@TempDir"),
    ("port:28431", "BackDoorTest#listens", "new ServerSocket(0)"),
];
const IN_JUNIT_4: Collisions = &[
    ("file:target/bill.txt", "BillTest#isReadBack", "new TemporaryFolder()"),
    ("port:28432", "BackDoorTest#listens", "new ServerSocket(0)"),
    ("property:hotel.greeting", "GreetingTest#isTheUsualOne", "ONE_AT_A_TIME.lock();"),
    ("hotel.Guests.names", "ArrivalTest#counts", "ONE_AT_A_TIME.lock();"),
];
const IN_TESTNG: Collisions = &[
    ("property:hotel.greeting", "GreetingTest#isTheUsualOne", "@Test(singleThreaded = true)"),
    ("hotel.Guests.names", "ArrivalTest#counts", "@AfterMethod(alwaysRun = true)"),
    ("file:target/bill.txt", "BillTest#isReadBack", "BillTest-bill.txt"),
    ("hotel.BasketTest.towels", "BasketTest#holdsARedOne", "@Test(singleThreaded = true)"),
    ("hotel.RoomTest.room", "RoomTest#isKept", "ONE_AT_A_TIME.lock();"),
];
const UNDER_MAVEN: [(&str, Collisions); 3] =
    [("collisions", IN_JUPITER), ("collisions-junit4", IN_JUNIT_4), ("collisions-testng", IN_TESTNG)];
/// Gradle runs JUnit 4 side by side only in forks.
const UNDER_GRADLE: [(&str, Collisions); 3] =
    [UNDER_MAVEN[0], ("collisions-junit4", IN_JUNIT_4.split_at(2).0), UNDER_MAVEN[2]];

#[track_caller]
fn assert_found(report: &Report, collisions: Collisions) {
    for (state, victim, _) in collisions {
        let victim = format!("hotel.{victim}");
        assert_eq!(
            (report.cause_of(&victim).state(), report.verdict(&victim)),
            (vec![*state], Some("nondeterministic"))
        );
    }
    assert_eq!((report.causes().len(), &report.json["complete"]), (collisions.len(), &true.into()));
}

#[track_caller]
fn assert_repaired(report: &Report, collisions: Collisions) {
    assert_found(report, collisions);
    for (_, victim, line) in collisions {
        let cause = report.cause_of(&format!("hotel.{victim}"));
        assert_eq!(cause.repair_status(), Some("verified"), "{victim}: {}", cause.json["repair"]);
        assert!(cause.added_lines().join("\n").contains(line), "{}", cause.patch());
    }
}

fn greetings() -> Project {
    Project::copy("collisions").with_property("test", "GreetingTest")
}

#[test]
fn the_plain_search_of_a_parallel_build_finds_a_collision_which_replays_and_gets_its_locks() {
    let project = greetings();
    project
        .engine("detect repair", &[ALL])
        .succeeded()
        .says("isTheUsualOne collides with GreetingTest#followsTheProperty on the system property hotel.greeting")
        .says("GreetingTest.java:15")
        .says("by chance, on this machine");
    let report = project.report();
    assert_repaired(&report, &IN_JUPITER[..1]);
    let cause = report.cause_of("hotel.GreetingTest#isTheUsualOne");
    assert_eq!(cause.culprits(), ["hotel.GreetingTest#followsTheProperty"]);
    assert!(project.read("target/flaky/report.html").contains("A run that fails"));
    project.engine("replay", &[]).failed().says("beside GreetingTest#followsTheProperty");
}

#[test]
fn the_culprit_is_shown_at_its_change_though_it_reads_first() {
    let project = greetings();
    project.edit(
        "src/test/java/hotel/GreetingTest.java",
        "System.setProperty(",
        "Desk.greeting();\n        System.setProperty(",
    );
    let output = project.engine("detect", &[PARALLEL]).succeeded();
    output.says("followsTheProperty changes the system property hotel.greeting").says("GreetingTest.java:16");
}

#[test]
#[ignore = "takes a minute"]
fn a_change_in_the_set_up_of_a_class_is_found_behind_the_lock_on_its_method() {
    let project = Project::copy("collisions").with_property("test", "Welcome*Test");
    let class = |name: &str, members: &str, greeting: &str| {
        let test = format!(
            "package hotel;
            import static org.junit.jupiter.api.Assertions.assertEquals;
            import org.junit.jupiter.api.*;
            class {name} {{
                {members}
                @Test
                void greets() throws Exception {{
                    Guests.all().arrive(\"Ada\");
                    try {{
                        Thread.sleep(100);
                        assertEquals(1, Guests.all().count());
                        assertEquals(\"{greeting}\", Desk.greeting());
                    }} finally {{
                        Guests.all().leave(\"Ada\");
                    }}
                }}
            }}"
        );
        project.write(format!("src/test/java/hotel/{name}.java"), test);
    };
    let fixtures = "@BeforeAll static void set() { System.setProperty(\"hotel.greeting\", \"ahoy\"); }
        @AfterAll static void clear() { System.clearProperty(\"hotel.greeting\"); }";
    class("WelcomeAboardTest", fixtures, "ahoy");
    class("WelcomeTest", "", "hello");
    project.engine("repair", &[PARALLEL]).succeeded();
    let report = project.report();
    assert!(report.causes().iter().any(|cause| cause.state() == ["property:hotel.greeting"]));
    assert!(report.causes().iter().all(|cause| cause.repair_status() == Some("verified")), "{}", report.json);
}

#[test]
fn of_two_invocations_that_share_an_argument_the_same_one_is_always_the_victim() {
    let project = Project::copy("collisions").with_property("test", "SignTest");
    let test = r#"package hotel;
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        class SignTest {
            static class Sign { String text; }
            static Object[][] signs() {
                Sign sign = new Sign();
                return new Object[][] {{sign, "no rooms"}, {sign, "rooms"}};
            }
            @ParameterizedTest @MethodSource("signs") void shows(Sign sign, String text) {
                sign.text = text;
                org.junit.jupiter.api.Assertions.assertTrue(sign.text.contains(text));
            }
        }"#;
    project.write("src/test/java/hotel/SignTest.java", test);
    project.engine("detect", &[PARALLEL]).succeeded().says("1 cause makes 1 ").says("collide on SignTest$Sign.text");
}

#[test]
#[ignore = "takes a minute"]
fn a_test_that_waits_for_a_program_keeps_its_turn() {
    let project = greetings();
    let check = "assertEquals(\"hello\", Desk.greeting());";
    let slow = "try {
            new ProcessBuilder(System.getProperty(\"java.home\") + \"/bin/java\", \"src/test/Nap.java\").start().waitFor();
        } catch (Exception e) { throw new IllegalStateException(e); }";
    project.write("src/test/Nap.java", "class Nap { public static void main(String[] none) {} }");
    project.edit("src/test/java/hotel/GreetingTest.java", check, &format!("{slow}\n{check}"));
    project.engine("detect", &[PARALLEL]).succeeded();
    assert_found(&project.report(), &IN_JUPITER[..1]);
}

#[test]
fn a_build_in_sequence_is_only_searched_when_asked_and_is_then_told_what_to_add() {
    let project = greetings();
    project.write(SETTINGS, "");
    project.engine("detect", &[ALL]).succeeded().says("No flaky test found").never_says("parallel");
    project
        .engine("detect", &[PARALLEL])
        .succeeded()
        .says("only once parallel mode is on")
        .says(" s in sequence, and ")
        .says("junit.jupiter.execution.parallel.enabled=true");
    assert_found(&project.report(), &IN_JUPITER[..1]);
}

#[test]
fn no_test_of_a_suite_that_is_properly_locked_is_accused() {
    let project = Project::copy("locked");
    project.engine("detect", &[PARALLEL]).succeeded().says("No flaky test found").says(" overlaps at ");
}

#[test]
fn forks_collide_on_a_file_and_not_on_a_property() {
    let project = Project::copy("collisions-junit4").with_property("parallel", "none").with_property("forkCount", "2");
    project.edit("src/test/java/hotel/RefundTest.java", "Path bill =", "Desk.greeting();\n        Path bill =");
    project.engine("detect", &[PARALLEL, "-Dflaky.exclude=*DoorTest"]).succeeded().says("in another fork");
    assert_found(&project.report(), &IN_JUNIT_4[..1]);
}

#[test]
#[ignore = "takes a minute"]
fn explain_makes_a_test_of_a_parallel_build_fail() {
    let output = greetings().engine("explain", &[ALL, "-Dflaky.tests=GreetingTest#isTheUsualOne"]).succeeded();
    output.says("it collides with another test").says("hotel.greeting");
}

#[test]
#[ignore = "takes a minute"]
fn explain_answers_for_the_reports_of_a_red_parallel_build() {
    let project = greetings();
    let report = r#"<testsuite name="hotel.GreetingTest" tests="2" failures="1">
        <testcase name="followsTheProperty" classname="hotel.GreetingTest" time="0.01"/>
        <testcase name="isTheUsualOne" classname="hotel.GreetingTest" time="0.01">
          <failure message="expected: &lt;hello&gt; but was: &lt;ahoy&gt;" type="org.opentest4j.AssertionFailedError"/>
        </testcase>
      </testsuite>"#;
    project.write("target/surefire-reports/TEST-hotel.GreetingTest.xml", report);
    project.engine("explain", &[ALL]).succeeded().says("it collides with another test").says("hotel.greeting");
}

#[test]
#[ignore = "takes minutes"]
fn a_bean_that_a_test_changes_for_a_moment_is_locked() {
    let project = Project::copy("bookshop").with_property("test", "FullPriceTest,PromotionTest");
    let check = "assertEquals(10, desk.getDiscount());";
    project.edit("src/test/java/bookshop/PromotionTest.java", check, &format!("{check}\n    desk.setDiscount(0);"));
    project.flaky("repair", &[PARALLEL]).succeeded();
    let report = project.report();
    let cause = report.cause_of("bookshop.FullPriceTest#hasNoDiscount");
    assert_eq!(cause.repair_status(), Some("verified"), "{}", cause.json);
    assert!(cause.added_lines().join("\n").contains("@ResourceLock(\"Desk.discount\")"), "{}", cause.patch());
}

#[test]
#[ignore = "takes a minute"]
fn a_writer_with_very_many_readers_is_isolated() {
    let project = Project::copy("collisions").with_property("test", "Greeting*Test");
    for number in 0..21 {
        let test = format!(
            "package hotel;
            class Greeting{number}Test {{ @org.junit.jupiter.api.Test void reads() {{ Desk.greeting(); }} }}"
        );
        project.write(format!("src/test/java/hotel/Greeting{number}Test.java"), test);
    }
    project.engine("repair", &[PARALLEL]).succeeded();
    assert_repaired(&project.report(), &[(IN_JUPITER[0].0, IN_JUPITER[0].1, "@Isolated")]);
}

#[test]
#[ignore = "takes minutes"]
fn every_collision_is_repaired_under_maven_and_the_build_then_passes() {
    for (sample, collisions) in UNDER_MAVEN {
        let project = Project::copy(sample);
        project.flaky("repair", &[PARALLEL, "-Dflaky.apply"]).succeeded();
        assert_repaired(&project.report(), collisions);
        project.maven(&["test"]).succeeded();
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_collision_is_repaired_under_gradle() {
    for (sample, collisions) in UNDER_GRADLE {
        let daemon = Daemon::shared();
        let project = daemon.serve(Project::copy(sample));
        project.gradle_with_flaky(&["flakyRepair", "-Pflaky.kinds=parallel"]).succeeded();
        assert_repaired(&project.report_in("build"), collisions);
    }
}

#[test]
#[ignore = "takes minutes"]
fn on_five_seeds_every_collision_is_found_and_then_replays() {
    for (sample, collisions) in UNDER_MAVEN.into_iter().chain([("locked", &[][..])]) {
        let project = Project::copy(sample);
        for seed in 1..=5 {
            project.engine("detect", &[PARALLEL, &format!("-Dflaky.seed={seed}")]).succeeded();
            assert_found(&project.report(), collisions);
        }
        for (_, victim, _) in collisions {
            let replay =
                |_: &u32| project.engine("replay", &[&format!("-Dflaky.tests={victim}")]).text.contains("It fails:");
            let failures = (0..10).filter(replay).count();
            assert!(failures >= 9, "{victim} of {sample} failed in {failures} replays of 10");
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn on_five_seeds_every_collision_is_found_under_gradle() {
    for (sample, collisions) in UNDER_GRADLE {
        let daemon = Daemon::shared();
        let project = daemon.serve(Project::copy(sample));
        for seed in 1..=5 {
            let seed = format!("-Pflaky.seed={seed}");
            project.gradle_with_flaky(&["flakyDetect", "-Pflaky.kinds=parallel", &seed]).succeeded();
            assert_found(&project.report_in("build"), collisions);
        }
    }
}
