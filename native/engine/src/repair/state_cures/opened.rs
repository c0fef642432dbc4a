//! Closes what the culprit has made on its way to the leak, and has left open.

use anyhow::Context;
use flaky_java::source::{Node, ancestors, descendants};

use super::mocks::as_resource;
use super::writing::Line;
use crate::console::short;
use crate::repair::{Basis, Candidate, Case, Cure, Host, Scope};

pub fn close(case: &Case) -> Option<Candidate> {
    let line = Line::all(case).pop().filter(|line| case.sources.is_test(&line.site.class))?;
    let made = line.nodes("object_creation_expression").chain(line.nodes("method_invocation"));
    let holder = made
        .filter_map(|node| node.parent())
        .find(|it| matches!(it.kind(), "assignment_expression" | "variable_declarator"))?;
    let name =
        line.source.part(holder, "left").or(line.source.part(holder, "name"))?.trim_start_matches("this.").to_owned();
    let made = line.calls().next_back().map(|call| match call.name.as_str() {
        "<init>" => call.class.clone(),
        _ => call.descriptor.rsplit(")L").next().unwrap_or_default().trim_end_matches(';').replace('/', "."),
    });
    case.code.index.ancestry(&made?).iter().find_map(|class| class.method("close", "()V"))?;

    let (class, method) = (line.site.class.clone(), line.site.method.clone());
    let declared = line.source.class(&class)?;
    match declared.field(&name).filter(|_| holder.kind() == "assignment_expression" || method.starts_with('<')) {
        Some(field) => {
            let is_always_set = case.culprits().iter().all(|test| test.method != method);
            let undo = if is_always_set {
                format!("{name}.close();")
            } else {
                format!("if ({name} != null) {{\n\t{name}.close();\n}}")
            };
            let mut hosts = Host::each_of(case, case.culprits().get(..1)?);
            hosts[0].class.clone_from(&class);
            let scope = if field.modifiers.has("static") { Scope::Class } else { Scope::Each };
            Some(Cure::undoing(format!("Close {name}"), [undo]).based_on(Basis::Exact).around(hosts, scope))
        }
        None => Some(Candidate::new(format!("Close {name} in {}#{method}", short(&class)), move |workspace| {
            workspace.edit(&class, |editor, source, class| {
                let body =
                    class.method(&method).and_then(|method| method.body.as_ref()).context("the method is gone")?;
                let is_it =
                    |node: &Node| node.kind() == "variable_declarator" && source.part(*node, "name") == Some(&name);
                let variable = descendants(source.node(&body.span)).find(is_it).context("the variable is gone")?;
                let statement = ancestors(variable).find(|it| it.kind() == "local_variable_declaration");
                let statement = statement.context("it is a resource already")?;
                as_resource(editor, source, statement, source.code(&statement.byte_range()).trim_end_matches(';'), None)
            })
        })),
    }
}
