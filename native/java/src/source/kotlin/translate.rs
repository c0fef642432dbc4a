//! Writes neutral code as a Kotlin programmer would. It knows the Java that cures are made of. What it does not know
//! stays as it is, for the compiler to refuse.

use anyhow::Result;
use itertools::Itertools;

use super::placeholders::Placeholders;
use crate::source::code::{CLOSE, OPEN, PROPERTY, VERBATIM};
use crate::source::syntax::{child, invocation};
use crate::source::{Language, Node, children, descendants, parse};

/// Java's name of a type, and Kotlin's.
const TYPES: [(&str, &str); 19] = [
    ("boolean", "Boolean"),
    ("byte", "Byte"),
    ("char", "Char"),
    ("short", "Short"),
    ("int", "Int"),
    ("long", "Long"),
    ("float", "Float"),
    ("double", "Double"),
    ("Object", "Any"),
    ("java.lang.Object", "Any"),
    ("java.lang.String", "String"),
    ("java.lang.Integer", "Int"),
    ("java.lang.Long", "Long"),
    ("java.lang.Boolean", "Boolean"),
    ("java.util.List", "MutableList"),
    ("java.util.Map", "MutableMap"),
    ("java.util.Set", "MutableSet"),
    ("java.util.ArrayList", "ArrayList"),
    ("java.util.LinkedHashMap", "LinkedHashMap"),
];
/// What a property of each type starts with, where `lateinit` is not allowed.
const ZEROS: [(&str, &str); 8] = [
    ("Boolean", "false"),
    ("Byte", "0"),
    ("Char", "' '"),
    ("Short", "0"),
    ("Int", "0"),
    ("Long", "0"),
    ("Float", "0f"),
    ("Double", "0.0"),
];
const KEYWORDS: [&str; 8] = ["as", "fun", "in", "is", "object", "val", "var", "when"];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Statements, an expression or an annotation.
    Code,
    Members,
}

pub struct Translation {
    /// Its references are still to be spelt.
    pub code: String,
    /// It declares what belongs in a companion object.
    pub is_static: bool,
}

pub fn translate(code: &str, form: Form) -> Result<Translation> {
    let (placeholders, java) = Placeholders::of(code);
    let (before, after) = match form {
        Form::Members if !code.starts_with(VERBATIM) => ("class A {", "\n}"),
        _ if code.starts_with('@') => ("", " class A {}"),
        _ if java.trim_end().ends_with([';', '}']) => ("class A {{", "\n}}"),
        _ => ("class A {Object a = ", ";}"),
    };
    let text = [before, &java, after].concat();
    let tree = parse(&text, &Language::Java)?;
    let (writer, span) = (Writer { text: &text, placeholders }, before.len()..before.len() + java.len());
    let is_inside = |node: Node| span.start <= node.start_byte() && node.end_byte() <= span.end;
    let outermost = descendants(tree.root_node()).filter(|it| is_inside(*it) && !it.parent().is_some_and(is_inside));
    let outermost = outermost.collect_vec();
    let code = writer.joined(span, &outermost, |node| writer.write(node));
    Ok(Translation { code: code.replace(VERBATIM, ""), is_static: outermost.into_iter().any(needs_a_companion) })
}

struct Writer<'a> {
    text: &'a str,
    placeholders: Placeholders,
}

