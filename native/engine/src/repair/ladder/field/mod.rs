//! Cures for a static field, and for the fields of the object that it holds.

mod reflect;
mod reset;
mod restore;
mod sequence;
mod slot;
mod value;

use flaky_core::state::StateKind;
use flaky_java::bytecode::{Access, Action};
use itertools::Itertools;
use slot::Slot;

use super::{Ranked, together};
use crate::console::short;
use crate::repair::Case;

pub fn is_field(kind: StateKind) -> bool {
    matches!(kind, StateKind::Static | StateKind::ThreadLocal | StateKind::LibraryStatic)
}

/// `shop.Cart$Line.count` as `Line.count`, and other state by its name.
pub fn label(state: &str) -> String {
    match (state.split_once(':'), state.rsplit_once('.')) {
        (Some(("default", what)), _) => format!("the default {}", what.replace("timezone", "time zone")),
        (Some(("stream", name)), _) => format!("System.{name}"),
        (Some((kind, name)), _) => format!("the {kind} {name}"),
        (None, Some((owner, field))) => format!("{}.{field}", short(owner).rsplit('$').next().unwrap_or_default()),
        (None, None) => state.to_owned(),
    }
}

pub fn cures(case: &Case, state: &str) -> Vec<Ranked> {
    let Some(slot) = Slot::of_state(case, state) else { return Vec::new() };
    let inner = slot.inner().iter().map(of_slot).collect_vec();
    [of_slot(&slot), together(&inner), inner.concat()].concat()
}

fn of_slot(slot: &Slot) -> Vec<Ranked> {
    let cures = [reset::cures(slot), restore::cures(slot), sequence::cures(slot), reflect::cures(slot)].concat();
    cures.into_iter().sorted_by_key(|(rung, _)| *rung).collect()
}

/// Where the probe named nothing: the static fields that the culprits use or, by a call, assign.
pub fn suspects(case: &Case) -> Vec<(String, StateKind)> {
    const FEW: usize = 6;
    let index = &case.code.index;
    let tests = case.culprits().into_iter().flat_map(|test| index.test_methods(&test.class, &test.method));
    let own = tests.flat_map(|id| &index.method(id).1.ops).flat_map(|op| match &op.action {
        Action::ReadStatic(field) | Action::WriteStatic(field) => vec![field.clone()],
        Action::Call(callee, _) => {
            let owner = index.declaring_class(callee);
            let ops = owner
                .iter()
                .flat_map(|owner| owner.method(&callee.name, &callee.descriptor))
                .flat_map(|method| &method.ops);
            ops.filter_map(|op| if let Action::WriteStatic(field) = &op.action { Some(field.clone()) } else { None })
                .collect()
        }
        _ => Vec::new(),
    });
    let states = own.filter_map(|field| {
        let owner = index.declaring_class(&field)?;
        let is_constant =
            owner.field(&field.name)?.access.contains(Access::FINAL) && value::emptying(&field.descriptor).is_none();
        (!is_constant).then(|| format!("{}.{}", owner.name, field.name))
    });
    states.unique().take(FEW).map(|state| (state, StateKind::Static)).collect()
}
