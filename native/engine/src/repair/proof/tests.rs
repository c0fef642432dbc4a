use std::cell::Cell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use flaky_core::run::*;
use flaky_core::suite::{Group, GroupId, Order, Suite, Unit, UnitId};

use super::*;

const UNPATCHED: &str = "unpatched";
const PATCHED: &str = "patched";

/// Whether a unit fails, given those before it in the JVM and whether the classes are patched.
type Script = fn(u32, &[u32], bool) -> bool;

struct Scripted<'a>(Script, &'a Cell<usize>);

impl Executor for Scripted<'_> {
    fn run(&mut self, trials: &mut dyn Trials) -> Result<(), Halt> {
        while let Some((ticket, trial)) = trials.take() {
            self.1.set(self.1.get() + 1);
            let order: Vec<u32> = trial.setup.order.iter().map(|unit| unit.0).collect();
            let is_patched = trial.setup.classes.as_deref() == Some(Path::new(PATCHED));
            let step = |(place, unit): (usize, &u32)| {
                let fails = self.0(*unit, &order[..place], is_patched);
                let outcome = if fails { Outcome::Failed(Arc::default()) } else { Outcome::Passed };
                Step { test: UnitId(*unit).into(), outcome, micros: 0 }
            };
            trials.answer(ticket, Sample { steps: order.iter().enumerate().map(step).collect(), ..Sample::new(trial) });
        }
        Ok(())
    }

    fn width(&self) -> usize {
        2
    }
}

/// Forty classes of one test, `C0#t` and so on.
fn scheduler(script: Script, jvms: &Cell<usize>) -> Scheduler<'_> {
    let class = |number| Group { parent: Some(GroupId(0)), class: Some(format!("C{number}")), ..Group::default() };
    let unit = |number: u32| Unit { id: format!("C{number}#t"), group: number + 1, ..Unit::default() };
    let groups = [Group::default()].into_iter().chain((0..40).map(class)).collect();
    Scheduler::new(Arc::new(Suite::new(groups, (0..40).map(unit).collect())), Box::new(Scripted(script, jvms)), 1)
}

fn order(units: &[u32]) -> Order {
    units.iter().copied().map(UnitId).collect()
}

/// The first unit is the culprit, and the last its victim.
fn witness(units: &[u32], minimal: bool) -> Witness {
    let (order, company) = (order(units), Company::Pooled(Vec::new()));
    let victims = vec![(order[order.len() - 1].into(), Failure::default())];
    let (culprits, sound_culprits) = ([order[0]].into(), vec![order[0]]);
    Witness { order, disturbance: Disturbance::default(), company, victims, culprits, sound_culprits, minimal }
}

fn classes() -> (&'static Path, &'static Path) {
    (Path::new(UNPATCHED), Path::new(PATCHED))
}

fn objection(script: Script, witnesses: &[Witness]) -> Option<(usize, String)> {
    let patches = [Replayed { witnesses, decisive: 1 }];
    replay(&mut scheduler(script, &Cell::default()), &patches, classes(), |_| ()).unwrap().remove(0)
}

#[test]
fn a_patch_must_be_needed_cure_every_witness_and_leave_the_culprit_passing() {
    let both = [witness(&[0, 5], true), witness(&[1, 5], true)];
    assert_eq!(objection(|unit, before, patched| unit == 5 && !before.is_empty() && !patched, &both), None);
    let cures_one: Script = |unit, before, patched| unit == 5 && (before == [1] || before == [0] && !patched);
    assert_eq!(objection(cures_one, &both), Some((1, "C5#t still fails".into())));
    let ends_early: Script = |unit, _, patched| (unit == 5 && !patched) || (unit == 0 && patched);
    assert_eq!(objection(ends_early, &both), Some((0, "it breaks C0#t".into())));
    assert!(objection(|_, _, _| false, &both).unwrap().1.contains("fail without it"));
}

#[test]
fn a_failure_in_a_long_order_counts_only_if_it_goes_with_the_culprit() {
    let witnesses = [witness(&[0, 5], true), witness(&[0, 2, 5], false)];
    let another_cause: Script = |unit, before, patched| unit == 5 && (before.contains(&2) || !patched);
    assert_eq!(objection(another_cause, &witnesses), None);
    let same_cause: Script = |unit, before, patched| unit == 5 && (before == [0, 2] || !patched);
    assert_eq!(objection(same_cause, &witnesses), Some((1, "C5#t still fails".into())));
}

#[test]
fn patches_for_tests_that_break_themselves_share_their_jvms() {
    let own = |unit| [Witness { sound_culprits: Vec::new(), ..witness(&[unit, unit], true) }];
    let (witnesses, jvms): (Vec<_>, _) = ((0..40).map(own).collect(), Cell::default());
    let patches: Vec<_> = witnesses.iter().map(|witnesses| Replayed { witnesses, decisive: 1 }).collect();
    let mut scheduler = scheduler(|unit, before, patched| before.contains(&unit) && !patched, &jvms);
    assert_eq!(replay(&mut scheduler, &patches, classes(), |_| ()).unwrap(), vec![None; 40]);
    assert_eq!(jvms.get(), 2);
}

#[test]
fn only_a_failure_that_the_patch_brings_is_a_regression() {
    let orders = [order(&[0, 1]), order(&[2, 3])];
    let found = |script: Script, known: &[&'static str]| {
        let orders: Vec<_> = orders.iter().map(|order| (order, HashSet::from_iter(known.iter().copied()))).collect();
        regression(&mut scheduler(script, &Cell::default()), &orders, classes(), |_| ()).unwrap()
    };
    assert_eq!(found(|unit, _, patched| unit == 3 && patched, &[]), Some((1, "C3#t".into())));
    assert_eq!(found(|unit, _, patched| unit == 3 && patched, &["C3#t"]), None);
    assert_eq!(found(|unit, _, _| unit == 3, &[]), None);
}

#[test]
fn a_patch_that_fails_under_a_disturbance_is_told_which() {
    let (jvms, zones) = (Cell::default(), ["A", "B", "C"].map(|zone| Disturbance::of([Factor::Zone(zone.into())])));
    let under = |script| holds_under(&mut scheduler(script, &jvms), &[UnitId(4).into()], &zones, Path::new(PATCHED));
    assert_eq!((under(|_, _, _| false).unwrap(), jvms.take()), (None, 3));
    assert_eq!((under(|_, _, _| true).unwrap(), jvms.take()), (Some("C4#t still fails with zone A".into()), 2));
}
