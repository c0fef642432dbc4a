//! The kinds of flakiness. Each has a folder, and a line in [`ALL`].

mod environment;
pub mod idempotence;
pub mod order;
mod perturb;
mod timing;
mod unordered;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use flaky_core::run::{Lab, Sample, Variant};
use flaky_core::suite::{Order, UnitId};

use crate::repair::Cures;
use crate::report::{Perturbation, Report};
use crate::request::Execution;
use crate::session::Session;

/// In the order in which they search.
pub const ALL: &[&dyn Kind] =
    &[&order::OrderKind, &idempotence::Idempotence, &unordered::Unordered, &environment::Environment, &timing::Timing];

pub trait Kind: Sync {
    /// Its value in `flaky.kinds`.
    fn name(&self) -> &'static str;

    /// Adds what it confirms to the report as it goes, so that a [`flaky_core::run::Halt`] loses nothing.
    fn search(&self, hunt: &mut Hunt) -> Result<()>;

    /// Who proposes patches for its causes.
    fn cures(&self) -> Option<&'static dyn Cures> {
        None
    }

    /// Sets up a recorded perturbation again, for a replay or a repair.
    fn variant(&self, _session: &Session, _execution: &Execution, _recorded: &Perturbation) -> Result<Variant> {
        bail!("The report holds a perturbation that the kind '{}' does not make.", self.name())
    }
}

/// The search of one execution, which the kinds take turns at.
pub struct Hunt<'a, 'lab> {
    pub session: &'a Session,
    pub execution: &'a Execution,
    pub lab: &'a mut Lab<'lab>,
    /// The build's own order, unperturbed. With a focus it may hold only the units in focus.
    pub baseline: Arc<Sample>,
    /// When set, only findings that involve these units are wanted.
    pub focus: Option<BTreeSet<UnitId>>,
    pub report: &'a mut Report,
}

impl Hunt<'_, '_> {
    /// For kinds that try each test by itself: a legal order of the units in focus and in this shard.
    pub fn own_units(&self) -> Order {
        let suite = &self.lab.suite;
        let shard = self.session.options.shard.unwrap_or_default();
        let mut units = suite.build_order();
        units.retain(|unit| self.focus.as_ref().is_none_or(|focus| focus.contains(unit)));
        units.retain(|unit| shard.owns(&suite.unit(*unit).class));
        suite.legal(&units)
    }
}

pub fn find(name: &str) -> Option<&'static dyn Kind> {
    ALL.iter().copied().find(|kind| kind.name() == name)
}
