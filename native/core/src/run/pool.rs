//! Puts trials that have nothing to do with each other in one JVM, and gives each its own part of the outcome.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::{Company, Dimension, Disturbance, Factor, Purpose, Sample, Source, Trial};
use crate::Kind;
use crate::suite::{GroupId, Suite};

pub struct Pool<'a> {
    suite: &'a Suite,
    trial: Trial,
    classes: HashSet<GroupId>,
}

impl<'a> Pool<'a> {
    pub fn new(suite: &'a Suite, first: &Trial) -> Self {
        Self { suite, trial: first.clone(), classes: first.setup.order.iter().map(|it| suite.class_of(*it)).collect() }
    }

    /// Takes `other` in if it fits.
    pub fn admit(&mut self, other: &Trial) -> bool {
        if (self.trial.mode, &self.trial.setup.classes) != (other.mode, &other.setup.classes) {
            return false;
        }
        let Some(disturbance) = shared_disturbance(&self.trial, other) else { return false };
        let (suite, ours, theirs) = (self.suite, &mut self.trial.setup, &other.setup);
        match (&mut self.trial.company, &other.company) {
            (Company::Mixed, Company::Mixed) => ours.order.extend(&theirs.order),
            (Company::Pooled(states), Company::Pooled(others)) => {
                let classes = theirs.order.iter().map(|unit| suite.class_of(*unit));
                if others.iter().any(|it| states.contains(it)) || classes.clone().any(|it| self.classes.contains(&it)) {
                    return false;
                }
                // Two engines or a declared suite may not let the classes follow each other like this.
                let mut ways = [[&ours.order[..], &theirs.order], [&theirs.order, &ours.order]].map(|it| it.concat());
                let is_legal = |order: &&mut Vec<_>| suite.is_legal(&order.iter().copied().unique().collect_vec());
                let Some(order) = ways.iter_mut().find(is_legal) else { return false };
                ours.order = std::mem::take(order);
                self.classes.extend(classes);
                states.extend(others.iter().cloned());
            }
            _ => return false,
        }
        ours.invocations.extend(theirs.invocations.iter().cloned());
        ours.disturbance = disturbance;
        true
    }

    pub fn into_trial(mut self) -> Trial {
        if self.trial.company == Company::Mixed {
            self.trial.setup.order = self.suite.in_build_order(self.trial.setup.order);
        }
        self.trial
    }
}

/// A hold or an input applies to one test. And a claim holds only if its tests follow its own draw, so the judge's JVMs may also
/// carry the factors of others.
fn shared_disturbance(one: &Trial, other: &Trial) -> Option<Disturbance> {
    let (ours, theirs) = (&one.setup.disturbance, &other.setup.disturbance);
    if ours == theirs {
        return Some(ours.clone());
    }
    // Its hooks combine with no others, and an overlap may leave anything behind.
    if ours.has(Kind::Parallel) || theirs.has(Kind::Parallel) {
        return None;
    }
    let is_open = |trial: &Trial| {
        let own = &trial.setup.disturbance;
        let is_per_test = !own.is_none() && own.factors.iter().all(|factor| factor.test().is_some());
        own.tracing.is_none() && (is_per_test || one.purpose == Purpose::Judge && other.purpose == Purpose::Judge)
    };
    let both = (is_open(one) && is_open(other)).then(|| Disturbance::of(&ours.factors | &theirs.factors))?;
    let taken: HashSet<&String> = ours.factors.iter().filter_map(Factor::test).collect();
    let mut dimensions = both.factors.iter().map(Factor::dimension).filter(|it| *it != Dimension::OneTest);
    let clashes = theirs.factors.iter().filter_map(Factor::test).any(|test| taken.contains(test));
    // A class may keep the time at which it was loaded. Only the judge's control shows whether that mattered.
    let mut dates = both.inputs().map(|input| &input.answer).filter(|it| it.source() == Some(Source::Dates));
    let are_dates_safe = one.purpose == Purpose::Judge || dates.all_equal();
    (dimensions.all_unique() && !clashes && are_dates_safe).then_some(both.clone())
}

