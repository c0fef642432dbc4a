//! The search for tests that depend on their order.
//!
//! It explores until tests fail, then follows each failure to a cause or to chance. A cause explains many failures
//! at once, so the cost grows with the causes.

mod chance;
mod confirm;
mod culprits;
mod describe;
mod evidence;
mod explore;
mod fan_out;
mod findings;
mod guesses;
mod invocations;
mod leads;
mod repeats;
mod shard;
mod victims;
mod witness;
mod writers;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

pub use findings::{Cause, Effect, Exposure, Findings, InvocationLeak, Loner, Proof, Witness};
pub use shard::Shard;

use self::evidence::{Evidence, Purpose, Trial};
use self::leads::Hint;
use crate::plan::Costs;
use crate::run::{Halt, Lab, Mode, Profile, Run, Sample, Test, Variant};
use crate::state::{Leaks, Readers};
use crate::suite::{Order, Suite, UnitId};

/// Failing and passing this many times, each when it should, a coin toss gets through once in a thousand.
pub const CONFIRMATIONS: usize = 5;
/// Whether each run of a confirmation is of the failing order. It has no rhythm, not even in its first three, so a
/// test that fails every second or third time does not follow it.
const TURNS: [bool; 2 * CONFIRMATIONS] = [true, true, false, false, true, false, false, true, false, true];

#[derive(Clone, Default)]
pub struct Plan {
    pub seed: u64,
    pub breadth: Breadth,
    pub shard: Shard,
    /// Only findings that involve these units are wanted.
    pub focus: Option<BTreeSet<UnitId>>,
    /// Units with a record of flaking. They are also tried by themselves, and their failures are followed first.
    pub suspects: Order,
    /// Tried first.
    pub orders: Vec<Order>,
    /// What earlier searches learnt about units that have not changed since.
    pub leaks: Leaks,
    /// One culprit for each failure in the given orders is enough: other victims and culprits are not looked for.
    pub brief: bool,
    /// Applied to every run.
    pub variant: Option<Arc<Variant>>,
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// The baseline and [`Plan::orders`].
    Given,
    /// Orders aimed at leaks, and shuffles of the units in focus.
    Aimed,
    #[default]
    Sweep,
    Thorough,
}

/// `baseline` is a run of a legal order, probed if possible. After a halt the findings hold what was confirmed.
pub fn search(lab: &mut Lab, plan: &Plan, readers: &dyn Readers, baseline: Arc<Sample>) -> (Findings, Option<Halt>) {
    let mut search = Search {
        suite: Arc::clone(&lab.suite),
        lab,
        plan,
        readers,
        evidence: Evidence::default(),
        costs: Costs::default(),
        found: Findings { leaks: plan.leaks.clone(), ..Findings::default() },
        hints: VecDeque::new(),
        idle_hints: HashMap::new(),
        followed: HashSet::new(),
        attempts: HashMap::new(),
        tried_as_culprit: HashSet::new(),
        screened: HashSet::new(),
        shaky: BTreeMap::new(),
    };
    search.take_in(baseline, true, Purpose::Explore);
    let halt = search.carry_out().err();
    (search.conclude(), halt)
}

struct Search<'a, 'lab> {
    lab: &'a mut Lab<'lab>,
    suite: Arc<Suite>,
    plan: &'a Plan,
    readers: &'a dyn Readers,
    evidence: Evidence,
    costs: Costs,
    found: Findings,
    /// Failures in illegal orders, still to be shown in legal ones.
    hints: VecDeque<Hint>,
    /// How often a hint about each test showed nothing.
    idle_hints: HashMap<Test, usize>,
    /// Failures that were looked into, as the trial's number and the step.
    followed: HashSet<(usize, usize)>,
    attempts: HashMap<Test, usize>,
    /// Writers that were tried for a cause, by its index.
    tried_as_culprit: HashSet<(usize, UnitId)>,
    /// Tests that were tried behind these units.
    screened: HashSet<(Order, Test)>,
    /// Tests whose failure did not hold up, each with the shortest order in which it was seen.
    shaky: BTreeMap<Test, Order>,
}

impl Search<'_, '_> {
    fn carry_out(&mut self) -> Result<(), Halt> {
        self.explore()?;
        self.follow_leads()?;
        self.explore_thoroughly()?;
        if !self.plan.brief {
            self.look_behind_causes()?;
        }
        self.settle_doubts()?;
        self.judge_shaky()?;
        self.judge_failing()?;
        self.judge_by_record();
        Ok(())
    }

    fn conclude(mut self) -> Findings {
        self.drop_doubtful_victims();
        self.name_states();
        let mut found = self.found;
        found.unfollowed = found.unfollowed.iter().filter(|test| !found.names(test)).cloned().collect();
        let is_unconfirmed = |test: &Test| !found.names(test) && !found.unfollowed.contains(test);
        found.unconfirmed = self.shaky.into_keys().filter(is_unconfirmed).collect();
        if let Some(focus) = &self.plan.focus {
            found.keep_involving(focus);
        }
        found
    }

    fn profile(&self, mode: Mode) -> Profile {
        Profile { mode, variant: self.plan.variant.clone() }
    }

    /// Runs legal orders.
    fn run(&mut self, mode: Mode, purpose: Purpose, orders: Vec<Order>) -> Result<Vec<Arc<Trial>>, Halt> {
        self.run_each(purpose, orders.into_iter().map(|order| (mode, order)).collect())
    }

    fn run_each(&mut self, purpose: Purpose, orders: Vec<(Mode, Order)>) -> Result<Vec<Arc<Trial>>, Halt> {
        let runs = orders.into_iter().map(|(mode, order)| Run::new(self.profile(mode), order)).collect();
        Ok(self.lab.run_all(runs)?.into_iter().map(|sample| self.take_in(sample, true, purpose)).collect())
    }

    fn run_one(&mut self, mode: Mode, purpose: Purpose, order: Order) -> Result<Arc<Trial>, Halt> {
        Ok(self.run(mode, purpose, vec![order])?.remove(0))
    }

    fn take_in(&mut self, sample: Arc<Sample>, legal: bool, purpose: Purpose) -> Arc<Trial> {
        self.costs.learn(&self.suite, &sample);
        self.found.leaks.learn(&self.suite, &sample);
        self.evidence.add(sample, legal, purpose)
    }

    /// A thorough search follows every failure.
    fn limit(&self, usual: usize) -> usize {
        if self.plan.breadth == Breadth::Thorough { usize::MAX } else { usual }
    }

    fn in_focus(&self, unit: UnitId) -> bool {
        self.plan.focus.as_ref().is_none_or(|focus| focus.contains(&unit))
    }

    fn announce(&mut self, activity: &str, executions: usize) {
        self.lab.executor.announce(activity, executions);
    }

    /// A test's id without its package.
    fn name(&self, test: &Test) -> String {
        let package = self.suite.unit(test.unit).class.rfind('.').map_or(0, |dot| dot + 1);
        test.id(&self.suite)[package..].to_owned()
    }
}
