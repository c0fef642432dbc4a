//! Puts the events of a run in words, and picks those worth drawing.

use flaky_core::run::{Action, Event, Frame, Role, Timeline};
use flaky_core::state::ProjectCode;
use itertools::Itertools;

use super::comparison::{Swap, same};
use crate::console::short;
use crate::report::Moment;

/// More would not fit across a page.
const MOST_MOMENTS: usize = 24;

/// Those around the swap: hand-overs, waits, and all that touches what the swapped events do.
pub fn of(timeline: &Timeline, held: &Event, swap: Swap, code: &dyn ProjectCode) -> Vec<Moment> {
    let moved =
        |event: &Event| [Some(held), Some(swap.late), swap.early].into_iter().flatten().any(|it| same(it, event));
    let matters = |event: &&Event| {
        matches!(event.point.action, Action::Start | Action::Work | Action::Sleep | Action::Wait)
            || event.point.subject == swap.late.point.subject
            || moved(event)
    };
    let centre = timeline.events.iter().find(|event| moved(event)).map_or(0, |event| event.at);
    let events = timeline.events.iter().filter(matters);
    let nearest = events.sorted_by_key(|event| (!moved(event), event.at.abs_diff(centre))).take(MOST_MOMENTS);
    let events = nearest.sorted_by_key(|event| event.at).collect_vec();
    let moment = |event: &&Event| Moment {
        thread: thread(event, timeline),
        text: deed(event),
        place: place(line_of(event, code), code),
        at_ms: (event.at - events[0].at) as f64 / 1000.0,
        lasts_ms: event.micros as f64 / 1000.0,
        was_held: event.was_held,
        moved: moved(event),
    };
    events.iter().map(moment).collect()
}

/// Threads of one name get numbers.
fn thread(event: &Event, timeline: &Timeline) -> String {
    let namesakes = timeline.events.iter().filter(|other| other.thread_name == event.thread_name);
    match namesakes.map(|other| other.thread).unique().position(|thread| thread == event.thread) {
        _ if event.point.role == Role::Test => "test".into(),
        Some(0) | None => name(event).into(),
        Some(earlier) => format!("{} ({})", name(event), earlier + 1),
    }
}

pub fn name(event: &Event) -> &str {
    if event.thread_name.is_empty() { "a thread without a name" } else { &event.thread_name }
}

pub fn deed(event: &Event) -> String {
    let (subject, limit) = (&event.point.subject, (event.limit + 500) / 1000);
    match event.point.action {
        Action::Read | Action::Poll | Action::Clock => format!("reads {subject}"),
        Action::Write | Action::Modify => format!("changes {subject}"),
        Action::Lock => format!("takes {subject}"),
        Action::Interrupt => format!("interrupts {subject}"),
        Action::Call => format!("calls {subject}"),
        Action::Start => "hands work over".into(),
        Action::Work => "starts its work".into(),
        Action::Sleep => format!("sleeps {limit} ms"),
        Action::Wait if limit > 0 => format!("waits up to {limit} ms"),
        Action::Wait => "waits".into(),
    }
}

/// For the test's thread, the line of the test says more than the getter that it calls.
pub fn line_of<'e>(event: &'e Event, code: &dyn ProjectCode) -> &'e Frame {
    let is_wanted = event.point.role == Role::Test || event.point.action == Action::Work;
    let in_the_test = event.frames.iter().find(|frame| is_wanted && code.is_test_class(&frame.class));
    in_the_test.unwrap_or(&event.point.site)
}

pub fn place(frame: &Frame, code: &dyn ProjectCode) -> String {
    let file = code.source_file(&frame.class).unwrap_or_else(|| short(frame.top_class()).into());
    format!("{file}:{}", frame.line)
}
