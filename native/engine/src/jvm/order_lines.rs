//! Tells a runner what to run, and what each run gets for itself.

use flaky_core::run::{Answers, Overlap, Parallelism, Setup, Step};
use flaky_core::state::Question;
use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use super::wire;

/// `order` is what is left of the setup's for one JVM, after the `earlier` steps.
pub fn of(suite: &Suite, setup: &Setup, order: &[UnitId], earlier: &[Step], fork: usize) -> String {
    let overlaps = setup.disturbance.overlaps().into_group_map_by(|overlap| &overlap.test);
    let mut runs = earlier.iter().map(|step| step.test.unit).counts();
    let (holds, answers) =
        (setup.disturbance.holds().into_group_map_by(|hold| &hold.test), Answers::of(&setup.disturbance));
    let (in_all, mut left) = (setup.order.iter().counts(), order.iter().counts());
    let mut lines = String::new();
    for (place, unit) in (earlier.len()..).zip(order) {
        let (id, locator) = (&suite.unit(*unit).id, suite.unit(*unit).locator.as_str());
        let chosen =
            setup.invocations.iter().filter(|test| test.unit == *unit).filter_map(|it| it.invocation.as_deref());
        lines += &wire::line(&["unit", locator].into_iter().chain(chosen).collect_vec());
        for hold in holds.get(id).into_iter().flatten() {
            lines += &wire::line(&["hold"].into_iter().chain(hold.fields().iter().map(String::as_str)).collect_vec());
        }
        let run = *runs.entry(*unit).and_modify(|run| *run += 1).or_insert(1) as u32;
        let own = overlaps.get(id).into_iter().flatten().find(|overlap| overlap.run.is_none_or(|it| it == run));
        lines.extend(own.and_then(|overlap| overlap_line(suite, overlap, place, fork)));
        lines.extend(setup.disturbance.questions().find(|question| question.start == place).map(question_line));
        let after = *left.entry(unit).and_modify(|left| *left -= 1).or_default();
        if let Some(answer) = answers.get(id, in_all[unit] - after) {
            let stands_alone = suite.legal(&[*unit]).len() == 1;
            lines += &wire::line(&format!("answer {stands_alone} {answer}").split(' ').collect_vec());
        }
    }
    let is_in_threads =
        setup.disturbance.is_all_at_once() && setup.disturbance.parallelism() != Some(Parallelism::Forks);
    lines + &wire::line(&["run", if is_in_threads { "at-once" } else { "" }])
}

fn question_line(question: &Question) -> String {
    let Question { warm_up, length, first_culprit, last_culprit, victim, invocation, guesses, .. } = question;
    let numbers = [warm_up, length, first_culprit, last_culprit, victim].map(usize::to_string);
    let texts = [invocation.clone(), serde_json::json!(question).to_string()];
    let fields = numbers.into_iter().chain(texts).chain(guesses.iter().map(ToString::to_string)).collect_vec();
    wire::line(&["question"].into_iter().chain(fields.iter().map(String::as_str)).collect_vec())
}

/// Of two forks, the first has the victim. `None` if the culprit is no longer a test.
fn overlap_line(suite: &Suite, overlap: &Overlap, place: usize, fork: usize) -> Option<String> {
    let Overlap { shared, stops, invocations, is_apart, .. } = overlap;
    let (number, side) = match overlap.parallelism {
        Parallelism::Forks => (place.to_string(), if fork == 1 { "victim" } else { "culprit" }),
        _ => (String::new(), ""),
    };
    let words = [shared.to_string(), stops[0].to_string(), stops[1].to_string(), is_apart.to_string(), number];
    let tests = [side, &invocations[0], &suite.unit(suite.find(&overlap.culprit)?).locator, &invocations[1]];
    Some(wire::line(&["overlap"].into_iter().chain(words.iter().map(String::as_str)).chain(tests).collect_vec()))
}
