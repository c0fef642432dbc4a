//! Runs orders and disturbances in the hope that something fails.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::{join, join_all};
use itertools::Itertools;

use super::Breadth;
use super::context::{Background, Context};
use super::order::{Hint, OrderSearch};
use super::record::Run;
use crate::Kind;
use crate::plan::aim::{Aim, AimedOrder};
use crate::plan::{sweep, tuscan_orders};
use crate::run::{Disturbance, Factor, Mode, Purpose, Sample, Setup, Trial};
use crate::state::Suspect;
use crate::suite::{Order, UnitId};
use crate::tuning::explore::*;

/// The orders that are tried without a reason, and the aimed ones, with what the latest of each showed.
pub struct Sweep {
    watched: Vec<Order>,
    /// They carry the disturbances.
    quick: Vec<Setup>,
    latest: RefCell<Vec<Rc<Blind>>>,
    latest_aimed: RefCell<Vec<Rc<Run>>>,
}

pub struct Blind {
    /// As it was planned, with its culprits.
    setup: Setup,
    pub run: Rc<Run>,
    /// All that ran in its JVM. Culprits come last, so that they too meet the disturbance.
    pub whole: Arc<Sample>,
}

impl Sweep {
    pub fn new(cx: &Context) -> Self {
        let (suite, plan) = (cx.suite, cx.plan);
        let (mut orders, mut disturbances) = (blind_orders(cx), plan.packed().into_iter());
        let baseline = cx.record.baseline().sample.order();
        // A second writer of the same value shows only when it comes first, so the probe watches three orders.
        let quick = orders.split_off(WATCHED_ORDERS.min(orders.len())).into_iter();
        let quick = quick.map(|order| cx.setup(order).under(&disturbances.next().unwrap_or_default())).collect_vec();
        let in_focus = suite.in_build_order(suite.build_order().into_iter().filter(|unit| plan.in_focus(*unit)));
        let rest = disturbances.map(|disturbance| cx.setup(in_focus.clone()).under(&disturbance));
        let all = orders
            .into_iter()
            .map(|order| (true, cx.setup(order)))
            .chain(quick.into_iter().chain(rest).map(|it| (false, it)));
        let given = plan.orders.iter().map(|order| (true, cx.setup(suite.legal(order))));
        let own = given.chain(plan.shard.deal(all)).unique_by(|(_, setup)| setup.clone());
        let (watched, quick): (Vec<_>, Vec<_>) = own
            .filter(|(_, it)| it.order != baseline || !it.disturbance.is_none())
            .partition(|(is_watched, _)| *is_watched);
        let orders = watched.iter().chain(&quick).map(|(_, setup)| &setup.order).chain([&baseline]).unique().count();
        cx.notes.borrow_mut().found.effort.blind_orders = orders;
        Self {
            watched: watched.into_iter().map(|(_, setup)| setup.order).collect(),
            quick: quick.into_iter().map(|(_, setup)| setup).collect(),
            latest: RefCell::default(),
            latest_aimed: RefCell::default(),
        }
    }

    pub async fn watch(&mut self, cx: &Context<'_>) {
        let runs =
            cx.run_all(self.watched.iter().map(|order| cx.trial(blind_purpose(cx), Mode::Probed, order.clone()))).await;
        let runs =
            runs.into_iter().chain([cx.record.baseline()]).sorted_by_key(|run| std::cmp::Reverse(run.failed.len()));
        let blind = |run: Rc<Run>| Blind { setup: cx.setup(run.sample.order()), whole: Arc::clone(&run.sample), run };
        self.latest.replace(runs.take(ORDERS_BEHIND).map(blind).map(Rc::new).collect());
    }

    /// Runs the quick orders, and returns those that carried a disturbance.
    pub async fn finish(&self, cx: &Context<'_>, culprits: &HashSet<UnitId>) -> Vec<Rc<Blind>> {
        if self.quick.is_empty() {
            return Vec::new();
        }
        self.run_blind(cx, self.quick.clone(), culprits).await
    }

