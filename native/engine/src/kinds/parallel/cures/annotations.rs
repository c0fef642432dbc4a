//! Tells the framework which tests to keep apart.

use anyhow::Context;
use flaky_core::run::Shared;
use flaky_java::source::{Modifiers, type_ref};
use itertools::Itertools;

use super::{Users, classes};
use crate::console::{count, short};
use crate::kinds::parallel::wording::in_words;
use crate::repair::{Candidate, TestMethod};
use crate::tuning::cures::{MOST_LOCKED_CLASSES, WRITERS_FOR_A_FREE_TEST};

const PARALLEL: &str = "org.junit.jupiter.api.parallel";
const NOT_THREAD_SAFE: &str = "net.jcip.annotations.NotThreadSafe";

/// An annotation for a class, or for one of its methods.
struct Mark {
    class: String,
    method: Option<String>,
    code: String,
    /// It is needless where the declaration's annotations have all of one of these lists of words.
    unless: Vec<Vec<String>>,
}

/// Readers are locked as well, or they would still run beside the writers.
pub fn resource_lock(users: &Users) -> Option<Candidate> {
    let (lock, mode) =
        (type_ref(&format!("{PARALLEL}.ResourceLock")), type_ref(&format!("{PARALLEL}.ResourceAccessMode")));
    let (key, word) = key(users);
    let mark = |class: &str, method: Option<&str>, writes: bool| Mark {
        class: class.into(),
        method: method.map(Into::into),
        code: if writes { format!("@{lock}({key})") } else { format!("@{lock}(value = {key}, mode = {mode}.READ)") },
        unless: vec![vec![format!("{word})")], vec![word.clone(), if writes { "READ_WRITE" } else { "READ" }.into()]],
    };
    let (suite, in_set_up) = (&users.case.suite, users.case.methods(&users.sharing.in_set_up));
    let mut marks = Vec::new();
    for class in classes(&users.all) {
        let own = users.all.iter().filter(|test| test.class == class).collect_vec();
        let writes = |test: &&TestMethod| users.writers.contains(test);
        let tests = suite.units().iter().filter(|unit| unit.class == class).map(|unit| &unit.method).unique().count();
        let is_alike = takes_one_lock(tests, own.len(), own.iter().copied().filter(writes).count());
        let methods: Option<Vec<_>> = own.iter().map(|test| Some((declarer(users, test)?, *test))).collect();
        match methods.filter(|_| !is_alike && !own.iter().any(|test| in_set_up.contains(test))) {
            Some(all) => marks.extend(all.iter().map(|(class, it)| mark(class, Some(&it.method), writes(it)))),
            None => marks.push(mark(&class, None, own.iter().any(writes))),
        }
    }
    let is_few =
        classes(&users.all).len() <= MOST_LOCKED_CLASSES.max(2 * classes(&users.writers).len()) || !can_isolate(users);
    let summary = format!("Lock {} in {}", in_words(&users.shared), place(&classes(&users.all)));
    is_few.then(|| candidate(summary, marks))
}

/// Whether a class with so many tests, of which some use a thing and some of those change it, is locked as a whole.
fn takes_one_lock(tests: usize, users: usize, writers: usize) -> bool {
    let are_alike = tests > 1 && users == tests && (writers == 0 || writers == tests);
    are_alike || writers >= WRITERS_FOR_A_FREE_TEST * (tests.saturating_sub(writers) + 1)
}

pub fn isolated(users: &Users) -> Option<Candidate> {
    can_isolate(users).then(|| alone(users, &format!("{PARALLEL}.Isolated")))
}

pub fn not_thread_safe(users: &Users) -> Option<Candidate> {
    users.has_class(NOT_THREAD_SAFE).then(|| alone(users, NOT_THREAD_SAFE))
}

/// On a class, TestNG's annotation would make a test of each public method.
pub fn single_threaded(users: &Users) -> Option<Candidate> {
    let class = classes(&users.all).into_iter().exactly_one().ok()?;
    let source = users.case.sources.of(&class).ok()?;
    let declared = source.class(&class)?;
    let is_public =
        |it: &Modifiers| it.has("public") || source.is_kotlin() && !it.has("private") && !it.has("protected");
    let mut public = declared.methods.iter().filter(|it| is_public(&it.modifiers) && it.name != "<init>");
    let has_no_other = public.all(|it| !it.modifiers.annotations.is_empty()) && declared.superclass.is_none();
    let code = format!("@{}(singleThreaded = true)", type_ref("org.testng.annotations.Test"));
    let mark = Mark { class: class.clone(), method: None, code, unless: vec![vec!["singleThreaded".into()]] };
    has_no_other.then(|| candidate(format!("Run the tests of {} one at a time", short(&class)), vec![mark]))
}

