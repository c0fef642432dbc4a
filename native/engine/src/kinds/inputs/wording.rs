//! Says which answer breaks a test, and which lines ask for it.

use chrono::DateTime;
use flaky_core::cause::Finding;
use flaky_core::run::{Answer, Failure, Frame, LocalMillis, Occasion, Source, Ticks, Touch, What};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use itertools::Itertools;

use super::role;
use crate::console::short;
use crate::kinds::{LEADS_THERE, Wording};

const MOST_TOUCHES: usize = 4;
/// In milliseconds, the longest first.
const PERIODS: [(i64, &str); 5] =
    [(86_400_000, "day"), (3_600_000, "hour"), (60_000, "minute"), (1000, "second"), (1, "millisecond")];

/// `None` if the finding is not about an input.
pub fn word(finding: &Finding, suite: &Suite, code: &dyn ProjectCode) -> Option<Wording> {
    let (answer, test) = (finding.answer(suite)?, short(&suite.unit(finding.test.unit).id));
    let (drawn, touches): (Vec<_>, Vec<_>) = finding.touches.iter().partition(|touch| touch.what == What::Drawn);
    let role = match answer.source()? {
        Source::Network => role::REACHES_OUT,
        Source::Draws => role::DRAWS,
        Source::Ports => role::BINDS,
        Source::Dates | Source::Ticks => role::READS_THE_CLOCK,
        Source::Collector => role::HOLDS_WEAKLY,
    };
    let with_callers = |touch: &&Touch| {
        let callers =
            touch.origin.iter().filter(|it| Some(*it) != touch.site.as_ref() && code.is_test_class(&it.class));
        let roles = touch.site.iter().map(|site| (role, site)).chain(callers.map(|frame| (LEADS_THERE, frame)));
        roles.map(|(role, frame)| (role.to_owned(), frame.clone())).collect_vec()
    };
    let thrower = thrower(&finding.failure, &|it| code.is_own_class(it), &|it| code.is_test_class(it));
    Some(Wording {
        summary: summary(answer, test, touches.first().copied(), thrower, code),
        sites: touches.iter().take(MOST_TOUCHES).flat_map(with_callers).collect(),
        drawn: drawn.iter().map(|touch| touch.value.clone()).collect(),
        ..Wording::default()
    })
}

/// The line of the main code that threw, unless it did so on purpose to refuse an argument.
pub fn thrower(failure: &Failure, is_own: &dyn Fn(&str) -> bool, is_test: &dyn Fn(&str) -> bool) -> Option<Frame> {
    let frames = failure.frames();
    let own = frames.iter().find(|frame| is_own(&frame.class)).filter(|frame| !is_test(&frame.class))?;
    let refuses = frames.first() == Some(own) && failure.exception.ends_with("IllegalArgumentException");
    (!refuses).then(|| own.clone())
}

fn summary(
    answer: &Answer,
    test: &str,
    touch: Option<&Touch>,
    thrower: Option<Frame>,
    code: &dyn ProjectCode,
) -> String {
    let in_main = touch.and_then(|it| it.site.as_ref()).filter(|site| !code.is_test_class(&site.class));
    let through = in_main.map(|site| format!(" in {}", site.name())).unwrap_or_default();
    let value = touch.map_or("", |touch| &touch.value);
    match (answer, thrower) {
        (Answer::Date { local, occasion: Occasion::Expiry, .. }, _) => {
            format!("{test} will fail from {} on", formatted(*local, "%-d %B %Y"))
        }
        (Answer::Date { .. }, Some(thrower)) => format!("{} has a bug: it throws {}", thrower.name(), in_words(answer)),
        (Answer::Date { occasion: Occasion::TimeOfDay, .. }, _) => {
            format!("{test} depends on the time of day{through}, in any zone: it fails {}", in_words(answer))
        }
        (Answer::Date { .. }, _) => format!("{test} depends on the date{through}: it fails {}", in_words(answer)),
        (Answer::Still { ticks: Ticks::After(_), .. }, _) => format!("{test} fails {}", in_words(answer)),
        (Answer::Still { .. }, _) => {
            format!("{test} fails when two readings of the clock{through} are in one millisecond")
        }
        (Answer::Draws(_), Some(thrower)) => format!("{} has a bug: it throws for some random values", thrower.name()),
        (Answer::Draws(_), _) => {
            let api = touch.and_then(Touch::api).map(|api| format!(" from {}", api.name())).unwrap_or_default();
            format!("{test} fails for some random values{api}{through}")
        }
        (Answer::Collect, _) => {
            let holder = if value.is_empty() || code.is_test_class(value) { "it" } else { short(value) };
            let how = if touch.is_some_and(|it| it.what == What::Soft) { "softly" } else { "weakly" };
            format!("{test} fails when the garbage collector takes an object that {holder} holds only {how}")
        }
        (Answer::Taken(_), _) if touch.is_some_and(|it| it.what == What::FixedPort) => {
            format!("{test} binds port {value}{through}, which may be in use")
        }
        (Answer::Taken(_), _) => {
            format!("{test} lets a free port go before it binds it{through}, so another may take it")
        }
        (Answer::Offline | Answer::Usual, _) => format!("{test} needs the network, to reach {value}{through}"),
    }
}

/// To follow "it fails".
pub fn in_words(answer: &Answer) -> String {
    match answer {
        Answer::Date { local, occasion, zone } => {
            let pattern = match occasion {
                Occasion::TimeOfDay => "at %H:%M",
                Occasion::Weekday => "on a %A",
                Occasion::EndOfMonth | Occasion::LeapDay => "on %-d %B",
                Occasion::DaylightSaving => "around a change of daylight saving, as at %H:%M on %-d %B %Y",
                Occasion::EndOfYear | Occasion::Ordinary | Occasion::Expiry => "on %-d %B %Y",
            };
            formatted(*local, pattern) + &if zone.is_empty() { String::new() } else { format!(" in {zone}") }
        }
        Answer::Still { local, ticks: Ticks::After(_), .. } => {
            let period = PERIODS.iter().find(|(millis, _)| (local + 1) % millis == 0).map_or("", |(_, name)| name);
            format!("when the {period} turns between two readings of the clock")
        }
        Answer::Still { .. } => "when the clock does not tick".into(),
        Answer::Draws(seed) => format!("with seed {seed} for its random numbers"),
        Answer::Collect => "with garbage collections".into(),
        Answer::Taken(_) => "with its port in use".into(),
        Answer::Offline => "without the network".into(),
        Answer::Usual => "as usual".into(),
    }
}

fn formatted(local: LocalMillis, pattern: &str) -> String {
    DateTime::from_timestamp_millis(local).unwrap_or_default().format(pattern).to_string()
}
