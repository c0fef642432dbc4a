//! Delta debugging: finds a subset that still has a property, and loses it when any one item is dropped.

/// `first_that_holds` is given candidates, the likeliest first, and may try several at once.
/// `items` itself must have the property, and the empty set must not.
pub fn minimise<T: Clone, E>(
    mut items: Vec<T>,
    mut first_that_holds: impl FnMut(&[Vec<T>]) -> Result<Option<usize>, E>,
) -> Result<Vec<T>, E> {
    let mut parts = 2;
    while items.len() > 1 {
        parts = parts.min(items.len());
        let bounds = |part: usize| part * items.len() / parts..(part + 1) * items.len() / parts;
        // What ran last is the likeliest to matter.
        let subsets = (0..parts).rev().map(|part| items[bounds(part)].to_vec());
        let complements = (0..parts).map(|part| [&items[..bounds(part).start], &items[bounds(part).end..]].concat());
        // Once both halves have failed, the items that matter are spread out, and a lone part will not hold them.
        let mut candidates: Vec<Vec<T>> = if parts == 2 { subsets.collect() } else { complements.collect() };
        match first_that_holds(&candidates)? {
            Some(index) => {
                items = candidates.swap_remove(index);
                parts = (parts - 1).max(2);
            }
            None if parts == items.len() => break,
            None => parts *= 2,
        }
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The result, and how many candidates were tried.
    fn shrink(size: usize, needed: &[usize]) -> (Vec<usize>, usize) {
        let mut tries = 0;
        let found = minimise((0..size).collect(), |candidates| {
            Ok::<_, ()>(candidates.iter().position(|set| {
                tries += 1;
                needed.iter().all(|item| set.contains(item))
            }))
        });
        (found.unwrap(), tries)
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
}
