//! Finds which tests follow a witness's culprits, by trying many at once.

use std::collections::HashSet;

use futures::future::{OptionFuture, join};
use itertools::Itertools;

use super::candidate::{Candidate, Effect, Group, Witness, units};
use super::writers;
use crate::run::{Mode, Purpose, Test};
use crate::search::context::Context;
use crate::state::State;
use crate::tuning::victims::IDLE_ROUNDS;

/// Adds to the candidate those that follow `witness`: of `seen`, which failed behind its culprits, of the `open`
/// failures that it could account for, and of `others`. A witness that `is_new` has shown that its own test does.
pub async fn gather(
    cx: &Context<'_>,
    candidate: &mut Candidate,
    witness: &Witness,
    is_new: bool,
    seen: Vec<Test>,
    open: &[Test],
    others: &[Test],
) {
    let expected = open.iter().filter(|it| could_explain(cx, witness, it)).chain(&seen);
    let expected: HashSet<Test> = expected.filter(|it| !reads_only_other_leaks(cx, candidate, it)).cloned().collect();
    let unseen = open.iter().filter(|test| expected.contains(test)).chain(others);
    let unseen = unseen.filter(|test| candidate.done.screened.insert((witness.ahead.clone(), (*test).clone())));
    let mut tests = seen.iter().chain(unseen).unique().cloned().collect_vec();
    tests.retain(|test| !candidate.has_victim(test));
    candidate
        .put_off
        .extend(tests.extract_if(.., |test| cx.record.has_only_failed(test)).map(|it| (witness.clone(), it)));
    // Last, where it cannot clean up for the others.
    tests.sort_by_key(|test| *test == witness.test);
    if is_new && tests == [witness.test.clone()] {
        tests.clear();
    }

    let mut set_aside = screen(cx, candidate, witness, tests, &expected).await;
    if is_new && !candidate.has_victim(&witness.test) {
        candidate.add(witness.group(cx.suite, vec![witness.test.clone()]));
    }
    if !cx.plan.brief {
        writers::try_other_writers(cx, candidate, witness, open).await;
    }
    set_aside.retain(|test| !candidate.has_victim(test));
    let spoilers = screen(cx, candidate, witness, set_aside, &expected).await;
    screen_spoilers(cx, candidate, witness, spoilers.into_iter().filter(|it| expected.contains(it)).collect()).await;
    screen_needs(cx, candidate, witness).await;
}

/// Tries the tests that were put off, if they have passed since.
pub async fn gather_the_put_off(cx: &Context<'_>, candidate: &mut Candidate) {
    let due = candidate.put_off.extract_if(.., |(_, test)| cx.record.has_passed(test)).collect_vec();
    for of_witness in due.chunk_by(|a, b| a.0.ahead == b.0.ahead) {
        let tests =
            of_witness.iter().map(|(_, test)| test.clone()).filter(|it| !candidate.has_victim(it)).collect_vec();
        screen(cx, candidate, &of_witness[0].0, tests.clone(), &tests.into_iter().collect()).await;
    }
}

/// Its failure then most likely has another cause. The fan-out still tries it, as the bytecode may have missed a read.
pub fn reads_only_other_leaks(cx: &Context, candidate: &Candidate, test: &Test) -> bool {
    !cx.plan.brief
        && candidate.effect == Effect::Breaks
        && !candidate.state.is_empty()
        && candidate.left_behind.iter().all(|left| cx.reads(test.unit, &left.state) == Some(false))
        && cx.leaks.borrow().by_state.keys().any(|state| cx.reads(test.unit, state) == Some(true))
}

/// Whether `test` failed in some exploration in the way that the witness would account for.
pub fn could_explain(cx: &Context, witness: &Witness, test: &Test) -> bool {
    witness.effect == Effect::Enables
        || cx.record.all().filter(|run| run.explores() && run.first_step(test.unit).is_some()).any(|run| {
            // An aimed run holds a test many times.
            let mut failures = run.failed.iter().filter(|step| run.test(**step).overlaps(test));
            failures.any(|step| run.ran_before(&witness.culprits, *step))
        })
}

