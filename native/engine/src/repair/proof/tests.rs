use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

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

fn patch(witnesses: &[Witness]) -> Replayed<'_> {
    Replayed { witnesses, decisive: 1, ..Replayed::default() }
}

fn guard(units: &[u32]) -> Guard {
    Guard { order: order(units), ..Guard::default() }
}

/// The fault, and how many JVMs it took.
fn proof(script: Script, patches: &[Replayed], guards: &[Guard]) -> (Option<Fault>, usize) {
    let jvms = Cell::default();
    let fault = prove(&mut scheduler(script, &jvms), patches, guards, classes(), |_| ()).unwrap();
    (fault, jvms.get())
}

fn not_cured(place: usize, why: &str) -> Option<Fault> {
    Some(Fault::NotCured(vec![Some((place, why.into()))]))
}

fn objection(script: Script, witnesses: &[Witness]) -> Option<Objection> {
    proof(script, &[patch(witnesses)], &[]).0.map(|fault| match fault {
        Fault::NotCured(mut objections) => objections.remove(0).unwrap(),
        Fault::Breaks(..) => panic!("there is no guard"),
    })
}

const CURED: Script = |unit, before, patched| unit == 5 && !before.is_empty() && !patched;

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
    let witnesses: Vec<_> = (0..40).map(own).collect();
    let patches: Vec<_> = witnesses.iter().map(|witnesses| patch(witnesses)).collect();
    assert_eq!(proof(|unit, before, patched| before.contains(&unit) && !patched, &patches, &[]), (None, 2));
}

#[test]
fn a_witness_runs_once_each_way_and_not_again_for_what_is_known() {
    let witnesses = [witness(&[0, 5], true)];
    assert_eq!(proof(CURED, &[patch(&witnesses)], &[]), (None, 2));
    assert_eq!(proof(CURED, &[patch(&witnesses)], &[guard(&[0, 5])]), (None, 2));
    assert_eq!(proof(CURED, &[Replayed { is_needed: true, ..patch(&witnesses) }], &[]), (None, 1));
}

#[test]
fn further_witnesses_run_back_to_back_and_only_one_alone_can_object() {
    let witnesses = [0, 1, 2, 3].map(|culprit| witness(&[culprit, 5], true));
    let chained = [Replayed { may_chain: true, ..patch(&witnesses) }];
    assert_eq!(proof(CURED, &[patch(&witnesses)], &[]), (None, 5));
    assert_eq!(proof(CURED, &chained, &[]), (None, 3));
    let one_is_left: Script = |unit, before, patched| unit == 5 && (before.contains(&2) || !patched);
    assert_eq!(proof(one_is_left, &chained, &[]).0, not_cured(2, "C5#t still fails"));
    let cannot_repeat: Script = |unit, before, patched| unit == 5 && (before.contains(&5) || !patched);
    assert_eq!(proof(cannot_repeat, &chained, &[]), (None, 6));
}

#[test]
fn an_objection_in_a_short_order_stops_the_long_ones_and_the_guards() {
    let witnesses = [witness(&[0, 5], true), witness(&[0, 2, 5], false)];
    let found = proof(|unit, _, _| unit == 5, &[patch(&witnesses)], &[guard(&[0, 1, 2, 3])]);
    assert_eq!(found, (not_cured(0, "C5#t still fails"), 2));
}

#[test]
fn only_a_failure_that_the_patch_brings_is_a_regression() {
    let found = |script: Script, known: &[&str]| {
        let failing = known.iter().map(|name| name.to_string()).collect();
        proof(script, &[], &[guard(&[0, 1]), Guard { failing, ..guard(&[2, 3, 4]) }]).0
    };
    assert_eq!(found(|unit, _, patched| unit == 3 && patched, &[]), Some(Fault::Breaks(1, "C3#t".into())));
    assert_eq!(found(|unit, _, patched| unit == 3 && patched, &["C3#t"]), None);
    assert_eq!(found(|unit, _, _| unit == 3, &[]), None);
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    assert_eq!(found(|unit, _, _| unit == 3 && RUNS.fetch_add(1, Ordering::Relaxed).is_multiple_of(2), &[]), None);
}

#[test]
fn patches_share_the_runs_under_a_disturbance_and_one_that_fails_is_told_which() {
    let witnesses = [[witness(&[0, 1], true)], [witness(&[2, 3], true)]];
    let patches = [(&witnesses[0], 6), (&witnesses[1], 7)].map(|(witnesses, unit)| Replayed {
        is_needed: true,
        tests: vec![UnitId(unit).into()],
        disturbances: ["A", "B", "C"].map(|zone| Disturbance::of([Factor::Zone(zone.into())])).into(),
        ..patch(witnesses)
    });
    assert_eq!(proof(|_, _, _| false, &patches, &[]), (None, 5));
    assert_eq!(proof(|unit, before, _| unit == 7 && before == [6], &patches, &[]).0, None);
    let found = proof(|unit, _, _| unit == 6, &patches[..1], &[]);
    assert_eq!(found, (not_cured(0, "C6#t still fails with zone A"), 2));
}

#[test]
fn the_first_witness_that_fails_is_found_and_one_that_fails_by_chance_is_repeated() {
    let found = |script: Script, witnesses: &[Witness]| {
        let jvms = Cell::default();
        let mut scheduler = scheduler(script, &jvms);
        let queue = scheduler.queue();
        let failure = scheduler.drive(&queue, first_failure(&queue, witnesses, &[Mode::Faithful], classes().0));
        (failure.unwrap().map(|(place, _)| place), jvms.get())
    };
    let witnesses = [0, 1, 2].map(|culprit| witness(&[culprit, 5], true));
    assert_eq!(found(|_, before, _| before == [1], &witnesses), (Some(1), 2));
    assert_eq!(found(|_, _, _| false, &witnesses), (None, 3));
    assert_eq!(found(|_, _, _| false, &[Witness { company: Company::None, ..witness(&[5], true) }]), (None, 8));
}
