//! Save before and restore after. Accessors are paired by the field that they use, whatever their names.

use flaky_java::source::type_ref;

use super::reset::is_setter_of;
use super::slot::Slot;
use super::value;
use crate::repair::cure::identifier;
use crate::repair::state_cures::{Approach, Ranked};
use crate::repair::{Basis, Cure, Saved};

pub fn cures(slot: &Slot) -> Vec<Ranked> {
    let name = identifier("original", &slot.name);
    let cure = |type_name: String, value: String, undo: Vec<String>| {
        let saved = vec![Saved { type_name, name: name.clone(), value }];
        (
            Approach::SaveAndRestore,
            Cure { saved, basis: Basis::Exact, ..Cure::undoing(format!("Restore {}", slot.label()), undo) },
        )
    };
    let mut cures = Vec::new();
    let callables = slot.callables();
    // A thread-local or an atomic is set by a call on it, and not by an assignment.
    let is_cell =
        value::emptying(&slot.field().descriptor).is_some_and(|call| call == "remove()" || call.starts_with("set("));
    let sets_cell =
        |method: &flaky_java::bytecode::Method| is_cell && method.calls().any(|(_, callee)| callee.name == "set");
    for getter in callables.iter().filter(|getter| getter.reads && getter.parameters().is_empty()) {
        let setters = callables
            .iter()
            .filter(|setter| (setter.writes || sets_cell(setter.method())) && is_setter_of(setter, getter.returns()));
        for setter in setters {
            let declared =
                value::declared_type(slot, getter.class(), |class| Some(&class.method(&getter.method().name)?.span));
            let is_the_field = getter.returns() == slot.field().descriptor;
            let declared = declared.or_else(|| is_the_field.then(|| slot.type_code()));
            let type_name = declared.unwrap_or_else(|| value::spell(getter.returns()));
            cures.push(cure(type_name, format!("{}()", getter.call), vec![setter.with(&name)]));
        }
    }
    if let Some((type_name, copy, undo)) = slot.value().and_then(|value| copied(slot, &value, &name)) {
        cures.push(cure(type_name, copy, undo));
    } else if let Some(field) = slot.direct().filter(|_| !slot.is_final()) {
        cures.push(cure(slot.type_code(), field.clone(), vec![format!("{field} = {name};")]));
    }
    cures
}

/// For a collection that `value` leads to: the type of a copy, the copy, and what puts it back from `variable`.
pub fn copied(slot: &Slot, value: &str, variable: &str) -> Option<(String, String, Vec<String>)> {
    let (class, refill) = copying(slot)?;
    let declared = slot.type_code();
    let arguments = declared.find('<').map_or("", |start| &declared[start..]);
    let inferred = if slot.case.language_level() >= 7 && !arguments.is_empty() { "<>" } else { arguments };
    let general = type_ref(if refill == "putAll" { "java.util.Map" } else { "java.util.List" });
    let undo = vec![format!("{value}.clear();"), format!("{value}.{refill}({variable});")];
    Some((general + arguments, format!("new {}{inferred}({value})", type_ref(class)), undo))
}

/// For a collection: the class that can hold a copy of it, and the method that fills it again.
fn copying(slot: &Slot) -> Option<(&'static str, &'static str)> {
    let descriptor = &slot.field().descriptor;
    let is_map = ["Map;", "table;"].iter().any(|ending| descriptor.ends_with(ending));
    let copying = if is_map { ("java.util.LinkedHashMap", "putAll") } else { ("java.util.ArrayList", "addAll") };
    (value::emptying(descriptor) == Some("clear()")).then_some(copying)
}
