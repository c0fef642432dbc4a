//! Makes a static fixture that a class's tests share into one that each test gets anew.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use flaky_core::state::State;
use flaky_java::source::{Class, Editor, Method, Source, mentions, type_ref};
use itertools::Itertools;

use super::placing::{FIRST, Placed, STEP};
use crate::console::short;
use crate::repair::cure::{Framework, Hook};
use crate::repair::{Candidate, Case};

pub fn unshare(case: &Case) -> Option<Placed> {
    let tests = [case.culprits(), case.victims()].concat();
    let name = tests.iter().map(|test| test.class.clone()).all_equal_value().ok()?;
    let framework =
        Some(Framework::of(&case.code.index, &name, &tests[0].method)).filter(|it| it.makes_an_instance_per_test())?;
    let source = case.sources.of(&name).ok()?;
    let class = source.class(&name)?;
    let states = case.cause.states();
    let reported = states.iter().filter_map(State::as_field).filter(|field| field.class == name);
    let mut fields: BTreeSet<String> = reported.map(|field| field.name.clone()).collect();
    let is_reported = !fields.is_empty();
    if !is_reported {
        let bodies =
            tests.iter().filter_map(|test| class.method(&test.method)).map(|test| source.slice(&test.span)).join("\n");
        fields = shared_fields(class).filter(|field| mentions(&bodies, field) > 0).collect();
    }
    let members = with_dependants(&source, class, fields);
    let fields = class.fields.iter().filter(|field| members.contains(&field.name)).collect_vec();
    // A class rule or extension has to be static.
    if fields.iter().any(|field| !field.modifiers.annotations.is_empty()) {
        return None;
    }
    let fields = match fields.as_slice() {
        [] => return None,
        [only] => only.name.clone(),
        _ => "fixtures".to_owned(),
    };
    // What runs once may be slow, and a field that is named like a constant should stay one.
    let is_costly =
        class.methods.iter().any(|method| members.contains(&method.name)) || !fields.contains(char::is_lowercase);
    let summary = format!("Give each test of {} its own {fields}", short(&name));
    let place = if is_reported && !is_costly { FIRST } else { STEP + 1 };
    let candidate = Candidate::new(summary, move |workspace| {
        workspace.edit(&name, |editor, _, class| make_instance_members(editor, class, framework, &members))
    });
    Some((place, candidate))
}

/// The static fields that are not named like constants.
fn shared_fields(class: &Class) -> impl Iterator<Item = String> {
    let fields =
        class.fields.iter().filter(|field| field.modifiers.has("static") && field.modifiers.annotations.is_empty());
    fields.map(|field| field.name.clone()).filter(|name| name.contains(char::is_lowercase))
}

/// Static members that use an instance member must become instance members too, and so must the fields that they set up.
fn with_dependants(source: &Source, class: &Class, mut members: BTreeSet<String>) -> BTreeSet<String> {
    let fields = class.fields.iter().map(|field| (&field.name, &field.modifiers, &field.span));
    let all = fields.chain(class.methods.iter().map(|method| (&method.name, &method.modifiers, &method.span)));
    let statics = all
        .filter(|(_, modifiers, _)| modifiers.has("static"))
        .map(|(name, _, span)| (name, source.slice(span)))
        .collect_vec();
    loop {
        let known = members.len();
        for (name, text) in &statics {
            if members.iter().any(|member| mentions(text, member) > 0) {
                members.insert((*name).clone());
                members.extend(shared_fields(class).filter(|field| mentions(text, field) > 0));
            }
        }
        if members.len() == known {
            return members;
        }
    }
}

fn make_instance_members(
    editor: &mut Editor,
    class: &Class,
    framework: Framework,
    members: &BTreeSet<String>,
) -> Result<()> {
    let fields = class.fields.iter().filter(|field| members.contains(&field.name)).map(|field| &field.modifiers);
    let methods: Vec<&Method> = class.methods.iter().filter(|method| members.contains(&method.name)).collect();
    let modifiers = fields.chain(methods.iter().map(|method| &method.modifiers));
    modifiers.filter_map(|modifiers| modifiers.keyword("static")).unique().for_each(|keyword| editor.remove(keyword));
    for method in methods {
        for (once, each) in [(Hook::BeforeClass, Hook::BeforeEach), (Hook::AfterClass, Hook::AfterEach)] {
            let (once, each) = framework
                .annotation(once)
                .zip(framework.annotation(each))
                .context("the framework has no such fixtures")?;
            if let Some(annotation) = method.modifiers.annotation(short(&once)) {
                editor.replace(&annotation.span, &format!("@{}", type_ref(&each)));
            }
        }
    }
    Ok(())
}
