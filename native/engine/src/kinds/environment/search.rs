//! Finds the tests that another zone, locale or charset breaks, and which of them it is.

use std::collections::BTreeSet;

use anyhow::Result;
use flaky_core::run::{Mode, Sample, Test};
use flaky_core::suite::Order;
use itertools::Itertools;

use super::clock;
use crate::kinds::perturb::blame::{Suspect, blame};
use crate::kinds::perturb::evidence::{confirm, isolate, screen};
use crate::kinds::perturb::{CHECKING, Conviction, Haul, Plan, Stage, Tracing};

pub fn search(
    stage: &mut dyn Stage,
    units: &Order,
    baseline: &Sample,
    plans: &[Plan],
    now: &dyn Fn() -> u64,
    haul: &mut Haul,
) -> Result<()> {
    let trials = plans.iter().map(|plan| plan.trial(Mode::Fast, units)).collect();
    let sweep = stage.play("Trying other zones, locales and charsets", trials)?;
    // One value of a setting is enough to convict a test of depending on it.
    let mut settled: BTreeSet<(Test, Vec<String>)> = BTreeSet::new();
    for shown in &sweep {
        let failed = shown.sample.failures().map(|(test, _)| test).filter(|test| baseline.passed(test));
        let suspects = failed.unique().cloned().collect_vec();
        haul.suspects.extend(suspects.iter().cloned());
        for (plan, mut tests) in narrow(stage, &suspects, &shown.plan)? {
            let names = plan.settings.keys().cloned().collect_vec();
            tests.retain(|test| !settled.contains(&(test.clone(), names.clone())));
            let first = haul.convictions.len();
            if let Some(hour) = clock::in_place_of_zone(&plan, now()) {
                let mut by_hour = Vec::new();
                if let Some(then) = screen(stage, CHECKING, &tests, std::slice::from_ref(&hour))?.pop() {
                    let signatures = |test: &Test| [shown, &then].map(|it| Some(it.sample.failure(test)?.signature()));
                    (by_hour, tests) = tests.into_iter().partition(|test| signatures(test).iter().all_equal());
                }
                let isolated = isolate(stage, &by_hour, &hour)?;
                haul.convictions.extend(confirm(stage, &isolated, &hour, &Plan::default())?);
            }
            let isolated = isolate(stage, &tests, &plan)?;
            haul.convictions.extend(confirm(stage, &isolated, &plan, &Plan::default())?);
            let convictions = &mut haul.convictions[first..];
            settled.extend(convictions.iter().map(|conviction| (conviction.test.clone(), names.clone())));
            find_readers(stage, &plan, convictions)?;
        }
    }
    Ok(())
}

/// Each setting of `plan` with the suspects that it breaks by itself, then the whole plan with the rest.
fn narrow(stage: &mut dyn Stage, suspects: &[Test], plan: &Plan) -> Result<Vec<(Plan, Vec<Test>)>> {
    let singles = plan.settings.iter().map(|(name, value)| Plan::default().with(name, value)).collect_vec();
    let mut groups = Vec::new();
    for shown in screen(stage, CHECKING, suspects, &singles)? {
        let broken = suspects.iter().filter(|test| shown.sample.failure(test).is_some()).cloned().collect_vec();
        groups.push((shown.plan, broken));
    }
    let rest =
        suspects.iter().filter(|test| groups.iter().all(|(_, broken)| !broken.contains(test))).cloned().collect();
    groups.push((plan.clone(), rest));
    Ok(groups)
}

/// A traced plan leaves the JVM's defaults as they are, and shows the false ones to the chosen lines only.
fn find_readers(stage: &mut dyn Stage, plan: &Plan, convictions: &mut [Conviction]) -> Result<()> {
    let tests = convictions.iter().map(|conviction| conviction.test.clone()).collect_vec();
    let readers = isolate(stage, &tests, &plan.traced(Tracing::Sites))?;
    let touches_of = |test: &Test| readers.iter().find(|it| it.test == *test).map_or(&[][..], |it| &it.touches);
    // Misleading one of two lines that agree with each other breaks a test too, but in another way.
    let suspects = convictions.iter().map(|it| Suspect {
        test: &it.test,
        failure: Some(&it.failure),
        touches: touches_of(&it.test),
    });
    let blamed = blame(stage, plan, &suspects.collect_vec())?;
    convictions.iter_mut().zip(blamed).for_each(|(conviction, touches)| conviction.touches = touches);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::perturb::Touch;
    use crate::kinds::perturb::simulation::{Act, Simulation, convicted, covers, site};

    fn read(act: &mut Act, setting: &str, line: usize) -> String {
        if act.plan.settings.contains_key(setting) {
            act.touches.push(Touch::at(setting, &site(line)));
        }
        if covers(act.plan, line) { act.plan.get(setting) } else { "" }.to_owned()
    }

    fn hunt(mut stage: Simulation) -> Haul {
        let plans = [Plan::of([("zone", "west"), ("locale", "de")]), Plan::of([("zone", "east"), ("locale", "tr")])];
        let (baseline, units, mut haul) = (stage.baseline(), stage.suite().build_order(), Haul::default());
        search(&mut stage, &units, &baseline, &plans, &|| 7, &mut haul).unwrap();
        haul
    }

    #[test]
    fn each_test_is_convicted_once_with_the_setting_and_the_line_that_matter() {
        let haul = hunt(Simulation::new(5, 1, |act| {
            let (zone, locale, _) = (read(act, "zone", 1), read(act, "locale", 2), read(act, "locale", 3));
            [!zone.is_empty(), locale == "tr", zone == "west" && locale == "de", false, true][act.unit]
        }));
        let settings = haul.convictions.iter().sorted_by_key(|it| it.test.clone());
        let settings = settings.map(|it| it.failing.plan.settings.values().join(" ")).collect_vec();
        assert_eq!(settings, ["west", "tr", "de west"]);
        assert_eq!(convicted(&haul)[..2], [(0, vec![1]), (1, vec![2])]);
    }

    #[test]
    fn the_zone_is_not_blamed_where_its_hour_is_enough() {
        let haul = hunt(Simulation::new(2, 1, |act| {
            read(act, "zone", 1) == "east" || act.unit == 0 && act.plan.get("clock") == "east@7"
        }));
        let plans = haul.convictions.iter().map(|it| it.failing.plan.clone()).collect_vec();
        assert_eq!(plans, [Plan::of([("clock", "east@7")]), Plan::of([("zone", "east")])]);
    }

    #[test]
    fn two_lines_that_agree_with_each_other_are_not_blamed() {
        let haul = hunt(Simulation::new(1, 1, |act| {
            let (written, parsed, shown) = (read(act, "locale", 1), read(act, "locale", 2), read(act, "locale", 3));
            act.failure.site = if written == parsed { "shown" } else { "round trip" }.into();
            written != parsed || !shown.is_empty()
        }));
        assert_eq!(convicted(&haul), [(0, vec![3])]);
    }
}
