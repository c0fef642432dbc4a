//! The last resort: reach a private field by reflection, and say so in the patch.

use std::sync::Arc;

use flaky_core::state::Form;
use flaky_java::bytecode::{Access, Action, Member};
use flaky_java::source::{string_literal, type_ref};

use super::slot::Slot;
use super::{restore, value};
use crate::console::short;
use crate::repair::cure::{Helper, identifier};
use crate::repair::state_cures::{Approach, Ranked};
use crate::repair::{Basis, Cure, Saved};

pub fn cures(slot: &Slot) -> Vec<Ranked> {
    if may_be_stored(slot) {
        return Vec::new();
    }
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
    let comment = format!("// Last resort: {owner} offers no way to reset this field.");
    let resets = in_place.into_iter().chain(assignment).map(|statement| {
        let undo = [comment.clone()].into_iter().chain(opening.iter().cloned()).chain([statement]);
        Cure::undoing(format!("Reset {} by reflection", slot.label()), undo)
    });
    let restoring = restoring(slot, &[std::slice::from_ref(&comment), &opening].concat(), &field, &object);
    let note = format!("Reflection is the last resort. A reset method in {owner} would be the better fix.");
    resets.chain(restoring).map(|cure| (Approach::Reflection, Cure { note: Some(note.clone()), ..cure })).collect()
}

/// Whether the field's collection may be backed by a file or a server. The patch's own bytecode cannot show that.
fn may_be_stored(slot: &Slot) -> bool {
    let (case, descriptor) = (slot.case, slot.field().descriptor.clone());
    // The probe lists the elements of the JDK's own collections only.
    let is_listed = slot.detail().and_then(|detail| detail.after_form).is_some_and(Form::is_collection);
    let is_unknown = value::emptying(&descriptor) == Some("clear()") && !is_listed;
    let read =
        Action::ReadField(Arc::new(Member { class: slot.owner.name.clone(), name: slot.name.clone(), descriptor }));
    is_unknown && case.exercised.way_out(&case.code.index, &case.cause.states(), &[read]).is_some()
}

/// Saves the contents of a collection, or else the value of a field that can be assigned, through a helper method.
fn restoring(slot: &Slot, opening: &[String], field: &str, object: &str) -> Option<Cure> {
    let (method, variable) = (identifier("reflected", &slot.name), identifier("original", &slot.name));
    let (head, result, (type_name, value, undo)) = match restore::copied(slot, &format!("{method}()"), &variable) {
        Some(copying) => {
            let declared = slot.type_code();
            let head = format!("@SuppressWarnings(\"unchecked\")\nprivate static {declared}");
            (head, format!("({declared}) {field}.get({object})"), copying)
        }
        None if slot.is_final() || slot.holder.is_some() => return None,
        None => {
            let undo = vec![format!("{method}().set(null, {variable});")];
            let head = format!("private static {}", type_ref("java.lang.reflect.Field"));
            (head, field.to_owned(), ("Object".to_owned(), format!("{method}().get(null)"), undo))
        }
    };
    let code = format!("{head} {method}() throws Exception {{\n\t{}\n\treturn {result};\n}}", opening.join("\n\t"));
    Some(Cure {
        basis: Basis::Exact,
        saved: vec![Saved { type_name, name: variable, value }],
        is_saved_in_set_up: true,
        helpers: vec![Helper { name: method, owner: String::new(), is_method: true, is_private: true, code }],
        ..Cure::undoing(format!("Restore {} by reflection", slot.label()), undo)
    })
}

/// The statements that make the field accessible, and the variable that then holds it.
fn open(slot: &Slot) -> (Vec<String>, String) {
    let owner = &slot.owner;
    let is_near = slot
        .case
        .culprits()
        .iter()
        .all(|test| test.class.rsplit_once('.').map_or("", |(package, _)| package) == owner.package());
    let is_visible = owner.access.contains(Access::PUBLIC) || (is_near && !owner.access.contains(Access::PRIVATE));
    // Kotlin has no name for the class that holds the top level of a file.
    let is_a_file = slot.case.sources.of(&owner.name).is_ok_and(|source| {
        source.is_kotlin() && source.class(&owner.name).is_some_and(|it| it.span == source.root().byte_range())
    });
    let class = match is_visible && !is_a_file {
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
