//! The two timelines of a race.

use flaky_engine::report::{Perturbation, Report};
use serde_json::{Value, json};

use crate::samples::{self, HOSTILE, render};
use crate::{assert_inert, browser};

/// The third cause of the shop, as a race with a worker of this name.
fn with_a_race(worker: &str) -> Report {
    let moment = |thread: &str, text: &str, place: &str, at_ms: f64, lasts_ms: f64| {
        let (moved, was_held) = (text.ends_with("Outbox.sent"), thread == worker && lasts_ms > 0.0);
        json!({
            "thread": thread, "text": text, "place": place, "at_ms": at_ms, "lasts_ms": lasts_ms,
            "was_held": was_held, "moved": moved,
        })
    };
    let run = |hold_ms: f64| -> Value {
        json!([
            moment("test", "hands work over", "Outbox.java:13", 0.0, 0.0),
            moment("test", "sleeps 100 ms", "OutboxTest.java:20", 0.021, 100.1),
            moment(worker, "starts its work", "Outbox.java:14", 0.023, 0.0),
            moment(worker, "changes Outbox.sent", "Outbox.java:14", 0.024, hold_ms),
            moment("test", "reads Outbox.sent", "OutboxTest.java:21", 100.2, 0.0),
        ])
    };
    let race = json!({
        "shape": "fixed-sleep", "is_in_main_code": false, "passing": run(0.0), "failing": run(120.0),
        "account": [
            {"label": "worker", "text": format!("{worker} changes Outbox.sent"), "place": "Outbox.java:14"},
            {"label": "test", "text": "sleeps 100 ms, then reads Outbox.sent", "place": "OutboxTest.java:21"},
            {"label": "fails", "text": "when the worker is 96 ms late", "place": ""},
        ],
    });
    let mut report = samples::shop();
    report.causes.drain(..2);
    (report.causes[0].race, report.causes[0].margin_ms) = (serde_json::from_value(race).unwrap(), Some(96));
    let hold = Perturbation { kind: "timing".into(), settings: [("hold".into(), "raw|setting".into())].into() };
    report.orders.iter_mut().for_each(|order| order.perturbation = Some(hold.clone()));
    report
}

/// For each timeline, the texts of its events from left to right. Null if two begin at one spot, or one is cut off.
const LEFT_TO_RIGHT: &str = "[...document.querySelectorAll('.timeline')].map(timeline => {
    const left = event => event.getBoundingClientRect().left;
    const events = [...timeline.querySelectorAll('.event')].sort((a, b) => left(a) - left(b));
    const clear = events.every((it, at) => it.scrollWidth <= it.clientWidth && (!at || left(it) - left(events[at - 1]) > 40));
    return clear ? events.map(event => event.querySelector('span').textContent) : null;
})";

#[test]
fn both_runs_are_drawn_in_the_order_of_time_at_any_width() {
    let Some(mut page) = browser::open("race", &render(&with_a_race("pool-1-thread-1"))) else { return };
    let expected = json!([
        ["hands work over", "sleeps 100 ms", "starts its work", "changes Outbox.sent", "reads Outbox.sent"],
        [
            "hands work over",
            "sleeps 100 ms",
            "starts its work",
            "held for 120 ms",
            "reads Outbox.sent",
            "changes Outbox.sent"
        ],
    ]);
    assert_eq!(page.shown(".timeline tbody th"), ["test", "pool-1-thread-1", "test", "pool-1-thread-1"]);
    assert_eq!(page.shown(".moved b"), ["⇄ moved"; 4]);
    assert_eq!(page.eval("document.querySelector('.held').closest('td').colSpan"), 2);
    assert_eq!(page.shown(".account dt"), ["worker", "test", "fails", "margin"]);
    assert_eq!(page.shown(".account b"), ["96 ms"]);
    assert_eq!(page.shown(".node.culprit code"), ["pool-1-thread-1 at Outbox.java:14"]);
    assert_eq!(page.eval("document.body.textContent.includes('raw|setting')"), false);
    for (scheme, width) in [("light", 1280), ("dark", 400)] {
        page.prefer(scheme);
        page.resize(width);
        assert_eq!(page.eval(LEFT_TO_RIGHT), expected);
        assert_eq!(page.eval("document.documentElement.scrollWidth <= innerWidth"), true);
        page.screenshot(&format!("race-{scheme}"));
    }
    assert_inert(&mut page);
}

#[test]
fn the_name_of_a_thread_stays_text_and_a_run_that_was_not_traced_is_left_out() {
    let mut report = with_a_race(HOSTILE);
    report.causes[0].race.as_mut().unwrap().passing.clear();
    let Some(mut page) = browser::open("race-hostile", &render(&report)) else { return };
    assert_eq!(page.shown(".race h4"), ["A run that fails"]);
    assert_eq!(page.shown(".timeline tbody th"), ["test", HOSTILE]);
    assert_inert(&mut page);
}
