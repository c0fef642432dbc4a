//! Tests that fail when a port which they bind is in use.

use itertools::Itertools;

use super::history::{History, Lead};
use crate::run::Answer;
use crate::suite::Suite;
use crate::tuning::inputs::{BINDS_TRIED, MICROS_OF_A_WAIT_FOR_A_SERVER};

/// A test whose server cannot start may wait until its JVM is ended. So one test stands for those of its class that
/// bind at the same lines, unless it fails at once.
pub fn wanted(history: &History, all: &[History], suite: &Suite) -> Vec<Answer> {
    let is_alike = |other: &&History| {
        let [ours, theirs] =
            [history, other].map(|it| it.touches.iter().map(|touch| &touch.site).unique().collect_vec());
        other.source == history.source && suite.class_of(other.unit) == suite.class_of(history.unit) && ours == theirs
    };
    let is_its_turn = all.iter().find(is_alike).is_none_or(|first| {
        first.unit == history.unit || first.has_failed() && first.longest_failure < MICROS_OF_A_WAIT_FOR_A_SERVER
    });
    // Once it has failed, the runs that follow may find its server half started.
    [Answer::Usual]
        .into_iter()
        .chain(taken(history.touches.len()))
        .filter(|_| is_its_turn && !history.has_failed())
        .collect()
}

pub fn lead(history: &History) -> Option<Lead> {
    // One that takes so long anyway may have been ended while it did well without that server.
    let is_clear =
        history.longest_failure < MICROS_OF_A_WAIT_FOR_A_SERVER || history.micros < MICROS_OF_A_WAIT_FOR_A_SERVER / 2;
    taken(BINDS_TRIED).filter(|_| is_clear).find_map(|taken| history.contrast(&taken, &Answer::Usual))
}

pub fn taken(binds: usize) -> impl Iterator<Item = Answer> {
    (1..=binds.min(BINDS_TRIED) as u32).map(Answer::Taken)
}
