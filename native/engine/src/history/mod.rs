//! The record of past builds' results, and what it says about each test.

mod ranking;
mod store;
#[cfg(test)]
mod tests;
mod versions;

use std::cell::LazyCell;
use std::path::PathBuf;

use flaky_core::suite::{Order, Suite};
use itertools::Itertools;
pub use ranking::{Message, RankedTest, Ranking, Record, RecordedOutcome};
pub use store::{Build, Store};
pub use versions::{Version, Versions};

use crate::console::count;
use crate::options::Options;
use crate::request::{Execution, Module};
use crate::results::Names;
use crate::session::Session;

/// Beyond these, a ranking says little about where to look first.
const SUSPECTS: usize = 50;

/// Outside the build directory, so that it survives `clean`.
pub fn store_path(module: &Module, options: &Options) -> PathBuf {
    module.root_dir.join(options.history.clone().unwrap_or_else(|| [store::FOLDER, "history.db"].iter().collect()))
}

/// The units of this suite that have flaked, worst first.
pub fn suspect_units(session: &Session, execution: &Execution, suite: &Suite) -> Order {
    let names = LazyCell::new(|| Names::of(execution, suite));
    let units = suspects(session).iter().filter_map(|id| Some(names.find(id)?.unit)).unique().collect_vec();
    if !units.is_empty() {
        session
            .console
            .info(format!("  Following first {} that the history ranks as flaky", count(units.len(), "test")));
    }
    units
}

/// The tests that have flaked, worst first, as the reports named them. A search can do without, so nothing fails.
fn suspects(session: &Session) -> Vec<String> {
    let path = store_path(&session.request.module, &session.options);
    if !path.exists() {
        return Vec::new();
    }
    match Store::open(&path).and_then(|store| store.ranking(&session.request.module.name)) {
        Ok(ranking) => ranking.tests.into_iter().take(SUSPECTS).map(|test| test.id).collect(),
        Err(error) => {
            session.console.warn(format!("Searching without the history. {error:#}"));
            Vec::new()
        }
    }
}
