//! The recorded orders in which a cause shows, replayed on patched classes.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flaky_core::run::{Company, Disturbance, Failure, Mode, Purpose, Queue, Sample, Setup, Test, Trial};
use flaky_core::state::{Named, left_behind};
use flaky_core::suite::{Order, Suite, UnitId};
use itertools::Itertools;

use crate::console::short;
use crate::repair::Case;
use crate::report::Verdict;
use crate::tuning::repair::MOST_RUNS;

#[derive(Clone)]
pub struct Witness {
    pub order: Order,
    pub(super) disturbance: Disturbance,
    /// What may share its JVM while it is judged.
    pub(super) company: Company,
    /// The tests that must now pass, each with the way it failed.
    pub(super) victims: Vec<(Test, Failure)>,
    pub(super) culprits: HashSet<UnitId>,
    /// Culprits that a patch must leave passing, or it could cure by making them end early.
    pub(super) sound_culprits: Vec<UnitId>,
    /// It holds only what the failure needs, so no other cause can be behind a failure in it.
    pub(super) minimal: bool,
}

impl Witness {
    /// Every recorded failing order of a cause, the shortest first.
    pub fn all(case: &Case) -> Result<Vec<Self>> {
        let own = case.cause.failing_runs.iter().copied();
        let runs = own.chain(case.findings().map(|finding| finding.failing_run)).unique();
        let mut witnesses: Vec<Self> = runs.map(|run| Self::recorded(case, run)).try_collect()?;
        witnesses.retain(|witness| !witness.victims.is_empty());
        witnesses.sort_by_key(|witness| (!witness.minimal, witness.order.len()));
        Ok(witnesses)
    }

    fn recorded(case: &Case, run: usize) -> Result<Self> {
        let (suite, recorded) = (&case.suite, &case.report.orders[run]);
        let order = recorded.units(suite);
        let disturbance = recorded.disturbance()?;
        let culprits: HashSet<_> = case.cause.culprits.iter().filter_map(|id| suite.find(id)).collect();
        let minimal = case.cause.failing_runs.contains(&run);
        // A victim of several causes is recorded with the order of one of them.
        let is_ours = case.findings().all(|finding| finding.verdict != Verdict::Victim)
            || order.iter().any(|unit| culprits.contains(unit));
        let findings = case.findings().filter(|finding| is_ours && (minimal || finding.failing_run == run));
        let victims = findings.filter_map(|finding| Some((Test::find(suite, &finding.id)?, finding.failure.clone())));
        let victims = victims.filter(|(test, _)| order.contains(&test.unit)).collect();
        let unsound = case.report.tests.iter().map(|finding| &finding.id).chain(case.report.coverage.not_passing());
        let unsound: HashSet<_> = unsound.filter_map(|id| suite.find(id)).collect();
        let sound_culprits =
            order.iter().copied().filter(|unit| culprits.contains(unit) && !unsound.contains(unit)).collect();
        let by_chance = case.findings().any(|finding| finding.rate.is_some());
        let company = if by_chance { Company::None } else { Company::Pooled(case.cause.states()) };
        Ok(Self { order, disturbance, company, victims, culprits, sound_culprits, minimal })
    }

    pub fn setup(&self, classes: &Path) -> Setup {
        Setup::from(self.order.clone()).under(&self.disturbance).on(classes)
    }

    /// In a JVM of its own.
    pub fn run(&self, mode: Mode, classes: &Path) -> Trial {
        let trial = Trial::new(Purpose::Patch, mode, self.setup(classes));
        if self.company == Company::None { trial.alone() } else { trial }
    }

    pub fn fails(&self, sample: &Sample) -> bool {
        self.victims.iter().any(|(test, _)| sample.failure(test).is_some())
    }

    pub fn fails_as_recorded(&self, sample: &Sample) -> bool {
        self.victims.iter().any(|(test, failure)| sample.failure(test).is_some_and(|now| now.resembles(failure)))
    }

