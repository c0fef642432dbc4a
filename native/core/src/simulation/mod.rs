//! A suite of scripted tests over numbered cells of state, for driving the search without a JVM.

mod act;
mod executor;
mod overlaps;
mod questions;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IteratorRandom;

pub use self::act::{Act, CONSTANT, HIDDEN, Jvm, site};
use crate::Kind;
use crate::run::{
    Answer, Answers, Factor, Failure, FailureKind, Mode, Outcome, Sample, Scheduler, Setup, Step, Test, Trial,
};
use crate::state::{Change, Observation, ProjectCode, State, Value};
use crate::suite::{Arrangement, Group, GroupId, Suite, Unit, UnitId};

pub struct World {
    pub suite: Arc<Suite>,
    scripts: HashMap<UnitId, Vec<Act>>,
    random: RefCell<Xoshiro256PlusPlus>,
    seed: u64,
    /// How often each test has run.
    runs: RefCell<HashMap<UnitId, usize>>,
    /// JVMs, also those that were stopped.
    pub started: Cell<usize>,
    pub executions: Cell<usize>,
    /// What each JVM showed, in the order in which they ended.
    pub log: RefCell<Vec<Arc<Sample>>>,
    /// No JVM runs under a disturbance of this kind.
    pub refuses: Option<Kind>,
    /// In milliseconds, as are the other times.
    pub clock: Cell<u64>,
    /// The budget is spent after this many JVMs.
    pub most_jvms: usize,
    /// What the first test in a JVM takes more, in milliseconds.
    pub warm_up: u64,
}

pub fn suite(classes: u32, methods: u32, arrangement: impl Fn(u32) -> Arrangement) -> Suite {
    let group = |class| Group {
        parent: Some(GroupId(0)),
        class: Some(format!("p.C{class}")),
        arrangement: arrangement(class),
        tier: 0,
    };
    let unit = |index: u32| {
        let (class, method) = (format!("p.C{}", index / methods), format!("m{}", index % methods));
        Unit {
            id: format!("{class}#{method}"),
            class,
            method,
            group: 1 + index / methods,
            locks: Some(Vec::new()),
            ..Unit::default()
        }
    };
    Suite::new(
        [Group::default()].into_iter().chain((0..classes).map(group)).collect(),
        (0..classes * methods).map(unit).collect(),
    )
}

impl World {
    pub fn new(classes: u32, methods: u32, seed: u64) -> Self {
        Self::of(suite(classes, methods, |_| Arrangement::Free), seed)
    }

    pub fn of(suite: Suite, seed: u64) -> Self {
        let random = RefCell::new(Xoshiro256PlusPlus::seed_from_u64(seed));
        let (runs, started, executions, log, clock) = Default::default();
        Self {
            suite: Arc::new(suite),
            scripts: HashMap::new(),
            random,
            seed,
            runs,
            started,
            executions,
            log,
            clock,
            refuses: None,
            most_jvms: usize::MAX,
            warm_up: 0,
        }
    }

    /// Gives the script to a test that has none.
    pub fn plant(&mut self, script: &[Act]) -> UnitId {
        let free = self.suite.build_order().into_iter().filter(|unit| !self.scripts.contains_key(unit));
        let unit = free.choose(self.random.get_mut()).unwrap();
        self.plant_at(unit, script)
    }

    pub fn plant_at(&mut self, unit: UnitId, script: &[Act]) -> UnitId {
        self.scripts.insert(unit, script.to_vec());
        unit
    }

