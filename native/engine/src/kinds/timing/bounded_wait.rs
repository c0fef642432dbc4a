//! Replaces a fixed sleep with a bounded wait for the condition that the next assertion checks.

use anyhow::Result;
use flaky_java::source::{Node, Source, type_ref};
use itertools::Itertools;

use super::Timing;
use super::role::{DRAWS, SLEEPS};
use crate::kinds::edits;
use crate::kinds::edits::syntax::{
    Call, Change, How, calls_at, fresh_name, message_comes_first, operands, statement_of,
};
use crate::repair::{Candidate, Case, Cures};

const DEADLINE_SECONDS: u32 = 10;
const POLL_MILLIS: u32 = 10;

impl Cures for Timing {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        let sleeps = case.cause.sites.iter().filter(|site| site.role == SLEEPS && case.sources.is_test(&site.class));
        let edits = edits::at_sites(case, sleeps, |source, site| Vec::from_iter(bounded_wait(source, site.line)));
        let doubt = "the condition is now read many times, so it must be free of side effects and safe across threads";
        Ok(Vec::from_iter(
            edits::candidate(case, "Wait for the condition, not for a fixed time,", edits)
                .map(|it| it.suggested(doubt)),
        ))
    }

    fn diagnosis(&self, case: &Case) -> String {
        let advice = match case.cause.sites.first() {
            Some(site) if site.role == DRAWS => "Give the source a fixed seed, or make the test hold for every value.",
            _ => "Wait for the event itself, with a latch, a future or a join, and give that a generous timeout.",
        };
        format!("{}. {advice}", case.cause.summary)
    }
}

fn bounded_wait(source: &Source, line: u32) -> Option<Change<'_>> {
    let sleep = statement_of(calls_at(source, line).iter().find(|call| call.name == "sleep")?.node)?;
    let later = std::iter::successors(sleep.next_named_sibling(), Node::next_named_sibling);
    let mut unmet = later.filter(|node| !node.is_extra()).map_while(|statement| unmet(source, statement)).peekable();
    unmet.peek().filter(|_| sleep.kind() == "expression_statement")?;
    let unmet = match unmet.collect_vec().as_slice() {
        [only] => only.clone(),
        several => format!("({})", several.join(" || ")),
    };
    let (deadline, units) = (fresh_name(source, sleep, "deadline"), type_ref("java.util.concurrent.TimeUnit"));
    let code = format!(
        "long {deadline} = System.nanoTime() + {units}.SECONDS.toNanos({DEADLINE_SECONDS});\n\
         while ({unmet} && System.nanoTime() < {deadline}) {{\n\tThread.sleep({POLL_MILLIS});\n}}"
    );
    Some(Change { node: sleep, how: How::Replace(code) })
}

/// An expression that is true while the assertion would fail.
fn unmet(source: &Source, statement: Node) -> Option<String> {
    let call = Call::of(source, statement.named_child(0).filter(|_| statement.kind() == "expression_statement")?)?;
    let only = if message_comes_first(source) { call.arguments.last() } else { call.arguments.first() };
    let text = |node: Node| {
        let is_simple = !["binary", "ternary", "cast", "instanceof"].iter().any(|kind| node.kind().starts_with(kind));
        if is_simple { source.text_of(node).to_owned() } else { format!("({})", source.text_of(node)) }
    };
    let differ = |[a, b]: [Node; 2]| {
        let is_primitive =
            |node: &Node| node.kind().ends_with("integer_literal") || ["true", "false"].contains(&node.kind());
        match [a, b].iter().position(is_primitive) {
            Some(0) => format!("{} != {}", text(b), text(a)),
            Some(_) => format!("{} != {}", text(a), text(b)),
            None => format!("!{}.equals({}, {})", type_ref("java.util.Objects"), source.text_of(a), source.text_of(b)),
        }
    };
    let subject = || Call::of(source, call.node.child_by_field_name("object")?).filter(|it| it.name == "assertThat");
    match call.name.as_str() {
        "assertTrue" => Some(format!("!{}", text(*only?))),
        "assertFalse" => Some(text(*only?)),
        "assertNotNull" => Some(format!("{} == null", text(*only?))),
        "assertNull" => Some(format!("{} != null", text(*only?))),
        "assertEquals" => operands(source, &call).map(differ),
        "isTrue" => Some(format!("!{}", text(*subject()?.arguments.first()?))),
        "isEqualTo" => Some(differ([*call.arguments.first()?, *subject()?.arguments.first()?])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::edits::changed_body;

    fn waits_while(after_sleep: &str) -> Option<String> {
        let body = format!("Thread.sleep(100);\n    {after_sleep}");
        let changed = changed_body("", &body, |source, line| Vec::from_iter(bounded_wait(source, line)));
        assert!(changed.ends_with(after_sleep), "{changed}");
        Some(changed.split_once("while (")?.1.split_once(" && System.nanoTime()")?.0.to_owned())
    }

    #[test]
    fn the_wait_is_for_what_the_assertions_after_the_sleep_check() {
        for (assertion, condition) in [
            ("assertTrue(\"late\", done.get());", "!done.get()"),
            ("assertTrue(a > 1 || b);", "!(a > 1 || b)"),
            ("assertEquals(2, queue.size());", "queue.size() != 2"),
            ("assertEquals(\"ok\", job.state());", "!Objects.equals(\"ok\", job.state())"),
            ("assertThat(job.done()).isTrue();", "!job.done()"),
            ("assertNotNull(a); assertFalse(b);", "(a == null || b)"),
        ] {
            assert_eq!(waits_while(assertion).as_deref(), Some(condition));
        }
    }

    #[test]
    fn a_sleep_before_anything_else_is_left() {
        assert_eq!(waits_while("job.stop(); assertTrue(job.done());"), None);
    }
}
