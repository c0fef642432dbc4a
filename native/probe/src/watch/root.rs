//! One static field, and what it led to when it was last read.

use flaky_core::state::{self, Change, FieldKind, State};

use crate::heap::{Field, Heap, Snapshot, Walk};
use crate::vm::{Ref, Slot, Weak};

/// How many objects may be read for a fingerprint and for a snapshot.
const PROJECT_BUDGETS: (usize, usize) = (8192, 256);
const LIBRARY_BUDGETS: (usize, usize) = (192, 16);
/// A shallow reading sees the field's own object: its class, its size and its nearest parts.
pub const SHALLOW_BUDGET: usize = 8;

/// After this many changes, a root is given up if it is a library's or costs more nodes than `NOISY_COST`.
const MOST_CHANGES: usize = 48;
const NOISY_COST: usize = 64;

/// A static field that may hold state.
pub struct Candidate {
    pub class_name: String,
    pub class: Weak,
    pub field: &'static Field,
    pub in_project: bool,
    /// Only one test class uses it, and this many classes had ended when it was first read.
    pub local_since: Option<usize>,
    /// It is the home of an enum constant or a singleton.
    pub owns: bool,
}

pub struct Root {
    pub source: Candidate,
    /// The nodes in its last full reading.
    pub cost: usize,
    pub changes: usize,
    pub watch: Watch,
    fingerprint: u64,
    snapshot: Snapshot,
}

/// What is done about a root after each test. After each class, all are read in full.
#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    Fully,
    /// It is read in full when a shallow reading no longer gives this.
    Shallowly(u64),
    Not,
}

impl Candidate {
    fn budgets(&self) -> (usize, usize) {
        if self.in_project { PROJECT_BUDGETS } else { LIBRARY_BUDGETS }
    }

    fn fingerprint<'a>(&self, heap: &'a Heap, class: Ref, budget: usize) -> (u64, Walk<'a>) {
        let mut walk = Walk::new(heap);
        let fingerprint = match heap.vm.read(class, self.field) {
            Slot::Bits(bits) => bits as u64,
            Slot::Reference(held) => match held.and_then(|held| heap.object(held, &self.field.hint)) {
                Some(object) if self.owns => walk.content(object, budget),
                object => walk.reference(object, budget),
            },
        };
        (fingerprint, walk)
    }

    fn snapshot(&self, heap: &Heap, class: Ref) -> Snapshot {
        heap.snapshot_static(class, self.field, self.owns, self.budgets().1)
    }
}

impl Root {
    /// Takes the field's present value as its first. `None` when that can never change.
    pub fn new(source: Candidate, heap: &Heap) -> Option<Self> {
        let class = heap.vm.upgrade(source.class)?;
        let (fingerprint, walk) = source.fingerprint(heap, class, source.budgets().0);
        (walk.mutable || !source.field.is_final()).then(|| {
            let snapshot = source.snapshot(heap, class);
            Self { source, cost: walk.spent + 1, changes: 0, watch: Watch::Fully, fingerprint, snapshot }
        })
    }

    /// Reports the first value that was seen, for when the true first one was missed.
    pub fn as_new_state(&self, heap: &Heap) -> Option<Change> {
        let after = self.snapshot.value(self.fingerprint, None);
        let state = self.state(heap, heap.vm.upgrade(self.source.class)?);
        Some(Change { state, before: None, after })
    }

    pub fn look(&mut self, heap: &Heap, class_ended: bool) -> Option<Change> {
        if self.watch == Watch::Not && !class_ended {
            return None;
        }
        let class = heap.vm.upgrade(self.source.class)?;
        if let Watch::Shallowly(earlier) = &mut self.watch {
            let now = self.source.fingerprint(heap, class, SHALLOW_BUDGET).0;
            if std::mem::replace(earlier, now) == now && !class_ended {
                return None;
            }
        }
        let read_before = heap.objects_read();
        let (fingerprint, _) = self.source.fingerprint(heap, class, self.source.budgets().0);
        self.cost = heap.objects_read() - read_before + 1;
        (fingerprint != self.fingerprint).then(|| self.record(heap, class, fingerprint))
    }

    /// Whether it has turned out to be a counter or a cache, whose further changes are not worth their cost.
    pub fn is_noisy(&self) -> bool {
        self.changes > MOST_CHANGES && (self.cost > NOISY_COST || !self.source.in_project)
    }

    /// Stops reading it in full after each test.
    pub fn defer(&mut self, heap: &Heap) {
        if self.watch == Watch::Fully {
            let class = heap.vm.upgrade(self.source.class).filter(|_| self.source.in_project);
            self.watch = class
                .map_or(Watch::Not, |class| Watch::Shallowly(self.source.fingerprint(heap, class, SHALLOW_BUDGET).0));
        }
    }

    fn record(&mut self, heap: &Heap, class: Ref, fingerprint: u64) -> Change {
        let snapshot = self.source.snapshot(heap, class);
        let (before, after) = self.snapshot.change_to(&snapshot, [self.fingerprint, fingerprint]);
        (self.fingerprint, self.snapshot, self.changes) = (fingerprint, snapshot, self.changes + 1);
        Change { state: self.state(heap, class), before: Some(before), after }
    }

    fn state(&self, heap: &Heap, class: Ref) -> State {
        let kind = if heap.follow(class, self.source.field).is_some_and(|object| heap.is_thread_local(object)) {
            FieldKind::ThreadLocal
        } else if self.source.in_project {
            FieldKind::Project
        } else {
            FieldKind::Library
        };
        State::Field(state::Field { class: self.source.class_name.clone(), name: self.source.field.name.clone(), kind })
    }
}
