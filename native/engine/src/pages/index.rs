//! The one page that leads to the reports of a build with several modules.

use std::cmp::Reverse;

use anyhow::Result;
use askama::Template;
use itertools::Itertools;

use super::{frame, words};
use crate::console;
use crate::report::{RepairStatus, Report};

pub struct Module<'a> {
    pub name: &'a str,
    /// The path from the index to this module's page, with forward slashes.
    pub link: String,
    pub report: &'a Report,
}

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage<'a> {
    /// Worst first, each with its number of flaky tests.
    modules: Vec<(&'a Module<'a>, usize)>,
    flaky: usize,
    tests: u64,
    complete: bool,
    is_settled: bool,
}

pub fn index(modules: &[Module]) -> Result<String> {
    let counted = modules.iter().map(|module| (module, words::flaky_tests(module.report)));
    let worst_first = counted.sorted_by_key(|&(module, flaky)| (Reverse(flaky), module.report.complete)).collect_vec();
    let page = IndexPage {
        flaky: worst_first.iter().map(|(_, flaky)| flaky).sum(),
        tests: modules.iter().map(|module| module.report.stats.tests).sum(),
        complete: modules.iter().all(|module| module.report.complete),
        is_settled: modules.iter().all(|module| words::is_settled(module.report)),
        modules: worst_first,
    };
    Ok(page.render()?)
}
