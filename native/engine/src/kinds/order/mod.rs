//! Tests that pass or fail by what ran before them.

mod entries;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Halt, Lab, Mode, Variant};
use flaky_core::search::{self, Breadth, Findings, Loner, Plan};
use flaky_core::suite::{Order, UnitId};
use itertools::Itertools;

pub use self::entries::{in_words, keys, state_detail};
use super::{Hunt, Kind};
use crate::console::count;
use crate::repair::{Cures, StateCures};
use crate::report::Report;
use crate::request::Execution;
use crate::session::Session;
use crate::{history, since, state};

pub const NAME: &str = "order";

pub struct OrderKind;

impl Kind for OrderKind {
    fn name(&self) -> &'static str {
        NAME
    }

    fn cures(&self) -> Option<&'static dyn Cures> {
        Some(&StateCures)
    }

    fn search(&self, hunt: &mut Hunt) -> Result<()> {
        let options = &hunt.session.options;
        let plan = Plan {
            seed: options.seed,
            breadth: if options.thorough { Breadth::Thorough } else { Breadth::Sweep },
            shard: options.shard.unwrap_or_default(),
            focus: hunt.focus.clone(),
            suspects: history::suspect_units(hunt.session, hunt.execution, &hunt.lab.suite),
            ..Plan::default()
        };
        let found = follow(hunt, &narrow(hunt, plan)?)?;
        // A baseline without observations means that the probe did not run, so nothing was learnt.
        if hunt.baseline.observations.is_empty() && found.leaks.by_state.is_empty() {
            return Ok(());
        }
        since::remember(&hunt.session.out, &hunt.session.masker, hunt.execution, &hunt.lab.suite, &found.leaks)
    }
}

/// After a change, what is known of the other tests stands in for the sweep.
fn narrow(hunt: &Hunt, plan: Plan) -> Result<Plan> {
    if hunt.session.options.since.is_none() || hunt.focus.is_none() {
        return Ok(plan);
    }
    let suite = &hunt.lab.suite;
    // A test that fails in the opening may only lack the company that the build gives it.
    let last_failed = hunt.baseline.failures().map(|(test, _)| test.unit).max();
    let usual = last_failed.map(|last| suite.build_order().into_iter().filter(|unit| *unit <= last).collect());
    Ok(Plan {
        breadth: if plan.breadth == Breadth::Sweep { Breadth::Aimed } else { plan.breadth },
        leaks: since::recall(&hunt.session.out, hunt.execution, suite)?.leaks,
        orders: usual.into_iter().collect(),
        ..plan
    })
}

/// Searches by `plan` from the hunt's baseline, and enters what it finds in the report.
pub fn follow(hunt: &mut Hunt, plan: &Plan) -> Result<Findings> {
    let readers = state::readers(hunt.execution, &hunt.lab.suite)?;
    let (found, halt) = search::search(hunt.lab, plan, &readers, Arc::clone(&hunt.baseline));
    entries::enter(hunt.session, hunt.execution, &hunt.lab.suite, &found, hunt.report);
    if halt.is_none() {
        hunt.report.coverage.tried.extend(tried(&found));
    }
    hunt.report.coverage.sweep.extend(found.sweep.clone());
    halt.map_or(Ok(found), |halt: Halt| Err(halt.into()))
}

/// Every kind makes plain runs, and any two of them may show a test to fail by chance.
pub fn enter_chance_on_record(hunt: &mut Hunt) {
    let suite = &hunt.lab.suite;
    let plain =
        hunt.lab.evidence().iter().filter(|(run, _)| run.profile.variant.is_none() && suite.is_legal(&run.order));
    let mut loners = Loner::on_record(suite, &plain.map(|(_, sample)| &**sample).collect_vec());
    let judged: HashSet<_> = hunt.report.tests.iter().filter_map(|finding| suite.find(&finding.id)).collect();
    let is_wanted =
        |unit: &UnitId| !judged.contains(unit) && hunt.focus.as_ref().is_none_or(|focus| focus.contains(unit));
    loners.retain(|loner| is_wanted(&loner.test.unit));
    entries::enter(hunt.session, hunt.execution, suite, &Findings { loners, ..Findings::default() }, hunt.report);
}

/// The causes that still show in `orders` with `patched` classes, as a report of their own.
/// Orders that no longer fail cost one quick run each.
pub fn look_again(
    session: &Session,
    execution: &Execution,
    lab: &mut Lab,
    patched: &Arc<Variant>,
    orders: &[Order],
) -> Result<Report> {
    let mut report = Report::default();
    let Some((first, others)) = orders.split_first() else { return Ok(report) };
    let baseline = lab.run(Mode::Probed.with(patched), lab.suite.legal(first))?;
    let plan = Plan {
        breadth: Breadth::Given,
        orders: others.to_vec(),
        variant: Some(Arc::clone(patched)),
        ..Plan::default()
    };
    follow(&mut Hunt { session, execution, lab, baseline, focus: None, report: &mut report }, &plan)?;
    Ok(report)
}

fn tried(found: &Findings) -> Vec<String> {
    let mut tried = vec![format!("{} of the tests", count(found.blind_orders, "order"))];
    if found.aimed_orders > 0 {
        tried.push(format!("{} more aimed at shared state", found.aimed_orders));
    }
    if found.tuscan_orders > 0 {
        tried.push(format!(
            "{} for every pair of classes, and of methods in a class",
            count(found.tuscan_orders, "order")
        ));
    }
    tried
}
