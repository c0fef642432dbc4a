//! Maps the names in reports, logs and lists to the tests of a suite.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flaky_core::run::Test;
use flaky_core::suite::{Suite, UnitId};
use flaky_java::bytecode::{Annotation, Class};
use itertools::Itertools;
use once_cell::sync::Lazy;
use regex::Regex;

use super::declared::display_name;
use super::{Case, ClassReport};
use crate::request::Execution;

/// An invocation's number: Surefire puts it last, and Gradle's display names begin with it.
static INVOCATION: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"^(?:\[|repetition )([0-9]+)|\[([0-9]+)\]$").expect("a valid pattern"));

pub struct Names<'a> {
    suite: &'a Suite,
    units: HashMap<&'a str, Vec<UnitId>>,
    /// The classes that go by each simple name or display name.
    aliases: HashMap<String, Vec<&'a str>>,
    declared: HashMap<&'a str, DisplayNames>,
}

#[derive(Default)]
struct DisplayNames {
    class: Option<String>,
    /// By the method's name.
    methods: HashMap<String, String>,
}

impl DisplayNames {
    fn of(ancestry: &[Arc<Class>]) -> Self {
        let declared = |annotations: &[Annotation]| display_name(annotations).map(str::to_owned);
        let methods = ancestry.iter().rev().flat_map(|class| &class.methods);
        Self {
            class: ancestry.first().and_then(|class| declared(&class.annotations)),
            methods: methods.filter_map(|method| Some((method.name.clone(), declared(&method.annotations)?))).collect(),
        }
    }
}

impl<'a> Names<'a> {
    /// Also knows the display names that the execution's class files declare.
    pub fn of(execution: &Execution, suite: &'a Suite) -> Self {
        let code = crate::state::code(execution).ok();
        Self::new(suite, |class| {
            let ancestry = code.as_ref().map(|code| code.index.ancestry(class)).unwrap_or_default();
            DisplayNames::of(&ancestry)
        })
    }

    fn new(suite: &'a Suite, declared_by: impl Fn(&str) -> DisplayNames) -> Self {
        let units = suite.build_order().into_iter().into_group_map_by(|unit| suite.unit(*unit).class.as_str());
        let outer = units.keys().filter_map(|class| class.split('$').next());
        let classes = units.keys().copied().chain(outer).unique();
        let declared: HashMap<_, _> = classes.map(|class| (class, declared_by(class))).collect();
        let aliases = declared.iter().flat_map(|(class, names)| {
            let simple = class.rsplit('.').next().map(str::to_owned);
            simple.into_iter().chain(names.class.clone()).map(|alias| (letters(&alias), *class)).unique()
        });
        Self { suite, units, aliases: aliases.into_group_map(), declared }
    }

