//! Chooses which tests to run beside each other, and where each is to stop, from what they did in sequence.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use crate::run::{Overlap, Parallelism, Shared, Stop, Test, Use};
use crate::state::{State, is_named_a_cache};
use crate::suite::{Suite, UnitId};
use crate::tuning::parallel::*;

/// An overlap that is worth a try.
#[derive(Clone)]
pub struct Lead {
    pub victim: UnitId,
    pub culprit: Test,
    pub overlap: Overlap,
}

pub struct Aim<'a> {
    pub suite: &'a Suite,
    pub ways: &'a [Parallelism],
    /// These failed when all ran at once.
    pub seen_to_fail: &'a HashSet<UnitId>,
    /// Takes the victim and the culprit.
    pub is_wanted: &'a dyn Fn(&Use, &Use) -> bool,
    pub most_victims: usize,
}

/// Something that one test changes and another uses.
pub struct Thing {
    pub uses: Arc<[Use]>,
    /// For each unit that uses it, whether that changes it.
    pub writes: HashMap<UnitId, bool>,
    /// The lower, the likelier it is to be what two tests collide on, where both use several things.
    pub doubt: usize,
}

pub fn by_thing(uses: &[Use]) -> BTreeMap<Shared, Thing> {
    let all = uses.iter().cloned().into_group_map_by(|it| it.shared.clone());
    let contested = all.into_iter().filter(|(_, uses)| uses.len() > 1 && uses.iter().any(Use::writes));
    contested.map(|(shared, uses)| (shared, Thing::new(uses))).collect()
}

impl Thing {
    fn new(uses: Vec<Use>) -> Self {
        let changes_twice = |it: &Use| it.steps.iter().filter(|step| step.contains(&true)).count() > 1;
        let doubt = match &uses[0].shared {
            Shared::Field { class, name } if is_named_a_cache(&State::field(class, name)) => 4,
            Shared::Field { .. } if !uses.iter().any(changes_twice) => 3,
            Shared::Field { .. } => 2,
            _ => 1,
        };
        let writes = uses.iter().map(|it| (it.test.unit, it.writes())).into_grouping_map().max();
        Self { uses: uses.into(), writes, doubt }
    }

    /// Whether both use it, and one of them changes it.
    pub fn is_contested_by(&self, one: UnitId, other: UnitId) -> bool {
        self.writes.get(&one).zip(self.writes.get(&other)).is_some_and(|(one, other)| *one || *other)
    }

    /// Whether the lead's victim uses it, and its culprit changes it.
    pub fn lies_between(&self, lead: &Lead) -> bool {
        self.writes.contains_key(&lead.victim) && self.writes.get(&lead.culprit.unit) == Some(&true)
    }
}

impl Aim<'_> {
    /// The likeliest first. Each thing gets its turn, the more often the less it is in doubt.
    pub fn leads(&self, things: &BTreeMap<Shared, Thing>) -> Vec<Lead> {
        let ranked = things.values().flat_map(|Thing { uses, doubt, .. }| {
            self.leads_for(uses).into_iter().zip(1..).map(move |(lead, place)| ((place * doubt * doubt, doubt), lead))
        });
        ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, lead)| lead).collect()
    }

    fn leads_for(&self, uses: &[Use]) -> Vec<Lead> {
        let is_free = |it: &&Use| self.suite.legal(&[it.test.unit]).len() == 1;
        let class = |it: &Use| self.suite.class_of(it.test.unit);
        // To print is to change what another test has captured.
        let can_harm = |it: &&Use| it.writes() || matches!(&it.shared, Shared::Stream(name) if name != "in");
        let culprits = uses.iter().filter(can_harm).filter(is_free);
        let culprits = in_turns(culprits.sorted_by_key(|it| !it.writes()), class);
        let victims = in_turns(uses.iter().unique_by(|it| it.test.unit).filter(is_free), class);
        let victims =
            victims.into_iter().sorted_by_key(|it| (!self.seen_to_fail.contains(&it.test.unit), !it.writes()));

        let of_each = victims.enumerate().map(|(place, victim)| {
            // Each victim begins with another culprit, so that all get their turn.
            let (later, first) = culprits.split_at(place % culprits.len().max(1));
            let others =
                first.iter().chain(later).filter(|it| it.test != victim.test && (it.writes() || victim.writes()));
            let others = others.filter(|it| (self.is_wanted)(victim, it));
            let allowed = others.filter_map(|culprit| Some((*culprit, self.way(victim, culprit)?)));
            let classmate = allowed.clone().find(|(it, _)| class(it) == class(victim));
            let chosen = classmate.into_iter().chain(allowed).unique_by(|(it, _)| &it.test).take(CULPRITS_FOR_A_VICTIM);
            let each = chosen.enumerate().flat_map(|(rank, (culprit, way))| {
                stops(victim, culprit)
                    .into_iter()
                    .enumerate()
                    .map(move |(turn, stops)| (rank + turn, culprit, way, stops))
            });
            let sorted = each.sorted_by_key(|(rank, ..)| *rank);
            sorted.map(|(_, culprit, way, stops)| self.lead(victim, culprit, way, stops)).collect_vec()
        });
        let of_each = of_each.filter(|leads| !leads.is_empty()).take(self.most_victims).enumerate();
        // A victim that was seen to fail is worth all its tries before the others get their first.
        let ranked = of_each.flat_map(|(place, leads)| {
            let is_likely = self.seen_to_fail.contains(&leads[0].victim);
            (0..).zip(leads).map(move |(turn, lead)| ((!is_likely, place + turn * VICTIMS_BEFORE_A_RETRY), lead))
        });
        ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, lead)| lead).collect()
    }

    /// The first in which the build lets the two overlap.
    fn way(&self, victim: &Use, culprit: &Use) -> Option<Parallelism> {
        let (one, other) = (victim.test.unit, culprit.test.unit);
        self.ways.iter().copied().find(|way| match way {
            Parallelism::Forks => victim.shared.is_outside() && self.suite.class_of(one) != self.suite.class_of(other),
            Parallelism::Threads | Parallelism::AssumedThreads => self.suite.may_overlap(one, other),
        })
    }

    fn lead(&self, victim: &Use, culprit: &Use, parallelism: Parallelism, stops: [Stop; 2]) -> Lead {
        let id = |it: &Use| self.suite.unit(it.test.unit).id.clone();
        let overlap = Overlap {
            test: id(victim),
            run: None,
            culprit: id(culprit),
            invocations: [victim, culprit].map(|it| it.test.invocation.as_deref().unwrap_or_default().to_owned()),
            stops,
            shared: victim.shared.clone(),
            parallelism,
            is_apart: false,
        };
        Lead { victim: victim.test.unit, culprit: culprit.test.unit.into(), overlap }
    }
}