    /// A victim that fails today may have a second reason, which no other order need show.
    pub async fn repeat_the_baseline(&self, cx: &Context<'_>, known: &OrderSearch) {
        let baseline = cx.record.baseline();
        if let Some(step) = last_masked(&baseline, known).filter(|_| !cx.plan.brief) {
            run_without(cx, cx.setup(baseline.up_to(cx.suite, step)), &known.culprits()).await;
        }
    }

    /// Runs again, without the culprits, the latest orders in which those broke something.
    pub async fn repeat_what_was_masked(&self, cx: &Context<'_>, known: &OrderSearch) -> (Vec<Hint>, Vec<Rc<Blind>>) {
        let shortened = |blind: &Rc<Blind>| {
            Some(Setup { order: blind.run.up_to(cx.suite, last_masked(&blind.run, known)?), ..blind.setup.clone() })
        };
        let setups = self.latest.borrow().iter().filter_map(shortened).collect();
        let was_masked = self.latest_aimed.borrow().iter().any(|run| last_masked(run, known).is_some());
        let (culprits, victims) = (known.culprits(), if was_masked { known.victims() } else { HashSet::new() });
        join(self.aim(cx, &culprits, Some(&victims)), self.run_blind(cx, setups, &culprits)).await
    }

    async fn run_blind(&self, cx: &Context<'_>, setups: Vec<Setup>, culprits: &HashSet<UnitId>) -> Vec<Rc<Blind>> {
        let blind = join_all(setups.into_iter().map(|setup| run_without(cx, setup, culprits))).await;
        let blind = blind.into_iter().flatten().map(Rc::new).collect_vec();
        self.latest.replace(blind.clone());
        blind.into_iter().filter(|blind| blind.run.is_disturbed()).collect()
    }

    /// The tests with a record by themselves, and each test that the first run saw leak ahead of its likeliest victims.
    pub async fn aim_at_the_likeliest(&self, cx: &Context<'_>) -> Vec<Hint> {
        if !is_aimed(cx) {
            return Vec::new();
        }
        let (suspects, targets) = (own_suspects(cx, &HashSet::new()), cx.shuffled_targets());
        let pairs = cx.aim(&targets, |aim| aim.close(&suspects));
        self.run_aimed(cx, Vec::from_iter(pairs), lone_orders(cx)).await
    }

    /// With `only`, it is a second look at those targets.
    pub async fn aim(&self, cx: &Context<'_>, culprits: &HashSet<UnitId>, only: Option<&HashSet<UnitId>>) -> Vec<Hint> {
        if !is_aimed(cx) {
            return Vec::new();
        }
        let (suspects, mut targets) = (own_suspects(cx, culprits), cx.shuffled_targets());
        targets.retain(|unit| !culprits.contains(unit) && only.is_none_or(|only| only.contains(unit)));
        self.latest_aimed.take();
        let mut broad = cx.aim(&targets, |aim| aim.broad(&suspects));
        // A class in focus may only have run first in a JVM, where it paid for the warm-up. It is timed behind others
        // before the pairs are chosen, or a few of them would seem to fill the allowance.
        let early = if cx.plan.focus.is_some() { std::mem::take(&mut broad) } else { Vec::new() };
        let mut hints = self.run_aimed(cx, early, Vec::new()).await;
        let (narrow, legal) = cx.aim(&targets, |aim| {
            let pairs = aim.close(&suspects).into_iter();
            if only.is_some() {
                return (pairs.collect_vec(), Vec::new());
            }
            let all = own_suspects(cx, &HashSet::new());
            let writers = all.iter().filter(|suspect| !suspect.noisy).flat_map(|it| it.units.clone()).collect();
            let lone = if cx.plan.hurried { Vec::new() } else { lone_orders(cx) };
            (pairs.chain(races(cx, aim)).collect(), [vec![aim.orphans(&all, &writers)], lone].concat())
        });
        hints.extend(self.run_aimed(cx, [broad, narrow].concat(), legal).await);
        hints
    }

