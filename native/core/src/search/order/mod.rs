//! Follows failures to the other tests that are to blame for them.
//!
//! A failure is shrunk to a witness, which becomes a candidate cause or joins one. A candidate explains failures, and
//! keeps its culprits out of later orders, while it still waits for the judge.

mod candidate;
mod describe;
mod establish;
mod fan_out;
mod guesses;
mod hints;
mod leads;
mod settle;
mod victims;
mod witness;
mod writers;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use self::candidate::{Candidate, Effect};
pub use self::hints::Hint;
use self::hints::Hints;
use super::context::Context;
use super::record::Run;
use crate::run::Test;
use crate::suite::{Order, UnitId};

#[derive(Default)]
pub struct OrderSearch {
    candidates: Vec<Candidate>,
    hints: Hints,
    /// How often each test was looked into.
    attempts: HashMap<Test, usize>,
    /// Tests that did not fail behind the writer which the probe named.
    probe_missed: HashSet<Test>,
    /// For tests that the judge let go as part of a group. They may have failed in no order that gives a lead.
    second_looks: Vec<Order>,
    looked_at_again: HashSet<Test>,
}

impl OrderSearch {
    pub fn take_hints(&mut self, hints: Vec<Hint>) {
        self.hints.add(hints);
    }

    /// Whether a candidate accounts for the failure at `step`.
    pub fn explains(&self, run: &Run, step: usize) -> bool {
        explains(&self.candidates, run, step)
    }

    /// Whether that failure would go away with the culprits.
    pub fn masks(&self, run: &Run, step: usize) -> bool {
        self.breaking().any(|candidate| candidate.explains(run, step))
    }

    pub fn is_victim(&self, test: &Test) -> bool {
        self.candidates.iter().any(|candidate| candidate.has_victim(test))
    }

    /// The tests that break others.
    pub fn culprits(&self) -> HashSet<UnitId> {
        self.breaking().flat_map(|candidate| [candidate.culprits(), candidate.presumed.clone()].concat()).collect()
    }

    pub fn victims(&self) -> HashSet<UnitId> {
        self.breaking().flat_map(|candidate| candidate.victims.keys().map(|test| test.unit)).collect()
    }

    fn breaking(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|candidate| candidate.effect == Effect::Breaks)
    }
}

fn explains(candidates: &[Candidate], run: &Run, step: usize) -> bool {
    run.upset.borrow().contains(run.test(step)) || candidates.iter().any(|candidate| candidate.explains(run, step))
}

/// Tests with a failure, in any run that explored, that nothing accounts for.
fn open_failures(cx: &Context, candidates: &[Candidate]) -> Vec<Test> {
    let open = |run: &Run| {
        run.failed
            .iter()
            .filter(|step| !explains(candidates, run, **step))
            .map(|step| run.test(*step).clone())
            .collect_vec()
    };
    cx.record.all().filter(|run| run.explores()).flat_map(|run| open(&run)).unique().collect()
}
