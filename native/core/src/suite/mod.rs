//! What can be scheduled, and which orders of it are legal.

mod legal;
mod locks;

use std::collections::{BTreeSet, HashMap};

pub use self::locks::Lock;

/// Indexes [`Suite::units`]. Units are numbered in the build's own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId(pub u32);

/// Indexes the groups of a suite. The root is 0, and a parent comes before its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId(pub u32);

pub type Order = Vec<UnitId>;

/// `order` as far as the last of `units` in it.
pub fn up_to_the_last<'o>(order: &'o [UnitId], units: &[UnitId]) -> &'o [UnitId] {
    &order[..order.iter().rposition(|unit| units.contains(unit)).map_or(0, |last| last + 1)]
}

/// The smallest thing that a framework can be told to run. It may yield several tests, one for each invocation.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// `pkg.Class#method`, with a suffix where that is not unique.
    pub id: String,
    pub class: String,
    pub method: String,
    pub group: u32,
    /// Among siblings, a lower tier always runs first.
    pub tier: i32,
    /// Units that this one declares it depends on.
    pub needs: Vec<UnitId>,
    /// What keeps it from running beside another test. `None` if none ever runs beside it.
    pub locks: Option<Vec<Lock>>,
    /// How the runner finds it again. Opaque to the engine.
    pub locator: String,
}

/// A container whose members always run together: an engine, a class, a nested class or a parameter set.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub parent: Option<GroupId>,
    pub arrangement: Arrangement,
    pub tier: i32,
    pub class: Option<String>,
}

/// What a group lets us do with its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrangement {
    /// Any subset, in any order.
    #[default]
    Free,
    /// Any subset, but the framework keeps its own order.
    Fixed,
    /// The tests declare their order, so each keeps all its predecessors.
    Declared,
    /// All or nothing.
    Whole,
}

#[derive(Clone, Debug, Default)]
pub struct Suite {
    units: Vec<Unit>,
    groups: Vec<Group>,
    members: Vec<Order>,
    blocks: Vec<GroupId>,
    by_id: HashMap<String, UnitId>,
    /// The build starts a JVM for each class, so only files pass from one class to the next.
    pub isolates_classes: bool,
    /// The settings by which the build runs these tests at the same time, as the user would know them.
    pub parallel_modes: Vec<String>,
    /// Likewise for the engines in which we cannot bring an overlap about.
    pub unsearchable_modes: Vec<String>,
    /// How many units the build's filter took out of the classes that it names.
    pub unselected: usize,
    /// The user has left out some of the tests that the build runs.
    pub has_exclusions: bool,
}

impl Suite {
    pub fn new(groups: Vec<Group>, units: Vec<Unit>) -> Self {
        let by_id = units.iter().zip(0..).map(|(unit, index)| (unit.id.clone(), UnitId(index))).collect();
        let members = vec![Vec::new(); groups.len()];
        let mut suite = Self { units, groups, members, by_id, ..Self::default() };
        for unit in suite.build_order() {
            let path = suite.path(unit);
            let class = path.iter().find(|group| suite.group(**group).class.is_some());
            suite.blocks.push(class.copied().unwrap_or(GroupId(suite.unit(unit).group)));
            path.iter().for_each(|group| suite.members[group.0 as usize].push(unit));
        }
        suite
    }

    /// The suite of the units that `keep` accepts, and of those that cannot be split from them.
    pub fn retain(&self, keep: impl Fn(&Unit) -> bool) -> Self {
        let mut kept: BTreeSet<UnitId> = self.build_order().into_iter().filter(|id| keep(self.unit(*id))).collect();
        for (group, members) in self.groups.iter().zip(&self.members) {
            if group.arrangement == Arrangement::Whole && members.iter().any(|unit| kept.contains(unit)) {
                kept.extend(members);
            }
        }
        let renumbered: HashMap<UnitId, UnitId> = kept.iter().copied().zip((0..).map(UnitId)).collect();
        let units = kept.iter().map(|id| self.unit(*id)).map(|unit| Unit {
            needs: unit.needs.iter().filter_map(|needed| renumbered.get(needed).copied()).collect(),
            ..unit.clone()
        });
        Self {
            isolates_classes: self.isolates_classes,
            parallel_modes: self.parallel_modes.clone(),
            unsearchable_modes: self.unsearchable_modes.clone(),
            unselected: self.unselected,
            has_exclusions: self.has_exclusions,
            ..Self::new(self.groups.clone(), units.collect())
        }
    }

    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    pub fn unit(&self, id: UnitId) -> &Unit {
        &self.units[id.0 as usize]
    }

