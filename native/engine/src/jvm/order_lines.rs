//! Tells a runner what to run, and what each run gets for itself.

use flaky_core::run::{Answers, Setup};
use flaky_core::suite::{Suite, UnitId};
use itertools::Itertools;

use super::wire;

/// `order` is what is left of the setup's for one JVM.
pub fn of(suite: &Suite, setup: &Setup, order: &[UnitId]) -> String {
    let (holds, answers) =
        (setup.disturbance.holds().into_group_map_by(|hold| &hold.test), Answers::of(&setup.disturbance));
    let (in_all, mut left) = (setup.order.iter().counts(), order.iter().counts());
    let mut lines = String::new();
    for unit in order {
        let (id, locator) = (&suite.unit(*unit).id, suite.unit(*unit).locator.as_str());
        let chosen =
            setup.invocations.iter().filter(|test| test.unit == *unit).filter_map(|it| it.invocation.as_deref());
        lines += &wire::line(&["unit", locator].into_iter().chain(chosen).collect_vec());
        for hold in holds.get(id).into_iter().flatten() {
            lines += &wire::line(&["hold"].into_iter().chain(hold.fields().iter().map(String::as_str)).collect_vec());
        }
        let after = *left.entry(unit).and_modify(|left| *left -= 1).or_default();
        if let Some(answer) = answers.get(id, in_all[unit] - after) {
            let stands_alone = suite.legal(&[*unit]).len() == 1;
            lines += &wire::line(&format!("answer {stands_alone} {answer}").split(' ').collect_vec());
        }
    }
    lines
}
