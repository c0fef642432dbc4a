//! Chooses where to hold the threads of a test, from what they did in one run.

use std::collections::HashMap;

use itertools::Itertools;

use crate::run::{Action, Event, Hold, Point, Role, Timeline};
use crate::tuning::threads::{GENEROUS, HOLDS_IN_A_RUN, HOLDS_TRIED_SINGLY, PATIENCE, VISITS_TRIED};

/// The holds for each run, the likeliest to break the test first.
///
/// A hold that lets another thread run to its end leaves later ones nothing to overtake. So those between two workers
/// get runs of their own, and so do those right after a hand-over.
pub fn holds(test: &str, timeline: &Timeline) -> Vec<Vec<Hold>> {
    let of = |role, action| first_and_last(timeline.events.iter().filter(move |event| event.is(role, action)));
    let (work, pairs) = (work(timeline), overtaken(timeline));
    let between = |roles: [Role; 2]| {
        pairs.iter().filter(move |pair| pair.map(|event| event.point.role) == roles).map(|[earlier, _]| *earlier)
    };
    let last_deeds =
        timeline.events.iter().rev().filter(|it| it.point.role == Role::Worker && it.point.action.has_effect());
    let for_the_test = between([Role::Worker, Role::Test]).interleave(last_deeds.unique_by(|event| event.thread));
    let among_workers = between([Role::Worker; 2]).chain(outer_locks(timeline));

    let mut seen: HashMap<Point, Vec<u32>> = HashMap::new();
    let mut new = |events: Vec<&Event>| {
        let is_new = |event: &&Event| {
            let visits = seen.entry(event.point.clone()).or_default();
            let is_new = visits.len() < VISITS_TRIED && !visits.contains(&event.visit);
            visits.extend(is_new.then_some(event.visit));
            is_new
        };
        events.into_iter().filter(is_new).map(|event: &Event| event.hold(test)).collect_vec()
    };
    let runs = |holds: &[Hold], each| holds.chunks(each).map(<[Hold]>::to_vec).collect_vec();
    let among_workers = new(among_workers.collect());
    let (singly, together) = among_workers.split_at(among_workers.len().min(HOLDS_TRIED_SINGLY));
    let (own_clocks, clocks) =
        later_clock_reads(timeline).into_iter().partition(|it| test.starts_with(it.point.site.top_class()));
    let (own_clocks, clocks) = (runs(&new(own_clocks), 1), runs(&new(clocks), 1));
    let kinds = [
        runs(&slow_measurements(test, timeline), HOLDS_IN_A_RUN),
        runs(&new(work.iter().chain(for_the_test).collect()), HOLDS_IN_A_RUN),
        runs(
            &new(of(Role::Test, Action::Interrupt).into_iter().chain(between([Role::Test, Role::Worker])).collect()),
            HOLDS_IN_A_RUN,
        ),
        [runs(singly, 1), runs(together, HOLDS_IN_A_RUN)].concat(),
        own_clocks,
        runs(&new([of(Role::Test, Action::Start), of(Role::Test, Action::Poll)].concat()), HOLDS_IN_A_RUN),
    ];
    let in_turns = kinds.into_iter().flat_map(|runs| runs.into_iter().enumerate()).sorted_by_key(|(turn, _)| *turn);
    let mut in_turns = in_turns.map(|(_, holds)| holds);
    let signals = early_signals(test, timeline).into_iter().take(HOLDS_TRIED_SINGLY).map(|hold| vec![hold]);
    in_turns.next().into_iter().chain(signals).chain(in_turns).chain(clocks).collect()
}

/// Where the test does what most racy tests do: it sleeps or waits briefly beside a worker, or it times itself or a sleep.
pub fn suspicious_points(class: &str, timeline: &Timeline) -> Vec<Point> {
    let of = |action| timeline.events.iter().filter(move |event| event.is(Role::Test, action));
    let has_workers =
        timeline.events.iter().any(|it| it.point.role == Role::Worker || it.point.action == Action::Start);
    let brief_waits = of(Action::Wait).filter(|wait| (1..GENEROUS).contains(&wait.limit));
    let fixed = of(Action::Sleep).chain(brief_waits).filter(|event| has_workers && event.visit == 1);
    let own_clocks = of(Action::Clock).filter(|event| event.point.site.top_class() == class).skip(1);
    // A helper that sleeps stands for each line that calls it.
    let at_its_caller =
        |it: &Event| Point { site: it.frames.get(1).unwrap_or(&it.point.site).clone(), ..it.point.clone() };
    let in_a_helper = |event: &Event| event.point.site.top_class() != class;
    let own = fixed.chain(own_clocks).map(|it| if in_a_helper(it) { at_its_caller(it) } else { it.point.clone() });
    own.chain(timed_sleeps(class, timeline).into_iter().cloned()).collect()
}

/// A hold then lasts as long as any may, as nothing tells how long the test would go on.
pub fn polls(timeline: &Timeline) -> bool {
    timeline.events.iter().any(|event| matches!(event.point.action, Action::Sleep | Action::Wait) && event.visit > 1)
}

