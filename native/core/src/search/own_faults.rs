//! Hands in findings that no other test is to blame for.

use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use super::context::Context;
use crate::cause::{self, Finding};
use crate::run::{Disturbance, Factor, Mode, Purpose, Setup, Trial};

/// They stand at once, in case a halt comes. `locate` then adds their lines, which group them into causes, and the
/// first finding of each cause is run by itself and given to `measure`.
pub async fn hand_in(
    cx: &Context<'_>,
    mut found: Vec<Finding>,
    locate: impl AsyncFnOnce(&mut [Finding]),
    measure: impl AsyncFn(&mut Finding),
) {
    if found.is_empty() {
        return;
    }
    let place = cx.notes.borrow().own_faults.len();
    cx.notes.borrow_mut().own_faults.extend(found.iter().map(|it| Finding { touches: Vec::new(), ..it.clone() }));
    locate(&mut found).await;

    let causes = cause::group(&found, cx.suite, cx.code);
    causes.iter().for_each(cx.tell);
    let witnesses = found.iter_mut().filter(|it| causes.iter().any(|cause| cause.first().test == it.test));
    join_all(witnesses.map(async |witness| {
        run_by_itself(cx, witness).await;
        measure(witness).await;
    }))
    .await;
    cx.notes.borrow_mut().own_faults[place..][..found.len()].clone_from_slice(&found);
}

/// As `replay` will run it.
async fn run_by_itself(cx: &Context<'_>, finding: &mut Finding) {
    let id = &cx.suite.unit(finding.test.unit).id;
    let own = |factor: &&Factor| factor.test().is_none_or(|test| test == id);
    let disturbance = Disturbance::of(finding.failing.disturbance.factors.iter().filter(own).cloned().collect_vec());
    let alone = Setup { order: cx.suite.legal(&[finding.test.unit]), disturbance, ..(*finding.failing).clone() };
    // One that needs others ahead to pass would fail by itself for that reason.
    let is_warmed_up = finding.race.is_some() && finding.failing.disturbance.holds().all(|hold| hold.test == *id);
    // The victims of a collision have been run in their order, without those of others.
    if finding.collision.is_none() && alone != *finding.failing && !alone.disturbance.is_none() && !is_warmed_up {
        let sample = cx.queue.run(Trial::new(Purpose::Describe, Mode::Faithful, alone.clone())).await;
        if sample.fault(&finding.test).is_some() {
            finding.failing = Arc::new(alone);
        }
    }
}
