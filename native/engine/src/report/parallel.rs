//! What `report.json` says of tests that run at the same time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who uses the state on which tests collide, whether or not they were seen to collide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sharing {
    /// The same as in the cause's `state`.
    pub name: String,
    pub writers: Vec<String>,
    pub readers: Vec<String>,
    /// Those of either that use it before they begin, as the set-up of their class does.
    pub in_set_up: Vec<String>,
    /// The build runs its tests in sequence, so they collide only once it no longer does.
    pub needs_parallel_mode: bool,
    /// They collide from two JVMs, which no lock in the tests prevents.
    pub is_across_forks: bool,
}

/// Present if the build runs tests at the same time, or the user has asked whether it could.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ParallelMode {
    /// The build's settings that make it do so. Empty if it does not.
    pub settings: Vec<String>,
    /// Where it does not: what to add to the build, line by line.
    pub to_switch_on: Vec<String>,
    /// The times of the tests, without the build tool.
    pub seconds_in_sequence: Option<f64>,
    pub seconds_in_parallel: Option<f64>,
    /// How many tests failed in that run.
    pub failures: usize,
    /// The median of the runs that verified the patches.
    pub seconds_with_patches: Option<f64>,
}

impl ParallelMode {
    /// For a user who asks whether parallel mode can be switched on.
    pub fn advice(&self, has_collisions: bool) -> Option<String> {
        let before = self.seconds_in_sequence.filter(|_| !self.to_switch_on.is_empty())?;
        let times = match (self.seconds_with_patches, self.seconds_in_parallel) {
            (Some(after), _) => format!(", and {after:.1} s in parallel with the patches"),
            (None, Some(after)) => format!(", and {after:.1} s in parallel, where {} failed", self.failures),
            (None, None) => String::new(),
        };
        let when = match (has_collisions, self.seconds_with_patches) {
            (true, None) => "Once the collisions are repaired, to",
            (true, Some(_)) => "Once the patches are applied, to",
            (false, _) if self.failures > 0 => "Once those tests are mended, to",
            (false, _) => "To",
        };
        let lines = self.to_switch_on.join("\n    ");
        Some(format!("The tests take {before:.1} s in sequence{times}.\n{when} switch parallel mode on, add {lines}"))
    }
}
