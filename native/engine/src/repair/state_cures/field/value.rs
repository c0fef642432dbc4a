//! What a field holds at first, and how values of its type are spelt and emptied.

use flaky_core::state::Form;
use flaky_java::bytecode::Action;
use flaky_java::source::syntax::{expression_of, invocation, is_lambda, local};
use flaky_java::source::{Node, Source, children, descendants, mentions, plain, type_ref};
use itertools::Itertools;

use super::slot::Slot;
use crate::repair::cure::Copier;

/// By how the name of a type ends.
const EMPTYING: [(&[&str], &str); 7] = [
    (&["ThreadLocal"], "remove()"),
    (&["Map", "List", "Set", "Collection", "Queue", "Deque", "Stack", "Vector", "table", "Properties"], "clear()"),
    (&["StringBuilder", "StringBuffer"], "setLength(0)"),
    (&["AtomicInteger", "AtomicLong"], "set(0)"),
    (&["AtomicBoolean"], "set(false)"),
    (&["AtomicReference"], "set(null)"),
    (&["ByteArrayOutputStream", "Adder"], "reset()"),
];

/// The expression that a field is initialised with.
pub struct Initial {
    pub code: String,
    /// Made of constants alone, so that evaluating it again gives the same.
    pub is_constant: bool,
    /// A number or text other than the type's default, which a test should not repeat.
    pub is_magic: bool,
    /// For `new`: the type as it is spelt there, and the arguments.
    pub created: Option<(String, Vec<String>)>,
}

impl Slot<'_> {
    /// Unknown where there is no source, where an initialiser block or a constructor has a say, or where the expression
    /// needs something private or may reach outside the JVM.
    pub fn initial(&self) -> Option<Initial> {
        let source = self.case.sources.of(&self.owner.name).ok()?;
        let class = source.class(&self.owner.name)?;
        let is_set_up_once = class.methods.iter().any(|method| {
            ["BeforeClass", "BeforeAll"].iter().any(|name| method.modifiers.annotation(name).is_some())
                && mentions(source.slice(&method.span), &self.name) > 0
        });
        let blocks = class.static_blocks.iter().map(|block| &block.span);
        let constructors = class.methods.iter().filter(|method| method.name == "<init>" && self.holder.is_some());
        let builders =
            blocks.chain(constructors.map(|method| &method.span)).flat_map(|span| descendants(source.node(span)));
        let mut uses =
            builders.filter(|node| expression_of(*node).is_some() && mentions(source.text_of(*node), &self.name) > 0);
        let node = match (&class.field(&self.name)?.initialiser, uses.next(), uses.next()) {
            (Some(span), None, _) => source.node(span),
            (None, Some(statement), None) => expression_of(statement)?.child_by_field_name("right")?,
            (None, None, _) if !is_set_up_once && !source.is_kotlin() => {
                let code = default_of(&self.field().descriptor).to_owned();
                return Some(Initial { code, is_constant: true, is_magic: false, created: None });
            }
            _ => return None,
        };
        let lines = node.start_position().row + 1..=node.end_position().row + 1;
        let ops = self.owner.methods.iter().flat_map(|method| &method.ops);
        let calls = ops.filter(|op| lines.contains(&(op.line as usize)) && matches!(op.action, Action::Call(..)));
        let calls = calls.map(|op| op.action.clone()).collect_vec();
        let is_safe = self.case.sources.is_test(&self.owner.name)
            || self.case.exercised.way_out(&self.case.code.index, &self.case.cause.states(), &calls).is_none();
        self.copy(&source, node).filter(|_| is_safe)
    }

    fn copy(&self, source: &Source, node: Node<'_>) -> Option<Initial> {
        let mut copier = Copier::new(self.case);
        let mut copy = |node: Node<'_>| copier.copy(source, &node.byte_range());
        let code = copy(node);
        let created = creation(source, node)
            .map(|(class, arguments)| (copy(class), arguments.into_iter().map(&mut copy).collect()));
        let is_magic = node.kind().ends_with("literal") && source.text_of(node) != default_of(&self.field().descriptor);
        let is_constant =
            !descendants(node).any(|part| invocation(part).is_some() || is_lambda(part) || part.kind() == "class_body");
        (copier.helpers.is_empty() || self.case.sources.is_test(&self.owner.name)).then_some(Initial {
            code,
            is_constant,
            is_magic,
            created,
        })
    }

    /// The call that takes the object in the field back to how it began, such as `clear()`.
    pub fn renewal(&self) -> Option<String> {
        let declared = emptying(&self.field().descriptor);
        if declared == Some("remove()") {
            return declared.map(str::to_owned);
        }
        let Some((class, arguments)) = self.initial().and_then(|initial| initial.created) else {
            return declared.filter(|_| self.began_empty()).map(str::to_owned);
        };
        let call = declared.or_else(|| emptying(&plain(&class)))?;
        match arguments.as_slice() {
            [first] if call.starts_with("set(") => Some(format!("set({first})")),
            _ => arguments.iter().all(|argument| is_capacity(&plain(argument))).then(|| call.to_owned()),
        }
    }

    /// By a factory's name, such as `newHashMap()`, or by what the probe saw.
    fn began_empty(&self) -> bool {
        let by_factory =
            self.initial().is_some_and(|initial| plain(&initial.code).trim_end_matches(')').ends_with('('));
        by_factory || self.detail().and_then(|detail| detail.before_form).is_some_and(Form::is_empty_collection)
    }

    /// With its type arguments where the source tells them.
    pub fn type_code(&self) -> String {
        declared_type(self, &self.owner.name, |class| Some(&class.field(&self.name)?.span))
            .unwrap_or_else(|| spell(&self.field().descriptor))
    }
}