    /// Whether nothing else fails than did, and that in the same way.
    pub fn is_as_recorded(&self, sample: &Sample) -> bool {
        let is_known = |(test, now): (&Test, &Arc<Failure>)| {
            self.victims.iter().any(|(victim, failure)| victim.overlaps(test) && now.resembles(failure))
        };
        self.fails(sample) && sample.failures().all(is_known) && sample.failures().map(|(test, _)| test).all_unique()
    }

    /// A hold or an answer that is aimed at what one test does, which a patch for another leaves as it is.
    pub fn is_for_one_test(&self) -> bool {
        self.disturbance.factors.iter().any(|factor| factor.test().is_some())
    }

    pub fn can_share_a_jvm(&self) -> bool {
        self.minimal && self.disturbance.is_none()
    }

    /// `None` where the victims are the culprits.
    pub fn without_culprits(&self, suite: &Suite) -> Option<Self> {
        let order = suite.without(&self.order, &self.culprits);
        (!order.is_empty()).then(|| Self { order, ..self.clone() })
    }

    /// All the culprits of the cause in place of the victims. `None` if this order has them all.
    pub fn with_all_culprits(&self, suite: &Suite) -> Option<Self> {
        let missing = self.culprits.iter().filter(|unit| !self.order.contains(unit)).sorted().collect_vec();
        let kept = self.order.iter().filter(|unit| self.culprits.contains(unit) || !self.is_victim(**unit));
        let order = suite.legal(&kept.chain(missing.iter().copied()).copied().unique().collect_vec());
        (!missing.is_empty()).then(|| Self { order, ..self.clone() })
    }

    /// What the culprits have left changed, at the end of each of their classes or where a victim follows in it.
    /// State that is back at its first value in the JVM does not count.
    pub fn left(&self, suite: &Suite, sample: &Sample) -> Vec<Vec<Named>> {
        let units = sample.steps.iter().map(|step| step.test.unit).collect_vec();
        let goes_on = |at: usize| {
            units.get(at + 1).is_some_and(|next| {
                let belongs = self.culprits.contains(next) || self.order.contains(next) && !self.is_victim(*next);
                belongs && suite.class_of(*next) == suite.class_of(units[at])
            })
        };
        let of_culprits = (0..units.len()).filter(|at| self.culprits.contains(&units[*at]));
        let ends = of_culprits.filter_map(|at| (at..units.len()).find(|at| !goes_on(*at))).dedup();
        let changes = || sample.observations.iter().flat_map(|(_, seen)| &seen.changes);
        let is_first = |named: &Named| {
            changes().find(|it| it.state == named.state).is_some_and(|it| it.before.as_ref() == Some(&named.after))
        };
        let culprits = self.culprits.iter().copied().collect_vec();
        ends.map(|end| left_behind(sample, &culprits, end + 1).into_iter().filter(|it| !is_first(it)).collect())
            .collect()
    }

    fn is_victim(&self, unit: UnitId) -> bool {
        self.victims.iter().any(|(test, _)| test.unit == unit)
    }

    /// What in the sample speaks against the patch.
    pub fn objection(&self, suite: &Suite, sample: &Sample) -> Option<String> {
        let victims = self.victims.iter().filter(|(test, _)| !sample.passed(test));
        let victims = victims.map(|(test, _)| format!("{} still fails", short(&test.id(suite))));
        let culprits = self.sound_culprits.iter().map(|unit| Test::from(*unit)).filter(|test| !sample.passed(test));
        culprits.map(|test| format!("it breaks {}", short(&test.id(suite)))).chain(victims).next()
    }
}

/// The place of the first witness that fails in one of the modes, and its sample.
pub async fn first_failure(
    queue: &Queue,
    witnesses: &[Witness],
    modes: &[Mode],
    classes: &Path,
) -> Option<(usize, Arc<Sample>)> {
    let trials = modes.iter().cartesian_product(0..witnesses.len().min(MOST_RUNS / 2)).collect_vec();
    let by_chance = witnesses.iter().any(|witness| witness.company == Company::None);
    for (mode, place) in trials.iter().cycle().take(if by_chance { MOST_RUNS } else { trials.len() }) {
        let sample = queue.run(witnesses[*place].run(**mode, classes)).await;
        if witnesses[*place].fails(&sample) {
            return Some((*place, sample));
        }
    }
    None
}
