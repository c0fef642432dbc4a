//! Limits how many builds run at once.
//!
//! Most tests wait for a search that they share, so it takes many test threads to keep the cores busy.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex};
use std::thread::available_parallelism;

static QUEUE: Mutex<Queue> = Mutex::new(Queue { running: 0, waiting: BTreeSet::new() });
static CHANGED: Condvar = Condvar::new();
static TICKETS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// A test keeps its place, so that its next build comes before the first of another test.
    static TICKET: usize = TICKETS.fetch_add(1, Ordering::Relaxed);
}

struct Queue {
    running: usize,
    waiting: BTreeSet<usize>,
}

/// Ends when dropped.
pub struct Turn {
    places: usize,
}

pub fn take(is_alone: bool) -> Turn {
    // One more, as some builds only wait.
    let limit = available_parallelism().map_or(1, usize::from) + 1;
    let places = if is_alone { limit } else { 1 };
    let ticket = TICKET.with(|ticket| *ticket);
    let mut queue = QUEUE.lock().unwrap();
    queue.waiting.insert(ticket);
    queue = CHANGED
        .wait_while(queue, |queue| queue.running + places > limit || queue.waiting.first() != Some(&ticket))
        .unwrap();
    queue.waiting.remove(&ticket);
    queue.running += places;
    CHANGED.notify_all();
    Turn { places }
}

impl Drop for Turn {
    fn drop(&mut self) {
        QUEUE.lock().unwrap().running -= self.places;
        CHANGED.notify_all();
    }
}
