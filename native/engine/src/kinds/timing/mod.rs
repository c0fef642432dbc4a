//! Tests that fail when a thread is late, or when a random number is unlucky.

mod bounded_wait;
mod disturbance;
mod search;

use anyhow::Result;
use flaky_core::run::Variant;

use super::perturb::publish::{Scene, Story, hunt_with};
use super::perturb::{self, Conviction, Frame, Launcher, Plan};
use super::{Hunt, Kind};
use crate::console::count;
use crate::repair::Cures;
use crate::report::{Perturbation, Rate, Verdict};
use crate::request::Execution;
use crate::session::Session;

const LAUNCHER: Launcher = Launcher { kind: "timing", variant };
const THOROUGH_EFFORT: usize = 4;

const SLEEPS: &str = "sleeps for a fixed time";
const DRAWS: &str = "draws random numbers without a seed";

pub struct Timing;

impl Kind for Timing {
    fn name(&self) -> &'static str {
        LAUNCHER.kind
    }

    fn search(&self, hunt: &mut Hunt) -> Result<()> {
        let (units, baseline, options) = (hunt.own_units(), hunt.baseline.clone(), &hunt.session.options);
        let effort = if options.thorough { THOROUGH_EFFORT } else { 1 };
        let chosen = hunt_with(hunt, (LAUNCHER, Verdict::Nondeterministic, tell), |stage, haul| {
            search::search(stage, &units, &baseline, options.seed, effort, haul)
        })?;
        hunt.report
            .coverage
            .tried
            .push(format!("delays in {} with threads, clocks or randomness", count(chosen, "test")));
        Ok(())
    }

    fn variant(&self, session: &Session, execution: &Execution, recorded: &Perturbation) -> Result<Variant> {
        variant(session, execution, &recorded.into())
    }

    fn cures(&self) -> Option<&'static dyn Cures> {
        Some(&Self)
    }
}

fn variant(session: &Session, execution: &Execution, plan: &Plan) -> Result<Variant> {
    perturb::patched(session, execution, LAUNCHER.kind, &disturbance::bounded(plan))
}

/// Each test is a cause of its own, as it has rates of its own.
fn tell(conviction: &Conviction, scene: &Scene) -> Story {
    let touch = conviction.touches.first();
    let role = match touch.map(|touch| touch.what.as_str()) {
        Some("sleep") => SLEEPS,
        Some("wait") => "waits too briefly",
        Some("random") => DRAWS,
        Some("clock") => "reads the clock",
        Some(_) => "hands work to a thread without waiting for it",
        None => "races with another thread",
    };
    let site = touch.and_then(|touch| Frame::parse(&touch.site));
    let test = Frame { class: scene.class.to_owned(), method: scene.method.to_owned(), line: 0 };
    let (with, without) = if role == DRAWS { ("with one seed", "with others") } else { ("with delays", "without") };
    let shown = |rate: Rate| format!("{} of {}", rate.failures, rate.runs);
    let rates = conviction.rates.map(|(a, b)| format!(" (fails {} runs {with}, {} {without})", shown(a), shown(b)));
    Story {
        summary: format!("{} {role}{}", site.as_ref().unwrap_or(&test).name(), rates.unwrap_or_default()),
        faults: [(format!("{}#{}", scene.class, scene.method), 0)].into(),
        sites: site.into_iter().map(|frame| (role.to_owned(), frame)).collect(),
        state: Vec::new(),
    }
}
