//! Which tests can read a piece of state, going by the bytecode.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::state::{ProjectCode, Registry, State};
use flaky_core::suite::{Order, Suite, UnitId};
use flaky_java::bytecode::{Access, Action, Annotation, Class, Method, MethodId};
use itertools::Itertools;

use super::entries::Entries;
use super::races::{races, reads_a_setting};
use super::subject::{Subject, is_field, names_file, sets_property};
use super::{Code, code};
use crate::console::short;
use crate::request::Execution;

struct Bytecode {
    code: Arc<Code>,
    entries: Entries,
    test_classes: Vec<PathBuf>,
    /// The methods that mention each field's name, string or called class. It spares a search of all the code.
    mentions: HashMap<String, Vec<MethodId>>,
}

/// Calls that go through reflection or a library are not seen, so the answers rank tests and rule none out.
pub fn readers(execution: &Execution, suite: &Suite) -> Result<impl ProjectCode + Send + Sync + use<>> {
    let code = code(execution)?;
    let mentioned = code.index.methods().flat_map(|(id, method)| {
        method.ops.iter().filter_map(move |op| match &op.action {
            Action::ReadStatic(field) => Some((field.name.as_str(), id)),
            Action::Call(call, _) => Some((call.class.as_str(), id)),
            Action::Text(text) => Some((text.as_str(), id)),
            _ => None,
        })
    });
    let mentions = mentioned.into_group_map().into_iter().map(|(word, methods)| (word.to_owned(), methods)).collect();
    Ok(Bytecode {
        entries: Entries::new(&code.index, suite),
        test_classes: execution.test_classes.clone(),
        mentions,
        code,
    })
}

impl ProjectCode for Bytecode {
    fn is_own_class(&self, class: &str) -> bool {
        self.code.index.project_class(class).is_some()
    }

    fn is_test_class(&self, class: &str) -> bool {
        self.code.index.project_class(class).is_some_and(|class| self.test_classes.contains(&class.origin))
    }

    fn source_file(&self, class: &str) -> Option<String> {
        self.code.index.project_class(class)?.source_file.clone()
    }

    fn readers(&self, state: &State) -> Option<Vec<UnitId>> {
        let methods = match state {
            State::Entry(Registry::Bean, name) => self.callers_of_a_bean(name),
            State::Entry(Registry::Cache, name) => self.cached_in(name),
            _ => self.reading_methods(Subject::of(state)?),
        };
        let leading = self.code.graph.leading_to(methods);
        let units = self.entries.within(&leading).into_iter().map(|(_, unit)| unit);
        Some(units.collect_vec()).filter(|units| !units.is_empty())
    }

    /// An instance's field is shared where a static field holds the instance.
    fn sharers(&self, field: &str) -> Order {
        let Some((owner, name)) = field.rsplit_once('.') else { return Order::new() };
        let index = &self.code.index;
        let owners = index.classes().filter(|class| short(&class.name).replace('$', ".") == owner).collect_vec();
        let types = owners.iter().map(|class| format!("L{};", class.name.replace('.', "/"))).collect_vec();
        let statics = index.classes().flat_map(|class| {
            let is_owner = owners.iter().any(|it| it.name == class.name);
            let fields = class.fields.iter().filter(|field| field.access.contains(Access::STATIC));
            let shared = fields.filter(|field| (is_owner && field.name == name) || types.contains(&field.descriptor));
            shared.map(|field| State::field(&class.name, &field.name)).collect_vec()
        });
        statics.filter_map(|state| self.readers(&state)).flatten().unique().collect()
    }

    fn copies_a_setting(&self, class: &str) -> bool {
        reads_a_setting(&self.code, class)
    }

    fn initialiser_races(&self) -> Vec<(UnitId, Order)> {
        races(&self.code, &self.entries, |subject| self.reading_methods(subject))
    }
}

impl Bytecode {
    /// Most beans are named after their class. The readers of any other are unknown.
    fn callers_of_a_bean(&self, name: &str) -> Vec<MethodId> {
        let classes = self.code.index.classes().filter(|class| short(&class.name).eq_ignore_ascii_case(name));
        classes.filter_map(|class| self.mentions.get(&class.name)).flatten().copied().dedup().collect()
    }

    fn cached_in(&self, cache: &str) -> Vec<MethodId> {
        let names_it = |it: &Annotation| it.simple_name() == "Cacheable" && it.texts.iter().any(|text| text == cache);
        let methods = self.code.index.methods().filter(|(_, method)| method.annotations.iter().any(names_it));
        methods.map(|(id, _)| id).collect()
    }

    fn reading_methods(&self, subject: Subject) -> Vec<MethodId> {
        let index = &self.code.index;
        let mentioning = |words: &[&str]| {
            words.iter().filter_map(|word| self.mentions.get(*word)).flatten().copied().dedup().collect()
        };
        let mut methods: Vec<_> = match subject {
            Subject::Field { class, name } => mentioning(&[name, class]),
            Subject::Property(word) | Subject::Mocked { class: word, .. } => mentioning(&[word]),
            Subject::File(_) | Subject::Setting { .. } => index.methods().map(|(id, _)| id).collect(),
        };
        methods.retain(|id| {
            let (owner, method) = index.method(*id);
            self.reads(subject, owner, method)
        });
        methods
    }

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
