//! What running an order should take, from the runs so far.

use std::collections::HashMap;

use crate::run::Sample;
use crate::suite::{GroupId, Suite, UnitId};

/// All in microseconds.
const UNTIMED: u64 = 2_000;
/// What a framework spends on each class that it is handed.
const CLASS_OVERHEAD: u64 = 1_500;

/// Keeps the least time seen, since the first use of anything also pays for loading it.
#[derive(Default)]
pub struct Costs {
    units: HashMap<UnitId, u64>,
    entries: HashMap<GroupId, u64>,
}

impl Costs {
    pub fn learn(&mut self, suite: &Suite, sample: &Sample) {
        let mut class = None;
        for steps in sample.steps.chunk_by(|a, b| a.test.unit == b.test.unit) {
            let (unit, micros) = (steps[0].test.unit, steps.iter().map(|step| step.micros).sum());
            let own = self.units.entry(unit).or_insert(micros);
            *own = micros.min(*own);
            if class.replace(suite.class_of(unit)) != Some(suite.class_of(unit)) {
                let entry = self.entries.entry(suite.class_of(unit)).or_insert(micros);
                *entry = steps[0].micros.min(*entry);
            }
        }
    }

    pub fn of(&self, suite: &Suite, order: &[UnitId]) -> u64 {
        let of_unit = |unit: &UnitId| self.units.get(unit).copied().unwrap_or(UNTIMED);
        let of_class = |class: &[UnitId]| {
            let entry = self.entries.get(&suite.class_of(class[0])).copied().unwrap_or_default();
            CLASS_OVERHEAD + entry.max(of_unit(&class[0])) + class[1..].iter().map(of_unit).sum::<u64>()
        };
        suite.by_class(order).map(of_class).sum()
    }
}