    /// The class that has this binary name, or that alone has this simple name or display name.
    pub fn class(&self, name: &str) -> Option<&'a str> {
        let by_alias = || self.aliases.get(&letters(name))?.iter().copied().exactly_one().ok();
        self.declared.get_key_value(without_suffix(name).0).map(|(class, _)| *class).or_else(by_alias)
    }

    /// The units of a class, with those of the classes nested in it.
    pub fn units_of(&self, class: &str) -> Vec<UnitId> {
        let Some(class) = self.class(class) else { return Vec::new() };
        let inside = |name: &str| name.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'));
        self.units.iter().filter(|(name, _)| inside(name)).flat_map(|(_, units)| units).copied().sorted().collect()
    }

    /// Takes `pkg.Class#name` or `pkg.Class.name`, where the name is spelt as any build tool would.
    pub fn find(&self, id: &str) -> Option<Test> {
        let dot = id[..id.find(['(', '[']).unwrap_or(id.len())].rfind('.');
        let (class, name) = id.split_at(id.find('#').or(dot)?);
        self.by_name(self.class(class)?, &name[1..])
    }

    /// The test behind each case. Names come first, then stack traces, and last the place in the class.
    pub fn resolve(&self, report: &ClassReport) -> Vec<Option<Test>> {
        let mut tests: Vec<_> = report.cases.iter().map(|case| self.by_case(case)).collect();
        let nameless =
            report.cases.iter().enumerate().filter(|(at, case)| tests[*at].is_none() && !case.is_class_level());
        let by_class = nameless.filter_map(|(at, case)| Some((self.class(&case.class)?, at))).into_group_map();
        for (class, places) in by_class {
            self.by_place(class, report, &places, &mut tests);
        }
        tests
    }

    fn by_case(&self, case: &Case) -> Option<Test> {
        self.by_name(self.class(&case.class)?, &case.name)
    }

    fn by_name(&self, class: &str, name: &str) -> Option<Test> {
        let units = self.units.get(class)?;
        if let Some(unit) = self.suite.find(&format!("{class}#{name}")).filter(|unit| self.name(*unit) == name) {
            return Some(unit.into());
        }
        let unnumbered = INVOCATION.replace(name, "");
        let method = name.split(['(', '[', '{']).next().unwrap_or_default();
        let label = |unit: UnitId| self.declared[class].methods.get(&self.suite.unit(unit).method);
        let readings: [&dyn Fn(UnitId) -> bool; 5] = [
            &|unit| label(unit).is_some_and(|label| label == name || *label == unnumbered.trim()),
            &|unit| name.contains('[') && self.name(unit).contains('[') && name.starts_with(self.name(unit)),
            &|unit| !method.is_empty() && signature(self.name(unit)) == signature(&unnumbered),
            &|unit| self.suite.unit(unit).method == method,
            &|unit| !method.is_empty() && letters(&self.suite.unit(unit).method) == letters(method),
        ];
        let unit = readings.iter().find_map(|reads| units.iter().filter(|unit| reads(**unit)).exactly_one().ok())?;
        Some(self.test(*unit, name))
    }

    /// Gradle's `[1] 7` names no method. A framework's default order is the same on every run, so what is left on
    /// both sides pairs up, as long as the numbers agree.
    fn by_place(&self, class: &str, report: &ClassReport, places: &[usize], tests: &mut [Option<Test>]) {
        let Some(units) = self.units.get(class) else { return };
        let number = |at: &usize| invocation(&report.cases[*at].name).and_then(|text| text.parse::<u32>().ok());
        let (traced, untraced): (Vec<_>, Vec<_>) = places
            .chunk_by(|a, b| b - a == 1 && number(a).zip(number(b)).is_some_and(|(a, b)| a < b))
            .map(|run| {
                let failures = run.iter().flat_map(|at| &report.cases[*at].failures);
                let mut methods = failures.filter_map(|failure| failure.method.as_deref());
                (run, methods.find_map(|method| Some(self.by_name(class, method)?.unit)))
            })
            .partition(|(_, unit)| unit.is_some());
        let named = tests.iter().flatten().map(|test| test.unit);
        let taken: HashSet<UnitId> = named.chain(traced.iter().filter_map(|(_, unit)| *unit)).collect();
        let mut free: Vec<UnitId> = units.iter().copied().filter(|unit| !taken.contains(unit)).collect();
        if free.len() != untraced.len() {
            free.clear();
        }
        let paired = untraced.into_iter().zip(free).map(|((run, _), unit)| (run, unit));
        for (run, unit) in traced.into_iter().filter_map(|(run, unit)| Some((run, unit?))).chain(paired) {
            run.iter().for_each(|at| tests[*at] = Some(self.test(unit, &report.cases[*at].name)));
        }
    }

    fn test(&self, unit: UnitId, name: &str) -> Test {
        let number = invocation(name).filter(|_| !self.name(unit).ends_with(']'));
        Test { unit, invocation: number.map(|number| format!("[{number}]").into()) }
    }

    fn name(&self, unit: UnitId) -> &'a str {
        self.suite.unit(unit).id.split_once('#').unwrap_or_default().1
    }
}

