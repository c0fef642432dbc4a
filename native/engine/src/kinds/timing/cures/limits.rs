//! How long a patched test waits at most, and raising a limit that is too short.

use flaky_java::source::syntax::invocation;
use flaky_java::source::{Node, descendants, type_ref};
use itertools::Itertools;

use super::condition::is_a_number;
use super::scene::{Remedy, Scene};
use crate::kinds::edits::syntax::{Call, Change, How, calls_at, statement_of};
use crate::kinds::timing::role;
use crate::tuning::cures::{GENEROUS_MILLIS, MARGINS};

const UNITS: [&str; 4] = ["NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS"];
const WAIT_WORDS: [&str; 5] = ["join", "wait", "await", "timeout", "ofMillis"];

#[derive(Clone, Copy)]
pub struct Limit {
    pub millis: u32,
}

impl Limit {
    /// For the run in which the work never happens. Awaitility wants more than its first pause of 100 ms.
    pub const BRIEF: Self = Self { millis: 200 };

    pub fn generous_for(margin_millis: u32) -> Self {
        Self { millis: (MARGINS * margin_millis).max(1).next_multiple_of(GENEROUS_MILLIS) }
    }

    pub fn amount_and_unit(self) -> (u32, &'static str) {
        if self.millis.is_multiple_of(1000) { (self.millis / 1000, "SECONDS") } else { (self.millis, "MILLISECONDS") }
    }

    pub fn arguments(self) -> String {
        let (amount, unit) = self.amount_and_unit();
        format!("{amount}, {}.{unit}", type_ref("java.util.concurrent.TimeUnit"))
    }
}

/// First with the waits of the same method that have the same limit, as they are as likely to run out.
pub fn raised<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let lines = scene.lines(&[role::WAITS_BRIEFLY]).into_iter().chain(scene.failed_lines.first().copied());
    let calls = lines.flat_map(|line| calls_at(scene.source, line)).filter(|call| raise(scene, call).is_some());
    let at_fault = calls.unique_by(|call| call.node).collect_vec();
    let spelling = |call: &Call| {
        (call.name.clone(), invocation(call.node).and_then(|it| it.list).map(|it| scene.source.text_of(it)))
    };
    let alike = at_fault.iter().flat_map(|call| {
        let method = scene.source.method_at(call.node.start_byte()).map_or(call.node, |it| scene.source.node(&it.span));
        scene.calls_in(method).filter(move |other| spelling(other) == spelling(call))
    });
    let alike = alike.unique_by(|call| call.node).collect_vec();
    let remedy = |calls: Vec<Call<'s>>| Remedy {
        summary: "Raise a limit that is too short",
        changes: calls.iter().filter_map(|call| raise(scene, call)).flatten().collect(),
    };
    let choices = [alike, at_fault].into_iter().dedup_by(|a, b| a.len() == b.len());
    choices.map(remedy).chain([timeouts(scene)]).filter(|remedy| !remedy.changes.is_empty()).collect()
}

/// Those of under a second, on the tests that the failing run went through.
fn timeouts<'s>(scene: &Scene<'s>) -> Remedy<'s> {
    let source = scene.source;
    let lines = scene.failed_lines.iter().chain(scene.sites.iter().map(|(_, line)| line));
    let methods =
        lines.filter_map(|line| source.method_at(source.line_span(*line)?.end - 1)).map(|it| source.node(&it.span));
    let is_a_timeout = |pair: &Node| source.part(*pair, "key").is_some_and(|key| key.eq_ignore_ascii_case("timeout"));
    let values =
        methods.unique().flat_map(descendants).filter(is_a_timeout).filter_map(|it| it.child_by_field_name("value"));
    let short =
        values.filter(|it| source.text_of(*it).trim_end_matches('L').parse().is_ok_and(|millis: u32| millis < 1000));
    let changes = short.map(|node| Change { node, how: How::Replace(scene.limit.millis.to_string()) });
    Remedy { summary: "Raise a timeout that is too short", changes: changes.collect() }
}

fn raise<'s>(scene: &Scene<'s>, call: &Call<'s>) -> Option<Vec<Change<'s>>> {
    let source = scene.source;
    let is_to_run_out =
        scene.call(statement_of(call.node)?).is_some_and(|it| ["assertFalse", "assertNull"].contains(&&*it.name));
    let is_parameter = |node: Node| {
        let method = source.method_at(node.start_byte());
        method.is_some_and(|method| method.parameters.iter().any(|it| it.name == source.text_of(node)))
    };
    let replaced = |node, code| Change { node, how: How::Replace(code) };
    let unit_of = |node: Node| UNITS.into_iter().find(|unit| source.text_of(node).ends_with(unit));
    match *call.arguments.as_slice() {
        _ if is_to_run_out || call.name.starts_with("schedule") || call.name.starts_with("sleep") => None,
        [.., amount, unit] if unit_of(unit).is_some() && !is_parameter(amount) => {
            let (generous, name) = scene.limit.amount_and_unit();
            let units = type_ref("java.util.concurrent.TimeUnit");
            Some(vec![replaced(amount, generous.to_string()), replaced(unit, format!("{units}.{name}"))])
        }
        [.., amount] if WAIT_WORDS.iter().any(|word| call.name.starts_with(word)) && !is_parameter(amount) => {
            let is_number = is_a_number(amount) || amount.kind() == "identifier";
            is_number.then(|| vec![replaced(amount, scene.limit.millis.to_string())])
        }
        _ => None,
    }
}