/// The class and the arguments of a plain `new`. Kotlin has only the capital letter to show one.
fn creation<'t>(source: &Source, node: Node<'t>) -> Option<(Node<'t>, Vec<Node<'t>>)> {
    if source.is_kotlin() {
        let call = invocation(node).filter(|call| source.text_of(call.name).starts_with(char::is_uppercase))?;
        return Some((call.name, call.arguments));
    }
    let is_plain = node.kind() == "object_creation_expression" && !source.text_of(node).contains("{{");
    Some((node.child_by_field_name("type").filter(|_| is_plain)?, children(node.child_by_field_name("arguments")?)))
}

/// The type of a field or the result of a method, as the source declares it.
pub fn declared_type(
    slot: &Slot,
    class: &str,
    member: impl Fn(&flaky_java::source::Class) -> Option<&flaky_java::source::Span>,
) -> Option<String> {
    let source = slot.case.sources.of(class).ok()?;
    let declaration = source.node(member(source.class(class)?)?);
    let node = declaration.child_by_field_name("type").or_else(|| local(declaration)?.declared_type)?;
    Some(Copier::new(slot.case).copy(&source, &node.byte_range()))
}

/// For a type's name or descriptor.
pub fn emptying(type_name: &str) -> Option<&'static str> {
    let name = type_name.split(['<', ';']).next().filter(|name| !name.starts_with('['))?;
    EMPTYING.iter().find(|(endings, _)| endings.iter().any(|ending| name.ends_with(ending))).map(|(_, call)| *call)
}

/// Whether a getter's result can be the field's value itself.
pub fn are_alike(returned: &str, field: &str) -> bool {
    returned == field || (emptying(returned) == Some("clear()") && emptying(field) == Some("clear()"))
}

pub fn class_name(descriptor: &str) -> Option<String> {
    Some(descriptor.strip_prefix('L')?.strip_suffix(';')?.replace('/', "."))
}

pub fn spell(descriptor: &str) -> String {
    let primitives = ["Zboolean", "Bbyte", "Cchar", "Sshort", "Iint", "Jlong", "Ffloat", "Ddouble"];
    match (descriptor.strip_prefix('['), class_name(descriptor)) {
        (Some(element), _) => spell(element) + "[]",
        (None, Some(class)) => type_ref(&class),
        (None, None) => primitives.iter().find_map(|name| name.strip_prefix(descriptor)).unwrap_or("void").to_owned(),
    }
}

pub fn default_of(descriptor: &str) -> &'static str {
    match descriptor {
        "Z" => "false",
        _ if descriptor.len() == 1 => "0",
        _ => "null",
    }
}

pub fn parameters(descriptor: &str) -> Vec<&str> {
    let mut rest = descriptor[1..].split(')').next().unwrap_or_default();
    let next = || {
        let element = rest.find(|letter| letter != '[')?;
        let end = if rest[element..].starts_with('L') { rest.find(';')? } else { element };
        let (parameter, others) = rest.split_at(end + 1);
        rest = others;
        Some(parameter)
    };
    std::iter::from_fn(next).collect_vec()
}

fn is_capacity(argument: &str) -> bool {
    argument.starts_with(|letter: char| letter.is_ascii_digit()) || argument == "true" || argument == "false"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptors() {
        assert_eq!(parameters("(I[[Ljava/lang/String;[JLa/B;)V"), ["I", "[[Ljava/lang/String;", "[J", "La/B;"]);
        assert_eq!(plain(&spell("[La/B$C;")), "C[]");
        assert_eq!(emptying("Ljava/util/concurrent/ConcurrentMap;"), Some("clear()"));
        assert_eq!(emptying("AtomicReference<List>"), Some("set(null)"));
        assert_eq!(emptying("[Ljava/util/List;"), None);
    }
}
