//! The static fields of the project and its libraries.
//!
//! A test often initialises a class and changes its state in one go. To know the value in between, the probe stops at
//! the end of the class's initialiser. A class without one starts from zeros, which can be read at once.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use flaky_core::state::{Boundary, Observation, State};
use itertools::Itertools;

use super::root::{Candidate, Root, SHALLOW_BUDGET, Watch};
use crate::heap::catalog::{self, Origin};
use crate::heap::{Field, Heap, Layouts, loader_name};
use crate::vm::{Declared, MethodId, Ref, Status, Vm, Weak};

/// How many roots share one frame of local references.
const ROOTS_PER_FRAME: usize = 32;

/// However quick the tests are, this many nodes may be read after each, if they are the project's or anybody's.
const PROJECT_ALLOWANCE: usize = 500;
const LIBRARY_ALLOWANCE: usize = 100;
/// As many nodes are kept of the fields that only one test class uses.
const LOCAL_ALLOWANCE: usize = 400;

#[derive(Default)]
pub struct Statics {
    roots: Vec<Root>,
    waiting: Vec<Waiting>,
    initialised: Vec<String>,
    local_fields: BTreeSet<State>,
    /// `None` until the tests begin.
    classes_ended: Option<usize>,
    /// How many roots there were when it was last decided which to read after each test.
    planned: usize,
}

/// A class whose initialiser has not ended yet.
struct Waiting {
    name: String,
    class: Weak,
    in_project: bool,
    initialiser: MethodId,
    breakpoint: Option<i64>,
    candidates: Vec<Candidate>,
}

impl Statics {
    pub fn new(local_fields: BTreeSet<State>) -> Self {
        Self { local_fields, ..Self::default() }
    }

    pub fn class_prepared(&mut self, vm: &Vm, layouts: &Layouts, class: Ref, name: String) {
        let origin = layouts.origin(vm, class, &name);
        if !catalog::has_roots(origin, &name) {
            return;
        }
        let in_project = origin == Origin::Project;
        let fields = vm.fields(class);
        // Listing a class's methods is slow, and one without such a field keeps nothing that its initialiser read.
        let is_of_interest = in_project && fields.iter().any(|field| field.is_static() && !field.name.starts_with('$'));
        let fields = stateful_fields(fields, origin, &name);
        if fields.is_empty() && !is_of_interest {
            return;
        }
        let initialiser = vm.initialiser(class).filter(|_| vm.status(class) == Status::Waiting);
        if fields.is_empty() && initialiser.is_none() {
            return;
        }
        let class = vm.weak(class);
        let candidates = fields.into_iter().map(|field| Candidate {
            class_name: name.clone(),
            owns: field.is_final() && field.type_name().is_some_and(|held| held == name),
            field: Field::leak(field),
            class,
            in_project,
            local_since: None,
        });
        let candidates: Vec<_> = candidates.collect();
        match initialiser {
            Some(initialiser) => {
                let breakpoint = if candidates.is_empty() { None } else { vm.break_at_end(initialiser) };
                self.waiting.push(Waiting { name, class, in_project, initialiser, breakpoint, candidates });
            }
            None => self.adopt(&Heap::new(vm, layouts), candidates),
        }
    }

    pub fn initialiser_ended(&mut self, heap: &Heap, initialiser: MethodId) {
        let Some(position) = self.waiting.iter().rposition(|class| class.initialiser == initialiser) else { return };
        let class = self.waiting.swap_remove(position);
        // Clearing a breakpoint stops every thread. One that stays only matters by keeping its class from unloading.
        let loader = heap.vm.upgrade(class.class).and_then(|class| heap.vm.loader(class));
        let can_unload = loader.is_some_and(|loader| loader_name(heap.vm, loader).as_deref() != Some("AppClassLoader"));
        if let Some(offset) = class.breakpoint.filter(|_| can_unload) {
            heap.vm.clear_breakpoint(initialiser, offset);
        }
        self.initialised.extend(class.in_project.then_some(class.name));
        self.adopt(heap, class.candidates);
    }

