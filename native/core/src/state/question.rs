//! Which part of what a culprit changed does its victim mind? One JVM runs the two again and again, and puts other
//! parts back between them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use futures::FutureExt;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mocking, Registry, State, Value};
use crate::run::Frame;
use crate::shrink::minimise;

/// The packages whose objects make up state that goes by another name.
const KEEPERS: [(Registry, &str); 3] = [
    (Registry::Logger, "org.apache.logging. ch.qos.logback. java.util.logging."),
    (Registry::MBean, "com.sun.jmx. javax.management. java.lang.management."),
    (Registry::Security, "sun.security.jca."),
];

/// A stretch of an order: some tests that load what the victim uses, and then the witness.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Question {
    /// Its place in the order.
    pub start: usize,
    pub warm_up: usize,
    pub length: usize,
    /// These three are places in the witness.
    pub first_culprit: usize,
    pub last_culprit: usize,
    pub victim: usize,
    pub invocation: String,
    /// The culprits make it pass, so what is put back has to make it fail.
    pub is_brittle: bool,
    /// Tried first.
    pub guesses: Vec<State>,
    pub most_runs: usize,
}

/// The least that is put back by itself: one field of an object with the collection in it, a setting, or a table.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Part {
    /// The nearest state with a name from which it is reached.
    pub root: State,
    /// The fields on the way from there.
    pub path: Vec<String>,
    /// The class of the object that has the last of them.
    pub owner: String,
    pub is_of_the_thread: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    pub part: Part,
    pub before: Value,
    pub after: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// With nothing put back, the culprits made no difference in that JVM.
    NoEffect,
    /// With all put back, they still did.
    OutOfReach,
    OutOfRuns,
    Proved(Vec<Shown>),
}

/// What a JVM said to one question.
#[derive(Clone, Debug)]
pub struct Replied {
    pub start: usize,
    pub reply: Reply,
    /// The steps of the last run, in which nothing was put back.
    pub last_run: Range<usize>,
    /// The project's frames at the last write to what was proved, innermost first.
    pub stack: Vec<Frame>,
    pub inserted: Vec<Inserted>,
}

/// A table that gained rows from a culprit, and lost or changed none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inserted {
    /// As the statement spelt it.
    pub table: String,
    /// The column of its primary key, if that is a number and the new rows have the highest. Otherwise empty.
    pub growing_key: String,
    pub was_empty: bool,
    /// Its database outlives the tests.
    pub is_on_a_server: bool,
}

impl Part {
    pub fn whole(root: State) -> Self {
        Self { root, path: Vec::new(), owner: String::new(), is_of_the_thread: false }
    }

    pub fn belongs_to(&self, state: &State) -> bool {
        self.root == *state || self.is_kept_for(state)
    }

