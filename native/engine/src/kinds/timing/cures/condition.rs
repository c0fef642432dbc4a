//! Turns an assertion into an expression that is true once it would pass.

use flaky_java::source::syntax::{expression_of, invocation};
use flaky_java::source::{Node, Source, descendants, type_ref};

use super::scene::Scene;
use crate::kinds::edits::inlining::{Inlined, is_compound, spelt};
use crate::kinds::edits::syntax::{Call, message_comes_first, operands};

pub fn is_assertion(scene: &Scene, statement: Node) -> bool {
    let calls = descendants(statement).filter_map(|node| Call::of(scene.source, node));
    let mut outermost = calls.filter(|call| call.node.start_byte() == statement.start_byte());
    expression_of(statement).is_some() && outermost.any(|call| call.name.starts_with("assert"))
}

/// Whether it may hold before any work is done. A sleep ahead of it gives it the time to fail.
pub fn expects_nothing(source: &Source, statement: Node) -> bool {
    const WORDS: [&str; 12] = [
        "0",
        "0L",
        "null",
        "false",
        "not",
        "empty",
        "nullValue",
        "assertFalse",
        "assertNull",
        "isFalse",
        "isNull",
        "isEmpty",
    ];
    descendants(statement).map(|node| source.text_of(node)).any(|text| {
        WORDS.contains(&text) || ["doesNot", "isZero", "assertNotEquals"].iter().any(|word| text.starts_with(word))
    })
}

pub fn is_a_number(node: Node) -> bool {
    node.kind().ends_with("integer_literal") || node.kind() == "number_literal"
}

pub fn of<'s>(scene: &Scene<'s>, statement: Node<'s>, inlined: &Inlined<'s>) -> Option<String> {
    let (source, call) = (scene.source, scene.call(statement)?);
    let text = |node: Node| spelt(source, node, inlined);
    let operand = |node: Node| if is_compound(node) { format!("({})", text(node)) } else { text(node) };
    let equal = |pair: [Node; 2]| {
        let is_primitive = |it: &Node| {
            is_a_number(*it) || it.kind() == "character_literal" || ["true", "false"].contains(&source.text_of(*it))
        };
        if let Some(at) = pair.iter().position(is_primitive) {
            return Some(format!("{} == {}", operand(pair[1 - at]), operand(pair[at])));
        }
        match pair.iter().position(|it| it.kind() == "string_literal") {
            Some(at) => Some(format!("{}.equals({})", text(pair[at]), text(pair[1 - at]))),
            None if scene.has_lambdas => None,
            // Without lambdas the assertion itself cannot be passed on. This boxes primitives and allows null.
            None => {
                let [a, b] =
                    pair.map(|it| format!("{}.<Object>singleton({})", type_ref("java.util.Collections"), text(it)));
                Some(format!("{a}.equals({b})"))
            }
        }
    };
    let only = if message_comes_first(source) { call.arguments.last() } else { call.arguments.first() }.copied();
    let subject = || {
        let that = Call::of(source, invocation(call.node)?.receiver?).filter(|it| it.name == "assertThat")?;
        that.arguments.first().copied()
    };
    match (call.name.as_str(), call.arguments.as_slice()) {
        ("assertTrue", _) => Some(operand(only?)),
        ("assertFalse", _) => Some(format!("!{}", operand(only?))),
        ("assertNotNull", _) => Some(format!("{} != null", operand(only?))),
        ("assertNull", _) => Some(format!("{} == null", operand(only?))),
        ("assertEquals", _) => equal(operands(source, &call)?),
        ("assertThat", [.., actual, matcher]) if !scene.has_lambdas => {
            Some(format!("{}.matches({})", operand(*matcher), text(*actual)))
        }
        ("isTrue", []) => Some(operand(subject()?)),
        ("isFalse", []) => Some(format!("!{}", operand(subject()?))),
        ("isEqualTo", [expected]) => equal([*expected, subject()?]),
        _ => None,
    }
}
