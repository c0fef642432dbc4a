//! What a search meant to do and did not, which is why its report is incomplete.

use itertools::Itertools;

use super::{Report, Undone, Why};

impl Report {
    /// `what` is a clause. `tests` are those that a person should look at.
    pub fn leave_undone(&mut self, why: Why, what: impl Into<String>, tests: Vec<String>) {
        self.complete = false;
        let undone = Undone { why, what: what.into(), tests };
        if !self.coverage.undone.contains(&undone) {
            self.coverage.undone.push(undone);
        }
    }

    /// Whether the same command might get further. An early report gives no reason, and had no other.
    pub fn was_cut_short(&self) -> bool {
        let undone = &self.coverage.undone;
        !self.complete
            && (undone.is_empty() || undone.iter().any(|it| matches!(it.why, Why::Budget | Why::Stopped | Why::Shard)))
    }

    /// One clause for all that is undone.
    pub fn why_incomplete(&self) -> String {
        match self.coverage.undone.as_slice() {
            [] => "it was stopped early".into(),
            undone => undone.iter().map(|undone| &undone.what).unique().join("; "),
        }
    }

    /// What a person can do about it, as sentences.
    pub fn remedies(&self) -> String {
        let reasons = self.coverage.undone.iter().map(|undone| undone.why).unique();
        reasons.map(Why::remedy).pad_using(1, |_| Why::Stopped.remedy()).join(" ")
    }
}

impl Why {
    fn remedy(self) -> &'static str {
        match self {
            Self::Budget => "Raise flaky.budget, or narrow the search with flaky.since or flaky.shard.",
            Self::Stopped => "Run it again.",
            Self::Shard => "Run those shards, then merge again.",
            Self::Parallel => {
                "To search only for what breaks the tests in sequence, name the other kinds in flaky.kinds."
            }
            Self::Collisions => "Give those tests to explain, which tries every overlap, or isolate them.",
            Self::Rows => "Give such tests a database of their own, or leave them out with flaky.exclude.",
            Self::Leads => "Add flaky.thorough to follow every failure.",
            Self::TimeLimit => "Give flaky.timeout a longer time, or leave such tests out with flaky.exclude.",
            Self::Kind => "Name the other kinds in flaky.kinds.",
            Self::Selection => "Check the build's test filters and framework, or set flaky.skip for this module.",
        }
    }
}
