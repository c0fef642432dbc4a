//! Ties a suite's units to the methods that run for them.

use std::collections::HashMap;

use flaky_core::suite::{Suite, UnitId};
use flaky_java::bytecode::{Index, MethodId, Reach};
use itertools::Itertools;

pub struct Entries {
    tests: HashMap<MethodId, Vec<UnitId>>,
    /// The classes that each fixture runs for, as positions in `classes`.
    fixtures: HashMap<MethodId, Vec<usize>>,
    classes: Vec<Vec<UnitId>>,
}

impl Entries {
    pub fn new(index: &Index, suite: &Suite) -> Self {
        let units = || suite.units().iter().zip((0..).map(UnitId));
        let tests = units().flat_map(|(unit, id)| {
            index.test_methods(&unit.class, &unit.method).into_iter().map(move |method| (method, id))
        });
        let (names, classes): (Vec<_>, Vec<_>) =
            units().map(|(unit, id)| (&unit.class, id)).into_group_map().into_iter().unzip();
        let fixtures = names
            .iter()
            .enumerate()
            .flat_map(|(class, name)| index.fixtures(name).into_iter().map(move |method| (method, class)));
        Self { tests: tests.into_group_map(), fixtures: fixtures.into_group_map(), classes }
    }

    /// The units that a backward search got to, each with its distance, the nearest first.
    pub fn within(&self, reach: &Reach) -> Vec<(u32, UnitId)> {
        let mut found = Vec::new();
        for method in reach.methods() {
            let distance = reach.distance(method).unwrap_or_default();
            found.extend(self.tests.get(&method).into_iter().flatten().map(|unit| (distance, *unit)));
            let served = self.fixtures.get(&method).into_iter().flatten().flat_map(|class| &self.classes[*class]);
            found.extend(served.map(|unit| (distance + 1, *unit)));
        }
        found.into_iter().sorted().unique_by(|(_, unit)| *unit).collect()
    }
}
