//! Statements that the project's own tests already use, to clean up or to set up.

mod test_code;

use std::cmp::Reverse;

use flaky_core::state::State;
use flaky_java::source::syntax::{invocation, is_assignment};
use flaky_java::source::{Node, mentions};
use itertools::Itertools;
pub use test_code::TestCode;

use super::uses::StateUses;
use super::{Approach, Ranked, field, restore_jdk, words};
use crate::console::short;
use crate::repair::{Basis, Case, Cure, Scope};

/// How many statements of one sort are worth a run.
const FEW: usize = 4;
const DEFAULTS: [&str; 6] = ["null", "0", "0L", "false", "\"\"", "-1"];

/// Statements anywhere in the tests that reset a static field. The one that is used most comes first.
pub fn cleanup(case: &Case, state: &State) -> Vec<Ranked> {
    let state_uses = StateUses::of(case, vec![state.clone()]);
    let summary = format!("Reset {}", field::label(state));
    let culprits = TestCode::around(case, &case.culprits()).iter().map(TestCode::text).join("\n");
    let mut found = Vec::new();
    for test_code in TestCode::all(case, |op| state_uses.is_touched_by(op)) {
        for statement in
            test_code.expressions().filter(|statement| test_code.ops(*statement).any(|op| state_uses.is_touched_by(op)))
        {
            let tidy = is_tidy(&test_code, statement, &culprits);
            let basis = if test_code.cleans_up_with(statement) { Basis::OwnCleanup } else { Basis::Guess };
            found.extend(
                tidy.then(|| test_code.slice(case, statement, &summary)).flatten().map(|it| it.based_on(basis)),
            );
        }
    }
    let uses = found.iter().map(|cure| cure.undo.clone()).counts();
    found.sort_by_cached_key(|cure| (cure.undo.len(), cure.helpers.len(), Reverse((uses[&cure.undo], cure.basis))));
    let sure = found.into_iter().unique_by(|cure| cure.undo.clone()).take(FEW).map(|cure| (Approach::OwnCleanup, cure));
    let cleaners = TestCode::around(case, &case.methods(&case.cause.cleaners));
    let touching = each_statement(case, &cleaners, &summary, |test_code, node| {
        test_code.ops(node).any(|op| state_uses.is_touched_by(op))
    });
    sure.chain(touching.into_iter().map(|(_, cure)| (Approach::Sequence, cure))).collect()
}

/// For state that the probe cannot see: what sounds like cleanup near the cause, then whole fixtures and cleaners.
pub fn for_unseen_state(case: &Case) -> Vec<Ranked> {
    let cause = case.cause;
    let cleaners = TestCode::around(case, &case.methods(cause.cleaners.iter().take(FEW)));
    let others = [case.culprits(), case.methods(&cause.needs), case.victims().into_iter().take(FEW).collect()].concat();
    let fixtures = TestCode::around(case, &others).into_iter().filter(|test_code| test_code.hook.is_some());
    let methods = cleaners.into_iter().chain(fixtures).unique_by(TestCode::name).collect_vec();
    let sounds_tidy = |test_code: &TestCode, node: Node| test_code.callee(node).is_some_and(words::resets);
    let tidy =
        each_statement(case, &methods, "Clean up", sounds_tidy).into_iter().map(|(_, cure)| (Approach::SetUp, cure));
    let whole =
        methods.iter().filter_map(|test_code| test_code.whole(case, &format!("Clean up as {} does", test_code.name())));
    tidy.chain(whole.take(FEW).map(|cure| (Approach::Sequence, cure))).collect()
}

/// For a brittle test: what its state-setters do, each with the scope in which they do it.
pub fn set_up(case: &Case) -> Vec<(Scope, Cure)> {
    let (states, setters) = (case.cause.states(), case.culprits());
    let state_uses = StateUses::of(case, states.clone());
    let mut methods = TestCode::around(case, &setters[..setters.len().min(FEW)]);
    methods.retain(|test_code| test_code.hook.is_none_or(|hook| hook.is_set_up()));
    methods.extend(setters.iter().flat_map(|test| TestCode::static_blocks(case, &test.class)));
    let summary = match states.first() {
        Some(state) => format!("Set up {}", field::label(state)),
        None => format!("Repeat the set-up of {}", setters.first().map_or("", |test| short(&test.class))),
    };
    let touches = |test_code: &TestCode, node: Node| test_code.ops(node).any(|op| state_uses.is_touched_by(op));
    let singles = each_statement(case, &methods, &summary, |test_code, node| {
        touches(test_code, node) && !test_code.callee(node).is_some_and(words::resets)
    });
    let wholes = methods.iter().filter_map(|test_code| Some((test_code.scope(), test_code.whole(case, &summary)?)));
    let cures = singles.into_iter().chain(wholes).filter_map(|(scope, cure)| Some((scope, cure.beforehand()?)));
    // Set-up that changes the JDK's state would otherwise be a new leak.
    let restores = states.iter().filter_map(|state| restore_jdk(case, state)).collect_vec();
    cures
        .map(|(scope, cure)| (scope, Cure { summary: summary.clone(), ..restores.iter().fold(cure, Cure::and) }))
        .collect()
}

fn each_statement(
    case: &Case,
    methods: &[TestCode],
    summary: &str,
    wanted: impl Fn(&TestCode, Node) -> bool,
) -> Vec<(Scope, Cure)> {
    let statements =
        methods.iter().flat_map(|test_code| test_code.expressions().map(move |statement| (test_code, statement)));
    let cures = statements
        .filter(|(test_code, statement)| wanted(test_code, *statement))
        .filter_map(|(test_code, statement)| Some((test_code.scope(), test_code.slice(case, statement, summary)?)));
    cures.unique_by(|(_, cure)| cure.undo.clone()).take(FEW).collect()
}

/// A reset by name, of nothing or of something that the culprit names too; or a setter or assignment with a default.
fn is_tidy(test_code: &TestCode, expression: Node, culprits: &str) -> bool {
    let text = |node: &Node| test_code.source.text_of(*node);
    let is_default = |node: &Node| DEFAULTS.contains(&text(node)) || text(node).contains("DEFAULT");
    if is_assignment(expression) {
        return test_code.source.part(expression, "operator") == Some("=")
            && expression.child_by_field_name("right").is_some_and(|value| is_default(&value));
    }
    let arguments = invocation(expression).map(|call| call.arguments).unwrap_or_default();
    let is_shared = |node: &Node| {
        if node.kind() == "identifier" { mentions(culprits, text(node)) > 0 } else { culprits.contains(text(node)) }
    };
    match test_code.callee(expression) {
        Some(name) if words::resets(name) => arguments.iter().all(is_shared),
        Some(name) => {
            name.starts_with("set")
                && matches!(arguments.as_slice(), [only] if text(only) == "null" || text(only).contains("DEFAULT"))
        }
        None => false,
    }
}