    pub fn scheduler(&self) -> Scheduler<'_> {
        Scheduler::new(self.suite.clone(), Box::new(self), self.seed)
    }

    pub fn jvms(&self) -> usize {
        self.started.get()
    }

    /// In a faithful JVM that is not counted.
    pub fn replay(&self, setup: &Setup) -> Sample {
        self.play(
            Arc::new(Trial { setup: setup.clone(), mode: Mode::Faithful, ..Trial::default() }),
            self.jvms(),
            false,
        )
    }

    fn play(&self, trial: Arc<Trial>, number: usize, overlapped: bool) -> Sample {
        let (setup, sample) = (&trial.setup, Sample { overlapped, ..Sample::new(Arc::clone(&trial)) });
        if self.refuses.is_some_and(|kind| setup.disturbance.has(kind)) {
            return Sample { refusal: Some("no hooks".into()), ..sample };
        }
        if setup.disturbance.questions().next().is_some() {
            return Sample {
                replies: setup.disturbance.questions().map(|it| self.reply(setup, it)).collect(),
                ..sample
            };
        }
        let (cells, failure, timeline) = Default::default();
        let mut jvm =
            Jvm { world: self, number, cells, sample, unit: UnitId(0), failure, timeline, answer: Answer::Usual };
        let (answers, mut runs) = (Answers::of(&setup.disturbance), HashMap::new());
        for (index, (test, script)) in setup.order.iter().flat_map(|unit| self.tests_of(*unit, setup)).enumerate() {
            let before = jvm.cells.clone();
            jvm.unit = test.unit;
            let run = *runs.entry(test.clone()).and_modify(|run| *run += 1).or_insert(1);
            jvm.answer = answers.get(&self.suite.unit(test.unit).id, run).cloned().unwrap_or(Answer::Usual);
            *self.runs.borrow_mut().entry(test.unit).or_default() += 1;
            let borrowed = self.start_culprit(&mut jvm, run as u32);
            let failed = script.iter().filter(|act| !jvm.act(**act)).last();
            jvm.cells.extend(borrowed);
            if setup.disturbance.factors.contains(&Factor::Watch(Kind::Parallel)) {
                jvm.sample.uses.extend(overlaps::uses(&test, script));
            }
            let (failure, cells, sample) = (std::mem::take(&mut jvm.failure), &jvm.cells, &mut jvm.sample);
            let outcome = match failed {
                Some(Act::Hang) => {
                    Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into())
                }
                Some(_) => Outcome::Failed(failure.into()),
                None => Outcome::Passed,
            };
            let timeline = std::mem::take(&mut jvm.timeline);
            if setup.disturbance.has(Kind::Timing) && !timeline.events.is_empty() {
                sample.timelines.insert(test.clone(), Arc::new(timeline));
            }
            let warm_up = if index == 0 { self.warm_up } else { 0 };
            sample.steps.push(Step { test, outcome, micros: 1_000 * (millis(script) + warm_up) });
            let value = |number: u8| Value::new(number.into(), &number.to_string());
            let changes = cells.range(..HIDDEN).filter_map(|(cell, now)| {
                let was = before.get(cell).copied().unwrap_or_default();
                let change = Change {
                    state: State::field("", &format!("s{cell}")),
                    before: Some(value(was)),
                    after: value(*now),
                };
                (was != *now).then_some(change)
            });
            let changes: Vec<_> = changes.collect();
            let first_use = cells.contains_key(&CONSTANT) && !before.contains_key(&CONSTANT);
            let initialised = Vec::from_iter(first_use.then(|| "p.Config".to_owned()));
            if trial.mode == Mode::Probed && (first_use || !changes.is_empty()) {
                sample.observations.push((index, Observation { changes, initialised, ..Observation::default() }));
            }
        }
        jvm.sample
    }

    fn tests_of(&self, unit: UnitId, setup: &Setup) -> Vec<(Test, &[Act])> {
        let script = self.scripts.get(&unit).map_or(&[][..], Vec::as_slice);
        let parts: Vec<_> = script.split(|act| matches!(act, Act::NextInvocation)).collect();
        let test = |number| Test { unit, invocation: (parts.len() > 1).then(|| format!("[{number}]").into()) };
        let takes_all = setup.invocations.iter().all(|chosen| chosen.unit != unit);
        (1..).map(test).zip(parts.clone()).filter(|(test, _)| takes_all || setup.invocations.contains(test)).collect()
    }
}

fn millis(script: &[Act]) -> u64 {
    1 + script.iter().map(|act| if let Act::Sleep(millis) = act { *millis } else { 0 }).sum::<u64>()
}

impl ProjectCode for World {
    fn readers(&self, state: &State) -> Option<Vec<UnitId>> {
        let cell: u8 = state.as_field()?.name[1..].parse().unwrap();
        let reads = |act: &Act| match *act {
            Act::Expect(read, _) | Act::ExpectOtherThan(read, _) => read == cell,
            Act::ExpectEitherUnset(a, b) => a == cell || b == cell,
            _ => false,
        };
        let mut readers: Vec<_> =
            self.scripts.iter().filter(|(_, script)| script.iter().any(reads)).map(|(unit, _)| *unit).collect();
        readers.sort();
        Some(readers)
    }

    fn is_own_class(&self, class: &str) -> bool {
        class.starts_with("p.")
    }

    fn copies_a_setting(&self, class: &str) -> bool {
        class == "p.Config"
    }

    fn initialiser_races(&self) -> Vec<(UnitId, Vec<UnitId>)> {
        let does = |unit: &UnitId, wanted: fn(&Act) -> bool| {
            self.scripts.get(unit).is_some_and(|acts| acts.iter().any(wanted))
        };
        let users =
            self.suite.build_order().into_iter().filter(|unit| does(unit, |act| matches!(act, Act::UseConfig(_))));
        let (racers, users): (Vec<_>, Vec<_>) = users.partition(|unit| does(unit, |act| matches!(act, Act::Set(..))));
        racers.into_iter().map(|racer| (racer, users.clone())).collect()
    }
}
