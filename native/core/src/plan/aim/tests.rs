use super::*;
use crate::fixtures::{ReadBy, order, state};
use crate::run::{Outcome, Sample, Step};
use crate::simulation;
use crate::suite::Arrangement;

/// Three classes of three tests.
struct Setting {
    suite: Suite,
    costs: Costs,
    readers: ReadBy<'static>,
    focus: Option<BTreeSet<UnitId>>,
    targets: Order,
}

impl Setting {
    fn new(readers: &'static [(&str, &[u32])]) -> Self {
        let suite = simulation::suite(3, 3, |_| Arrangement::Free);
        Self { targets: suite.build_order(), suite, costs: Costs::default(), readers: ReadBy(readers), focus: None }
    }

    fn taking(mut self, unit: u32, millis: u64) -> Self {
        let step = Step { test: UnitId(unit).into(), outcome: Outcome::Passed, micros: 1_000 * millis };
        let quick = Step { test: UnitId(unit / 3 * 3).into(), micros: 2_000, ..step.clone() };
        self.costs.learn(&self.suite, &Sample { steps: vec![quick, step], ..Sample::default() });
        self
    }

    fn aim(&self) -> Aim<'_> {
        let Self { suite, costs, readers, focus, targets } = self;
        Aim {
            suite,
            costs,
            code: readers,
            leaks: Box::leak(Box::default()),
            flaky: &[],
            focus: focus.as_ref(),
            targets,
        }
    }

    fn aimed(&self, suspects: &[Suspect]) -> Vec<String> {
        let aim = self.aim();
        aim.broad(suspects).into_iter().chain(aim.close(suspects)).map(|it| outline(&it)).collect()
    }
}

/// Each stretch as its suspects, `>` and its targets.
fn outline(aimed: &AimedOrder) -> String {
    let digits = |order: &Order| order.iter().map(|unit| unit.0).join("");
    aimed
        .stretches
        .iter()
        .map(|stretch| format!("{}>{}", digits(&stretch.suspects), digits(&stretch.targets)))
        .join(" ")
}

fn suspect(unit: u32, states: &[&str]) -> Suspect {
    let states = states.iter().map(|name| state(name)).collect();
    Suspect { units: order(&[unit]), states, outlives_class: true, noisy: false }
}

#[test]
fn a_suspect_is_repeated_as_often_as_the_allowance_pays_for_and_its_classmates_come_last() {
    let setting = Setting::new(&[]).taking(1, 1_000);
    let behind = |seconds: u64| outline(&setting.aim().behind(&[UnitId(1)], &setting.targets, seconds * 1_000_000));
    assert_eq!(behind(9), "1>3 1>4 1>5 1>6 1>7 1>8 1>0 1>2");
    assert_eq!(behind(5), "1>345 1>678 1>0 1>2");
    assert_eq!(behind(4), "1>345 1>678 1>02");
    assert_eq!(behind(3), "1>345678 1>02");
    assert_eq!(behind(0), "1>34567802");
    assert_eq!(outline(&setting.aim().once_behind(UnitId(1), &order(&[0, 3, 6]))), "1>360");
}

#[test]
fn the_allowance_is_a_third_of_a_slow_suite() {
    assert_eq!(Setting::new(&[]).aim().allowance(), LEAST_ALLOWANCE);
    assert_eq!(Setting::new(&[]).taking(1, 30_000).aim().allowance() / 1_000_000, 10);
}

#[test]
fn suspects_share_a_broad_run_unless_they_write_the_same_state() {
    let setting = Setting::new(&[("a", &[7]), ("b", &[8])]);
    let broad = |first: &[&str], second: &[&str]| {
        setting.aim().broad(&[suspect(0, first), suspect(3, second)]).iter().map(outline).collect_vec()
    };
    assert_eq!(broad(&["a"], &["b"]), ["03>7 03>8"]);
    assert_eq!(broad(&["a", "b"], &["b"]), ["0>7 0>8", "3>8"]);
    assert_eq!(broad(&["a"], &["b", "a"]), ["0>7", "3>7 3>8"]);
}

#[test]
fn unknown_readers_mean_the_whole_suite_and_then_the_classmates() {
    assert_eq!(Setting::new(&[]).aimed(&[suspect(0, &["a"])]), ["0>3 0>4 0>5 0>6 0>7 0>8 0>1 0>2", "0>1 0>2"]);
}

#[test]
fn only_classmates_follow_a_leak_that_ends_with_its_class_or_its_jvm() {
    let mut setting = Setting::new(&[("a", &[4, 1, 0]), ("file:f", &[4, 1])]);
    assert_eq!(setting.aimed(&[suspect(0, &["a"])]), ["0>4 0>1", "0>1 0>4"]);
    assert_eq!(setting.aimed(&[Suspect { noisy: true, ..suspect(0, &["a"]) }]), ["0>1 0>4"]);
    assert_eq!(setting.aimed(&[Suspect { outlives_class: false, ..suspect(0, &["a"]) }]), ["0>1"]);
    setting.suite.isolates_classes = true;
    assert_eq!(setting.aimed(&[suspect(0, &["a"])]), ["0>1"]);
    assert_eq!(setting.aimed(&[suspect(0, &["file:f"])]), ["0>4 0>1", "0>1 0>4"]);
    assert!(setting.aimed(&[suspect(6, &["a"])]).is_empty());
}

#[test]
fn a_pair_needs_one_side_in_focus_and_a_wanted_target() {
    let mut setting = Setting::new(&[("a", &[4, 7, 8])]);
    setting.targets.pop();
    for (focus, aimed) in [(0, "0>4 0>7"), (4, "0>4")] {
        setting.focus = Some([UnitId(focus)].into());
        assert_eq!(setting.aimed(&[suspect(0, &["a"])]), [aimed, aimed]);
    }
}

#[test]
fn close_pairs_take_turns_until_the_time_is_spent_and_a_slow_one_crowds_out_none() {
    let readers: &[(_, &[_])] = &[("a", &[4, 5, 7]), ("b", &[7, 8])];
    let close =
        |setting: Setting| outline(&setting.aim().close(&[suspect(1, &["a"]), suspect(2, &["b"])]).unwrap_or_default());
    assert_eq!(close(Setting::new(readers).taking(1, 200).taking(2, 200)), "1>4 1>5 2>7");
    assert_eq!(close(Setting::new(readers).taking(4, 400)), "1>5 1>7 2>7 2>8");
}

#[test]
fn orphans_are_the_wanted_readers_without_any_writer() {
    let mut setting = Setting::new(&[("a", &[4, 3, 8, 7])]);
    setting.targets.pop();
    let orphans = |setting: &Setting| setting.aim().orphans(&[suspect(3, &["a"])], &[UnitId(3)].into());
    assert_eq!(orphans(&setting), order(&[4, 7]));
    setting.focus = Some([UnitId(7)].into());
    assert_eq!(orphans(&setting), order(&[7]));
}
