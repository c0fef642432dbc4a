//! The ways to disturb a test, and the bounds that keep a patient one from failing.

use crate::kinds::perturb::Plan;

/// All the pauses of one test together. A timeout of a second is thus never reached through them.
const ALLOWANCE_MILLIS: u32 = 400;
const LONGEST_PAUSE_MILLIS: u32 = 160;
/// A worker is held until a fixed sleep has ended, unless the sleep is longer than this.
const LONGEST_SLEEP_MILLIS: u32 = 1000;
/// How long other threads compete for the processors after each pause.
const LOAD_MILLIS: u32 = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Disturbance {
    /// Holds up the threads to which a test hands work.
    Workers,
    /// Holds up the test's own thread.
    Test,
    /// Holds up either by chance, under load.
    Any,
    /// Only seeds the random numbers.
    None,
}

impl Disturbance {
    pub fn plan(self, seed: &str) -> Plan {
        let late = match self {
            Self::Workers => "workers",
            Self::Test => "test",
            Self::Any => "any",
            Self::None => "none",
        };
        Plan::of([("late", late), ("seed", seed)])
    }
}

pub fn delays(plan: &Plan) -> bool {
    plan.get("late") != "none"
}

/// The plan as the JVM needs it, with the bounds in milliseconds.
pub fn bounded(plan: &Plan) -> Plan {
    let bounds = [
        ("allowance", if delays(plan) { ALLOWANCE_MILLIS } else { 0 }),
        ("pause", LONGEST_PAUSE_MILLIS),
        ("sleep", LONGEST_SLEEP_MILLIS),
        ("load", if plan.get("late") == "any" { LOAD_MILLIS } else { 0 }),
    ];
    bounds.iter().fold(plan.clone(), |plan, (name, millis)| plan.with(name, &millis.to_string()))
}
