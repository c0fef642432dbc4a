//! Keeps the value that breaks a test out of what the test draws.

use flaky_java::source::{Source, type_ref};
use itertools::Itertools;

use super::role;
use super::scene::{Remedy, Scene};
use crate::kinds::edits::syntax::{Call, Change, How, calls_in};
use crate::tuning::cures::MOST_CHARACTERS;

const WIDE_ALPHABETS: [&str; 3] = ["Ascii", "Print", "Graph"];
const EXCLUDES: &str = "Keep the value that fails out of the draw";

pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let source = scene.source;
    let draws = |call: &Call| ["random", "next"].iter().any(|word| call.name.starts_with(word));
    let calls = scene.calls(role::DRAWS).into_iter().filter(draws).collect_vec();
    let without = |(rank, character): (usize, char)| {
        let replaced =
            |call: &Call<'s>| call.replaced(format!("{}.replace({character:?}, 'x')", source.text_of(call.node)));
        Remedy::new(rank, EXCLUDES, calls.iter().map(replaced))
    };
    let mut remedies = special_characters(scene).into_iter().enumerate().map(without).collect_vec();
    let broad =
        (!scene.main_code.is_empty()).then_some("the main code may be wrong for the many values that it leaves out");
    remedies.push(Remedy {
        doubt: broad,
        ..Remedy::new(10, "Draw letters and digits only", calls.iter().filter_map(alphanumeric))
    });
    let numbers = scene.drawn.iter().filter_map(|value| value.parse().ok()).collect_vec();
    let narrowed = Remedy::new(11, EXCLUDES, calls.iter().filter_map(|call| without_the_bound(source, call, &numbers)));
    remedies.push(Remedy { doubt: broad.filter(|_| calls.iter().any(|call| call.arguments.is_empty())), ..narrowed });

    let is_unseeded =
        |it: &Call| ["new Random", "new SplittableRandom"].contains(&&*it.name) && it.arguments.is_empty();
    let seeded =
        calls_in(source, source.root()).filter(is_unseeded).filter_map(|it| it.with_arguments(source, 0, "42"));
    let shuffles = scene.calls(role::DRAWS).into_iter().filter(|it| it.name == "shuffle" && it.arguments.len() == 1);
    let generator = format!("new {}(42)", type_ref("java.util.Random"));
    let seeded = seeded.chain(shuffles.filter_map(|it| it.with_arguments(source, 1, &generator)));
    let doubt = Some("the test now tries the same numbers every time");
    remedies.push(Remedy { doubt, ..Remedy::new(12, "Give the generator a seed", seeded) });
    remedies
}

/// Those that were drawn, and that the main code has a literal for.
fn special_characters(scene: &Scene) -> Vec<char> {
    let texts = scene.drawn.iter().filter_map(|value| value.strip_prefix('"')?.strip_suffix('"'));
    let has_a_literal = |it: &char| {
        [format!("'{it}'"), format!("\"{it}\""), format!("\"\\\\{it}\"")]
            .iter()
            .any(|literal| scene.main_code.contains(literal))
    };
    let drawn = texts.flat_map(str::chars).filter(|it| !it.is_alphanumeric()).unique();
    drawn.filter(has_a_literal).take(MOST_CHARACTERS).collect()
}

fn alphanumeric<'s>(call: &Call<'s>) -> Option<Change<'s>> {
    let verb = WIDE_ALPHABETS.iter().find_map(|alphabet| call.name.strip_suffix(alphabet))?;
    Some(Change { node: call.node.child_by_field_name("name")?, how: How::Replace(format!("{verb}Alphanumeric")) })
}

/// Only the ends of a range are left out, and the negative half of all integers.
fn without_the_bound<'s>(source: &Source, call: &Call<'s>, drawn: &[i64]) -> Option<Change<'s>> {
    let number = |text: &str| match text.chars().collect_vec()[..] {
        ['\'', character, '\''] => Some(character as i64),
        _ => text.replace('_', "").parse().ok(),
    };
    let bounds = call.arguments.iter().map(|it| number(source.text_of(*it)));
    let bounds = bounds.collect::<Option<Vec<_>>>().filter(|_| call.name == "nextInt")?;
    let with = |arguments: String| format!("{}.nextInt({arguments})", call.receiver);
    let moved = |place: usize, by: i64| match source.text_of(call.arguments[place]) {
        text if by == 0 => text.to_owned(),
        text if text.starts_with('\'') => format!("{text} {} 1", if by > 0 { '+' } else { '-' }),
        _ => (bounds[place] + by).to_string(),
    };
    let code = match bounds[..] {
        [] if drawn.iter().any(|number| *number < 0) => with("Integer.MAX_VALUE".into()),
        [end] if drawn.contains(&0) => {
            let is_an_operand =
                call.node.parent().is_some_and(|it| !["variable_declarator", "argument_list"].contains(&it.kind()));
            let sum = format!("1 + {}", with((end - 1).to_string()));
            if is_an_operand { format!("({sum})") } else { sum }
        }
        [end] if drawn.contains(&(end - 1)) => with((end - 1).to_string()),
        [start, _] if drawn.contains(&start) => with(format!("{}, {}", moved(0, 1), moved(1, 0))),
        [_, end] if drawn.contains(&(end - 1)) => with(format!("{}, {}", moved(0, 0), moved(1, -1))),
        _ => return None,
    };
    Some(call.replaced(code))
}
