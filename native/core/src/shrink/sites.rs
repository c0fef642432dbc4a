//! Narrows a disturbance down to the lines that break each test.
//!
//! A JVM disturbs the same lines for all its tests, so they cannot each halve their own. Instead the lines are split
//! into a few sets, with each test's lines in different sets as far as they can be. One JVM disturbs one set and runs all
//! the tests. The number of JVMs thus grows with the logarithm of the lines that one test touches, and not with the
//! number of tests or causes.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use crate::run::{Disturbance, Failure, Frame, Mode, Purpose, Queue, Sample, Setup, Test, Touch, Trial};
use crate::tuning::shrink::{MOST_JOINT_SITES, SETS_OF_SITES};

pub struct Broken<'a> {
    pub test: &'a Test,
    /// Where given, another failure than this one does not count.
    pub failure: Option<&'a Failure>,
    /// All that it touched while it failed.
    pub touches: &'a [Touch],
}

/// For each test, every line that is enough to break it.
pub async fn at_fault(queue: &Queue, disturbance: &Disturbance, tests: &[Broken<'_>]) -> Vec<Vec<Touch>> {
    let mut blamed: Vec<Vec<Touch>> = vec![Vec::new(); tests.len()];
    let mut open: Vec<Vec<&Frame>> = tests.iter().map(|test| sites(test.touches).unique().collect()).collect();
    let mut sets_wanted = SETS_OF_SITES;
    while open.iter().any(|sites| !sites.is_empty()) {
        let apart = open.iter().zip(&blamed).map(|(open, blamed)| open.iter().copied().chain(sites(blamed)).collect());
        let sets = split(&open, &apart.collect_vec(), sets_wanted);
        let asking = tests.iter().zip(&open).filter(|(_, open)| !open.is_empty());
        let order = queue.suite.in_build_order(asking.map(|(broken, _)| broken.test.unit));
        let samples = join_all(sets.iter().map(|set| {
            let setup =
                Setup::from(order.clone()).under(&Disturbance { sites: set.clone(), ..disturbance.traced(true) });
            queue.run(Trial::new(Purpose::Shrink, Mode::Fast, setup))
        }));
        let tried = sets.iter().zip(samples.await).collect_vec();

        let before: usize = open.iter().map(Vec::len).sum();
        for (broken, open, blamed) in itertools::izip!(tests, &mut open, &mut blamed) {
            let candidates = std::mem::take(open);
            for (set, _) in tried.iter().filter(|(_, sample)| broken.is_broken_in(sample)) {
                // A line that is blamed already may be in this set for another test's sake.
                let is_unclear = sites(blamed).any(|site| set.contains(site));
                match candidates.iter().filter(|site| set.contains(site)).collect_vec().as_slice() {
                    [only] if !is_unclear => blamed.extend(broken.touch_at(only, &tried)),
                    several => open.extend(several.iter().copied()),
                }
            }
            if open.is_empty() && blamed.is_empty() && (2..=MOST_JOINT_SITES).contains(&candidates.len()) {
                blamed.extend(candidates.iter().filter_map(|site| broken.touch_at(site, &tried)));
            }
        }
        // A test that every set breaks gains nothing from the same split again.
        if open.iter().map(Vec::len).sum::<usize>() == before {
            sets_wanted *= 2;
        }
    }
    blamed
}

impl Broken<'_> {
    fn is_broken_in(&self, sample: &Sample) -> bool {
        sample
            .failure(self.test)
            .is_some_and(|now| self.failure.is_none_or(|known| known.signature() == now.signature()))
    }

    /// With its stacks, if the run that disturbed the site recorded them.
    fn touch_at(&self, site: &Frame, tried: &[(&BTreeSet<Frame>, Arc<Sample>)]) -> Option<Touch> {
        let again = tried.iter().filter(|(set, _)| set.contains(site)).flat_map(|(_, it)| it.touches_of(self.test));
        again.chain(self.touches).find(|touch| touch.site.as_ref() == Some(site)).cloned()
    }
}

fn sites(touches: &[Touch]) -> impl Iterator<Item = &Frame> {
    touches.iter().filter_map(|touch| touch.site.as_ref())
}

/// Puts each open line in the first set that holds the fewest of the lines which share a test with it.
fn split(open: &[Vec<&Frame>], tests: &[Vec<&Frame>], sets: usize) -> Vec<BTreeSet<Frame>> {
    let mut placed: HashMap<&Frame, usize> = HashMap::new();
    for site in open.iter().flatten().unique() {
        let sharing = tests.iter().filter(|sites| sites.contains(site)).flatten();
        let taken = sharing.filter_map(|other| placed.get(other).copied()).counts();
        placed
            .insert(site, (0..sets).min_by_key(|set| taken.get(set).copied().unwrap_or_default()).unwrap_or_default());
    }
    let set = |number| placed.iter().filter(move |(_, set)| **set == number).map(|(site, _)| (*site).clone());
    (0..sets).map(|number| set(number).collect::<BTreeSet<_>>()).filter(|set| !set.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::run::{Factor, HashOrder, What};
    use crate::simulation::{Act, World, site};
    use crate::suite::UnitId;

    /// Each test is given as the lines it touches and whether each is enough to break it.
    fn lines_blamed(tests: &[Vec<(u32, bool)>]) -> (Vec<BTreeSet<u32>>, usize) {
        let mut world = World::new(tests.len() as u32, 1, 1);
        let act = |(line, breaks): &(u32, bool)| {
            if *breaks { Act::ExpectKept(*line) } else { Act::Touch(What::Collection, *line) }
        };
        let ids: Vec<Test> = (0..)
            .zip(tests)
            .map(|(unit, lines)| world.plant_at(UnitId(unit), &lines.iter().map(act).collect_vec()).into())
            .collect();
        let touch = |(line, _): &(u32, bool)| Touch::at(What::Collection, Some(site(*line)));
        let touches = tests.iter().map(|lines| lines.iter().map(touch).collect_vec()).collect_vec();
        let broken =
            ids.iter().zip(&touches).map(|(test, touches)| Broken { test, failure: None, touches }).collect_vec();
        let (mut scheduler, reversed) = (world.scheduler(), Disturbance::of([Factor::HashOrder(HashOrder::Reversed)]));
        let queue = scheduler.queue();
        let blamed = scheduler.drive(&queue, at_fault(&queue, &reversed, &broken)).unwrap();
        (blamed.iter().map(|touches| sites(touches).map(|site| site.line).collect()).collect(), world.jvms())
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn exactly_the_lines_that_break_a_test_are_blamed(
            tests in prop::collection::vec(prop::collection::btree_map(0..40u32, prop::bool::weighted(0.2), 1..20), 1..12)
        ) {
            let tests: Vec<Vec<_>> = tests.into_iter().map(Vec::from_iter).map(|mut lines| { lines[0].1 = true; lines }).collect();
            let guilty = tests.iter().map(|lines| lines.iter().filter(|line| line.1).map(|line| line.0).collect());
            prop_assert_eq!(lines_blamed(&tests).0, guilty.collect::<Vec<BTreeSet<_>>>());
        }
    }

    #[test]
    fn many_tests_with_a_cause_each_share_the_jvms() {
        let tests = (0..200).map(|test| vec![(1000, false), (2 * test, true), (2 * test + 1, false)]).collect_vec();
        assert_eq!(lines_blamed(&tests).1, 3);
    }

    #[test]
    fn no_line_is_blamed_for_a_failure_that_it_does_not_bring_back() {
        assert_eq!(lines_blamed(&[vec![(1, false)]]).0, [BTreeSet::new()]);
    }
}
