//! Tests that pass or fail by what ran before them.

use anyhow::Result;
use flaky_core::Kind;
use flaky_core::cause::{Cause, Verdict};
use flaky_core::run::Test;
use flaky_core::search::{Effort, Proposal};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Suite;
use itertools::Itertools;

use super::{Build, Rules, Wording, proved_state};
use crate::console::{count, short};
use crate::options::Options;
use crate::repair::{Cures, StateCures};

pub struct Order;

impl Rules for Order {
    fn propose(&self, _: &Build, _: &Options) -> Result<Proposal> {
        Ok(Kind::Order.into())
    }

    fn tried(&self, _: &Proposal, effort: &Effort) -> Vec<String> {
        let aimed = format!("{} more aimed at shared state", effort.aimed_orders);
        let pairs = count(effort.orders_for_pairs, "order") + " for every pair of classes, and of methods in a class";
        let blind = count(effort.blind_orders, "order") + " of the tests";
        let all = [(effort.blind_orders, blind), (effort.aimed_orders, aimed), (effort.orders_for_pairs, pairs)];
        all.into_iter().filter(|(orders, _)| *orders > 0).map(|(_, phrase)| phrase).collect()
    }

    fn word(&self, cause: &Cause, suite: &Suite, _: &dyn ProjectCode) -> Wording {
        let name = |test: &Test| match suite.indivisible_group(test.unit).filter(|_| test.invocation.is_none()) {
            Some(group) => {
                let class = suite.group(group).class.as_ref().unwrap_or(&suite.unit(test.unit).class);
                format!("{}, which only runs whole,", short(class))
            }
            None => short(&test.id(suite)).to_owned(),
        };
        let first = &cause.witnesses[0].culprits;
        let blamed = first.iter().map(name).unique().collect_vec();
        let (culprits, leaves) =
            (blamed.iter().take(3).join(" and "), if blamed.len() == 1 { "leaves" } else { "leave" });
        let test = short(&suite.unit(cause.first().test.unit).id);
        let summary = match (cause.first().verdict, proved_state(cause)) {
            (Verdict::Brittle, Some(state)) => format!("{test} relies on {culprits} to set {state}"),
            (Verdict::Brittle, None) => format!("{test} relies on {culprits} having run"),
            (_, state) if first[0].invocation.is_some() => {
                format!(
                    "{} leaves {} changed for its later invocations",
                    blamed[0],
                    state.as_deref().unwrap_or("state")
                )
            }
            (_, Some(state)) => format!("{culprits} {leaves} {state} changed"),
            (_, None) => format!("{culprits} {leaves} state changed for {test}"),
        };
        Wording { summary, ..Wording::default() }
    }

    fn cures(&self) -> &'static dyn Cures {
        &StateCures
    }
}
