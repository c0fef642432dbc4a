//! Runs tests again and again in one JVM, each time with another answer.

use std::collections::HashMap;

use super::{Answer, Disturbance, Factor, Input, Setup};
use crate::suite::{Suite, UnitId};

impl Setup {
    /// Each run of a unit has the tests that it needs ahead of it.
    pub fn series<'a>(suite: &Suite, runs: impl IntoIterator<Item = (UnitId, &'a Answer)>) -> Self {
        let (mut setup, mut times) = (Self::default(), HashMap::<UnitId, u32>::new());
        for (unit, answer) in runs {
            let own = suite.legal(&[unit]);
            own.iter().for_each(|unit| *times.entry(*unit).or_default() += 1);
            setup.order.extend(own);
            let input = Input { run: Some(times[&unit]), ..answer.to(&suite.unit(unit).id) };
            setup.disturbance.factors.insert(Factor::Input(input));
        }
        setup
    }
}

/// Finds the answer for a run of a unit.
pub struct Answers<'a>(HashMap<(&'a str, Option<u32>), &'a Answer>);

impl<'a> Answers<'a> {
    pub fn of(disturbance: &'a Disturbance) -> Self {
        Self(disturbance.inputs().map(|input| ((input.test.as_str(), input.run), &input.answer)).collect())
    }

    /// `run` counts from 1.
    pub fn get(&self, test: &str, run: usize) -> Option<&'a Answer> {
        [Some(run as u32), None].into_iter().find_map(|run| self.0.get(&(test, run)).copied())
    }
}
