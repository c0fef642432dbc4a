//! What `explain` starts from: XML reports, a log or a stack trace, iDFlakies' findings, or a plain list of tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flaky_core::run::Test;
use flaky_core::suite::{Order, Suite, UnitId, up_to_the_last};
use itertools::Itertools;
use serde::Deserialize;
use walkdir::WalkDir;

use super::named;
use crate::build;
use crate::request::Execution;
use crate::results::{
    ClassReport, Declared, Names, OrderSource, ReportedFailure, Reports, Sequence, StackTrace, read_text,
};
use crate::session::Session;

const IDFLAKIES_FILE: &str = "flaky-lists.json";

pub enum Input {
    /// The reports of each folder are one run of the tests.
    Builds {
        folders: Vec<(PathBuf, Vec<ClassReport>)>,
        log: Option<String>,
        /// Those in the log.
        traces: Vec<StackTrace>,
        /// The user named the reports. Otherwise they may be of another build than the log is.
        are_given: bool,
    },
    IdFlakies(Vec<DependentTest>),
    List(Vec<String>),
}

#[derive(Deserialize)]
struct FlakyLists {
    dts: Vec<DependentTest>,
}

#[derive(Deserialize)]
pub struct DependentTest {
    name: String,
    intended: TestRun,
    revealed: TestRun,
}

#[derive(Deserialize)]
struct TestRun {
    /// The tests that ran earlier.
    order: Vec<String>,
    result: String,
}

/// An order that should make some tests fail.
pub struct Clue {
    pub order: Order,
    pub failed: Vec<Failed>,
    /// Where the order comes from, in words. Nothing if no order is known, and it holds only the tests themselves.
    pub source: Option<&'static str>,
    /// The order is a guess: it holds the tests that may have run earlier.
    pub guessed: bool,
}

pub struct Failed {
    pub test: Test,
    pub reported_as: String,
    pub failure: Option<ReportedFailure>,
}

impl Input {
    pub fn read(session: &Session) -> Result<Self> {
        let root = &session.request.module.root_dir;
        let given = session.options.reports.as_ref().map(|path| root.join(path));
        if let Some(file) = given.as_deref().and_then(list_file) {
            let text = read_text(&file).with_context(|| format!("Cannot read {}", file.display()))?;
            return Self::parse_list(&text).with_context(|| format!("Cannot use {}", file.display()));
        }
        let own = session.request.executions.iter().map(|execution| execution.reports_dir.clone());
        let places = given.clone().map_or_else(|| own.unique().collect(), |folder| vec![folder]);
        let mut classes = Vec::new();
        let declared = Declared::by(&session.request.executions);
        for reports in places.iter().map(|place| Reports::read(place, &session.masker, &declared)) {
            reports.warnings.into_iter().for_each(|warning| session.console.warn(warning));
            classes.extend(reports.classes);
        }
        let log = session.options.log.as_ref().map(|path| root.join(path));
        let log =
            log.map(|path| read_text(&path).with_context(|| format!("Cannot read flaky.log, {}", path.display())));
        let log = log.transpose()?;
        let traces = log.as_deref().map(StackTrace::all_in).unwrap_or_default();
        let needs_none = session.options.tests.is_some() || !traces.is_empty() || !session.request.modules.is_empty();
        ensure!(
            !classes.is_empty() || given.is_none() && needs_none,
            "No TEST-*.xml under {} could be read{}. Name the test in flaky.tests, put its stack trace in a file for \
             flaky.log, or set flaky.reports to the folder with the failed build's reports.",
            places.iter().map(|place| session.shown(place)).join(" or "),
            if log.is_some() && traces.is_empty() { ", and flaky.log holds no stack trace" } else { "" }
        );
        let folders = classes.into_iter().into_group_map_by(|class| class.path.with_file_name(""));
        let folders = folders.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect();
        Ok(Self::Builds { folders, log, traces, are_given: given.is_some() })
    }

    pub fn traces(&self) -> &[StackTrace] {
        if let Self::Builds { traces, .. } = self { traces } else { &[] }
    }

