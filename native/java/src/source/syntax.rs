//! The constructs that Java and Kotlin share, whichever grammar a node is from.

use super::{Node, children};

/// A call of a method.
pub struct Invocation<'t> {
    pub name: Node<'t>,
    pub receiver: Option<Node<'t>>,
    /// The parentheses, which Kotlin leaves out before a lambda.
    pub list: Option<Node<'t>>,
    pub arguments: Vec<Node<'t>>,
}

/// A statement that declares one variable.
pub struct Local<'t> {
    pub name: Node<'t>,
    pub declared_type: Option<Node<'t>>,
    pub value: Option<Node<'t>>,
}

pub fn invocation(node: Node<'_>) -> Option<Invocation<'_>> {
    match node.kind() {
        "method_invocation" => {
            let list = node.child_by_field_name("arguments");
            let (name, receiver) = (node.child_by_field_name("name")?, node.child_by_field_name("object"));
            Some(Invocation { name, receiver, list, arguments: list.map(children).unwrap_or_default() })
        }
        "call_expression" => {
            let callee = node.named_child(0)?;
            let list = child(node, "value_arguments");
            let mut call = match callee.kind() {
                "call_expression" if list.is_none() => invocation(callee)?,
                "navigation_expression" => {
                    let (name, receiver) = (children(callee).pop()?, callee.named_child(0));
                    Invocation { name, receiver, list, arguments: Vec::new() }
                }
                "identifier" => Invocation { name: callee, receiver: None, list, arguments: Vec::new() },
                _ => return None,
            };
            let listed = list.into_iter().flat_map(children).chain(child(node, "annotated_lambda"));
            call.arguments.extend(listed.filter_map(|argument| children(argument).pop()));
            Some(call)
        }
        _ => None,
    }
}

pub fn local(statement: Node<'_>) -> Option<Local<'_>> {
    match statement.kind() {
        "local_variable_declaration" => {
            let declarator = statement.child_by_field_name("declarator")?;
            let (name, value) = (declarator.child_by_field_name("name")?, declarator.child_by_field_name("value"));
            Some(Local { name, declared_type: statement.child_by_field_name("type"), value })
        }
        "property_declaration" => {
            let variable = child(statement, "variable_declaration")?;
            let declared_type = children(variable).pop().filter(|last| last.kind().ends_with("type"));
            let value = child(statement, "=").and_then(|sign| sign.next_named_sibling());
            Some(Local { name: child(variable, "identifier")?, declared_type, value })
        }
        _ => None,
    }
}

/// Whether the node stands directly in a block.
pub fn is_statement(node: Node<'_>) -> bool {
    let is_in_a_block = |parent: Node| matches!(parent.kind(), "block" | "constructor_body" | "lambda_literal");
    node.is_named()
        && !node.is_extra()
        && node.kind() != "lambda_parameters"
        && node.parent().is_some_and(is_in_a_block)
}

/// What a statement evaluates, if it does nothing else. In Kotlin that is the statement itself.
pub fn expression_of(statement: Node<'_>) -> Option<Node<'_>> {
    match statement.kind() {
        "expression_statement" => statement.named_child(0),
        "call_expression" | "assignment" if is_statement(statement) => Some(statement),
        _ => None,
    }
}

/// The reverse of [`expression_of`].
pub fn statement_around(expression: Node<'_>) -> Option<Node<'_>> {
    if is_statement(expression) { Some(expression) } else { expression.parent() }
}

pub fn is_assignment(node: Node<'_>) -> bool {
    let steps = |operator: Node| matches!(operator.kind(), "++" | "--");
    matches!(node.kind(), "assignment_expression" | "update_expression" | "assignment")
        || node.kind() == "unary_expression" && node.child_by_field_name("operator").is_some_and(steps)
}

/// A lambda that is a Kotlin function's whole body, as in `= runTest { }`, does not count.
pub fn is_lambda(node: Node<'_>) -> bool {
    let is_a_body = || super::ancestors(node).nth(2).is_some_and(|outer| outer.kind() == "function_body");
    node.kind() == "lambda_expression" || node.kind() == "lambda_literal" && !is_a_body()
}

pub(super) fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}
