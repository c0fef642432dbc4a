//! Tells from a failing run what the test does wrong.

use flaky_core::cause::Race;
use flaky_core::run::{Action, Event, Role};

use super::comparison::Swap;
use crate::report::Shape;

/// A wait that is shorter, and has no known limit, may have ended for any reason.
const NOTABLE_WAIT_MICROS: u64 = 20_000;
/// One that ends this soon after a hold began was woken by the worker, just before it was held.
const WAKING_MICROS: u64 = 8_000;

/// With the sleep or the wait at fault, if there is one.
pub fn of<'r>(race: &'r Race, held: &Event, swap: Swap) -> (Shape, Option<&'r Event>) {
    let failing = &*race.failing;
    let of_the_test = |action| failing.events.iter().filter(move |event| event.is(Role::Test, action));
    let is_outlasted = |event: &&Event| event.at < failing.failed_at && (held.at..=held.end()).contains(&event.end());
    let polls =
        |sleep: &Event| of_the_test(Action::Wait).any(|wait| wait.frames == sleep.frames && wait.micros > sleep.limit);
    let ran_out = |wait: &&Event| match wait.limit {
        0 => wait.micros >= NOTABLE_WAIT_MICROS && wait.end() >= held.at + WAKING_MICROS,
        limit => wait.micros >= limit,
    };
    // A wait is seen to end up to one look later than it did.
    let ends_with_the_test =
        |wait: &&Event| is_outlasted(wait) || held.end() >= failing.failed_at && wait.at < held.end();
    let sleep = of_the_test(Action::Sleep).filter(is_outlasted).rfind(|sleep| !polls(sleep));
    let brief = of_the_test(Action::Wait).filter(ends_with_the_test).rfind(ran_out);
    let others_work = failing.events.iter().any(|event| {
        event.point.role == Role::Worker && event.thread != held.thread && (held.at..held.end()).contains(&event.at)
    });
    let is_among_workers = swap.early.is_some_and(|early| early.point.role == Role::Worker);
    let was_released = held.end() < failing.failed_at;
    let earlier_wait = race
        .passing
        .iter()
        .flat_map(|it| &it.events)
        .chain(&failing.events)
        .find(|event| event.is(Role::Test, Action::Wait) && !event.in_fixture && held.point.action != Action::Work);
    let own = failing.events.iter().filter(|it| (it.thread, &it.point.subject) == (held.thread, &held.point.subject));
    let earlier = own.filter(|event| event.at < held.at);
    // To call a method of a collection, a line reads the field that holds it once, which checks nothing.
    let has_checked = earlier.clone().any(|it| it.point.site != held.point.site || held.point.action == Action::Write)
        || earlier.rev().take_while(|event| event.point != held.point).count() > 1;
    let was_overwritten = failing.events.iter().any(|it| {
        it.point.role == Role::Worker && it.point.action.has_effect() && it.conflicts_with(held) && it.at > held.at
    });
    let between_two = if has_checked { Shape::Interleaving } else { Shape::TaskOrder };
    match (held.point.role, held.point.action) {
        _ if !race.hold.until_read.is_empty() => (Shape::OutlivesItsTest, None),
        _ if !race.hold.before_read.is_empty() && !failing.is_stuck => (Shape::Interleaving, None),
        (_, Action::Work) if failing.is_stuck && others_work => (Shape::TaskOrder, None),
        _ if failing.is_stuck => (Shape::NeverEnds, of_the_test(Action::Wait).next_back()),
        (_, Action::Clock) => (Shape::ElapsedTime, None),
        (Role::Test, action) if action.has_effect() && has_checked && is_among_workers => (Shape::Interleaving, None),
        (Role::Test, _) => (Shape::AheadOfAWorker, None),
        (_, Action::Work) if was_released && others_work && sleep.is_none() => (Shape::TaskOrder, None),
        _ if has_checked && was_overwritten && was_released && sleep.is_none() => (Shape::Interleaving, None),
        _ if is_among_workers && sleep.is_none() && (was_released || brief.is_none()) => (between_two, None),
        _ if sleep.is_some() => (Shape::FixedSleep, sleep),
        _ if brief.is_some() => (Shape::ShortLimit, brief),
        _ if earlier_wait.is_some() => (Shape::WrongWait, earlier_wait),
        _ => (Shape::NoWait, None),
    }
}
