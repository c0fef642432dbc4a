//! Splits work between machines that never talk to each other.

/// Part `index` of `count`, from 1. The default is the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub fn new(index: u32, count: u32) -> Option<Self> {
        (1..=count).contains(&index).then_some(Self { index, count })
    }

    /// This shard's part of a list that is the same on every machine.
    pub fn deal<T>(self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().skip(self.index as usize - 1).step_by(self.count as usize)
    }

    /// For work that machines may list differently: exactly one shard owns each name.
    pub fn owns(self, name: &str) -> bool {
        let [a, b, c, d, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        u32::from_le_bytes([a, b, c, d]) % self.count == self.index - 1
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn every_piece_of_work_goes_to_one_shard_and_each_gets_a_fair_part() {
        let shards = [1, 2, 3, 4].map(|index| Shard::new(index, 4).unwrap());
        assert_eq!(shards.map(|shard| shard.deal(0..6).collect_vec()), [&[0, 4][..], &[1, 5], &[2], &[3]]);

        let owned = shards.map(|shard| (0..400).filter(|index| shard.owns(&format!("C#m{index}"))).collect_vec());
        assert!(owned.concat().into_iter().sorted().eq(0..400));
        assert!(owned.iter().all(|part| (70..130).contains(&part.len())));
    }

    #[test]
    fn shards_count_from_one() {
        let read = [0, 1, 4, 5].map(|index| Shard::new(index, 4).map(|shard| shard.to_string()));
        assert_eq!(read, [None, Some("1/4".into()), Some("4/4".into()), None]);
    }
}
