//! Answers a [`Question`]: before each run of a witness all state is as it was, and ahead of the victim a part is put back.
//!
//! The runner puts back what is not in the heap, or has a setter: properties, defaults, files and tables.

mod copy;
mod natives;
mod parts;
mod reach;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use flaky_core::state::{Inquiry, Next, Part, Question, Reply, Shown, State, Value};
use itertools::Itertools;

use self::copy::HeapCopy;
use self::reach::Reach;
use crate::heap::catalog::Catalog;
use crate::heap::{Heap, Hint, Layouts, Walk, of_text};
use crate::vm::{Slot, Vm};

/// The project's code asks after each of its calls, which may be millions.
const TIME_FOR_TRACING: Duration = Duration::from_secs(3);
/// More parts than this are no answer, and so need no words.
const MOST_WORDED: usize = 12;
const MOST_ITEMS: usize = 2048;

pub struct Prover {
    layouts: Layouts,
    reach: Reach,
    copies_taken: i64,
    open: Option<Open>,
}

#[derive(Default)]
struct Open {
    question: Question,
    inquiry: Inquiry,
    /// Taken before the first run.
    first: HeapCopy,
    /// Taken in this run, where a fixture or another test comes ahead of the culprit.
    latest: Option<HeapCopy>,
    /// What this run puts back.
    parts: Vec<Part>,
    shown: BTreeMap<Part, Shown>,
    tracing: Option<Tracing>,
}

#[derive(Default)]
struct Tracing {
    parts: Vec<Part>,
    nodes: Vec<usize>,
    last: u64,
    spent: Duration,
}

impl Prover {
    pub fn new(catalog: Catalog) -> Self {
        Self { layouts: Layouts::new(catalog), reach: Reach::default(), copies_taken: 0, open: None }
    }

    pub fn open(&mut self, vm: &Vm, question: Question) -> Option<()> {
        vm.allow_tags()?;
        let first = self.copy(vm, &question.guesses);
        self.open = Some(Open { question, first, ..Open::default() });
        Some(())
    }

    fn copy(&mut self, vm: &Vm, guesses: &[State]) -> HeapCopy {
        self.copies_taken += 1;
        HeapCopy::take(&Heap::new(vm, &self.layouts), &self.layouts, &mut self.reach, guesses, self.copies_taken)
    }

    /// What is put back in this run gets the values of this moment.
    pub fn mark(&mut self, vm: &Vm) -> Option<()> {
        let guesses = self.open.as_ref()?.question.guesses.clone();
        let latest = self.copy(vm, &guesses);
        let open = self.open.as_mut()?;
        if let Some(tracing) = &mut open.tracing {
            tracing.nodes = latest.nodes_of(&tracing.parts);
        }
        open.latest = Some(latest);
        Some(())
    }

    /// `outside` has the name and the two values of what the runner has seen changed. Returns what it is to put back.
    pub fn put_back(&mut self, vm: &Vm, outside: &[[&str; 3]]) -> Option<Vec<String>> {
        let (mut heap, open) = (Heap::new(vm, &self.layouts), self.open.as_mut()?);
        heap.most_items = MOST_ITEMS;
        let copy = open.latest.as_ref().unwrap_or(&open.first);
        let changed = copy.changed_parts(&heap);
        let outside = outside.iter().filter_map(|[name, before, after]| {
            let [before, after] = [before, after].map(|text| Value::new(of_text(text), text));
            Some(Shown { part: Part::whole(State::named(name)?), before, after })
        });
        let outside = outside.collect_vec();
        if !open.inquiry.has_begun() {
            open.inquiry.changed.extend(changed.keys().chain(outside.iter().map(|it| &it.part)).cloned());
        }
        for (part, cells) in changed.iter().filter(|(part, _)| open.parts.contains(part)) {
            if open.parts.len() <= MOST_WORDED {
                open.shown.insert(part.clone(), vm.in_frame(|| copy.put_back_in_words(&heap, part, cells))?);
            } else {
                cells.iter().for_each(|cell| copy.put_back(&heap, *cell));
            }
        }
        let wanted = outside.into_iter().filter(|it| open.parts.contains(&it.part)).collect_vec();
        open.shown.extend(wanted.iter().map(|it| (it.part.clone(), it.clone())));
        Some(wanted.iter().map(|it| it.part.root.to_string()).collect())
    }

    /// Puts everything back. Returns the reply, unless another run is needed.
    pub fn end_run(&mut self, vm: &Vm, passed: bool) -> Option<Option<Reply>> {
        let (heap, open) = (Heap::new(vm, &self.layouts), self.open.as_mut()?);
        open.latest.take().into_iter().for_each(|copy| copy.release(&heap));
        let changed = open.first.changed(&heap, 0..open.first.nodes.len());
        changed.into_iter().for_each(|cell| open.first.put_back(&heap, cell));
        open.inquiry.learn(std::mem::take(&mut open.parts), passed != open.question.is_brittle);
        let reply = match open.inquiry.next(&open.question) {
            Next::PutBack(parts) => {
                open.parts = parts;
                return Some(None);
            }
            Next::Trace(parts) => {
                let nodes = open.first.nodes_of(&parts);
                open.tracing = Some(Tracing { parts, nodes, last: of_text(""), ..Tracing::default() });
                return Some(None);
            }
            Next::Proved(parts) => {
                let shown: Option<_> = parts.iter().map(|part| open.shown.remove(part)).collect();
                shown.map_or(Reply::OutOfRuns, Reply::Proved)
            }
            Next::NoEffect => Reply::NoEffect,
            Next::OutOfReach => Reply::OutOfReach,
            Next::OutOfRuns => Reply::OutOfRuns,
        };
        self.open.take()?.first.release(&heap);
        Some(Some(reply))
    }

    /// The names of the state whose writes this run looks for.
    pub fn traced(&self) -> Vec<String> {
        let tracing = self.open.as_ref().and_then(|open| open.tracing.as_ref());
        tracing.iter().flat_map(|tracing| &tracing.parts).map(|part| part.root.to_string()).collect()
    }

    /// Since it was last asked. `None` once there is no more time for it.
    pub fn was_written(&mut self, vm: &Vm) -> Option<bool> {
        let (started, open) = (Instant::now(), self.open.as_mut()?);
        let (heap, copy) = (Heap::new(vm, &self.layouts), open.latest.as_ref().unwrap_or(&open.first));
        let tracing = open.tracing.as_mut().filter(|tracing| tracing.spent < TIME_FOR_TRACING)?;
        let changed = copy.changed(&heap, tracing.nodes.iter().copied());
        let values = changed.into_iter().filter(|cell| tracing.parts.contains(&copy.part_of(*cell))).map(|cell| {
            match copy.now(&heap, cell) {
                Slot::Bits(bits) => bits as u64,
                Slot::Reference(held) => {
                    Walk::new(&heap).reference(held.and_then(|it| heap.object(it, &Hint::default())), 1)
                }
            }
        });
        let now = of_text(&values.format(" ").to_string());
        tracing.spent += started.elapsed();
        Some(std::mem::replace(&mut tracing.last, now) != now)
    }
}
