//! How well-known libraries, and the JDK's registries, are put back through their public API.

use flaky_core::state::{Registry, State};
use flaky_java::source::{member_ref, string_literal, type_ref};
use itertools::Itertools;

use super::writing::Line;
use super::{Approach, Ranked, loggers};
use crate::repair::cure::identifier;
use crate::repair::{Basis, Case, Cure, Saved};
use crate::report::text::in_words;

/// The start of the field's name, and the class and method that reset it.
const RESETS: [(&str, &str, &str); 10] = [
    (
        "org.springframework.security.core.context.",
        "org.springframework.security.core.context.SecurityContextHolder",
        "clearContext",
    ),
    (
        "org.springframework.web.context.request.",
        "org.springframework.web.context.request.RequestContextHolder",
        "resetRequestAttributes",
    ),
    ("org.springframework.context.i18n.", "org.springframework.context.i18n.LocaleContextHolder", "resetLocaleContext"),
    ("org.slf4j.", "org.slf4j.MDC", "clear"),
    ("org.apache.logging.log4j.", "org.apache.logging.log4j.ThreadContext", "clearAll"),
    ("io.reactivex.rxjava3.plugins.", "io.reactivex.rxjava3.plugins.RxJavaPlugins", "reset"),
    ("io.reactivex.plugins.", "io.reactivex.plugins.RxJavaPlugins", "reset"),
    ("rx.plugins.", "rx.plugins.RxJavaHooks", "reset"),
    ("reactor.core.scheduler.Schedulers.", "reactor.core.scheduler.Schedulers", "resetFactory"),
    ("org.awaitility.", "org.awaitility.Awaitility", "reset"),
];
const HOOKS: &str = "reactor.core.publisher.Hooks";

/// What these cures call, as `class#method`. Either half may be only the start of a name.
pub const CALLS: &str = "java.util.logging.Logger# ch.qos.logback.classic.Logger# org.slf4j.LoggerFactory#getLogger \
    org.slf4j.MDC#clear org.apache.logging.log4j.LogManager#get org.apache.logging.log4j.Logger#getLevel \
    org.apache.logging.log4j.ThreadContext#clear org.apache.logging.log4j.core.config.Configurator# \
    java.security.Security# java.security.Provider#getName javax.net.ssl.SSLContext# java.sql.DriverManager#getDrivers \
    java.sql.DriverManager#deregisterDriver java.sql.DriverManager#registerDriver javax.management.# \
    java.lang.management.ManagementFactory#getPlatformMBeanServer org.springframework.#clear org.springframework.#reset \
    org.springframework.cache.CacheManager#getCache io.reactivex.#reset rx.#reset reactor.core.#reset org.awaitility.#reset";

pub fn cures(case: &Case, state: &State) -> Vec<Ranked> {
    let what = in_words(state);
    let cures = match state {
        State::Entry(Registry::Logger, name) => loggers::cures(case, name, &what),
        State::Entry(Registry::MBean, name) => vec![mbean(name, &what)],
        State::Entry(Registry::Security, _) => vec![providers()],
        State::Field(field) => of_a_field(case, &format!("{}.{}", field.class, field.name), &what),
        _ => Vec::new(),
    };
    cures.into_iter().map(|cure| (Approach::OwnCleanup, cure.based_on(Basis::Exact))).collect()
}

pub fn saving(type_name: String, name: &str, value: String) -> Vec<Saved> {
    vec![Saved { type_name, name: name.into(), value }]
}

fn of_a_field(case: &Case, field: &str, what: &str) -> Vec<Cure> {
    let reset = |class: &str, method: &str| {
        let exists = case.code.index.class(class)?.method(method, "()V").is_some();
        exists.then(|| Cure::undoing(format!("Reset {what}"), [member_ref(class, method) + "();"]))
    };
    let listed = RESETS
        .iter()
        .filter(|(start, ..)| field.starts_with(start))
        .filter_map(|(_, class, method)| reset(class, method));
    let mut cures = listed.collect_vec();
    if field.starts_with(HOOKS) {
        let lines = Line::all(case);
        let hooks = lines.iter().flat_map(Line::calls).filter(|call| call.class == HOOKS);
        cures.extend(hooks.filter_map(|call| reset(HOOKS, &identifier("reset", &call.name))));
    } else if field.starts_with("javax.net.ssl.SSLContext.") {
        let (class, name) = (type_ref("javax.net.ssl.SSLContext"), "originalSslContext");
        let saved = saving(class.clone(), name, format!("{class}.getDefault()"));
        cures.push(Cure {
            saved,
            is_saved_in_set_up: true,
            ..Cure::undoing(format!("Restore {what}"), [format!("{class}.setDefault({name});")])
        });
    } else if field.starts_with("java.sql.DriverManager.") {
        cures.extend(drivers(what));
    }
    cures
}

/// For a test that adds a driver, and for one that takes a driver away.
fn drivers(what: &str) -> [Cure; 2] {
    let [manager, driver, list, collections] =
        ["sql.DriverManager", "sql.Driver", "util.List", "util.Collections"].map(|it| type_ref(&format!("java.{it}")));
    let now = format!("{collections}.list({manager}.getDrivers())");
    let each = |all: &str, others: &str, call: &str| {
        let undo = format!(
            "for ({driver} driver : {all}) {{\n\tif (!{others}.contains(driver)) {{\n\t\t{manager}.{call}(driver);\n\t}}\n}}"
        );
        Cure {
            saved: saving(format!("{list}<{driver}>"), "originalDrivers", now.clone()),
            ..Cure::undoing(format!("Restore {what}"), [undo])
        }
    };
    [each(&now, "originalDrivers", "deregisterDriver"), each("originalDrivers", &now, "registerDriver")]
}

fn mbean(name: &str, what: &str) -> Cure {
    let server = format!("{}.getPlatformMBeanServer()", type_ref("java.lang.management.ManagementFactory"));
    let class = type_ref("javax.management.ObjectName");
    let undo = format!(
        "{class} name = new {class}({});\nif ({server}.isRegistered(name)) {{\n\t{server}.unregisterMBean(name);\n}}",
        string_literal(name)
    );
    Cure::undoing(format!("Unregister {what}"), [undo])
}

fn providers() -> Cure {
    let [security, provider] = ["Security", "Provider"].map(|class| type_ref(&format!("java.security.{class}")));
    let undo = [
        format!(
            "for ({provider} provider : {security}.getProviders()) {{\n\t{security}.removeProvider(provider.getName());\n}}"
        ),
        format!("for ({provider} provider : originalProviders) {{\n\t{security}.addProvider(provider);\n}}"),
    ];
    let saved = saving(format!("{provider}[]"), "originalProviders", format!("{security}.getProviders()"));
    Cure { saved, ..Cure::undoing("Restore the security providers", undo) }
}
