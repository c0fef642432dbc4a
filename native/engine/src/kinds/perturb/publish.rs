//! Turns convictions into the report's causes and findings.

use std::collections::BTreeSet;

use anyhow::Result;
use flaky_core::run::Mode;
use flaky_core::suite::Suite;
use flaky_java::bytecode::Index;
use itertools::Itertools;

use super::{CHECKING, Conviction, Frame, Haul, Jvms, Launcher, Proof, Stage, order_of};
use crate::kinds::Hunt;
use crate::report::{self, Cause, Finding, Perturbation, RecordedOrder, Site, StateDetail, Verdict};
use crate::state;

/// How a kind explains one conviction.
#[derive(Default)]
pub struct Story {
    pub summary: String,
    /// What is at fault, each as a name and a line. They decide which convictions have one cause.
    pub faults: BTreeSet<(String, u32)>,
    /// Each with its role, the most telling first.
    pub sites: Vec<(String, Frame)>,
    pub state: Vec<StateDetail>,
}

/// The project's classes, and the test that a story is about.
pub struct Scene<'a> {
    pub index: &'a Index,
    pub class: &'a str,
    pub method: &'a str,
}

pub type Teller = fn(&Conviction, &Scene) -> Story;

impl Scene<'_> {
    /// The innermost frame in the project's own code.
    pub fn own<'f>(&self, stack: &'f [Frame]) -> Option<&'f Frame> {
        stack.iter().find(|frame| self.index.project_class(&frame.class).is_some())
    }
}

/// Runs `search`, and reports what it found even if it was halted.
pub fn hunt_with<T>(
    hunt: &mut Hunt,
    (launcher, verdict, teller): (Launcher, Verdict, Teller),
    search: impl FnOnce(&mut dyn Stage, &mut Haul) -> Result<T>,
) -> Result<T> {
    let mut haul = Haul::default();
    let mut outcome = search(&mut Jvms::of_hunt(launcher, hunt), &mut haul);
    let suite = hunt.lab.suite.clone();
    let convicted = |test: &_| haul.convictions.iter().any(|conviction| conviction.test == *test);
    hunt.report.unconfirmed.extend(haul.suspects.iter().filter(|test| !convicted(test)).map(|test| test.id(&suite)));
    if haul.convictions.is_empty() {
        return outcome;
    }

    let code = state::code(hunt.execution)?;
    let told = haul.convictions.into_iter().map(|conviction| {
        let unit = suite.unit(conviction.test.unit);
        (teller(&conviction, &Scene { index: &code.index, class: &unit.class, method: &unit.method }), conviction)
    });
    let mut causes = group(told.collect());
    outcome = outcome.and_then(|found| shorten(&mut Jvms::of_hunt(launcher, hunt), &mut causes).map(|()| found));
    for cause in causes {
        add(hunt, &suite, &code.index, launcher.kind, verdict, &cause);
    }
    outcome
}

/// Each group starts with the conviction that has the shortest proof.
fn group(told: Vec<(Story, Conviction)>) -> Vec<Vec<(Story, Conviction)>> {
    let causes = causes_of(&told.iter().map(|(story, _)| &story.faults).collect_vec());
    let groups = causes.into_iter().zip(told).into_group_map().into_iter().sorted_by_key(|(cause, _)| *cause);
    let shortest = |(_, conviction): &(Story, Conviction)| (conviction.failing.order.len(), conviction.test.clone());
    groups.map(|(_, group)| group.into_iter().sorted_by_key(shortest).collect()).collect()
}

/// A number for each test's cause. Tests that share a fault have one, but a test with several faults does not join
/// those that each break a test by themselves: it goes with the commonest.
fn causes_of<F: Ord>(faults: &[&BTreeSet<F>]) -> Vec<usize> {
    let alone = |fault: &F| faults.iter().filter(|own| own.len() == 1 && own.contains(fault)).count();
    let mut causes: Vec<usize> = Vec::new();
    let mut links: Vec<BTreeSet<&F>> = Vec::new();
    for (test, own) in faults.iter().enumerate() {
        let commonest = own.iter().filter(|fault| alone(fault) > 0).max_by_key(|fault| alone(fault));
        let link = commonest.map_or_else(|| own.iter().collect(), |fault| BTreeSet::from([fault]));
        let joined = causes.iter().zip(&links).filter(|(_, other)| !other.is_disjoint(&link));
        let joined: BTreeSet<usize> = joined.map(|(cause, _)| *cause).collect();
        let cause = joined.first().copied().unwrap_or(test);
        causes.iter_mut().filter(|known| joined.contains(known)).for_each(|known| *known = cause);
        causes.push(cause);
        links.push(link);
    }
    causes
}

