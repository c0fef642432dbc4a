//! The shape of `report.json`. Fields are added, never renamed or removed, and each addition has a default.

use std::collections::BTreeMap;

use flaky_core::Kind;
pub use flaky_core::cause::{Exposure, Verdict};
pub use flaky_core::judge::Rate;
use flaky_core::run::Failure;
use flaky_core::state::{Form, Inserted, Named, State, StateKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ParallelMode, Race, Sharing};

pub const SCHEMA: u32 = 1;

/// What flaky found in one module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    /// False if the search left something undone. `coverage.undone` says what.
    pub complete: bool,
    pub seed: u64,
    #[serde(default)]
    pub module: String,
    /// A hash of the classes and settings that were searched. A report is current while it matches.
    #[serde(default)]
    pub inputs: String,
    /// A hash of all else that the tests ran on: resources, libraries, the JDK and its settings. It holds for one
    /// machine, so a merged report has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surroundings: Option<String>,
    /// The project's files that tests read by their paths, from the top of the build. `surroundings` covers them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data_files: Vec<String>,
    /// The commit that a shard searched, where git could tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub stats: Stats,
    #[serde(default)]
    pub coverage: Coverage,
    /// The nearest to failing the build first.
    pub causes: Vec<Cause>,
    /// Findings only.
    pub tests: Vec<Finding>,
    /// The runs that findings refer to, by index.
    #[serde(default)]
    pub orders: Vec<RecordedOrder>,
    /// Leaks that break no test today. They are not findings.
    #[serde(default)]
    pub risks: Vec<Risk>,
    /// Tests that failed during the search, but not again when that was checked. They are not findings.
    #[serde(default)]
    pub unconfirmed: Vec<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parallel: Option<ParallelMode>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stats {
    pub tests: u64,
    pub jvm_runs: u64,
    pub test_executions: u64,
    pub seconds: f64,
    /// How many JVMs each purpose took.
    #[serde(default)]
    pub jvms: BTreeMap<String, u64>,
    /// How long those ran. JVMs overlap, so it can add up to more than `seconds`.
    #[serde(default)]
    pub phases: BTreeMap<String, f64>,
    /// The most that the engine had allocated at once.
    #[serde(default)]
    pub engine_peak_bytes: u64,
    /// The longest that a test took, with its fixtures. Later goals derive their time limits from it.
    #[serde(default)]
    pub slowest_test_seconds: f64,
}

/// What was tried, which is what a clean result vouches for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// Some test uses a database that outlives its JVM.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_a_database_server: bool,
    pub kinds: Vec<String>,
    /// The options that narrowed the search.
    pub scope: BTreeMap<String, String>,
    /// One phrase for each thing tried.
    pub tried: Vec<String>,
    /// A hash of each seeded order of the sweep. The same seed and classes give the same ones on any machine.
    pub sweep: Vec<String>,
    /// The tests that fail in the build's own order.
    pub failing_in_build_order: Vec<String>,
    /// The tests that are skipped in it.
    pub skipped_in_build_order: Vec<String>,
    /// Whether `flaky.thorough` was set.
    pub thorough: bool,
    /// Why the search is incomplete.
    pub undone: Vec<Undone>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Undone {
    pub why: Why,
    /// The same in words.
    pub what: String,
    /// The suspects: tests that failed or were stopped, and that have no verdict.
    pub tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    /// `flaky.budget` was spent.
    Budget,
    /// The build was interrupted, or a JVM could not be started.
    Stopped,
    /// A shard is missing or did not finish.
    Shard,
    /// The build runs tests at the same time, in a way that is not searched.
    Parallel,
    /// Tests failed when all ran at once, and no overlap was found that breaks them.
    Collisions,
    /// What a test wrote to a database on a server could not be undone.
    Rows,
    /// So many failures led nowhere that the rest were not followed.
    Leads,
    /// A test never ended within its time limit.
    TimeLimit,
    /// The build has tests, but none was selected.
    Selection,
    /// The tests' JVM would not run with what a kind changes.
    Kind,
}

impl Coverage {
    /// In the build's own order.
    pub fn not_passing(&self) -> impl Iterator<Item = &String> {
        self.failing_in_build_order.iter().chain(&self.skipped_in_build_order)
    }
}

