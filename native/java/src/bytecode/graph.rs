//! Which of the project's methods can lead to which.
//!
//! A call on a type of the project goes to every override. A library's code is not followed: in its place, whoever
//! makes an object is taken to call those of its methods that a library could call.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use itertools::Itertools;

use super::{Action, Class, Dispatch, Index, Member, Method, MethodId};

/// Types of the JDK whose presence among a class's supertypes gives nobody a way to call it.
const INERT_TYPES: [&str; 5] =
    ["java.lang.Object", "java.lang.Enum", "java.lang.Record", "java.lang.Cloneable", "java.io.Serializable"];

/// One end of a call, and the line in the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub method: MethodId,
    pub line: u32,
}

type Edges = HashMap<MethodId, Vec<Hop>>;

pub struct CallGraph {
    callees: Edges,
    callers: Edges,
}

/// The methods that a breadth-first search got to, each with its distance and the hop that it came by.
pub struct Reach(HashMap<MethodId, (u32, Option<Hop>)>);

impl CallGraph {
    pub fn new(index: &Index) -> Self {
        let linker = Linker::new(index);
        let mut known: HashMap<(&Member, Dispatch), Vec<MethodId>> = HashMap::new();
        let mut graph = Self { callees: Edges::new(), callers: Edges::new() };
        for (caller, method) in index.methods() {
            let mut hops = Vec::new();
            for op in &method.ops {
                let targets = match &op.action {
                    Action::Call(member, dispatch) => {
                        known.entry((member, *dispatch)).or_insert_with(|| linker.targets(member, *dispatch)).clone()
                    }
                    Action::ReadStatic(field) | Action::WriteStatic(field) => linker.initialisers(&field.class),
                    Action::ClassLiteral(class) if *class != index.method(caller).0.name => linker.reflected(class),
                    _ => continue,
                };
                hops.extend(targets.into_iter().map(|method| Hop { method, line: op.line }));
            }
            let hops = hops.into_iter().unique_by(|hop| hop.method).collect_vec();
            for hop in &hops {
                graph.callers.entry(hop.method).or_default().push(Hop { method: caller, line: hop.line });
            }
            graph.callees.insert(caller, hops);
        }
        graph
    }

    pub fn callees(&self, method: MethodId) -> &[Hop] {
        self.callees.get(&method).map_or(&[], Vec::as_slice)
    }

    pub fn callers(&self, method: MethodId) -> &[Hop] {
        self.callers.get(&method).map_or(&[], Vec::as_slice)
    }

    /// What can run once `entries` do.
    pub fn reach(&self, entries: impl IntoIterator<Item = MethodId>) -> Reach {
        Reach::search(&self.callees, entries, |_, _| true)
    }

    /// As [`Self::reach`], without entering the methods that `allowed` turns down.
    pub fn reach_through(
        &self,
        entries: impl IntoIterator<Item = MethodId>,
        allowed: impl Fn(MethodId) -> bool,
    ) -> Reach {
        Reach::search(&self.callees, entries, |method, _| allowed(method))
    }

    /// What can lead to one of `targets`. One such search answers for all tests at once.
    pub fn leading_to(&self, targets: impl IntoIterator<Item = MethodId>) -> Reach {
        Reach::search(&self.callers, targets, |_, _| true)
    }

    /// As [`Self::leading_to`], up to `calls` calls away.
    pub fn leading_within(&self, targets: impl IntoIterator<Item = MethodId>, calls: u32) -> Reach {
        Reach::search(&self.callers, targets, |_, distance| distance <= calls)
    }
}

impl Reach {
    fn search(
        edges: &Edges,
        starts: impl IntoIterator<Item = MethodId>,
        allowed: impl Fn(MethodId, u32) -> bool,
    ) -> Self {
        let mut pending: VecDeque<_> = starts.into_iter().map(|method| (method, 0)).collect();
        let mut found: HashMap<_, _> = pending.iter().map(|(method, _)| (*method, (0, None))).collect();
        while let Some((method, distance)) = pending.pop_front() {
            for hop in edges.get(&method).into_iter().flatten().filter(|hop| allowed(hop.method, distance + 1)) {
                if let Entry::Vacant(slot) = found.entry(hop.method) {
                    slot.insert((distance + 1, Some(Hop { method, line: hop.line })));
                    pending.push_back((hop.method, distance + 1));
                }
            }
        }
        Self(found)
    }

