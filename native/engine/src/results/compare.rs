//! Checks that we run the tests as the build does, by holding our run against its reports.

use std::collections::{BTreeMap, HashSet};

use flaky_core::run::{Outcome, Sample};
use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use super::{ClassReport, Declared, Names, Reports, Status, last_changed};
use crate::request::{Execution, Request};
use crate::secrets::Masker;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// Tests that both sides ran. Zero means that there was nothing to compare.
    pub compared: usize,
    /// Tests that only the build ran, or that ended differently.
    pub different: usize,
    /// The differences, and the files that could not be read.
    pub warnings: Vec<String>,
}

/// How many tests the build's reports of the same code show to have run.
pub fn tests_run(request: &Request, masker: &Masker, execution: &Execution) -> usize {
    let cases = current_reports(request, masker, execution).classes.into_iter().flat_map(|class| class.cases);
    cases.filter(|case| case.status != Status::Skipped).count()
}

fn current_reports(request: &Request, masker: &Masker, execution: &Execution) -> Reports {
    let changed = last_changed(request, execution);
    let (mut reports, declared) = (Reports::default(), Declared::by(std::slice::from_ref(execution)));
    Reports::paths(&execution.reports_dir)
        .filter(|path| path.metadata().and_then(|file| file.modified()).ok() >= changed)
        .for_each(|path| reports.add(&path, masker, &declared));
    reports
}

/// Compares a run of the build's own order with the build's reports of the same code.
pub fn compare(
    request: &Request,
    masker: &Masker,
    execution: &Execution,
    suite: &Suite,
    sample: &Sample,
) -> Comparison {
    let reports = current_reports(request, masker, execution);
    if reports.classes.is_empty() {
        return Comparison { warnings: reports.warnings, ..Comparison::default() };
    }
    let mut comparison = compare_reports(&reports.classes, &Names::of(execution, suite), suite, sample);
    comparison.warnings.extend(reports.warnings);
    comparison
}

