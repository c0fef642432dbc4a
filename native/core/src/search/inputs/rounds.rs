//! Shares the time out between the answers that are wanted, and runs them.

use std::collections::{BTreeMap, HashMap, HashSet};

use futures::future::join_all;
use itertools::Itertools;

use super::history::History;
use crate::run::{Answer, Answers, Mode, Purpose, Sample, Setup, Source, Trial};
use crate::search::context::Context;
use crate::suite::UnitId;
use crate::tuning::inputs::*;

/// The place of a history, and the answers that it is to get.
type Request = (usize, Vec<Answer>);

/// `wanted` has the answers for each history.
pub async fn play(cx: &Context<'_>, histories: &mut [History], wanted: Vec<Vec<Answer>>, culprits: &HashSet<UnitId>) {
    let untried = |(place, answers): Request| {
        let is_open = |answer: &Answer| !histories[place].is_closed && !histories[place].tried.contains_key(answer);
        (place, answers.into_iter().unique().filter(is_open).collect_vec())
    };
    let open = wanted.into_iter().enumerate().map(untried).filter(|(_, answers)| !answers.is_empty());
    let (seeds, others): (Vec<_>, Vec<_>) = open.partition(|(_, answers)| answers.len() > MOST_IN_ONE_PIECE);
    let asked = seeds.iter().chain(&others).map(|(place, _)| *place).collect_vec();
    let requests = [in_full(cx, histories, others), in_part(cx, histories, seeds)].concat();
    let known = asked.iter().map(|place| histories[*place].tried.len()).collect_vec();

    let by_unit = requests.iter().into_group_map_by(|(place, _)| histories[*place].unit);
    let units = cx.suite.culprits_last(&by_unit.keys().copied().sorted().collect_vec(), culprits).concat();
    let units = units.into_iter().unique().filter(|unit| by_unit.contains_key(unit)).collect_vec();
    let cost = |unit| by_unit[&unit].iter().map(|(place, answers)| price(&histories[*place], answers)).sum();
    let samples = join_all(cx.shares(&units, cost).into_iter().map(|share| {
        let of = |unit| by_unit[&unit].iter().flat_map(|(_, answers)| answers).map(move |answer| (unit, answer));
        let series = Setup::series(cx.suite, share.into_iter().flat_map(of));
        cx.queue.run(Trial::new(Purpose::Inputs, Mode::Fast, Setup { classes: cx.plan.classes.clone(), ..series }))
    }));
    let samples = samples.await;
    let places = requests.iter().flat_map(|(place, answers)| answers.iter().map(move |answer| (*place, answer)));
    let places = places.map(|(place, answer)| ((histories[place].unit, answer), place)).into_group_map();
    samples.iter().for_each(|sample| learn(cx, sample, &places, histories));
    // What was left out or skipped once would be so again.
    for (place, known) in asked.into_iter().zip(known) {
        let history = &mut histories[place];
        history.is_closed |= history.tried.len() == known;
        // The last lot of seeds is only for quick tests.
        history.was_cut |= requests.iter().all(|(own, _)| *own != place) && known < SEEDS_FOR_A_RATE / 2;
    }
}

fn learn(cx: &Context, sample: &Sample, places: &HashMap<(UnitId, &Answer), Vec<usize>>, histories: &mut [History]) {
    let (answers, mut runs) = (Answers::of(&sample.trial.setup.disturbance), HashMap::new());
    let mut times: HashMap<usize, BTreeMap<usize, u64>> = HashMap::new();
    for step in &sample.steps {
        let run = *runs.entry(&step.test).and_modify(|run| *run += 1).or_insert(1);
        let Some(answer) = answers.get(&cx.suite.unit(step.test.unit).id, run) else { continue };
        for place in places.get(&(step.test.unit, answer)).into_iter().flatten() {
            histories[*place].learn(answer, step);
            *times.entry(*place).or_default().entry(run).or_default() += step.micros;
        }
    }
    for (place, times) in times {
        let history = &mut histories[place];
        let ahead = cx.suite.legal(&[history.unit]).into_iter().filter(|unit| *unit != history.unit).collect_vec();
        // The slowest mostly paid for loading classes.
        let usual = times.into_values().sorted().rev().skip(1).collect_vec();
        if let Some(mean) = usual.iter().sum::<u64>().checked_div(usual.len() as u64) {
            history.micros = mean + cx.cost(&ahead);
        }
    }
}

