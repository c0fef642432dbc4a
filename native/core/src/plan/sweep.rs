//! Blind orders, for state that the probe cannot see.

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::suite::{Order, Suite, UnitId};
use crate::tuning::explore::SHUFFLES;

/// The shuffles of `units`, each followed by its reversal. They do not depend on the build's order.
pub fn shuffles(suite: &Suite, units: &[UnitId], seed: u64) -> Vec<Order> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut classes = by_name(suite, units);
    let mut orders = Vec::new();
    for _ in 0..SHUFFLES {
        classes.shuffle(&mut random);
        classes.iter_mut().for_each(|class| class.shuffle(&mut random));
        let order = suite.legal(&classes.concat());
        let reversal = reversed(suite, &order);
        orders.extend([order, reversal]);
    }
    orders
}

pub fn reversed(suite: &Suite, order: &[UnitId]) -> Order {
    suite.legal(&order.iter().rev().copied().collect_vec())
}

/// The units class by class, in an order that is the same on every machine.
pub fn by_name(suite: &Suite, units: &[UnitId]) -> Vec<Order> {
    let id = |unit: &UnitId| suite.unit(*unit).id.as_str();
    let classes = units.iter().copied().sorted_by_key(id).into_group_map_by(|unit| suite.class_of(*unit));
    classes.into_values().sorted_by_key(|class| id(&class[0])).collect()
}

/// Names an order in a report without listing it.
pub fn fingerprint(suite: &Suite, order: &[UnitId]) -> String {
    blake3::hash(suite.ids(order).join("\n").as_bytes()).to_hex()[..12].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation;
    use crate::suite::Arrangement;

    #[test]
    fn a_shuffle_and_its_reversal_put_each_pair_both_ways_and_have_their_own_fingerprints() {
        let suite = simulation::suite(6, 3, |_| Arrangement::Free);
        let orders = [1, 2].map(|seed| shuffles(&suite, &suite.build_order(), seed)).concat();
        for (order, reversal) in orders.iter().tuples() {
            assert!(order.iter().copied().sorted().eq(suite.build_order()) && order.iter().rev().eq(reversal));
        }
        assert_eq!(orders.iter().map(|order| fingerprint(&suite, order)).unique().count(), 4 * SHUFFLES);
    }
}
