//! Orders in which every class directly follows every other, and likewise the methods of each class.

use super::sweep::by_name;
use crate::suite::{Order, Suite};

/// Lazily, as a large suite has as many orders as classes.
pub fn tuscan_orders(suite: &Suite) -> impl Iterator<Item = Order> {
    let classes = by_name(suite, &suite.build_order());
    let class_rows = rows(classes.len());
    let all_rows = classes.iter().map(|class| rows(class.len())).fold(class_rows, usize::max);
    (0..all_rows).map(move |index| {
        // Once the pairs of classes are covered, only classes with pairs of methods left take part.
        let taking_part = row(&classes, index).filter(|class| index < class_rows || index < rows(class.len()));
        suite.legal(&taking_part.flat_map(|class| row(class, index).copied()).collect::<Order>())
    })
}

/// The construction needs an even size, so an odd one gets an item that is never listed.
fn rows(size: usize) -> usize {
    if size < 2 { size } else { size.next_multiple_of(2) }
}

/// A row of a Williams square: r, r + 1, r - 1, r + 2, and so on.
fn row<T>(items: &[T], index: usize) -> impl Iterator<Item = &T> {
    let size = rows(items.len());
    (0..size).filter_map(move |place| {
        let offset = if place % 2 == 1 { place.div_ceil(2) } else { size - place / 2 };
        items.get((index + offset) % size)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use itertools::Itertools;

    use super::*;
    use crate::simulation;
    use crate::suite::Arrangement;

    #[test]
    fn every_ordered_pair_is_adjacent_in_some_row() {
        for size in 1..20 {
            let items = (0..size).collect_vec();
            let square = (0..rows(size)).map(|index| row(&items, index).copied().collect_vec()).collect_vec();
            assert!(square.iter().all(|row| row.iter().copied().sorted().eq(0..size)));
            let pairs: HashSet<(_, _)> = square.iter().flat_map(|row| row.iter().tuple_windows()).collect();
            assert_eq!(pairs.len(), size * (size - 1));
        }
    }

    #[test]
    fn all_pairs_of_classes_and_of_classmates_meet_and_no_class_runs_longer_than_it_must() {
        // Three classes of two tests, and one of eight.
        let suite =
            simulation::suite(4, 8, |_| Arrangement::Free).retain(|unit| unit.class == "p.C0" || *unit.method < *"m2");
        let orders = tuscan_orders(&suite).collect_vec();
        let pairs = orders.iter().flat_map(|order| order.iter().copied().tuple_windows());
        let (inside, across): (Vec<(_, _)>, Vec<_>) =
            pairs.partition(|(a, b)| suite.class_of(*a) == suite.class_of(*b));
        assert_eq!(inside.iter().unique().count(), 8 * 7 + 3 * 2);
        assert_eq!(across.iter().map(|(a, b)| (suite.class_of(*a), suite.class_of(*b))).unique().count(), 4 * 3);
        assert_eq!(orders.iter().map(Vec::len).collect_vec(), [14, 14, 14, 14, 8, 8, 8, 8]);
    }
}
