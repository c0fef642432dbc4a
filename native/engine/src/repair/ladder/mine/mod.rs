//! Rung 1: statements that the project's own tests already use, to clean up or to set up.

mod donor;

use std::cmp::Reverse;

pub use donor::Donor;
use flaky_core::state::State;
use flaky_java::source::{Node, children, mentions};
use itertools::Itertools;

use super::footprint::Footprint;
use super::{Ranked, Rung, field, restore_jdk, words};
use crate::console::short;
use crate::repair::{Basis, Case, Cure, Scope};

/// How many statements of one sort are worth a run.
const FEW: usize = 4;
const DEFAULTS: [&str; 6] = ["null", "0", "0L", "false", "\"\"", "-1"];

/// Statements anywhere in the tests that reset a static field. The one that is used most comes first.
pub fn cleanup(case: &Case, state: &State) -> Vec<Ranked> {
    let footprint = Footprint::of(case, vec![state.clone()]);
    let summary = format!("Reset {}", field::label(state));
    let culprits = Donor::around(case, &case.culprits()).iter().map(Donor::text).join("\n");
    let mut found = Vec::new();
    for donor in Donor::all(case, |op| footprint.is_touched_by(op)) {
        for statement in
            donor.expressions().filter(|statement| donor.ops(*statement).any(|op| footprint.is_touched_by(op)))
        {
            let tidy = is_tidy(&donor, statement, &culprits);
            let basis = if donor.cleans_up_with(statement) { Basis::OwnCleanup } else { Basis::Guess };
            found.extend(tidy.then(|| donor.slice(case, statement, &summary)).flatten().map(|it| it.based_on(basis)));
        }
    }
    let uses = found.iter().map(|cure| cure.undo.clone()).counts();
    found.sort_by_cached_key(|cure| (cure.undo.len(), cure.helpers.len(), Reverse((uses[&cure.undo], cure.basis))));
    let sure = found.into_iter().unique_by(|cure| cure.undo.clone()).take(FEW).map(|cure| (Rung::OwnCleanup, cure));
    let cleaners = Donor::around(case, &case.methods(&case.cause.cleaners));
    let touching =
        each_statement(case, &cleaners, &summary, |donor, node| donor.ops(node).any(|op| footprint.is_touched_by(op)));
    sure.chain(touching.into_iter().map(|(_, cure)| (Rung::Sequence, cure))).collect()
}

/// For state that the probe cannot see: what sounds like cleanup near the cause, then whole fixtures and cleaners.
pub fn blindly(case: &Case) -> Vec<Ranked> {
    let cause = case.cause;
    let cleaners = Donor::around(case, &case.methods(cause.cleaners.iter().take(FEW)));
    let others = [case.culprits(), case.methods(&cause.needs), case.victims().into_iter().take(FEW).collect()].concat();
    let fixtures = Donor::around(case, &others).into_iter().filter(|donor| donor.hook.is_some());
    let donors = cleaners.into_iter().chain(fixtures).unique_by(Donor::name).collect_vec();
    let sounds_tidy = |donor: &Donor, node: Node| donor.callee(node).is_some_and(words::resets);
    let tidy = each_statement(case, &donors, "Clean up", sounds_tidy).into_iter().map(|(_, cure)| (Rung::SetUp, cure));
    let whole = donors.iter().filter_map(|donor| donor.whole(case, &format!("Clean up as {} does", donor.name())));
    tidy.chain(whole.take(FEW).map(|cure| (Rung::Sequence, cure))).collect()
}

/// For a brittle test: what its state-setters do, each with the scope in which they do it.
pub fn set_up(case: &Case) -> Vec<(Scope, Cure)> {
    let (states, setters) = (case.cause.states(), case.culprits());
    let footprint = Footprint::of(case, states.clone());
    let mut donors = Donor::around(case, &setters[..setters.len().min(FEW)]);
    donors.retain(|donor| donor.hook.is_none_or(|hook| hook.is_set_up()));
    donors.extend(setters.iter().flat_map(|test| Donor::static_blocks(case, &test.class)));
    let summary = match states.first() {
        Some(state) => format!("Set up {}", field::label(state)),
        None => format!("Repeat the set-up of {}", setters.first().map_or("", |test| short(&test.class))),
    };
    let touches = |donor: &Donor, node: Node| donor.ops(node).any(|op| footprint.is_touched_by(op));
    let singles = each_statement(case, &donors, &summary, |donor, node| {
        touches(donor, node) && !donor.callee(node).is_some_and(words::resets)
    });
    let wholes = donors.iter().filter_map(|donor| Some((donor.scope(), donor.whole(case, &summary)?)));
    let cures = singles.into_iter().chain(wholes).filter_map(|(scope, cure)| Some((scope, cure.beforehand()?)));
    // Set-up that changes the JDK's state would otherwise be a new leak.
    let restores = states.iter().filter_map(|state| restore_jdk(case, state)).collect_vec();
    cures
        .map(|(scope, cure)| (scope, Cure { summary: summary.clone(), ..restores.iter().fold(cure, Cure::and) }))
        .collect()
}

fn each_statement(
    case: &Case,
    donors: &[Donor],
    summary: &str,
    wanted: impl Fn(&Donor, Node) -> bool,
) -> Vec<(Scope, Cure)> {
    let statements = donors.iter().flat_map(|donor| donor.expressions().map(move |statement| (donor, statement)));
    let cures = statements
        .filter(|(donor, statement)| wanted(donor, *statement))
        .filter_map(|(donor, statement)| Some((donor.scope(), donor.slice(case, statement, summary)?)));
    cures.unique_by(|(_, cure)| cure.undo.clone()).take(FEW).collect()
}

/// A reset by name, of nothing or of something that the culprit names too; or a setter or assignment with a default.
fn is_tidy(donor: &Donor, expression: Node, culprits: &str) -> bool {
    let text = |node: &Node| donor.source.text_of(*node);
    let is_default = |node: &Node| DEFAULTS.contains(&text(node)) || text(node).contains("DEFAULT");
    if expression.kind() == "assignment_expression" {
        return donor.source.part(expression, "operator") == Some("=")
            && expression.child_by_field_name("right").is_some_and(|value| is_default(&value));
    }
    let arguments = expression.child_by_field_name("arguments").map(children).unwrap_or_default();
    let is_shared = |node: &Node| {
        if node.kind() == "identifier" { mentions(culprits, text(node)) > 0 } else { culprits.contains(text(node)) }
    };
    match donor.callee(expression) {
        Some(name) if words::resets(name) => arguments.iter().all(is_shared),
        Some(name) => {
            name.starts_with("set")
                && matches!(arguments.as_slice(), [only] if text(only) == "null" || text(only).contains("DEFAULT"))
        }
        None => false,
    }
}