fn can_isolate(users: &Users) -> bool {
    users.has_class(&format!("{PARALLEL}.Isolated"))
}

/// With the writers by themselves, the readers need nothing.
fn alone(users: &Users, annotation: &str) -> Candidate {
    let (classes, name) = (classes(&users.writers), annotation.rsplit('.').next().unwrap_or_default());
    let mark = |class: &String| Mark {
        class: class.clone(),
        method: None,
        code: format!("@{}", type_ref(annotation)),
        unless: vec![vec![name.into()]],
    };
    candidate(format!("Run nothing beside {}", place(&classes)), classes.iter().map(mark).collect())
}

/// As code, and the word by which an annotation shows that it has it. A key that all writers have is kept.
fn key(users: &Users) -> (String, String) {
    let constant = |name: &str| (format!("{}.{name}", type_ref(&format!("{PARALLEL}.Resources"))), name.to_owned());
    let literal = |text: &str| (format!("{text:?}"), format!("{text:?}"));
    let suite = &users.case.suite;
    let own_keys = |id: &String| {
        let locks = suite.find(id).and_then(|unit| suite.unit(unit).locks.clone()).unwrap_or_default();
        let declared =
            locks.into_iter().filter(|it| it.is_exclusive && !it.key.starts_with('[') && !it.key.starts_with("java."));
        declared.map(|lock| lock.key).collect_vec()
    };
    let common = users.sharing.writers.iter().map(own_keys).reduce(|mut common, own| {
        common.retain(|key| own.contains(key));
        common
    });
    match (common.unwrap_or_default().first(), &users.shared) {
        (Some(key), _) => literal(key),
        (_, Shared::Property(_)) => constant("SYSTEM_PROPERTIES"),
        (_, Shared::Locale) => constant("LOCALE"),
        (_, Shared::TimeZone) => constant("TIME_ZONE"),
        (_, Shared::Stream(name)) if name != "in" => constant(&format!("SYSTEM_{}", name.to_uppercase())),
        (_, Shared::File(path)) => literal(path.rsplit('}').next().unwrap_or_default()),
        (_, other) => literal(in_words(other).trim_start_matches("the ")),
    }
}

/// The class whose source has the test's method, if a patch may change it.
fn declarer(users: &Users, test: &TestMethod) -> Option<String> {
    let ancestry = users.case.code.index.ancestry(&test.class);
    let class = ancestry.iter().find(|class| class.methods.iter().any(|method| method.name == test.method))?;
    users.case.sources.is_test(&class.name).then(|| class.name.clone())
}

fn place(classes: &[String]) -> String {
    if let [only] = classes { short(only).into() } else { count(classes.len(), "test class") }
}

fn candidate(summary: String, marks: Vec<Mark>) -> Candidate {
    let by_class = marks.into_iter().into_group_map_by(|mark| mark.class.clone());
    Candidate::new(summary, move |workspace| {
        by_class.iter().try_for_each(|(name, marks)| {
            workspace.edit(name, |editor, source, class| {
                for mark in marks.iter().unique_by(|mark| (&mark.method, &mark.code)) {
                    let method = mark.method.as_ref().map(|it| class.method(it).context("the test has no source"));
                    let (span, modifiers) =
                        method.transpose()?.map_or((&class.span, &class.modifiers), |it| (&it.span, &it.modifiers));
                    let known = modifiers.annotations.iter().chain(&class.modifiers.annotations);
                    let mut known = known.map(|it| source.code(&it.span));
                    let has = |text: String| mark.unless.iter().any(|words| words.iter().all(|it| text.contains(it)));
                    if !known.any(has) {
                        editor.annotate(span, &mark.code);
                    }
                }
                Ok(())
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_locked_as_a_whole_if_its_tests_are_alike_or_nearly_all_write() {
        assert!(takes_one_lock(2, 2, 2) && takes_one_lock(2, 2, 0) && takes_one_lock(100, 90, 90));
        assert!(!takes_one_lock(1, 1, 1) && !takes_one_lock(4, 4, 3) && !takes_one_lock(100, 100, 50));
    }
}
