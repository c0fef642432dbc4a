//! Runs orders in the hope that something fails.

use std::collections::HashSet;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{Breadth, Effect, Search};
use crate::plan::aim::{Aim, Lane};
use crate::plan::{sweep, tuscan_orders};
use crate::run::{Halt, Mode, Run};
use crate::state::Suspect;
use crate::suite::{Order, UnitId};

/// Fresh JVMs for each of: tests that may race an initialiser, and tests with a record or in focus.
const SHORT_RUNS: usize = 6;
const MICROS_PER_RACE: u64 = 2_000_000;
const USERS_BEHIND_A_RACE: usize = 40;
const TUSCAN_BATCH: usize = 16;
/// How often the search looks behind the causes that it has found, and in how many blind orders each time.
const ROUNDS_BEHIND: usize = 4;
const ORDERS_BEHIND: usize = 2;
const AIMING: &str = "Aiming at what tests leave behind";

impl Search<'_, '_> {
    pub(super) fn explore(&mut self) -> Result<(), Halt> {
        let mut blind = self.blind_orders();
        self.found.blind_orders = 1 + blind.len();
        // An order that would leave a JVM idle waits for the aimed ones, unless they need what the probe sees in it.
        let odd = blind.len() % self.lab.executor.width() == 1 && self.plan.breadth >= Breadth::Aimed;
        let deferred = blind.pop_if(|(mode, _)| odd && *mode == Mode::Fast).map(|(_, order)| order);
        if !blind.is_empty() {
            let executions = blind.iter().map(|(_, order)| order.len()).sum();
            self.announce(
                if self.plan.breadth == Breadth::Given { "Trying other orders" } else { "Sweeping other orders" },
                executions,
            );
            self.run_each(Purpose::Explore, blind)?;
        }
        if self.plan.breadth < Breadth::Aimed {
            return Ok(());
        }
        let suspects = self.own_suspects();
        let targets = self.shuffled_targets();
        let mut broad = self.aim(&targets).broad(&suspects);
        self.found.aimed_orders = broad.len();
        // A class in focus may only have run first in a JVM, where it paid for the warm-up. It is timed behind others
        // before the pairs are chosen, or a few of them would seem to fill the allowance.
        if self.plan.focus.is_some() {
            self.run_lanes(AIMING, Mode::Fast, std::mem::take(&mut broad), Vec::new())?;
        }
        let aim = self.aim(&targets);
        let writers =
            suspects.iter().filter(|suspect| !suspect.noisy).flat_map(|suspect| suspect.units.clone()).collect();
        let mut short = [vec![aim.orphans(&suspects, &writers)], self.lone_orders()].concat();
        short.retain(|order| !order.is_empty());
        let narrow = aim.close(&suspects).into_iter().chain(self.race_lanes(&aim)).collect_vec();
        self.found.aimed_orders += narrow.len() + short.len();
        self.run_lanes(AIMING, Mode::Fast, [broad, narrow].concat(), deferred.into_iter().chain(short).collect())
    }

    /// Tuscan orders are too many to keep, so only those that show something new become evidence.
    pub(super) fn explore_thoroughly(&mut self) -> Result<(), Halt> {
        if self.plan.breadth < Breadth::Thorough {
            return Ok(());
        }
        let suite = self.suite.clone();
        let own_orders = || self.plan.shard.deal(tuscan_orders(&suite));
        let (mut left, orders): (usize, _) = (own_orders().map(|order| order.len()).sum(), own_orders());
        for batch in &orders.chunks(TUSCAN_BATCH) {
            self.announce("Covering every pair", left);
            let runs = batch.map(|order| Run::new(self.profile(Mode::Fast), order)).collect_vec();
            for sample in self.lab.run_unrecorded(&runs)? {
                let failed = sample.steps.iter().positions(|step| step.outcome.failure().is_some()).collect_vec();
                let trial = self.evidence.add(sample, true, Purpose::Explore);
                if failed.iter().all(|step| self.is_explained(&trial, *step)) {
                    self.evidence.trials.pop();
                }
            }
            left -= runs.iter().map(|run| run.order.len()).sum::<usize>();
            self.found.tuscan_orders += runs.len();
            self.follow_leads()?;
        }
        Ok(())
    }

