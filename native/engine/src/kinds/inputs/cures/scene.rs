//! One test file, and what a failing run has shown about it.

use flaky_java::source::Source;
use itertools::Itertools;

use crate::kinds::edits::syntax::{Call, Change, calls_at};

pub struct Scene<'s> {
    pub source: &'s Source,
    /// The role and the line of each.
    pub sites: Vec<(&'s str, u32)>,
    /// For each test, the innermost line of this file in its stack trace.
    pub failed_lines: Vec<u32>,
    pub drawn: &'s [String],
    /// The text of the classes that the tests call.
    pub main_code: String,
    /// The names of calls that have a twin with a `Clock` as its last parameter.
    pub take_a_clock: Vec<String>,
}

pub struct Remedy<'s> {
    /// The lowest is tried first, and those of several files that agree in it are one patch.
    pub rank: usize,
    pub summary: &'static str,
    pub doubt: Option<&'static str>,
    pub changes: Vec<Change<'s>>,
}

impl<'s> Remedy<'s> {
    pub fn new(rank: usize, summary: &'static str, changes: impl IntoIterator<Item = Change<'s>>) -> Self {
        Self { rank, summary, doubt: None, changes: changes.into_iter().collect() }
    }
}

impl<'s> Scene<'s> {
    /// Those on the lines that have this role.
    pub fn calls(&self, role: &str) -> Vec<Call<'s>> {
        let lines = self.sites.iter().filter(|(own, _)| *own == role);
        lines.flat_map(|(_, line)| calls_at(self.source, *line)).unique_by(|call| call.node).collect()
    }
}
