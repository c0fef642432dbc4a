use flaky_core::run::Failure;
use flaky_core::state::{Form, Named, State, StateKind, Value};

use super::*;
use crate::session::Session;

const SCHEMA_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/report.schema.json");

fn finding(id: &str, verdict: Verdict, causes: &[&str]) -> Finding {
    let (exception, message) = ("java.lang.AssertionError".into(), "expected 12.00\n but was 0.00".into());
    Finding {
        id: id.into(),
        verdict,
        causes: causes.iter().map(|id| id.to_string()).collect(),
        execution: String::new(),
        failure: Failure { exception, message, ..Failure::default() },
        failing_run: 0,
        passing_run: None,
        rate: (verdict == Verdict::Nondeterministic).then_some(Rate { failures: 3, runs: 10 }),
    }
}

fn sample() -> Report {
    let mut report = Report { schema: SCHEMA, complete: true, seed: 7, ..Report::default() };
    report.stats = Stats { tests: 1220, seconds: 41.2, ..Stats::default() };
    report.coverage.kinds = flaky_core::Kind::ALL.map(|kind| kind.name().to_owned()).into();
    report.coverage.tried = vec!["6 orders of the tests".into()];
    report.add_order(RecordedOrder::default());
    let minor = report
        .add_cause(Cause { summary: "StockTest#count relies on StockTest#fill having run".into(), ..Cause::default() });
    let major = report.add_cause(Cause {
        summary: "RatesTest#fixed leaves Rates.provider changed".into(),
        state: vec!["shop.Rates.provider".into()],
        state_details: vec![StateDetail {
            proved: true,
            ..StateDetail::from(&Named {
                state: State::field("shop.Rates", "provider"),
                before: Some(Value::new(1, "LiveRates")),
                after: Value::new(2, "FixedRates"),
            })
        }],
        sites: vec![Site { file: "src/test/java/shop/RatesTest.java".into(), line: 58, ..Site::default() }],
        failing_order: vec!["shop.RatesTest#fixed".into(), "shop.CartTest#total".into()],
        ..Cause::default()
    });
    report.add_finding(finding("shop.StockTest#count(int)[2]", Verdict::Brittle, &[&minor]));
    report.add_finding(finding("shop.BillTest#sum", Verdict::Victim, &[&major]));
    report.add_finding(finding("shop.CartTest#total", Verdict::Victim, &[&major]));
    report.add_finding(finding("shop.DiceTest#rolls", Verdict::Nondeterministic, &[]));
    report.add_finding(finding("shop.OldTest#broken", Verdict::Failing, &[]));
    report.rank();
    report
}

#[cfg(unix)]
#[test]
fn the_console_shows_each_cause_once_and_the_worst_first() {
    let dir = tempfile::tempdir().unwrap();
    let (session, _events) = Session::for_test(dir.path(), &[]);
    insta::assert_snapshot!(text::render(&sample(), &|goal, options| session.command(goal, options)));
}

#[test]
fn only_values_that_were_stored_without_a_form_get_one_from_their_text() {
    let loaded_form = |stored_form| {
        let (mut report, file) = (sample(), tempfile::NamedTempFile::new().unwrap());
        let detail = &mut report.causes[0].state_details[0];
        (detail.before, detail.before_form, detail.after_form) = (Some("absent".into()), stored_form, stored_form);
        std::fs::write(&file, serde_json::to_vec(&report).unwrap()).unwrap();
        store::load(file.path()).unwrap().unwrap().causes[0].state_details[0].before_form
    };
    assert_eq!([None, Some(Form::Other)].map(loaded_form), [Some(Form::Absent), Some(Form::Other)]);
}

#[test]
fn a_database_is_shown_by_its_field_and_not_by_its_insides() {
    let mut report = sample();
    let state = &mut report.causes[0].state_details[0];
    (state.name, state.kind) = ("org.db.Engine.DATABASES".into(), StateKind::LibraryStatic);
    report.causes[0].state = vec!["org.db.Engine.DATABASES".into()];
    let shown = text::render(&report, &|goal, _| goal.to_owned());
    assert!(shown.contains("\n    state    the database behind Engine.DATABASES\n") && !shown.contains("FixedRates"));
}

#[test]
fn victims_beyond_a_narrow_selection_are_not_given_as_a_share_of_it() {
    let headline = |tests| text::headline(&Report { stats: Stats { tests, ..Stats::default() }, ..sample() });
    assert!(headline(3).starts_with("2 causes make 3 of 3 tests flaky,"), "{}", headline(3));
    assert!(headline(2).starts_with("2 causes make 3 tests flaky,"), "{}", headline(2));
}

#[test]
fn ranking_renumbers_the_causes_of_findings_too() {
    let report = sample();
    assert!(report.causes[0].summary.starts_with("RatesTest"));
    let victims: Vec<_> = report.findings_of(&report.causes[0]).map(|finding| finding.id.as_str()).collect();
    assert_eq!(victims, ["shop.BillTest#sum", "shop.CartTest#total"]);
}

#[test]
fn a_saved_report_opens_whole_and_a_damaged_one_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let path = store::path(dir.path());
    assert_eq!(store::load(&path).unwrap(), None);
    store::save(dir.path(), &sample()).unwrap();
    let json = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, format!("\u{feff}{}", json.replace('\n', "\r\n"))).unwrap();
    assert_eq!(store::load(&path).unwrap(), Some(sample()));

    for (damaged, complaint) in [
        (json[..json.len() / 2].to_owned(), "is damaged"),
        (json.replace("\"failing_run\": 0", "\"failing_run\": 9"), "is damaged"),
        (json.replace("\"schema\": 1", "\"schema\": 99"), "newer flaky"),
    ] {
        std::fs::write(&path, damaged).unwrap();
        assert!(store::load(&path).unwrap_err().to_string().contains(complaint));
    }
}

#[test]
fn the_shipped_schema_describes_the_model() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Report)).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(SCHEMA_FILE, &schema).unwrap();
    }
    let shipped = std::fs::read_to_string(SCHEMA_FILE).unwrap().replace("\r\n", "\n");
    assert!(shipped == schema, "The schema is out of date. Run this test with UPDATE_SCHEMA=1.");
}

#[test]
fn the_causes_nearest_to_failing_the_build_come_first_and_the_rest_are_counted() {
    let mut report = Report { complete: true, ..Report::default() };
    let causes = [
        (Verdict::ImplementationDependent, None, 4),
        (Verdict::NonIdempotent, None, 3),
        (Verdict::EnvironmentDependent, None, 3),
        (Verdict::Victim, Some(Exposure::MethodOrder), 2),
        (Verdict::Brittle, Some(Exposure::ClassOrder), 1),
        (Verdict::Nondeterministic, None, 1),
        (Verdict::Victim, Some(Exposure::CurrentOrder), 1),
    ];
    for (place, (verdict, exposed_by, tests)) in causes.into_iter().enumerate() {
        let id = report.add_cause(Cause { summary: format!("number {place}"), exposed_by, ..Cause::default() });
        (0..tests).for_each(|test| report.add_finding(finding(&format!("T{place}#t{test}"), verdict, &[&id])));
    }
    report.rank();
    let ranked: Vec<_> = report.causes.iter().map(|cause| &cause.summary[7..]).collect();
    assert_eq!(ranked, ["6", "5", "2", "3", "4", "0", "1"]);
    let shown = text::render(&report, &|goal, _| goal.into());
    assert!(shown.contains("number 4") && !shown.contains("number 0"), "{shown}");
    assert!(
        shown.contains("and 2 more causes in the report, failing: 2 only on a second run or another JDK"),
        "{shown}"
    );
}
