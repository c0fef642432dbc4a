//! What a search has confirmed, for every kind.

mod identity;

use std::sync::Arc;

pub use identity::{group, key, telling_state};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::judge::{Proof, Rate};
use crate::run::{Answer, Event, Failure, Frame, Hold, Overlap, Setup, Test, Timeline, Touch, Use};
use crate::state::{Inserted, Named, State};
use crate::suite::{Order, Suite};

/// One fault, and the tests that it makes flaky.
#[derive(Clone, Debug)]
pub struct Cause {
    pub kind: Kind,
    /// The one that its first witness shows comes first.
    pub findings: Vec<Finding>,
    /// At least one, and one for each set of culprits.
    pub witnesses: Vec<Witness>,
    /// Tests that must also run, and are not to blame.
    pub needs: Order,
    /// The likeliest first; empty when unknown.
    pub state: Vec<Named>,
    /// Only where other tests are to blame.
    pub exposure: Option<Exposure>,
    pub naming: Naming,
}

/// What putting state back between a culprit and its victim has shown.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    /// How many of the cause's states, from the first on, have to be put back. The others are guesses.
    pub proved: usize,
    /// Those that the probe had guessed, by which users may have accepted the cause.
    pub guessed: Vec<State>,
    /// The project's frames at the last write, innermost first.
    pub stack: Vec<Frame>,
    /// A table comes before those that its foreign keys refer to.
    pub inserted: Vec<Inserted>,
}

/// A shortest setup that shows a cause.
#[derive(Clone, Debug)]
pub struct Witness {
    /// Empty where a disturbance alone is to blame.
    pub culprits: Vec<Test>,
    pub failing: Arc<Setup>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub test: Test,
    pub verdict: Verdict,
    pub failure: Arc<Failure>,
    pub failing: Arc<Setup>,
    pub passing: Option<Arc<Setup>>,
    /// Where chance plays a part.
    pub rate: Option<Rate>,
    /// The lines at which a disturbance does its harm, where they were found.
    pub touches: Vec<Touch>,
    /// What it leaves changed for its own next run.
    pub left: Vec<Named>,
    pub race: Option<Race>,
    pub collision: Option<Collision>,
}

/// How a test that runs beside it breaks a test.
#[derive(Clone, Debug)]
pub struct Collision {
    pub overlap: Overlap,
    pub culprit: Test,
    /// By all tests, of what the two share.
    pub uses: Arc<[Use]>,
    /// What the two did with it, in a run that fails and in one that passes.
    pub timelines: [Option<Arc<Timeline>>; 2],
}

/// How a late thread breaks a test.
#[derive(Clone, Debug)]
pub struct Race {
    /// The last one, where it takes several.
    pub hold: Hold,
    pub failing: Arc<Timeline>,
    pub passing: Option<Arc<Timeline>>,
    /// The shortest hold that was seen to break it.
    pub margin_millis: Option<u32>,
}

impl Race {
    /// The earlier test whose worker it is.
    pub fn outlived(&self, suite: &Suite) -> Option<Test> {
        Test::find(suite, &self.hold.test).filter(|_| !self.hold.until_read.is_empty())
    }

    /// In the failing run.
    pub fn held(&self) -> Option<&Event> {
        self.failing.held().rfind(|event| event.point == self.hold.point)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Victim,
    Brittle,
    NonIdempotent,
    ImplementationDependent,
    EnvironmentDependent,
    Nondeterministic,
    Failing,
}

/// How close the build is to failing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Exposure {
    CurrentOrder,
    ClassOrder,
    MethodOrder,
}

impl Cause {
    pub fn culprits(&self) -> Vec<&Test> {
        self.witnesses.iter().flat_map(|witness| &witness.culprits).unique().collect()
    }

    pub fn first(&self) -> &Finding {
        &self.findings[0]
    }
}

impl Finding {
    pub fn proven(test: Test, verdict: Verdict, proof: Proof) -> Self {
        let Proof { failure, failing, passing } = proof;
        let (rate, touches, left, race, collision) = Default::default();
        Self { test, verdict, failure, failing, passing, rate, touches, left, race, collision }
    }

    /// What the test was told when it failed.
    pub fn answer(&self, suite: &Suite) -> Option<&Answer> {
        let own = self.failing.disturbance.inputs().find(|input| input.test == suite.unit(self.test.unit).id);
        own.map(|input| &input.answer)
    }

    /// For a test that fails with nothing to blame. If it never passed, it is not flaky.
    pub fn unblamed(test: Test, failure: Arc<Failure>, setup: Arc<Setup>, rate: Rate) -> Self {
        let ever_passed = rate.failures < rate.runs;
        let verdict = if ever_passed { Verdict::Nondeterministic } else { Verdict::Failing };
        let proof = Proof { failure, passing: ever_passed.then(|| Arc::clone(&setup)), failing: setup };
        Self { rate: Some(rate), ..Self::proven(test, verdict, proof) }
    }
}
