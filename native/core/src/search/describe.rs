//! What a cause leaves behind, and how close the build is to failing through it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Cause, Effect, Exposure, Search, Witness};
use crate::run::{Halt, Mode};
use crate::state::{Harmless, Named, State, Value, left_behind, name_state};
use crate::suite::Order;

/// The runs that show a witness from all sides.
struct Views {
    with: Arc<Trial>,
    without: Arc<Trial>,
    /// The same classes, each with all its tests.
    whole_classes: Option<Arc<Trial>>,
    /// The culprits without the tests that they need.
    unprepared: Option<Arc<Trial>>,
}

impl Views {
    fn left_behind(&self, witness: &Witness) -> Vec<Named> {
        let test = &witness.test;
        let left_in =
            |trial: &Trial| left_behind(&trial.sample, &witness.culprits, trial.position(test).unwrap_or_default());
        let mut left = left_in(&self.with);
        // Unprepared, the culprits do no harm. So what they change there too is beside the point, unless it is a
        // library's, which may hold a whole database.
        if let Some(trial) = self.unprepared.as_ref().filter(|trial| !witness.effect.shows_in(trial.outcome(test))) {
            let anyway: HashSet<State> = left_in(trial).into_iter().map(|named| named.state).collect();
            left.retain(|named| named.state.is_library() || !anyway.contains(&named.state));
        }
        left
    }
}

impl Search<'_, '_> {
    /// The cause that `witness` would be, as yet without victims.
    pub(super) fn describe(&mut self, witness: &Witness) -> Result<Cause, Halt> {
        let test = &witness.test;
        let fails_today = self.todays_run().is_some_and(|today| today.failure(test).is_some());
        let views = self.look_at(witness, fails_today)?;
        let left = views.left_behind(witness);
        let own = views.without.sample.observations.iter().flat_map(|(_, seen)| &seen.changes).collect_vec();
        let mut harmless = Harmless::judge(&left, &own);
        let mut state = name_state(&left, &[test.unit], &harmless, &self.found.leaks, self.readers);
        harmless.take_caches(&mut state, &own);
        if state.is_empty() && witness.effect == Effect::Breaks {
            state.extend(self.spoilt_class(witness, &views.with, &views.without));
        }
        let exposure = match views.whole_classes {
            _ if fails_today => Exposure::CurrentOrder,
            Some(trial) if trial.failure(test).is_some() => Exposure::ClassOrder,
            _ => Exposure::MethodOrder,
        };
        Ok(Cause {
            effect: witness.effect,
            witnesses: vec![witness.clone()],
            victims: BTreeMap::new(),
            state,
            exposure,
            left_behind: left,
            harmless,
            presumed: Order::new(),
            fanned_out: Vec::new(),
        })
    }

    fn look_at(&mut self, witness: &Witness, fails_today: bool) -> Result<Views, Halt> {
        let (suite, unit) = (&self.suite, witness.test.unit);
        let (failing, passing) = witness.orders(suite, &[unit]);
        let classes = failing.iter().map(|unit| suite.class_of(*unit)).unique().collect_vec();
        let whole_classes = (!fails_today && (classes.len() > 1 || witness.effect == Effect::Enables)).then(|| {
            let members = classes.iter().flat_map(|class| suite.members(*class)).copied().collect_vec();
            (Mode::Fast, suite.legal(&members))
        });
        let unprepared = (!witness.needs().is_empty())
            .then(|| (Mode::Probed, suite.legal(&[&witness.culprits[..], &[unit]].concat())));
        let (with, without) = if witness.effect == Effect::Breaks { (failing, passing) } else { (passing, failing) };
        let (by_class, has_needs) = (whole_classes.is_some(), unprepared.is_some());
        let runs = [(Mode::Probed, with), (Mode::Probed, without)].into_iter().chain(whole_classes).chain(unprepared);
        let mut trials = self.recall_or_run(runs.collect())?;
        let (unprepared, whole_classes) = (trials.pop_if(|_| has_needs), trials.pop_if(|_| by_class));
        Ok(Views { with: Arc::clone(&trials[0]), without: Arc::clone(&trials[1]), whole_classes, unprepared })
    }

    /// These runs accuse nobody, so one that is on record need not be repeated.
    fn recall_or_run(&mut self, runs: Vec<(Mode, Order)>) -> Result<Vec<Arc<Trial>>, Halt> {
        let recall = |(mode, order): &(Mode, Order)| {
            let mut alike = self.evidence.legal().filter(|trial| trial.sample.profile.mode == *mode);
            alike.find(|trial| trial.sample.order() == *order).cloned()
        };
        let recalled = runs.iter().map(recall).collect_vec();
        let missing = runs.into_iter().zip(&recalled).filter(|(_, trial)| trial.is_none()).map(|(run, _)| run);
        let mut fresh = self.run_each(Purpose::Check, missing.collect())?.into_iter();
        Ok(recalled.into_iter().filter_map(|trial| trial.or_else(|| fresh.next())).collect())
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
        let after = Value::new(0, "initialised under the culprit's settings");
        Some(Named { state: State::Initialiser(class.clone()), before: None, after })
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
