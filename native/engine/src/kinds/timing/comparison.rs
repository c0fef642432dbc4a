//! Finds the two events that changed places between a passing run and a failing one.

use flaky_core::cause::Race;
use flaky_core::run::{Action, Event, Role, Timeline};

/// What should have come first, and what did.
#[derive(Clone, Copy)]
pub struct Swap<'r> {
    /// Of the failing run if it got that far, and otherwise of the passing one.
    pub late: &'r Event,
    pub early: Option<&'r Event>,
}

pub fn swap(race: &Race) -> Option<Swap<'_>> {
    let (held, failing) = (race.held()?, &*race.failing);
    if !race.hold.until_read.is_empty() {
        let of_the_subject = failing.events.iter().filter(|event| event.point.subject == race.hold.until_read);
        let late = of_the_subject.clone().find(|event| event.thread == held.thread && event.point.action.has_effect());
        return Some(Swap { late: late.unwrap_or(held), early: of_the_subject.rev().find(|event| event.was_held) });
    }
    let meanwhile = failing.events.iter().filter(|event| {
        event.thread != held.thread && (held.at..=held.end().min(failing.failed_at)).contains(&event.at)
    });
    // What the held thread was kept from doing.
    let undone = race.passing.iter().flat_map(|passing| rest_of_its_thread(passing, held));
    let undone: Vec<&Event> = undone.chain(rest_of_its_thread(failing, held)).collect();
    let overtakes = |early: &Event, late: &Event| Event { thread: held.thread, ..late.clone() }.conflicts_with(early);
    let pair = |early| Some(Swap { late: undone.iter().find(|late| overtakes(early, late))?, early: Some(early) });
    // The test's last look is the one that it failed on, and a worker's first is the one that did the harm.
    let by_the_test = meanwhile.clone().rev().filter(|event| event.point.role == Role::Test).find_map(pair);
    let is_deed = |event: &&&Event| event.point.action.has_effect();
    let deed = undone.iter().find(is_deed).filter(|_| held.point.action == Action::Work);
    let unpaired = Swap { late: deed.copied().unwrap_or(held), early: None };
    let is_a_read = |swap: &Swap| swap.early.is_some_and(|it| it.point.action == Action::Read);
    let among_workers = meanwhile.clone().filter_map(pair).min_by_key(|swap| (!same(swap.late, held), is_a_read(swap)));
    let is_direct = |swap: &Swap| same(swap.late, held) && !is_a_read(swap);
    let found = among_workers.filter(is_direct).or(by_the_test).or(among_workers);
    Some(found.or_else(|| overwritten_once_let_go(failing, held)).unwrap_or(unpaired))
}

/// On a busy machine, a thread that is let go may wait for a core, and still be overtaken.
fn overwritten_once_let_go<'r>(failing: &'r Timeline, held: &'r Event) -> Option<Swap<'r>> {
    let later = failing.events.iter().filter(|event| (held.end()..failing.failed_at).contains(&event.at));
    let is_a_write = |event: &Event| event.is(Role::Worker, Action::Write);
    let mut others = later.take_while(|event| event.thread != held.thread);
    let early = others.find(|event| is_a_write(held) && is_a_write(event) && event.conflicts_with(held))?;
    Some(Swap { late: held, early: Some(early) })
}

/// Whether they are one event, in this run or in two.
pub fn same(one: &Event, other: &Event) -> bool {
    one.point == other.point && one.visit == other.visit
}

/// From the event that stands for `held` on.
fn rest_of_its_thread<'t>(timeline: &'t Timeline, held: &Event) -> Vec<&'t Event> {
    let mut events = timeline.events.iter().skip_while(|event| !same(event, held)).peekable();
    let thread = events.peek().map(|event| event.thread);
    events.filter(|event| Some(event.thread) == thread).collect()
}
