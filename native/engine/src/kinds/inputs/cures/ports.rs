//! Lets the system pick the port, and asks the server which one it got.

use flaky_java::source::{Node, Source, ancestors, descendants};
use itertools::Itertools;

use super::role;
use super::scene::{Remedy, Scene};
use crate::kinds::LEADS_THERE;
use crate::kinds::edits::syntax::{Call, Change, How, calls_in, method_of};

/// Those that do not compile are dropped before they run.
const QUESTIONS: [&str; 6] =
    ["getLocalPort()", "getAddress().getPort()", "getPort()", "port()", "localPort()", "socket().getLocalPort()"];

pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let calls = [role::BINDS, LEADS_THERE].into_iter().flat_map(|role| scene.calls(role));
    let bindings = calls.filter_map(|call| binding(scene.source, &call)).unique_by(|(_, port)| *port).collect_vec();
    let remedy = |(rank, question)| {
        let changes =
            bindings.iter().flat_map(|(server, port)| ask(scene.source, *port, &format!("{server}.{question}")));
        Remedy::new(rank, "Bind port 0 and ask for the port", changes)
    };
    QUESTIONS.into_iter().enumerate().map(remedy).collect()
}

/// The variable that holds the server, and the port that it is given: in this call, or where the server is made.
fn binding<'s>(source: &'s Source, call: &Call<'s>) -> Option<(&'s str, Node<'s>)> {
    let server = server_of(source, call.node).or(Some(call.receiver).filter(|it| !it.is_empty()))?;
    let made = || calls_in(source, source.root()).filter(|it| server_of(source, it.node) == Some(server));
    let near = made().sorted_by_key(|it| method_of(source, it.node) != method_of(source, call.node));
    Some((server, [call.clone()].into_iter().chain(near).find_map(|it| port_in(source, it.node))?))
}

fn server_of<'s>(source: &'s Source, made: Node<'s>) -> Option<&'s str> {
    let holder = ancestors(made)
        .find(|it| !["argument_list", "object_creation_expression", "method_invocation"].contains(&it.kind()))?;
    match holder.kind() {
        "variable_declarator" | "resource" => source.part(holder, "name"),
        "assignment_expression" => source.part(holder, "left"),
        _ => None,
    }
}

fn port_in<'s>(source: &'s Source, call: Node<'s>) -> Option<Node<'s>> {
    let is_a_port = |it: &Node| match it.kind() {
        "decimal_integer_literal" => source.text_of(*it).replace('_', "").parse().is_ok_and(|port: u16| port >= 1024),
        "identifier" => source.text_of(*it).to_lowercase().ends_with("port"),
        _ => Call::of(source, *it).is_some_and(|call| call.name.ends_with("Port")),
    };
    calls_in(source, call).flat_map(|call| call.arguments).find(is_a_port)
}

fn ask<'s>(source: &'s Source, port: Node<'s>, question: &str) -> Vec<Change<'s>> {
    let text = source.text_of(port);
    let declares = |it: &Node| it.kind() == "variable_declarator" && source.part(*it, "name") == Some(text);
    let method = method_of(source, port).unwrap_or(source.root());
    let local = descendants(method).find(declares);
    // A server in a field is used by other methods, and one in a local variable is not.
    let is_shared = ancestors(port).any(|it| it.kind() == "assignment_expression") && local.is_none();
    let alike =
        |scope| descendants(scope).filter(|it| it.kind() == port.kind() && source.text_of(*it) == text).collect_vec();
    let is_a_use = |it: &Node| !it.parent().is_some_and(|it| declares(&it) || it.kind() == "assignment_expression");
    let uses = alike(if is_shared { source.root() } else { method }).into_iter().filter(is_a_use).collect_vec();
    let uses = if port.kind() == "method_invocation" { vec![port] } else { uses };

    let is_asserted = |it: &Node| {
        it.parent()
            .and_then(|it| Call::of(source, it.parent()?))
            .is_some_and(|call| ["assert", "isEqualTo", "is", "equalTo"].iter().any(|word| call.name.starts_with(word)))
    };
    if uses.iter().any(is_asserted) {
        return Vec::new();
    }

    let field = descendants(source.root()).find(declares).filter(|_| alike(source.root()).len() == uses.len() + 1);
    let unused = local.or(field).and_then(|it| it.parent()).map(|node| Change { node, how: How::Remove });
    let changes = uses
        .into_iter()
        .map(|node| Change { node, how: How::Replace(if node == port { "0" } else { question }.into()) });
    changes.chain(unused).collect()
}
