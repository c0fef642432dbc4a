//! Finds the static fields that only one test class can get at. The probe may forget those once that class has run.

use std::collections::{BTreeSet, HashMap};

use flaky_core::state::State;
use flaky_java::bytecode::{Action, Class, Index, MethodId};

use super::Code;
use crate::request::Execution;

#[derive(Clone, Copy, PartialEq)]
enum Users<'a> {
    Only(&'a str),
    Several,
}

impl Users<'_> {
    fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Several }
    }
}

pub fn local_fields(code: &Code, execution: &Execution) -> BTreeSet<State> {
    let mut fields: HashMap<State, Users> = HashMap::new();
    for (method, users) in users_of_methods(code, execution) {
        for op in &code.index.method(method).1.ops {
            if let Action::ReadStatic(field) | Action::WriteStatic(field) = &op.action
                && code.index.project_class(&field.class).is_some()
                && let Some(class) = code.index.declaring_class(field)
            {
                let known = fields.entry(State::field(&class.name, &field.name)).or_insert(users);
                *known = known.and(users);
            }
        }
    }
    fields.into_iter().filter(|(_, users)| *users != Users::Several).map(|(field, _)| field).collect()
}

/// Every class among the tests counts as a test class, and one that others extend as several.
fn users_of_methods<'a>(code: &'a Code, execution: &Execution) -> HashMap<MethodId, Users<'a>> {
    let extended: BTreeSet<_> = code.index.classes().flat_map(Class::supertypes).collect();
    let mut pending = Vec::new();
    for class in code.index.classes().filter(|class| execution.test_classes.contains(&class.origin)) {
        let is_base = extended.contains(class.name.as_str());
        let users = if is_base { Users::Several } else { Users::Only(outermost(&code.index, class)) };
        pending.extend(code.index.methods_of(&class.name).map(|(method, _)| (method, users)));
    }
    let mut found: HashMap<MethodId, Users> = HashMap::new();
    while let Some((method, users)) = pending.pop() {
        let users = found.get(&method).map_or(users, |known| known.and(users));
        if found.insert(method, users) != Some(users) {
            pending.extend(code.graph.callees(method).iter().map(|hop| (hop.method, users)));
        }
    }
    found
}

fn outermost<'a>(index: &'a Index, class: &'a Class) -> &'a str {
    let outer = class.outer.as_ref().filter(|outer| outer.len() < class.name.len());
    outer.and_then(|outer| index.project_class(outer)).map_or(&class.name, |outer| outermost(index, outer))
}