/// Splits off what Surefire's `reportNameSuffix` adds to a class: `shop.CartTest(ci)`. A display name has a space there.
pub(super) fn without_suffix(name: &str) -> (&str, &str) {
    let start = name.find('(').filter(|at| name.ends_with(')') && !name[..*at].ends_with(' '));
    name.split_at(start.unwrap_or(name.len()))
}

fn invocation(name: &str) -> Option<&str> {
    Some(INVOCATION.captures(name)?.iter().skip(1).flatten().next()?.as_str())
}

/// A method's name and the simple names of its parameter types, however they are spelt.
fn signature(name: &str) -> Vec<&str> {
    let parts = name.split(['(', ')', '{', '}', ',']).map(str::trim).filter(|part| !part.is_empty());
    parts.filter_map(|part| part.rsplit(['.', '$']).next()).collect()
}

/// What generated display names keep of a name.
pub(super) fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{report, suite};
    use super::*;

    fn resolved(units: &[&str], report: &ClassReport) -> Vec<String> {
        let suite = suite(units);
        let names = Names::new(&suite, |_| DisplayNames {
            class: Some("A cart".to_owned()),
            methods: HashMap::from([("total".to_owned(), "adds (all) items".to_owned())]),
        });
        names.resolve(report).iter().map(|test| test.as_ref().map_or("?".to_owned(), |test| test.id(&suite))).collect()
    }

    #[test]
    fn surefire_names() {
        let units = ["a.T#m", "a.T#m(int)", "a.T#m(java.lang.String,int)", "a.T#p[0]", "a.T#p[1: x]", "a.T#r"];
        let names = ["m", "m(int)[2]", "m(String, int)[1]", "p[1: x]", "p[0]", "r()[3]", "gone", "lost"];
        let expected = [
            "a.T#m",
            "a.T#m(int)[2]",
            "a.T#m(java.lang.String,int)[1]",
            "a.T#p[1: x]",
            "a.T#p[0]",
            "a.T#r[3]",
            "?",
            "?",
        ];
        assert_eq!(resolved(&units, &report("a.T", &names)), expected);
    }

    #[test]
    fn display_names() {
        let found = resolved(&["a.T#total", "a.T#is_empty"], &report("A cart", &["is empty", "adds (all) items"]));
        assert_eq!(found, ["a.T#is_empty", "a.T#total"]);
    }

    #[test]
    fn gradle_invocations_pair_up_by_place() {
        let units = ["a.T#first(int)", "a.T#m", "a.T#second(int)"];
        let found = resolved(&units, &report("a.T", &["[1] 7", "[2] 8", "m()", "[1] 7"]));
        assert_eq!(found, ["a.T#first(int)[1]", "a.T#first(int)[2]", "a.T#m", "a.T#second(int)[1]"]);
    }

    #[test]
    fn a_stack_trace_beats_the_place_and_nothing_is_guessed() {
        let units = ["a.T#first(int)", "a.T#second(int)"];
        let mut narrowed = report("a.T", &["[1] 7!"]);
        assert_eq!(resolved(&units, &narrowed), ["?"]);
        narrowed.cases[0].failures[0].method = Some("second".to_owned());
        assert_eq!(resolved(&units, &narrowed), ["a.T#second(int)[1]"]);
    }

    #[test]
    fn ids_from_other_tools() {
        let suite = suite(&["a.T#m", "a.T$In#p[1.5]"]);
        let names = Names::new(&suite, |_| DisplayNames::default());
        for (id, unit) in [("a.T.m", 0), ("a.T#m()", 0), ("T#m", 0), ("a.T$In.p[1.5]", 1)] {
            assert_eq!(names.find(id), Some(UnitId(unit).into()), "{id}");
        }
        assert_eq!((names.find("b.T#m"), names.class("a.T(on CI)")), (None, Some("a.T")));
        assert_eq!(names.units_of("a.T").len(), 2);
    }
}
