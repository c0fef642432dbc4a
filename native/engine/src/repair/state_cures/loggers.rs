//! Restores the level or the appenders of a logger of Log4j 2, Logback or `java.util.logging`.

use flaky_java::source::{string_literal, type_ref};

use super::libraries::saving;
use super::writing::Line;
use crate::repair::{Case, Cure};

const LOGBACK: &str = "ch.qos.logback.classic";
const LOG4J: &str = "org.apache.logging.log4j";
const OF_THE_JDK: &str = "java.util.logging";

/// For the library that the culprit calls, or else for each that the project has.
pub fn cures(case: &Case, name: &str, what: &str) -> Vec<Cure> {
    let lines = Line::all(case);
    let calls = || lines.iter().flat_map(Line::calls);
    let is_called = |package: &&str| calls().any(|call| call.class.starts_with(*package));
    let mut libraries = vec![LOG4J, LOGBACK, OF_THE_JDK];
    match libraries.iter().any(is_called) {
        true => libraries.retain(is_called),
        false => libraries.retain(|it| *it == OF_THE_JDK || case.code.index.class(&format!("{it}.Level")).is_some()),
    }
    let is_about_appenders = calls().any(|call| call.name.contains("Appender") || call.name.contains("Handler"));
    let each = libraries.into_iter().flat_map(|library| {
        let (level, appenders) = of_a_logger(library, name, what);
        let both = level.clone().and(&appenders);
        if is_about_appenders { [appenders, both] } else { [level, both] }
    });
    each.collect()
}

/// The cure for its level, and that for its appenders.
fn of_a_logger(library: &str, name: &str, what: &str) -> (Cure, Cure) {
    let (is_root, class) = (name == "ROOT", |simple: &str| type_ref(&format!("{library}.{simple}")));
    let quoted = string_literal(if is_root && library == OF_THE_JDK { "" } else { name });
    let logger = match library {
        LOG4J if is_root => format!("{}.getRootLogger()", class("LogManager")),
        LOG4J => format!("{}.getLogger({quoted})", class("LogManager")),
        LOGBACK => format!("(({}) {}.getLogger({quoted}))", class("Logger"), type_ref("org.slf4j.LoggerFactory")),
        _ => format!("{}.getLogger({quoted})", class("Logger")),
    };
    let configurator = class("core.config.Configurator");
    let set = match library {
        LOG4J if is_root => format!("{configurator}.setRootLevel(originalLevel);"),
        LOG4J => format!("{configurator}.setLevel({quoted}, originalLevel);"),
        _ => format!("{logger}.setLevel(originalLevel);"),
    };
    let saved = saving(class("Level"), "originalLevel", format!("{logger}.getLevel()"));
    let level = Cure { saved, ..Cure::undoing(format!("Restore the level of {what}"), [set]) };

    let summary = format!("Restore the appenders of {what}");
    let appenders = match library {
        LOG4J => Cure::undoing("Reload Log4j's settings", [format!("{configurator}.reconfigure();")]),
        LOGBACK => {
            let appender = format!("{}<{}>", type_ref("ch.qos.logback.core.Appender"), class("spi.ILoggingEvent"));
            let (list, fresh) = (
                format!("{}<{appender}>", type_ref("java.util.List")),
                format!("new {}<>()", type_ref("java.util.ArrayList")),
            );
            let undo = [
                format!("{} logger = {};", class("Logger"), &logger[1..logger.len() - 1]),
                "logger.iteratorForAppenders().forEachRemaining(logger::detachAppender);".into(),
                "originalAppenders.forEach(logger::addAppender);".into(),
            ];
            let prepare = vec![format!("{logger}.iteratorForAppenders().forEachRemaining(originalAppenders::add);")];
            Cure { saved: saving(list, "originalAppenders", fresh), prepare, ..Cure::undoing(summary, undo) }
        }
        _ => {
            let each = |all: &str, call: &str| {
                format!("for ({} handler : {all}) {{\n\t{logger}.{call}(handler);\n}}", class("Handler"))
            };
            let undo =
                [each(&format!("{logger}.getHandlers()"), "removeHandler"), each("originalHandlers", "addHandler")];
            let saved =
                saving(format!("{}[]", class("Handler")), "originalHandlers", format!("{logger}.getHandlers()"));
            Cure { saved, ..Cure::undoing(format!("Restore the handlers of {what}"), undo) }
        }
    };
    (level, appenders)
}
