//! Reports as each tool writes them, and fuzzing.

use proptest::prelude::*;

use super::super::fixtures::{case, suite_xml};
use super::*;

fn parse(text: &str) -> Result<ClassReport> {
    super::parse(text, &Masker::default())
}

fn cases(elements: &[String]) -> Vec<Case> {
    parse(&suite_xml(elements)).unwrap().cases
}

#[test]
fn surefire_reruns() {
    let found = cases(&[
        case(
            "a.T",
            "flaky",
            "<flakyError message='late' type='java.io.IOException'><stackTrace>x</stackTrace></flakyError>",
        ),
        case("a.T", "broken", "<failure message='no' type='java.lang.AssertionError'/><rerunFailure message='no'/>"),
        case("a.T", "off", "<skipped/>"),
        case("a.T", "fine", "<system-out>text</system-out>"),
    ]);
    let summary: Vec<_> = found.iter().map(|case| (case.status, case.failures.len())).collect();
    assert_eq!(summary, [(Status::PassedOnRerun, 1), (Status::Failed, 2), (Status::Skipped, 0), (Status::Passed, 0)]);
    assert_eq!(found[0].failures[0].to_string(), "IOException: late");
}

#[test]
fn gradle_messages_match_surefire() {
    let failure = "<failure message='java.lang.AssertionError: no&#10;more' type='java.lang.AssertionError'>\
        java.lang.AssertionError: no\n\tat app//a.T.helper(T.java:9)\n\tat app//a.T.total(T.java:3)</failure>";
    let found = cases(&[case("a.T", "total()", failure)]);
    assert_eq!((found[0].id().as_str(), found[0].status), ("a.T#total", Status::Failed));
    assert_eq!(found[0].failures[0].to_string(), "AssertionError: no");
    assert_eq!(found[0].failures[0].method.as_deref(), Some("total"));
}

#[test]
fn the_suffix_of_a_report_is_no_part_of_a_name() {
    let text = suite_xml(&[case("a.T(on CI)", "m", ""), case("A cart (empty)", "m", "")]);
    let report = parse(&text.replace("name=\"s\"", "name='a.T(on CI)'")).unwrap();
    assert_eq!([report.name, report.cases[0].id(), report.cases[1].id()], ["a.T", "a.T#m", "A cart (empty)#m"]);
}

#[test]
fn times() {
    for (text, millis) in
        [("1,234.5", 1_234_500), ("1,234", 1_234_000), ("0,125", 125), ("1.234,5", 1_234_500), ("-1", 0), ("NaN", 0)]
    {
        let found = cases(&[format!("<testcase name='m' classname='a.T' time='{text}'/>")]);
        assert_eq!(found[0].duration.as_millis(), millis, "{text}");
    }
}

#[test]
fn timestamps() {
    let expected = SystemTime::UNIX_EPOCH + Duration::from_secs(86_400);
    for text in ["1970-01-02T00:00:00", "1970-01-02T00:00:00.000Z", "1970-01-02T01:00:00+01:00"] {
        assert_eq!(timestamp(text), Some(expected), "{text}");
    }
}

#[test]
fn control_characters_leave_the_message() {
    for message in
        ["\x1b[31mred\x1b[0m\0", "&amp;#27;[31mred&amp;#27;[0m", "&amp;amp#27;[31mred", "r&#0;e&#x1F;d\u{FFFE}"]
    {
        let body = format!("<error message='{message}'><![CDATA[\x07]]></error>");
        assert_eq!(cases(&[case("a.T", "m", &body)])[0].failures[0].message, "red", "{message:?}");
    }
}

#[test]
fn entities_are_refused() {
    let text = "<!DOCTYPE t [<!ENTITY e 'x'>]><testsuite><testcase name='&e;'/></testsuite>";
    assert_eq!(parse(text).unwrap_err().to_string(), "it has a DTD, and entities are never expanded");
}

#[test]
fn properties_are_not_kept() {
    let properties = "<properties><property name='sun.java.command' value='--token hunter2'/></properties>";
    let report = parse(&suite_xml(&[properties.to_owned()])).unwrap();
    assert!(report.jvm.is_some());
    assert!(!format!("{report:?}").contains("hunter2"));
}

#[test]
fn a_reports_own_secrets_are_masked_before_a_message_is_cut() {
    let property = "<properties><property name='db.password' value='plum&amp;otter-41'/></properties>";
    let padding = "x".repeat(MESSAGE_CHARS - 3);
    let failure = format!("<failure message='{padding}plum&amp;otter-41'/>");
    let found = &cases(&[property.into(), case("a.B", "m[plum&amp;otter-41]", &failure)])[0];
    assert_eq!((found.id(), &found.failures[0].message), ("a.B#m[***]".into(), &(padding + "***")));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nested = format!("{}<testcase name='m'/>{}", "<testsuite>".repeat(50_000), "</testsuite>".repeat(50_000));
    assert_eq!(parse(&nested).unwrap().cases.len(), 1);
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn names_survive_any_captured_output(name in "[!-~é漢]{1,20}", output in "[\\x00-\\x5Cé\u{FFFE}\u{FFFF}]{0,80}") {
        let body = format!("<system-out><![CDATA[{output}]]></system-out>");
        let found = cases(&[case("a.T", &escaped(&name), &body)]);
        prop_assert_eq!((&found[0].name, found[0].status), (&name, Status::Passed));
    }

    #[test]
    fn a_cut_report_is_never_taken_for_a_whole_one(cut in any::<prop::sample::Index>()) {
        let whole = suite_xml(&[case("a.T", "m", "<failure>x</failure>"), case("a.T", "n", "")]);
        prop_assert!(parse(&whole[..cut.index(whole.trim_end().len())]).is_err());
    }

    #[test]
    fn damage_never_panics_or_invents_tests(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let failure = "<failure type='E' message='E: m'>E\n\tat a.T.m(T.java:1)</failure>";
        let mut bytes = suite_xml(&[case("a.T", "m", failure), case("a.T", "n", "<skipped/>")]).into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Ok(report) = parse(&String::from_utf8_lossy(&bytes)) {
            prop_assert!(report.cases.len() <= 2);
        }
    }
}
