//! A test class that is to take a cure, and what its surroundings demand of a new method.

use std::collections::HashSet;

use flaky_java::bytecode::{Access, Index};
use itertools::Itertools;

use super::checks::{self, Check, Layer};
use super::{Framework, Hook};
use crate::repair::{Case, TestMethod};

/// Names that say nothing of what a fixture does, and so suit any.
const GENERIC_NAMES: [&str; 7] = ["setup", "teardown", "before", "after", "init", "cleanup", "clean"];

#[derive(Clone, Debug)]
pub struct Host {
    pub class: String,
    pub framework: Framework,
    /// Each under the class that declares it.
    pub tests: Vec<TestMethod>,
    /// The class itself, and all that it inherits from.
    pub ancestry: Vec<String>,
    pub(super) checks: Vec<Check>,
    /// For each hook.
    pub(super) new_methods: [NewMethod; 4],
}

#[derive(Clone, Debug)]
pub struct NewMethod {
    pub name: String,
    /// Of the method that it overrides, in JUnit 3.
    pub is_public: bool,
    pub throws: bool,
    pub marks_overrides: bool,
}

impl Host {
    /// One for each class that runs any of the tests.
    pub fn each_of(case: &Case, tests: &[TestMethod]) -> Vec<Self> {
        let classes = tests.iter().map(|test| &test.class).unique();
        classes
            .map(|class| Self::new(case, class, &tests.iter().filter(|test| test.class == *class).collect_vec()))
            .collect()
    }

    /// The nearest base class that the tests of several classes share, if a patch may change it.
    pub fn common_to(case: &Case, tests: &[TestMethod]) -> Option<Self> {
        let hosts = Self::each_of(case, tests);
        let is_shared = |class: &&String| hosts.iter().all(|host| host.ancestry.contains(class));
        let base = hosts.get(1)?.ancestry.iter().find(is_shared)?;
        let is_class = !case.code.index.project_class(base)?.access.contains(Access::INTERFACE);
        (is_class && case.sources.is_test(base)).then(|| Self::new(case, base, &tests.iter().collect_vec()))
    }

    /// For each class of the tests, the base class whose tear-down asserts last, or else the class itself.
    pub fn where_last_checked(case: &Case, tests: &[TestMethod]) -> Option<Vec<Self>> {
        let own = Self::each_of(case, tests);
        let last = |host: &Self| {
            let is_inherited = |check: &&Check| check.hook == Hook::AfterEach && check.layer == Layer::Outer;
            let checks = |class: &&String| host.checks.iter().filter(is_inherited).any(|check| check.class == **class);
            host.ancestry.iter().rfind(checks).filter(|class| case.sources.is_test(class)).cloned()
        };
        own.iter().find_map(last)?;
        let class_for = |test: &TestMethod| own.iter().find(|host| host.class == test.class).and_then(last);
        let groups = tests.iter().into_group_map_by(|test| class_for(test).unwrap_or_else(|| test.class.clone()));
        let sorted = groups.into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
        Some(sorted.map(|(class, tests)| Self::new(case, &class, &tests)).collect())
    }

    fn new(case: &Case, class: &str, tests: &[&TestMethod]) -> Self {
        let index = &case.code.index;
        let framework = Framework::of(index, &tests[0].class, &tests[0].method);
        let declared = |test: &&TestMethod| {
            let owner = index
                .ancestry(&test.class)
                .into_iter()
                .find(|class| class.methods.iter().any(|m| m.name == test.method));
            TestMethod {
                class: owner.map_or(test.class.clone(), |owner| owner.name.clone()),
                method: test.method.clone(),
            }
        };
        let taken = method_names_around(index, class);
        Self {
            class: class.to_owned(),
            framework,
            tests: tests.iter().map(declared).unique().collect(),
            ancestry: index.ancestry(class).iter().map(|class| class.name.clone()).collect(),
            checks: checks::around(case, class, framework),
            new_methods: Hook::ALL.map(|hook| NewMethod::plan(case, class, framework, hook, &taken)),
        }
    }

    pub fn new_method(&self, hook: Hook) -> &NewMethod {
        &self.new_methods[hook as usize]
    }
}

impl NewMethod {
    fn plan(case: &Case, class: &str, framework: Framework, hook: Hook, taken: &HashSet<String>) -> Self {
        let index = &case.code.index;
        let ancestors = index.ancestry(class);
        let overridden = ancestors.iter().skip(1).find_map(|class| class.method(hook.usual_name(), "()V"));
        let name = framework.annotation(hook).map_or(hook.usual_name().to_owned(), |annotation| {
            let spare = ["prepareState", "restoreState", "prepareClassState", "restoreClassState"][hook as usize];
            let names =
                customary_name(index, &annotation).into_iter().chain([hook.usual_name(), spare].map(str::to_owned));
            names
                .chain((2..).map(|number| format!("{spare}{number}")))
                .find(|name| !taken.contains(name))
                .unwrap_or_default()
        });
        Self {
            name,
            is_public: overridden.is_some_and(|method| method.access.contains(Access::PUBLIC)),
            throws: overridden.is_none_or(|method| !method.throws.is_empty()),
            marks_overrides: case.language_level() >= 5,
        }
    }
}

/// What the project mostly calls the methods that have this annotation.
fn customary_name(index: &Index, annotation: &str) -> Option<String> {
    let fixtures = index.methods().map(|(_, method)| method);
    let names = fixtures
        .filter(|method| method.annotations.iter().any(|known| known.name == annotation))
        .map(|method| &method.name);
    let is_generic = |name: &&String| {
        let name = name.to_lowercase();
        let stem = ["each", "all", "class", "test", "method"].iter().find_map(|ending| name.strip_suffix(ending));
        GENERIC_NAMES.contains(&stem.unwrap_or(&name))
    };
    names
        .filter(is_generic)
        .counts()
        .into_iter()
        .max_by_key(|(name, count)| (*count, *name))
        .map(|(name, _)| name.clone())
}

/// A new method must neither hide an inherited one nor be hidden by a subclass's.
fn method_names_around(index: &Index, class: &str) -> HashSet<String> {
    let descends = |name: &str| {
        let mut line =
            std::iter::successors(index.project_class(name), |own| index.project_class(own.superclass.as_ref()?));
        line.any(|ancestor| ancestor.name == class)
    };
    let ancestry = index.ancestry(class);
    let family = ancestry.iter().map(|class| &**class).chain(index.classes().filter(|other| descends(&other.name)));
    family.flat_map(|class| &class.methods).map(|method| method.name.clone()).collect()
}
