//! What the probe sends from the test JVM.

use serde::{Deserialize, Serialize};

use super::{State, Value};

/// What changed since the probe last looked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub boundary: Boundary,
    pub changes: Vec<Change>,
    /// The project's classes that were initialised since the last look.
    pub initialised: Vec<String>,
    /// The tables and sequences that were used since the last look.
    #[serde(default)]
    pub used: Vec<State>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Boundary {
    /// After a test and its tear-down.
    #[default]
    Test,
    /// After a class and its class-level tear-down. Costly state, such as libraries', is only read here.
    Class,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub state: State,
    /// Absent when the state came into being since the last look, so that its first value was missed.
    pub before: Option<Value>,
    pub after: Value,
}
