//! Spring keeps a context, with its beans and its database, from one test class to the next. Its own annotations undo that.

use anyhow::Context;
use flaky_core::state::State;
use flaky_java::bytecode::Action;
use flaky_java::source::{string_literal, type_ref};
use itertools::Itertools;

use super::placing::{Placed, STEP};
use crate::console::{count, short};
use crate::repair::{Basis, Candidate, Case};

const TRANSACTIONAL: &str = "org.springframework.transaction.annotation.Transactional";
const DIRTIES_CONTEXT: &str = "org.springframework.test.annotation.DirtiesContext";
const SQL: &str = "org.springframework.test.context.jdbc.Sql";

pub fn annotate(case: &Case) -> Vec<Placed> {
    if !is_used(case) {
        return Vec::new();
    }
    let classes = case.culprits().into_iter().map(|test| test.class).unique().collect_vec();
    let states = case.cause.states();
    let dirties = type_ref(DIRTIES_CONTEXT);
    let roll_back = case.code.index.class(TRANSACTIONAL).map(|_| ("Roll back each test", type_ref(TRANSACTIONAL)));
    // No test may run these scripts, so they are only tried on a database that ends with the JVM.
    let is_embedded = states.iter().any(State::is_database);
    let reload =
        reloading(case).filter(|_| is_embedded).map(|annotation| ("Reload the data after each test", annotation));
    let discard = [
        ("Discard the context after the tests", dirties.clone()),
        (
            "Discard the context after each test",
            format!("{dirties}(classMode = {dirties}.ClassMode.AFTER_EACH_TEST_METHOD)"),
        ),
    ];
    let is_springs =
        |state: &State| state.as_field().is_some_and(|field| field.class.starts_with("org.springframework"));
    let start = if states.iter().all(is_springs) { 0 } else { 2 * STEP };
    let mut victims = case.victims().into_iter().flat_map(|test| case.code.index.ancestry(&test.class));
    let covers_a_victim = victims.any(|class| classes.contains(&class.name));
    let candidates = roll_back.into_iter().chain(reload).chain(discard).map(|(summary, annotation)| {
        let classes = classes.clone();
        // Around a victim, a transaction may only hide the leak from it.
        let hides = covers_a_victim && annotation == type_ref(TRANSACTIONAL);
        let mut candidate = Candidate::new(
            format!("{summary} of {}", classes.iter().map(|class| short(class)).join(", ")),
            move |workspace| {
                classes.iter().try_for_each(|class| {
                    workspace.edit(class, |editor, _, class| {
                        editor.annotate(&class.span, &format!("@{annotation}"));
                        Ok(())
                    })
                })
            },
        );
        candidate.basis = if hides { Basis::Guess } else { Basis::Exact };
        candidate
    });
    let narrow = rolling_back_culprits(case).filter(|_| covers_a_victim);
    narrow.into_iter().chain(candidates).map(|candidate| (start, candidate)).collect()
}

/// The victims stay outside any transaction, so they pass only if the culprits' writes are really gone.
fn rolling_back_culprits(case: &Case) -> Option<Candidate> {
    case.code.index.class(TRANSACTIONAL)?;
    let (culprits, victims) = (case.culprits(), case.victims());
    let is_apart = victims.iter().all(|victim| culprits.iter().all(|culprit| culprit.method != victim.method));
    let place = match culprits.as_slice() {
        [only] => format!("{}#{}", short(&only.class), only.method),
        several => count(several.len(), "test"),
    };
    let candidate = Candidate::new(format!("Roll back {place}"), move |workspace| {
        culprits.iter().try_for_each(|test| {
            workspace.edit(&test.class, |editor, _, class| {
                let method = class.method(&test.method).context("the test is inherited")?;
                editor.annotate(&method.span, &format!("@{}", type_ref(TRANSACTIONAL)));
                Ok(())
            })
        })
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
