//! Whether a patch cures what it is meant to.

use flaky_core::judge::{Claim, Demand, judge};
use flaky_core::run::{Answer, Company, Disturbance, Failure, Mode, Outcome, Purpose, Sample, Setup, Test, Trial};
use futures::future::{join, join_all};
use futures::stream::FuturesOrdered;
use futures::{FutureExt, StreamExt};
use itertools::Itertools;

use super::{Runs, Witness};
use crate::console::short;

/// The place of a witness, and what it shows to be wrong with a patch.
pub type Objection = (usize, String);

/// What one patch has to cure.
#[derive(Default)]
pub struct Replayed<'a> {
    pub witnesses: &'a [Witness],
    /// Without the patch, one of this many witnesses has been seen to fail.
    pub decisive: usize,
    /// That was in a faithful run on the very files that it is now compared with.
    pub is_needed: bool,
    /// No witness can leave anything that helps the next, so those that are not decisive may run back to back.
    pub may_chain: bool,
    /// The tests that must also pass under each of the disturbances.
    pub tests: Vec<Test>,
    pub disturbances: Vec<Disturbance>,
    /// And with each of these.
    pub answers: Vec<Answer>,
}

impl Replayed<'_> {
    pub(super) async fn in_short_orders(&self, runs: &Runs<'_>) -> Option<Objection> {
        let further = (self.decisive..self.witnesses.len()).filter(|place| self.witnesses[*place].minimal);
        let mut chains: Vec<Vec<usize>> = Vec::new();
        for place in further {
            let witness = &self.witnesses[place];
            let fits = |chain: &&mut Vec<usize>| self.witnesses[chain[0]].disturbance == witness.disturbance;
            match chains.iter_mut().find(fits).filter(|_| self.may_chain && witness.company != Company::None) {
                Some(chain) => chain.push(place),
                None => chains.push(vec![place]),
            }
        }
        let decisive = self.in_decisive_orders(runs).boxed_local();
        let chains = chains.iter().map(|chain| self.back_to_back(runs, chain).boxed_local());
        let disturbed = self.disturbances.iter().map(|it| self.under(runs, it).boxed_local());
        first([self.with_other_answers(runs).boxed_local(), decisive].into_iter().chain(chains).chain(disturbed)).await
    }

    pub(super) async fn in_long_orders(&self, runs: &Runs<'_>) -> Option<Objection> {
        let long = (self.decisive..self.witnesses.len()).filter(|place| !self.witnesses[*place].minimal);
        first(long.map(|place| self.alone(runs, place))).await
    }

    async fn in_decisive_orders(&self, runs: &Runs<'_>) -> Option<Objection> {
        let heard = join_all((0..self.decisive).map(|place| self.hear(runs, place))).await;
        let (needed, objections): (Vec<_>, Vec<_>) = heard.into_iter().unzip();
        let needless = || (0, "its tests did not both fail without it and pass with it".into());
        objections.into_iter().flatten().next().or_else(|| (!needed.contains(&true)).then(needless))
    }

    /// Whether a witness fails without the patch, and what it shows with it.
    async fn hear(&self, runs: &Runs<'_>, place: usize) -> (bool, Option<Objection>) {
        let witness = &self.witnesses[place];
        if self.is_needed || witness.company == Company::None {
            return (true, self.alone(runs, place).await);
        }
        // Its tests are known to follow their setup, so one run each way is enough.
        let mut claim = Claim {
            tests: witness.victims.iter().map(|(test, _)| test.clone()).collect(),
            failing: vec![witness.setup(runs.unpatched)],
            passing: Vec::new(),
            demand: Demand::Once,
            company: witness.company.clone(),
        };
        // The judge looks at victims only, so a witness with more to watch passes in a run of its own.
        if !witness.minimal || !witness.sound_culprits.is_empty() {
            let (proofs, objection) = join(judge(runs.queue, &claim), self.alone(runs, place)).await;
            return (!proofs.is_empty(), objection);
        }
        claim.passing.push(witness.setup(runs.classes));
        let proven = judge(runs.queue, &claim).await.len();
        (proven > 0, if proven == claim.tests.len() { None } else { self.alone(runs, place).await })
    }

    /// Such an order is not legal, so whatever fails in it is tried alone.
    async fn back_to_back(&self, runs: &Runs<'_>, chain: &[usize]) -> Option<Objection> {
        let witnesses = chain.iter().map(|place| &self.witnesses[*place]).collect_vec();
        if let [witness, _, ..] = witnesses[..] {
            let order = witnesses.iter().flat_map(|it| it.order.iter().copied()).collect_vec();
            let length = order.len();
            let sample = runs.queue.run(Witness { order, ..witness.clone() }.run(Mode::Faithful, runs.classes)).await;
            let all_passed = sample.steps.len() >= length && sample.steps.iter().all(|step| step.outcome.passed());
            if all_passed && witnesses.iter().all(|it| it.objection(&runs.queue.suite, &sample).is_none()) {
                return None;
            }
        }
        first(chain.iter().map(|place| self.alone(runs, *place))).await
    }

    async fn alone(&self, runs: &Runs<'_>, place: usize) -> Option<Objection> {
        let witness = &self.witnesses[place];
        let sample = runs.shared(witness.run(Mode::Faithful, runs.classes)).await;
        let why = match witness.minimal {
            true => witness.objection(&runs.queue.suite, &sample),
            false => objection_in_a_long_order(runs, witness, &sample).await,
        };
        why.map(|why| (place, why))
    }

    async fn with_other_answers(&self, runs: &Runs<'_>) -> Option<Objection> {
        let (suite, units) = (&runs.queue.suite, self.tests.iter().map(|test| test.unit).unique());
        let series =
            Some(Setup::series(suite, units.cartesian_product(&self.answers))).filter(|it| !it.order.is_empty())?;
        let sample = runs.queue.run(Trial::new(Purpose::Patch, Mode::Fast, series.on(runs.classes))).await;
        let failing = self.tests.iter().find(|test| !sample.passed(test))?;
        Some((
            0,
            format!("{} still fails with another {}", short(&failing.id(suite)), self.answers[0].source()?.noun()),
        ))
    }

    /// The tests of all patches that ask for one disturbance share a JVM, unless they fail by chance.
    async fn under(&self, runs: &Runs<'_>, disturbance: &Disturbance) -> Option<Objection> {
        let suite = &runs.queue.suite;
        let order = suite.in_build_order(self.tests.iter().map(|test| test.unit));
        let trial = Trial::new(Purpose::Patch, Mode::Fast, Setup::from(order).under(disturbance).on(runs.classes));
        let by_chance = self.witnesses.iter().any(|witness| witness.company == Company::None);
        let mut sample =
            runs.queue.run(trial.clone().with(if by_chance { Company::Beside } else { Company::Mixed })).await;
        let failing = |sample: &Sample| self.tests.iter().find(|test| !sample.passed(test));
        if failing(&sample).is_some() && sample.trial.setup != trial.setup {
            sample = runs.queue.run(trial).await;
        }
        let settings = disturbance.settings().iter().map(|(name, value)| format!("{name} {value}")).join(", ");
        failing(&sample).map(|test| (0, format!("{} still fails with {settings}", short(&test.id(suite)))))
    }
}

