//! What the threads of one test did, and when. Times are in microseconds, from the end of the test before it.

use super::{Action, Failure, Frame, Hold, Point, Role};
use crate::tuning::threads::{GENEROUS, LOOKS_OF_A_SPIN};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    /// In the order in which they began. Of many visits to one point, only the first few and the last are here.
    pub events: Vec<Event>,
    pub micros: u64,
    /// When its assertion failed, or else when it ended.
    pub failed_at: u64,
    /// Every thread waited for another, so the test was given up.
    pub is_stuck: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Tells the threads of one timeline apart, as their names may not.
    pub thread: u32,
    pub thread_name: String,
    pub point: Point,
    /// For a sleep or a wait, how often the test came back to it, as a loop that polls does.
    pub visit: u32,
    pub at: u64,
    /// How long it slept, waited or was held.
    pub micros: u64,
    /// Of a sleep or a wait; 0 if it has none, or none that is known.
    pub limit: u64,
    pub in_fixture: bool,
    pub was_held: bool,
    /// The project's frames that led to it, innermost first, where they were taken.
    pub frames: Vec<Frame>,
}

impl Event {
    pub fn end(&self) -> u64 {
        self.at + self.micros
    }

    pub fn is(&self, role: Role, action: Action) -> bool {
        (self.point.role, self.point.action) == (role, action)
    }

    pub fn hold(&self, test: &str) -> Hold {
        Hold {
            test: test.into(),
            point: self.point.clone(),
            visit: self.visit,
            in_fixture: self.in_fixture,
            millis: None,
            until_read: String::new(),
            before_read: String::new(),
            usual_millis: None,
        }
    }

    /// Whether their order can matter.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let changes = |event: &Self| event.point.action.has_effect() || event.point.action == Action::Lock;
        self.thread != other.thread && self.point.subject == other.point.subject && (changes(self) || changes(other))
    }
}

impl Timeline {
    pub fn held(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().filter(|event| event.was_held)
    }

    pub fn took(&self, hold: &Hold) -> bool {
        self.held().any(|event| event.point == hold.point && event.visit == hold.visit)
    }

    /// Whether the test may have waited for the right thing, and only a limit of a second or more ran out.
    pub fn outlasted_a_generous_limit(&self, failure: &Failure) -> bool {
        let before = self.events.iter().filter(|event| event.at < self.failed_at);
        let waits = before.clone().filter(|it| it.is(Role::Test, Action::Wait) || it.is(Role::Test, Action::Sleep));
        // One that ended before any thread was held cannot have run out through that.
        let first_hold = self.held().next().map_or(0, |held| held.at);
        let mut polls = waits.clone().filter(|wait| wait.point.action == Action::Wait && wait.end() >= first_hold);
        // A loop may wait at several places in turn, and its first sleep looks like a fixed one.
        let began =
            |wait: &Event| waits.clone().find(|it| it.point.site == wait.point.site && it.frames == wait.frames);
        // The limit may be another's than the wait's own, and have begun with the work.
        let ended_late = |wait: &Event| self.held().any(|held| wait.end().min(held.end()) >= held.at + GENEROUS);
        let waited =
            polls.any(|wait| ended_late(wait) || began(wait).is_some_and(|first| wait.end() - first.at >= GENEROUS));
        // A loop is also seen by its repeated looks at the clock.
        let mut clocks = before.clone().filter(|it| it.is(Role::Test, Action::Clock));
        let began = clocks.clone().next().map_or(0, |first| first.at);
        let is_in_a_loop = |look: &Event| look.visit > 2 || look.visit > 1 && look.was_held;
        let spun = clocks.any(|it| is_in_a_loop(it) && it.end() >= first_hold.max(began + GENEROUS));
        // Its clock may be a library's, or another thread.
        let looks = before.filter(|it| it.is(Role::Test, Action::Read) || it.is(Role::Test, Action::Poll));
        let began = |look: &Event| looks.clone().find(|it| it.point == look.point).map_or(0, |first| first.at);
        let slept = |from: u64, to: u64| -> u64 {
            let sleeps = waits.clone().filter(|it| it.point.action == Action::Sleep && (from..to).contains(&it.at));
            sleeps.map(|it| it.micros).sum()
        };
        let is_a_long_spin = |it: &Event| {
            it.visit > LOOKS_OF_A_SPIN && it.at >= first_hold.max(began(it) + slept(began(it), it.at) + GENEROUS)
        };
        let spun = spun || looks.clone().any(is_a_long_spin);
        !self.is_stuck && (waited || spun || (failure.is_out_of_time() && self.micros >= GENEROUS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::timeline;

    /// Each event takes 500 ms, those at line 9 are held, and the assertion fails after so many of them.
    fn is_excused(events: &str, fails_after: u64) -> bool {
        let mut timeline = Timeline { failed_at: fails_after * 500_000, ..timeline(events) };
        (0..).zip(&mut timeline.events).for_each(|(place, it)| (it.at, it.micros) = (place * 500_000, 500_000));
        timeline.events.iter_mut().for_each(|it| it.was_held = it.point.site.line == 9);
        timeline.outlasted_a_generous_limit(&Failure::default())
    }

    #[test]
    fn waits_at_one_place_add_up_but_not_fixed_sleeps_nor_what_follows_the_failure() {
        assert!(is_excused("0 sleep 1, 0 wait 1", 2) && is_excused("0 wait 1, 0 wait 2, 0 wait 1", 3));
        assert!(!is_excused("0 sleep 1, 0 sleep 1", 2) && !is_excused("0 wait 1, 0 wait 2", 2));
        assert!(!is_excused("0 sleep 1, 0 wait 2, 0 wait 2", 1));
    }

    #[test]
    fn a_wait_that_was_over_before_the_hold_excuses_nothing() {
        assert!(!is_excused("0 wait 1, 0 wait 1, 0 sleep 2, 1 work 9, 0 sleep 3", 5));
    }

    #[test]
    fn a_loop_that_is_held_past_its_deadline_has_waited_for_it() {
        assert!(is_excused("0 clock 9, 0 clock 9", 2));
    }

    #[test]
    fn a_spin_is_a_wait_whatever_its_clock() {
        let spins = |looks, until| {
            let mut timeline = Timeline { failed_at: u64::MAX, ..timeline("0 read 1 done, 0 read 1 done") };
            (timeline.events[1].visit, timeline.events[1].at) = (looks, until);
            timeline.outlasted_a_generous_limit(&Failure::default())
        };
        assert_eq!([spins(5000, 1_000_000), spins(5000, 300_000), spins(2, 1_000_000)], [true, false, false]);
        let mut asleep = Timeline { failed_at: u64::MAX, ..timeline("0 read 1 done, 0 sleep 2, 0 read 1 done") };
        (asleep.events[1].micros, asleep.events[2].visit, asleep.events[2].at) = (1_000_000, 5000, 1_100_000);
        assert!(!asleep.outlasted_a_generous_limit(&Failure::default()));
    }

    #[test]
    fn a_loop_on_the_clock_is_a_wait_and_two_looks_at_it_are_not() {
        assert!(is_excused("0 clock 1, 0 clock 1, 0 clock 1", 3));
        assert!(!is_excused("0 clock 1, 0 sleep 2, 0 clock 3", 3));
    }
}
