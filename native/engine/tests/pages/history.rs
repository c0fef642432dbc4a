//! The page of the `history` goal.

use flaky_engine::history::{Message, RankedTest, Ranking, Record, RecordedOutcome};
use flaky_engine::pages;
use serde_json::json;

use crate::samples::HOSTILE;
use crate::{assert_inert, browser};

/// A test whose 60 runs all passed, but for every `period`th.
fn ranked(id: &str, period: usize, outcome: RecordedOutcome, message: &str) -> RankedTest {
    let record = (1..=60).map(|run| Record {
        when: format!("2025-03-01T10:{:02}:00Z", run - 1),
        revision: "0123456789abcdef".into(),
        outcome: if run % period == 0 { outcome } else { RecordedOutcome::Passed },
    });
    RankedTest {
        id: id.into(),
        runs: 60,
        flips: 11,
        rerun_passes: 1,
        first_seen: "2025-03-01T10:09:00Z".into(),
        last_seen: "2025-04-02T10:59:00Z".into(),
        messages: vec![Message { text: message.into(), count: 6 }],
        seconds_lost: 540.0,
        record: record.collect(),
    }
}

fn render(tests: Vec<RankedTest>) -> String {
    let ranking = Ranking { module: "shop".into(), builds: 60, tests_seen: 1220, tests };
    pages::history(&ranking, &|test| format!("mvn flaky:detect -Dflaky.tests={test}")).unwrap()
}

#[test]
fn each_test_shows_its_record_and_opens_to_its_failures() {
    let html = render(vec![
        ranked("shop.CartTest#total", 10, RecordedOutcome::Failed, "expected 12.00 but was 0.00"),
        ranked("shop.QueueTest#drains", 25, RecordedOutcome::PassedOnRerun, "2 left"),
    ]);
    let Some(mut page) = browser::open("history", &html) else { return };
    assert_eq!(page.eval("document.querySelector('h1').innerText"), "2 of 1,220 tests flaked in 60 builds");
    assert_eq!(
        page.eval("[...document.querySelectorAll('summary .rerun')].map(mark => mark.title)"),
        json!([
            "passed on a rerun, 2025-03-01T10:24:00Z 0123456789",
            "passed on a rerun, 2025-03-01T10:49:00Z 0123456789"
        ])
    );
    page.press("j");
    page.press("Enter");
    assert_eq!(page.shown("dd")[..3], ["2025-03-01", "2025-04-02", "9 min"]);
    assert_eq!(page.shown(".command code"), ["mvn flaky:detect -Dflaky.tests=shop.CartTest#total"]);
    page.prefer("dark");
    page.screenshot("history");
}

#[test]
fn hostile_names_and_messages_stay_text() {
    let html = render(vec![ranked(HOSTILE, 2, RecordedOutcome::Failed, HOSTILE)]);
    let Some(mut page) = browser::open("history-hostile", &html) else { return };
    assert_eq!(page.shown("summary code"), [HOSTILE]);
    assert_inert(&mut page);
}
