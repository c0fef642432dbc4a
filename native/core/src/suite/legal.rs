//! Turns any wish into the nearest order that the build could really run.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Arrangement, GroupId, Order, Suite, UnitId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Child {
    Group(GroupId),
    Unit(UnitId),
}

impl Suite {
    /// Adds what the wished units declare they need, keeps each group together, and otherwise follows the wish.
    pub fn legal(&self, wish: &[UnitId]) -> Order {
        let units = self.with_prerequisites(wish);
        let mut order = Vec::with_capacity(units.len());
        self.arrange(GroupId(0), units, &mut order);
        order
    }

    /// The legal order that runs these units, each once, as the build would.
    pub fn in_build_order(&self, units: impl IntoIterator<Item = UnitId>) -> Order {
        self.legal(&Vec::from_iter(units.into_iter().collect::<BTreeSet<_>>()))
    }

    /// Two legal orders, one after the other: of `wish` without the `culprits`, and of those.
    pub fn culprits_last(&self, wish: &[UnitId], culprits: &HashSet<UnitId>) -> [Order; 2] {
        let (last, first): (Order, Order) = wish.iter().partition(|unit| culprits.contains(unit));
        [self.legal(&first), self.legal(&last)]
    }

    pub fn is_legal(&self, order: &[UnitId]) -> bool {
        self.legal(order) == order
    }

    /// The legal order that is left when `removed`, and all that cannot run without them, are taken out.
    pub fn without(&self, order: &[UnitId], removed: &HashSet<UnitId>) -> Order {
        let mut gone = removed.clone();
        let mut pending: Vec<UnitId> = removed.iter().copied().collect();
        let mut dependants: HashMap<UnitId, Vec<UnitId>> = HashMap::new();
        for unit in self.build_order() {
            self.prerequisites(unit).into_iter().for_each(|needed| dependants.entry(needed).or_default().push(unit));
        }
        while let Some(unit) = pending.pop() {
            pending.extend(dependants.get(&unit).into_iter().flatten().filter(|dependant| gone.insert(**dependant)));
        }
        order.iter().copied().filter(|unit| !gone.contains(unit)).collect()
    }

    /// Splits the units of one class into single ones, unless any of them needs another.
    pub fn independent_parts(&self, class: &[UnitId]) -> Vec<Order> {
        if class.iter().all(|unit| self.prerequisites(*unit).is_empty()) {
            class.iter().map(|unit| vec![*unit]).collect()
        } else {
            vec![class.to_vec()]
        }
    }

    /// The direct prerequisites; following them again and again gives all of them.
    fn prerequisites(&self, unit: UnitId) -> Vec<UnitId> {
        let mut needed = self.unit(unit).needs.clone();
        for group in self.path(unit) {
            let members = self.members(group);
            let place = members.binary_search(&unit).expect("a unit is a member of the groups on its path");
            match self.group(group).arrangement {
                Arrangement::Free | Arrangement::Fixed => {}
                Arrangement::Whole => needed.push(members[(place + 1) % members.len()]),
                Arrangement::Declared => {
                    let child = self.child_towards(group, unit);
                    let first_of_child = match child {
                        Child::Unit(_) => place,
                        Child::Group(inner) => members.partition_point(|other| *other < self.members(inner)[0]),
                    };
                    match first_of_child.checked_sub(1).map(|before| self.child_towards(group, members[before])) {
                        Some(Child::Unit(previous)) => needed.push(previous),
                        Some(Child::Group(previous)) => needed.extend(self.members(previous)),
                        None => {}
                    }
                }
            }
        }
        needed
    }

    fn with_prerequisites(&self, wish: &[UnitId]) -> Order {
        let mut seen = HashSet::new();
        let mut units = Vec::with_capacity(wish.len());
        let wished: HashSet<UnitId> = wish.iter().copied().collect();
        for unit in wish {
            let mut pending = vec![*unit];
            while let Some(next) = pending.pop() {
                if seen.insert(next) {
                    units.push(next);
                    pending.extend(self.prerequisites(next).into_iter().filter(|needed| !wished.contains(needed)));
                }
            }
        }
        units
    }

