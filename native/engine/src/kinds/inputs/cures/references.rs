//! Keeps alive what a test hands to code that holds it only weakly.

use flaky_java::source::{Node, Source, mentions, type_ref};
use heck::ToLowerCamelCase;
use itertools::Itertools;

use super::role;
use super::scene::{Remedy, Scene};
use crate::kinds::LEADS_THERE;
use crate::kinds::edits::syntax::{Call, Change, How, simple_name, statement_of};

const SUMMARY: &str = "Keep the object in a field";

/// A local variable would not do, as a compiled method drops one that it no longer uses.
pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let calls = [role::HOLDS_WEAKLY, LEADS_THERE].into_iter().flat_map(|role| scene.calls(role));
    let arguments = calls.flat_map(|call| call.arguments).unique().collect_vec();
    let of_kind = |kind| arguments.iter().copied().filter(move |it| it.kind() == kind && statement_of(*it).is_some());
    let made = of_kind("object_creation_expression").collect_vec();
    let mut names = Vec::new();
    let in_fields = made.iter().map(|node| in_a_field(scene.source, *node, &mut names)).collect::<Option<Vec<_>>>();
    let outermost = |nodes: Vec<Node<'s>>| {
        let is_inside =
            |it: &Node| nodes.iter().any(|other| other != it && other.byte_range().contains(&it.start_byte()));
        nodes.iter().filter(|it| !is_inside(it)).flat_map(|node| in_a_list(scene.source, *node)).collect_vec()
    };
    let results = made.iter().copied().chain(of_kind("method_invocation")).collect();
    vec![
        Remedy::new(0, SUMMARY, in_fields.into_iter().flatten().flatten()),
        Remedy::new(1, SUMMARY, outermost(results)),
    ]
}

/// `None` where the source does not spell the type.
fn in_a_field<'s>(source: &'s Source, node: Node<'s>, taken: &mut Vec<String>) -> Option<[Change<'s>; 3]> {
    let type_name = source.part(node, "type").filter(|name| !name.ends_with("<>"))?;
    let wish = simple_name(type_name).to_lower_camel_case();
    let names = [wish.clone()].into_iter().chain((2..).map(|number| format!("{wish}{number}")));
    let name = names.into_iter().find(|name: &String| mentions(source.text(), name) == 0 && !taken.contains(name))?;
    taken.push(name.clone());
    Some([
        Change { node, how: How::Field(format!("private {type_name} {name};")) },
        Change {
            node: statement_of(node)?,
            how: How::Before(format!("{name} = {};", source.code(&node.byte_range()))),
        },
        Call::of(source, node)?.replaced(name),
    ])
}

fn in_a_list<'s>(source: &Source, node: Node<'s>) -> [Change<'s>; 3] {
    let [list, array_list] = ["java.util.List", "java.util.ArrayList"].map(type_ref);
    let code = "private <T> T keep(T object) {\n\tkept.add(object);\n\treturn object;\n}".into();
    [
        Change { node, how: How::Field(format!("private final {list}<Object> kept = new {array_list}<Object>();")) },
        Change { node, how: How::Helper { name: "keep", code } },
        Change { node, how: How::Replace(format!("keep({})", source.code(&node.byte_range()))) },
    ]
}
