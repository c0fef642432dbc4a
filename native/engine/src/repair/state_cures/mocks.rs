//! Closes the static and construction mocks that a culprit leaves open.

use anyhow::{Context, Result};
use flaky_java::source::{Editor, Node, Source, Span, children, descendants, type_ref};
use itertools::Itertools;

use super::placing::{FIRST, Placed};
use super::reuse::TestCode;
use crate::console::short;
use crate::repair::cure::{Hook, Host, identifier};
use crate::repair::{Candidate, Case, Cure, Scope, TestMethod, Workspace};

/// A mock that nothing closes.
struct Open {
    call: Span,
    /// The field or variable that it is kept in.
    kept_in: Option<String>,
    is_field: bool,
    /// The type and name for a variable that would hold it.
    declaration: (String, String),
}

pub fn close(case: &Case) -> Vec<Placed> {
    let culprits = case.culprits();
    let mut steps = Vec::new();
    for test in &culprits {
        for test_code in TestCode::around(case, std::slice::from_ref(test)) {
            let open = open_mocks(&test_code.source, &test_code.body.span);
            steps.extend(
                open.into_iter().map(|mock| (test_code.name(), mock.call.start, closing(case, test, &test_code, mock))),
            );
        }
    }
    let weakened_check = steps.iter().find_map(|(_, _, step)| step.weakened_check.clone());
    let steps = steps
        .into_iter()
        .unique_by(|(method, offset, _)| (method.clone(), *offset))
        .map(|(_, _, step)| step)
        .collect_vec();
    let classes = culprits.iter().map(|test| short(&test.class)).unique().join(", ");
    let is_needed = !steps.is_empty();
    let mut candidate = Candidate::new(format!("Close the mocks that are left open in {classes}"), move |workspace| {
        steps.iter().try_for_each(|step| step.applied_to(workspace).map(|edited| *workspace = edited))
    });
    candidate.weakened_check = weakened_check;
    is_needed.then_some((FIRST, candidate)).into_iter().collect()
}

/// A test closes its own mock, and a tear-down closes that of a set-up.
fn closing(case: &Case, test: &TestMethod, test_code: &TestCode, mock: Open) -> Candidate {
    let (class, method, hook) = (test_code.class.clone(), test_code.method.clone(), test_code.hook);
    let name = mock.kept_in.unwrap_or(mock.declaration.1);
    let scope = if hook.is_some() { test_code.scope() } else { Scope::Test };
    let mut hosts = Host::each_of(case, std::slice::from_ref(test));
    hosts.iter_mut().for_each(|host| host.class.clone_from(&class));
    let closing = Cure::undoing("", [format!("{name}.close();")]).around(hosts, scope);
    match hook {
        _ if mock.is_field => closing,
        Some(hook) => closing.then(move |workspace| with_first_open(workspace, &class, &method, Some(hook))),
        None => Candidate::new("", move |workspace| with_first_open(workspace, &class, &method, None)),
    }
}

fn with_first_open(workspace: &mut Workspace, class: &str, method: &str, hook: Option<Hook>) -> Result<()> {
    workspace.edit(class, |editor, source, class| {
        let body = class.method(method).and_then(|method| method.body.as_ref()).context("the method is gone")?;
        let mock =
            open_mocks(source, &body.span).into_iter().find(|mock| !mock.is_field).context("the mock is gone")?;
        let statement = flaky_java::source::ancestors(source.node(&mock.call))
            .find(|node| node.parent().is_some_and(|up| up.kind() == "block"));
        let statement = statement.context("the mock is not in a statement")?;
        let (type_name, name) = (&mock.declaration.0, mock.kept_in.as_ref().unwrap_or(&mock.declaration.1));
        let creation = format!("{name} = {}", source.code(&mock.call));
        let is_chained = source.node(&mock.call).parent().is_some_and(|up| up.kind() == "method_invocation");
        let Some(hook) = hook else {
            let declared = source.part(statement, "type").unwrap_or(type_name);
            return as_resource(
                editor,
                source,
                statement,
                &format!("{declared} {creation}"),
                is_chained.then_some((&mock.call, name)),
            );
        };
        editor.add_field(
            class,
            &format!("private {}{type_name} {name};", if hook.is_class_level() { "static " } else { "" }),
        );
        if is_chained {
            editor.insert_before(&statement.byte_range(), &format!("{creation};"));
            editor.replace(&mock.call, name);
        } else {
            editor.replace(&statement.byte_range(), &format!("{creation};"));
        }
        Ok(())
    })
}

/// Puts the rest of the block in a `try` with that resource. A statement that goes on to use the mock stays.
pub fn as_resource(
    editor: &mut Editor,
    source: &Source,
    statement: Node,
    resource: &str,
    used: Option<(&Span, &String)>,
) -> Result<()> {
    let rest = children(statement.parent().context("a statement has a block")?);
    let rest = rest.iter().skip_while(|other| **other != statement).skip(usize::from(used.is_none())).collect_vec();
    let (first, last) = rest.first().zip(rest.last()).context("nothing uses the mock")?;
    editor.wrap(&(first.start_byte()..last.end_byte()), &format!("try ({resource}) {{"), "}");
    match used {
        Some((call, name)) => editor.replace(call, name),
        None => {
            let next = source.text().len() - source.text()[statement.end_byte()..].trim_start().len();
            editor.replace(&(statement.start_byte()..next), "");
        }
    }
    Ok(())
}

fn open_mocks(source: &Source, body: &Span) -> Vec<Open> {
    let calls = descendants(source.node(body)).filter(|node| node.kind() == "method_invocation");
    let open = calls.filter_map(|call| {
        let holder = match source.part(call, "name")? {
            "mockStatic" => "org.mockito.MockedStatic",
            "mockConstruction" | "mockConstructionWithAnswer" => "org.mockito.MockedConstruction",
            _ => return None,
        };
        let parent = call.parent().filter(|parent| parent.kind() != "resource")?;
        let is_field = parent.kind() == "assignment_expression";
        let kept_in = if is_field {
            source.part(parent, "left")
        } else {
            source.part(parent, "name").filter(|_| parent.kind() == "variable_declarator")
        };
        let within = if is_field { source.text() } else { source.slice(body) };
        let is_closed =
            kept_in.is_some_and(|name| within.contains(&format!("{}.close", name.trim_start_matches("this."))));
        let mocked =
            source.text_of(*children(call.child_by_field_name("arguments")?).first()?).strip_suffix(".class")?;
        let declaration = (format!("{}<{mocked}>", type_ref(holder)), identifier("mocked", mocked));
        (!is_closed).then(|| Open {
            call: call.byte_range(),
            kept_in: kept_in.map(str::to_owned),
            is_field,
            declaration,
        })
    });
    open.collect()
}
