//! Which tests can read a piece of state, going by the bytecode.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::state::{Readers, StateKind};
use flaky_core::suite::{Suite, UnitId};
use flaky_java::bytecode::{Action, Class, Method, MethodId};
use itertools::Itertools;

use super::subject::{Subject, is_field, names_file, sets_property};
use super::{Code, code};
use crate::request::Execution;
use crate::session::Session;

struct Bytecode {
    code: Arc<Code>,
    /// For each unit, its own methods and its position in `fixtures`.
    units: Vec<(Vec<MethodId>, usize)>,
    fixtures: Vec<Vec<MethodId>>,
}

/// Calls that go through reflection or a library are not seen, so the answers rank tests and rule none out.
pub fn readers(_session: &Session, execution: &Execution, suite: &Suite) -> Result<impl Readers + Send + Sync + use<>> {
    let code = code(execution)?;
    let (mut fixtures, mut positions) = (Vec::new(), HashMap::new());
    let units = suite.units().iter().map(|unit| {
        let position = *positions.entry(&unit.class).or_insert_with(|| {
            fixtures.push(code.index.fixtures(&unit.class));
            fixtures.len() - 1
        });
        (code.index.test_methods(&unit.class, &unit.method), position)
    });
    let units = units.collect();
    Ok(Bytecode { code, units, fixtures })
}

impl Readers for Bytecode {
    fn readers(&self, state: &str, kind: StateKind) -> Option<Vec<UnitId>> {
        let (subject, index) = (Subject::of(state, kind)?, &self.code.index);
        let direct = index.methods().filter(|(id, method)| self.reads(subject, index.method(*id).0, method));
        let leading = self.code.graph.leading_to(direct.map(|(id, _)| id));
        let nearest = |methods: &Vec<MethodId>| methods.iter().filter_map(|method| leading.distance(*method)).min();
        let of_fixtures = self.fixtures.iter().map(nearest).collect_vec();
        let found = self.units.iter().zip(0..).filter_map(|((methods, fixtures), unit)| {
            let distances = nearest(methods).into_iter().chain(of_fixtures[*fixtures].map(|distance| distance + 1));
            Some((distances.min()?, UnitId(unit)))
        });
        Some(found.sorted().map(|(_, unit)| unit).collect_vec()).filter(|units| !units.is_empty())
    }
}

impl Bytecode {
    fn reads(&self, subject: Subject, owner: &Class, method: &Method) -> bool {
        let index = &self.code.index;
        method.ops.iter().any(|op| match (subject, &op.action) {
            (Subject::Field { class, name }, Action::ReadStatic(field)) => {
                is_field(index, field, class, name) && !(owner.name == class && method.name == "<clinit>")
            }
            (Subject::Field { class, .. }, Action::Call(call, _)) => {
                call.class == class && index.project_class(class).is_none()
            }
            (Subject::Mocked { class, .. }, Action::Call(call, _)) => call.class == class,
            (Subject::Property(key), Action::Text(text)) => {
                text == key && !method.calls().any(|(line, call)| line == op.line && sets_property(call))
            }
            (Subject::File(name), Action::Text(text)) => names_file(text, name),
            (Subject::Setting { read_by, .. }, Action::Call(call, _)) => {
                read_by.include(call) && !call.descriptor.split(')').next().is_some_and(names_its_own_setting)
            }
            _ => false,
        })
    }
}

/// A call that is given a locale or a zone does not use the default.
fn names_its_own_setting(parameters: &str) -> bool {
    ["Ljava/util/Locale;", "Ljava/util/TimeZone;", "Ljava/time/ZoneId;", "Ljava/time/Clock;"]
        .iter()
        .any(|setting| parameters.contains(setting))
}