    /// The clues about the tests to explain. The last holds those for which no order is known, if there are any.
    pub fn wanted_clues(&self, tests: Option<&str>, execution: &Execution, suite: &Suite) -> Result<Vec<Clue>> {
        let wanted = build::named_units(tests, suite)?;
        let is_wanted = |unit: &UnitId| wanted.as_ref().is_none_or(|wanted| wanted.contains(unit));
        let mut traced = self.traced(execution, suite)?;
        let mut clues = self.clues(execution, suite);
        let failed = |clues: &[Clue]| -> BTreeSet<UnitId> {
            clues.iter().flat_map(|clue| &clue.failed).map(|failed| failed.test.unit).collect()
        };
        if let Self::Builds { are_given: false, log: Some(log), traces, .. } = self
            // In a reactor, a pasted trace may be of another module.
            && (!traced.is_empty() || !traces.is_empty() && !log.contains("Running "))
        {
            // The trace is what the user asks about, whatever failed in their own last build.
            let reported = failed(&clues);
            if traced.iter().all(|(unit, _)| !reported.contains(unit)) && tests.is_none() {
                clues.clear();
            }
            for failed in clues.iter_mut().flat_map(|clue| &mut clue.failed).filter(|it| it.test.invocation.is_none()) {
                if let Some((_, failure)) = traced.iter().find(|(unit, _)| *unit == failed.test.unit) {
                    failed.failure = Some((*failure).clone());
                }
            }
        }
        for clue in &mut clues {
            clue.failed.retain(|failed| is_wanted(&failed.test.unit));
            let failed = clue.failed.iter().map(|failed| failed.test.unit).collect_vec();
            clue.order = suite.legal(up_to_the_last(&clue.order, &failed));
        }
        clues.retain(|clue| !clue.failed.is_empty());

        traced.retain(|(unit, _)| is_wanted(unit));
        let reported = failed(&clues);
        let mut units: BTreeSet<UnitId> = traced.iter().map(|(unit, _)| *unit).collect();
        if let Some((tests, wanted)) = tests.zip(wanted.as_ref()) {
            units.extend(named::without_a_failure(tests, suite, wanted, &(&units | &reported)));
        } else if !reported.is_empty() {
            // The reports know which tests failed, and other traces were only printed.
            units.clear();
        }
        let units = &units - &reported;
        // A trace from another thread has no frame of the test that the user names.
        let only = self.traces().iter().exactly_one().ok().filter(|trace| trace.test.is_none() && units.len() == 1);
        let on_demand = |unit: &UnitId| {
            let own = traced.iter().find(|(other, _)| other == unit).map(|(_, failure)| *failure);
            let failure = own.or(only.map(|trace| &trace.failure)).cloned();
            Failed { test: (*unit).into(), reported_as: suite.unit(*unit).id.clone(), failure }
        };
        if !units.is_empty() {
            let (order, failed) = (suite.in_build_order(units.iter().copied()), units.iter().map(on_demand).collect());
            clues.push(Clue { order, failed, source: None, guessed: false });
        }
        Ok(clues)
    }

    /// The units that the traces come from.
    fn traced(&self, execution: &Execution, suite: &Suite) -> Result<Vec<(UnitId, &ReportedFailure)>> {
        if self.traces().is_empty() {
            return Ok(Vec::new());
        }
        let (names, code) = (Names::of(execution, suite), crate::state::code(execution)?);
        let inherits = |class: &str, other: &str| {
            class == other || code.index.ancestry(class).iter().any(|ancestor| ancestor.name == other)
        };
        let distinct = self.traces().iter().unique_by(|trace| (&trace.test, &trace.frames));
        let units = distinct.flat_map(|trace| {
            named::behind(trace, suite, &names, inherits).into_iter().map(|unit| (unit, &trace.failure))
        });
        Ok(units.collect())
    }

    fn parse_list(text: &str) -> Result<Self> {
        if text.trim_start().starts_with('{') {
            let lists: FlakyLists = serde_json::from_str(text).context("it is not iDFlakies' flaky-lists.json")?;
            return Ok(Self::IdFlakies(lists.dts));
        }
        let ids = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let ids = ids.unique().map(str::to_owned).collect_vec();
        ensure!(!ids.is_empty(), "it names no test. Put one id, such as shop.CartTest#total, on each line.");
        Ok(Self::List(ids))
    }

    /// The tests to explain, as the input names them.
    pub fn failed_names(&self) -> Vec<String> {
        match self {
            Self::Builds { folders, .. } => {
                let cases = folders.iter().flat_map(|(_, classes)| classes).flat_map(|class| &class.cases);
                cases.filter(|case| !case.failures.is_empty()).map(|case| case.id()).unique().collect()
            }
            Self::IdFlakies(tests) => tests.iter().map(|test| test.name.clone()).collect(),
            Self::List(ids) => ids.clone(),
        }
    }

    /// What the input says about the tests of one execution.
    fn clues(&self, execution: &Execution, suite: &Suite) -> Vec<Clue> {
        let names = Names::of(execution, suite);
        let named = |id: &String| Some(Failed { test: names.find(id)?, reported_as: id.clone(), failure: None });
        let clues = match self {
            Self::Builds { folders, log, .. } => {
                let sequences = folders.iter().map(|(_, classes)| Sequence::rebuild(classes, log.as_deref(), &names));
                sequences.flat_map(|sequence| from_sequence(&sequence, suite)).collect()
            }
            Self::IdFlakies(tests) => {
                let clue = |dependent: &DependentTest| {
                    let failed = named(&dependent.name)?;
                    let run =
                        if dependent.revealed.result == "PASS" { &dependent.intended } else { &dependent.revealed };
                    let earlier = run.order.iter().filter_map(|id| Some(names.find(id)?.unit));
                    let order =
                        earlier.take_while(|unit| *unit != failed.test.unit).chain([failed.test.unit]).collect();
                    Some(Clue { order, failed: vec![failed], source: Some("iDFlakies' findings"), guessed: false })
                };
                tests.iter().filter_map(clue).collect()
            }
            Self::List(ids) => {
                let failed = ids.iter().filter_map(named).collect_vec();
                let order = failed.iter().map(|failed| failed.test.unit).collect();
                vec![Clue { order, failed, source: Some("the list"), guessed: true }]
            }
        };
        fold_prefixes(clues)
    }
}

