//! Which classes and methods the build runs.

mod class_file;
mod filter;
mod name_pattern;
mod path_pattern;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use anyhow::Result;
use flaky_core::suite::{GroupId, Suite};
use itertools::Itertools;

pub use self::filter::{TestFilter, class_and_method, named_units};
use self::name_pattern::NamePattern;
use self::path_pattern::PathPatterns;
use super::class_root::ClassRoot;
use crate::request::{Execution, Selection};

/// The binary names of the classes that the build would hand to its test frameworks, in its order.
pub fn candidates(execution: &Execution) -> Result<Vec<String>> {
    let selector = Selector::new(&execution.selection)?;
    let mut seen = HashSet::new();
    let mut classes = Vec::new();
    for path in &execution.test_classes {
        let mut root = ClassRoot::open(path)?;
        for file in root.class_files()? {
            let Some(class) = class_name(&file) else { continue };
            // Names are cheap and files are not, so only the selected ones are read.
            if selector.takes_class(&class)
                && seen.insert(class.clone())
                && root.read(&file).is_some_and(|bytes| class_file::may_hold_tests(&bytes, &class))
                && !(execution.selection.leaves_members_to_their_class && is_a_member(&mut root, &file))
            {
                classes.push(class);
            }
        }
    }
    match execution.class_order.as_str() {
        "alphabetical" => classes.sort(),
        "reverse-alphabetical" => classes.sort_by(|a, b| b.cmp(a)),
        _ => {}
    }
    Ok(classes)
}

/// Of the tests found in the candidates, those that the build runs.
pub fn select(execution: &Execution, found: &Suite) -> Result<Suite> {
    let selector = Selector::new(&execution.selection)?;
    Ok(found.retain(|unit| {
        let groups = std::iter::successors(Some(GroupId(unit.group)), |group| found.group(*group).parent);
        let suites = groups.filter_map(|group| found.group(group).class.as_deref()).collect_vec();
        selector.takes_member(&suites, &unit.class, &unit.method)
    }))
}

fn is_a_member(root: &mut ClassRoot, file: &str) -> bool {
    let Some((outer, _)) = file.rsplit_once('$') else { return false };
    root.read(file).is_some_and(|bytes| class_file::is_inner(&bytes))
        || root.read(&format!("{outer}.class")).is_some_and(|bytes| class_file::encloses_tests(&bytes))
}

/// None for `module-info`, `package-info` and what lies under `META-INF`.
fn class_name(file: &str) -> Option<String> {
    let name = file.strip_suffix(".class")?;
    (!name.contains(['-', '.'])).then(|| name.replace('/', "."))
}

/// A class, then the classes that it is nested in.
fn with_enclosing(class: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(class), |class| class.rsplit_once('$').map(|(outer, _)| outer))
}

struct Selector {
    paths: PathPatterns,
    name_includes: Vec<Vec<NamePattern>>,
    name_excludes: Vec<NamePattern>,
}

impl Selector {
    fn new(selection: &Selection) -> Result<Self> {
        let names = |patterns: &[String]| patterns.iter().map(|pattern| NamePattern::parse(pattern)).try_collect();
        Ok(Self {
            paths: PathPatterns::parse(&selection.includes, &selection.excludes)?,
            name_includes: selection
                .name_includes
                .iter()
                .filter(|list| !list.is_empty())
                .map(|list| names(list))
                .try_collect()?,
            name_excludes: names(&selection.name_excludes)?,
        })
    }

    fn takes_class(&self, class: &str) -> bool {
        self.paths.takes_class(class)
            && self.name_includes.iter().all(|list| list.iter().any(|pattern| pattern.may_match_in(class)))
            && !self.name_excludes.iter().any(|pattern| pattern.matches_class(class))
    }

    /// A name that matches one of the `suites` around a test takes that test too.
    fn takes_member(&self, suites: &[&str], class: &str, method: &str) -> bool {
        let names = |pattern: &NamePattern| {
            pattern.matches(class, method) || suites.iter().any(|suite| pattern.matches_class(suite))
        };
        // Without a method pattern the scan has decided: a selected suite runs members of any name.
        (!self.paths.name_methods() || self.paths.takes_method(class, method))
            && self.name_includes.iter().all(|list| list.iter().any(names))
            && !self.name_excludes.iter().any(|pattern| pattern.matches(class, method))
    }
}
