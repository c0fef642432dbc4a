//! Tests that pass only in some time zones, locales or default charsets, on some dates, or with the network.

mod cures;
mod explicit;
mod settings;

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::{Cause, Finding};
use flaky_core::run::{Disturbance, Factor, Frame};
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::{Named, ProjectCode, State, Value};
use flaky_core::suite::Suite;
use itertools::Itertools;

use super::{Build, Rules, Wording, inputs};
use crate::build::java_version;
use crate::console::short;
use crate::options::Options;
use crate::repair::Cures;
use crate::report::StateDetail;
use crate::request::{Execution, Request};

pub struct Environment;

impl Rules for Environment {
    fn propose(&self, Build { request, execution, .. }: &Build, _: &Options) -> Result<Proposal> {
        let mut broad = open_settings(request, execution)?;
        let factors = broad.iter().flat_map(|disturbance| &disturbance.factors);
        let zone = factors.filter_map(Factor::default_set).find(|(state, _)| *state == State::TimeZone);
        let zone_for_dates = zone.map(|(_, zone)| zone.to_owned()).unwrap_or_default();
        broad.resize_with(broad.len().max(1), Disturbance::default);
        broad[0].factors.insert(Factor::Watch(Kind::Environment));
        Ok(Proposal { broad, sources: inputs::of(Kind::Environment), zone_for_dates, ..Kind::Environment.into() })
    }

    fn tried(&self, proposal: &Proposal, effort: &Effort) -> Vec<String> {
        let factors = proposal.broad.iter().flat_map(|it| &it.factors).filter(|it| it.default_set().is_some());
        let values = |noun| {
            factors.clone().filter(|it| it.noun() == noun).filter_map(Factor::default_set).map(|it| it.1).join(", ")
        };
        let defaults = factors.clone().map(Factor::noun).unique().map(|noun| format!("the {noun}s {}", values(noun)));
        defaults.chain(inputs::tried(proposal, effort)).collect()
    }

    fn word(&self, cause: &Cause, suite: &Suite, code: &dyn ProjectCode) -> Wording {
        Wording::of_all(cause.findings.iter().map(|it| {
            inputs::word(it, suite, code).unwrap_or_else(|| word(it, short(&suite.unit(it.test.unit).class), code))
        }))
    }

    fn cures(&self) -> &'static dyn Cures {
        &Self
    }
}

fn open_settings(request: &Request, execution: &Execution) -> Result<Vec<Disturbance>> {
    Ok(settings::to_try(execution, &request.host.environment, java_version(execution)?))
}

fn word(finding: &Finding, class: &str, code: &dyn ProjectCode) -> Wording {
    let factors = finding.failing.disturbance.factors.iter().filter(|it| it.kind() == Kind::Environment).collect_vec();
    let defaults = factors.iter().filter_map(|factor| factor.default_set()).collect_vec();
    let state = defaults.iter().map(|(state, value)| {
        let home = finding.touches.iter().find(|touch| settings::of(state).is_some_and(|it| it.read == touch.what));
        let before = home.map(|touch| Value::new(0, &touch.value));
        StateDetail::from(&Named { state: state.clone(), before, after: Value::new(0, value) })
    });
    // Each line with the innermost of the project's own that led to it.
    let lines = finding.touches.iter().filter_map(|it| Some((it, it.site.as_ref()?)));
    let lines = lines.map(|(touch, site)| (touch, site, code.own_frame(&touch.origin).unwrap_or(site))).collect_vec();
    let reader = lines.first().map_or(class.to_owned(), |(_, _, own)| own.name());

    let nouns = factors.iter().map(|factor| factor.noun()).join(" and ");
    let values = defaults.iter().map(|(_, value)| value).join(" and ");
    let hour = factors.iter().find_map(|it| if let Factor::Clock { zone, .. } = it { Some(zone) } else { None });
    let summary = match (hour, lines.first()) {
        (Some(zone), _) => {
            format!(
                "{reader} depends on the time of day or the date, in any zone: it fails at the time that it was in {zone}"
            )
        }
        (None, None) => format!("{reader} depends on the default {nouns}, which may be {values}"),
        (None, Some((touch, site, own))) => {
            let call: Option<&Frame> = if own == site { touch.api() } else { Some(site) };
            let through = call.map(|call| format!(" through {}", call.name())).unwrap_or_default();
            format!("{reader} reads the default {nouns}{through}, which may be {values}")
        }
    };
    let role =
        if hour.is_some() { inputs::role::READS_THE_CLOCK.to_owned() } else { format!("reads the default {nouns}") };
    let sites = lines.iter().flat_map(|(_, site, own)| [own, site].map(|frame| (role.clone(), (*frame).clone())));
    Wording { summary, sites: sites.collect(), state: state.collect(), ..Wording::default() }
}
