//! What a cause leaves behind, and how close the build is to failing through it.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use futures::future::{OptionFuture, join3};
use itertools::Itertools;

use super::candidate::{Candidate, Done, Effect, Standing, Witness};
use crate::Kind;
use crate::cause::{self, Cause, Exposure, Finding};
use crate::judge::Proof;
use crate::run::{Company, Mode, Purpose, Test};
use crate::search::context::Context;
use crate::search::record::Run;
use crate::state::{Harmless, Named, State, Value, left_behind, name_state};

/// The candidate that `witness` would be, as yet without victims.
pub async fn describe(cx: &Context<'_>, witness: &Witness) -> Candidate {
    let (test, unit) = (&witness.test, witness.test.unit);
    let (failing, passing) = witness.orders(cx.suite, &[unit]);
    let (with, without) = if witness.effect == Effect::Breaks { (failing, passing) } else { (passing, failing) };
    let watch = async |order| {
        let trial = cx.trial(Purpose::Describe, Mode::Probed, order);
        // The probe's own pair has been watched in a pool. Others get a JVM each, as their state is not known yet.
        match cx.recall(&trial.clone().with(Company::Pooled(Vec::new()))).filter(|run| is_telling(run, witness)) {
            Some(run) => run,
            None => cx.recall_or_run(trial).await,
        }
    };
    let unprepared =
        (!witness.needs().is_empty()).then(|| watch(cx.suite.legal(&[&witness.culprits[..], &[unit]].concat())));
    let (with, without, unprepared) = join3(watch(with), watch(without), OptionFuture::from(unprepared)).await;

    let left_in = |run: &Run| left_behind(&run.sample, &witness.culprits, run.position(test).unwrap_or_default());
    let mut left = left_in(&with);
    // Without what they need, the culprits do no harm. So what they change there too is beside the point, unless it is
    // a library's, which may hold a whole database.
    if let Some(run) = unprepared.filter(|run| !witness.effect.shows_in(run.outcome(test))) {
        let anyway: HashSet<State> = left_in(&run).into_iter().map(|named| named.state).collect();
        left.retain(|named| named.state.is_library() || !anyway.contains(&named.state));
    }
    let own = without.sample.observations.iter().flat_map(|(_, seen)| &seen.changes).collect_vec();
    let mut harmless = Harmless::judge(&left, &own);
    let mut state = name_state(&left, &[unit], &harmless, &cx.leaks.borrow(), cx.code);
    harmless.take_caches(&mut state, &own);
    if state.is_empty() && witness.effect == Effect::Breaks {
        state.extend(spoilt_class(cx, witness, &with, &without));
    }
    Candidate {
        effect: witness.effect,
        witnesses: vec![witness.clone()],
        victims: BTreeMap::new(),
        standing: Standing::New,
        waiting: Vec::new(),
        put_off: Vec::new(),
        state,
        exposure: Exposure::MethodOrder,
        left_behind: left,
        harmless,
        presumed: Vec::new(),
        done: Done::default(),
    }
}

/// Whether the test ended in `run` as the witness says that it should.
fn is_telling(run: &Run, witness: &Witness) -> bool {
    let has_culprits = run.position(&witness.test).is_some_and(|step| run.ran_before(&witness.culprits, step));
    witness.effect.shows_in(run.outcome(&witness.test)) == has_culprits
}

/// Whether another order of the classes is enough, or their methods have to move too.
pub async fn weigh_exposure(cx: &Context<'_>, candidate: &mut Candidate, witness: &Witness) {
    if todays_run(cx).is_some_and(|today| today.failure(&witness.test).is_some()) {
        candidate.exposure = Exposure::CurrentOrder;
    }
    let classes =
        witness.failing_order(cx.suite).into_iter().map(|unit| cx.suite.class_of(unit)).unique().collect_vec();
    if candidate.exposure == Exposure::MethodOrder && (classes.len() > 1 || witness.effect == Effect::Enables) {
        let members = classes.iter().flat_map(|class| cx.suite.members(*class)).copied().collect_vec();
        let trial = cx.trial(Purpose::Describe, Mode::Fast, cx.suite.legal(&members)).with(candidate.company());
        if cx.recall_or_run(trial).await.failure(&witness.test).is_some() {
            candidate.exposure = Exposure::ClassOrder;
        }
    }
}

/// The probe does not watch constants, so a class that kept a passing value in one is known by who initialised it.
fn spoilt_class(cx: &Context, witness: &Witness, with: &Run, without: &Run) -> Option<Named> {
    let seen = with.sample.observations.iter().filter(|(step, _)| witness.culprits.contains(&with.test(*step).unit));
    let by_culprit = seen.flat_map(|(_, seen)| &seen.initialised).collect_vec();
    let message = &with.failure(&witness.test)?.message;
    let by_victim = without.sample.observations.iter().flat_map(|(_, seen)| &seen.initialised);
    let mut by_both = by_victim.filter(|class| by_culprit.contains(class));
    let named_by_the_failure = by_both.clone().find(|class| message.ends_with(*class));
    let class = named_by_the_failure.or_else(|| by_both.find(|class| cx.code.copies_a_setting(class)))?;
    let after = Value::new(0, "initialised under the culprit's settings");
    Some(Named { state: State::Initialiser(class.clone()), before: None, after })
}

/// The baseline, unless it leaves out tests that the build runs earlier.
fn todays_run(cx: &Context) -> Option<Rc<Run>> {
    let order = cx.record.baseline().sample.order();
    (order.len() == cx.suite.units().len() || cx.suite.build_order().starts_with(&order)).then(|| cx.record.baseline())
}

impl Candidate {
    /// The cause, without its findings. Its victims may point to more of what the culprits left, and to today's order.
    pub fn outline(&self, cx: &Context) -> Cause {
        let victims = self.victims.keys().map(|test| test.unit).collect_vec();
        let more = name_state(&self.left_behind, &victims, &self.harmless, &cx.leaks.borrow(), cx.code);
        let state = self.state.iter().cloned().chain(more).unique_by(|named| named.state.clone()).collect();
        let fails_today = todays_run(cx).is_some_and(|today| {
            let through_it = |step: usize| self.effect == Effect::Enables || self.ran_culprits_before(&today, step);
            today.failed.iter().any(|step| self.has_victim(today.test(*step)) && through_it(*step))
        });
        let (culprits, witnesses) = (self.culprits(), self.witnesses.iter());
        let needs =
            witnesses.clone().flat_map(Witness::needs).unique().filter(|unit| !culprits.contains(unit)).collect();
        let witnesses = witnesses.map(|witness| cause::Witness {
            culprits: witness.culprits.iter().copied().map_into().collect(),
            failing: Arc::new(cx.setup(witness.failing_order(cx.suite))),
        });
        let exposure = Some(if fails_today { Exposure::CurrentOrder } else { self.exposure });
        let (findings, naming) = Default::default();
        Cause { kind: Kind::Order, findings, witnesses: witnesses.collect(), needs, state, exposure, naming }
    }
}

/// The witness's own test comes first.
pub fn findings(witness: &Witness, proofs: impl IntoIterator<Item = (Test, Proof)>) -> Vec<Finding> {
    let findings = proofs.into_iter().map(|(test, proof)| Finding::proven(test, witness.effect.verdict(), proof));
    findings.sorted_by_key(|finding| finding.test != witness.test).collect()
}
