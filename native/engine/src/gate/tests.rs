//! The gate's decisions and files, on one small report.

use flaky_core::run::Failure;

use super::*;
use crate::report::{Coverage, Repair, RepairStatus, Site};

pub fn finding(id: &str, verdict: Verdict, causes: &[&str]) -> Finding {
    let message = "expected `12` @team\n# <b>but</b>".to_owned();
    Finding {
        id: id.to_owned(),
        verdict,
        causes: causes.iter().map(|id| id.to_string()).collect(),
        execution: String::new(),
        failure: Failure { exception: "java.lang.AssertionError".into(), message, ..Failure::default() },
        failing_run: 0,
        passing_run: None,
        rate: None,
    }
}

fn report() -> Report {
    let site = |class: &str, file: &str, line| Site {
        role: "writes the state".into(),
        class: class.into(),
        file: file.into(),
        line,
        ..Site::default()
    };
    let cause = Cause {
        id: "c1".into(),
        key: "9f2c41d07a6e".into(),
        kind: "order".into(),
        summary: "RatesTest#fixed leaves Rates.provider changed".into(),
        culprits: vec!["shop.RatesTest#fixed".into()],
        sites: vec![site("shop.Rates", "src/Rates.java", 9), site("shop.RatesTest", "mes tests/é/RatesTest.java", 58)],
        repair: Some(Repair {
            status: RepairStatus::Verified,
            patch: Some("patches/01.patch".into()),
            summary: None,
            reason: None,
        }),
        ..Cause::default()
    };
    let tests = vec![
        finding("shop.CartTest#total[a,\"b\"]", Verdict::Victim, &["c1"]),
        finding("shop.DiceTest#rolls", Verdict::Nondeterministic, &[]),
        finding("shop.OldTest#broken", Verdict::Failing, &[]),
    ];
    let coverage = Coverage { kinds: vec!["order".into()], ..Coverage::default() };
    Report { complete: true, seed: 1, module: "shop".into(), coverage, causes: vec![cause], tests, ..Report::default() }
}

fn accepted(report: &Report, text: &str) -> KnownList {
    let mut list = KnownList::parse(text).unwrap();
    let judgement = Judgement::of(report, &list);
    list.accept(&judgement);
    list
}

#[test]
fn a_new_victim_of_a_known_cause_passes_and_a_failing_test_is_no_entry() {
    let mut report = report();
    assert_eq!(Judgement::of(&report, &KnownList::default()).new.len(), 2);
    let list = accepted(&report, "");
    report.tests.push(finding("shop.TaxTest#adds", Verdict::Victim, &["c1"]));

    let judgement = Judgement::of(&report, &list);
    assert_eq!((judgement.new.len(), judgement.known.len(), judgement.gone.len()), (0, 2, 0));
    assert_eq!(accepted(&report, &list.text()).text(), list.text());
}

/// Each cause is given by its keys, today's first.
fn with_keys(causes: &[&[&str]]) -> Report {
    let mut report = Report { complete: true, ..Report::default() };
    report.coverage.kinds.push("order".into());
    for names in causes {
        let mut keys = names.iter().map(|name| key("order", [name]));
        let (key, other_keys) = (keys.next().unwrap(), keys.collect());
        let id = report.add_cause(Cause { key, other_keys, kind: "order".into(), ..Cause::default() });
        report.add_finding(finding(&format!("T#{id}"), Verdict::Victim, &[&id]));
    }
    report
}

#[test]
fn a_known_cause_stays_known_under_another_of_its_keys_but_covers_no_other() {
    let new_and_gone = |before: &[&[&str]], after: &[&[&str]]| {
        let (list, report) = (accepted(&with_keys(before), ""), with_keys(after));
        let judgement = Judgement::of(&report, &list);
        (judgement.new.len(), judgement.gone.len())
    };
    assert_eq!(new_and_gone(&[&["m"]], &[&["a", "m"]]), (0, 0));
    assert_eq!(new_and_gone(&[&["m"]], &[&["m"], &["a", "m"]]), (1, 0));
    assert_eq!(new_and_gone(&[&["a"], &["m"]], &[&["a", "m"]]), (0, 0));
    assert_eq!(new_and_gone(&[&["m"]], &[&["a"]]), (1, 1));
}