    /// A test that one cause breaks cannot show a second one. So the orders that failed are tried without the culprits.
    pub(super) fn look_behind_causes(&mut self) -> Result<(), Halt> {
        let mut removed = HashSet::new();
        let blind = self.evidence.explorations().take(self.found.blind_orders).cloned().collect_vec();
        let mut failing = blind.into_iter().filter(|trial| !trial.failed.is_empty()).collect_vec();
        failing.sort_by_key(|trial| std::cmp::Reverse(trial.failed.len()));
        for round in 0..ROUNDS_BEHIND {
            let breaking = self.found.causes.iter().filter(|cause| cause.effect == Effect::Breaks).collect_vec();
            let culprits: HashSet<UnitId> =
                breaking.iter().flat_map(|cause| [cause.culprits(), cause.presumed.clone()].concat()).collect();
            if culprits == removed {
                break;
            }
            removed = culprits;
            let masked: HashSet<UnitId> =
                breaking.iter().flat_map(|cause| cause.victims.keys().map(|test| test.unit)).collect();
            let turn = failing.iter().cycle().skip(round * ORDERS_BEHIND).take(ORDERS_BEHIND.min(failing.len()));
            let orders = turn.filter_map(|trial| {
                let last = *trial.failed.iter().rfind(|step| masked.contains(&trial.step(**step).test.unit))?;
                let order = self.suite.legal(&[trial.sample.before(last), vec![trial.step(last).test.unit]].concat());
                Some(self.suite.without(&order, &removed)).filter(|rest| rest.len() < order.len() && !rest.is_empty())
            });
            let orders = orders.collect();
            let mut lanes = Vec::new();
            if self.plan.breadth >= Breadth::Aimed {
                let mut suspects = self.own_suspects();
                suspects.retain(|suspect| !suspect.units.iter().any(|unit| removed.contains(unit)));
                let mut targets = self.shuffled_targets();
                targets.retain(|unit| masked.contains(unit) && !removed.contains(unit));
                lanes = self.aim(&targets).lanes(&suspects);
            }
            self.run_lanes("Looking behind the known causes", Mode::Fast, lanes, orders)?;
            self.follow_leads()?;
        }
        Ok(())
    }

    /// Runs `lanes`, whose failures become hints, beside `legal` orders, whose failures become leads.
    pub(super) fn run_lanes(
        &mut self,
        activity: &str,
        mode: Mode,
        lanes: Vec<Lane>,
        legal: Vec<Order>,
    ) -> Result<(), Halt> {
        let orders = lanes.iter().map(Lane::order).chain(legal);
        let runs = orders.map(|order| Run::new(self.profile(mode), order)).collect_vec();
        if runs.is_empty() {
            return Ok(());
        }
        self.announce(activity, runs.iter().map(|run| run.order.len()).sum());
        for (index, sample) in self.lab.run_all(runs)?.into_iter().enumerate() {
            let trial = self.take_in(sample, index >= lanes.len(), Purpose::Explore);
            if let Some(lane) = lanes.get(index) {
                self.take_hints(lane, &trial);
            }
        }
        Ok(())
    }

    pub(super) fn aim<'s>(&'s self, targets: &'s [UnitId]) -> Aim<'s> {
        Aim { suite: &self.suite, costs: &self.costs, readers: self.readers, focus: self.plan.focus.as_ref(), targets }
    }

    /// In an order that the sweep has not tried, so that aimed runs also meet new neighbours.
    pub(super) fn shuffled_targets(&self) -> Order {
        sweep::shuffles(&self.suite, &self.suite.build_order(), !self.plan.seed).swap_remove(0)
    }

