//! One test file, and what a failing run has shown about it.

use std::ops::RangeInclusive;

use flaky_java::source::syntax::{expression_of, is_assignment, is_lambda, local};
use flaky_java::source::{Node, Source, ancestors, descendants};
use itertools::Itertools;

use super::limits::Limit;
use crate::kinds::edits::syntax::{Call, Change, How, calls_at, calls_in, statement_of};
use crate::kinds::timing::role;

const SLEEP_WORDS: [&str; 5] = ["sleep", "pause", "wait", "delay", "nap"];
const CLEANUP_WORDS: [&str; 5] = ["shutdown", "close", "stop", "cancel", "dispose"];

pub struct Scene<'s> {
    pub source: &'s Source,
    /// Those in the failure's stack trace, innermost first.
    pub failed_lines: Vec<u32>,
    /// The role and the line of each.
    pub sites: Vec<(&'s str, u32)>,
    pub limit: Limit,
    pub has_lambdas: bool,
    pub has_awaitility: bool,
    /// Whether the code of these lines may run many times.
    pub only_reads: &'s dyn Fn(RangeInclusive<u32>) -> bool,
    /// The method that tells whether what is started at this line is ready.
    pub readiness: &'s dyn Fn(u32) -> Option<String>,
}

pub struct Remedy<'s> {
    pub summary: &'static str,
    pub changes: Vec<Change<'s>>,
}

impl<'s> Scene<'s> {
    /// The statements that the failure came from, innermost first.
    pub fn failed(&self) -> Vec<Node<'s>> {
        let at = |line: &u32| statement_of(calls_at(self.source, *line).first()?.node);
        self.failed_lines.iter().filter_map(at).unique().collect()
    }

    /// The lines with one of these roles, and those that lead to a site.
    pub fn lines(&self, roles: &[&str]) -> Vec<u32> {
        let sites = self.sites.iter().filter(|(role, _)| roles.contains(role) || *role == role::LEADS_THERE);
        sites.map(|(_, line)| *line).unique().collect()
    }

    /// The call that is all of the statement.
    pub fn call(&self, statement: Node<'s>) -> Option<Call<'s>> {
        Call::of(self.source, expression_of(statement)?)
    }

    pub fn calls_in(&self, node: Node<'s>) -> impl Iterator<Item = Call<'s>> + use<'s> {
        calls_in(self.source, node)
    }

    pub fn is_repeatable(&self, node: Node) -> bool {
        !descendants(node).any(is_assignment) && (self.only_reads)(lines_of(node))
    }

    /// Whether the statement is the sleep at fault, or a call of a helper that is named for one.
    pub fn is_sleep(&self, statement: Node<'s>) -> bool {
        let body = statement.child_by_field_name("body").filter(|_| statement.kind() == "try_statement");
        if let Some(body) = body.filter(|body| body.named_child_count() == 1) {
            let has_finally = descendants(statement).any(|node| node.kind() == "finally_clause");
            return !has_finally && body.named_child(0).is_some_and(|only| self.is_sleep(only));
        }
        let is_named = |call: Call| SLEEP_WORDS.iter().any(|word| call.name.starts_with(word));
        self.call(statement).is_some_and(is_named)
            && self.lines(&[role::SLEEPS]).iter().any(|line| lines_of(statement).contains(line))
    }

    pub fn is_cleanup(&self, statement: Node<'s>) -> bool {
        self.call(statement).is_some_and(|call| CLEANUP_WORDS.iter().any(|word| call.name.starts_with(word)))
    }

    pub fn sleep_before(&self, statement: Node<'s>) -> Option<Node<'s>> {
        before(statement).find(|earlier| self.is_sleep(*earlier))
    }

    /// Whether nothing but the assertions from `first` to `last` can be relying on the sleep.
    pub fn is_needless(&self, sleep: Node<'s>, first: Node<'s>, last: Node<'s>) -> bool {
        let is_declaration = |it: Node| local(it).is_some() && self.is_repeatable(it);
        let mut between = after(sleep).take_while(|it| *it != first);
        let is_in_a_test = self.source.method_at(sleep.start_byte()).is_some_and(|method| {
            (method.name.starts_with("test") || method.modifiers.annotations.iter().any(|it| it.name.ends_with("Test")))
                && method.statements().contains(&sleep.byte_range())
        });
        // Of work that is asked for many times and counted once, the sleep leaves time for a second to show.
        let repeats = before(sleep).any(|it| it.kind().ends_with("for_statement"))
            || !before(sleep).filter_map(|it| self.call(it)).map(|call| (call.receiver, call.name)).all_unique();
        let counts_one = descendants(first).any(|it| self.source.text_of(it) == "1");
        is_in_a_test
            && !(repeats && counts_one)
            && between.all(|it| is_declaration(it) || self.is_cleanup(it))
            && after(last).all(|it| self.is_cleanup(it))
    }
}

/// The statements before one, the nearest first.
pub fn before(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(statement.prev_named_sibling(), Node::prev_named_sibling).filter(|node| !node.is_extra())
}

pub fn after(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(statement.next_named_sibling(), Node::next_named_sibling).filter(|node| !node.is_extra())
}

pub fn lines_of(node: Node) -> RangeInclusive<u32> {
    node.start_position().row as u32 + 1..=node.end_position().row as u32 + 1
}

/// The statement that holds the outermost lambda or anonymous class around `node`.
pub fn statement_around_task(node: Node<'_>) -> Option<Node<'_>> {
    let is_task = |it: &Node| {
        is_lambda(*it)
            || it.kind() == "class_body" && it.parent().is_some_and(|it| it.kind() == "object_creation_expression")
    };
    statement_of(ancestors(node).filter(is_task).last()?.parent()?)
}

/// For a wait that is put beside `node`.
pub fn interruptible(node: Node<'_>) -> Change<'_> {
    Change { node, how: How::Throws("java.lang.InterruptedException") }
}

pub fn removed(node: Node<'_>) -> Change<'_> {
    Change { node, how: How::Remove }
}
