//! Makes a test bear a tick between two readings of the clock.

use flaky_java::source::{Node, Source, ancestors, descendants, mentions, type_ref};
use itertools::Itertools;

use super::constant_time::{self, constant};
use super::scene::{Remedy, Scene};
use crate::kinds::LEADS_THERE;
use crate::kinds::edits::inlining::spelt;
use crate::kinds::edits::syntax::*;

pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let failed = scene.failed_lines.iter().flat_map(|line| calls_at(scene.source, *line)).collect_vec();
    let methods = failed.iter().filter_map(|call| method_of(scene.source, call.node)).unique();
    let once = Remedy::new(0, "Read the clock once", methods.flat_map(|method| read_once(scene.source, method)));
    let comparisons = failed.iter().filter(|call| call.name == "assertEquals");
    let ranges = comparisons.filter_map(|call| from_before_to_after(scene, call)).flatten();
    let range = Remedy::new(3, "Accept any time from before the call to after it", ranges);
    // Two constants would leave the test nothing to check.
    let with_a_clock = constant_time::remedies(scene).into_iter().filter(|it| it.rank == constant_time::WITH_A_CLOCK);
    [once, range].into_iter().chain(with_a_clock).collect()
}

fn readings<'s>(source: &'s Source, node: Node<'s>) -> impl Iterator<Item = Call<'s>> {
    calls_in(source, node).filter(move |call| constant(source, call).is_some())
}

/// The statement of the method's own block that holds `node`.
fn outermost_statement<'s>(method: Node<'s>, node: Node<'s>) -> Option<Node<'s>> {
    [node].into_iter().chain(ancestors(node)).find(|it| it.parent() == method.child_by_field_name("body"))
}

/// Not for a calendar, which each user changes.
fn read_once<'s>(source: &'s Source, method: Node<'s>) -> Vec<Change<'s>> {
    let all = readings(source, method).collect_vec();
    let changes = || {
        let text = all.iter().map(|call| source.text_of(call.node)).all_equal_value().ok().filter(|_| all.len() > 1)?;
        let (first, (type_name, _)) = (all[0].node, constant(source, &all[0]).filter(|it| it.0 != "Calendar")?);
        // What compares two readings with each other could no longer fail.
        let statements = all.iter().filter_map(|call| statement_of(call.node)).collect_vec();
        let uses = |name| statements[1..].iter().any(|it| mentions(source.text_of(*it), name) > 0);
        if statements.len() < all.len()
            || !statements.iter().all_unique()
            || all[0].declared(source).is_some_and(|it| uses(it.0))
        {
            return None;
        }
        if let Some((name, _)) = all[0].declared(source) {
            return Some(all[1..].iter().map(|call| call.replaced(name.into())).collect());
        }
        let name = fresh_name(source, first, "now");
        let declaration = Change {
            node: outermost_statement(method, first)?,
            how: How::Before(format!("{type_name} {name} = {text};")),
        };
        Some(all.iter().map(|call| call.replaced(name.clone())).chain([declaration]).collect())
    };
    changes().unwrap_or_default()
}

/// For an `assertEquals` of which one side comes from the test's own reading, and the other from that of the main code.
fn from_before_to_after<'s>(scene: &Scene<'s>, assertion: &Call<'s>) -> Option<Vec<Change<'s>>> {
    let (source, method) = (scene.source, method_of(scene.source, assertion.node)?);
    let statement = statement_of(assertion.node)?;
    let declarators = descendants(method).filter(|it| it.kind() == "variable_declarator");
    let locals = declarators.filter_map(|it| Some((source.part(it, "name")?, it.child_by_field_name("value")?)));
    let timed = locals.filter(|(_, value)| readings(source, *value).next().is_some()).collect_vec();
    let anew = |node| spelt(source, node, &timed);
    let is_timed =
        |node: Node<'s>| readings(source, node).next().is_some() || anew(node) != source.code(&node.byte_range());
    let [a, b] = operands(source, assertion)?;
    let (expected, actual) = [(a, b), (b, a)].into_iter().find(|(one, other)| is_timed(*one) && !is_timed(*other))?;
    let calls = scene.calls(LEADS_THERE).into_iter().filter_map(|call| outermost_statement(method, call.node));
    let call_of_the_main_code = calls.min_by_key(|it| it.start_byte()).unwrap_or(statement);

    let as_written = source.code(&expected.byte_range());
    let was_read_first = readings(source, expected).next().is_none()
        && timed.iter().all(|(_, value)| value.end_byte() <= call_of_the_main_code.start_byte());
    let bare = [expected].into_iter().chain(timed.iter().filter(|(name, _)| *name == as_written).map(|it| it.1));
    let bare = bare.filter_map(|node| constant(source, &Call::of(source, node)?)).map(|(name, _)| name).next();
    let type_name = bare.unwrap_or("Object");

    let mut changes = Vec::new();
    let mut ahead = Vec::new();
    let (before, after) = match was_read_first {
        true => (as_written, anew(expected)),
        false => {
            let name = fresh_name(source, statement, "before");
            let declaration = format!("{type_name} {name} = {};", anew(expected));
            match call_of_the_main_code == statement {
                true => ahead.push(declaration),
                false => changes.push(Change { node: call_of_the_main_code, how: How::Before(declaration) }),
            }
            (name, as_written)
        }
    };
    let mut seen = source.code(&actual.byte_range());
    if actual.kind() != "identifier" {
        let name = fresh_name(source, statement, "actual");
        ahead.push(format!("{type_name} {name} = {};", std::mem::replace(&mut seen, name.clone())));
    }
    changes.extend((!ahead.is_empty()).then(|| Change { node: statement, how: How::Before(ahead.join("\n")) }));
    let in_range = match type_name {
        "Object" => {
            let either = format!("{}.equals({before}, {seen}) ? {before} : {after}", type_ref("java.util.Objects"));
            let sides = [(expected, either), (actual, seen)];
            changes.extend(sides.map(|(node, code)| Change { node, how: How::Replace(code) }));
            return Some(changes);
        }
        "long" => format!("{before} <= {seen} && {seen} <= {after}"),
        _ => format!("{before}.compareTo({seen}) <= 0 && {seen}.compareTo({after}) <= 0"),
    };
    let code = format!("{}({in_range})", sibling_assertion(source, assertion, "assertTrue"));
    changes.push(assertion.replaced(code));
    (assertion.arguments.len() == 2).then_some(changes)
}
