//! The repairs for a test that assumes a zone, a locale or a charset.

use anyhow::Result;
use flaky_core::run::{Lab, Variant};
use flaky_java::source::type_ref;
use itertools::Itertools;

use super::settings::{self, LOCALE, Setting, ZONE};
use super::{Environment, LAUNCHER, clock, explicit, plans};
use crate::console::short;
use crate::kinds::perturb::edits;
use crate::repair::{Candidate, Case, Cure, Cures, restore_jdk};

impl Cures for Environment {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        if depends_on_the_hour(case) {
            return Ok(Vec::new());
        }
        let assumed = assumed(case);
        let nouns = assumed.iter().map(|(setting, _)| setting.noun).join(" and ");
        let passing = |in_tests_only: bool| {
            let sites = case.cause.sites.iter().filter(|site| !in_tests_only || case.sources.is_test(&site.class));
            let edits = edits::at_sites(case, sites, |source, site| {
                assumed.iter().flat_map(|(setting, value)| explicit::pass(source, site.line, setting, value)).collect()
            });
            edits::candidate(case, &format!("Name the {nouns}"), edits)
        };
        let pins: Option<Vec<Cure>> = assumed.iter().map(|(setting, value)| pin(case, setting, value)).collect();
        let pin = pins.into_iter().flatten().reduce(|all, next| all.and(&next));

        let mut candidates = Vec::from_iter(passing(true));
        let asserted = case.cause.sites.iter().find(|site| {
            case.sources.of(&site.class).is_ok_and(|source| explicit::asserts_a_default(&source, site.line))
        });
        candidates.extend(pin.into_iter().flat_map(|cure| cure.candidates(case, &case.victims())).map(
            |mut pinning| {
                let weakened_check =
                    asserted.map(|site| format!("the assertion in {}#{}", short(&site.class), site.method));
                pinning.weakened_check = weakened_check.or(pinning.weakened_check.take());
                pinning
            },
        ));
        candidates.extend(passing(false).filter(|candidate| candidate.doubt.is_some()));
        Ok(candidates)
    }

    fn diagnosis(&self, case: &Case) -> String {
        if depends_on_the_hour(case) {
            return "No zone cures that. Start from a constant time, or give the code a fixed Clock.".into();
        }
        format!("{}. Pass the value that the test assumes, or set it in the test JVM's arguments.", case.cause.summary)
    }

    /// Tries the other values of the settings at fault. A fixed zone must also hold at other hours.
    fn check(&self, case: &Case, lab: &mut Lab, patched: &Variant) -> Result<Option<String>> {
        let at_fault =
            settings::ALL.iter().filter(|setting| case.cause.state.iter().any(|state| state == setting.state));
        let names = at_fault.map(|setting| setting.name).collect_vec();
        let mut plans = plans(case.session, case.execution)?;
        plans.iter_mut().for_each(|plan| plan.settings.retain(|name, _| names.contains(&name.as_str())));
        if names.contains(&ZONE.name) {
            let now = clock::now();
            let hours = plans.iter().filter_map(|plan| clock::in_place_of_zone(plan, now)).collect_vec();
            plans.splice(..0, clock::around_midnight(now).into_iter().chain(hours));
        }
        edits::check(LAUNCHER, case, lab, patched, &plans)
    }
}

fn depends_on_the_hour(case: &Case) -> bool {
    let mut perturbations =
        case.cause.failing_runs.iter().filter_map(|run| case.report.orders[*run].perturbation.as_ref());
    perturbations.all(|recorded| recorded.settings.contains_key(clock::NAME))
}

/// The settings at fault, each with the value under which the tests pass.
fn assumed<'a>(case: &Case<'a>) -> Vec<(&'static Setting, &'a str)> {
    let known = |setting: &'static Setting| {
        let detail = case.cause.state_details.iter().find(|detail| detail.name == setting.state)?;
        Some((setting, detail.before.as_deref()?))
    };
    settings::ALL.into_iter().filter_map(known).collect()
}

/// A running JVM cannot change its default charset.
fn pin(case: &Case, setting: &Setting, value: &str) -> Option<Cure> {
    let (class, value) = match setting.name {
        name if name == LOCALE.name => ("java.util.Locale", explicit::locale(value)),
        name if name == ZONE.name => ("java.util.TimeZone", explicit::time_zone(value)),
        _ => return None,
    };
    let in_main = case.cause.sites.iter().find(|site| !case.sources.is_test(&site.class));
    Some(Cure {
        summary: format!("Set and restore the default {}", setting.noun),
        prepare: vec![format!("{}.setDefault({value});", type_ref(class))],
        note: in_main.map(|site| format!("{} still depends on the default {}.", site.class, setting.noun)),
        ..restore_jdk(case, &flaky_core::state::State::read(setting.state, setting.state_kind))?
    })
}