/// One sample for each of the trials that `whole` ran.
pub fn share_out(whole: Sample, trials: &[Arc<Trial>]) -> Vec<Arc<Sample>> {
    if trials.len() == 1 || trials.iter().all(|trial| trial.company == Company::Mixed) {
        return std::iter::repeat_n(Arc::new(whole), trials.len()).collect();
    }
    let part = |trial: &Arc<Trial>| {
        let units: HashSet<_> = trial.setup.order.iter().collect();
        let own = whole.part(Arc::clone(trial), |step| units.contains(&whole.steps[step].test.unit));
        Arc::new(Sample { pooled: true, ..own })
    };
    trials.iter().map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::order;
    use crate::run::{HashOrder, Mode};
    use crate::simulation::{Act, World};
    use crate::state::State;
    use crate::suite::UnitId;

    fn about(state: &str, units: &[u32]) -> Trial {
        Trial::new(Purpose::Shrink, Mode::Probed, order(units))
            .with(Company::Pooled(vec![State::Property(state.into())]))
    }

    fn jvms(trials: Vec<Trial>) -> Vec<Vec<u32>> {
        let world = World::new(6, 2, 1);
        world.scheduler().run_all(trials).unwrap();
        world.log.take().iter().map(|it| it.trial.setup.order.iter().map(|unit| unit.0).collect()).collect()
    }

    #[test]
    fn trials_share_a_jvm_unless_they_share_a_class_or_state_or_differ_in_their_launch() {
        assert_eq!(jvms(vec![about("a", &[2, 0]), about("b", &[4]), about("c", &[6, 6])]), [[2, 0, 4, 6, 6]]);
        assert_eq!(jvms(vec![about("a", &[0]), about("a", &[2]), about("b", &[1])]), [&[0][..], &[2, 1]]);
        assert_eq!(jvms(vec![about("a", &[0]), Trial { mode: Mode::Fast, ..about("b", &[2]) }]), [[0], [2]]);
        assert_eq!(jvms(vec![about("a", &[0]), about("b", &[2]).with(Company::Beside)]), [[0], [2]]);
    }

    #[test]
    fn only_the_judges_trials_share_a_jvm_across_disturbances_and_never_two_values_of_one_thing() {
        let under = |purpose, unit: u32, factor| {
            let trial = about(&unit.to_string(), &[unit]);
            Trial { purpose, setup: trial.setup.under(&Disturbance::of([factor])), ..trial }
        };
        let factors =
            [Factor::HashOrder(HashOrder::Kept), Factor::HashOrder(HashOrder::Reversed), Factor::Zone("UTC".into())];
        let all = |purpose| [0, 2, 4].into_iter().zip(factors.clone()).map(move |(unit, it)| under(purpose, unit, it));
        assert_eq!(jvms(all(Purpose::Judge).collect()).into_iter().sorted().collect_vec(), [&[0, 4][..], &[2]]);
        assert_eq!(jvms(all(Purpose::Shrink).collect()).len(), 3);
    }

    #[test]
    fn mixed_trials_run_once_each_in_the_builds_order() {
        let mixed = [5, 0, 4, 5].map(|unit| about("a", &[unit]).with(Company::Mixed));
        assert_eq!(jvms(mixed.into()), [[0, 4, 5]]);
    }

    #[test]
    fn each_trial_of_a_pool_gets_its_own_steps_and_what_the_probe_saw_after_them() {
        let mut world = World::new(3, 1, 1);
        world.plant_at(UnitId(2), &[Act::Set(0, 1)]);
        let samples = world.scheduler().run_all([about("a", &[0]), about("b", &[1, 2])]).unwrap();
        let seen = |it: &Arc<Sample>| (it.order(), it.observations.iter().map(|(step, _)| *step).collect(), it.pooled);
        assert_eq!(
            samples.iter().map(seen).collect_vec(),
            [(order(&[0]), vec![], true), (order(&[1, 2]), vec![1], true)]
        );
    }
}
