//! Spring keeps a context, with its beans and its database, from one test class to the next. Its own annotations undo that.

use anyhow::{Context, Result};
use flaky_core::state::State;
use flaky_java::bytecode::Action;
use flaky_java::source::{string_literal, type_ref};
use itertools::Itertools;

use super::placing::{FIRST, LAST_RESORT, Placed, STEP};
use crate::console::{count, short};
use crate::repair::cure::Copier;
use crate::repair::{Basis, Candidate, Case, TestMethod, Workspace};

const TRANSACTIONAL: &str = "org.springframework.transaction.annotation.Transactional";
const DIRTIES_CONTEXT: &str = "org.springframework.test.annotation.DirtiesContext";
const SQL: &str = "org.springframework.test.context.jdbc.Sql";

pub fn annotate(case: &Case) -> Vec<Placed> {
    if !is_used(case) {
        return Vec::new();
    }
    let classes = case.culprits().into_iter().map(|test| test.class).unique().collect_vec();
    let (states, is_proved) = (case.cause.states(), case.cause.state_details.first().is_some_and(|it| it.proved));
    let on_classes = |summary: &str, annotation: String, basis| {
        let summary = format!("{summary} of {}", classes.iter().map(|class| short(class)).join(", "));
        let classes = classes.clone();
        let mut candidate = Candidate::new(summary, move |workspace| {
            classes.iter().try_for_each(|class| {
                workspace.edit(class, |editor, _, class| {
                    editor.annotate(&class.span, &format!("@{annotation}"));
                    Ok(())
                })
            })
        });
        candidate.basis = basis;
        candidate
    };

    let mut placed = Vec::new();
    if !is_proved || states[0].is_table() {
        let mut victims = case.victims().into_iter().flat_map(|test| case.code.index.ancestry(&test.class));
        let covers_a_victim = victims.any(|class| classes.contains(&class.name));
        // Around a victim, a transaction may only hide the leak from it.
        let basis = if covers_a_victim { Basis::Guess } else { Basis::Exact };
        let roll_back = case
            .code
            .index
            .class(TRANSACTIONAL)
            .map(|_| on_classes("Roll back each test", type_ref(TRANSACTIONAL), basis));
        let start = if is_proved { FIRST } else { 2 * STEP };
        placed.extend(
            rolling_back_culprits(case).filter(|_| covers_a_victim).into_iter().chain(roll_back).map(|it| (start, it)),
        );
        // No test may run these scripts, so they are only tried on a database that ends with the JVM.
        let is_embedded =
            states.iter().any(|it| it.is_database() || it.is_table()) && !case.report.coverage.uses_a_database_server;
        let reload = reloading(case)
            .filter(|_| is_embedded)
            .map(|it| on_classes("Reload the data after each test", it, Basis::Fixture));
        placed.extend(reload.map(|candidate| (4 * STEP, candidate)));
    }
    if !is_proved || states[0].is_entry() || states[0].is_library() {
        let dirties = type_ref(DIRTIES_CONTEXT);
        let each = format!("{dirties}(classMode = {dirties}.ClassMode.AFTER_EACH_TEST_METHOD)");
        let discard = [("Discard the context after the tests", dirties), ("Discard the context after each test", each)];
        placed
            .extend(discard.map(|(summary, it)| {
                (LAST_RESORT - 1, on_classes(summary, it, Basis::Fixture).restarting_a_context())
            }));
    }
    placed
}

