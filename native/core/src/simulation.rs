//! A suite of scripted tests over numbered cells of state, for driving the search without a JVM.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use crate::run::{Executor, Failure, FailureKind, Halt, Lab, Mode, Outcome, Run, Sample, Step, Test};
use crate::state::{Change, Observation, Readers, State, Value};
use crate::suite::{Arrangement, Group, GroupId, Suite, Unit, UnitId};

/// The probe does not see cells from here on.
pub const HIDDEN: u8 = 100;
pub const CONSTANT: u8 = 200;

/// Cells start at 0. A test goes on after a failed expectation, as a tear-down would.
#[derive(Clone, Copy, Debug)]
pub enum Act {
    Set(u8, u8),
    Expect(u8, u8),
    ExpectOtherThan(u8, u8),
    /// Fails when both cells are set.
    ExpectEitherUnset(u8, u8),
    /// Sets the first cell, but only once in a JVM, which the second remembers.
    LoadOnce(u8, u8),
    /// Uses the class `p.Config`, whose initialiser copies this cell into [`CONSTANT`].
    UseConfig(u8),
    /// Fails in this many runs of a hundred.
    Toss(u32),
    /// As `Toss`, but only when the cell is set.
    TossIfSet(u8, u32),
    FailInFirstJvm,
    /// Fails in the JVMs whose number is a multiple of this one.
    FailEvery(usize),
    /// As `Toss`, but a failure sets the cell.
    TossAndLeave(u32, u8),
    /// Is stopped for taking too long.
    Hang,
    /// Ends one invocation of the test, and begins the next.
    NextInvocation,
    /// Fails beside another JVM.
    BindPort,
    /// Fails unless the run is faithful.
    NeedOwnFlags,
    /// As `NeedOwnFlags`, but only when the cell is set.
    NeedOwnFlagsIfSet(u8),
    /// Fails while the search is at an activity that starts with these words, as if a server had gone down.
    FailDuring(&'static str),
    /// Takes this many milliseconds more.
    Sleep(u64),
}

pub struct World {
    pub suite: Arc<Suite>,
    scripts: HashMap<UnitId, Vec<Act>>,
    random: RefCell<Xoshiro256PlusPlus>,
    pub jvms: Cell<usize>,
    pub executions: Cell<usize>,
    pub serial: Cell<bool>,
    pub activities: RefCell<Vec<String>>,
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
        Unit { id: format!("{class}#{method}"), class, method, group: 1 + index / methods, ..Unit::default() }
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
        let (jvms, executions, serial, activities) = Default::default();
        Self {
            suite: Arc::new(suite),
            scripts: HashMap::new(),
            random,
            jvms,
            executions,
            serial,
            activities,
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

    pub fn lab(&self) -> Lab<'_> {
        Lab::new(self.suite.clone(), Box::new(self))
    }

    pub fn play(&self, run: &Run, overlapped: bool) -> Sample {
        let mut sample = Sample { overlapped, ..Sample::new(run.profile.clone()) };
        let mut cells: BTreeMap<u8, u8> = BTreeMap::new();
        for (index, (test, script)) in run.order.iter().flat_map(|unit| self.tests_of(*unit, run)).enumerate() {
            let before = cells.clone();
            let failed = script.iter().filter(|act| !self.act(**act, &mut cells, &sample)).last();
            let outcome = match failed {
                Some(Act::Hang) => {
                    Outcome::Failed(Failure { kind: FailureKind::TimedOut, ..Failure::default() }.into())
                }
                Some(_) => Outcome::Failed(Arc::default()),
                None => Outcome::Passed,
            };
            let slept: u64 = script.iter().map(|act| if let Act::Sleep(millis) = act { *millis } else { 0 }).sum();
            let warm_up = if index == 0 { self.warm_up } else { 0 };
            sample.steps.push(Step { test, outcome, micros: 1_000 * (1 + slept + warm_up) });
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
            if run.profile.mode == Mode::Probed && (first_use || !changes.is_empty()) {
                sample.observations.push((index, Observation { changes, initialised, ..Observation::default() }));
            }
        }
        sample
    }