/// In microseconds.
fn price(history: &History, answers: &[Answer]) -> u64 {
    let collections = if history.source == Source::Collector { MICROS_OF_COLLECTIONS } else { 0 };
    let first = if history.tried.is_empty() { history.first_micros } else { 0 };
    answers.len() as u64 * history.micros.max(LEAST_MICROS_OF_A_RUN) + collections + first
}

/// A failure is followed whatever it costs. Then each line that asks gets its turn before any gets a second.
fn in_full(cx: &Context, histories: &[History], requests: Vec<Request>) -> Vec<Request> {
    let (mut turns, are_few) = (HashMap::new(), requests.len() <= FEW_REQUESTS);
    let by_price = requests.into_iter().sorted_by_key(|(place, answers)| price(&histories[*place], answers));
    let with_turns = by_price.map(|request| {
        let history = &histories[request.0];
        let askers = history.touches.iter().map(|touch| match history.source {
            Source::Collector => (history.source, None, touch.value.as_str()),
            _ => (history.source, touch.site.as_ref(), ""),
        });
        let turn = askers.unique().map(|asker| *turns.entry(asker).and_modify(|turn| *turn += 1).or_insert(0)).min();
        (turn, request)
    });
    let mut left = cx.allowance(LEAST_ALLOWANCE) / SHARE_OF_A_ROUND;
    let mut granted = 0;
    let fits = |(place, answers): &Request| {
        let history = &histories[*place];
        let is_owed = history.has_failed() || matches!(history.source, Source::Ports | Source::Network);
        let slowest = match are_few {
            true if history.tried.is_empty() => MICROS_OF_ONE_OF_FEW_IN_A_COLD_JVM,
            true => MICROS_OF_ONE_OF_FEW,
            false if history.tried.is_empty() => MICROS_OF_A_QUICK_TEST_IN_A_COLD_JVM,
            false => MICROS_OF_A_QUICK_TEST_UNDER_LOAD,
        };
        let is_one_of_few = granted < QUICK_REQUESTS && history.micros < slowest;
        let price = if is_owed { 0 } else { price(history, answers) };
        let fits = is_one_of_few || price <= left;
        (left, granted) = if fits { (left.saturating_sub(price), granted + 1) } else { (left, granted) };
        fits
    };
    with_turns.sorted_by_key(|(turn, _)| *turn).map(|(_, request)| request).filter(fits).sorted().collect()
}

/// Each gets an equal part of the time, and what a quick one leaves goes to the others.
fn in_part(cx: &Context, histories: &[History], requests: Vec<Request>) -> Vec<Request> {
    let drawing = histories.iter().filter(|history| history.source == Source::Draws);
    let spent: u64 = drawing.map(|history| history.micros * history.tried.len() as u64).sum();
    let (mut left, mut waiting) =
        (cx.allowance(LEAST_ALLOWANCE_FOR_SEEDS).saturating_sub(spent), requests.len() as u64);
    let by_price = requests.into_iter().sorted_by_key(|(place, answers)| price(&histories[*place], answers));
    let shortened = by_price.map(|(place, mut answers)| {
        let each = price(&histories[place], &answers[..1]);
        let most = if each > MICROS_OF_A_QUICK_TEST { MICROS_FOR_A_SLOW_TEST } else { u64::MAX };
        answers.truncate(((left / waiting).min(cx.plan.limit(most as usize) as u64) / each) as usize);
        (left, waiting) = (left - each * answers.len() as u64, waiting - 1);
        (place, answers)
    });
    shortened.filter(|(_, answers)| !answers.is_empty()).collect()
}

pub fn note_effort(cx: &Context, histories: &[History]) {
    let effort = &mut cx.notes.borrow_mut().found.effort;
    for history in histories.iter().filter(|history| !history.tried.is_empty() && !history.was_cut) {
        let (units, runs) = effort.answered.entry(history.source).or_default();
        (*units, *runs) = (*units + 1, *runs + history.tried.len());
    }
    let left_out = histories.iter().filter(|history| history.was_cut);
    effort.unanswered = left_out.counts_by(|history| history.source).into_iter().collect();
}
