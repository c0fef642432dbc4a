//! Cures for a static field, and for the fields of the object that it holds.

mod kotlin;
mod reflect;
mod reset;
mod restore;
mod sequence;
mod slot;
mod value;

use flaky_core::state::{Field, State};
use flaky_java::bytecode::{Access, Action};
use itertools::Itertools;
use slot::Slot;
pub use value::{parameters, spell};

use super::{Ranked, together};
use crate::console::short;
use crate::repair::Case;
use crate::report::text::as_written;

/// `shop.Cart$Line.count` as `Line.count`, and other state in a few words.
pub fn label(state: &State) -> String {
    match state {
        State::Field(field) => as_written(short(&field.class).rsplit('$').next().unwrap_or_default(), &field.name),
        State::Mock(_, class) => format!("the mocking of {}", short(class)),
        State::Property(name) => format!("the property {name}"),
        State::Locale => "the default locale".into(),
        State::TimeZone => "the default time zone".into(),
        State::Charset => "the default charset".into(),
        State::Stream(stream) => format!("System.{}", stream.name()),
        State::File { path, .. } => format!("the file {path}"),
        State::Thread(name) => format!("the thread {name}"),
        State::InterruptFlag => "the interrupt flag".into(),
        State::ContextLoader => "the context class loader".into(),
        State::Initialiser(class) => format!("the first values of {}", short(class)),
        State::Entry(..) => crate::report::text::in_words(state),
    }
}

pub fn cures(case: &Case, field: &Field) -> Vec<Ranked> {
    let Some(slot) = Slot::of_field(case, field) else { return Vec::new() };
    let inner = slot.inner().iter().map(of_slot).collect_vec();
    [of_slot(&slot), together(&inner), inner.concat()].concat()
}

fn of_slot(slot: &Slot) -> Vec<Ranked> {
    let cures = [reset::cures(slot), restore::cures(slot), sequence::cures(slot), reflect::cures(slot)].concat();
    cures.into_iter().sorted_by_key(|(approach, _)| *approach).collect()
}

/// Where the probe named nothing: the static fields that the culprits use or, by a call, assign.
pub fn suspects(case: &Case) -> Vec<State> {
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
        (!is_constant).then(|| State::field(&owner.name, &field.name))
    });
    states.unique().take(FEW).collect()
}