    /// How many calls lie between the nearest start and `method`.
    pub fn distance(&self, method: MethodId) -> Option<u32> {
        self.0.get(&method).map(|(distance, _)| *distance)
    }

    /// Nearest first.
    pub fn methods(&self) -> impl Iterator<Item = MethodId> {
        self.0.iter().map(|(method, (distance, _))| (*distance, *method)).sorted().map(|(_, method)| method)
    }

    /// The methods on a shortest way from a start to `method`, which is left out. After a forward search, each comes
    /// with the line on which it calls the next.
    pub fn path(&self, method: MethodId) -> Vec<Hop> {
        let previous = |method| self.0.get(&method).and_then(|(_, hop)| *hop);
        let mut hops = std::iter::successors(previous(method), |hop| previous(hop.method)).collect_vec();
        hops.reverse();
        hops
    }
}

/// Works out where one instruction can lead.
struct Linker<'a> {
    index: &'a Index,
    ancestries: HashMap<&'a str, Vec<Arc<Class>>>,
    subtypes: HashMap<String, Vec<&'a str>>,
}

impl<'a> Linker<'a> {
    fn new(index: &'a Index) -> Self {
        let ancestries: HashMap<_, _> =
            index.classes().map(|class| (&*class.name, index.ancestry(&class.name))).collect();
        let pairs = index.classes().flat_map(|class| {
            ancestries[&*class.name].iter().map(|ancestor| (ancestor.name.clone(), class.name.as_str()))
        });
        Self { index, subtypes: pairs.into_group_map(), ancestries }
    }

    fn ancestry(&self, class: &str) -> &[Arc<Class>] {
        self.ancestries.get(class).map_or(&[], Vec::as_slice)
    }

    fn targets(&self, member: &Member, dispatch: Dispatch) -> Vec<MethodId> {
        let inherited_by = |class: &str| {
            let declared = |class: &Arc<Class>| self.index.method_id(&class.name, &member.name, &member.descriptor);
            self.ancestry(class).iter().find_map(declared)
        };
        let mut targets = Vec::from_iter(inherited_by(&member.class));
        match dispatch {
            Dispatch::Static => targets.extend(self.initialisers(&member.class)),
            Dispatch::Exact if member.name == "<init>" => {
                targets.extend(self.initialisers(&member.class));
                targets.extend(self.callbacks(&member.class));
            }
            Dispatch::Virtual if targets.iter().all(|target| self.index.method(*target).1.is_virtual()) => {
                let subtypes = self.index.project_class(&member.class).and_then(|class| self.subtypes.get(&class.name));
                targets.extend(subtypes.into_iter().flatten().filter_map(|class| inherited_by(class)).unique());
            }
            _ => {}
        }
        targets
    }

    fn initialisers(&self, class: &str) -> Vec<MethodId> {
        self.ancestry(class).iter().filter_map(|class| self.index.method_id(&class.name, "<clinit>", "()V")).collect()
    }

    /// The methods of a class that override a library's or, where a supertype is unknown, that might.
    fn callbacks(&self, class: &str) -> Vec<MethodId> {
        let ancestry = self.ancestry(class);
        let is_known = |name: &str| INERT_TYPES.contains(&name) || ancestry.iter().any(|class| class.name == name);
        let open_ended = !ancestry.iter().flat_map(|class| class.supertypes()).all(is_known);
        let libraries = ancestry.iter().filter(|class| self.index.project_class(&class.name).is_none()).collect_vec();
        self.select(class, |method| {
            let overrides = || libraries.iter().any(|class| class.method(&method.name, &method.descriptor).is_some());
            let universal = matches!(&*method.name, "toString" | "equals" | "hashCode");
            method.is_virtual() && (open_ended || universal || overrides())
        })
    }

    /// What a framework that is handed a class would call.
    fn reflected(&self, class: &str) -> Vec<MethodId> {
        self.select(class, |method| method.name.starts_with('<') || !method.annotations.is_empty())
    }

    fn select(&self, class: &str, wanted: impl Fn(&Method) -> bool) -> Vec<MethodId> {
        self.index.methods_of(class).filter(|(_, method)| wanted(method)).map(|(id, _)| id).collect()
    }
}