    /// Failures in `aimed` orders become hints, and those in `legal` ones become leads.
    async fn run_aimed(&self, cx: &Context<'_>, aimed: Vec<AimedOrder>, legal: Vec<Order>) -> Vec<Hint> {
        let orders = aimed.iter().map(AimedOrder::order).chain(legal).filter(|order| !order.is_empty());
        let runs = cx.run_all(orders.map(|order| cx.trial(Purpose::Aim, Mode::Fast, order))).await;
        cx.notes.borrow_mut().found.effort.aimed_orders += runs.len();
        self.latest_aimed.borrow_mut().extend(runs.iter().take(aimed.len()).cloned());
        aimed.iter().zip(&runs).flat_map(|(aimed, run)| Hint::all(aimed, run)).collect()
    }
}

fn last_masked(run: &Run, known: &OrderSearch) -> Option<usize> {
    run.failed.iter().copied().rfind(|step| known.masks(run, *step))
}

async fn run_without(cx: &Context<'_>, setup: Setup, culprits: &HashSet<UnitId>) -> Vec<Blind> {
    let rest = cx.suite.without(&setup.order, culprits);
    let kept: HashSet<UnitId> = rest.iter().copied().collect();
    let left_out = setup.order.iter().copied().filter(|unit| !kept.contains(unit) && !setup.disturbance.is_none());
    let last = cx.suite.legal(&left_out.collect_vec());
    let order = [&rest[..], &last].concat();
    if order.is_empty() {
        return Vec::new();
    }
    let trial = |order| Trial::new(blind_purpose(cx), Mode::Fast, Setup { order, ..setup.clone() });
    let whole = cx.queue.run(trial(order)).await;
    if whole.refusal.is_some() {
        // One kind's refusal must not cost the others that shared its JVM their search.
        let kinds = setup.disturbance.factors.iter().map(Factor::kind).unique();
        let mut instead = kinds.map(|kind| setup.disturbance.only(|it| it == kind)).collect_vec();
        if instead.len() <= 1 {
            cx.queue.note_refusal(&whole);
            instead.retain(|_| cx.plan.wants(Kind::Order));
            instead.fill(Disturbance::default());
        }
        let again = instead.iter().map(|it| Box::pin(run_without(cx, setup.clone().under(it), culprits)));
        return join_all(again).await.into_iter().flatten().collect();
    }
    // A culprit in a declared order brings its predecessors along, which then run for the second time.
    let again = last.iter().take_while(|unit| kept.contains(unit)).collect_vec();
    let end = whole.steps.iter().take_while(|step| kept.contains(&step.test.unit)).count();
    let end = end - whole.steps[..end].iter().rev().take_while(|step| again.contains(&&step.test.unit)).count();
    let run = cx.take_in(Arc::new(whole.part(Arc::new(trial(rest)), |step| step < end)));
    vec![Blind { setup, run, whole }]
}

/// These orders are too many to keep, so only those that show something new go on record.
pub async fn every_pair<'a>(cx: &'a Context<'_>, known: &mut OrderSearch, later: &Background<'a>) {
    if cx.plan.breadth < Breadth::Thorough || !cx.plan.wants(Kind::Order) {
        return;
    }
    let mut orders = cx.plan.shard.deal(tuscan_orders(cx.suite)).peekable();
    while orders.peek().is_some() {
        let trials = orders.by_ref().take(PAIR_ORDERS_AT_ONCE).map(|it| cx.trial(Purpose::EveryPair, Mode::Fast, it));
        for sample in join_all(trials.map(|trial| cx.queue.run(trial))).await {
            let run = Run::new(cx.suite, sample);
            cx.notes.borrow_mut().found.effort.orders_for_pairs += 1;
            if !run.failed.iter().all(|step| known.explains(&run, *step)) {
                cx.record.add(run);
            }
        }
        known.follow_leads(cx, later).await;
    }
}