/// Where workers take up what they were handed, and then where they would have, had the test lasted.
fn work(timeline: &Timeline) -> Vec<Event> {
    let of = |action| timeline.events.iter().filter(move |event| event.point.action == action);
    let taken_up = |start: &Event| Event {
        point: Point { role: Role::Worker, action: Action::Work, ..start.point.clone() },
        ..start.clone()
    };
    let due = first_and_last(of(Action::Start)).into_iter().map(taken_up);
    first_and_last(of(Action::Work)).into_iter().cloned().chain(due).collect()
}

/// For a test that also fails when nobody is held: the test's thread lets each worker finish what it can.
pub fn to_let_workers_win(test: &str, timeline: &Timeline) -> Vec<Hold> {
    let starts = timeline.events.iter().filter(|event| event.is(Role::Test, Action::Start));
    first_and_last(starts).into_iter().map(|event| event.hold(test)).collect()
}

/// Of each line. The second is there for the order of two tasks.
fn first_and_last<'t>(events: impl Iterator<Item = &'t Event> + Clone) -> Vec<&'t Event> {
    let last = events.clone().into_grouping_map_by(|event| &event.point).max_by_key(|_, event| event.visit);
    events.filter(|event| event.visit <= 2 || last[&event.point].visit == event.visit).collect()
}

/// Each access that another thread's came right after. The closer they were, the less is likely to order them.
fn overtaken(timeline: &Timeline) -> Vec<[&Event; 2]> {
    let mut pairs = Vec::new();
    for accesses in timeline.events.iter().into_group_map_by(|event| &event.point.subject).into_values() {
        for (place, later) in accesses.iter().enumerate() {
            let earlier = accesses[..place].iter().rfind(|earlier| earlier.conflicts_with(later));
            pairs.extend(earlier.map(|earlier| [*earlier, *later]));
        }
    }
    pairs.retain(|[earlier, later]| !is_handed_over_between(timeline, earlier, later));
    pairs.sort_by_key(|[earlier, later]| (earlier.point.action == Action::Read, later.at - earlier.at, earlier.at));
    pairs
}

/// What the test does before it hands work over cannot come after that work.
fn is_handed_over_between(timeline: &Timeline, earlier: &Event, later: &Event) -> bool {
    let between = timeline.events.iter().filter(|event| (earlier.at..later.at).contains(&event.at));
    let mut after_a_start = between.skip_while(|event| !event.is(Role::Test, Action::Start));
    earlier.point.role == Role::Test
        && after_a_start.any(|it| it.point.action == Action::Work && it.thread == later.thread)
}

/// Where a worker sets the flag that the test waits for, and only then stores the result. A test that is already waiting
/// is woken later, so it is kept from looking until the worker is between the two.
fn early_signals(test: &str, timeline: &Timeline) -> Vec<Hold> {
    let looks = timeline.events.iter().filter(|it| it.is(Role::Test, Action::Read) || it.is(Role::Test, Action::Poll));
    let is_read = |deed: &Event, times: std::ops::Range<u64>| {
        looks.clone().any(|look| look.point.subject == deed.point.subject && times.contains(&look.at))
    };
    let signals = timeline.events.iter().filter(|it| it.point.role == Role::Worker && it.point.action.has_effect());
    let holds = signals.filter(|signal| is_read(signal, 0..signal.at)).filter_map(|signal| {
        let method = (&signal.point.site.class, &signal.point.site.method);
        let own = timeline.events.iter().filter(|it| it.thread == signal.thread && it.at > signal.at);
        let mut rest = own.take_while(|it| (&it.point.site.class, &it.point.site.method) == method).peekable();
        let next = *rest.peek()?;
        let is_result = |it: &Event| it.point.action.has_effect() && it.point.subject != signal.point.subject;
        // Under a lock that it already has, nobody could look.
        let before = timeline.events.iter().rfind(|it| it.thread == signal.thread && it.at < signal.at);
        let is_locked = before.is_some_and(|it| it.point.action == Action::Lock);
        (!is_locked && rest.any(|it| is_result(it) && is_read(it, it.at..u64::MAX))).then(|| Hold {
            visit: 1,
            before_read: signal.point.subject.clone(),
            ..next.hold(test)
        })
    });
    holds.unique().collect()
}

/// The first lock of a worker that goes on to take another. In between, a thread may take them the other way round.
fn outer_locks(timeline: &Timeline) -> impl Iterator<Item = &Event> {
    let locks = timeline.events.iter().filter(|event| event.is(Role::Worker, Action::Lock));
    let has_another = |first: &Event, it: &Event| it.thread == first.thread && it.point != first.point;
    let all = locks.clone();
    locks.unique_by(|event| event.thread).filter(move |first| all.clone().any(|it| has_another(first, it)))
}