impl Writer<'_> {
    fn write(&self, node: Node) -> String {
        self.rewritten(node).unwrap_or_else(|| {
            self.joined(node.byte_range(), &node.children(&mut node.walk()).collect_vec(), |part| self.write(part))
        })
    }

    /// The space between the nodes is kept.
    fn joined(&self, span: std::ops::Range<usize>, nodes: &[Node], write: impl Fn(Node) -> String) -> String {
        let (mut text, mut copied) = (String::new(), span.start);
        for node in nodes {
            text.extend([&self.text[copied..node.start_byte()], &write(*node)]);
            copied = node.end_byte();
        }
        text + &self.text[copied..span.end]
    }

    /// `None` where Kotlin spells it as Java does.
    fn rewritten(&self, node: Node) -> Option<String> {
        let part = |field| node.child_by_field_name(field).map(|it| self.write(it));
        let first = || node.named_child(0).map(|it| self.write(it));
        Some(match node.kind() {
            ";" => String::new(),
            "identifier" => self.name(node),
            "type_identifier" | "integral_type" | "floating_point_type" | "boolean_type" => {
                let bare = self.piece(node).trim_matches([OPEN, CLOSE]);
                TYPES.iter().find(|(java, _)| *java == bare).map_or_else(|| self.name(node), |it| it.1.into())
            }
            "array_type" => format!("Array<{}>", part("element")?),
            "wildcard" => "*".into(),
            "type_arguments" if node.named_child_count() == 0 => String::new(),
            "string_fragment" => self.piece(node).replace('$', "\\$"),
            "escape_sequence" => format!("\\u{:04x}", u8::from_str_radix(&self.piece(node)[1..], 8).ok()?),
            "class_literal" => format!("{}::class.java", first()?),
            "cast_expression" => format!("{} as {}", part("value")?, with_type_arguments(part("type")?)),
            "instanceof" => "is".into(),
            "ternary_expression" => {
                format!("if ({}) {} else {}", part("condition")?, part("consequence")?, part("alternative")?)
            }
            "object_creation_expression" if child(node, "class_body").is_none() => part("type")? + &part("arguments")?,
            "field_access" => self.member(node.child_by_field_name("object"), node.child_by_field_name("field")?),
            "method_invocation" => self.call(node)?,
            "lambda_expression" => self.lambda(node)?,
            "enhanced_for_statement" => format!("for ({} in {}) {}", part("name")?, part("value")?, part("body")?),
            "try_with_resources_statement" => self.using(node)?,
            "catch_clause" => self.catching(node)?,
            "local_variable_declaration" | "field_declaration" => self.variable(node)?,
            "method_declaration" => self.function(node)?,
            _ => return None,
        })
    }

    fn piece(&self, node: Node) -> &str {
        self.placeholders.piece(&self.text[node.byte_range()])
    }

    fn name(&self, node: Node) -> String {
        match self.piece(node).split(PROPERTY).collect_tuple() {
            Some((owner, "", _)) if owner.starts_with(OPEN) => format!("{}{CLOSE}", owner.trim_end_matches('#')),
            Some((owner, property, _)) if owner.starts_with(OPEN) => format!("{owner}{property}{CLOSE}"),
            Some((_, property, _)) => property.into(),
            None if KEYWORDS.contains(&self.piece(node)) => format!("`{}`", self.piece(node)),
            None => self.piece(node).into(),
        }
    }

    fn member(&self, receiver: Option<Node>, name: Node) -> String {
        let receiver = receiver.map(|it| self.write(it));
        receiver.into_iter().chain([self.name(name)]).filter(|part| !part.is_empty()).join(".")
    }

    fn call(&self, node: Node) -> Option<String> {
        let call = invocation(node)?;
        let (name, callee) = (self.piece(call.name), self.member(call.receiver, call.name));
        let receiver = || call.receiver.map(|it| self.write(it));
        let listed = |arguments: &[Node]| arguments.iter().map(|it| self.write(*it)).join(", ");
        Some(match (name, call.arguments.as_slice()) {
            (_, []) if name.contains(PROPERTY) => callee,
            (_, [value]) if name.contains(PROPERTY) => format!("{callee} = {}", self.write(*value)),
            ("equals", [other]) => format!("{} == {}", receiver()?, self.write(*other)),
            ("longValue", []) => receiver()? + ".toLong()",
            ("call" | "run", []) if call.receiver.is_some_and(|it| self.is_a_function(it)) => receiver()? + "()",
            (_, [lambda]) if lambda.kind() == "lambda_expression" => format!("{callee} {}", self.write(*lambda)),
            (_, [others @ .., lambda]) if lambda.kind() == "lambda_expression" => {
                format!("{callee}({}) {}", listed(others), self.write(*lambda))
            }
            (_, arguments) => format!("{callee}({})", listed(arguments)),
        })
    }

    fn lambda(&self, node: Node) -> Option<String> {
        let (parameters, body) = (node.child_by_field_name("parameters")?, node.child_by_field_name("body")?);
        let names = self.write(parameters).trim_matches(['(', ')']).to_owned();
        let head = if names.is_empty() { "{".to_owned() } else { format!("{{ {names} ->") };
        let code = self.write(body);
        Some(if body.kind() == "block" { head + &code[1..] } else { format!("{head} {code} }}") })
    }

    fn using(&self, node: Node) -> Option<String> {
        let (resources, body) = children(node).into_iter().collect_tuple()?;
        let line = self.text[..node.start_byte()].rsplit('\n').next()?;
        let margin = "\t".repeat(line.matches('\t').count());
        let mut code = self.write(body).strip_prefix('{')?.to_owned();
        for (depth, resource) in children(resources).into_iter().enumerate().rev() {
            let [name, value] = ["name", "value"].map(|it| resource.child_by_field_name(it).map(|it| self.write(it)));
            code = format!("{}.use {{ {} ->{code}", value?, name?);
            if depth > 0 {
                code = format!("\n{margin}\t{}\n{margin}}}", code.replace('\n', "\n\t"));
            }
        }
        Some(code)
    }

    /// Kotlin has one clause for each type.
    fn catching(&self, node: Node) -> Option<String> {
        let (parameter, body) = (child(node, "catch_formal_parameter")?, node.child_by_field_name("body")?);
        let name = self.write(parameter.child_by_field_name("name")?);
        let types = children(child(parameter, "catch_type")?).into_iter();
        Some(types.map(|it| format!("catch ({name}: {}) {}", self.write(it), self.write(body))).join(" "))
    }

    fn variable(&self, node: Node) -> Option<String> {
        let (declarator, declared) = (node.child_by_field_name("declarator")?, node.child_by_field_name("type")?);
        let (name, type_name) = (self.write(declarator.child_by_field_name("name")?), self.write(declared));
        let is_assigned = self.text.matches(&format!("{name} = ")).count() > 1;
        let is_constant = has(node, "final") || node.kind() != "field_declaration" && !is_assigned;
        let (keyword, bare) = (if is_constant { "val" } else { "var" }, type_name.trim_matches(VERBATIM));
        let declaration = match declarator.child_by_field_name("value") {
            Some(value) if value.kind() == "null_literal" => format!("{keyword} {name}: {type_name}? = null"),
            Some(value) if value.kind().ends_with("integer_literal") => {
                format!("{keyword} {name}: {type_name} = {}", self.write(value))
            }
            Some(value) => format!("{keyword} {name} = {}", self.write(value)),
            None => match ZEROS.iter().find(|(primitive, _)| *primitive == bare) {
                Some((_, zero)) => format!("var {name}: {type_name} = {zero}"),
                // Cures use these two for what the JDK may answer with null.
                None if bare.ends_with('?') || ["String", "Object"].contains(&self.piece(declared)) => {
                    format!("var {name}: {}? = null", bare.trim_end_matches('?'))
                }
                None => format!("lateinit var {name}: {type_name}"),
            },
        };
        // A framework looks for its annotation on a public field.
        let is_exposed = has(node, "public") && annotations(node).next().is_some();
        Some(self.modifiers(node, is_exposed.then_some("@JvmField")) + &declaration)
    }

    fn function(&self, node: Node) -> Option<String> {
        let part = |field| node.child_by_field_name(field);
        let parameter = |it: Node| {
            let declared = it.child_by_field_name("type")?;
            let type_name = self.function_type(declared).unwrap_or_else(|| self.write(declared));
            Some(format!("{}: {type_name}", self.write(it.child_by_field_name("name")?)))
        };
        let parameters = children(part("parameters")?).into_iter().filter_map(parameter).join(", ");
        let result = part("type").filter(|it| it.kind() != "void_type").map(|it| format!(": {}", self.write(it)));
        Some(format!(
            "{}fun {}({parameters}){} {}",
            self.modifiers(node, needs_a_companion(node).then_some("@JvmStatic")),
            self.write(part("name")?),
            result.unwrap_or_default(),
            self.write(part("body")?)
        ))
    }

    fn function_type(&self, declared: Node) -> Option<String> {
        match children(declared).as_slice() {
            [] => (self.piece(declared) == "Runnable").then(|| "() -> Unit".into()),
            [class, result] if self.piece(*class).contains(".Callable") => {
                Some(format!("() -> {}", self.write(result.named_child(0)?)))
            }
            _ => None,
        }
    }

    /// Whether the name is that of a parameter with such a type.
    fn is_a_function(&self, name: Node) -> bool {
        let parameters = crate::source::ancestors(name).filter_map(|it| it.child_by_field_name("parameters"));
        parameters.flat_map(children).any(|parameter| {
            parameter.child_by_field_name("name").is_some_and(|it| self.piece(it) == self.piece(name))
                && parameter.child_by_field_name("type").and_then(|it| self.function_type(it)).is_some()
        })
    }

    /// Annotations, each on its line, and then the keywords.
    fn modifiers(&self, declaration: Node, more: Option<&str>) -> String {
        let (mut lines, mut keywords) = (Vec::from_iter(more.map(String::from)), String::new());
        keywords.extend(has(declaration, "private").then_some("private "));
        for annotation in annotations(declaration).map(|it| self.write(it)) {
            match annotation.as_str() {
                "@Override" => keywords += "override ",
                "@SuppressWarnings(\"unchecked\")" => lines.push("@Suppress(\"UNCHECKED_CAST\")".into()),
                _ => lines.push(annotation),
            }
        }
        lines.into_iter().map(|line| line + "\n").join("") + &keywords
    }
}

/// Kotlin has no raw types.
fn with_type_arguments(type_name: String) -> String {
    let ends_with = |end: &&str| type_name.trim_end_matches([CLOSE, VERBATIM]).ends_with(end);
    match ["Map", "List", "Set", "Collection", "Queue", "Deque", "ThreadLocal"].into_iter().find(ends_with) {
        Some("Map") => type_name + "<*, *>",
        Some(_) => type_name + "<*>",
        None => type_name,
    }
}

fn has(declaration: Node, keyword: &str) -> bool {
    child(declaration, "modifiers").is_some_and(|list| child(list, keyword).is_some())
}

fn annotations(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    child(declaration, "modifiers").into_iter().flat_map(children)
}

/// A private helper does as well in the class itself.
fn needs_a_companion(member: Node) -> bool {
    has(member, "static") && !(member.kind() == "method_declaration" && has(member, "private"))
}
