//! Reads the order of test classes from a build's console log.

use std::borrow::Cow;

use itertools::Itertools;
use once_cell::sync::Lazy;
use regex::Regex;

static COLOUR: Lazy<Regex> = Lazy::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("a valid pattern"));

/// CI systems put timestamps and job names in front, so no pattern is tied to the start of a line.
static SUREFIRE_START: Lazy<Regex> = Lazy::new(|| Regex::new(r"(?:^|[\s\]])Running (\S.*)$").expect("a valid pattern"));
static SUREFIRE_END: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"Tests run: .*Time elapsed: .*?(?: --? in (\S.*))?$").expect("a valid pattern"));
static GRADLE_EVENT: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(\S+) > .* (?:STARTED|PASSED|SKIPPED)$").expect("a valid pattern"));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    /// Each class once, as the log names it, in the order in which they started.
    pub classes: Vec<String>,
    /// Classes ran at the same time, so their order says little.
    pub interleaved: bool,
}

impl Log {
    /// `top_level` gives the outermost test class that a name stands for. It keeps out other modules' tests, and
    /// whatever the tests themselves print.
    pub fn parse(text: &str, top_level: impl Fn(&str) -> Option<String>) -> Self {
        let mut log = Self::default();
        let mut open: Vec<String> = Vec::new();
        for line in text.split(['\n', '\r']) {
            let line = without_colours(line);
            let line = line.trim_end();
            if let Some(class) = SUREFIRE_START.captures(line).and_then(|found| top_level(&found[1])) {
                log.interleaved |= open.iter().any(|other| *other != class);
                open.push(class.clone());
                log.classes.push(class);
            } else if let Some(found) = SUREFIRE_END.captures(line) {
                match found.get(1).map(|name| top_level(name.as_str())) {
                    Some(class) => open.retain(|other| Some(other) != class.as_ref()),
                    None => _ = open.pop(),
                }
            } else if let Some(class) = GRADLE_EVENT.captures(line).and_then(|found| top_level(&found[1])) {
                log.classes.push(class);
            }
        }
        log.classes = log.classes.into_iter().unique().collect();
        log
    }
}

pub(super) fn without_colours(text: &str) -> Cow<'_, str> {
    COLOUR.replace_all(text, "")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Log {
        Log::parse(text, |name| name.starts_with("a.").then(|| name.split('$').next().unwrap().to_owned()))
    }

    fn end(suffix: &str) -> String {
        format!("Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE!{suffix}")
    }

    #[test]
    fn nested_classes_reruns_and_chatter_are_not_parallel() {
        let (inner, outer, other) = (end(" -- in a.B$In"), end(" -- in a.B"), end(" - in a.A"));
        let text =
            format!("Running a.B\nRunning a.B$In\nRunning late\n{inner}\n{outer}\nRunning a.A\n{other}\nRunning a.B");
        assert_eq!(parse(&text), Log { classes: vec!["a.B".into(), "a.A".into()], interleaved: false });
    }

    #[test]
    fn overlapping_classes_are_noticed() {
        assert!(parse(&format!("Running a.B\nRunning a.A\n{}", end(" -- in a.B"))).interleaved);
    }

    #[test]
    fn gradle_events_give_the_order_but_its_failures_alone_do_not() {
        let text = "a.B > m() STARTED\n\na.B > m() PASSED\na.A > In > two words PASSED";
        assert_eq!(parse(text).classes, ["a.B", "a.A"]);
        assert!(parse("a.B > m() FAILED").classes.is_empty());
    }

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn decoration_makes_no_difference(
            classes in Just(vec!["a.A", "a.B", "a.C", "a.D"]).prop_shuffle(),
            prefix in prop::sample::select(vec![
                "", "[INFO] ", "2026-03-01T10:00:00.1234567Z [INFO] ", "[10:00:00] [\x1b[1;34mINFO\x1b[m] ", "test\tRun\t",
            ]),
            bold in prop::sample::select(vec!["", "\x1b[1m"]),
            closing in prop::sample::select(vec!["", " - in ", " -- in "]),
            newline in prop::sample::select(vec!["\n", "\r\n", " \x1b[m\n"]),
            noise in "[^\n\r]{0,40}",
        ) {
            let text = classes.iter().flat_map(|class| {
                let closing = if closing.is_empty() { String::new() } else { format!("{closing}{bold}{class}") };
                [format!("Running {bold}{class}"), noise.clone(), end(&closing)]
            });
            let log = parse(&text.map(|line| format!("{prefix}{line}{newline}")).collect::<String>());
            prop_assert_eq!(log.classes, classes);
            prop_assert!(!log.interleaved);
        }
    }
}