    fn arrange(&self, group: GroupId, units: Order, out: &mut Order) {
        let mut places: HashMap<Child, usize> = HashMap::new();
        let mut children: Vec<(Child, Order)> = Vec::new();
        for unit in units {
            let child = self.child_towards(group, unit);
            let place = *places.entry(child).or_insert_with(|| {
                children.push((child, Vec::new()));
                children.len() - 1
            });
            children[place].1.push(unit);
        }
        if self.group(group).arrangement == Arrangement::Free {
            children.sort_by_key(|(child, _)| match child {
                Child::Group(inner) => self.group(*inner).tier,
                Child::Unit(unit) => self.unit(*unit).tier,
            });
            children = self.dependencies_first(children);
        } else {
            children.sort_by_key(|(_, units)| units[0]);
        }
        for (child, units) in children {
            match child {
                Child::Group(inner) => self.arrange(inner, units, out),
                Child::Unit(unit) => out.push(unit),
            }
        }
    }

    /// A stable topological sort of siblings. Classes that need each other keep the wished order.
    fn dependencies_first(&self, children: Vec<(Child, Order)>) -> Vec<(Child, Order)> {
        let needs = |units: &Order| -> Order { units.iter().flat_map(|unit| self.unit(*unit).needs.clone()).collect() };
        if children.iter().all(|(_, units)| needs(units).is_empty()) {
            return children;
        }
        let owner: HashMap<UnitId, usize> = children
            .iter()
            .enumerate()
            .flat_map(|(place, (_, units))| units.iter().map(move |unit| (*unit, place)))
            .collect();
        let mut entered = vec![false; children.len()];
        let mut sorted = Vec::with_capacity(children.len());
        let mut stack: Vec<(usize, bool)> = (0..children.len()).rev().map(|place| (place, false)).collect();
        while let Some((place, ready)) = stack.pop() {
            if ready {
                sorted.push(children[place].clone());
            } else if !std::mem::replace(&mut entered[place], true) {
                stack.push((place, true));
                let needed = needs(&children[place].1);
                stack.extend(needed.iter().rev().filter_map(|unit| owner.get(unit)).map(|other| (*other, false)));
            }
        }
        sorted
    }

    fn child_towards(&self, group: GroupId, unit: UnitId) -> Child {
        let mut child = Child::Unit(unit);
        let mut parent = GroupId(self.unit(unit).group);
        while parent != group {
            child = Child::Group(parent);
            parent = self.group(parent).parent.expect("the unit is below the group");
        }
        child
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::order;
    use crate::simulation;
    use crate::suite::{Group, Unit};

    #[test]
    fn each_arrangement_gets_what_it_demands() {
        let arrangements = [Arrangement::Free, Arrangement::Fixed, Arrangement::Declared, Arrangement::Whole];
        let suite = simulation::suite(4, 3, |class| arrangements[class as usize]);
        for (wish, legal) in [
            (&[2, 3, 0][..], &[2, 0, 3][..]),
            (&[5, 3], &[3, 5]),
            (&[8], &[6, 7, 8]),
            (&[9], &[9, 10, 11]),
            (&[11, 1], &[9, 10, 11, 1]),
        ] {
            assert_eq!(suite.legal(&order(wish)), order(legal));
            assert!(suite.is_legal(&order(legal)) && !suite.is_legal(&order(wish)));
        }
        assert_eq!(suite.without(&suite.build_order(), &[UnitId(7), UnitId(10)].into()), order(&[0, 1, 2, 3, 4, 5, 6]));
    }

    #[test]
    fn a_class_in_a_declared_suite_keeps_all_of_the_class_before_it() {
        let class = |name: &str| Group { parent: Some(GroupId(0)), class: Some(name.into()), ..Group::default() };
        let groups = vec![Group { arrangement: Arrangement::Declared, ..Group::default() }, class("A"), class("B")];
        let suite = Suite::new(groups, [1, 1, 2, 2].map(|group| Unit { group, ..Unit::default() }).into());
        let mut legal = suite.legal(&order(&[3]));
        legal[..2].sort();
        assert_eq!(legal, order(&[0, 1, 3]));
    }

    #[test]
    fn a_test_follows_those_that_it_depends_on() {
        let unit = |needs: &[u32]| Unit { needs: order(needs), ..Unit::default() };
        let suite = Suite::new(vec![Group::default()], vec![unit(&[2]), unit(&[]), unit(&[1]), unit(&[])]);
        assert_eq!(suite.legal(&order(&[3, 0])), order(&[3, 1, 2, 0]));
    }
}
