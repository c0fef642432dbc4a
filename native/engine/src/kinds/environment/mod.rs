//! Tests that pass only in some time zones, locales or default charsets.

mod clock;
mod explicit;
mod mender;
mod search;
mod settings;

use anyhow::Result;
use flaky_core::run::Variant;
use itertools::Itertools;

use super::perturb::publish::{Scene, Story, hunt_with};
use super::perturb::{self, Conviction, Frame, Launcher, Plan, Tracing};
use super::{Hunt, Kind};
use crate::build::java_version;
use crate::console::short;
use crate::repair::Cures;
use crate::report::{Perturbation, StateDetail, Verdict};
use crate::request::Execution;
use crate::session::Session;

const LAUNCHER: Launcher = Launcher { kind: "environment", variant };

pub struct Environment;

impl Kind for Environment {
    fn name(&self) -> &'static str {
        LAUNCHER.kind
    }

    fn search(&self, hunt: &mut Hunt) -> Result<()> {
        let (units, baseline, plans) = (hunt.own_units(), hunt.baseline.clone(), plans(hunt.session, hunt.execution)?);
        hunt_with(hunt, (LAUNCHER, Verdict::EnvironmentDependent, tell), |stage, haul| {
            search::search(stage, &units, &baseline, &plans, &clock::now, haul)
        })?;
        for setting in settings::ALL {
            let values = plans.iter().filter_map(|plan| plan.settings.get(setting.name)).join(", ");
            hunt.report.coverage.tried.extend((!values.is_empty()).then(|| format!("the {}s {values}", setting.noun)));
        }
        Ok(())
    }

    fn variant(&self, session: &Session, execution: &Execution, recorded: &Perturbation) -> Result<Variant> {
        variant(session, execution, &recorded.into())
    }

    fn cures(&self) -> Option<&'static dyn Cures> {
        Some(&Self)
    }
}

fn plans(session: &Session, execution: &Execution) -> Result<Vec<Plan>> {
    Ok(settings::plans(execution, &session.request.host.environment, java_version(execution)?))
}

/// Only to find the lines at fault is the JDK patched. A test is convicted under the real setting.
fn variant(session: &Session, execution: &Execution, plan: &Plan) -> Result<Variant> {
    match plan.tracing {
        _ if clock::zone(plan).is_some() => {
            let mut variant = perturb::patched(session, execution, clock::NAME, plan)?;
            variant.jvm_args.extend(settings::jvm_args(plan));
            Ok(variant)
        }
        Tracing::Off => Ok(Variant { jvm_args: settings::jvm_args(plan), ..Variant::default() }),
        _ => perturb::patched(session, execution, LAUNCHER.kind, plan),
    }
}

fn tell(conviction: &Conviction, scene: &Scene) -> Story {
    let plan = &conviction.failing.plan;
    let Some(zone) = clock::zone(plan) else { return tell_of_settings(plan, conviction, scene) };
    // The zone showed it and names its lines, so the cause has one key whichever of the two is blamed.
    let mut story = tell_of_settings(&plan.with(settings::ZONE.name, zone), conviction, scene);
    let reader = story.sites.first().map_or_else(|| short(scene.class).to_owned(), |(_, frame)| frame.name());
    story.summary =
        format!("{reader} depends on the time of day, in any zone: it fails at the hour that it was in {zone}");
    story.sites.iter_mut().for_each(|(role, _)| *role = "reads the local time".into());
    story.state.retain(|detail| detail.name != settings::ZONE.state);
    story
}

fn tell_of_settings(plan: &Plan, conviction: &Conviction, scene: &Scene) -> Story {
    let changed = settings::ALL.into_iter().filter(|setting| plan.settings.contains_key(setting.name)).collect_vec();
    let nouns = changed.iter().map(|setting| setting.noun).join(" and ");
    let values = changed.iter().map(|setting| plan.get(setting.name)).join(" and ");
    let mut story = Story::default();
    for setting in &changed {
        let home = conviction.touches.iter().find(|touch| touch.what == setting.name);
        story.state.push(StateDetail {
            name: setting.state.to_owned(),
            kind: setting.state_kind,
            before: home.map(|touch| touch.value.clone()),
            after: plan.get(setting.name).to_owned(),
            before_form: None,
            after_form: None,
        });
    }
    for touch in &conviction.touches {
        let Some(site) = Frame::parse(&touch.site) else { continue };
        let own = scene.own(&touch.origin).unwrap_or(&site);
        story.faults.insert((format!("{nouns} {}.{}", own.class, own.method), own.line));
        story.sites.extend([own, &site].map(|frame| (format!("reads the default {nouns}"), frame.clone())));
        if story.summary.is_empty() {
            let call = if *own == site { touch.api() } else { Some(&site) };
            let through = call.map(|call| format!(" through {}", call.name())).unwrap_or_default();
            story.summary = format!("{} reads the default {nouns}{through}, which may be {values}", own.name());
        }
    }
    if story.faults.is_empty() {
        let class = scene.class.rsplit('.').next().unwrap_or_default();
        story.faults.insert((format!("{nouns} {}", scene.class), 0));
        story.summary = format!("{class} depends on the default {nouns}, which may be {values}");
    }
    story
}
