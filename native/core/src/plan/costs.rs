//! What running an order should take, from the runs so far.

use std::collections::HashMap;
use std::hash::Hash;

use crate::run::Sample;
use crate::suite::{GroupId, Suite, UnitId};
use crate::tuning::costs::{CLASS_OVERHEAD, UNTIMED};

/// Keeps the least time seen, since the first use of anything also pays for loading it.
#[derive(Default)]
pub struct Costs {
    units: HashMap<UnitId, u64>,
    /// The first step of each class.
    entries: HashMap<GroupId, u64>,
    /// For each class, the first step of each class that followed it. That step also pays for the tear-down.
    followers: HashMap<GroupId, HashMap<GroupId, u64>>,
}

impl Costs {
    pub fn learn(&mut self, suite: &Suite, sample: &Sample) {
        let mut class = None;
        for steps in sample.steps.chunk_by(|a, b| a.test.unit == b.test.unit) {
            let (unit, micros) = (steps[0].test.unit, steps.iter().map(|step| step.micros).sum());
            keep_least(&mut self.units, unit, micros);
            let own_class = suite.class_of(unit);
            let previous = class.replace(own_class);
            if previous != Some(own_class) {
                keep_least(&mut self.entries, own_class, steps[0].micros);
                if let Some(previous) = previous {
                    keep_least(self.followers.entry(previous).or_default(), own_class, steps[0].micros);
                }
            }
        }
    }

    pub fn of(&self, suite: &Suite, order: &[UnitId]) -> u64 {
        let of_unit = |unit: &UnitId| self.units.get(unit).copied().unwrap_or(UNTIMED);
        let of_class = |class: &[UnitId]| {
            let group = suite.class_of(class[0]);
            let entry = self.entries.get(&group).copied().unwrap_or_default().max(of_unit(&class[0]));
            CLASS_OVERHEAD + entry + class[1..].iter().map(of_unit).sum::<u64>() + self.tear_down(group)
        };
        suite.by_class(order).map(of_class).sum()
    }

    fn tear_down(&self, class: GroupId) -> u64 {
        let followers = self.followers.get(&class).into_iter().flatten();
        followers.map(|(follower, micros)| micros - self.entries[follower]).min().unwrap_or_default()
    }
}

fn keep_least<K: Eq + Hash>(times: &mut HashMap<K, u64>, key: K, micros: u64) {
    times.entry(key).and_modify(|least| *least = micros.min(*least)).or_insert(micros);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Outcome, Step};
    use crate::simulation;
    use crate::suite::Arrangement;

    #[test]
    fn a_class_pays_for_its_set_up_and_tear_down_at_each_visit() {
        let suite = simulation::suite(2, 2, |_| Arrangement::Free);
        let mut costs = Costs::default();
        // Each test takes 10, and the first class 100 more to set up and 1,000 to tear down.
        for steps in [[(0, 110), (1, 10), (2, 1010), (3, 10)], [(3, 10), (2, 10), (1, 110), (0, 10)]] {
            let steps =
                steps.map(|(unit, micros)| Step { test: UnitId(unit).into(), outcome: Outcome::Passed, micros });
            costs.learn(&suite, &Sample { steps: steps.into(), ..Sample::default() });
        }
        let of = |units: &[u32]| costs.of(&suite, &units.iter().copied().map(UnitId).collect::<Vec<_>>());
        assert_eq!(of(&[0, 1]), CLASS_OVERHEAD + 1120);
        assert_eq!(of(&[2, 3]), CLASS_OVERHEAD + 20);
        assert_eq!(of(&[0, 2, 1]), 3 * CLASS_OVERHEAD + 2230);
    }
}
