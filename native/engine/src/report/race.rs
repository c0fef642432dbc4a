//! How a late thread breaks a test, as `report.json` has it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Race {
    pub shape: Shape,
    /// Two threads race in the main code, so the test has found a bug.
    pub is_in_main_code: bool,
    /// What each side does, and when that fails.
    pub account: Vec<Step>,
    /// What the threads did in a run of the first test that passed. Empty if the run that was traced did not.
    pub passing: Vec<Moment>,
    pub failing: Vec<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// The test sleeps for a fixed time.
    FixedSleep,
    /// It waits, with a limit of less than a second.
    ShortLimit,
    /// It waits for something that comes before the work is done.
    WrongWait,
    NoWait,
    /// It expects one task to run before another.
    TaskOrder,
    /// It expects to be ahead of a worker.
    AheadOfAWorker,
    /// It fails if time passes between two looks at the clock.
    ElapsedTime,
    /// Another thread comes between a check and an act, or a read and a write.
    Interleaving,
    /// All threads wait for each other, after a missed signal or in a deadlock.
    NeverEnds,
    /// The culprit's worker outlives it, and breaks the next test.
    OutlivesItsTest,
    /// Another test runs at the same time.
    Overlap,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// `worker`, `test`, `culprit`, `victim` or `fails`.
    pub label: String,
    pub text: String,
    /// Such as `Outbox.java:34`; empty if it has none.
    pub place: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Moment {
    /// `test` or a worker's name; for an overlap, the name of a test.
    pub thread: String,
    pub text: String,
    pub place: String,
    /// From the first moment of its run.
    pub at_ms: f64,
    /// How long the thread slept, waited or was held there.
    pub lasts_ms: f64,
    pub was_held: bool,
    /// It changed places with another between the two runs, or the test ended before it.
    pub moved: bool,
}
