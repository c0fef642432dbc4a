//! Which instructions come near a piece of state.

use flaky_core::state::{Registry, State};
use flaky_java::bytecode::{Action, Index, Method, Op, Reach};

use super::{tables, words};
use crate::repair::Case;
use crate::state::is_field;

/// Beyond this many calls, nearly everything leads to everything.
const NEAR: u32 = 2;

pub struct StateUses<'a> {
    index: &'a Index,
    states: Vec<State>,
    touching: Reach,
    changing: Reach,
}

impl<'a> StateUses<'a> {
    pub fn of(case: &'a Case, states: Vec<State>) -> Self {
        let index = &case.code.index;
        let leading_to = |wanted: &dyn Fn(&Method) -> bool| {
            let methods = index.methods().filter(|(_, method)| method.name != "<clinit>" && wanted(method));
            case.code.graph.leading_to(methods.map(|(id, _)| id))
        };
        let touching = leading_to(&|method| method.ops.iter().any(|op| names(index, &states, op)));
        let changing = leading_to(&|method| changes(index, &states, method));
        Self { index, states, touching, changing }
    }

    pub fn is_touched_by(&self, op: &Op) -> bool {
        names(self.index, &self.states, op) || self.leads(&self.touching, op)
    }

    pub fn is_changed_by(&self, method: &Method) -> bool {
        changes(self.index, &self.states, method) || method.ops.iter().any(|op| self.leads(&self.changing, op))
    }

    fn leads(&self, reach: &Reach, op: &Op) -> bool {
        let Action::Call(member, _) = &op.action else { return false };
        self.index.resolve(member).and_then(|callee| reach.distance(callee)).is_some_and(|distance| distance <= NEAR)
    }
}

fn names(index: &Index, states: &[State], op: &Op) -> bool {
    states.iter().any(|state| match (&op.action, state) {
        (Action::ReadStatic(used) | Action::WriteStatic(used), State::Field(field)) => {
            is_field(index, used, &field.class, &field.name)
        }
        (Action::Text(text), State::Property(name)) => text == name,
        (_, State::Entry(Registry::Table, table)) => tables::is_about(op, table),
        (Action::Text(text), State::File { path, .. }) => {
            path.rsplit('/').next().is_some_and(|name| text.ends_with(name))
        }
        (Action::Call(call, _), State::Locale) => call.name == "setDefault" && call.class.ends_with("Locale"),
        (Action::Call(call, _), State::TimeZone) => call.name == "setDefault" && call.class.ends_with("TimeZone"),
        _ => false,
    })
}

/// Bytecode does not show which object a call is made on, so any call that changes something counts.
fn changes(index: &Index, states: &[State], method: &Method) -> bool {
    let writes = |op: &Op| matches!(op.action, Action::WriteStatic(_)) && names(index, states, op);
    let mutates = |name: &str| {
        words::resets(name) || ["set", "put", "add", "register", "increment"].iter().any(|word| name.starts_with(word))
    };
    method.ops.iter().any(writes)
        || (method.calls().any(|(_, callee)| mutates(&callee.name))
            && method.ops.iter().any(|op| names(index, states, op)))
}
