//! Which tests the framework may run at the same time.

use super::{Suite, UnitId};

/// A lock that a test declares, or a mode of the framework that has the same effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock {
    pub key: String,
    pub is_exclusive: bool,
    /// Tests that have it through one holder, such as their class, do not keep each other out. Empty for the test itself.
    pub holder: String,
}

impl Lock {
    fn keeps_out(&self, other: &Self) -> bool {
        self.key == other.key
            && (self.is_exclusive || other.is_exclusive)
            && (self.holder.is_empty() || self.holder != other.holder)
    }
}

impl Suite {
    /// In threads of one JVM. A unit overlaps itself through its invocations.
    pub fn may_overlap(&self, one: UnitId, other: UnitId) -> bool {
        let (Some(ours), Some(theirs)) = (&self.unit(one).locks, &self.unit(other).locks) else { return false };
        let share_a_jvm = !self.isolates_classes || self.class_of(one) == self.class_of(other);
        share_a_jvm && !ours.iter().any(|ours| theirs.iter().any(|theirs| ours.keeps_out(theirs)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::{Group, Unit};

    /// Each lock is its key, `r` or `w`, and perhaps its holder.
    fn overlap(locks: [&str; 2]) -> bool {
        let lock =
            |text: &str| Lock { key: text[..1].into(), is_exclusive: &text[1..2] == "w", holder: text[2..].into() };
        let unit = |all: &str| Unit { locks: Some(all.split_whitespace().map(lock).collect()), ..Unit::default() };
        Suite::new(vec![Group::default()], locks.map(unit).into()).may_overlap(UnitId(0), UnitId(1))
    }

    #[test]
    fn a_lock_keeps_two_tests_apart_if_one_has_it_for_itself_and_they_do_not_have_it_through_one_class() {
        assert!([["", "aw"], ["ar", "ar"], ["aw", "bw"], ["awC", "awC"]].into_iter().all(overlap));
        assert!(![["aw", "ar"], ["bw aw", "aw"], ["awC", "awD"]].into_iter().any(overlap));
    }
}