/// Where main code looks at the clock for the second time in one method, it has timed something. If that was a sleep,
/// the test is about the time that it measures.
fn timed_sleeps<'t>(test: &str, timeline: &'t Timeline) -> Vec<&'t Point> {
    let in_main =
        |event: &&Event| event.point.action == Action::Clock && !test.starts_with(event.point.site.top_class());
    let stops = timeline.events.iter().filter(|event| event.point.action == Action::Sleep).flat_map(|sleep| {
        let reads = timeline.events.iter().filter(in_main).filter(|read| read.thread == sleep.thread);
        let (before, after): (Vec<_>, Vec<_>) = reads.partition(|read| read.at < sleep.at);
        let closes = move |stop: &&Event| {
            let at = &stop.point.site;
            before
                .iter()
                .map(|it| &it.point.site)
                .any(|it| (&it.class, &it.method) == (&at.class, &at.method) && it.line < at.line)
        };
        after.into_iter().filter(closes)
    });
    stops.map(|stop| &stop.point).unique().collect()
}

/// The first visits to each such point share the patience of one run.
fn slow_measurements(test: &str, timeline: &Timeline) -> Vec<Hold> {
    let points = timed_sleeps(test, timeline);
    let stops = timeline.events.iter().filter(|it| points.contains(&&it.point) && it.visit as usize <= VISITS_TRIED);
    let stops = stops.take(HOLDS_IN_A_RUN).collect_vec();
    stops.iter().map(|stop| stop.hold(test).lasting((PATIENCE / 1000) as u32 / stops.len() as u32)).collect()
}

/// A delay before a thread's first look at the clock is one that it cannot see.
fn later_clock_reads(timeline: &Timeline) -> Vec<&Event> {
    let reads = timeline.events.iter().filter(|event| event.point.action == Action::Clock);
    let by_thread = reads.into_group_map_by(|event| event.thread).into_iter().sorted_by_key(|(thread, _)| *thread);
    by_thread.flat_map(|(_, reads)| [reads.get(1).copied(), reads[1..].last().copied()]).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::timeline;

    /// Of each run.
    fn lines(events: &str) -> String {
        holds("t", &timeline(events)).iter().map(|run| run.iter().map(|hold| hold.point.site.line).join(" ")).join("; ")
    }

    #[test]
    fn work_is_held_first_and_then_each_access_that_another_thread_could_overtake() {
        assert_eq!(
            lines("0 write 7 a, 0 start 1, 1 work 1, 1 read 3 a, 1 write 4 a, 1 write 5 b, 0 read 6 a"),
            "1 4 5; 1"
        );
        assert_eq!(lines("0 start 1"), "1; 1");
        assert_eq!(lines("0 read 1 a, 1 read 2 a"), "");
        assert_eq!(lines("1 read 1 a, 0 lock 2 b, 1 lock 3 b, 0 write 4 a"), "1; 2");
    }

    #[test]
    fn holds_between_two_workers_get_runs_of_their_own_also_between_two_locks() {
        assert_eq!(lines("1 lock 1 a, 1 lock 2 b, 2 lock 3 b"), "2; 1");
    }

    #[test]
    fn a_worker_that_signals_before_it_stores_its_result_is_held_in_between_before_the_test_looks() {
        let aimed = |events| {
            let mut timeline = timeline(events);
            timeline.events.iter_mut().for_each(|event| event.point.site.method = "run".into());
            early_signals("t", &timeline)
                .iter()
                .map(|it| format!("{} {}", it.point.site.line, it.before_read))
                .join(";")
        };
        assert_eq!(aimed("0 read 1 done, 1 write 2 done, 1 lock 3 l, 1 write 4 it, 0 read 5 it"), "3 done");
        assert_eq!(aimed("0 read 1 done, 1 write 4 it, 1 write 2 done, 0 read 5 it"), "");
        assert_eq!(aimed("0 read 1 done, 1 lock 3 l, 1 write 2 done, 1 write 4 it, 0 read 5 it"), "");
    }

    #[test]
    fn only_a_delay_between_two_looks_of_one_thread_at_the_clock_is_tried() {
        assert_eq!(lines("0 clock 1, 1 clock 2"), "");
        assert_eq!(lines("0 clock 1, 0 clock 2, 0 clock 3, 0 clock 4"), "2; 4");
    }

    #[test]
    fn where_main_code_times_a_sleep_its_first_measurements_are_made_slow_in_one_run() {
        let mut timed = timeline("1 clock 1, 1 sleep 9, 1 clock 2, 1 clock 1, 1 clock 2");
        timed.events.iter_mut().for_each(|event| event.point.site.method = "run".into());
        let first = holds("t", &timed).swap_remove(0);
        assert_eq!(first.iter().map(|it| (it.point.site.line, it.millis)).collect_vec(), [(2, Some(350)); 2]);
    }

    #[test]
    fn a_sleep_is_suspicious_only_beside_a_worker_and_the_clock_only_in_the_test_itself() {
        let suspicious = |class, events| !suspicious_points(class, &timeline(events)).is_empty();
        assert!(suspicious("p.T", "1 work 1, 0 sleep 2") && !suspicious("p.T", "0 sleep 2"));
        assert!(suspicious("p.Main", "0 clock 1, 0 clock 2") && !suspicious("p.T", "0 clock 1, 0 clock 2"));
    }
}