    pub fn group(&self, id: GroupId) -> &Group {
        &self.groups[id.0 as usize]
    }

    /// Every unit below `group`, in the build's order.
    pub fn members(&self, group: GroupId) -> &[UnitId] {
        &self.members[group.0 as usize]
    }

    /// The outermost class that holds `unit`.
    pub fn class_of(&self, unit: UnitId) -> GroupId {
        self.blocks[unit.0 as usize]
    }

    /// The outermost group that only runs whole and holds other units beside `unit`.
    pub fn indivisible_group(&self, unit: UnitId) -> Option<GroupId> {
        let is_whole = |group: &GroupId| self.group(*group).arrangement == Arrangement::Whole;
        self.path(unit).into_iter().find(is_whole).filter(|group| self.members(*group).len() > 1)
    }

    pub fn build_order(&self) -> Order {
        (0..self.units.len() as u32).map(UnitId).collect()
    }

    /// The unit that yields the test with this id, which may name one of its invocations.
    pub fn find(&self, test: &str) -> Option<UnitId> {
        let shorter = test.rmatch_indices(['(', '[']).map(|(suffix, _)| &test[..suffix]);
        std::iter::once(test).chain(shorter).find_map(|id| self.by_id.get(id).copied())
    }

    pub fn ids(&self, order: &[UnitId]) -> Vec<String> {
        order.iter().map(|unit| self.unit(*unit).id.clone()).collect()
    }

    /// Splits an order wherever it moves on to another class.
    pub fn by_class<'a>(&'a self, order: &'a [UnitId]) -> impl Iterator<Item = &'a [UnitId]> {
        order.chunk_by(|a, b| self.class_of(*a) == self.class_of(*b))
    }

    /// The groups that hold `unit`, from the root down.
    pub fn path(&self, unit: UnitId) -> Vec<GroupId> {
        let innermost = Some(GroupId(self.unit(unit).group));
        let mut path: Vec<_> = std::iter::successors(innermost, |group| self.group(*group).parent).collect();
        path.reverse();
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::order;
    use crate::run::Test;
    use crate::simulation;

    #[test]
    fn a_selection_keeps_a_class_that_only_runs_whole() {
        let mut suite =
            simulation::suite(3, 2, |class| if class == 0 { Arrangement::Free } else { Arrangement::Whole });
        suite.isolates_classes = true;
        let kept = suite.retain(|unit| unit.method == "m1" && unit.class != "p.C2");
        assert_eq!(kept.ids(&kept.build_order()), ["p.C0#m1", "p.C1#m0", "p.C1#m1"]);
        assert!(kept.isolates_classes);
    }

    #[test]
    fn a_selection_keeps_what_its_tests_declare_of_each_other() {
        let unit = |id: &str, needs: &[u32]| Unit { id: id.into(), needs: order(needs), ..Unit::default() };
        let suite = Suite::new(
            vec![Group::default()],
            vec![unit("a", &[]), unit("b", &[]), unit("c", &[]), unit("d", &[0, 1])],
        );
        let kept = suite.retain(|unit| unit.id != "a");
        assert_eq!(kept.ids(&kept.legal(&[kept.find("d").unwrap()])), ["b", "d"]);
    }

    #[test]
    fn a_test_is_found_by_its_id_with_or_without_an_invocation() {
        let suite = simulation::suite(2, 2, |_| Arrangement::Free);
        for (id, invocation) in
            [("p.C1#m0", None), ("p.C1#m0[2]", Some("[2]")), ("p.C1#m0(int)[a[1]]", Some("(int)[a[1]]"))]
        {
            let test = Test::find(&suite, id).unwrap();
            assert_eq!((test.unit, test.invocation.as_deref(), &*test.id(&suite)), (UnitId(2), invocation, id));
        }
        assert_eq!(Test::find(&suite, "p.C1#m01"), None);
    }
}
