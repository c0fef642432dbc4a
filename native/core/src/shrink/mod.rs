//! Delta debugging, over tests, invocations and factors alike: finds a subset that still has a property, and loses it
//! when any one item is dropped.

pub mod sites;

use futures::{StreamExt, stream};

/// `items` itself must have the property, and the empty set must not. `width` subsets are tried at once.
pub async fn minimise<T: Clone>(mut items: Vec<T>, width: usize, holds: &impl AsyncFn(Vec<T>) -> bool) -> Vec<T> {
    let mut parts = 2;
    while items.len() > 1 {
        parts = parts.min(items.len());
        let bounds = |part: usize| part * items.len() / parts..(part + 1) * items.len() / parts;
        // What ran last is the likeliest to matter.
        let subsets = (0..parts).rev().map(|part| items[bounds(part)].to_vec());
        let complements = (0..parts).map(|part| [&items[..bounds(part).start], &items[bounds(part).end..]].concat());
        // Once both halves have failed, the items that matter are spread out, and a lone part will not hold them.
        let candidates: Vec<Vec<T>> = if parts == 2 { subsets.collect() } else { complements.collect() };
        match first_that_holds(candidates, width, holds).await {
            Some(smaller) => (items, parts) = (smaller, (parts - 1).max(2)),
            None if parts == items.len() => break,
            None => parts *= 2,
        }
    }
    items
}

/// The minimal subsets that have no item in common. There are none if `items` lacks the property.
pub async fn minimise_each<T: Clone + PartialEq>(
    mut items: Vec<T>,
    width: usize,
    holds: &impl AsyncFn(Vec<T>) -> bool,
) -> Vec<Vec<T>> {
    let mut found = Vec::new();
    while !items.is_empty() && holds(items.clone()).await {
        let minimal = minimise(items.clone(), width, holds).await;
        items.retain(|item| !minimal.contains(item));
        found.push(minimal);
    }
    found
}

/// The earliest of `candidates` that has the property. Later ones that are still being tried are then stopped.
pub async fn first_that_holds<T: Clone>(
    candidates: Vec<T>,
    width: usize,
    holds: &impl AsyncFn(T) -> bool,
) -> Option<T> {
    let tried = stream::iter(candidates).map(async |candidate| holds(candidate.clone()).await.then_some(candidate));
    std::pin::pin!(tried.buffered(width).filter_map(std::future::ready)).next().await
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;

    use super::*;

    /// The result, and how many candidates were tried.
    fn shrink(size: usize, needed: &[usize]) -> (Vec<usize>, usize) {
        let tries = std::cell::Cell::new(0);
        let holds = async |set: Vec<usize>| {
            tries.set(tries.get() + 1);
            needed.iter().all(|item| set.contains(item))
        };
        let found = minimise((0..size).collect(), 1, &holds).now_or_never().unwrap();
        (found, tries.get())
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn finds_exactly_what_is_needed(needed in prop::collection::btree_set(0..200usize, 1..5)) {
            let needed: Vec<usize> = needed.into_iter().collect();
            prop_assert_eq!(shrink(200, &needed).0, needed);
        }

        #[test]
        fn one_item_takes_two_tries_for_each_halving(needed in 0..4096usize) {
            prop_assert!(shrink(4096, &[needed]).1 <= 24);
        }
    }

    #[test]
    fn every_set_that_is_enough_by_itself_is_found() {
        let holds = async |set: Vec<u8>| set.contains(&2) || (set.contains(&0) && set.contains(&4));
        let found = minimise_each((0..6).collect(), 2, &holds).now_or_never().unwrap();
        assert_eq!(found, [vec![2], vec![0, 4]]);
    }
}
