//! How a report grows during a search, and is put in order at the end.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use super::{Cause, Exposure, Finding, RecordedOrder, Report, Verdict};

/// What it takes for a cause to fail the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    FailsToday,
    ByChance,
    AtAnotherTime,
    AfterARenameOrElsewhere,
    OnASecondRunOrAnotherJdk,
    InParallelMode,
}

impl Report {
    /// Returns its index in the shared table.
    pub fn add_order(&mut self, order: RecordedOrder) -> usize {
        self.orders.iter().position(|known| *known == order).unwrap_or_else(|| {
            self.orders.push(order);
            self.orders.len() - 1
        })
    }

    /// Gives the cause an id, which holds until [`Report::rank`].
    pub fn add_cause(&mut self, cause: Cause) -> String {
        let taken = |id: &String| self.causes.iter().any(|cause| cause.id == *id);
        let id = (self.causes.len() + 1..).map(|number| format!("c{number}")).find(|id| !taken(id)).unwrap_or_default();
        self.causes.push(Cause { id: id.clone(), ..cause });
        id
    }

    /// A test is listed once for each verdict; another finding of it only adds causes.
    pub fn add_finding(&mut self, finding: Finding) {
        let same = |known: &&mut Finding| {
            known.id == finding.id && known.verdict == finding.verdict && known.execution == finding.execution
        };
        match self.tests.iter_mut().find(same) {
            Some(known) => known.causes = known.causes.drain(..).chain(finding.causes).unique().collect(),
            None => self.tests.push(finding),
        }
    }

    pub fn nearness(&self, cause: &Cause) -> Nearness {
        let of = |finding: &Finding| match finding.verdict {
            Verdict::Victim | Verdict::Brittle if cause.exposed_by == Some(Exposure::CurrentOrder) => {
                Nearness::FailsToday
            }
            Verdict::ImplementationDependent | Verdict::EnvironmentDependent
                if self.coverage.failing_in_build_order.contains(&finding.id) =>
            {
                Nearness::FailsToday
            }
            Verdict::Failing => Nearness::FailsToday,
            _ if cause.sharing.as_ref().is_some_and(|it| it.needs_parallel_mode) => Nearness::InParallelMode,
            Verdict::Nondeterministic => Nearness::ByChance,
            Verdict::EnvironmentDependent
                if self.orders.get(finding.failing_run).is_some_and(|it| it.shifts_the_clock()) =>
            {
                Nearness::AtAnotherTime
            }
            Verdict::Victim | Verdict::Brittle | Verdict::EnvironmentDependent => Nearness::AfterARenameOrElsewhere,
            Verdict::NonIdempotent | Verdict::ImplementationDependent => Nearness::OnASecondRunOrAnotherJdk,
        };
        self.findings_of(cause).map(of).min().unwrap_or(Nearness::OnASecondRunOrAnotherJdk)
    }

    /// Puts first the cause that is nearest to failing the build, and numbers the causes in that order.
    pub fn rank(&mut self) {
        let victims = self.tests.iter().flat_map(|finding| finding.causes.clone()).counts();
        let nearness: HashMap<String, Nearness> =
            self.causes.iter().map(|it| (it.id.clone(), self.nearness(it))).collect();
        self.causes.sort_by_cached_key(|cause| {
            (
                nearness[&cause.id],
                Reverse(victims.get(&cause.id).copied().unwrap_or_default()),
                cause.exposed_by,
                cause.key.clone(),
            )
        });
        let numbers: HashMap<String, usize> = self.causes.iter().map(|cause| cause.id.clone()).zip(1..).collect();
        self.causes.iter_mut().for_each(|cause| cause.id = format!("c{}", numbers[&cause.id]));
        for finding in &mut self.tests {
            let own = finding.causes.iter().filter_map(|id| numbers.get(id)).sorted();
            finding.causes = own.map(|number| format!("c{number}")).collect();
        }
        self.tests.sort_by(|a, b| (&a.id, a.verdict).cmp(&(&b.id, b.verdict)));
        let has_no_verdict = |id: &String| self.tests.binary_search_by(|finding| finding.id.cmp(id)).is_err();
        self.coverage.undone.iter_mut().for_each(|undone| undone.tests.retain(has_no_verdict));
        let is_suspect = |id: &String| self.coverage.undone.iter().any(|undone| undone.tests.contains(id));
        self.unconfirmed.retain(|id| has_no_verdict(id) && !is_suspect(id));
    }
}
