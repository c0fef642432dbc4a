//! Says how a late thread breaks a test.

use flaky_core::cause::{self, Finding};
use flaky_core::run::{Action, Event, Frame, Role};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Unit;

use super::comparison::{self, Swap};
use super::moments::{self, deed, line_of, name, place};
use super::{role, shape};
use crate::console::short;
use crate::kinds::Wording;
use crate::report::{Race, Shape, Step};

pub fn word(finding: &Finding, unit: &Unit, code: &dyn ProjectCode) -> Option<Wording> {
    let (race, test) = (finding.race.as_ref()?, short(&unit.id));
    let Some((held, swap)) = race.held().zip(comparison::swap(race)) else {
        let sites = vec![(role::IS_LATE.to_owned(), race.hold.point.site.clone())];
        return Some(Wording { summary: format!("{test} fails when a thread is late"), sites, ..Wording::default() });
    };
    let (shape, wait) = shape::of(race, held, swap);
    // The main code's own worker is meant to run while it is called.
    let is_not_the_tests = |event: &Event| !event.frames.iter().any(|frame| code.is_test_class(&frame.class));
    let is_only_ahead =
        shape == Shape::Interleaving && held.point.role == Role::Test && swap.early.is_some_and(is_not_the_tests);
    let shape = match shape {
        _ if finding.failure.is_out_of_time() && !race.failing.is_stuck => Shape::ShortLimit,
        _ if is_only_ahead => Shape::AheadOfAWorker,
        shape => shape,
    };
    Some(Story { race, held, swap, shape, wait, code }.word(test))
}

struct Story<'a> {
    race: &'a cause::Race,
    held: &'a Event,
    swap: Swap<'a>,
    shape: Shape,
    /// The sleep or the wait at fault.
    wait: Option<&'a Event>,
    code: &'a dyn ProjectCode,
}

impl Story<'_> {
    fn word(&self, test: &str) -> Wording {
        let moments = |timeline| moments::of(timeline, self.held, self.swap, self.code);
        let race = Race {
            shape: self.shape,
            is_in_main_code: self.is_in_main_code(),
            account: self.account(),
            passing: self.race.passing.as_deref().map(moments).unwrap_or_default(),
            failing: moments(&self.race.failing),
        };
        let (summary, sites) = (self.summary(test), self.sites());
        Wording { summary, sites, margin_ms: self.race.margin_millis, race: Some(race), ..Wording::default() }
    }

    /// Neither of two threads that race on what the main code owns has anything of the test between them.
    fn is_in_main_code(&self) -> bool {
        let in_main = |event: &Event| !self.code.is_test_class(&event.point.site.class);
        let needs_a_pair = self.shape == Shape::Interleaving;
        matches!(self.shape, Shape::Interleaving | Shape::NeverEnds)
            && !matches!(self.held.point.action, Action::Work | Action::Start)
            && in_main(self.held)
            && self.swap.early.map_or(!needs_a_pair, in_main)
    }

    fn summary(&self, test: &str) -> String {
        let (late, subject) = (self.swap.late, &self.swap.late.point.subject);
        let work = if late.point.action == Action::Work { "works for it".into() } else { deed(late) };
        let method = self.held.point.site.name();
        match self.shape {
            Shape::FixedSleep | Shape::NoWait => format!("{test} does not wait for the thread that {work}"),
            Shape::ShortLimit => format!("{test} waits too briefly for the thread that {work}"),
            Shape::WrongWait => format!("{test} stops waiting before a thread {work}"),
            Shape::OutlivesItsTest => format!("{} leaves a thread running that {work}", short(&self.race.hold.test)),
            Shape::TaskOrder => format!("{test} assumes the order of two tasks"),
            Shape::AheadOfAWorker => format!("{test} assumes that it is ahead of another thread"),
            Shape::ElapsedTime => format!("{test} assumes that little time passes"),
            Shape::Interleaving if self.is_in_main_code() && !self.race.hold.before_read.is_empty() => {
                format!("{method} has a bug: it sets {} before its result is there", self.race.hold.before_read)
            }
            Shape::Interleaving if self.is_in_main_code() => {
                format!("{method} has a bug: another thread can get at {subject} in the middle of it")
            }
            Shape::Interleaving | Shape::Overlap => format!("{test} has two threads race on {subject}"),
            Shape::NeverEnds if self.is_in_main_code() => {
                format!("{method} has a bug: its threads can wait for each other for ever")
            }
            Shape::NeverEnds => format!("{test} can wait for ever, after a missed signal or in a deadlock"),
        }
    }

    fn account(&self) -> Vec<Step> {
        let step = |event: &Event, text: String| Step {
            label: event.point.role.to_string(),
            text: if event.point.role == Role::Worker { format!("{} {text}", name(event)) } else { text },
            place: self.place(event),
        };
        let own_look = self.swap.early.filter(|early| early.point.role == Role::Test);
        let mut steps = vec![step(self.swap.late, deed(self.swap.late))];
        steps.extend(match (self.wait, own_look) {
            (Some(wait), Some(look)) if wait.at < look.at => {
                vec![step(look, format!("{}, then {}", deed(wait), deed(look)))]
            }
            (wait, _) => self.swap.early.into_iter().chain(wait).map(|event| step(event, deed(event))).collect(),
        });
        let who = if self.held.point.role == Role::Test { "the test" } else { "the worker" };
        let text = match self.race.margin_millis {
            Some(millis) => format!("when {who} is {millis} ms late"),
            None if self.shape == Shape::OutlivesItsTest => "when the worker runs during the next test".into(),
            None => format!("when {who} is late"),
        };
        let at = self.place(self.held);
        let place = if at == steps[0].place { String::new() } else { at };
        steps.extend([Step { label: "fails".into(), text, place }]);
        steps
    }

    fn place(&self, event: &Event) -> String {
        place(if self.is_in_main_code() { &event.point.site } else { line_of(event, self.code) }, self.code)
    }

    /// Each with the lines of the test that lead to it.
    fn sites(&self) -> Vec<(String, Frame)> {
        let waits = match self.shape {
            Shape::FixedSleep => role::SLEEPS,
            Shape::ShortLimit => role::WAITS_BRIEFLY,
            _ => role::WAITS_FOR_LESS,
        };
        let is_a_hand_over = matches!(self.held.point.action, Action::Work | Action::Start);
        let is_held_itself = comparison::same(self.held, self.swap.late);
        let all = [
            self.wait.filter(|_| !self.is_in_main_code()).map(|wait| (waits, wait)),
            Some((if is_a_hand_over { role::HANDS_OVER } else { role::IS_LATE }, self.held)),
            (!is_held_itself).then_some((role::IS_LATE, self.swap.late)),
            self.swap.early.map(|early| (role::OVERTAKES, early)),
        ];
        let with_callers = |(role, event): (&str, &Event)| {
            let callers =
                event.frames.iter().filter(|it| **it != event.point.site && self.code.is_test_class(&it.class));
            let callers = callers.map(|frame| (role::LEADS_THERE.to_owned(), frame.clone()));
            [(role.to_owned(), event.point.site.clone())].into_iter().chain(callers).collect::<Vec<_>>()
        };
        all.into_iter().flatten().flat_map(with_callers).collect()
    }
}
