//! What a scripted test can do, and what it sees of its JVM.

use std::collections::BTreeMap;

use rand::RngExt;

use super::World;
use crate::Kind;
use crate::run::{
    Action, Answer, Disturbance, Factor, Failure, FailureKind, Frame, HashOrder, Mode, Purpose, Sample, Timeline,
    Touch, What, seed_for,
};
use crate::suite::UnitId;

/// The probe does not see cells from here on.
pub const HIDDEN: u8 = 100;
pub const CONSTANT: u8 = 200;

/// Cells start at 0. A test goes on after a failed expectation, as a tear-down would.
#[derive(Clone, Copy, Debug)]
pub enum Act {
    Set(u8, u8),
    Expect(u8, u8),
    ExpectOtherThan(u8, u8),
    /// Fails, in a way of its own, if the cell is set, and clears it.
    UseUp(u8),
    /// Sets the cell for a moment, and puts it back.
    Borrow(u8),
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
    /// Fails in trials with this purpose, as if a server had gone down.
    FailDuring(Purpose),
    /// Fails each time that the number of its own runs, in all JVMs, is a multiple of this one.
    FailEveryRun(usize),
    /// Asks the JDK at this line, and is content with any answer.
    Touch(What, u32),
    /// Fails unless the collection of this line has the JDK's own order.
    ExpectKept(u32),
    /// Fails if this line is given another zone, locale or charset.
    ExpectUsual(What, u32),
    /// Hands work over at this line, sleeps for 100 ms, and fails if the work is not done.
    Race(u32),
    /// As `Race`, but without the sleep, so the work is done in this many runs of a hundred.
    Hope(u32, u32),
    /// Hands work over at this line, and waits for it with this many milliseconds to spare of a second.
    Await(u32, u32),
    /// Waits for ever if it is late at this line. While the cell is set, only the time limit shows that.
    MissSignal(u32, u8),
    /// A worker writes at this line, where being late does no harm.
    Scribble(u32),
    /// Draws a number at this line, and fails for this many seeds of a thousand.
    Draw(u32, u32),
    /// Asks at this line, and fails for the answers that the function accepts.
    Ask(What, u32, fn(&Answer) -> bool),
    FailIf(fn(&mut Jvm) -> bool),
    /// Takes this many milliseconds more.
    Sleep(u64),
}

pub struct Jvm<'a> {
    pub(super) world: &'a World,
    pub(super) number: usize,
    pub(super) cells: BTreeMap<u8, u8>,
    /// What has happened in it so far.
    pub sample: Sample,
    /// The test that is running, and how it fails if it does.
    pub(super) unit: UnitId,
    pub failure: Failure,
    pub(super) timeline: Timeline,
    pub(super) answer: Answer,
}

pub fn site(line: u32) -> Frame {
    Frame { class: "p.Main".into(), method: format!("at{line}"), line }
}