    fn blind_orders(&mut self) -> Vec<(Mode, Order)> {
        let (suite, plan) = (&self.suite, self.plan);
        let mut orders = plan.orders.iter().map(|order| (Mode::Probed, suite.legal(order))).collect_vec();
        let units = match (plan.breadth, &plan.focus) {
            (Breadth::Given, _) | (Breadth::Aimed, None) => return orders,
            (Breadth::Aimed, Some(focus)) => focus.iter().copied().collect(),
            _ => suite.build_order(),
        };
        let mut shuffles = sweep::shuffles(suite, &units, plan.seed);
        if plan.breadth == Breadth::Aimed {
            shuffles.truncate(1);
        }
        self.found.sweep = shuffles.iter().map(|order| sweep::fingerprint(suite, order)).collect();
        let mut sweep = [vec![sweep::reversed(suite, &units)], shuffles].concat();
        if let Some(focus) = &plan.focus {
            // By turns, all other tests come before the focus and after it.
            for (index, order) in sweep.iter_mut().enumerate() {
                let in_focus: HashSet<_> = focus.iter().map(|unit| suite.class_of(*unit)).collect();
                let side = |unit: &UnitId| {
                    [in_focus.contains(&suite.class_of(*unit)), focus.contains(unit)].map(|is| is == (index % 2 == 0))
                };
                order.sort_by_key(side);
                *order = suite.legal(order);
            }
        }
        // A second writer of the same value shows only when it comes first, so the probe watches three orders.
        let modes = [Mode::Probed, Mode::Probed].into_iter().chain(std::iter::repeat(Mode::Fast));
        orders.extend(plan.shard.deal(modes.zip(sweep)));
        let baseline = self.evidence.baseline().sample.order();
        orders.retain(|(_, order)| *order != baseline);
        orders.into_iter().unique_by(|(_, order)| order.clone()).collect()
    }

    /// Every shard sees the baseline, so its suspects are shared out. Others belong to the shard that saw them.
    fn own_suspects(&self) -> Vec<Suspect> {
        let baseline = &self.evidence.baseline().sample;
        let changed = baseline.observations.iter().filter(|(_, observation)| !observation.changes.is_empty());
        let seen_by_all: HashSet<UnitId> = changed.map(|(step, _)| baseline.steps[*step].test.unit).collect();
        let mut suspects = self.found.leaks.suspects(&self.suite);
        suspects.retain(|suspect| {
            !seen_by_all.contains(&suspect.units[0]) || self.plan.shard.owns(&self.suite.unit(suspect.units[0]).id)
        });
        suspects
    }

    /// A race shows only at the start of a JVM. A slow suite can afford more of them.
    fn race_lanes(&self, aim: &Aim) -> Vec<Lane> {
        let affordable = self.costs.of(&self.suite, aim.targets) / MICROS_PER_RACE;
        let limit = self.limit(SHORT_RUNS).max(affordable as usize);
        let races = self.readers.initialiser_races().into_iter().map(|(racer, mut users)| {
            users.retain(|user| self.in_focus(racer) || self.in_focus(*user));
            users.truncate(USERS_BEHIND_A_RACE);
            (racer, users)
        });
        let races = self.plan.shard.deal(races.filter(|(_, users)| !users.is_empty()).take(limit));
        races.map(|(racer, users)| aim.once_behind(racer, &users)).collect()
    }

    /// Tests with a record, and a few in focus, each by itself.
    fn lone_orders(&self) -> Vec<Order> {
        let few_in_focus = self.plan.focus.iter().filter(|focus| focus.len() <= SHORT_RUNS).flatten();
        let alone = self.plan.suspects.iter().filter(|unit| self.in_focus(**unit)).chain(few_in_focus).unique();
        self.plan.shard.deal(alone.take(self.limit(SHORT_RUNS))).map(|unit| self.suite.legal(&[*unit])).collect()
    }
}