/// A brittle test gets the `@Sql` whose rows it borrowed, ahead of `others`. Its rows are rolled back if they can be.
pub fn with_own_rows(case: &Case, others: Vec<Candidate>) -> Vec<Candidate> {
    let (setters, victims) = (case.culprits(), case.victims());
    if !is_used(case) || !case.cause.states().first().is_some_and(State::is_table) {
        return others;
    }
    let script = setters.first().and_then(|test| {
        let source = case.sources.of(&test.class).ok()?;
        let class = source.class(&test.class)?;
        let annotation =
            class.method(&test.method)?.modifiers.annotation("Sql").or(class.modifiers.annotation("Sql"))?;
        let (code, victims) = (Copier::new(case).copy(&source, &annotation.span), victims.clone());
        let summary = format!("Give {} its own rows", place(&victims));
        Some(Candidate::new(summary, move |workspace| on_methods(workspace, &victims, &code)))
    });
    let rolled_back = |candidate: Candidate| {
        let victims = victims.clone();
        candidate.then(move |workspace| on_methods(workspace, &victims, &format!("@{}", type_ref(TRANSACTIONAL))))
    };
    let all = script.into_iter().chain(others).collect_vec();
    let first = all.iter().take(2).filter(|_| case.code.index.class(TRANSACTIONAL).is_some()).cloned().map(rolled_back);
    first.collect_vec().into_iter().chain(all).collect()
}

fn on_methods(workspace: &mut Workspace, tests: &[TestMethod], annotation: &str) -> Result<()> {
    tests.iter().try_for_each(|test| {
        workspace.edit(&test.class, |editor, _, class| {
            editor.annotate(&class.method(&test.method).context("the test is inherited")?.span, annotation);
            Ok(())
        })
    })
}

fn place(tests: &[TestMethod]) -> String {
    match tests {
        [only] => format!("{}#{}", short(&only.class), only.method),
        several => count(several.len(), "test"),
    }
}

/// The victims stay outside any transaction, so they pass only if the culprits' writes are really gone.
fn rolling_back_culprits(case: &Case) -> Option<Candidate> {
    case.code.index.class(TRANSACTIONAL)?;
    let (culprits, victims) = (case.culprits(), case.victims());
    let is_apart = victims.iter().all(|victim| culprits.iter().all(|culprit| culprit.method != victim.method));
    let candidate = Candidate::new(format!("Roll back {}", place(&culprits)), move |workspace| {
        on_methods(workspace, &culprits, &format!("@{}", type_ref(TRANSACTIONAL)))
    });
    is_apart.then_some(candidate)
}

/// Whether Spring's test framework runs the culprits.
pub fn is_used(case: &Case) -> bool {
    case.culprits().iter().flat_map(|test| case.code.index.ancestry(&test.class)).any(|class| {
        let mut names =
            class.annotations.iter().flat_map(|annotation| annotation.classes.iter().chain([&annotation.name]));
        names.any(|name| name.starts_with("org.springframework.") && name.contains(".test."))
    })
}

/// The scripts that the project's code names, or else those that Spring Boot runs by convention. Where several methods
/// name some, nothing says which of them to run, or in what order.
fn reloading(case: &Case) -> Option<String> {
    let named_by_each = case.code.index.methods().map(|(_, method)| {
        let ops = method.ops.iter();
        let texts = ops.filter_map(|op| if let Action::Text(text) = &op.action { Some(text.as_str()) } else { None });
        texts.filter(|text| text.ends_with(".sql")).collect_vec()
    });
    let named = named_by_each.filter(|names| !names.is_empty()).exactly_one();
    let names = named.unwrap_or_else(|_| vec!["schema.sql", "data.sql"]).into_iter();
    let names = names.map(|name| name.trim_start_matches("classpath:").trim_start_matches('/')).unique();
    let scripts = names.filter(|name| case.execution.classpath.iter().any(|root| root.join(name).is_file()));
    let scripts = match scripts.map(|name| string_literal(&format!("/{name}"))).collect_vec().as_slice() {
        [] => return None,
        [only] => only.clone(),
        several => format!("{{{}}}", several.join(", ")),
    };
    let sql = type_ref(SQL);
    Some(format!("{sql}(scripts = {scripts}, executionPhase = {sql}.ExecutionPhase.AFTER_TEST_METHOD)"))
}