    /// Whether it is among the insides of the library that keeps `state`.
    pub fn is_kept_for(&self, state: &State) -> bool {
        match state {
            State::Mock(Mocking::MockkObject | Mocking::MockkStatic, _) => {
                self.root.as_field().is_some_and(|field| field.class.starts_with("io.mockk."))
            }
            State::Mock(..) => self.root.as_field().is_some_and(|field| field.class.ends_with(".MockUtil")),
            State::Entry(registry, _) => {
                let packages = KEEPERS.iter().filter(|(own, _)| own == registry).flat_map(|(_, all)| all.split(' '));
                !self.is_of_the_thread && packages.into_iter().any(|package| self.owner.starts_with(package))
            }
            _ => false,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Next {
    PutBack(Vec<Part>),
    /// Nothing is put back, so the effect must show once more. The lines that write these parts are looked for.
    Trace(Vec<Part>),
    Proved(Vec<Part>),
    NoEffect,
    OutOfReach,
    OutOfRuns,
}

/// The runs so far, from which the next one follows.
#[derive(Default)]
pub struct Inquiry {
    /// All that the first run saw changed.
    pub changed: BTreeSet<Part>,
    /// What each run put back, and whether the victim then ended as it does without the culprits.
    runs: Vec<(Vec<Part>, bool)>,
}

impl Inquiry {
    pub fn has_begun(&self) -> bool {
        !self.runs.is_empty()
    }

    pub fn learn(&mut self, put_back: Vec<Part>, was_undone: bool) {
        self.runs.push((put_back, was_undone));
    }

    /// The JVM asks between runs, so the minimiser starts over each time and stops at the first run that is missing.
    pub fn next(&self, question: &Question) -> Next {
        let missing = RefCell::new(None);
        let undoes = async |parts: Vec<Part>| match self.runs.iter().find(|(tried, _)| *tried == parts) {
            Some((_, was_undone)) => *was_undone,
            None => {
                missing.replace(Some(parts));
                std::future::pending().await
            }
        };
        let end = self.conclusion(question, &undoes).now_or_never();
        match end {
            Some(end) => end,
            None if self.runs.len() >= question.most_runs => Next::OutOfRuns,
            None => Next::PutBack(missing.take().unwrap_or_default()),
        }
    }

    async fn conclusion(&self, question: &Question, undoes: &impl AsyncFn(Vec<Part>) -> bool) -> Next {
        if undoes(Vec::new()).await {
            return Next::NoEffect;
        }
        let of = |state| self.changed.iter().filter(|part| part.belongs_to(state)).cloned().collect_vec();
        let guessed = self.changed.iter().filter(|part| question.guesses.iter().any(|it| part.belongs_to(it)));
        let all = [guessed.cloned().collect(), self.changed.iter().cloned().collect()];
        let mut enough = None;
        for parts in question.guesses.iter().map(of).chain(all) {
            if undoes(parts.clone()).await {
                enough = Some(parts);
                break;
            }
        }
        let Some(enough) = enough else { return Next::OutOfReach };
        // The parts of one state may only make sense together.
        let states = enough.chunk_by(|one, other| one.root == other.root).map(<[Part]>::to_vec).collect();
        let states = minimise(states, 1, &async |states: Vec<Vec<Part>>| undoes(states.concat()).await).await;
        let parts = minimise(states.concat(), 1, undoes).await;
        // What happens only once in a JVM would make every later run look cured.
        match self.runs.iter().skip(1).find(|(tried, _)| tried.is_empty()) {
            None => Next::Trace(parts),
            Some((_, true)) => Next::NoEffect,
            Some((_, false)) => Next::Proved(parts),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn part(number: usize) -> Part {
        Part { path: vec![(number % 3).to_string()], ..Part::whole(State::field("C", &format!("f{:02}", number / 3))) }
    }

    /// With the number of runs. `undoes` also gets that of the run.
    fn end(guesses: &[usize], undoes: impl Fn(&[Part], usize) -> bool) -> (Next, usize) {
        let guesses = guesses.iter().map(|number| part(*number).root).collect();
        let question = Question { guesses, most_runs: 80, ..Question::default() };
        let mut inquiry = Inquiry { changed: (0..90).map(part).collect(), ..Inquiry::default() };
        for run in 0.. {
            let parts = match inquiry.next(&question) {
                Next::PutBack(parts) => parts,
                Next::Trace(_) => Vec::new(),
                end => return (end, run),
            };
            inquiry.learn(parts.clone(), undoes(&parts, run));
        }
        unreachable!()
    }

    proptest! {
        #![proptest_config(crate::seeded(60))]

        #[test]
        fn just_the_parts_that_matter_are_named_whatever_was_guessed(
            harmful in prop::collection::btree_set(0..90usize, 1..3),
            guess in 0..90usize,
        ) {
            let harmful = harmful.into_iter().map(part).collect_vec();
            let (end, _) = end(&[guess], |parts, _| harmful.iter().all(|it| parts.contains(it)));
            prop_assert_eq!(end, Next::Proved(harmful));
        }
    }

    #[test]
    fn a_right_guess_takes_few_runs() {
        assert_eq!(end(&[7], |parts, _| parts.contains(&part(8))), (Next::Proved(vec![part(8)]), 5));
    }

    #[test]
    fn nothing_is_proved_where_the_harm_stays_or_is_done_only_once() {
        assert_eq!(end(&[7], |_, _| false).0, Next::OutOfReach);
        assert_eq!(end(&[7], |_, run| run > 0).0, Next::NoEffect);
        assert_eq!(end(&[7], |_, _| true), (Next::NoEffect, 1));
    }
}
