//! Turns what the runners of one trial say into a sample.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use flaky_core::run::{Event, Failure, Frame, Outcome, Point, Sample, Step, Test, Timeline, Use};
use flaky_core::state::{Inserted, Observation, Replied};
use flaky_core::suite::UnitId;

use super::databases;
use super::wire::Message;

/// Follows one JVM, adding to the sample of its trial.
pub struct Recorder<'a> {
    order: &'a [UnitId],
    sample: &'a mut Sample,
    /// One leak fails many tests in the same way, run after run.
    failures: &'a mut HashSet<Arc<Failure>>,
    finished: Vec<bool>,
    /// The test that has begun, or whose class has, and that has not ended.
    current: Option<(usize, Test)>,
    /// The first unit of each class that has begun.
    pub entered: Vec<UnitId>,
    /// What the probe saw before the first test ended.
    early: Vec<Observation>,
    /// For a question about state: the step at which its witness last began, and what that inserted.
    run_start: usize,
    inserted: Vec<Inserted>,
    /// Of the test that is about to end.
    timeline: Timeline,
    /// Those of each unit that have ended.
    tests: HashMap<UnitId, Vec<Test>>,
}

impl<'a> Recorder<'a> {
    pub fn new(order: &'a [UnitId], sample: &'a mut Sample, failures: &'a mut HashSet<Arc<Failure>>) -> Self {
        Self {
            order,
            sample,
            failures,
            finished: vec![false; order.len()],
            current: None,
            entered: Vec::new(),
            early: Vec::new(),
            run_start: 0,
            inserted: Vec::new(),
            timeline: Timeline::default(),
            tests: HashMap::new(),
        }
    }

    /// Returns the step that the message ends, if it ends one. `micros` is the time since the last step.
    pub fn hear(&mut self, message: &Message, micros: u64) -> Option<&Step> {
        match message.name() {
            "enter" => {
                self.current = self.test(message);
                self.entered.extend(self.current.as_ref().map(|(_, test)| test.unit));
            }
            "start" => self.current = self.test(message),
            "finish" => {
                let (position, test) = self.test(message)?;
                let outcome = match message.field(3) {
                    "passed" => Outcome::Passed,
                    "skipped" => Outcome::Skipped,
                    _ => Outcome::Failed(self.intern(failure(message, 4))),
                };
                self.end(position, Step { test, outcome, micros });
                return self.sample.steps.last();
            }
            "event" => self.timeline.events.extend(event(message)),
            "timeline" => {
                self.timeline.events.sort_by_key(|event| event.at);
                (self.timeline.micros, self.timeline.failed_at) = (message.value(1)?, message.value(2)?);
                self.timeline.is_stuck = message.value(3)?;
            }
            "use" => {
                let unit = *self.order.get(message.value::<usize>(1)?)?;
                let test = self.tests.get(&unit)?.get(message.value::<usize>(2)?)?.clone();
                self.sample.uses.push(Use::parse(test, message.field(3), message.field(4)));
            }
            "fixture" => {
                let failure = self.intern(failure(message, 2));
                self.sample.fixture_failures.push((message.field(1).into(), failure));
            }
            "state" => self.observe(serde_json::from_str(message.field(1)).ok()?),
            "stored" => self.observe(databases::observation(message)?),
            "again" => self.run_start = self.sample.steps.len(),
            "inserted" => self.inserted.push(Inserted {
                table: message.field(1).into(),
                growing_key: message.field(2).into(),
                was_empty: message.value(3)?,
                is_on_a_server: message.value(4)?,
            }),
            "reply" => self.sample.replies.push(Replied {
                start: message.value(1)?,
                reply: serde_json::from_str(message.field(2)).ok()?,
                last_run: self.run_start..self.sample.steps.len(),
                stack: Frame::parse_all(message.field(3)),
                inserted: std::mem::take(&mut self.inserted),
            }),
            _ => {}
        }
        None
    }

    fn observe(&mut self, observation: Observation) {
        match self.sample.steps.len().checked_sub(1) {
            Some(last) => self.sample.observations.push((last, observation)),
            None => self.early.push(observation),
        }
    }

    /// The unit that ended last, or else the one that is running.
    pub fn latest(&self) -> Option<UnitId> {
        self.sample.steps.last().map(|step| step.test.unit).or_else(|| self.awaited())
    }

