//! Tests that end their JVM, hang it, or fail by chance.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::LazyLock;

use flaky_it::{Project, Report};

static UNRULY: LazyLock<Report> = LazyLock::new(|| {
    let project = Project::copy("unruly-tests");
    // Only a file that was there before outlasts a run.
    project.write("../tosses", "");
    project.engine("detect", &["-Dflaky.seed=1", "-Dflaky.forks=1"]).succeeded();
    project.report()
});

#[test]
fn a_test_that_ends_the_jvm_is_named_and_the_rest_still_runs() {
    for test in ["unruly.ExitTest#exits", "unruly.ExitTest#halts"] {
        assert_eq!(UNRULY.verdict(test), Some("failing"));
        assert_eq!(UNRULY.finding(test)["failure"]["kind"], "crashed");
    }
    assert_eq!(UNRULY.finding("unruly.SumTest#addsWrongly")["failure"]["kind"], "thrown");
    assert_eq!(UNRULY.verdict("unruly.SumTest#adds"), None);
    assert_eq!(UNRULY.test_count(), 5);
}

#[test]
fn a_coin_toss_has_a_rate_and_no_culprit() {
    let toss = UNRULY.finding("unruly.CoinTest#showsHeads");
    assert_eq!(toss["verdict"], "nondeterministic");
    let [failures, runs] = ["failures", "runs"].map(|count| toss["rate"][count].as_u64().unwrap());
    assert!(0 < failures && failures < runs, "{toss}");
    assert!(UNRULY.causes().iter().all(|cause| cause.culprits().is_empty()));
}

#[test]
fn a_hanging_test_is_killed_with_its_children_and_its_culprit_is_found() {
    let project = Project::copy("hanging-test");
    project.write("../ports", "");
    project.engine("detect", &["-Dflaky.timeout=8s", "-Dsurefire.runOrder=alphabetical"]).succeeded();
    let report = project.report();
    assert_eq!(report.verdicts(), [("hanging.CallerTest#passesTheGate", "victim")]);
    assert_eq!(report.causes()[0].culprits(), ["hanging.GateTest#closes"]);
    let failure = &report.finding("hanging.CallerTest#passesTheGate")["failure"];
    assert_eq!(failure["kind"], "timed-out");
    assert!(failure["trace"].as_str().unwrap().contains("hanging.CallerTest.listenForEver"), "{failure}");
    let ports = project.read("../ports");
    assert!(ports.lines().count() >= 2);
    for port in ports.lines() {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port.parse().unwrap())).expect("nothing listens there any more");
    }
}
