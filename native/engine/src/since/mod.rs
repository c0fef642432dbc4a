//! `flaky.since`: which tests a change can affect.

mod changes;
mod impact;
mod lines;
mod memory;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use anyhow::Result;
use flaky_core::suite::{Order, Suite, UnitId};
pub use impact::Impact;
use itertools::Itertools;
pub use lines::changed_lines_run;
pub use memory::{Recalled, recall, remember};

use crate::console::count;
use crate::request::Execution;
use crate::session::Session;

/// The units to focus on, which may be none at all. Nothing means every unit.
pub fn affected(session: &Session, execution: &Execution, suite: &Suite) -> Result<Option<BTreeSet<UnitId>>> {
    let Some(revision) = &session.options.since else { return Ok(None) };
    let impact = Impact::since(&session.request, &session.options, execution, suite, revision)?;
    if let Some(reason) = &impact.widened {
        session.console.info(format!("Since {revision}, {reason}, which can affect any test: searching all of them"));
        return Ok(None);
    }
    let units: BTreeSet<UnitId> = impact.files.iter().flat_map(|(_, units)| units).copied().collect();
    let all = count(suite.units().len(), "test");
    session.console.info(match units.len() {
        0 => format!("No change since {revision} can affect any of {all}"),
        some => {
            format!("Since {revision}, changes to {} can affect {some} of {all}", count(impact.files.len(), "file"))
        }
    });
    Ok(Some(units))
}

/// What the probe watches first: after a change, the focus and whatever else is not known; otherwise everything.
pub fn opening(
    session: &Session,
    execution: &Execution,
    suite: &Suite,
    focus: Option<&BTreeSet<UnitId>>,
) -> Result<Order> {
    let Some(focus) = focus.filter(|_| session.options.since.is_some()) else { return Ok(suite.build_order()) };
    Ok(suite.legal(&recall(&session.out, execution, suite)?.unknown.union(focus).copied().collect_vec()))
}
