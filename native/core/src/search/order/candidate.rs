//! A cause in the making.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;

use crate::cause::{Exposure, Verdict};
use crate::judge::{Proof, Proofs};
use crate::run::{Company, Outcome, Test};
use crate::search::context::Context;
use crate::search::record::Run;
use crate::state::{Harmless, Named, State};
use crate::suite::{Order, Suite, UnitId};

/// What culprits do to the tests that depend on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Those tests are victims.
    Breaks,
    /// Those tests are brittle.
    Enables,
}

/// A shortest order that shows an effect.
#[derive(Clone, Debug)]
pub struct Witness {
    pub effect: Effect,
    /// The culprits and what they need, in order.
    pub ahead: Order,
    pub culprits: Order,
    pub test: Test,
}

/// Tests that a quick run showed to follow some culprits, and that wait for the judge.
pub struct Group {
    pub tests: Vec<Test>,
    pub culprits: Order,
    pub failing: Order,
    /// Culprits that break each other have none in common.
    pub passing: Option<Order>,
    /// Shrinking a chance failure ends at a few bystanders. A known culprit among them must not vouch for the rest.
    pub is_in_doubt: bool,
    /// What its tests added to a fresh JVM, beyond the first.
    pub micros: u64,
}

pub struct Candidate {
    pub effect: Effect,
    /// One for each set of culprits. Each has failed by itself in a faithful run.
    pub witnesses: Vec<Witness>,
    /// Those without a proof are likely.
    pub victims: BTreeMap<Test, Option<Proof>>,
    pub standing: Standing,
    pub waiting: Vec<Group>,
    /// Tests that failed behind a witness's culprits, but had not passed anywhere yet.
    pub put_off: Vec<(Witness, Test)>,
    /// The likeliest first; empty when unknown.
    pub state: Vec<Named>,
    pub exposure: Exposure,
    /// All that the first culprits left changed, and the values that proved harmless.
    pub left_behind: Vec<Named>,
    pub harmless: Harmless,
    /// Untried classmates of its culprits that change the same state. They are not blamed, but account for failures.
    pub presumed: Order,
    pub done: Done,
}

pub enum Standing {
    New,
    /// The judge has these tests, the first witness's among them.
    WithTheJudge(Vec<Test>, Rc<OnceCell<Proofs>>),
    Confirmed,
}

/// What has been tried for a candidate, so that it is not tried again.
#[derive(Default)]
pub struct Done {
    /// The culprits that ran ahead of the whole suite.
    pub fanned_out: Vec<Order>,
    /// Writers that were tried as culprits.
    pub writers: HashSet<UnitId>,
    /// Tests that were tried behind these units.
    pub screened: HashSet<(Order, Test)>,
    /// How many witnesses there were when the culprits last ran behind each other.
    pub among_themselves: usize,
    /// Victims that something on record spoke against, and that the judge heard again.
    pub heard_again: HashSet<Test>,
}

impl Effect {
    /// Whether `outcome` is the one that the culprits bring about.
    pub fn shows_in(self, outcome: Option<&Outcome>) -> bool {
        match self {
            Self::Breaks => outcome.is_some_and(|outcome| outcome.failure().is_some()),
            Self::Enables => outcome.is_some_and(Outcome::passed),
        }
    }

    pub fn verdict(self) -> Verdict {
        if self == Self::Breaks { Verdict::Victim } else { Verdict::Brittle }
    }
}

impl Witness {
    pub fn needs(&self) -> Order {
        self.ahead.iter().copied().filter(|unit| !self.culprits.contains(unit)).collect()
    }

    /// The order in which `targets` should fail, and the one in which they should pass.
    pub fn orders(&self, suite: &Suite, targets: &[UnitId]) -> (Order, Order) {
        let with = suite.legal(&[&self.ahead, targets].concat());
        let without = suite.without(&with, &self.culprits.iter().copied().collect());
        match self.effect {
            Effect::Breaks => (with, without),
            Effect::Enables => (without, with),
        }
    }

    pub fn failing_order(&self, suite: &Suite) -> Order {
        self.orders(suite, &[self.test.unit]).0
    }

    pub fn group(&self, suite: &Suite, tests: Vec<Test>) -> Group {
        let (failing, passing) = self.orders(suite, &units(&tests));
        Group { tests, culprits: self.culprits.clone(), failing, passing: Some(passing), is_in_doubt: false, micros: 0 }
    }
}

impl Candidate {
    pub fn culprits(&self) -> Order {
        self.witnesses.iter().flat_map(|witness| witness.culprits.clone()).unique().collect()
    }

    /// The test itself, or its unit as a whole.
    pub fn has_victim(&self, test: &Test) -> bool {
        let mut of_unit = self.victims.range(Test::from(test.unit)..).take_while(|(known, _)| known.unit == test.unit);
        of_unit.any(|(known, _)| known.overlaps(test))
    }

    pub fn add(&mut self, group: Group) {
        if !group.tests.is_empty() {
            group.tests.iter().for_each(|test| _ = self.victims.entry(test.clone()).or_default());
            self.waiting.push(group);
        }
    }

    pub fn explains(&self, run: &Run, step: usize) -> bool {
        let test = run.test(step);
        // Whether its culprits break each other is tried once all are known.
        let may_be_mutual = || {
            self.has_untried_culprits() && self.witnesses.iter().any(|witness| witness.culprits.contains(&test.unit))
        };
        (self.has_victim(test) || may_be_mutual())
            && (self.effect == Effect::Enables
                || self.ran_culprits_before(run, step)
                || self.presumed.iter().any(|unit| run.ran_before(&[*unit], step)))
    }

    pub fn ran_culprits_before(&self, run: &Run, step: usize) -> bool {
        self.witnesses.iter().any(|witness| run.ran_before(&witness.culprits, step))
    }

    /// Where no state is known, a shared victim that never fails alike behind the two has two causes.
    pub fn differs_from(&self, cx: &Context, culprits: &[UnitId], test: &Test) -> bool {
        if !self.state.is_empty() {
            return false;
        }
        let failures_behind = |wanted: (bool, bool)| {
            let failures = cx.record.all().filter_map(|run| {
                let step = run.position(test)?;
                let ran = (self.ran_culprits_before(&run, step), run.ran_before(culprits, step));
                run.failure(test).filter(|_| ran == wanted).cloned()
            });
            failures.collect_vec()
        };
        let (ours, theirs) = (failures_behind((true, false)), failures_behind((false, true)));
        let mut pairs = ours.iter().cartesian_product(&theirs).peekable();
        pairs.peek().is_some() && pairs.all(|(our, their)| our.signature() != their.signature())
    }

    pub fn has_untried_culprits(&self) -> bool {
        self.effect == Effect::Breaks && self.witnesses.len() > self.done.among_themselves.max(1)
    }

    pub fn states(&self) -> Vec<State> {
        self.state.iter().map(|named| named.state.clone()).collect()
    }

    /// False only where the bytecode shows no way from the test to the state.
    pub fn may_reach(&self, cx: &Context, test: &Test) -> bool {
        self.state.is_empty() || self.state.iter().any(|named| cx.reads(test.unit, &named.state) != Some(false))
    }

    /// Its trials may share a JVM with those about other state.
    pub fn company(&self) -> Company {
        if self.state.is_empty() { Company::Beside } else { Company::Pooled(self.states()) }
    }
}

pub fn units(tests: &[Test]) -> Order {
    tests.iter().map(|test| test.unit).unique().collect()
}