#[test]
fn only_a_whole_search_of_its_kind_drops_an_entry() {
    let text = "# ours\r\n  AAAAAAAAAAAA\torder mended\r\nbbbbbbbbbbbb unordered x\r\ncccccccccccc nondeterministic y\r\n\
         dddddddddddd timing z\r\n";
    let clean = Report { causes: vec![], tests: vec![], ..report() };
    let gone = Judgement::of(&clean, &KnownList::parse(text).unwrap()).gone;
    assert_eq!(gone.iter().map(|entry| entry.words.as_str()).collect_vec(), ["mended", "y"]);
    assert_eq!(accepted(&clean, text).text(), text.replace("  AAAAAAAAAAAA\torder mended\r\n", ""));

    let mut narrowed = clean.clone();
    narrowed.coverage.scope.insert("since".into(), "HEAD".into());
    assert_eq!(accepted(&narrowed, text).text(), text);
    assert_eq!(accepted(&Report { complete: false, ..clean }, text).text(), text);
}

#[test]
fn any_line_end_ends_a_comment() {
    for end in ["\n", "\r\n", "\r"] {
        assert!(KnownList::parse(&format!("# ours{end}aaaaaaaaaaaa order x{end}")).unwrap().has("aaaaaaaaaaaa"));
    }
}

#[test]
fn a_line_without_a_key_is_named() {
    let error = KnownList::parse("# fine\n\n<<<<<<< HEAD\n").unwrap_err().to_string();
    assert!(error.starts_with("line 3 ('<<<<<<< HEAD') does not start with a cause's key"), "{error}");
}

#[test]
fn sarif_points_at_the_culprit() {
    let report = report();
    let sarif = sarif::render(
        &Judgement::of(&report, &KnownList::parse("9f2c41d07a6e order").unwrap()),
        &|_| Some(("src/DiceTest.java".into(), 7)),
        "pom.xml",
    );
    insta::assert_snapshot!(serde_json::to_string_pretty(&sarif).unwrap());

    // These types are generated from the standard's schema, so a field that it lacks does not come back.
    let typed: serde_sarif::sarif::Sarif = serde_json::from_value(sarif.clone()).unwrap();
    assert_eq!(serde_json::to_value(typed).unwrap(), sarif);
}

#[test]
#[cfg(unix)]
fn markdown_keeps_names_and_messages_as_text() {
    let dir = tempfile::tempdir().unwrap();
    let (session, _events) = Session::for_test(dir.path(), &[]);
    let list = KnownList::parse("aaaaaaaaaaaa order mended").unwrap();
    let patch = |_: &str| Some("Reset it\n\n--- a/T.java\n+++ b/T.java\n@@ -1 +1,2 @@\n ```\n+reset();\n".into());
    insta::assert_snapshot!(markdown::render(&Judgement::of(&report(), &list), &session.request.commands, &patch));
}

#[test]
fn dataset_rows_mark_repairs() {
    let origin = idoft::Origin { url: "u".into(), commit: "c".into(), module_path: ".".into() };
    let csv = String::from_utf8(idoft::render(&report(), &origin).unwrap()).unwrap();
    let rows = [r#"u,c,.,"shop.CartTest.total[a,""b""]",OD-Vic,,,Repaired"#, "u,c,.,shop.DiceTest.rolls,NOD,,,"];
    assert_eq!(csv.lines().skip(1).collect_vec(), rows);
}

#[test]
fn a_remote_loses_its_credentials() {
    for remote in
        ["git@host.example:a/b.git", "https://user:t0k@n@host.example/a/b/", "ssh://git@host.example:22/a/b.git"]
    {
        assert_eq!(idoft::web_address(remote).as_deref(), Some("https://host.example/a/b"), "{remote}");
    }
    assert_eq!(idoft::web_address("/home/me/b.git"), None);
}

#[test]
fn the_summary_and_sarif_carry_the_account_of_a_race() {
    let mut report = report();
    let race = serde_json::json!({
        "shape": "no-wait", "is_in_main_code": false, "passing": [], "failing": [],
        "account": [
            {"label": "worker", "text": "pool[1] changes Outbox.sent", "place": "Outbox.java:34"},
            {"label": "fails", "text": "when the worker is 96 ms late", "place": ""},
        ],
    });
    report.causes[0].race = serde_json::from_value(race).unwrap();
    let known = KnownList::default();
    let judgement = Judgement::of(&report, &known);

    let summary = markdown::render(&judgement, &Default::default(), &|_| None);
    assert!(
        summary.contains("- `worker: pool[1] changes Outbox.sent (Outbox.java:34)`\n- `fails: when the"),
        "{summary}"
    );
    let sarif = sarif::render(&judgement, &|_| None, "pom.xml");
    let text = sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(
        text.ends_with(
            "\nworker: pool\\[1\\] changes Outbox.sent (Outbox.java:34)\nfails: when the worker is 96 ms late"
        )
    );
}
