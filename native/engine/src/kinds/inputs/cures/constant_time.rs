//! Puts a constant in the place of the present time.

use flaky_java::source::{Node, Source, ancestors, type_ref};
use itertools::Itertools;

use super::role;
use super::scene::{Remedy, Scene};
use crate::kinds::LEADS_THERE;
use crate::kinds::edits::syntax::{Call, Change, calls_at, calls_in, method_of, simple_name};

/// A Wednesday morning in the middle of a month. All constants here are the same time.
const INSTANT: &str = "2024-06-12T10:30:00Z";

/// Its rank among the remedies.
pub const WITH_A_CLOCK: usize = 1;

pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let clocks = fixed_clocks(scene);
    let with_a_clock = (!clocks.is_empty()).then(|| constants(scene).into_iter().chain(clocks));
    let alone = Remedy::new(2, "Start from a constant time", constants(scene));
    with_a_clock
        .map(|changes| Remedy::new(WITH_A_CLOCK, "Give the code a fixed clock", changes))
        .into_iter()
        .chain([alone])
        .collect()
}

fn constants<'s>(scene: &Scene<'s>) -> Vec<Change<'s>> {
    let readings = scene.calls(role::READS_THE_CLOCK).into_iter();
    readings.filter_map(|call| Some(call.replaced(constant(scene.source, &call)?.1))).collect()
}

/// For a call that reads the clock: the type of its result, and a constant of that type.
pub fn constant<'s>(source: &Source, call: &Call<'s>) -> Option<(&'s str, String)> {
    let calendar = || {
        let [gregorian, calendar] = ["java.util.GregorianCalendar", "java.util.Calendar"].map(type_ref);
        format!("new {gregorian}(2024, {calendar}.JUNE, 12, 10, 30)")
    };
    let (class, argument) = (call.receiver, call.arguments.first().map(|it| source.text_of(*it)));
    let code = match (simple_name(class), call.name.as_str(), argument) {
        ("LocalTime", "now", _) => format!("{class}.of(10, 30)"),
        ("LocalDate", "now", _) => format!("{class}.of(2024, 6, 12)"),
        ("LocalDateTime", "now", _) => format!("{class}.of(2024, 6, 12, 10, 30)"),
        ("YearMonth", "now", _) => format!("{class}.of(2024, 6)"),
        ("Year", "now", _) => format!("{class}.of(2024)"),
        ("Instant" | "OffsetDateTime" | "DateTime", "now", None) => format!("{class}.parse(\"{INSTANT}\")"),
        ("ZonedDateTime", "now", zone) => {
            let zone = zone.map_or_else(|| format!("{}.systemDefault()", type_ref("java.time.ZoneId")), String::from);
            format!("{class}.of(2024, 6, 12, 10, 30, 0, 0, {zone})")
        }
        ("Calendar", "getInstance", None) | (_, "new GregorianCalendar", None) => {
            return Some(("Calendar", calendar()));
        }
        (_, "new Date", None) => return Some(("Date", format!("{}.getTime()", calendar()))),
        ("System", "currentTimeMillis", None) => return Some(("long", format!("{}.getTimeInMillis()", calendar()))),
        _ => return None,
    };
    Some((class, code))
}

/// In the tests, their set-up and their fields.
fn fixed_clocks<'s>(scene: &Scene<'s>) -> Vec<Change<'s>> {
    let source = scene.source;
    let lines =
        scene.sites.iter().filter(|(role, _)| *role == LEADS_THERE).map(|(_, line)| line).chain(&scene.failed_lines);
    let tests = lines.filter_map(|line| method_of(source, calls_at(source, *line).first()?.node)).collect_vec();
    let takes_part = |node: Node| match source.method_at(node.start_byte()) {
        Some(method) => {
            tests.contains(&source.node(&method.span))
                || method.name == "setUp"
                || method.modifiers.annotations.iter().any(|it| it.name.starts_with("Before"))
        }
        None => ancestors(node).any(|it| it.kind() == "field_declaration"),
    };
    let [clock, instant, offset] = ["Clock", "Instant", "ZoneOffset"].map(|it| type_ref(&format!("java.time.{it}")));
    let fixed = format!("{clock}.fixed({instant}.parse(\"{INSTANT}\"), {offset}.UTC)");
    let change = |call: Call<'s>| match simple_name(call.receiver) == "Clock" && call.name.starts_with("system") {
        true => Some(call.replaced(fixed.clone())),
        false if source.text_of(call.node).contains("Clock.") || !scene.take_a_clock.contains(&call.name) => None,
        false => call.with_arguments(source, usize::MAX, &fixed),
    };
    calls_in(source, source.root()).filter(|call| takes_part(call.node)).filter_map(change).collect()
}