/// Returns the tests that it had to set aside.
async fn screen(
    cx: &Context<'_>,
    candidate: &mut Candidate,
    witness: &Witness,
    mut left: Vec<Test>,
    expected: &HashSet<Test>,
) -> Vec<Test> {
    let (mut set_aside, mut idle_rounds) = (Vec::new(), 0);
    while idle_rounds < IDLE_ROUNDS {
        // Tests that spoil the same state would break the others in the run without the culprits.
        let spoilers = writers::spoilers(cx, candidate);
        set_aside.extend(left.extract_if(.., |test| spoilers.contains(&test.unit)));
        left.retain(|test| !witness.ahead.contains(&test.unit));
        if left.is_empty() {
            break;
        }
        let run = |mode, order| cx.run(cx.trial(Purpose::Victims, mode, order).with(candidate.company()));
        let was_alone = left.len() == 1;
        let with = run(Mode::Fast, witness.orders(cx.suite, &units(&left)).0).await;
        let (mut failed, mut unmoved): (Vec<Test>, Vec<Test>) =
            left.drain(..).partition(|test| with.failure(test).is_some());
        // As they ran, since one of them may clean up for those behind it.
        failed.sort_by_key(|test| with.position(test));
        let (mut likely, mut spoilt, mut micros) = (Vec::new(), Vec::new(), 0);
        if !failed.is_empty() {
            let watch = if spoilers.len() > 1 { Mode::Probed } else { Mode::Fast };
            let (failing, passing) = witness.orders(cx.suite, &units(&failed));
            // The control leaves out the tests that passed, and one of those may be what broke a later one.
            let first_pass = unmoved.iter().filter_map(|test| with.position(test)).min();
            let is_in_doubt = |test: &Test| {
                first_pass.is_some_and(|pass| Some(pass) < with.position(test))
                    && *test != witness.test
                    && candidate.state.iter().all(|named| cx.reads(test.unit, &named.state) != Some(true))
            };
            let again = OptionFuture::from(failed.iter().any(is_in_doubt).then(|| run(Mode::Fast, failing)));
            let (without, again) = join(run(watch, passing), again).await;
            unmoved.extend(failed.extract_if(.., |test| again.as_ref().is_some_and(|it| it.failure(test).is_none())));
            (likely, spoilt) = failed.into_iter().partition(|test| without.passed(test));
            micros = without.sample.steps.iter().skip(1).map(|step| step.micros).sum();
        }
        let learnt_of_spoilers = writers::spoilers(cx, candidate).len() > spoilers.len();
        idle_rounds = if likely.is_empty() && !learnt_of_spoilers { idle_rounds + 1 } else { 0 };
        // One that failed without the culprits may have tripped over one of those that are now out of the way.
        let may_pass_now = learnt_of_spoilers || !likely.is_empty();
        candidate.add(Group { micros, ..witness.group(cx.suite, likely) });

        // One that was unmoved may have stood behind a cleaner, so they swap sides.
        unmoved.retain(|test| !was_alone && expected.contains(test) && *test != witness.test);
        // Where none is known, a test with an open failure most likely has another cause, and is followed up anyway.
        unmoved.retain(|test| may_have_cleaners(cx, candidate) || !could_explain(cx, witness, test));
        left = unmoved.into_iter().rev().chain(spoilt.into_iter().filter(|_| may_pass_now)).collect();
    }
    set_aside
}

/// Any other writer may be one.
fn may_have_cleaners(cx: &Context, candidate: &Candidate) -> bool {
    let (leaks, culprits) = (cx.leaks.borrow(), candidate.culprits());
    let has_one = |state: &State| {
        leaks.by_state.get(state).is_none_or(|it| it.writes.keys().any(|unit| !culprits.contains(unit)))
    };
    cx.plan.brief || candidate.state.is_empty() || candidate.states().iter().any(has_one)
}

/// A test that spoils the state too gets runs of its own. Culprits are tried on each other later, all at once.
async fn screen_spoilers(cx: &Context<'_>, candidate: &mut Candidate, witness: &Witness, mut spoilers: Vec<Test>) {
    let culprits = candidate.culprits();
    spoilers.retain(|test| !witness.ahead.contains(&test.unit) && !culprits.contains(&test.unit));
    let orders = spoilers.iter().map(|test| witness.orders(cx.suite, &[test.unit]).0);
    let runs = cx.run_all(orders.map(|order| cx.trial(Purpose::Victims, Mode::Fast, order))).await;
    for (test, _) in spoilers.into_iter().zip(runs).filter(|(test, run)| run.failure(test).is_some()) {
        candidate.add(witness.group(cx.suite, vec![test]));
    }
}

/// The class of a test that must run before the culprits cannot follow them too, so a victim stands in for it.
async fn screen_needs(cx: &Context<'_>, candidate: &mut Candidate, witness: &Witness) {
    let (Effect::Breaks, [needed]) = (witness.effect, &witness.needs()[..]) else { return };
    let is_apart =
        |test: &&Test| witness.ahead.iter().all(|unit| cx.suite.class_of(*unit) != cx.suite.class_of(test.unit));
    let Some(stand_in) = candidate.victims.keys().find(is_apart) else { return };
    let ahead = witness.ahead.iter().map(|unit| if unit == needed { stand_in.unit } else { *unit }).collect();
    let mut tests = cx.suite.members(cx.suite.class_of(*needed)).iter().map(|unit| Test::from(*unit)).collect_vec();
    tests.retain(|test| !candidate.has_victim(test) && !witness.culprits.contains(&test.unit));
    tests.retain(|test| candidate.done.screened.insert((witness.culprits.clone(), test.clone())));
    screen(cx, candidate, &Witness { ahead, ..witness.clone() }, tests, &HashSet::new()).await;
}
