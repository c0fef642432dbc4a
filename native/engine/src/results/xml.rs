//! Parses the XML reports of Surefire, Failsafe and Gradle.

use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, ensure};
use chrono::{DateTime, NaiveDateTime};
use once_cell::sync::Lazy;
use regex::Regex;
use roxmltree::{Document, Node};

use super::log::without_colours;
use super::names::without_suffix;
use super::{Case, ClassReport, ReportedFailure, Status};
use crate::secrets::Masker;

const MESSAGE_CHARS: usize = 300;

/// What tests print and XML forbids, raw or as a character reference.
static FORBIDDEN: Lazy<Regex> = Lazy::new(|| {
    let raw = r"[\x00-\x08\x0B\x0C\x0E-\x1F\u{FFFE}\u{FFFF}]";
    let decimal = r"&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45]);";
    let hexadecimal = r"&#x0*(?i-u:[0-8bcef]|1[0-9a-f]|fff[ef]|d[89a-f][0-9a-f]{2});";
    Regex::new(&[raw, decimal, hexadecimal].join("|")).expect("a valid pattern")
});

/// Surefire's way to write a control character, with the rest of a colour code.
static ESCAPED_CONTROL: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"&(?:amp)?#[0-9]{1,2};(?:\[[0-9;]*m)?").expect("a valid pattern"));

static GROUPED_THOUSANDS: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"^[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?$").expect("a valid pattern"));

/// The report's properties tell `masker` what was secret in that build.
pub fn parse(text: &str, masker: &Masker) -> Result<ClassReport> {
    let text = text.trim();
    ensure!(!text.is_empty(), "it is empty");
    let colourless = without_colours(text);
    let text = FORBIDDEN.replace_all(&colourless, "");
    let document = Document::parse(&text).map_err(|error| match error {
        roxmltree::Error::DtdDetected => anyhow!("it has a DTD, and entities are never expanded"),
        // The parser's own words may quote the file, which may hold secrets.
        _ => anyhow!("it is cut short or is not XML"),
    })?;
    let root = document.root_element();
    let suite = named(root, "testsuite").next().ok_or_else(|| anyhow!("it is not a test report"))?;
    let properties = named(root, "property").filter_map(|it| it.attribute("name").zip(it.attribute("value")));
    properties.for_each(|(name, value)| masker.learn_reported(name, value));
    let command = named(root, "property").find(|property| property.attribute("name") == Some("sun.java.command"));
    let (name, suffix) = without_suffix(suite.attribute("name").unwrap_or_default());
    Ok(ClassReport {
        name: masker.reported_name(name),
        digest: digest(&text[root.range()]),
        started: suite.attribute("timestamp").and_then(timestamp),
        duration: duration(suite),
        jvm: command.and_then(|property| property.attribute("value")).map(digest),
        cases: named(root, "testcase").map(|element| case(element, suffix, masker)).collect(),
        ..ClassReport::default()
    })
}

fn named<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants().filter(move |element| element.tag_name().name() == name)
}

fn digest(text: &str) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    text.split('\r').for_each(|part| _ = hasher.update(part.as_bytes()));
    hasher.finalize().into()
}

fn case(element: Node, suffix: &str, masker: &Masker) -> Case {
    let class = element.attribute("classname").or_else(|| element.parent()?.attribute("name")).unwrap_or_default();
    let class = class.strip_suffix(suffix).unwrap_or(class);
    let mut case = Case {
        class: masker.reported_name(class.trim()),
        name: masker.reported_name(element.attribute("name").unwrap_or_default().trim()),
        duration: duration(element),
        ..Case::default()
    };
    for child in element.children() {
        let status = match child.tag_name().name() {
            "failure" | "error" | "rerunFailure" | "rerunError" => Status::Failed,
            "flakyFailure" | "flakyError" => Status::PassedOnRerun,
            "skipped" if case.failures.is_empty() => {
                case.status = Status::Skipped;
                continue;
            }
            _ => continue,
        };
        case.status = case.status.max(status);
        case.failures.push(failure(child, &case.class, masker));
    }
    case
}

fn failure(element: Node, class: &str, masker: &Masker) -> ReportedFailure {
    let holder = element.children().find(|child| child.has_tag_name("stackTrace")).unwrap_or(element);
    let trace = holder.text().unwrap_or_default().trim_start();
    // Surefire cuts the type from the trace at the first colon, and takes the message too where there is none.
    let exception = element.attribute("type").unwrap_or(trace).split([':', '\n', ' ']).next().unwrap_or_default();
    let message = element.attribute("message").unwrap_or_default();
    let message = message.strip_prefix(exception).map_or(message, |rest| rest.trim_start_matches(':'));
    let first_line =
        masker.message(&ESCAPED_CONTROL.replace_all(message.trim().lines().next().unwrap_or_default(), ""));
    let frames = trace.lines().filter_map(|line| line.trim().strip_prefix("at ")?.split('(').next()?.rsplit_once('.'));
    let mut own = frames.filter(|(owner, _)| owner.rsplit('/').next() == Some(class));
    ReportedFailure {
        exception: exception.to_owned(),
        message: first_line.trim().chars().take(MESSAGE_CHARS).collect(),
        method: own.next_back().map(|(_, method)| method.to_owned()),
        places: super::stack_trace::places(trace),
    }
}

/// Surefire 2 groups thousands, and its oldest versions follow the default locale.
fn duration(element: Node) -> Duration {
    let text = element.attribute("time").unwrap_or_default().trim();
    let plain = if GROUPED_THOUSANDS.is_match(text) {
        text.replace(',', "")
    } else if text.contains(',') {
        text.replace(['.', ' ', '\u{A0}', '\u{202F}'], "").replace(',', ".")
    } else {
        text.to_owned()
    };
    let seconds = plain.parse().ok().filter(|seconds| *seconds < f64::from(u32::MAX));
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default()
}

/// Gradle leaves out the zone, which is UTC, before 8.13.
fn timestamp(text: &str) -> Option<SystemTime> {
    let zoned = DateTime::parse_from_rfc3339(text).map(|time| time.to_utc());
    let time = zoned.or_else(|_| text.parse::<NaiveDateTime>().map(|time| time.and_utc())).ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(time.timestamp_millis().try_into().ok()?))
}

#[cfg(test)]
mod tests;
