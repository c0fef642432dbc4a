//! What a cause leaves behind, and how close the build is to failing through it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Cause, Effect, Exposure, Search, Witness};
use crate::run::{Halt, Mode};
use crate::state::{Change, Named, StateKind, Value, left_behind, name_state};
use crate::suite::Order;

impl Search<'_, '_> {
    /// The cause that `witness` would be, as yet without victims.
    pub(super) fn describe(&mut self, witness: &Witness) -> Result<Cause, Halt> {
        let test = &witness.test;
        let (failing, passing) = witness.orders(&self.suite, &[test.unit]);
        let (with, without) =
            if witness.effect == Effect::Breaks { (failing.clone(), passing) } else { (passing, failing.clone()) };
        let classes = failing.iter().map(|unit| self.suite.class_of(*unit)).unique().collect_vec();
        let whole_classes: Order = classes.iter().flat_map(|class| self.suite.members(*class)).copied().collect();
        let mut runs = vec![(Mode::Probed, with), (Mode::Probed, without)];
        let fails_today = self.todays_run().is_some_and(|today| today.failure(test).is_some());
        if !fails_today && (classes.len() > 1 || witness.effect == Effect::Enables) {
            runs.push((Mode::Fast, self.suite.legal(&whole_classes)));
        }
        let has_needs = !witness.needs().is_empty();
        if has_needs {
            runs.push((Mode::Probed, self.suite.legal(&[&witness.culprits[..], &[test.unit]].concat())));
        }
        let mut trials = self.run_each(Purpose::Check, runs)?;
        let unprepared = trials.pop_if(|_| has_needs);

        let left_in =
            |trial: &Trial| left_behind(&trial.sample, &witness.culprits, trial.position(test).unwrap_or_default());
        let mut left = left_in(&trials[0]);
        // Without the tests that they need, the culprits do no harm. So what they change there too is beside the point,
        // unless it is a library's, which may hold a whole database.
        if let Some(trial) = unprepared.filter(|trial| !witness.effect.shows_in(trial.outcome(test))) {
            let anyway: HashSet<String> = left_in(&trial).into_iter().map(|named| named.state).collect();
            left.retain(|named| named.kind == StateKind::LibraryStatic || !anyway.contains(&named.state));
        }
        // A value that the test reaches by itself, as with a cache that it fills, does a victim no harm.
        let own = trials[1].sample.observations.iter().flat_map(|(_, observation)| &observation.changes);
        let own_values = own.clone().flat_map(|change| {
            let alike = left.iter().filter(|named| named.state == change.state && differ_in_numbers(named, change));
            let values = alike.map(|named| &named.after).chain([&change.after]);
            values.map(|value| (change.state.clone(), value.fingerprint))
        });
        let mut harmless: HashSet<_> = own_values.collect();
        // Unless the victim leaks just as the culprit does.
        if left
            .iter()
            .all(|named| named.before.is_none() || harmless.contains(&(named.state.clone(), named.after.fingerprint)))
        {
            harmless.retain(|(state, _)| left.iter().all(|named| named.state != *state || named.before.is_none()));
        }
        let exposure = match trials.get(2) {
            _ if fails_today => Exposure::CurrentOrder,
            Some(by_class) if by_class.failure(test).is_some() => Exposure::ClassOrder,
            _ => Exposure::MethodOrder,
        };
        let mut state = name_state(&left, &[test.unit], &harmless, &self.found.leaks, self.readers);
        // A map that both tests fill is a cache, if something else can account for the failure.
        let is_cache = |named: &Named| {
            named.before.as_ref().is_some_and(|before| before.text == "{}")
                && own.clone().any(|change| change.state == named.state)
        };
        if !state.iter().all(is_cache) {
            harmless.extend(
                state.extract_if(.., |named| is_cache(named)).map(|named| (named.state, named.after.fingerprint)),
            );
        }
        if state.is_empty() && witness.effect == Effect::Breaks {
            state.extend(self.spoilt_class(witness, &trials[0], &trials[1]));
        }
        let (effect, witnesses) = (witness.effect, vec![witness.clone()]);
        Ok(Cause {
            effect,
            witnesses,
            victims: BTreeMap::new(),
            state,
            exposure,
            left_behind: left,
            harmless,
            presumed: Order::new(),
            fanned_out: 0,
        })
    }

    /// The probe does not watch constants, so a class that kept a passing value in one is known by who initialised it.
    fn spoilt_class(&self, witness: &Witness, with: &Trial, without: &Trial) -> Option<Named> {
        let seen =
            with.sample.observations.iter().filter(|(step, _)| witness.culprits.contains(&with.step(*step).test.unit));
        let by_culprit = seen.flat_map(|(_, seen)| &seen.initialised).collect_vec();
        let message = &with.failure(&witness.test)?.message;
        let by_victim = without.sample.observations.iter().flat_map(|(_, seen)| &seen.initialised);
        let mut by_both = by_victim.filter(|class| by_culprit.contains(class));
        let class = by_both
            .clone()
            .find(|class| message.ends_with(*class))
            .or_else(|| by_both.find(|class| self.readers.copies_a_setting(class)))?;
        let after = Value { fingerprint: 0, text: "initialised under the culprit's settings".into() };
        Some(Named { state: format!("initialiser:{class}"), kind: StateKind::Initialiser, before: None, after })
    }

    /// The baseline, unless it leaves out tests that the build runs earlier.
    fn todays_run(&self) -> Option<Arc<Trial>> {
        let order = self.evidence.baseline().sample.order();
        let is_todays = order.len() == self.suite.units().len() || self.suite.build_order().starts_with(&order);
        is_todays.then(|| Arc::clone(self.evidence.baseline()))
    }

    /// Once all victims are known, they may point to more of what the culprits left, and to today's order.
    pub(super) fn name_states(&mut self) {
        let today = self.todays_run();
        for cause in &mut self.found.causes {
            let victims = cause.victims.keys().map(|test| test.unit).collect_vec();
            let named = name_state(&cause.left_behind, &victims, &cause.harmless, &self.found.leaks, self.readers);
            cause.state = cause.state.drain(..).chain(named).unique_by(|named| named.state.clone()).collect();
            let Some(baseline) = &today else { continue };
            let through_this_cause = |step: usize| {
                cause.effect == Effect::Enables
                    || cause.witnesses.iter().any(|witness| baseline.ran_before(&witness.culprits, step))
            };
            if baseline
                .failed
                .iter()
                .any(|step| cause.proof(&baseline.step(*step).test).is_some() && through_this_cause(*step))
            {
                cause.exposure = Exposure::CurrentOrder;
            }
        }
    }
}

/// A field that gets its first value in both runs, apart from a port or a time.
fn differ_in_numbers(named: &Named, change: &Change) -> bool {
    let words = |text: &str| text.replace(char::is_numeric, "");
    change.before.as_ref().is_some_and(|before| before.text == "null")
        && words(&named.after.text) == words(&change.after.text)
}
