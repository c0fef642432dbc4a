//! The threads that tests have left running.

use flaky_core::state::State;
use itertools::Itertools;

use super::{Readings, worded};
use crate::heap::Heap;

const JVM_GROUPS: [&str; 3] = ["system", "InnocuousThreadGroup", "InnocuousForkJoinWorkerThreadGroup"];
/// The JDK's shared pools, the test frameworks' timers and our runner.
const HOUSEKEEPING: [&str; 6] = [
    "ForkJoinPool.commonPool",
    "CompletableFutureDelayScheduler",
    "process reaper",
    "Time-limited test",
    "junit-",
    "flaky",
];

/// How many there are of each name. Numbers in a name depend on what ran earlier, so they are left out.
pub fn live(heap: &Heap) -> Readings {
    let group_name = |group| heap.text(heap.get(heap.object(group, &Default::default())?, &["name"])?);
    let of_tests = heap.vm.threads().filter(|(name, group)| {
        !HOUSEKEEPING.iter().any(|prefix| name.starts_with(prefix))
            && group_name(*group).is_none_or(|group| !JVM_GROUPS.contains(&group.as_str()))
    });
    let counts = of_tests.counts_by(|(name, _)| without_numbers(&name)).into_iter();
    counts.map(|(name, count)| (State::Thread(name), worded(&format!("{count} running")))).collect()
}

fn without_numbers(name: &str) -> String {
    let letters = name.chars().dedup_by(|one, next| one.is_numeric() && next.is_numeric());
    letters.map(|letter| if letter.is_numeric() { 'N' } else { letter }).collect()
}
