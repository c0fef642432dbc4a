//! Tests that rely on an order which the JDK does not specify: of hash collections, of reflection, of directories.

mod comparison;
mod mender;
mod ordering;
mod search;
mod story;

use anyhow::Result;
use flaky_core::run::Variant;

use super::perturb::publish::hunt_with;
use super::perturb::{self, Launcher, Plan};
use super::{Hunt, Kind};
use crate::repair::Cures;
use crate::report::{Perturbation, Verdict};
use crate::request::Execution;
use crate::session::Session;

const LAUNCHER: Launcher = Launcher { kind: "unordered", variant };
const ORDERS: usize = 3;
const THOROUGH_ORDERS: usize = 10;

pub struct Unordered;

impl Kind for Unordered {
    fn name(&self) -> &'static str {
        LAUNCHER.kind
    }

    fn search(&self, hunt: &mut Hunt) -> Result<()> {
        let (units, baseline, options) = (hunt.own_units(), hunt.baseline.clone(), &hunt.session.options);
        let plans = search::plans(options.seed, "sweep", if options.thorough { THOROUGH_ORDERS } else { ORDERS });
        hunt_with(hunt, (LAUNCHER, Verdict::ImplementationDependent, story::tell), |stage, haul| {
            search::search(stage, &units, &baseline, &plans, options.seed, haul)
        })?;
        hunt.report.coverage.tried.push(format!("{} other orders of what the JDK leaves unordered", plans.len()));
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
    perturb::patched(session, execution, LAUNCHER.kind, plan)
}