/// One piece of state or, where that is unknown, the culprits that share victims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub id: String,
    /// Names the cause across runs. It does not depend on the seed.
    pub key: String,
    /// Keys that it may have had before it gained victims, or in a search for fewer kinds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_keys: Vec<String>,
    /// The value of `flaky.kinds` that found it.
    #[serde(default)]
    pub kind: String,
    #[serde(default)]
    pub execution: String,
    /// What goes wrong, in one line.
    #[serde(default)]
    pub summary: String,
    /// The tests to blame. For a brittle test, those whose set-up it borrows.
    pub culprits: Vec<String>,
    /// Tests that must also run, and are neither blamed nor patched.
    pub needs: Vec<String>,
    /// How close the build is to failing. Absent for causes that are not about order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exposed_by: Option<Exposure>,
    /// Those that were proved or, if none was, flaky's guesses.
    pub state: Vec<String>,
    /// More about each name in `state`, and then about other changes that a patch may have to undo.
    #[serde(default)]
    pub state_details: Vec<StateDetail>,
    /// Source lines that explain the cause, the most telling first.
    #[serde(default)]
    pub sites: Vec<Site>,
    /// The tables to which the first culprit only adds rows. One comes before those that it refers to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inserted: Vec<Inserted>,
    /// Tests that undo the damage.
    #[serde(default)]
    pub cleaners: Vec<String>,
    /// The shortest order that shows the failure.
    pub failing_order: Vec<String>,
    /// Indexes in `orders` of runs that fail through this cause, at least one for each culprit.
    #[serde(default)]
    pub failing_runs: Vec<usize>,
    /// What the first test drew at random when it failed. Text is in quotes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drawn: Vec<String>,
    /// How late a thread has to be for the first test to fail, where that was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin_ms: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub race: Option<Race>,
    /// For tests that collide when they run at the same time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sharing: Option<Sharing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<Repair>,
}

impl Cause {
    /// The likeliest first.
    pub fn states(&self) -> Vec<State> {
        self.state_details.iter().map(StateDetail::state).collect()
    }

    /// Those of the names in `state`.
    pub fn named_details(&self) -> impl Iterator<Item = &StateDetail> {
        self.state_details.iter().filter(|detail| self.state.contains(&detail.name))
    }

    /// Only a leak has a name that can be proved.
    pub fn is_a_guess(&self, detail: &StateDetail) -> bool {
        !detail.proved && !self.culprits.is_empty()
    }

    pub fn detail(&self, state: &State) -> Option<&StateDetail> {
        self.state_details.iter().find(|detail| detail.state() == *state)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StateDetail {
    pub name: String,
    pub kind: StateKind,
    pub before: Option<String>,
    pub after: String,
    /// What sort of value `before` is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_form: Option<Form>,
    /// What sort of value `after` is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_form: Option<Form>,
    /// How they differ, such as `level: INFO -> ERROR`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub difference: String,
    /// With only the proved state put back, the culprit no longer made a difference to the first test.
    #[serde(default)]
    pub proved: bool,
}

impl StateDetail {
    pub fn state(&self) -> State {
        State::read(&self.name, self.kind)
    }
}

impl From<&Named> for StateDetail {
    fn from(Named { state, before, after }: &Named) -> Self {
        Self {
            name: state.to_string(),
            kind: state.kind(),
            before: before.as_ref().map(|value| value.text.clone()),
            after: after.text.clone(),
            before_form: before.as_ref().map(|value| value.form),
            after_form: Some(after.form),
            difference: after.difference.clone(),
            proved: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    /// What happens there, such as `writes the state`.
    pub role: String,
    pub class: String,
    pub method: String,
    /// From the root of the repository where the source was found, otherwise the file's name alone.
    pub file: String,
    pub line: u32,
    /// The text of that line, where the source was found.
    #[serde(default)]
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Repair {
    pub status: RepairStatus,
    /// From the folder of the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// What the patch does, in one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Why there is no patch, or why a person must judge it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RepairStatus {
    Verified,
    Suggested,
    None,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub id: String,
    pub verdict: Verdict,
    /// Ids of causes.
    pub causes: Vec<String>,
    #[serde(default)]
    pub execution: String,
    #[serde(default)]
    pub failure: Failure,
    /// Index in `orders` of a run in which it failed.
    pub failing_run: usize,
    /// Index in `orders` of a run in which it passed. A `failing` test has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passing_run: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RecordedOrder {
    pub execution: String,
    /// A test that is named twice runs twice.
    pub tests: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub perturbation: Option<Perturbation>,
}

/// What was changed on purpose for a run, in terms that the kind can set up again on any machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Perturbation {
    pub kind: String,
    pub settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Risk {
    pub state: StateDetail,
    /// The tests that leave it changed.
    pub tests: Vec<String>,
}

impl Report {
    /// `parallel` counts only for a build that runs tests at the same time.
    pub fn kinds_not_tried(&self) -> Vec<Kind> {
        let applies = |kind: &Kind| *kind != Kind::Parallel || self.parallel.is_some();
        let is_untried = |kind: &Kind| self.coverage.kinds.iter().all(|tried| tried != kind.name());
        Kind::ALL.into_iter().filter(applies).filter(is_untried).collect()
    }

    pub fn advice_on_parallel_mode(&self) -> Option<String> {
        let mode = self.parallel.as_ref().filter(|mode| mode.seconds_in_parallel.is_some())?;
        mode.advice(self.causes.iter().any(|cause| cause.sharing.is_some()))
    }

    /// The findings that `cause` explains.
    pub fn findings_of<'a>(&'a self, cause: &'a Cause) -> impl Iterator<Item = &'a Finding> {
        self.tests.iter().filter(|finding| finding.causes.contains(&cause.id))
    }
}
