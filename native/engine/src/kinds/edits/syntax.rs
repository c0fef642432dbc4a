//! What the repairs of these kinds need from the syntax of a source file.

use flaky_java::source::syntax::{invocation, is_lambda, is_statement};
use flaky_java::source::{Node, Source, ancestors, children, descendants, member_ref};

/// A call, a `new` or a constructor reference.
#[derive(Clone)]
pub struct Call<'s> {
    pub node: Node<'s>,
    /// The method's name, or the class's simple name after `new `.
    pub name: String,
    /// The text before the dot; empty if there is none.
    pub receiver: &'s str,
    pub arguments: Vec<Node<'s>>,
}

/// A change to one node of a file.
pub struct Change<'s> {
    pub node: Node<'s>,
    pub how: How,
}

#[derive(Clone, Debug, PartialEq)]
pub enum How {
    Replace(String),
    Before(String),
    After(String),
    Remove,
    /// Adds this field to the class around the node.
    Field(String),
    /// Lets the method around the node throw this exception.
    Throws(&'static str),
    /// Adds a method after the one around the node, unless the file has one of that name.
    Helper {
        name: &'static str,
        code: String,
    },
}

impl<'s> Call<'s> {
    pub fn of(source: &'s Source, node: Node<'s>) -> Option<Self> {
        if let Some(call) = invocation(node) {
            let receiver = call.receiver.map_or("", |it| source.text_of(it));
            return Some(Self { node, name: source.text_of(call.name).into(), receiver, arguments: call.arguments });
        }
        let name = match node.kind() {
            "object_creation_expression" => format!("new {}", simple_name(source.part(node, "type")?)),
            "method_reference" => format!("new {}", simple_name(source.text_of(node).strip_suffix("::new")?)),
            _ => return None,
        };
        let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
        Some(Self { node, name, receiver: source.part(node, "object").unwrap_or_default(), arguments })
    }

    pub fn replaced(&self, code: String) -> Change<'s> {
        Change { node: self.node, how: How::Replace(code) }
    }

    /// Adds arguments before the one at `index`, or at the end if there is none.
    pub fn with_arguments(&self, source: &Source, index: usize, code: &str) -> Option<Change<'s>> {
        let list = self.node.child_by_field_name("arguments")?;
        let (at, code) = match (self.arguments.get(index), self.arguments.last()) {
            (Some(next), _) => (next.start_byte(), format!("{code}, ")),
            (None, Some(last)) => (last.end_byte(), format!(", {code}")),
            (None, None) => (list.start_byte() + 1, code.to_owned()),
        };
        let whole = source.code(&list.byte_range());
        let tail = source.code(&(list.start_byte()..at)).len();
        Some(Change { node: list, how: How::Replace(format!("{}{code}{}", whole.get(..tail)?, whole.get(tail..)?)) })
    }

    /// The local variable that this call initialises, with its declaration.
    pub fn declared(&self, source: &'s Source) -> Option<(&'s str, Node<'s>)> {
        let declarator = self.node.parent().filter(|parent| parent.kind() == "variable_declarator")?;
        let declaration = declarator.parent().filter(|parent| parent.kind() == "local_variable_declaration")?;
        Some((source.part(declarator, "name")?, declaration))
    }
}

/// The calls that a stack frame with this line may stand for: those whose name is on it, or else those that span it.
pub fn calls_at(source: &Source, line: u32) -> Vec<Call<'_>> {
    let row = (line as usize).saturating_sub(1);
    let spanning =
        descendants(source.root()).filter(|node| (node.start_position().row..=node.end_position().row).contains(&row));
    let calls: Vec<Call> = spanning.filter_map(|node| Call::of(source, node)).collect();
    let is_named_here =
        |call: &&Call| invocation(call.node).map_or(call.node, |it| it.name).start_position().row == row;
    let named: Vec<Call> = calls.iter().filter(is_named_here).cloned().collect();
    if named.is_empty() { calls } else { named }
}

/// The statement of a block that holds `node`, unless a lambda lies between them.
pub fn statement_of(node: Node<'_>) -> Option<Node<'_>> {
    let around = std::iter::once(node).chain(ancestors(node));
    let mut direct = around.take_while(|node| !is_lambda(*node));
    direct.find(|node| is_statement(*node))
}

/// `wish`, or `wish` with a number if the method around `node` already uses that name.
pub fn fresh_name(source: &Source, node: Node<'_>, wish: &str) -> String {
    let scope = source.method_at(node.start_byte()).map_or(source.root(), |method| source.node(&method.span));
    let is_a_method = |node: Node| node.parent().and_then(invocation).is_some_and(|call| call.name == node);
    let variables = || descendants(scope).filter(|node| node.kind() == "identifier" && !is_a_method(*node));
    let is_taken = |name: &str| variables().any(|node| source.text_of(node) == name);
    let names = std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}{number}")));
    names.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
}

/// The two values that an `assertEquals` or one of its kin compares, without any message. None for numbers with a tolerance.
pub fn operands<'s>(source: &Source, call: &Call<'s>) -> Option<[Node<'s>; 2]> {
    match *call.arguments.as_slice() {
        [a, b] => Some([a, b]),
        [_, _, tolerance] if tolerance.kind().contains("float") => None,
        [_, a, b] if message_comes_first(source) => Some([a, b]),
        [a, b, _] => Some([a, b]),
        _ => None,
    }
}

/// As in JUnit 3 and 4.
pub fn message_comes_first(source: &Source) -> bool {
    !["org.junit.jupiter.api.", "org.testng.", "kotlin.test."].iter().any(|prefix| imports_from(source, prefix))
}

pub fn imports_from(source: &Source, prefix: &str) -> bool {
    source.imports.iter().any(|import| import.path.starts_with(prefix))
}

/// `HashMap` for `java.util.HashMap<K, V>`.
pub fn simple_name(type_name: &str) -> &str {
    type_name.split('<').next().unwrap_or_default().rsplit('.').next().unwrap_or_default().trim()
}

/// Whether the class, which may be a nested one, is in this file.
pub fn declares(source: &Source, class: &str) -> bool {
    class.split('$').next().is_some_and(|top| source.class(top).is_some())
}

pub fn calls_in<'s>(source: &'s Source, node: Node<'s>) -> impl Iterator<Item = Call<'s>> {
    descendants(node).filter_map(move |node| Call::of(source, node))
}

/// The whole of the method around `node`.
pub fn method_of<'s>(source: &'s Source, node: Node) -> Option<Node<'s>> {
    source.method_at(node.start_byte()).map(|method| source.node(&method.span))
}

/// Another assertion of the class that this one is from.
pub fn sibling_assertion(source: &Source, call: &Call, name: &str) -> String {
    let import = source.imports.iter().find(|import| import.is_static && import.last_name() == call.name);
    match (call.receiver, import.and_then(|import| import.path.rsplit_once('.'))) {
        ("", Some((class, _))) => member_ref(class, name),
        ("", None) => name.to_owned(),
        (receiver, _) => format!("{receiver}.{name}"),
    }
}