/// Starts all the checks, and stops those after the first that objects.
async fn first(checks: impl Iterator<Item = impl Future<Output = Option<Objection>>>) -> Option<Objection> {
    checks.collect::<FuturesOrdered<_>>().filter_map(std::future::ready).next().await
}

/// There a test may also fail by chance, or through a cause that this one hid.
async fn objection_in_a_long_order(runs: &Runs<'_>, witness: &Witness, first: &Sample) -> Option<String> {
    let as_before = |sample: &Sample, (test, failure): &(Test, Failure)| match sample.outcome(test) {
        Some(Outcome::Passed) => false,
        Some(Outcome::Failed(now)) => now.resembles(failure),
        _ => true,
    };
    let mut left = Witness { sound_culprits: Vec::new(), ..witness.clone() };
    left.victims.retain(|victim| as_before(first, victim));
    if left.victims.is_empty() {
        return None;
    }
    left.order = runs.queue.suite.without(&witness.order, &witness.culprits);
    let samples = join_all([witness, &left].map(|it| runs.queue.run(it.run(Mode::Faithful, runs.classes)))).await;
    let blameless = |test: &Test| left.order.len() < witness.order.len() && samples[1].failure(test).is_some();
    left.victims.retain(|victim| as_before(&samples[0], victim) && !blameless(&victim.0));
    left.objection(&runs.queue.suite, &samples[0])
}
