//! Save and restore the JDK's own state: properties, locale, time zone, streams, the interrupt flag and some defaults.

use flaky_core::state::{Form, State, Stream};
use flaky_java::bytecode::Action;
use flaky_java::source::syntax::invocation;
use flaky_java::source::{string_literal, type_ref};
use itertools::Itertools;

use super::reuse::TestCode;
use super::{Approach, Ranked, field};
use crate::repair::cure::{Copier, Helper, identifier};
use crate::repair::{Basis, Case, Cure, Saved};

/// The state, if the probe sees it; the class; its setter; how to read the value; the value's type.
type Setting = (Option<State>, &'static str, &'static str, &'static str, &'static str);

static SETTINGS: [Setting; 11] = [
    (Some(State::Locale), "java.util.Locale", "setDefault", "getDefault()", "java.util.Locale"),
    (Some(State::TimeZone), "java.util.TimeZone", "setDefault", "getDefault()", "java.util.TimeZone"),
    (Some(State::Stream(Stream::Out)), "java.lang.System", "setOut", "out", "java.io.PrintStream"),
    (Some(State::Stream(Stream::Err)), "java.lang.System", "setErr", "err", "java.io.PrintStream"),
    (Some(State::Stream(Stream::In)), "java.lang.System", "setIn", "in", "java.io.InputStream"),
    (None, "java.lang.System", "setSecurityManager", "getSecurityManager()", "java.lang.SecurityManager"),
    (None, "java.net.ProxySelector", "setDefault", "getDefault()", "java.net.ProxySelector"),
    (None, "java.net.CookieHandler", "setDefault", "getDefault()", "java.net.CookieHandler"),
    (None, "java.net.ResponseCache", "setDefault", "getDefault()", "java.net.ResponseCache"),
    (
        Some(State::ContextLoader),
        "java.lang.Thread",
        "setContextClassLoader",
        "getContextClassLoader()",
        "java.lang.ClassLoader",
    ),
    (
        None,
        "java.lang.Thread",
        "setDefaultUncaughtExceptionHandler",
        "getDefaultUncaughtExceptionHandler()",
        "java.lang.Thread$UncaughtExceptionHandler",
    ),
];

pub fn restore_jdk(case: &Case, state: &State) -> Option<Cure> {
    let cure = match state {
        State::InterruptFlag => Cure::undoing("Clear the interrupt flag", ["Thread.interrupted();".to_owned()]),
        State::Property(name) => property(case, name),
        // Java 8 has no getter for it.
        _ if *state == State::field("java.net.Authenticator", "theAuthenticator") => {
            Cure::undoing("Remove the Authenticator", [type_ref("java.net.Authenticator") + ".setDefault(null);"])
        }
        _ => restore(SETTINGS.iter().find(|setting| setting.0.as_ref() == Some(state))?),
    };
    Some(cure.based_on(Basis::Exact))
}

/// For settings that the culprits change, as their bytecode shows, but that the report does not name.
pub fn restore_unseen(case: &Case) -> Vec<Ranked> {
    let index = &case.code.index;
    let entries = case.culprits().into_iter().flat_map(|test| index.test_entries(&test.class, &test.method));
    let ops = entries.flat_map(|id| &index.method(id).1.ops).collect_vec();
    let calls = |class: &str, name: &str| {
        ops.iter()
            .any(|op| matches!(&op.action, Action::Call(callee, _) if callee.class == class && callee.name == name))
    };
    let settings = SETTINGS.iter().filter(|setting| calls(setting.1, setting.2)).map(restore);
    let names =
        ops.iter().filter_map(|op| if let Action::Text(text) = &op.action { Some(text) } else { None }).unique();
    let properties =
        names.filter(|_| calls("java.lang.System", "setProperty")).filter(|name| key(case, name).is_some());
    let flag = calls("java.lang.Thread", "interrupt").then(|| restore_jdk(case, &State::InterruptFlag)).flatten();
    settings
        .chain(properties.map(|name| property(case, name)))
        .chain(flag)
        .map(|cure| (Approach::SetUp, cure.based_on(Basis::Exact)))
        .collect()
}

fn restore(&(ref state, class, setter, getter, type_name): &Setting) -> Cure {
    let receiver = type_ref(class) + if setter == "setContextClassLoader" { ".currentThread()" } else { "" };
    let noun = if setter == "setDefault" { class.rsplit('.').next().unwrap_or_default() } else { &setter[3..] };
    let name = identifier("original", noun);
    let what = state.as_ref().map_or_else(|| format!("the {noun}"), field::label);
    let saved =
        vec![Saved { type_name: type_ref(type_name), name: name.clone(), value: format!("{receiver}.{getter}") }];
    Cure { saved, ..Cure::undoing(format!("Restore {what}"), [format!("{receiver}.{setter}({name});")]) }
}

fn property(case: &Case, property: &str) -> Cure {
    let (key, helpers) = key(case, property).unwrap_or_else(|| (string_literal(property), Vec::new()));
    if is_cleared_like_others(case, property) {
        let undo = format!("System.clearProperty({key});");
        return Cure { helpers, ..Cure::undoing(format!("Clear the property {property}"), [undo]) };
    }
    let words = property.split('.').collect_vec();
    let name = identifier("original", &words[words.len().saturating_sub(2)..].join("."));
    let saved =
        vec![Saved { type_name: "String".into(), name: name.clone(), value: format!("System.getProperty({key})") }];
    let undo = format!(
        "if ({name} == null) {{\n\tSystem.clearProperty({key});\n}} else {{\n\tSystem.setProperty({key}, {name});\n}}"
    );
    Cure { saved, helpers, ..Cure::undoing(format!("Restore the property {property}"), [undo]) }
}

/// Whether it was unset, and a fixture of the culprits already clears properties and sets none.
fn is_cleared_like_others(case: &Case, property: &str) -> bool {
    let detail = case.cause.detail(&State::Property(property.to_owned()));
    let calls = |test_code: &TestCode, name| test_code.calls().any(|call| test_code.callee(call) == Some(name));
    let only_clears = |test_code: &TestCode| {
        test_code.hook.is_some() && calls(test_code, "clearProperty") && !calls(test_code, "setProperty")
    };
    detail.is_some_and(|detail| detail.before_form == Some(Form::Unset))
        && TestCode::around(case, &case.culprits()).iter().any(only_clears)
}

/// How the culprit spells the property's name when it sets it: the compiler has put a constant's text in its place.
fn key(case: &Case, property: &str) -> Option<(String, Vec<Helper>)> {
    TestCode::around(case, &case.culprits()).iter().find_map(|test_code| {
        let mut calls =
            test_code.calls().filter(|call| matches!(test_code.callee(*call), Some("setProperty" | "clearProperty")));
        let call = calls.find(|call| {
            let mut texts = test_code
                .ops(*call)
                .filter_map(|op| if let Action::Text(text) = &op.action { Some(text) } else { None });
            texts.next().is_some_and(|text| text == property)
        })?;
        let key = *invocation(call)?.arguments.first()?;
        let is_local = test_code.uses_a_local(key);
        let mut copier = Copier::new(case);
        (!is_local).then(|| (copier.copy(&test_code.source, &key.byte_range()), copier.helpers))
    })
}