    /// `allowance` is how many nodes may be read after each test.
    pub fn look(&mut self, heap: &Heap, allowance: usize, seen: &mut Observation) {
        let class_ended = seen.boundary == Boundary::Class;
        for roots in self.roots.chunks_mut(ROOTS_PER_FRAME) {
            heap.vm.in_frame(|| seen.changes.extend(roots.iter_mut().filter_map(|root| root.look(heap, class_ended))));
        }
        if !seen.changes.is_empty() {
            self.roots.retain(|root| !root.is_noisy());
        }
        self.catch_up(heap, seen);
        seen.initialised.append(&mut self.initialised);
        // Several class loaders may each have a class of one name.
        let mut named = HashSet::new();
        seen.changes.retain(|change| named.insert(change.state.clone()));
        *self.classes_ended.get_or_insert(0) += usize::from(class_ended);
        if class_ended {
            self.retire(allowance.max(LOCAL_ALLOWANCE));
        }
        if class_ended || self.planned != self.roots.len() {
            self.plan(heap, allowance, class_ended);
        }
    }

    fn adopt(&mut self, heap: &Heap, mut candidates: Vec<Candidate>) {
        let is_local = |it: &&mut Candidate| self.local_fields.contains(&State::field(&it.class_name, &it.field.name));
        for candidate in candidates.iter_mut().filter(is_local) {
            candidate.local_since = self.classes_ended;
        }
        self.roots.extend(candidates.into_iter().filter_map(|field| heap.vm.in_frame(|| Root::new(field, heap))?));
    }

    /// Takes in the classes whose initialiser ended unseen, or threw.
    fn catch_up(&mut self, heap: &Heap, seen: &mut Observation) {
        let status = |class: &Waiting| heap.vm.upgrade(class.class).map(|class| heap.vm.status(class));
        let is_due = |class: &mut Waiting| {
            (class.in_project || seen.boundary == Boundary::Class) && status(class) != Some(Status::Waiting)
        };
        let ended: Vec<_> = self.waiting.extract_if(.., is_due).collect();
        for class in ended {
            let known = self.roots.len();
            if status(&class) == Some(Status::Initialised) {
                self.adopt(heap, class.candidates);
            }
            if class.in_project {
                seen.changes.extend(self.roots[known..].iter().filter_map(|root| root.as_new_state(heap)));
                self.initialised.push(class.name);
            }
        }
    }

    /// Forgets the fields whose only user ran longest ago, so that a look does not grow with the number of classes.
    fn retire(&mut self, allowance: usize) {
        let local = self.roots.iter().filter_map(|root| Some((root.source.local_since?, root.cost)));
        let mut spent = 0;
        let first_too_many = local.sorted_by_key(|(since, _)| Reverse(*since)).find(|(_, cost)| {
            spent += cost;
            spent > allowance
        });
        let Some((since, _)) = first_too_many else { return };
        self.roots.retain(|root| root.source.local_since.is_none_or(|own| own >= since));
    }

    /// Spends the allowance on the project first, then on what has changed before, then on what is cheap. A root only
    /// moves up when a class has ended, since a change that was missed would be put down to the wrong test.
    fn plan(&mut self, heap: &Heap, allowance: usize, class_ended: bool) {
        self.planned = self.roots.len();
        self.roots
            .sort_by_key(|root| (!root.source.in_project, root.changes == 0 && root.source.in_project, root.cost));
        let mut spent = 0;
        for root in &mut self.roots {
            let fits = match root.source.in_project {
                true => spent + root.cost <= allowance.max(PROJECT_ALLOWANCE) || root.cost <= SHALLOW_BUDGET,
                false => spent + root.cost <= allowance.max(LIBRARY_ALLOWANCE),
            };
            if fits && (class_ended || root.watch == Watch::Fully) {
                root.watch = Watch::Fully;
                spent += root.cost;
            } else {
                root.defer(heap);
            }
        }
    }
}

/// The static fields that are not constants by their very type.
fn stateful_fields(fields: Vec<Declared>, origin: Origin, class: &str) -> Vec<Declared> {
    let is_constant = |field: &Declared| {
        field.is_final()
            && (!field.is_reference() || field.type_name().is_some_and(|name| catalog::is_immutable(&name)))
    };
    let instances_are_constant = fields.iter().all(|field| field.is_static() || is_constant(field));
    let holds_state = |field: &Declared| {
        field.is_static()
            && catalog::is_root(origin, class, &field.name)
            && !(is_constant(field) || field.is_enum_constant() && instances_are_constant)
    };
    fields.into_iter().filter(holds_state).collect()
}
