//! A worker that its test does not wait for may do its work during the next test.

use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;

use super::{Suspect, confirm};
use crate::run::{Disturbance, Hold, Mode, Purpose, Role, Sample, Setup, Timeline, Trial};
use crate::search::context::Context;
use crate::suite::UnitId;
use crate::tuning::threads::{OUTLIVING_WORKERS, READERS_BEHIND_A_WORKER};

pub async fn search(cx: &Context<'_>, held: &[Arc<Sample>]) {
    let passed = held.iter().flat_map(|sample| sample.timelines.iter().filter(|(test, _)| sample.passed(test)));
    let passed = passed.sorted_by_key(|(test, _)| *test);
    let leads = passed.filter_map(|(test, timeline)| Some((test.unit, lead(cx, test.unit, timeline)?)));
    let leads = leads.unique_by(|(_, (hold, _))| hold.point.clone()).take(cx.plan.limit(OUTLIVING_WORKERS));
    join_all(leads.map(async |(culprit, (hold, readers))| {
        for reader in readers {
            if let Some((suspect, setup)) = try_ahead_of(cx, culprit, &hold, reader).await {
                let passing = setup.clone().under(&Disturbance::holding(suspect.harmless.clone()));
                return confirm::judge(cx, &[suspect], vec![setup], vec![passing]).await;
            }
        }
    }))
    .await;
}

/// The hold that the test ended under, if its worker changes what other tests read, and some of those tests.
fn lead(cx: &Context, unit: UnitId, held: &Timeline) -> Option<(Hold, Vec<UnitId>)> {
    let outlived = held.held().find(|event| event.point.role == Role::Worker && event.end() >= held.failed_at)?;
    let later = held.events.iter().filter(|event| event.thread == outlived.thread && event.at >= outlived.at);
    let deeds = later.filter(|event| event.point.action.has_effect());
    deeds.map(|event| &event.point.subject).unique().find_map(|subject| {
        let readers = cx
            .code
            .sharers(subject)
            .into_iter()
            .filter(|reader| *reader != unit && cx.record.has_passed(&(*reader).into()));
        let hold = Hold { until_read: subject.clone(), ..outlived.hold(&cx.suite.unit(unit).id) };
        Some((hold, readers.take(READERS_BEHIND_A_WORKER).collect_vec())).filter(|(_, readers)| !readers.is_empty())
    })
}

async fn try_ahead_of(cx: &Context<'_>, culprit: UnitId, hold: &Hold, reader: UnitId) -> Option<(Suspect, Setup)> {
    let order = Some(cx.suite.legal(&[culprit, reader])).filter(|order| order.ends_with(&[culprit, reader]))?;
    let setup = cx.setup(order).under(&Disturbance::holding([hold.clone()]));
    let sample = cx.queue.run(Trial::new(Purpose::Delay, Mode::Fast, setup.clone())).await;
    let (test, _) = sample.failures().find(|(test, _)| test.unit == reader && sample.fault(test).is_some())?;
    let failing = Arc::clone(sample.timelines.get(test).filter(|timeline| timeline.took(hold))?);
    Some((
        Suspect {
            test: test.clone(),
            warm_up: Vec::new(),
            holds: vec![hold.clone()],
            failing,
            harmless: vec![hold.lasting(0)],
        },
        setup,
    ))
}