fn blind_purpose(cx: &Context) -> Purpose {
    if cx.plan.breadth == Breadth::Given { Purpose::Given } else { Purpose::Sweep }
}

fn is_aimed(cx: &Context) -> bool {
    cx.plan.breadth >= Breadth::Aimed && cx.plan.wants(Kind::Order)
}

fn blind_orders(cx: &Context) -> Vec<Order> {
    let (suite, plan) = (cx.suite, cx.plan);
    let units = match (plan.breadth, &plan.focus) {
        _ if !is_aimed(cx) => return Vec::new(),
        (Breadth::Aimed, None) => return Vec::new(),
        (Breadth::Aimed, Some(focus)) => focus.iter().copied().collect(),
        _ => suite.build_order(),
    };
    let mut shuffles = sweep::shuffles(suite, &units, plan.seed);
    if plan.breadth == Breadth::Aimed {
        shuffles.truncate(1);
    }
    cx.notes.borrow_mut().found.effort.sweep = shuffles.iter().map(|order| sweep::fingerprint(suite, order)).collect();
    let mut sweep = [vec![sweep::reversed(suite, &units)], shuffles].concat();
    if let Some(focus) = &plan.focus {
        // By turns, all other tests come before the focus and after it.
        let in_focus: HashSet<_> = focus.iter().map(|unit| suite.class_of(*unit)).collect();
        for (index, order) in sweep.iter_mut().enumerate() {
            order.sort_by_key(|unit| {
                [in_focus.contains(&suite.class_of(*unit)), focus.contains(unit)].map(|is| is == (index % 2 == 0))
            });
            *order = suite.legal(order);
        }
    }
    sweep
}

/// Every shard sees the baseline, so its suspects are shared out. Others belong to the shard that saw them.
fn own_suspects(cx: &Context, culprits: &HashSet<UnitId>) -> Vec<Suspect> {
    let baseline = cx.record.baseline();
    let changed = baseline.sample.observations.iter().filter(|(_, observation)| !observation.changes.is_empty());
    let seen_by_all: HashSet<UnitId> = changed.map(|(step, _)| baseline.test(*step).unit).collect();
    let mut suspects = cx.leaks.borrow().suspects(cx.suite);
    suspects.retain(|suspect| {
        let is_own =
            !seen_by_all.contains(&suspect.units[0]) || cx.plan.shard.owns(&cx.suite.unit(suspect.units[0]).id);
        is_own && !suspect.units.iter().any(|unit| culprits.contains(unit))
    });
    suspects
}

/// A race with an initialiser shows only at the start of a JVM. A slow suite can afford more of them.
fn races(cx: &Context, aim: &Aim) -> Vec<AimedOrder> {
    let limit = cx.plan.limit(SHORT_RUNS).max((cx.cost(aim.targets) / MICROS_PER_RACE) as usize);
    let targets: HashSet<&UnitId> = aim.targets.iter().collect();
    let races = cx.code.initialiser_races().into_iter().map(|(racer, mut users)| {
        users.retain(|user| targets.contains(user) && (cx.plan.in_focus(racer) || cx.plan.in_focus(*user)));
        users.truncate(USERS_BEHIND_A_RACE);
        (racer, users)
    });
    let races = races.filter(|(racer, users)| targets.contains(racer) && !users.is_empty());
    cx.plan.shard.deal(races.take(limit)).map(|(racer, users)| aim.once_behind(racer, &users)).collect()
}

/// Tests with a record, and a few in focus, each by itself.
fn lone_orders(cx: &Context) -> Vec<Order> {
    let few_in_focus = cx.plan.focus.iter().filter(|focus| focus.len() <= SHORT_RUNS).flatten();
    let alone = cx.plan.suspects.iter().filter(|unit| cx.plan.in_focus(**unit)).chain(few_in_focus).unique();
    cx.plan.shard.deal(alone.take(cx.plan.limit(SHORT_RUNS))).map(|unit| cx.suite.legal(&[*unit])).collect()
}
