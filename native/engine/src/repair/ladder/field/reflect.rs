//! Rung 6, the last resort: reach a private field by reflection, and say so in the patch.

use flaky_java::bytecode::Access;
use flaky_java::source::{string_literal, type_ref};

use super::slot::Slot;
use super::value;
use crate::console::short;
use crate::repair::Cure;
use crate::repair::cure::identifier;
use crate::repair::ladder::{Ranked, Rung};

pub fn cures(slot: &Slot) -> Vec<Ranked> {
    let (mut opening, field) = open(slot);
    let object = match slot.holder {
        None => "null".to_owned(),
        Some(holder) => holder.value().unwrap_or_else(|| {
            let (statements, field) = open(holder);
            opening.splice(..0, statements);
            format!("{field}.get(null)")
        }),
    };
    let descriptor = &slot.field().descriptor;
    let in_place = slot.renewal().filter(|_| value::emptying(descriptor).is_some());
    let in_place = in_place.map(|call| format!("(({}) {field}.get({object})).{call};", wildcarded(slot)));
    let initial = slot.initial().filter(|_| !slot.is_final());
    let assignment = initial.map(|initial| format!("{field}.set({object}, {});", initial.code));
    let owner = short(&slot.owner.name).replace('$', ".");
    let cures = in_place.into_iter().chain(assignment).map(|statement| {
        let comment = format!("// Last resort: {owner} offers no way to reset this field.");
        let undo = [comment].into_iter().chain(opening.iter().cloned()).chain([statement]);
        let note = format!("Reflection is the last resort. A reset method in {owner} would be the better fix.");
        Cure { note: Some(note), ..Cure::undoing(format!("Reset {} by reflection", slot.label()), undo) }
    });
    cures.map(|cure| (Rung::Reflection, cure)).collect()
}

/// The statements that make the field accessible, and the variable that then holds it.
fn open(slot: &Slot) -> (Vec<String>, String) {
    let owner = &slot.owner;
    let is_near = slot
        .case
        .culprits()
        .iter()
        .all(|test| test.class.rsplit_once('.').map_or("", |(package, _)| package) == owner.package());
    let class = match owner.access.contains(Access::PUBLIC) || (is_near && !owner.access.contains(Access::PRIVATE)) {
        true => format!("{}.class", type_ref(&owner.name)),
        false => format!("Class.forName({})", string_literal(&owner.name)),
    };
    let variable = identifier("", &slot.name) + "Field";
    let lookup = format!(
        "{} {variable} = {class}.getDeclaredField({});",
        type_ref("java.lang.reflect.Field"),
        string_literal(&slot.name)
    );
    (vec![lookup, format!("{variable}.setAccessible(true);")], variable)
}

/// A cast to wildcards draws no warning.
fn wildcarded(slot: &Slot) -> String {
    let (declared, raw) = (slot.type_code(), value::spell(&slot.field().descriptor));
    let Some((_, arguments)) = declared.split_once('<') else { return raw };
    let mut depth = 0;
    let commas = arguments.chars().filter(|letter| {
        depth += i32::from(*letter == '<') - i32::from(*letter == '>');
        *letter == ',' && depth == 0
    });
    format!("{raw}<?{}>", ", ?".repeat(commas.count()))
}
