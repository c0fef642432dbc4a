//! Puts back a bean, a mock or a cache of a Spring context, which is far cheaper than to start the context again.

use flaky_core::state::{Form, Registry, State};
use flaky_java::bytecode::{Access, Action, Class, Method};
use flaky_java::source::{member_ref, string_literal, type_ref};
use itertools::Itertools;

use super::field::{label, spell};
use super::writing::Line;
use super::{Approach, Ranked, words};
use crate::console::short;
use crate::repair::cure::{Helper, decapitalised, identifier};
use crate::repair::{Basis, Case, Cure, Saved};

pub fn cures(case: &Case, state: &State) -> Vec<Ranked> {
    let summary = |verb: &str| format!("{verb} {}", label(state));
    let cures = match state {
        State::Entry(Registry::Cache, name) => {
            let (manager, helpers) = injected(case, "org.springframework.cache.CacheManager", "cacheManager");
            let undo = format!("{manager}.getCache({}).clear();", string_literal(name));
            vec![Cure { helpers, ..Cure::undoing(summary("Clear"), [undo]) }]
        }
        State::Entry(Registry::Bean, name) => {
            let lines = Line::all(case);
            let is_a_mock = case.cause.detail(state).is_some_and(|detail| detail.after_form == Some(Form::Mock));
            let called = lines.iter().take(1).flat_map(|line| line.calls().rev()).map(|call| &*call.class);
            let writing = lines.iter().take(1).map(|line| &*line.site.class).filter(|_| !is_a_mock);
            let namesakes =
                case.code.index.classes().map(|it| &*it.name).filter(|it| decapitalised(short(it)) == *name);
            let types = namesakes.chain(writing).chain(called).unique();
            let types = types.filter(|class| {
                !class.starts_with("org.mockito.") && case.culprits().iter().all(|it| it.class != *class)
            });
            let each = types.filter_map(|class| case.code.index.class(class)).take(2).flat_map(|class| {
                let (bean, helpers) = injected(
                    case,
                    &class.name,
                    &decapitalised(short(&class.name).rsplit('$').next().unwrap_or_default()),
                );
                let reset = || Cure::undoing("", [format!("{}({bean});", member_ref("org.mockito.Mockito", "reset"))]);
                let cures = if is_a_mock { vec![reset()] } else { through_its_methods(&class, &bean, lines.first()) };
                cures.into_iter().map(move |cure| Cure { helpers: helpers.clone(), ..cure })
            });
            each.map(|cure| Cure { summary: summary(if cure.saved.is_empty() { "Reset" } else { "Restore" }), ..cure })
                .collect()
        }
        _ => Vec::new(),
    };
    cures.into_iter().map(|cure| (Approach::Reset, cure.based_on(Basis::Exact))).collect()
}

/// A field of the culprit's class that has a bean of this type, with its declaration if that has to be added.
pub fn injected(case: &Case, class: &str, wish: &str) -> (String, Vec<Helper>) {
    match field_of_type(case, class) {
        Some(name) => (name, Vec::new()),
        None => {
            let autowired = type_ref("org.springframework.beans.factory.annotation.Autowired");
            let code = format!("@{autowired}\nprivate {} {wish};", type_ref(class));
            (
                wish.into(),
                vec![Helper { name: wish.into(), owner: String::new(), is_method: false, is_private: true, code }],
            )
        }
    }
}

/// One that the classes of all culprits can use.
pub fn field_of_type(case: &Case, class: &str) -> Option<String> {
    let descriptor = format!("L{};", class.replace('.', "/"));
    let mut of_each = case.culprits().into_iter().map(|test| {
        case.code.index.ancestry(&test.class).iter().find_map(|owner| {
            let mut fields =
                owner.fields.iter().filter(|it| owner.name == test.class || !it.access.contains(Access::PRIVATE));
            Some(fields.find(|field| field.descriptor == descriptor)?.name.clone())
        })
    });
    of_each.all_equal_value().ok()?
}

/// The field that the line writes is saved and restored, or else the bean is told to reset itself.
fn through_its_methods(class: &Class, bean: &str, line: Option<&Line>) -> Vec<Cure> {
    let field = line.into_iter().flat_map(|line| line.ops.iter().rev()).find_map(|op| match &op.action {
        Action::WriteField(field) | Action::ReadField(field) if field.class == class.name => Some(field),
        _ => None,
    });
    let open = class
        .methods
        .iter()
        .filter(|it| !it.is_static() && !it.access.contains(Access::PRIVATE) && it.name != "<init>");
    let does = |method: &Method, action: Action| method.ops.iter().any(|op| op.action == action);
    let restoring = field.and_then(|field| {
        let getter = open.clone().find(|it| {
            it.descriptor == format!("(){}", field.descriptor) && does(it, Action::ReadField(field.clone()))
        })?;
        let setter = open.clone().find(|it| {
            it.descriptor.starts_with(&format!("({})", field.descriptor)) && does(it, Action::WriteField(field.clone()))
        })?;
        let name = identifier("original", &field.name);
        let undo = format!("{bean}.{}({name});", setter.name);
        let saved =
            vec![Saved { type_name: spell(&field.descriptor), name, value: format!("{bean}.{}()", getter.name) }];
        Some(Cure { saved, is_saved_in_set_up: true, ..Cure::undoing("", [undo]) })
    });
    let resets = open
        .filter(|it| it.descriptor.starts_with("()") && words::resets(&it.name))
        .sorted_by_key(|it| words::rank(&it.name));
    restoring
        .into_iter()
        .chain(resets.take(2).map(|it| Cure::undoing("", [format!("{bean}.{}();", it.name)])))
        .collect()
}
