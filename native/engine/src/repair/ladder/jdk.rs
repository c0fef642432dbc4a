//! Rung 3 for the JDK's own state: properties, locale, time zone, streams, the interrupt flag and a few defaults.

use flaky_java::bytecode::Action;
use flaky_java::source::{children, string_literal, type_ref};
use itertools::Itertools;

use super::mine::Donor;
use super::{Ranked, Rung, field};
use crate::repair::cure::{Helper, Porter, identifier};
use crate::repair::{Basis, Case, Cure, Saved};

/// The state as the probe names it, if it sees it; the class; its setter; how to read the value; the value's type.
type Setting = (&'static str, &'static str, &'static str, &'static str, &'static str);

const SETTINGS: [Setting; 11] = [
    ("default:locale", "java.util.Locale", "setDefault", "getDefault()", "java.util.Locale"),
    ("default:timezone", "java.util.TimeZone", "setDefault", "getDefault()", "java.util.TimeZone"),
    ("stream:out", "java.lang.System", "setOut", "out", "java.io.PrintStream"),
    ("stream:err", "java.lang.System", "setErr", "err", "java.io.PrintStream"),
    ("stream:in", "java.lang.System", "setIn", "in", "java.io.InputStream"),
    ("", "java.lang.System", "setSecurityManager", "getSecurityManager()", "java.lang.SecurityManager"),
    ("", "java.net.ProxySelector", "setDefault", "getDefault()", "java.net.ProxySelector"),
    ("", "java.net.CookieHandler", "setDefault", "getDefault()", "java.net.CookieHandler"),
    ("", "java.net.ResponseCache", "setDefault", "getDefault()", "java.net.ResponseCache"),
    (
        "thread:contextClassLoader",
        "java.lang.Thread",
        "setContextClassLoader",
        "getContextClassLoader()",
        "java.lang.ClassLoader",
    ),
    (
        "",
        "java.lang.Thread",
        "setDefaultUncaughtExceptionHandler",
        "getDefaultUncaughtExceptionHandler()",
        "java.lang.Thread$UncaughtExceptionHandler",
    ),
];

/// For state by the probe's name for it, such as `default:locale` or `property:mode`.
pub fn restore_jdk(case: &Case, state: &str) -> Option<Cure> {
    of_state(case, state).map(|cure| cure.based_on(Basis::Exact))
}

fn of_state(case: &Case, state: &str) -> Option<Cure> {
    if state == "thread:interrupted" {
        return Some(Cure::undoing("Clear the interrupt flag", ["Thread.interrupted();".to_owned()]));
    }
    if state == "java.net.Authenticator.theAuthenticator" {
        // Java 8 has no getter for it.
        return Some(Cure::undoing(
            "Remove the Authenticator",
            [type_ref("java.net.Authenticator") + ".setDefault(null);"],
        ));
    }
    match state.strip_prefix("property:") {
        Some(name) => Some(property(case, name)),
        None => SETTINGS.iter().find(|setting| setting.0 == state).map(restore),
    }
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
    let flag = calls("java.lang.Thread", "interrupt").then(|| restore_jdk(case, "thread:interrupted")).flatten();
    settings
        .chain(properties.map(|name| property(case, name)))
        .chain(flag)
        .map(|cure| (Rung::SetUp, cure.based_on(Basis::Exact)))
        .collect()
}

fn restore(&(state, class, setter, getter, type_name): &Setting) -> Cure {
    let receiver = type_ref(class) + if setter == "setContextClassLoader" { ".currentThread()" } else { "" };
    let noun = if setter == "setDefault" { class.rsplit('.').next().unwrap_or_default() } else { &setter[3..] };
    let name = identifier("original", noun);
    let is_named = state.starts_with("stream:") || state.starts_with("default:");
    let what = if is_named { field::label(state) } else { format!("the {noun}") };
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
    let detail = case.cause.state_details.iter().find(|detail| detail.name.strip_prefix("property:") == Some(property));
    let calls = |donor: &Donor, name| donor.calls().any(|call| donor.callee(call) == Some(name));
    let only_clears =
        |donor: &Donor| donor.hook.is_some() && calls(donor, "clearProperty") && !calls(donor, "setProperty");
    detail.is_some_and(|detail| detail.before.as_deref() == Some("unset"))
        && Donor::around(case, &case.culprits()).iter().any(only_clears)
}

/// How the culprit spells the property's name when it sets it: the compiler has put a constant's text in its place.
fn key(case: &Case, property: &str) -> Option<(String, Vec<Helper>)> {
    Donor::around(case, &case.culprits()).iter().find_map(|donor| {
        let mut calls =
            donor.calls().filter(|call| matches!(donor.callee(*call), Some("setProperty" | "clearProperty")));
        let call = calls.find(|call| {
            let mut texts =
                donor.ops(*call).filter_map(|op| if let Action::Text(text) = &op.action { Some(text) } else { None });
            texts.next().is_some_and(|text| text == property)
        })?;
        let key = *children(call.child_by_field_name("arguments")?).first()?;
        let is_local = donor.uses_a_local(key);
        let mut porter = Porter::new(case);
        (!is_local).then(|| (porter.port(&donor.source, &key.byte_range()), porter.helpers))
    })
}
