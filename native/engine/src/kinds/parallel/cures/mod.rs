//! Keeps tests from colliding, and takes as little parallelism away as will do.

mod annotations;
mod lock;
mod private;

use anyhow::Result;
use flaky_core::run::{Answer, Shared};
use itertools::Itertools;

use super::Parallel;
use super::wording::in_words;
use crate::kinds::inputs;
use crate::repair::{Candidate, Case, Cures, Framework, TestMethod};
use crate::report::Sharing;

/// The tests that use one thing.
struct Users<'a> {
    case: &'a Case<'a>,
    sharing: &'a Sharing,
    shared: Shared,
    writers: Vec<TestMethod>,
    /// The writers first.
    all: Vec<TestMethod>,
    framework: Framework,
}

impl<'a> Users<'a> {
    fn of(case: &'a Case<'a>) -> Option<Self> {
        let sharing = case.cause.sharing.as_ref()?;
        let all = case.methods(sharing.writers.iter().chain(&sharing.readers));
        let framework = Framework::of(&case.code.index, &all.first()?.class, &all.first()?.method);
        let (shared, writers) = (sharing.name.clone().into(), case.methods(&sharing.writers));
        Some(Self { case, sharing, shared, writers, all, framework })
    }

    fn has_class(&self, name: &str) -> bool {
        self.case.code.index.class(name).is_some()
    }
}

fn classes(tests: &[TestMethod]) -> Vec<String> {
    tests.iter().map(|test| test.class.clone()).unique().collect()
}

impl Cures for Parallel {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        let Some(users) = Users::of(case) else { return Ok(Vec::new()) };
        let mut candidates = match &users.shared {
            Shared::Port(_) => inputs::against(case, &Answer::Taken(1)),
            Shared::File(path) => private::files(&users, path),
            Shared::Field { class, name } => Vec::from_iter(private::instance_field(&users, class, name)),
            _ => Vec::new(),
        };
        if !users.sharing.is_across_forks {
            candidates.extend(
                match users.framework {
                    Framework::Jupiter => [annotations::resource_lock(&users), annotations::isolated(&users)],
                    Framework::TestNg => [annotations::single_threaded(&users), lock::candidate(&users)],
                    _ => [lock::candidate(&users), annotations::not_thread_safe(&users)],
                }
                .into_iter()
                .flatten(),
            );
        }
        Ok(candidates)
    }

    fn diagnosis(&self, case: &Case) -> String {
        let Some(users) = Users::of(case) else { return String::new() };
        let otherwise = match users.sharing.is_across_forks {
            true => "such as by the number of its fork, as no lock in the tests reaches another JVM",
            false => "or keep the tests that use it apart",
        };
        format!("{}. Give each test its own in place of {}, {otherwise}.", case.cause.summary, in_words(&users.shared))
    }
}
