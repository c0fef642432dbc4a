//! The repairs for a test that assumes a zone, a locale or a charset.

use anyhow::Result;
use flaky_core::run::{Answer, Disturbance, Factor};
use flaky_core::state::State;
use flaky_java::source::type_ref;
use itertools::Itertools;

use super::settings::{self, Setting};
use super::{Environment, explicit, open_settings};
use crate::console::short;
use crate::kinds::{edits, inputs};
use crate::repair::{Candidate, Case, Cure, Cures, restore_jdk};

const MINUTE: u64 = 60_000;
const DAY: u64 = 24 * 60 * MINUTE;

impl Cures for Environment {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        if inputs::is_about(case) {
            return Ok(inputs::candidates(case));
        }
        let assumed = assumed(case);
        let nouns = assumed.iter().map(|(setting, _)| setting.noun()).join(" and ");
        let passing = |in_tests_only: bool| {
            let sites = case.cause.sites.iter().filter(|site| !in_tests_only || case.sources.is_test(&site.class));
            let edits = edits::at_sites(case, sites, |source, site| {
                assumed
                    .iter()
                    .flat_map(|(setting, value)| explicit::pass(source, site.line, &setting.state, value))
                    .collect()
            });
            edits::candidate(case.sources, &format!("Name the {nouns}"), edits)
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
        if inputs::is_about(case) {
            return inputs::diagnosis(case);
        }
        format!("{}. Pass the value that the test assumes, or set it in the test JVM's arguments.", case.cause.summary)
    }

    fn answers(&self, case: &Case) -> Vec<Answer> {
        inputs::answers(case)
    }

    /// Tries the other values of the settings at fault. A fixed zone must also hold at other hours.
    fn disturbances(&self, case: &Case) -> Result<Vec<Disturbance>> {
        let (at_fault, now) = (case.cause.states(), crate::clock::millis());
        let mut values = open_settings(&case.session.request, case.execution)?;
        for it in &mut values {
            it.factors.retain(|factor| factor.default_set().is_some_and(|(state, _)| at_fault.contains(&state)));
        }
        // Just after midnight and shortly before it, where sums of times wrap. A test has minutes to end within the day.
        let at = |time| Disturbance::of([Factor::Clock { zone: "UTC".into(), millis: now - now % DAY + time }]);
        let midnight = [0, DAY - 5 * MINUTE].map(at).into_iter().filter(|_| at_fault.contains(&State::TimeZone));
        values.retain(|it| !it.is_none());
        Ok(midnight.chain(values.iter().filter_map(|it| it.hour_for_zone(now))).chain(values.clone()).collect())
    }
}

/// The settings at fault, each with the value under which the tests pass.
fn assumed<'a>(case: &Case<'a>) -> Vec<(&'static Setting, &'a str)> {
    let details = case.cause.state_details.iter();
    details.filter_map(|detail| Some((settings::of(&detail.state())?, detail.before.as_deref()?))).collect()
}

/// A running JVM cannot change its default charset.
fn pin(case: &Case, setting: &Setting, value: &str) -> Option<Cure> {
    let (class, value) = match setting.state {
        State::Locale => ("java.util.Locale", explicit::locale(value)),
        State::TimeZone => ("java.util.TimeZone", explicit::time_zone(value)),
        _ => return None,
    };
    let in_main = case.cause.sites.iter().find(|site| !case.sources.is_test(&site.class));
    Some(Cure {
        summary: format!("Set and restore the default {}", setting.noun()),
        prepare: vec![format!("{}.setDefault({value});", type_ref(class))],
        note: in_main.map(|site| format!("{} still depends on the default {}.", site.class, setting.noun())),
        ..restore_jdk(case, &setting.state)?
    })
}
