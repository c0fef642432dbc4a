//! A race's passing and failing run, laid out as tables with a row for each thread.
//!
//! Each event has a column, in the order of time. A true scale would put events that are microseconds apart on one spot.

use itertools::Itertools;

use crate::report::{Moment, Race};

pub struct Timeline {
    pub title: &'static str,
    /// One for each column.
    pub times: Vec<String>,
    pub rows: Vec<(String, Vec<Cell>)>,
}

#[derive(Default)]
pub struct Cell {
    /// Classes of the style sheet; empty between events.
    pub class: &'static str,
    /// A sleep, a wait or a hold reaches across what other threads do meanwhile.
    pub columns: usize,
    pub text: String,
    pub place: String,
    pub moved: bool,
}

/// A held moment is two of these: the hold, and the deed once that ends.
struct Event<'a> {
    moment: &'a Moment,
    at_ms: f64,
    lasts_ms: f64,
    is_hold: bool,
}

/// Both have their threads in one order, with the test's first.
pub fn timelines(race: &Race) -> Vec<Timeline> {
    let threads = race.passing.iter().chain(&race.failing).map(|moment| &moment.thread).unique();
    let threads = threads.sorted_by_key(|thread| *thread != "test").collect_vec();
    let runs = [("A run that passes", &race.passing), ("A run that fails", &race.failing)];
    let timeline = |(title, moments): (&'static str, &Vec<Moment>)| {
        let events = moments.iter().flat_map(events).sorted_by(|a, b| a.at_ms.total_cmp(&b.at_ms)).collect_vec();
        let present = threads.iter().filter(|thread| moments.iter().any(|moment| moment.thread == ***thread));
        Timeline {
            title,
            times: events.iter().map(|event| format!("{:.3} ms", event.at_ms)).collect(),
            rows: present.map(|thread| ((*thread).clone(), row(thread, &events))).collect(),
        }
    };
    runs.into_iter().filter(|(_, moments)| !moments.is_empty()).map(timeline).collect()
}

fn events(moment: &Moment) -> Vec<Event<'_>> {
    let Moment { at_ms, lasts_ms, was_held, .. } = *moment;
    let deed = was_held.then_some(Event { moment, at_ms: at_ms + lasts_ms, lasts_ms: 0.0, is_hold: false });
    [Event { moment, at_ms, lasts_ms, is_hold: was_held }].into_iter().chain(deed).collect()
}

fn row(thread: &str, events: &[Event]) -> Vec<Cell> {
    let (mut cells, mut column) = (Vec::new(), 0);
    while let Some(event) = events.get(column) {
        let is_own = event.moment.thread == thread;
        let covers =
            |next: &&Event| next.moment.thread != thread && (!is_own || next.at_ms < event.at_ms + event.lasts_ms);
        let columns = 1 + events[column + 1..].iter().take_while(covers).count();
        let Moment { text, place, moved, .. } = event.moment;
        cells.push(match (is_own, event.is_hold) {
            (false, _) => Cell { columns, ..Cell::default() },
            (true, true) => {
                let text = format!("held for {:.*} ms", if event.lasts_ms < 10.0 { 1 } else { 0 }, event.lasts_ms);
                Cell { class: "event held", columns, text, ..Cell::default() }
            }
            (true, false) => {
                let class = if *moved { "event moved" } else { "event" };
                Cell { class, columns, text: text.clone(), place: place.clone(), moved: *moved }
            }
        });
        column += columns;
    }
    cells
}