    /// The unit that is running, or else the one that is due.
    pub fn awaited(&self) -> Option<UnitId> {
        let due = || self.finished.iter().position(|finished| !finished);
        self.current.as_ref().map(|(position, _)| *position).or_else(due).map(|position| self.order[position])
    }

    /// The JVM hung or ended. Between tests nobody is blamed, unless nothing ran at all: so each JVM makes progress.
    pub fn cut_short(&mut self, failure: Failure, micros: u64) -> Option<&Step> {
        let failure = self.intern(failure);
        let first = (!self.finished.contains(&true)).then(|| (0, self.order[0].into()));
        let (position, test) = self.current.take().or(first)?;
        self.end(position, Step { test, outcome: Outcome::Failed(failure), micros });
        self.sample.steps.last()
    }

    pub fn unfinished(&self) -> Vec<UnitId> {
        self.order.iter().zip(&self.finished).filter(|(_, finished)| !**finished).map(|(unit, _)| *unit).collect()
    }

    fn end(&mut self, position: usize, step: Step) {
        self.finished[position] = true;
        self.current = None;
        let timeline = Some(std::mem::take(&mut self.timeline)).filter(|timeline| !timeline.events.is_empty());
        self.sample.timelines.extend(timeline.map(|timeline| (step.test.clone(), Arc::new(timeline))));
        self.tests.entry(step.test.unit).or_default().push(step.test.clone());
        self.sample.steps.push(step);
        self.sample.observations.extend(self.early.drain(..).map(|observation| (0, observation)));
    }

    fn test(&self, message: &Message) -> Option<(usize, Test)> {
        let position: usize = message.value(1)?;
        let invocation = Some(message.field(2)).filter(|suffix| !suffix.is_empty()).map(Into::into);
        Some((position, Test { unit: *self.order.get(position)?, invocation }))
    }

    fn intern(&mut self, failure: Failure) -> Arc<Failure> {
        self.failures.get(&failure).cloned().unwrap_or_else(|| {
            let failure = Arc::new(failure);
            self.failures.insert(Arc::clone(&failure));
            failure
        })
    }
}

fn failure(message: &Message, from: usize) -> Failure {
    let text = |offset| message.field(from + offset).to_owned();
    Failure { exception: text(0), message: text(1), site: text(2), trace: text(3), ..Failure::default() }
}

fn event(message: &Message) -> Option<Event> {
    let (role, action, site) = (message.value(3)?, message.value(4)?, Frame::parse(message.field(5))?);
    Some(Event {
        thread: message.value(1)?,
        thread_name: message.field(2).into(),
        point: Point { role, action, site, subject: message.field(7).into() },
        visit: message.value(6)?,
        at: message.value(8)?,
        micros: message.value(9)?,
        limit: message.value(10)?,
        in_fixture: message.value(11)?,
        was_held: message.value(12)?,
        frames: Frame::parse_all(message.field(13)),
    })
}

#[cfg(test)]
mod tests {
    use flaky_core::run::FailureKind;

    use super::*;

    /// The units blamed for a crash after these messages, and those left to run.
    fn crash_after(lines: &[&str]) -> (Vec<u32>, Vec<u32>) {
        let (mut sample, mut failures) = (Sample::default(), HashSet::new());
        let order = [UnitId(7), UnitId(8), UnitId(9)];
        let mut recorder = Recorder::new(&order, &mut sample, &mut failures);
        for line in lines {
            recorder.hear(&Message::parse(line), 0);
        }
        recorder.cut_short(Failure { kind: FailureKind::Crashed, ..Failure::default() }, 0);
        let left = recorder.unfinished().iter().map(|unit| unit.0).collect();
        (sample.failures().map(|(test, _)| test.unit.0).collect(), left)
    }

    #[test]
    fn a_crash_is_blamed_on_the_test_or_class_that_had_begun() {
        assert_eq!(crash_after(&["finish\t0\t\tpassed", "start\t1"]), (vec![8], vec![9]));
        assert_eq!(crash_after(&["finish\t0\t\tpassed", "enter\t1"]), (vec![8], vec![9]));
    }

    #[test]
    fn a_crash_between_tests_blames_nobody() {
        assert_eq!(crash_after(&["start\t0", "finish\t0\t\tpassed"]), (vec![], vec![8, 9]));
    }

    #[test]
    fn a_crash_before_anything_ran_still_makes_progress() {
        assert_eq!(crash_after(&[]), (vec![7], vec![8, 9]));
    }
}
