//! Finds the stack traces in a log, or in whatever a person has copied from one.

use itertools::Itertools;
use once_cell::sync::Lazy;
use regex::Regex;

use super::ReportedFailure;
use super::log::without_colours;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

// CI systems put timestamps and job names in front, so no pattern is tied to the start of a line.
static FRAME: Lazy<Regex> =
    Lazy::new(|| pattern(r"(?:^|[\s\]])at\s+(?:[^\s(]*/)?([\w$.]+)\.([^.(]+)\(([^()]+\.\w+:[0-9]+)?[^()]*\)"));
/// Gradle gives a place and no frames.
static THROWN: Lazy<Regex> = Lazy::new(|| pattern(r"\b((?:[a-z_]\w*\.)+[A-Z][\w$]*)(?::|\s*$| at (\S+\.\w+:[0-9]+))"));
static USUAL_NAME: Lazy<Regex> = Lazy::new(|| pattern(r"Exception|Error|Failure|Throwable|\.exceptions?\."));
/// The lines that announce a failed test: Surefire 2's, Surefire 3's and Gradle's.
static HEADINGS: Lazy<[Regex; 3]> = Lazy::new(|| {
    [
        r"(?<method>[^\s(]+)\((?<class>(?:[\w$]+\.)*[A-Z][\w$]*)\) +Time elapsed:.*<<< (?:FAILURE|ERROR)!",
        r"(?<class>[\w$.]+)\.(?<method>[^.\s(]+(?:\(.*\))?\S*) +(?:-- )?Time elapsed:.*<<< (?:FAILURE|ERROR)!",
        r"(?<class>\S+) > (?<method>.*) FAILED$",
    ]
    .map(pattern)
});
/// Surefire's closing list, as in `CartTest.total:31 expected: <1>`.
static LISTED: Lazy<Regex> = Lazy::new(|| pattern(r"(?:^|\s)([A-Z][\w$]*)\.([\w$]+):([0-9]+)(->)?"));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StackTrace {
    /// The test that a heading names, as `Class#method`.
    pub test: Option<String>,
    /// Classes and methods, the innermost first, and then those of each cause.
    pub frames: Vec<(String, String)>,
    pub failure: ReportedFailure,
}

impl StackTrace {
    /// Where the log says which tests failed, the other traces are only what tests printed, and are left out.
    pub fn all_in(text: &str) -> Vec<Self> {
        let mut traces: Vec<Self> = Vec::new();
        let mut listed = Vec::new();
        // What the lines since the last frame or heading have shown.
        let (mut thrown, mut goes_on): (Option<String>, bool) = (None, false);
        for line in text.split(['\n', '\r']).map(without_colours) {
            let line = line.trim_end();
            let awaits_its_trace = traces.last().is_some_and(|trace| trace.failure == ReportedFailure::default());
            if let Some(test) = heading(line) {
                traces.push(Self { test: Some(test), ..Self::default() });
                (thrown, goes_on) = (None, false);
                continue;
            }
            let frame = FRAME.captures(line);
            let header = THROWN.captures(line).filter(|_| frame.is_none());
            if let Some(found) = &header {
                goes_on |= line.contains("Caused by: ") || line.contains("Suppressed: ");
                // A message may name other exceptions, and a logger's name looks like one.
                if thrown.as_ref().is_none_or(|earlier| !USUAL_NAME.is_match(earlier)) {
                    thrown = Some(found[1].to_owned());
                }
            }
            let place = frame.as_ref().and_then(|it| it.get(3)).or_else(|| header.as_ref()?.get(2));
            if frame.is_none() && place.is_none() {
                listed.extend(LISTED.captures(line).filter(|it| &it[2] != "java").map(|it| Self::listed(&it)));
                continue;
            }
            if traces.is_empty() || thrown.is_some() && !goes_on && !awaits_its_trace {
                traces.push(Self::default());
            }
            let trace = traces.last_mut().expect("one was just added");
            if let Some(exception) = thrown.take().filter(|_| trace.failure.exception.is_empty()) {
                trace.failure.exception = exception;
            }
            goes_on = false;
            trace.frames.extend(frame.as_ref().map(|found| (found[1].to_owned(), found[2].to_owned())));
            trace.failure.places.extend(place.map(|place| place.as_str().to_owned()));
        }
        if traces.iter().any(|trace| trace.test.is_some()) || text.contains("BUILD SUCCESS") {
            traces.retain(|trace| trace.test.is_some());
        }
        if traces.is_empty() && !text.contains("BUILD SUCCESS") { listed } else { traces }
    }

