//! Finds tests that may spoil a class for good by being the first to use it.
//!
//! Such a test changes a setting, if only for a while, and then sets off an initialiser that copies it. Nothing is
//! left changed when an earlier test has already run the initialiser, so only the bytecode can tell.

use std::collections::{BTreeMap, HashMap};

use flaky_core::state::State;
use flaky_core::suite::{Order, UnitId};
use flaky_java::bytecode::{Access, Action, Index, Method, MethodId};
use itertools::Itertools;

use super::Code;
use super::entries::Entries;
use super::subject::{Subject, sets_property};
use super::writes::is_lazy_write;

/// A setting counts as read by an initialiser, or as set by a test, up to this many calls away.
const FARTHEST: u32 = 3;
const RACERS_PER_INITIALISER: usize = 4;

/// Each test with the others that use the class, the likeliest first. `readers` gives the methods that read a state.
pub fn races(code: &Code, entries: &Entries, readers: impl Fn(Subject) -> Vec<MethodId>) -> Vec<(UnitId, Order)> {
    let near = |(distance, _): &(u32, UnitId)| *distance <= FARTHEST;
    let mut users_of = HashMap::new();
    let mut found = Vec::new();
    for (state, setters) in setters(&code.index) {
        let changers = entries.within(&code.graph.leading_within(setters, FARTHEST));
        let changers: HashMap<_, _> =
            changers.into_iter().filter(near).map(|(distance, unit)| (unit, distance)).collect();
        let Some(subject) = Subject::of(&state).filter(|_| !changers.is_empty()) else { continue };
        let reading = code.graph.leading_within(readers(subject), FARTHEST);
        for initialiser in reading.methods().filter(|method| copies(&code.index, *method, subject)) {
            // Further up are only the initialisers that set this one off.
            if reading.path(initialiser).iter().any(|hop| copies(&code.index, hop.method, subject)) {
                continue;
            }
            let users =
                users_of.entry(initialiser).or_insert_with(|| entries.within(&code.graph.leading_to([initialiser])));
            let racers = users.iter().filter_map(|(distance, unit)| Some((distance + changers.get(unit)?, *unit)));
            let depth = reading.distance(initialiser).unwrap_or_default();
            found.extend(
                racers.k_smallest(RACERS_PER_INITIALISER).map(|(doubt, racer)| (doubt + depth, racer, initialiser)),
            );
        }
    }
    found.sort();
    let racers = found.iter().map(|(_, racer, _)| *racer).unique();
    let with_users = racers.map(|racer| {
        let spoilt = found.iter().filter(|(_, unit, _)| *unit == racer).map(|(.., initialiser)| &users_of[initialiser]);
        (racer, spoilt.kmerge().map(|(_, unit)| *unit).filter(|unit| *unit != racer).unique().collect_vec())
    });
    with_users.filter(|(_, users)| !users.is_empty()).collect()
}

/// Whether a class's initialiser reads a property, a default of the JDK, or another class's static variable.
pub fn reads_a_setting(code: &Code, class: &str) -> bool {
    let (index, graph) = (&code.index, &code.graph);
    let reach = graph.reach(index.method_id(class, "<clinit>", "()V"));
    let near = reach.methods().take_while(|id| reach.distance(*id) <= Some(FARTHEST));
    near.flat_map(|id| &index.method(id).1.ops).any(|op| match &op.action {
        Action::Call(callee, _) => {
            ["getProperty", "getBoolean", "getInteger", "getLong", "getDefault", "systemDefault"]
                .contains(&&*callee.name)
        }
        Action::ReadStatic(field) => {
            let declared = index.project_class(&field.class).and_then(|owner| owner.field(&field.name));
            field.class != class && declared.is_some_and(|field| !field.access.contains(Access::FINAL))
        }
        _ => false,
    })
}

/// Whether the method runs once and keeps what it read: a class's initialiser, or the getter of a lazy singleton.
fn copies(index: &Index, id: MethodId, subject: Subject) -> bool {
    let (owner, method) = index.method(id);
    let is_home = matches!(subject, Subject::Field { class, .. } if class == owner.name);
    let keeps_another = |at: usize| match (&method.ops[at].action, subject) {
        (Action::WriteStatic(field), Subject::Field { name, .. }) if is_home && field.name == name => false,
        _ => is_lazy_write(method, at),
    };
    if method.name == "<clinit>" { !is_home } else { (0..method.ops.len()).any(keeps_another) }
}

/// The methods that set each setting outright.
fn setters(index: &Index) -> BTreeMap<State, Vec<MethodId>> {
    let mut setters: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, method) in index.methods().filter(|(_, method)| method.name != "<clinit>") {
        for state in (0..method.ops.len()).filter_map(|at| set_by(index, method, at)) {
            setters.entry(state).or_default().push(id);
        }
    }
    setters
}

fn set_by(index: &Index, method: &Method, at: usize) -> Option<State> {
    let op = &method.ops[at];
    match &op.action {
        Action::WriteStatic(field) if !is_lazy_write(method, at) => {
            Some(State::field(&index.declaring_class(field)?.name, &field.name))
        }
        Action::Call(call, _) if call.class == "java.lang.System" && sets_property(call) => {
            let on_line = method.ops[..at].iter().filter(|earlier| earlier.line == op.line);
            let mut texts =
                on_line.filter_map(|earlier| if let Action::Text(text) = &earlier.action { Some(text) } else { None });
            Some(State::Property(texts.next()?.clone()))
        }
        Action::Call(call, _) if call.name == "setDefault" => match call.class.as_str() {
            "java.util.Locale" => Some(State::Locale),
            "java.util.TimeZone" => Some(State::TimeZone),
            _ => None,
        },
        _ => None,
    }
}