    fn tests_of(&self, unit: UnitId, run: &Run) -> Vec<(Test, &[Act])> {
        let script = self.scripts.get(&unit).map_or(&[][..], Vec::as_slice);
        let parts: Vec<_> = script.split(|act| matches!(act, Act::NextInvocation)).collect();
        let test = |number| Test { unit, invocation: (parts.len() > 1).then(|| format!("[{number}]").into()) };
        let takes_all = run.invocations.iter().all(|chosen| chosen.unit != unit);
        (1..).map(test).zip(parts.clone()).filter(|(test, _)| takes_all || run.invocations.contains(test)).collect()
    }

    fn act(&self, act: Act, cells: &mut BTreeMap<u8, u8>, sample: &Sample) -> bool {
        let read = |cell| cells.get(&cell).copied().unwrap_or_default();
        match act {
            Act::Set(cell, value) => cells.extend([(cell, value)]),
            Act::LoadOnce(cell, loaded) if read(loaded) == 0 => cells.extend([(cell, 1), (loaded, 1)]),
            Act::UseConfig(cell) if !cells.contains_key(&CONSTANT) => cells.extend([(CONSTANT, read(cell))]),
            Act::LoadOnce(..) | Act::UseConfig(_) | Act::Sleep(_) | Act::NextInvocation => {}
            Act::Expect(cell, value) => return read(cell) == value,
            Act::ExpectOtherThan(cell, value) => return read(cell) != value,
            Act::ExpectEitherUnset(a, b) => return read(a) == 0 || read(b) == 0,
            Act::Toss(percent) => return !self.random.borrow_mut().random_ratio(percent, 100),
            Act::TossIfSet(cell, percent) => return read(cell) == 0 || self.act(Act::Toss(percent), cells, sample),
            Act::FailInFirstJvm => return self.jvms.get() > 1,
            Act::FailEvery(jvms) => return !self.jvms.get().is_multiple_of(jvms),
            Act::TossAndLeave(percent, cell) => {
                let passed = self.act(Act::Toss(percent), cells, sample);
                cells.extend((!passed).then_some((cell, 1)));
                return passed;
            }
            Act::NeedOwnFlagsIfSet(cell) => return read(cell) == 0 || self.act(Act::NeedOwnFlags, cells, sample),
            Act::FailDuring(words) => return !self.activities.borrow().last().is_some_and(|it| it.starts_with(words)),
            Act::Hang => return false,
            Act::BindPort => return !sample.overlapped,
            Act::NeedOwnFlags => return sample.profile.mode == Mode::Faithful,
        }
        true
    }
}

impl Executor for &World {
    fn run(&mut self, runs: &[Run]) -> Result<Vec<Sample>, Halt> {
        self.executions.set(self.executions.get() + runs.iter().map(|run| run.order.len()).sum::<usize>());
        if self.jvms.get() + runs.len() > self.most_jvms {
            return Err(Halt::BudgetSpent);
        }
        for run in runs.iter().filter(|run| run.profile.mode == Mode::Faithful) {
            let repeats = !itertools::Itertools::all_unique(&mut run.order.iter());
            assert!(repeats || self.suite.is_legal(&run.order), "{:?} is illegal", run.order);
        }
        let overlap = runs.len() > 1 && !self.serial.get();
        let play = |run: &Run| {
            self.jvms.set(self.jvms.get() + 1);
            self.play(run, overlap && run.profile.mode != Mode::Faithful)
        };
        Ok(runs.iter().map(play).collect())
    }

    fn width(&self) -> usize {
        if self.serial.get() { 1 } else { 2 }
    }

    fn go_serial(&mut self, _reason: &str) {
        self.serial.set(true);
    }

    fn announce(&mut self, activity: &str, _executions: usize) {
        self.activities.borrow_mut().push(activity.to_owned());
    }
}

impl Readers for World {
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