fn compare_reports(reports: &[ClassReport], names: &Names, suite: &Suite, sample: &Sample) -> Comparison {
    let mut theirs: BTreeMap<UnitId, Status> = BTreeMap::new();
    let mut unknown = Vec::new();
    for report in reports {
        for (case, test) in report.cases.iter().zip(names.resolve(report)) {
            match test {
                Some(test) => {
                    _ = theirs.entry(test.unit).and_modify(|s| *s = case.status.max(*s)).or_insert(case.status)
                }
                // Reports of a class that we do not have come from another execution, or from `-Dtest`.
                None if case.is_class_level()
                    || case.status == Status::Skipped
                    || names.class(&case.class).is_none() => {}
                None => unknown.push(case),
            }
        }
    }
    // While some test of the class is unaccounted for, an unknown name may just be its display name.
    let all_named: HashSet<&str> = (unknown.iter().map(|case| case.class.as_str()).unique())
        .filter(|class| names.units_of(class).iter().all(|unit| theirs.contains_key(unit)))
        .collect();
    let only_theirs: Vec<String> = (unknown.iter())
        .filter(|case| {
            all_named.contains(case.class.as_str()) && case.name.split('(').next().is_some_and(is_identifier)
        })
        .map(|case| case.id())
        .collect();

    let mut comparison = Comparison::default();
    let mut unlike = Vec::new();
    for (unit, outcomes) in sample.steps.iter().map(|step| (step.test.unit, &step.outcome)).into_group_map() {
        let Some(reported) = theirs.get(&unit) else {
            tracing::info!("not in the build's reports: {}", suite.unit(unit).id);
            continue;
        };
        comparison.compared += outcomes.len();
        let ours = outcomes.into_iter().map(status).max().unwrap_or_default();
        if ours != *reported && *reported != Status::PassedOnRerun {
            unlike.push((unit, format!("{} ({} here, {} there)", suite.unit(unit).id, word(ours), word(*reported))));
        }
    }
    let unlike: Vec<String> = unlike.into_iter().sorted().map(|(_, text)| text).collect();
    comparison.different = unlike.len() + only_theirs.len();
    comparison.warnings = [
        ("These tests are in the build's reports, but we did not find them", only_theirs),
        ("These tests ended differently in the build's reports, so they are flaky or a setting differs", unlike),
    ]
    .into_iter()
    .filter(|(_, tests)| !tests.is_empty())
    .map(|(what, tests)| match tests.len().saturating_sub(3) {
        0 => format!("{what}: {}", tests.join(", ")),
        more => format!("{what}: {} and {more} more", tests[..3].join(", ")),
    })
    .collect();
    comparison
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn status(outcome: &Outcome) -> Status {
    match outcome {
        Outcome::Passed => Status::Passed,
        Outcome::Skipped => Status::Skipped,
        Outcome::Failed(_) => Status::Failed,
    }
}

fn word(status: Status) -> &'static str {
    match status {
        Status::Skipped => "skipped",
        Status::Passed | Status::PassedOnRerun => "passed",
        Status::Failed => "failed",
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::{Duration, SystemTime};

    use flaky_core::run::Step;

    use super::super::fixtures::{case, report, suite, suite_xml};
    use super::*;

    fn all_passed() -> (Suite, Sample) {
        let suite = suite(&["a.A#one", "a.A#two", "a.B#one"]);
        let mut sample = Sample::default();
        let step = |unit: UnitId| Step { test: unit.into(), outcome: Outcome::Passed, micros: 0 };
        sample.steps = suite.build_order().into_iter().map(step).collect();
        (suite, sample)
    }

    fn compared(reports: &[ClassReport]) -> Comparison {
        let (suite, sample) = all_passed();
        compare_reports(reports, &Names::of(&Execution::default(), &suite), &suite, &sample)
    }

    #[test]
    fn a_narrowed_build_a_rerun_and_another_execution_are_no_difference() {
        let comparison = compared(&[report("a.A", &["two?"]), report("a.OtherIT", &["one!"])]);
        assert_eq!(comparison, Comparison { compared: 1, ..Comparison::default() });
    }

    #[test]
    fn other_outcomes_and_missed_tests_are_named() {
        let comparison = compared(&[report("a.A", &["one", "two!", "three"]), report("a.B", &["one"])]);
        assert_eq!((comparison.compared, comparison.different), (3, 2));
        assert!(comparison.warnings[0].ends_with("we did not find them: a.A#three"));
        assert!(comparison.warnings[1].ends_with("a.A#two (passed here, failed there)"));
    }

    #[test]
    fn reports_older_than_both_classes_and_sources_are_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let dir = folder.path().to_owned();
        fs::write(dir.join("TEST-a.B.xml"), suite_xml(&[case("a.B", "one", "")])).unwrap();
        let class = File::create(dir.join("B.class")).unwrap();
        let execution = Execution { classpath: vec![dir.clone()], reports_dir: dir.clone(), ..Execution::default() };
        let mut request = Request::default();
        let (suite, sample) = all_passed();

        class.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        assert_eq!(compare(&request, &Masker::default(), &execution, &suite, &sample).compared, 1);
        class.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
        assert_eq!(compare(&request, &Masker::default(), &execution, &suite, &sample), Comparison::default());

        fs::create_dir(dir.join("src")).unwrap();
        let source = File::create(dir.join("src/B.java")).unwrap();
        fs::write(dir.join("TEST-a.B.xml"), suite_xml(&[case("a.B", "one", "")])).unwrap();
        request.module.build_dir = dir.join("target");
        request.compiler.test_source_roots.push(dir.join("src"));
        assert_eq!(compare(&request, &Masker::default(), &execution, &suite, &sample).compared, 1);
        source.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
        assert_eq!(compare(&request, &Masker::default(), &execution, &suite, &sample), Comparison::default());
    }
}
