//! What all parts of one search share. They run side by side, so nothing here is borrowed across an `await`.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use futures::channel::mpsc;
use futures::future::{LocalBoxFuture, join, join_all};
use futures::{FutureExt, StreamExt};

use super::findings::Notes;
use super::record::{Record, Run};
use super::{Breadth, Plan};
use crate::cause::Cause;
use crate::judge::{Claim, Proofs, judge};
use crate::plan::Costs;
use crate::plan::aim::Aim;
use crate::plan::sweep::shuffles;
use crate::run::{Company, Mode, Purpose, Queue, Sample, Setup, Test, Trial};
use crate::state::{Leaks, ProjectCode, State};
use crate::suite::{Order, Suite, UnitId};
use crate::tuning::costs::MICROS_FOR_ANOTHER_JVM;

type Readers = Option<Rc<HashSet<UnitId>>>;

pub struct Context<'a> {
    pub queue: &'a Queue,
    pub suite: &'a Suite,
    pub plan: &'a Plan,
    pub code: &'a dyn ProjectCode,
    pub tell: &'a dyn Fn(&Cause),
    pub record: Record,
    pub costs: RefCell<Costs>,
    pub leaks: RefCell<Leaks>,
    pub notes: RefCell<Notes>,
    readers: RefCell<HashMap<State, Readers>>,
}

impl<'a> Context<'a> {
    pub fn new(
        queue: &'a Queue,
        plan: &'a Plan,
        code: &'a dyn ProjectCode,
        baseline: Arc<Sample>,
        tell: &'a dyn Fn(&Cause),
    ) -> Self {
        let (record, costs, notes, readers) = Default::default();
        let leaks = RefCell::new(plan.leaks.clone());
        let cx = Self { queue, suite: &queue.suite, plan, code, tell, record, costs, leaks, notes, readers };
        cx.take_in(baseline);
        cx
    }

    pub fn setup(&self, order: Order) -> Setup {
        Setup { classes: self.plan.classes.clone(), ..order.into() }
    }

    pub fn trial(&self, purpose: Purpose, mode: Mode, order: Order) -> Trial {
        Trial::new(purpose, mode, self.setup(order))
    }

    /// Runs a trial, and puts it on record.
    pub async fn run(&self, trial: Trial) -> Rc<Run> {
        self.take_in(self.queue.run(trial).await)
    }

    pub async fn run_all(&self, trials: impl IntoIterator<Item = Trial>) -> Vec<Rc<Run>> {
        join_all(trials.into_iter().map(|trial| self.run(trial))).await
    }

    /// For questions that accuse nobody, so that an answer on record need not be repeated.
    pub async fn recall_or_run(&self, trial: Trial) -> Rc<Run> {
        match self.recall(&trial) {
            Some(run) => run,
            None => self.run(trial).await,
        }
    }

    pub fn recall(&self, trial: &Trial) -> Option<Rc<Run>> {
        self.record.all().find(|run| {
            let earlier = &run.sample.trial;
            matches!(earlier.purpose, Purpose::Shrink | Purpose::Describe)
                && earlier.setup == trial.setup
                && (trial.mode == Mode::Fast || earlier.mode == trial.mode)
                && (!run.sample.had_company() || trial.company != Company::None)
                && (!run.sample.pooled || trial.company != Company::Beside)
        })
    }

    pub fn take_in(&self, sample: Arc<Sample>) -> Rc<Run> {
        if sample.trial.setup.disturbance.is_none() {
            self.costs.borrow_mut().learn(self.suite, &sample);
        }
        self.leaks.borrow_mut().learn(self.suite, &sample);
        self.record.add(Run::new(self.suite, sample))
    }

