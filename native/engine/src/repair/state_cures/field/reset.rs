//! An existing reset method, a setter with the field's first value, or the field itself where it is open.

use flaky_java::source::{member_ref, type_ref};
use itertools::Itertools;

use super::slot::{Callable, Slot};
use super::value;
use crate::repair::state_cures::{Approach, Ranked, words};
use crate::repair::{Basis, Cure};

/// How many calls away from the field a reset method in another class may be.
const NEAR: u32 = 2;

pub fn cures(slot: &Slot) -> Vec<Ranked> {
    let cure = |statement: String| {
        // The probe does not look into a mock.
        let basis = if statement.contains("org.mockito.Mockito#reset") { Basis::Exact } else { Basis::Guess };
        Cure::undoing(format!("Reset {}", slot.label()), [statement]).based_on(basis)
    };
    let sure = methods(slot).into_iter().chain(in_place(slot)).chain(elsewhere(slot));
    let mut cures = sure.map(|statement| (Approach::Reset, cure(statement))).collect_vec();
    if let Some(initial) = slot.initial() {
        // Saving and restoring beats repeating a number, or working out again what may come out differently.
        let approach = if initial.is_constant && !initial.is_magic { Approach::Reset } else { Approach::SetUp };
        let setters = slot
            .callables()
            .into_iter()
            .filter(|setter| setter.writes && is_setter_of(setter, &slot.field().descriptor));
        let assignment = slot.direct().filter(|_| !slot.is_final()).map(|field| format!("{field} = {};", initial.code));
        let approach = if slot.case.sources.is_test(&slot.owner.name) { Approach::Reset } else { approach };
        cures.extend(
            setters
                .map(|setter| setter.with(&initial.code))
                .chain(assignment)
                .map(|statement| (approach, cure(statement))),
        );
    }
    cures
}

pub fn is_setter_of(method: &Callable, descriptor: &str) -> bool {
    method.parameters() == [descriptor]
}

/// One that closes or stops something counts only if it also gives the field a new value.
fn methods(slot: &Slot) -> Vec<String> {
    let mut methods = slot.callables();
    methods.extend(slot.value_callables());
    methods.retain(|method| method.parameters().is_empty() && (method.writes || words::resets(&method.method().name)));
    let ranked = methods.iter().filter_map(|method| Some((words::rank(&method.method().name)?, method.with(""))));
    ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, statement)| statement).unique().collect()
}

fn in_place(slot: &Slot) -> Option<String> {
    let value = slot.value()?;
    let initial = slot.initial();
    if initial.as_ref().is_some_and(|initial| initial.code.contains("org.mockito.Mockito")) {
        return Some(format!("{}({value});", member_ref("org.mockito.Mockito", "reset")));
    }
    let descriptor = &slot.field().descriptor;
    if let Some(element) = descriptor.strip_prefix('[') {
        let is_blank = initial.is_some_and(|initial| initial.code.ends_with(']'));
        return is_blank
            .then(|| format!("{}.fill({value}, {});", type_ref("java.util.Arrays"), value::default_of(element)));
    }
    let call = slot.renewal()?;
    match value::emptying(descriptor) {
        Some(_) => Some(format!("{value}.{call};")),
        None => Some(format!("(({}) {value}).{call};", initial?.created?.0)),
    }
}

/// Such as a helper of the tests that resets several things at once.
fn elsewhere(slot: &Slot) -> Vec<String> {
    let (index, graph) = (&slot.case.code.index, &slot.case.code.graph);
    let users = index
        .methods_of(&slot.owner.name)
        .filter(|(_, method)| method.name != "<clinit>" && slot.usage(method) != (false, false));
    let reach = graph.leading_to(users.map(|(id, _)| id));
    let near = reach.methods().take_while(|id| reach.distance(*id) <= Some(NEAR)).map(|id| index.method(id));
    let resets = near.filter(|(class, method)| {
        let is_plain = method.is_static() && method.descriptor == "()V" && method.annotations.is_empty();
        is_plain && class.name != slot.owner.name && words::resets(&method.name)
    });
    resets.map(|(class, method)| format!("{}();", member_ref(&class.name, &method.name))).take(2).collect()
}
