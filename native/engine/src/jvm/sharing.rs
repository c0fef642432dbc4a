//! Learns which test classes use a file, a port or a server at which two JVMs would meet.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::{SocketAddr, UdpSocket};

use flaky_core::suite::{GroupId, Suite, UnitId};
use flaky_probe::disk::{Endpoint, Resource};

#[derive(Default)]
pub struct Sharing {
    /// From probed JVMs, with a unit to stand for each class. A use may turn out to be shared only later, as when a
    /// second JVM binds the same port.
    users: BTreeMap<Resource, BTreeSet<UnitId>>,
    apart: HashSet<GroupId>,
}

impl Sharing {
    /// `uses` number the classes of `entered` from 1.
    pub fn note_uses(&mut self, uses: Vec<(Resource, usize)>, entered: &[UnitId]) {
        for (resource, class) in uses {
            if let Some(unit) = class.checked_sub(1).and_then(|index| entered.get(index)) {
                self.users.entry(resource).or_default().insert(*unit);
            }
        }
    }

    /// The servers that are not on this machine, each with a unit of a class that connects to it.
    pub fn outside(&self) -> impl Iterator<Item = (SocketAddr, UnitId)> {
        let servers = self.users.iter().filter_map(|(resource, users)| match resource {
            Resource::Endpoint(Endpoint::Server(address)) => Some((*address, users)),
            _ => None,
        });
        let elsewhere = servers.filter(|(it, _)| {
            !it.ip().to_canonical().is_loopback() && UdpSocket::bind((it.ip().to_canonical(), 0)).is_err()
        });
        elsewhere.flat_map(|(address, users)| users.iter().map(move |unit| (address, *unit)))
    }

    pub fn must_be_alone(&self, suite: &Suite, order: &[UnitId]) -> bool {
        order.iter().any(|unit| self.apart.contains(&suite.class_of(*unit)))
    }

    /// Takes what was `shared` while `units` ran. If these are the first classes to be kept apart, returns a reason, and
    /// its users as far as they are known.
    pub fn learn<'a>(
        &mut self,
        suite: &Suite,
        shared: &'a [Resource],
        units: &[UnitId],
    ) -> Option<(&'a Resource, Vec<UnitId>)> {
        let (is_first, was_expected) = (self.apart.is_empty(), self.must_be_alone(suite, units));
        let ran: HashSet<_> = units.iter().map(|unit| suite.class_of(*unit)).collect();
        let mut reason = None;
        for resource in shared {
            let known =
                self.users.get(resource).filter(|users| users.iter().any(|unit| ran.contains(&suite.class_of(*unit))));
            match known {
                Some(users) => self.apart.extend(users.iter().map(|unit| suite.class_of(*unit))),
                // If it was another class, that shows when it runs without this one.
                None if was_expected => {}
                None => {
                    self.apart.extend(&ran);
                    return is_first.then(|| (resource, Vec::new()));
                }
            }
            reason.get_or_insert_with(|| (resource, known.into_iter().flatten().copied().collect()));
        }
        reason.filter(|_| is_first)
    }
}

#[cfg(test)]
mod tests {
    use flaky_core::suite::{Group, Unit};

    use super::*;

    const UNITS: [UnitId; 3] = [UnitId(0), UnitId(1), UnitId(2)];

    /// Three classes of one test each, of which the second was seen to write `known`.
    fn after(runs: &[(&str, &[UnitId])]) -> [bool; 3] {
        let class = |name: &str| Group { parent: Some(GroupId(0)), class: Some(name.into()), ..Group::default() };
        let units = (1..=3).map(|group| Unit { group, id: group.to_string(), ..Unit::default() });
        let suite = Suite::new(vec![Group::default(), class("A"), class("B"), class("C")], units.collect());
        let (mut sharing, file) = (Sharing::default(), |name: &str| Resource::File(name.into()));
        sharing.note_uses(vec![(file("known"), 2), (file("other"), 0)], &UNITS);
        for (name, units) in runs {
            sharing.learn(&suite, &[file(name)], units);
        }
        UNITS.map(|unit| sharing.must_be_alone(&suite, &[unit]))
    }

    #[test]
    fn only_the_class_that_was_seen_to_use_it_is_kept_apart() {
        assert_eq!(after(&[]), [false; 3]);
        assert_eq!(after(&[("known", &UNITS), ("other", &UNITS)]), [false, true, false]);
    }

    #[test]
    fn only_a_server_on_another_machine_is_outside() {
        let (mut sharing, addresses) = (Sharing::default(), ["127.0.0.1:80", "[::ffff:127.0.0.1]:80", "192.0.2.1:80"]);
        let uses =
            (1..).zip(addresses).map(|(class, it)| (Resource::Endpoint(Endpoint::Server(it.parse().unwrap())), class));
        sharing.note_uses(uses.collect(), &UNITS);
        assert!(sharing.outside().map(|(_, unit)| unit).eq([UNITS[2]]));
    }

    #[test]
    fn a_use_that_no_class_explains_is_held_against_all_that_ran() {
        assert_eq!(after(&[("other", &UNITS[..2])]), [true, true, false]);
        assert_eq!(after(&[("known", &UNITS), ("known", &UNITS[2..])]), [false, true, true]);
    }
}
