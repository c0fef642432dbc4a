//! Two tests are made to run at the same time, and to take turns at what they share.

use serde::{Deserialize, Serialize};

use super::{Shared, Test};

/// The way in which tests come to run at the same time.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Parallelism {
    Threads,
    Forks,
    /// The build runs its tests in sequence, and the user asks what threads would do.
    AssumedThreads,
}

/// Where a test stands still for the other. A step is a line of the test that uses what they share, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// Before the set-up of its class.
    Class,
    Start,
    After(u32),
    /// After so many uses in that step.
    Within(u32, u32),
}

/// The victim runs to its stop, the culprit to its own, and then the victim to its end. Only the victim has an outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Overlap {
    /// The id of the victim's unit.
    pub test: String,
    /// Which of that unit's runs in the trial, from 1. Without it, all.
    pub run: Option<u32>,
    /// The id of a unit, which may be the same.
    pub culprit: String,
    /// Of the victim and the culprit, as are the stops. Empty for a unit that has none.
    pub invocations: [String; 2],
    pub stops: [Stop; 2],
    pub shared: Shared,
    pub parallelism: Parallelism,
    /// The control: the culprit ends before the victim begins, which is then as slow at its stop as it would have been.
    pub is_apart: bool,
}

/// What one test did with something that others use too.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub test: Test,
    pub shared: Shared,
    /// For each step, whether each of its first uses is a write. Step 0 is all that came before the test began.
    pub steps: Vec<Vec<bool>>,
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Class => f.write_str("class"),
            Self::Start => f.write_str("start"),
            Self::After(step) => write!(f, "after-{step}"),
            Self::Within(step, uses) => write!(f, "within-{step}-{uses}"),
        }
    }
}

impl Overlap {
    pub fn apart(&self) -> Self {
        Self { is_apart: true, ..self.clone() }
    }
}

impl Use {
    /// Steps are separated by commas, and each use is `r` or `w`.
    pub fn parse(test: Test, shared: &str, steps: &str) -> Self {
        let steps = steps.split(',').map(|step| step.chars().map(|letter| letter == 'w').collect()).collect();
        Self { test, shared: shared.to_owned().into(), steps }
    }

    pub fn writes(&self) -> bool {
        self.steps.iter().flatten().any(|writes| *writes)
    }

    /// Its class may depend on it from the set-up to the tear-down.
    pub fn is_in_set_up(&self) -> bool {
        !self.steps[0].is_empty()
    }

    pub fn writes_in_set_up(&self) -> bool {
        self.steps[0].contains(&true)
    }
}
