//! Has the judge confirm that a disturbance breaks some tests, and finds the lines at which it does.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use crate::Kind;
use crate::cause::{Finding, Verdict};
use crate::judge::{Claim, Demand};
use crate::plan::sweep::reversed;
use crate::run::{Company, Disturbance, Mode, Purpose, Setup, Test, Touch, Trial};
use crate::search::context::Context;
use crate::search::own_faults;
use crate::shrink::sites::{self, Broken};
use crate::tuning::disturbed::MOST_LAYERS;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contrast {
    pub failing: Disturbance,
    pub passing: Disturbance,
    /// What shows the lines at fault: the zone, also where its hour is to blame.
    pub traced: Disturbance,
}

impl Contrast {
    pub fn with_control(failing: Disturbance) -> Self {
        Self { traced: failing.clone(), passing: failing.control(), failing }
    }
}

/// A test that failed with no other suspect of its class in the JVM.
struct Isolated {
    test: Test,
    setup: Arc<Setup>,
    touches: Vec<Touch>,
}

pub async fn confirm(cx: &Context<'_>, contrast: Contrast, tests: Vec<Test>) {
    let Some(kind) = contrast.failing.kind().filter(|_| !tests.is_empty()) else { return };
    let isolated = match kind {
        // To trace a default, the JDK is made to lie about it. A test is accused only under the real setting.
        Kind::Environment => isolate(cx, &tests, &contrast.failing).await,
        _ => isolate_with_touches(cx, &tests, &contrast.failing.traced(false)).await,
    };
    let mut proofs = cx.judge_warily(claim(cx, &contrast, &isolated), |_| false).await;
    let verdict = match kind {
        Kind::Environment => Verdict::EnvironmentDependent,
        _ => Verdict::ImplementationDependent,
    };
    let finding = |it: Isolated| {
        let proven = Finding::proven(it.test.clone(), verdict, proofs.remove(&it.test)?);
        Some(Finding { failing: it.setup, touches: it.touches, ..proven })
    };
    let found = isolated.into_iter().filter_map(finding).collect_vec();
    let locate = async |found: &mut [Finding]| {
        let lines = lines_at_fault(cx, kind, &contrast, found).await;
        found.iter_mut().zip(lines).for_each(|(finding, touches)| finding.touches = touches);
    };
    own_faults::hand_in(cx, found, locate, async |_| ()).await;
}

fn claim(cx: &Context, contrast: &Contrast, isolated: &[Isolated]) -> Claim {
    let order = cx.suite.in_build_order(isolated.iter().map(|it| it.test.unit));
    // A test that only trips over what another's failure left behind passes when it runs ahead of that one.
    let orders = [order.clone(), reversed(cx.suite, &order)];
    let under = |it: &Disturbance| orders.iter().dedup().map(|order| cx.setup(order.clone()).under(it)).collect();
    let state = contrast.traced.factors.iter().filter_map(|factor| Some(factor.default_set()?.0)).collect();
    Claim {
        tests: isolated.iter().map(|it| it.test.clone()).collect(),
        failing: under(&contrast.failing),
        passing: under(&contrast.passing),
        demand: Demand::Full,
        company: Company::Pooled(state),
    }
}

/// Drops the tests that only failed on what another's failure left behind. Few JVMs do, as classes share them.
async fn isolate(cx: &Context<'_>, tests: &[Test], disturbance: &Disturbance) -> Vec<Isolated> {
    let mut layers: BTreeMap<usize, Vec<&Test>> = BTreeMap::new();
    for of_class in tests.iter().sorted().into_group_map_by(|test| cx.suite.class_of(test.unit)).into_values() {
        for (index, of_unit) in of_class.chunk_by(|a, b| a.unit == b.unit).enumerate() {
            layers.entry(index % MOST_LAYERS).or_default().extend(of_unit);
        }
    }
    let of_layer = async |layer: Vec<&Test>| {
        let setup = cx.setup(cx.suite.in_build_order(layer.iter().map(|test| test.unit)));
        let sample = cx.queue.run(Trial::new(Purpose::Shrink, Mode::Fast, setup.clone().under(disturbance))).await;
        let setup = Arc::new(setup.under(&Disturbance::of(disturbance.factors.clone())));
        let isolated = |test: &Test| Isolated {
            test: test.clone(),
            setup: Arc::clone(&setup),
            touches: sample.touches_of(test).to_vec(),
        };
        layer.into_iter().filter(|test| sample.failure(test).is_some()).map(isolated).collect_vec()
    };
    let isolated = join_all(layers.into_values().map(of_layer)).await;
    isolated.into_iter().flatten().sorted_by_key(|it| it.test.clone()).collect()
}

/// A test that touched nothing has read what another class built and cached, or tripped over what it left behind.
/// In a JVM of its own it builds the thing itself, or passes.
async fn isolate_with_touches(cx: &Context<'_>, tests: &[Test], disturbance: &Disturbance) -> Vec<Isolated> {
    let (mut isolated, untouched): (Vec<_>, Vec<_>) =
        isolate(cx, tests, disturbance).await.into_iter().partition(|it| !it.touches.is_empty());
    let in_company = untouched.iter().filter(|it| it.setup.order.len() > 1);
    let alone = join_all(in_company.map(|it| isolate(cx, std::slice::from_ref(&it.test), disturbance))).await;
    isolated.extend(alone.into_iter().flatten().filter(|it| !it.touches.is_empty()));
    isolated
}

async fn lines_at_fault(cx: &Context<'_>, kind: Kind, contrast: &Contrast, found: &[Finding]) -> Vec<Vec<Touch>> {
    match kind {
        Kind::Environment => {
            let tests = found.iter().map(|finding| finding.test.clone()).collect_vec();
            let readers = isolate(cx, &tests, &contrast.traced.traced(false)).await;
            // Misleading one of two lines that agree with each other breaks a test too, but in another way.
            let broken = found.iter().map(|finding| Broken {
                test: &finding.test,
                failure: Some(&finding.failure),
                touches: readers.iter().find(|it| it.test == finding.test).map_or(&[], |it| &it.touches),
            });
            sites::at_fault(cx.queue, &contrast.traced, &broken.collect_vec()).await
        }
        _ => {
            let broken = found.iter().map(|it| Broken { test: &it.test, failure: None, touches: &it.touches });
            let disturbance = Disturbance { elsewhere: contrast.passing.hash_order(), ..contrast.traced.clone() };
            sites::at_fault(cx.queue, &disturbance, &broken.collect_vec()).await
        }
    }
}
