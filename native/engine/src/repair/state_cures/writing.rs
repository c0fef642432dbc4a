//! The lines at which the culprit was seen to change the state.

use std::sync::Arc;

use flaky_java::bytecode::{Action, Member, Op};
use flaky_java::source::syntax::{Invocation, invocation};
use flaky_java::source::{Node, Source, descendants};

use crate::repair::Case;
use crate::repair::cure::{is_unqualified, variables};
use crate::report::Site;

pub struct Line<'a> {
    pub site: &'a Site,
    pub source: Arc<Source>,
    pub ops: Vec<Op>,
}

impl<'a> Line<'a> {
    /// The one that writes comes first, and the test's own last.
    pub fn all(case: &Case<'a>) -> Vec<Self> {
        let line = |site: &'a Site| {
            let methods = case.code.index.methods_of(&site.class).flat_map(|(_, method)| &method.ops);
            let ops = methods.filter(|op| op.line == site.line).cloned().collect();
            Some(Self { site, source: case.sources.of(&site.class).ok()?, ops })
        };
        case.cause.sites.iter().rev().filter_map(line).collect()
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Member> {
        self.ops.iter().filter_map(|op| if let Action::Call(call, _) = &op.action { Some(&**call) } else { None })
    }

    /// The calls or creations of this kind whose names are on it.
    pub fn nodes(&self, kind: &'static str) -> impl Iterator<Item = Node<'_>> {
        let is_here = |node: &Node| {
            node.child_by_field_name("name").unwrap_or(*node).start_position().row + 1 == self.site.line as usize
        };
        descendants(self.source.root()).filter(move |node| node.kind() == kind).filter(is_here)
    }

    /// The calls of methods whose names are on it.
    pub fn invocations(&self) -> impl Iterator<Item = Invocation<'_>> {
        let all = descendants(self.source.root()).filter_map(invocation);
        all.filter(|call| call.name.start_position().row + 1 == self.site.line as usize)
    }

    /// Such an expression means nothing outside its method.
    pub fn uses_a_local(&self, expression: Node<'_>) -> bool {
        let method = self.source.method_at(expression.start_byte()).map(|method| self.source.node(&method.span));
        let locals = variables(&self.source, method.unwrap_or(expression));
        descendants(expression).any(|name| is_unqualified(name) && locals.contains(self.source.text_of(name)))
    }
}