/// Runs the first test of each cause by itself, to have the shortest order on record.
fn shorten(stage: &mut dyn Stage, causes: &mut [Vec<(Story, Conviction)>]) -> Result<()> {
    let suite = stage.suite();
    let witnesses = causes.iter_mut().map(|cause| &mut cause[0].1);
    let mut long = witnesses.filter(|it| it.failing.order != order_of(&suite, [&it.test])).collect_vec();
    let trials = long.iter().map(|it| it.failing.plan.trial(Mode::Fast, &order_of(&suite, [&it.test]))).collect();
    for (witness, shown) in long.iter_mut().zip(stage.play(CHECKING, trials)?) {
        if shown.sample.failure(&witness.test).is_some() {
            witness.failing = shown.proof(&suite, &witness.test);
        }
    }
    Ok(())
}

fn add(hunt: &mut Hunt, suite: &Suite, index: &Index, kind: &str, verdict: Verdict, group: &[(Story, Conviction)]) {
    let execution = &hunt.execution.id;
    let report = &mut *hunt.report;
    let mut record = |proof: &Proof| {
        let perturbation = Perturbation { kind: kind.to_owned(), settings: proof.plan.settings.clone() };
        let perturbation = (!perturbation.settings.is_empty()).then_some(perturbation);
        report.add_order(RecordedOrder { execution: execution.clone(), tests: suite.ids(&proof.order), perturbation })
    };
    let runs = group.iter().map(|(_, it)| (record(&it.failing), record(&it.passing))).collect_vec();

    let stories = || group.iter().map(|(story, _)| story);
    let locate = |(role, frame): &(String, Frame)| {
        let site = state::locate(&hunt.session.request, &*index.class(&frame.class)?, frame.line);
        Some(Site { role: role.clone(), method: frame.method.clone(), ..site })
    };
    let (story, witness) = &group[0];
    let cause = report.add_cause(Cause {
        key: report::key(kind, stories().flat_map(|story| &story.faults).map(|(name, _)| name.as_str())),
        kind: kind.to_owned(),
        execution: execution.clone(),
        summary: story.summary.clone(),
        state: story.state.iter().map(|detail| detail.name.clone()).collect(),
        state_details: story.state.clone(),
        sites: stories().flat_map(|story| &story.sites).unique().filter_map(locate).collect(),
        failing_order: suite.ids(&witness.failing.order),
        failing_runs: runs.iter().map(|(failing, _)| *failing).unique().collect(),
        ..Cause::default()
    });
    for ((_, conviction), (failing_run, passing_run)) in group.iter().zip(runs) {
        let id = conviction.test.id(suite);
        // An earlier kind may have seen the test fail without learning why.
        report.tests.retain(|it| !(it.id == id && it.execution == *execution && it.causes.is_empty()));
        report.add_finding(Finding {
            id,
            verdict,
            causes: vec![cause.clone()],
            execution: execution.clone(),
            failure: (*conviction.failure).clone(),
            failing_run,
            passing_run: Some(passing_run),
            rate: conviction.rates.map(|(disturbed, _)| disturbed),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn causes(tests: &[&str]) -> Vec<usize> {
        let faults = tests.iter().map(|faults| faults.chars().collect::<BTreeSet<_>>()).collect_vec();
        causes_of(&faults.iter().collect_vec())
    }

    #[test]
    fn tests_that_share_a_fault_share_a_cause() {
        assert_eq!(causes(&["ab", "cd", "x", "bc", "xy"]), [0, 0, 2, 0, 2]);
    }

    #[test]
    fn a_test_with_two_faults_does_not_make_them_one() {
        assert_eq!(causes(&["a", "b", "ab", "a"]), [0, 1, 0, 0]);
    }
}