/// The file to read as a list, if `path` is no XML report and holds none.
fn list_file(path: &Path) -> Option<PathBuf> {
    if path.is_file() {
        return path.extension().is_none_or(|extension| extension != "xml").then(|| path.to_owned());
    }
    let mut files = WalkDir::new(path).sort_by_file_name().into_iter().flatten();
    let lists = files.find(|file| file.file_name() == IDFLAKIES_FILE)?;
    Reports::paths(path).next().is_none().then(|| lists.into_path())
}

/// Where the order is hidden, each class that failed gets all that may have run before it.
fn from_sequence(sequence: &Sequence, suite: &Suite) -> Vec<Clue> {
    let source = match sequence.source {
        OrderSource::Log => "the log",
        OrderSource::Timestamps => "the reports' timestamps",
        OrderSource::FileTimes => "the times of the report files",
    };
    let clue = |(test, case): &(Test, crate::results::Case)| Clue {
        order: sequence.leading_to(test.unit, suite.members(suite.class_of(test.unit))),
        failed: vec![Failed { test: test.clone(), reported_as: case.id(), failure: case.failures.first().cloned() }],
        source: Some(source),
        guessed: sequence.hidden,
    };
    sequence.failed.iter().map(clue).collect()
}

/// One run of an order also serves every order that it begins with.
fn fold_prefixes(clues: Vec<Clue>) -> Vec<Clue> {
    let mut folded: Vec<Clue> = Vec::new();
    for clue in clues.into_iter().filter(|clue| !clue.failed.is_empty()).sorted_by_key(|clue| clue.order.len()).rev() {
        match folded.iter_mut().find(|longer| longer.order.starts_with(&clue.order)) {
            Some(longer) => _ = longer.failed.splice(0..0, clue.failed),
            None => folded.push(clue),
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::fixtures::{report, suite};

    const IDS: [&str; 3] = ["a.A#one", "a.A#two", "a.B#one"];

    /// Each clue as the numbers of its order and of its failed tests.
    fn clues(input: &Input) -> Vec<(Vec<u32>, Vec<u32>)> {
        let numbers = |clue: Clue| {
            (
                clue.order.iter().map(|unit| unit.0).collect(),
                clue.failed.iter().map(|failed| failed.test.unit.0).collect(),
            )
        };
        input.clues(&Execution::default(), &suite(&IDS)).into_iter().map(numbers).collect()
    }

    #[test]
    fn one_order_serves_all_the_failures_of_a_build() {
        let folders = vec![(PathBuf::new(), vec![report("a.A", &["two!", "one?"]), report("a.B", &["one"])])];
        let log = Some("Running a.B\nTests run: 1, Time elapsed: 0\nRunning a.A".to_owned());
        assert_eq!(
            clues(&Input::Builds { folders, log, traces: Vec::new(), are_given: true }),
            [(vec![2, 1, 0], vec![1, 0])]
        );
    }

    #[test]
    fn the_failing_side_of_an_idflakies_entry_gives_the_order() {
        let entry = |name: &str, intended: &str, revealed: &str| {
            format!(
                r#"{{"name": "{name}", "type": "OD", "intended": {{"order": [], "result": "{intended}", "testRunId": "1"}},
                    "revealed": {{"order": ["a.B.one", "a.Gone.one"], "result": "{revealed}", "testRunId": "2"}}}}"#
            )
        };
        let text =
            format!(r#"{{"dts": [{}, {}]}}"#, entry("a.A.one", "PASS", "ERROR"), entry("a.A#two()", "FAILURE", "PASS"));
        assert_eq!(clues(&Input::parse_list(&text).unwrap()), [(vec![2, 0], vec![0]), (vec![1], vec![1])]);
        assert!(Input::parse_list("{}").err().unwrap().to_string().contains("not iDFlakies'"));
    }

    #[test]
    fn a_plain_list_may_be_untidy() {
        let input = Input::parse_list("# flaky\r\n  a.B.one \r\n\r\na.A#two\ra.B.one").unwrap();
        assert_eq!(clues(&input), [(vec![2, 1], vec![2, 1])]);
        assert!(Input::parse_list("\n").is_err());
    }
}