/// The first of each class, then the second, and so on.
fn in_turns<'u, K: std::hash::Hash + Eq>(
    uses: impl Iterator<Item = &'u Use>,
    class: impl Fn(&Use) -> K,
) -> Vec<&'u Use> {
    let mut seen = HashMap::new();
    let mut turn = |it: &Use| *seen.entry(class(it)).and_modify(|turn| *turn += 1).or_insert(0);
    uses.map(|it| (turn(it), it)).sorted_by_key(|(turn, _)| *turn).map(|(_, it)| it).collect()
}

/// For the victim and the culprit, the likeliest first.
fn stops(victim: &Use, culprit: &Use) -> Vec<[Stop; 2]> {
    let after = |step: usize| if step == 0 { Stop::Start } else { Stop::After(step as u32) };
    let with_a_write = |it: &Use| it.steps.iter().positions(|step| step.contains(&true)).collect_vec();
    let within = |it: &Use| {
        let (step, uses) = it.steps.iter().enumerate().skip(1).find(|(_, it)| it.len() > 1 && it.contains(&true))?;
        let first_write = uses.iter().position(|writes| *writes)?;
        // Before a write that follows a read, and before whatever follows that write.
        let places = [first_write, first_write + 1].into_iter().filter(|place| (1..uses.len()).contains(place));
        Some(places.map(|place| Stop::Within(step as u32, place as u32)).collect_vec())
    };

    let last = victim.steps.len() - 1;
    let own_writes = with_a_write(victim).into_iter().filter(|step| *step < last).take(STEPS_TRIED).map(after);
    let before_its_last_looks = (1..last).rev().take(STEPS_TRIED).map(after);
    let in_set_up = (victim.is_in_set_up() && !victim.writes_in_set_up()).then_some(Stop::Class);
    let first = own_writes.clone().next().into_iter().chain([Stop::Start]).chain(in_set_up);
    let of_the_victim =
        first.chain(own_writes.interleave(before_its_last_looks)).chain(within(victim).unwrap_or_default());
    // It may go on to use the thing in a way that is not seen, as it does a mock.
    let of_the_victim = of_the_victim.chain(victim.steps[last].contains(&true).then(|| after(last)));

    let harmful = Some(with_a_write(culprit)).filter(|steps| !steps.is_empty());
    let harmful = harmful.unwrap_or(vec![culprit.steps.len() - 1]);
    let last_write = harmful.last().copied().map(after);
    let of_the_culprit = harmful.into_iter().take(STEPS_TRIED).map(after).chain(last_write);
    let of_the_culprit = of_the_culprit.chain(within(culprit).unwrap_or_default()).unique().collect_vec();

    let both = of_the_victim.unique().enumerate().cartesian_product(of_the_culprit.into_iter().enumerate());
    let ranked = both.sorted_by_key(|((ours, _), (theirs, _))| ours + theirs);
    ranked.map(|((_, ours), (_, theirs))| [ours, theirs]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tried(victim: &str, culprit: &str) -> Vec<String> {
        let [victim, culprit] = [victim, culprit].map(|steps| Use::parse(UnitId(0).into(), "database", steps));
        stops(&victim, &culprit).iter().map(|stops| stops.iter().join(" ")).collect()
    }

    #[test]
    fn a_reader_runs_while_the_culprit_stands_after_each_of_its_changes() {
        assert_eq!(tried(",r", ",w,r,w"), ["start after-1", "start after-3"]);
        assert_eq!(tried("r", "w,r"), ["start start", "class start"]);
    }

    #[test]
    fn a_victim_that_makes_a_change_of_its_own_is_first_stopped_after_that() {
        assert_eq!(tried(",r,w,r", ",w"), ["after-2 after-1", "start after-1", "after-1 after-1"]);
    }

    #[test]
    fn one_call_that_reads_and_then_writes_is_also_stopped_in_between() {
        assert_eq!(
            tried(",rwr", ",w"),
            ["start after-1", "within-1-1 after-1", "within-1-2 after-1", "after-1 after-1"]
        );
    }
}
