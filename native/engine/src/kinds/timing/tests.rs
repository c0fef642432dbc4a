//! From two timelines to a shape, and to the events that changed places.

use std::sync::Arc;

use flaky_core::cause::Race;
use flaky_core::run::{Event, Frame, Point, Role, Timeline};
use itertools::Itertools;

use super::{comparison, shape};
use crate::report::Shape;

/// Each event is its time, its thread (0 is the test's), its action, its line, its subject and its length, in
/// milliseconds. That of a worker, a lock or a clock is a hold. The test fails at `end`.
fn timeline(events: &str, end: u64) -> Arc<Timeline> {
    let event = |text: &str| {
        let (at, thread, action, line, subject, length) = text.split(' ').collect_tuple().unwrap();
        let [at, micros] = [at, length].map(|millis| 1000 * millis.parse::<u64>().unwrap());
        let site = Frame { class: "p.C".into(), method: "m".into(), line: line.parse().unwrap() };
        let role = if thread == "0" { Role::Test } else { Role::Worker };
        let is_a_wait = ["sleep", "wait"].contains(&action);
        Event {
            thread: thread.parse().unwrap(),
            thread_name: thread.into(),
            point: Point { role, action: action.parse().unwrap(), site, subject: subject.into() },
            visit: 1,
            at,
            micros,
            limit: if is_a_wait { subject.parse::<u64>().map_or(0, |millis| 1000 * millis) } else { 0 },
            in_fixture: false,
            was_held: micros > 0 && !is_a_wait,
            frames: Vec::new(),
        }
    };
    let events = events.split(", ").map(event).collect();
    Arc::new(Timeline { events, micros: 1000 * end, failed_at: 1000 * end, is_stuck: false })
}

/// The shape, the line that came late, and the one that came first.
fn told(failing: &str, end: u64) -> (Shape, u32, Option<u32>) {
    let (failing, passing) = (timeline(failing, end), timeline("1 1 work 1 - 0, 2 1 write 2 a 0, 9 0 read 9 a 0", 9));
    let hold = failing.held().next().unwrap().hold("p.C#m");
    let race = Race { hold, failing, passing: Some(passing), margin_millis: None };
    let swap = comparison::swap(&race).unwrap();
    let shape = shape::of(&race, race.held().unwrap(), swap).0;
    (shape, swap.late.point.site.line, swap.early.map(|event| event.point.site.line))
}

#[test]
fn what_the_test_did_while_its_worker_was_held_tells_how_it_waits() {
    for (wait, expected) in
        [("sleep 8 100 100", Shape::FixedSleep), ("wait 8 100 101", Shape::ShortLimit), ("read 8 b 0", Shape::NoWait)]
    {
        let failing = format!("1 1 work 1 - 110, 2 0 {wait}, 105 0 read 9 a 0");
        assert_eq!(told(&failing, 106), (expected, 2, Some(9)));
    }
    assert_eq!(told("1 0 wait 8 5000 1, 3 1 write 2 a 9, 4 0 read 9 a 0", 5), (Shape::WrongWait, 2, Some(9)));
}

#[test]
fn two_workers_race_only_if_the_late_one_had_looked_before() {
    let rest = "2 1 modify 2 a 20, 5 2 modify 3 a 0";
    assert_eq!(told(&format!("1 1 read 7 a 0, {rest}"), 30), (Shape::Interleaving, 2, Some(3)));
    assert_eq!(told(&format!("1 1 read 2 a 0, {rest}"), 30), (Shape::TaskOrder, 2, Some(3)));
}

#[test]
fn a_worker_that_is_let_go_can_be_overtaken_until_it_goes_on() {
    let held = "1 1 read 2 a 0, 2 1 write 2 a 20";
    assert_eq!(told(&format!("{held}, 23 2 write 3 a 0"), 30), (Shape::Interleaving, 2, Some(3)));
    assert_eq!(told(&format!("{held}, 23 1 read 4 b 0, 24 2 write 3 a 0"), 30).2, None);
}

#[test]
fn a_held_test_was_too_slow_for_the_clock_or_for_a_worker() {
    assert_eq!(told("1 0 clock 4 - 700", 702).0, Shape::ElapsedTime);
    assert_eq!(told("1 0 read 9 a 20, 5 1 write 2 a 0", 30), (Shape::AheadOfAWorker, 9, Some(2)));
}
