//! How a build runs its tests at the same time, or how it could.

use flaky_core::Kind;
use flaky_core::run::Parallelism;
use flaky_core::suite::Suite;
use itertools::Itertools;

use crate::kinds::Build;
use crate::options::Options;
use crate::report::Report;
use crate::request::Execution;

/// Empty if no tests are to overlap.
pub fn parallelism(execution: &Execution, suite: &Suite, options: &Options) -> Vec<Parallelism> {
    let threads = (!suite.parallel_modes.is_empty()).then_some(Parallelism::Threads);
    let ways = threads.into_iter().chain(execution.parallel_forks.as_ref().map(|_| Parallelism::Forks)).collect_vec();
    let can_be_asked = options.kinds.names_parallel && suite.units().iter().any(|unit| unit.locks.is_some());
    match options.kinds.wanted.contains(&Kind::Parallel) {
        true if ways.is_empty() && can_be_asked => vec![Parallelism::AssumedThreads],
        true => ways,
        false => Vec::new(),
    }
}

pub fn note_parallel_settings(build: &Build, options: &Options, report: &mut Report) {
    let settings = build.suite.parallel_modes.iter().chain(&build.execution.parallel_forks).cloned().collect_vec();
    if !settings.is_empty() {
        report.parallel.get_or_insert_default().settings.extend(settings);
    } else if !parallelism(build.execution, build.suite, options).is_empty() {
        report.parallel.get_or_insert_default().to_switch_on = to_switch_on(build).iter().copied().map_into().collect();
    } else if options.kinds.names_parallel {
        let what = "these tests' framework has no parallel mode that flaky can try";
        report.leave_undone(crate::report::Why::Kind, what, Vec::new());
    }
}

/// The first line says where the others go. They give the mode that the search assumes.
fn to_switch_on(build: &Build) -> &'static [&'static str] {
    let has = |framework: &str| build.execution.frameworks.iter().any(|name| name == framework);
    let is_maven = build.request.module.build_files.iter().any(|file| file.extension().is_some_and(|it| it == "xml"));
    match (has("platform"), has("testng"), is_maven) {
        (true, ..) => &[
            "to src/test/resources/junit-platform.properties:",
            "junit.jupiter.execution.parallel.enabled=true",
            "junit.jupiter.execution.parallel.mode.default=concurrent",
        ],
        (_, true, true) => &["to Surefire's <configuration>:", "<parallel>methods</parallel>"],
        (_, true, false) => &["to the test task:", "useTestNG { parallel = \"methods\" }"],
        (_, false, true) => &[
            "to Surefire's <configuration>:",
            "<parallel>classesAndMethods</parallel>",
            "<threadCount>4</threadCount>",
        ],
        (_, false, false) => &["to the test task, as Gradle has no threads for JUnit 4:", "maxParallelForks = 2"],
    }
}