    /// A test that has also failed for no known reason is heard twice: coin tosses come before the judge too often.
    pub async fn judge_warily(&self, claim: Claim, is_explained: impl Fn(&Test) -> bool) -> Proofs {
        let mut proofs = judge(self.queue, &claim).await;
        let is_erratic =
            |test: &Test| self.record.has_passed(test) && self.record.plain().any(|run| run.failure(test).is_some());
        let tests: Vec<Test> = proofs.keys().filter(|test| !is_explained(test) && is_erratic(test)).cloned().collect();
        proofs.retain(|test, _| !tests.contains(test));
        proofs.extend(judge(self.queue, &claim.about(tests, self.suite)).await);
        proofs
    }

    /// In microseconds.
    pub fn cost(&self, order: &[UnitId]) -> u64 {
        self.costs.borrow().of(self.suite, order)
    }

    /// The microseconds that the tests may take under each sort of aimed disturbance.
    pub fn allowance(&self, least: u64) -> u64 {
        match self.plan.breadth {
            Breadth::Thorough => u64::MAX,
            _ => self.cost(&self.suite.build_order()) + least,
        }
    }

    /// Splits `units` between JVMs, class by class, where they take long enough to be worth the start of more.
    pub fn shares(&self, units: &[UnitId], cost: impl Fn(UnitId) -> u64) -> Vec<Order> {
        let whole: u64 = units.iter().map(|unit| cost(*unit)).sum();
        let jvms = (whole / MICROS_FOR_ANOTHER_JVM + 1).min(self.queue.width as u64);
        let (mut shares, mut before) = (vec![Order::new(); jvms as usize], 0);
        for class in self.suite.by_class(units) {
            let own: u64 = class.iter().map(|unit| cost(*unit)).sum();
            shares[((before + own / 2) * jvms / (whole + 1)) as usize].extend(class);
            before += own;
        }
        shares.retain(|share| !share.is_empty());
        shares
    }

    pub fn aim<T>(&self, targets: &[UnitId], plan: impl FnOnce(&Aim) -> T) -> T {
        let (costs, focus) = (self.costs.borrow(), self.plan.focus.as_ref());
        plan(&Aim {
            suite: self.suite,
            costs: &costs,
            code: self.code,
            leaks: &self.leaks.borrow(),
            focus,
            flaky: &self.plan.suspects,
            targets,
        })
    }

    /// All units, in an order that the sweep has not tried, so that aimed runs also meet new neighbours.
    pub fn shuffled_targets(&self) -> Order {
        shuffles(self.suite, &self.suite.build_order(), !self.plan.seed).swap_remove(0)
    }

    /// Whether `unit` may read `state`. `None` where that cannot be told.
    pub fn reads(&self, unit: UnitId, state: &State) -> Option<bool> {
        self.seems_to_read(unit, state).filter(|reads| *reads || !state.has_unseen_readers())
    }

    /// For guesses, which cost only time if they are wrong.
    pub fn seems_to_read(&self, unit: UnitId, state: &State) -> Option<bool> {
        if let Some(users) = self.leaks.borrow().users.get(state) {
            return Some(users.contains(&unit));
        }
        let mut known = self.readers.borrow_mut();
        if !known.contains_key(state) {
            known.insert(state.clone(), self.code.readers(state).map(|units| Rc::new(units.into_iter().collect())));
        }
        known[state].as_ref().map(|readers| readers.contains(&unit))
    }
}

/// Takes work that nothing waits for.
pub struct Background<'a>(mpsc::UnboundedSender<LocalBoxFuture<'a, ()>>);

impl<'a> Background<'a> {
    pub fn add(&self, work: impl Future<Output = ()> + 'a) {
        self.0.unbounded_send(work.boxed_local()).expect("the receiver outlives every sender");
    }
}

/// Ends once `main` has, and all that it left for later.
pub async fn with_background<'a>(main: impl AsyncFnOnce(Background<'a>)) {
    let (sender, receiver) = mpsc::unbounded();
    join(main(Background(sender)), receiver.for_each_concurrent(None, std::convert::identity)).await;
}
