//! Spells an expression without the local variables that it uses.

use flaky_java::source::{Node, Source, descendants};
use itertools::Itertools;

/// Local variables, each with the expression that gives its value anew.
pub type Inlined<'s> = [(&'s str, Node<'s>)];

/// The code of `node`, with each of the variables replaced by its expression.
pub fn spelt(source: &Source, node: Node, inlined: &Inlined) -> String {
    let is_variable = |it: &Node| {
        let is_member =
            |parent: Node| ["name", "field"].iter().any(|field| parent.child_by_field_name(field) == Some(*it));
        let follows_a_dot = it.prev_sibling().is_some_and(|before| before.kind().ends_with('.'));
        it.kind() == "identifier" && !follows_a_dot && !it.parent().is_some_and(is_member)
    };
    let replacements = descendants(node).filter(is_variable).filter_map(|it| {
        let at = inlined.iter().position(|(name, _)| *name == source.text_of(it))?;
        let code = spelt(source, inlined[at].1, &inlined[..at]);
        Some((it.byte_range(), if is_compound(inlined[at].1) { format!("({code})") } else { code }))
    });
    source.code_with(&node.byte_range(), &replacements.collect_vec())
}

pub fn is_compound(node: Node) -> bool {
    ["binary", "ternary", "cast", "instanceof", "as_", "is_", "in_", "infix", "if_"]
        .iter()
        .any(|kind| node.kind().starts_with(kind))
}
