//! Says on what two tests collide, and draws how.

use flaky_core::cause::{Collision, Finding};
use flaky_core::run::{Action, Event, Frame, Parallelism, Role, Shared, Timeline, Use};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use itertools::Itertools;

use crate::console::short;
use crate::kinds::inputs::role::BINDS;
use crate::kinds::timing::place;
use crate::kinds::{LEADS_THERE, Wording};
use crate::report::{Moment, Race, Shape, Sharing, Step};

pub fn in_words(shared: &Shared) -> String {
    match shared {
        Shared::Port(port) => format!("port {port}"),
        Shared::File(path) => format!("the file {path}"),
        Shared::Property(key) => format!("the system property {key}"),
        Shared::Locale => "the default locale".into(),
        Shared::TimeZone => "the default time zone".into(),
        Shared::Stream(stream) => format!("System.{stream}"),
        Shared::Field { class, name } => format!("{}.{name}", short(class)),
        Shared::Mock(class) => format!("the mock of {}", short(class)),
        Shared::Database => "the database".into(),
    }
}

pub fn word(finding: &Finding, suite: &Suite, code: &dyn ProjectCode) -> Option<Wording> {
    let collision @ Collision { overlap, timelines: [failing, passing], .. } = finding.collision.as_ref()?;
    let story = Story { collision, code };
    let (victim, culprit, thing) = (short(&overlap.test), short(&overlap.culprit), in_words(&overlap.shared));
    let summary = match overlap.parallelism {
        _ if victim == culprit => format!("The invocations of {victim} collide on {thing}"),
        Parallelism::Forks => format!("{victim} collides with {culprit} in another fork, on {thing}"),
        _ => format!("{victim} collides with {culprit} on {thing}"),
    };
    let pair = failing.as_deref().map(clash).unwrap_or_default();
    let step = |(label, event): (&str, &Event)| Step {
        label: label.into(),
        text: format!("{} {}", story.name(event), story.deed(event)),
        place: place(story.line_of(event), code),
    };
    let account = ["culprit", "victim"].into_iter().zip(pair).filter_map(|(label, it)| Some((label, it?))).map(step);
    let moments = |timeline: &Option<_>| timeline.as_deref().map(|it| story.moments(it, pair)).unwrap_or_default();
    let race = Race {
        shape: Shape::Overlap,
        is_in_main_code: false,
        account: account.collect(),
        passing: moments(passing),
        failing: moments(failing),
    };
    let (sites, sharing) =
        (pair.into_iter().flatten().flat_map(|it| story.sites(it)).collect(), sharing(collision, suite));
    Some(Wording { summary, sites, race: Some(race), sharing: Some(sharing), ..Wording::default() })
}

/// The last that the culprit did before the victim went on, and the victim's next use, which is best a read.
fn clash(failing: &Timeline) -> [Option<&Event>; 2] {
    let of = |role| failing.events.iter().filter(move |it| it.point.role == role && it.point.action != Action::Wait);
    let stop = |role| failing.events.iter().find(|it| it.is(role, Action::Wait));
    // A victim that is kept from starting has no stop to show.
    let goes_on = stop(Role::Test).map(Event::end).or(stop(Role::Worker).map(|it| it.at));
    let goes_on = goes_on.or(of(Role::Worker).next().map(|first| first.at)).unwrap_or_default();
    let meanwhile = of(Role::Worker).filter(|it| it.at <= goes_on);
    let culprit = meanwhile.max_by_key(|it| (it.point.action == Action::Write, it.at)).or(of(Role::Worker).next());
    let victim = of(Role::Test).filter(|it| it.at >= goes_on).min_by_key(|it| (it.point.action != Action::Read, it.at));
    [culprit, victim.or(of(Role::Test).next_back())]
}

fn sharing(collision: &Collision, suite: &Suite) -> Sharing {
    let ids = |is_wanted: &dyn Fn(&Use) -> bool| {
        let units = collision.uses.iter().filter(|it| is_wanted(it)).map(|it| it.test.unit);
        suite.ids(&units.sorted().dedup().collect_vec())
    };
    let writers = ids(&Use::writes);
    Sharing {
        name: collision.overlap.shared.to_string(),
        readers: ids(&|it| !writers.contains(&suite.unit(it.test.unit).id)),
        writers,
        in_set_up: ids(&Use::is_in_set_up),
        needs_parallel_mode: collision.overlap.parallelism == Parallelism::AssumedThreads,
        is_across_forks: collision.overlap.parallelism == Parallelism::Forks,
    }
}

struct Story<'a> {
    collision: &'a Collision,
    code: &'a dyn ProjectCode,
}

impl Story<'_> {
    fn name(&self, event: &Event) -> String {
        let overlap = &self.collision.overlap;
        match event.point.role {
            Role::Test => short(&overlap.test).into(),
            Role::Worker if overlap.test == overlap.culprit => "another invocation".into(),
            Role::Worker => short(&overlap.culprit).into(),
        }
    }

    fn deed(&self, event: &Event) -> String {
        let shared = &self.collision.overlap.shared;
        let verb = match (event.point.action, shared) {
            (Action::Wait, _) => return "stands still".into(),
            (_, Shared::Port(_)) => "binds",
            (_, Shared::Mock(_)) => "stubs or verifies",
            (Action::Write, _) => "changes",
            (_, Shared::Stream(_)) => "uses",
            _ => "reads",
        };
        format!("{verb} {}", in_words(shared))
    }

    /// The line of the test says more than the accessor that it calls.
    fn line_of<'e>(&self, event: &'e Event) -> &'e Frame {
        event.frames.iter().find(|frame| self.code.is_test_class(&frame.class)).unwrap_or(&event.point.site)
    }

    fn sites(&self, event: &Event) -> Vec<(String, Frame)> {
        let role = match (&self.collision.overlap.shared, event.point.role) {
            (Shared::Port(_), _) => BINDS,
            (_, Role::Worker) => "changes what is shared",
            (_, Role::Test) => "uses it meanwhile",
        };
        let in_tests = event.frames.iter().filter(|it| self.code.is_test_class(&it.class));
        let lines = in_tests.take(1).chain([&event.point.site]).dedup().cloned();
        let is_called = self.line_of(event) != &event.point.site;
        lines
            .enumerate()
            .map(|(at, line)| (if at == 0 && is_called { LEADS_THERE } else { role }.into(), line))
            .collect()
    }

    fn moments(&self, timeline: &Timeline, clash: [Option<&Event>; 2]) -> Vec<Moment> {
        let first = timeline.events.first().map_or(0, |event| event.at);
        let is_alike = |one: &Event, other: &Event| one.point == other.point && one.frames == other.frames;
        let moment = |event: &Event| Moment {
            thread: self.name(event),
            text: self.deed(event),
            place: place(self.line_of(event), self.code),
            at_ms: (event.at - first) as f64 / 1000.0,
            lasts_ms: event.micros as f64 / 1000.0,
            was_held: false,
            moved: clash.into_iter().flatten().any(|it| is_alike(it, event)),
        };
        timeline.events.iter().dedup_by(|one, other| is_alike(one, other)).map(moment).collect()
    }
}