    /// After an arrow, the innermost line is another one.
    fn listed(found: &regex::Captures) -> Self {
        let places = found.get(4).is_none().then(|| format!("{}.java:{}", &found[1], &found[3]));
        Self {
            test: Some(format!("{}#{}", &found[1], &found[2])),
            frames: Vec::new(),
            failure: ReportedFailure { places: places.into_iter().collect(), ..ReportedFailure::default() },
        }
    }
}

fn heading(line: &str) -> Option<String> {
    let is_likely = line.ends_with("FAILED") || line.contains("<<< ") && !line.contains("Tests run: ");
    let found = HEADINGS.iter().filter(|_| is_likely).find_map(|heading| heading.captures(line))?;
    Some(format!("{}#{}", &found["class"], &found["method"]))
}

/// The innermost line of each file in one trace.
pub(super) fn places(trace: &str) -> Vec<String> {
    let places = trace.lines().filter_map(|line| Some(line.trim().strip_prefix("at ")?.rsplit_once('(')?.1));
    let places = places.filter_map(|rest| rest.split(')').next()).filter(|place| place.contains(':'));
    places.unique_by(|place| place.split(':').next()).map_into().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACE: &str = "java.util.concurrent.ExecutionException: java.lang.IllegalStateException: expected\n\
        java.io.IOException\n\
        \tat java.base/java.util.concurrent.FutureTask.get(FutureTask.java:191)\n\
        \tat app//a.CartTest.total(CartTest.java:31) ~[test-classes/:?]\n\
        \tat java.base/jdk.internal.reflect.Accessor.invoke0(Native Method)\n\
        Caused by: java.lang.IllegalStateException: expected\n\
        \tat a.Cart.lambda$add$0(Cart.java:7)\n\
        \t... 3 more\n";

    fn brief(text: &str) -> Vec<(Option<String>, String, String)> {
        let brief = |it: StackTrace| (it.test, it.failure.exception, it.failure.places.join(" "));
        StackTrace::all_in(text).into_iter().map(brief).collect()
    }

    #[test]
    fn what_is_pasted_along_with_a_trace_makes_no_difference() {
        let plain = StackTrace::all_in(TRACE);
        let places = "FutureTask.java:191 CartTest.java:31 Cart.java:7";
        assert_eq!(brief(TRACE), [(None, "java.util.concurrent.ExecutionException".into(), places.into())]);
        assert_eq!(plain[0].frames[1], ("a.CartTest".into(), "total".into()));
        assert_eq!(super::places(TRACE).join(" "), places);
        for prefix in ["", "[ERROR] ", "2026-03-01T10:00:00.1234567Z ", "[10:00:00] [\x1b[1;31mERROR\x1b[m]", "> "] {
            let lines = ["Running a.CartTest"].into_iter().chain(TRACE.lines());
            let text = lines.map(|line| format!("{prefix}{}\x1b[m\r\n", line.replace('\t', " "))).join("");
            assert_eq!(StackTrace::all_in(&text), plain, "{prefix}");
        }
    }

    #[test]
    fn a_log_gives_the_traces_of_its_failed_tests_and_not_those_that_were_printed() {
        for heading in [
            "[ERROR] a.CartTest.total -- Time elapsed: 0.1 s <<< ERROR!",
            "[ERROR] a.CartTest.total  Time elapsed: 0.1 s  <<< FAILURE!",
            "total(a.CartTest)  Time elapsed: 0.1 sec  <<< ERROR!",
        ] {
            let class = "Tests run: 1, Failures: 1, Time elapsed: 0.1 s <<< FAILURE! -- in a.CartTest";
            let traces = StackTrace::all_in(&format!("{TRACE}{class}\n{heading}\n{TRACE}{TRACE}"));
            let expected = StackTrace { test: Some("a.CartTest#total".into()), ..StackTrace::all_in(TRACE).remove(0) };
            assert_eq!(traces, [expected], "{heading}");
        }
    }

    #[test]
    fn the_short_forms_of_gradle_and_surefire_are_read() {
        let gradle =
            "CartTest > total() FAILED\n    a.OddError at CartTest.java:31\n        Caused by: a.B at C.java:2";
        let places = "CartTest.java:31 C.java:2".into();
        assert_eq!(brief(gradle), [(Some("CartTest#total()".into()), "a.OddError".into(), places)]);
        let surefire = "[ERROR] Failures: \n[ERROR]   CartTest.total:31 expected: <1> but was: <2>";
        assert_eq!(brief(surefire), [(Some("CartTest#total".into()), String::new(), "CartTest.java:31".into())]);
        assert_eq!(brief("[INFO] Running a.CartTest\nsee Cart.java:3"), []);
        assert_eq!(brief(&format!("{TRACE}BUILD SUCCESS")), []);
    }
}