impl Jvm<'_> {
    pub fn disturbance(&self) -> &Disturbance {
        &self.sample.trial.setup.disturbance
    }

    pub fn order_at(&mut self, line: u32) -> HashOrder {
        self.touch(What::Collection, line);
        let order = if self.reaches(line) { self.disturbance().hash_order() } else { self.disturbance().elsewhere };
        order.unwrap_or(HashOrder::Kept)
    }

    /// Empty for the machine's own.
    pub fn default_at(&mut self, what: What, line: u32) -> String {
        let value = self.disturbance().factors.iter().find_map(|factor| match (what, factor) {
            (What::Zone, Factor::Zone(value))
            | (What::Locale, Factor::Locale(value))
            | (What::Charset, Factor::Charset(value)) => Some(value.clone()),
            _ => None,
        });
        if value.is_some() {
            self.touch(what, line);
        }
        value.filter(|_| self.reaches(line)).unwrap_or_default()
    }

    /// The zone whose local time this line sees.
    pub fn hour_at(&mut self, line: u32) -> String {
        let moved = self.disturbance().factors.iter().find_map(|factor| match factor {
            Factor::Clock { zone, .. } => Some(zone.clone()),
            _ => None,
        });
        moved.unwrap_or_else(|| self.default_at(What::Zone, line))
    }

    fn reaches(&self, line: u32) -> bool {
        self.disturbance().sites.is_empty() || self.disturbance().sites.contains(&site(line))
    }

    fn touch(&mut self, what: What, line: u32) {
        let is_traced = |kind| self.disturbance().tracing.is_some_and(|tracing| tracing.kind == kind);
        let is_noted = match what {
            What::Collection | What::Listing | What::Rows => is_traced(Kind::Unordered),
            What::Zone | What::Locale | What::Charset => is_traced(Kind::Environment),
            _ => self.disturbance().is_watched() || self.disturbance().tracing.is_some(),
        };
        if is_noted {
            let own = self.sample.touches.entry(self.unit).or_default();
            let value = (1 + own.iter().filter(|touch| touch.what == what).count()).to_string();
            own.push(Touch { value, ..Touch::at(what, Some(site(line))) });
        }
    }

    /// How many milliseconds late the thread is there. A hold without a length lasts for `at_most`.
    fn pass(&mut self, thread: u32, action: Action, line: u32, at_most: u32) -> u32 {
        let event = self.timeline.add(thread, action, line, "");
        let (id, holds) = (&self.world.suite.unit(self.unit).id, self.sample.trial.setup.disturbance.holds());
        let mut own = holds.filter(|hold| hold.test == *id && hold.point == event.point && hold.visit == event.visit);
        let millis = own.next().map_or(0, |hold| hold.millis.unwrap_or(at_most));
        (event.was_held, event.micros) = (millis > 0, 1000 * u64::from(millis));
        millis
    }

    /// False if the test fails by it.
    pub(super) fn act(&mut self, act: Act) -> bool {
        let cells = &mut self.cells;
        let read = |cell| cells.get(&cell).copied().unwrap_or_default();
        match act {
            Act::Set(cell, value) => cells.extend([(cell, value)]),
            Act::LoadOnce(cell, loaded) if read(loaded) == 0 => cells.extend([(cell, 1), (loaded, 1)]),
            Act::UseConfig(cell) if !cells.contains_key(&CONSTANT) => cells.extend([(CONSTANT, read(cell))]),
            Act::LoadOnce(..) | Act::UseConfig(_) | Act::Borrow(_) | Act::Sleep(_) | Act::NextInvocation => {}
            Act::Expect(cell, value) => return read(cell) == value,
            Act::ExpectOtherThan(cell, value) => return read(cell) != value,
            Act::UseUp(cell) => {
                let was_set = cells.insert(cell, 0).is_some_and(|value| value != 0);
                self.failure.exception.extend(was_set.then_some("UsedUp"));
                return !was_set;
            }
            Act::ExpectEitherUnset(a, b) => return read(a) == 0 || read(b) == 0,
            Act::Toss(percent) => return !self.world.random.borrow_mut().random_ratio(percent, 100),
            Act::TossIfSet(cell, percent) => return read(cell) == 0 || self.act(Act::Toss(percent)),
            Act::FailInFirstJvm => return self.number > 1,
            Act::FailEvery(jvms) => return !self.number.is_multiple_of(jvms),
            Act::TossAndLeave(percent, cell) => {
                let passed = self.act(Act::Toss(percent));
                self.cells.extend((!passed).then_some((cell, 1)));
                return passed;
            }
            Act::NeedOwnFlagsIfSet(cell) => return read(cell) == 0 || self.act(Act::NeedOwnFlags),
            Act::FailDuring(purpose) => return self.sample.trial.purpose != purpose,
            Act::FailEveryRun(period) => return !self.world.runs.borrow()[&self.unit].is_multiple_of(period),
            Act::Touch(what, line) => self.touch(what, line),
            Act::ExpectKept(line) => return self.order_at(line) == HashOrder::Kept,
            Act::ExpectUsual(what, line) => return self.default_at(what, line).is_empty(),
            Act::Race(line) => {
                self.timeline.add(0, Action::Sleep, line + 1, "");
                return self.pass(1, Action::Work, line, 128) < 100;
            }
            Act::Hope(line, percent) => {
                let is_ahead = self.pass(0, Action::Start, line, 10) > 0 || !self.act(Act::Toss(percent));
                return self.pass(1, Action::Work, line, 10) == 0 && is_ahead;
            }
            Act::Await(line, spare) => {
                let late = self.pass(1, Action::Work, line, 700);
                self.timeline.add(0, Action::Wait, line + 1, "").micros =
                    1000 * u64::from(1000 - spare + late.min(spare));
                return late < spare;
            }
            Act::MissSignal(line, cell) => {
                let is_seen = read(cell) == 0;
                self.timeline.is_stuck = self.pass(1, Action::Work, line, 10) > 0;
                if self.timeline.is_stuck && !is_seen {
                    (self.timeline, self.failure.kind) = (Timeline::default(), FailureKind::TimedOut);
                    return false;
                }
                return !self.timeline.is_stuck;
            }
            Act::Scribble(line) => _ = self.pass(line, Action::Write, line, 10),
            Act::Draw(line, per_mille) => {
                self.touch(What::Random, line);
                return match self.answer {
                    Answer::Draws(seed) => seed_for(seed.into(), "draw", 0) % 1000 >= per_mille,
                    _ => !self.world.random.borrow_mut().random_ratio(per_mille, 1000),
                };
            }
            Act::Ask(what, line, breaks) => {
                self.touch(what, line);
                return !breaks(&self.answer);
            }
            Act::FailIf(fails) => return !fails(self),
            Act::Hang => return false,
            Act::BindPort => return !self.sample.overlapped,
            Act::NeedOwnFlags => return self.sample.trial.mode == Mode::Faithful,
        }
        true
    }
}
