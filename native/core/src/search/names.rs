//! Proves the names of the state that causes leak. All causes share one JVM, as each question leaves it as it found it.

use futures::future::join_all;
use itertools::Itertools;

use super::{Findings, Plan};
use crate::Kind;
use crate::cause::{Cause, Naming, Verdict};
use crate::run::{Disturbance, Factor, FailureKind, Mode, Purpose, Queue, Sample, Setup, Trial};
use crate::state::{Named, Question, Replied, Reply, Shown, State, left_behind};
use crate::suite::{Order, Suite};
use crate::tuning::state::{GUESSES_TRIED, MOST_NAMES, RUNS_FOR_A_NAME};

#[derive(Clone)]
struct Asked {
    cause: usize,
    warm_up: Order,
    witness: Order,
    question: Question,
}

pub async fn prove(queue: &Queue, plan: &Plan, found: &mut Findings) {
    let asked = found.causes.iter().enumerate().filter_map(|(place, cause)| question(&queue.suite, place, cause));
    // Tests that reach other machines are not repeated more than they must be.
    let asked = asked.filter(|it| !it.witness.iter().any(|unit| found.outside.contains_key(unit))).collect_vec();
    let is_shared = asked.len() > 1;
    let replies = ask(queue, plan, &asked, &mut found.causes).await;

    // A victim that has run first may have kept what it read then, or spoilt the state itself.
    let cold = |asked: &Asked| {
        let is_worth_it = !asked.warm_up.is_empty() && asked.question.guesses.iter().any(can_be_put_back);
        is_worth_it.then(|| Asked { warm_up: Order::new(), ..asked.clone() })
    };
    let (mut again, mut last) = (Vec::new(), Vec::new());
    for (asked, reply) in asked.into_iter().zip(replies) {
        match (reply, cold(&asked)) {
            (Some(Reply::NoEffect), Some(cold)) => again.push(cold),
            (Some(Reply::Proved(_) | Reply::OutOfRuns), _) => {}
            (Some(_), _) if asked.warm_up.is_empty() => {}
            (_, cold) => {
                // One question may have spoilt the JVM for the next.
                again.extend(is_shared.then_some(asked));
                last.extend(cold);
            }
        }
    }
    ask_apart(queue, plan, &again, &mut found.causes).await;
    last.retain(|asked| found.causes[asked.cause].naming.proved == 0);
    ask_apart(queue, plan, &last, &mut found.causes).await;
    merge_namesakes(&mut found.causes);
}

/// In as many JVMs as may run at once.
async fn ask_apart(queue: &Queue, plan: &Plan, asked: &[Asked], causes: &mut [Cause]) {
    let jvms = asked.chunks(asked.len().div_ceil(queue.width).max(1)).map(async |asked| {
        let mut own = causes.to_vec();
        ask(queue, plan, asked, &mut own).await;
        asked.iter().map(|it| (it.cause, own[it.cause].clone())).collect_vec()
    });
    for (place, cause) in join_all(jvms).await.concat() {
        causes[place] = cause;
    }
}

fn can_be_put_back(state: &State) -> bool {
    !matches!(state, State::Initialiser(_) | State::Thread(_))
}

fn question(suite: &Suite, place: usize, cause: &Cause) -> Option<Asked> {
    let (finding, witness) = (cause.first(), &cause.witnesses[0]);
    let is_brittle = finding.verdict == Verdict::Brittle;
    let ends_by_itself = finding.failure.kind == FailureKind::Thrown && !finding.failure.is_out_of_time();
    let is_between_units = witness.culprits.iter().all(|test| test.invocation.is_none());
    ([Kind::Order, Kind::Idempotence].contains(&cause.kind) && ends_by_itself && is_between_units).then_some(())?;

    let culprits = witness.culprits.iter().map(|test| test.unit).collect_vec();
    let order = match is_brittle {
        true => suite.legal(&[&culprits[..], &witness.failing.order].concat()),
        false => witness.failing.order.clone(),
    };
    let victim = order.iter().rposition(|unit| *unit == finding.test.unit)?;
    let (first_culprit, last_culprit) =
        order[..victim].iter().positions(|unit| culprits.contains(unit)).minmax().into_option()?;
    let guesses = cause.state.iter().take(GUESSES_TRIED).map(|named| named.state.clone()).collect_vec();
    let question = Question {
        first_culprit,
        last_culprit,
        victim,
        invocation: finding.test.invocation.as_deref().unwrap_or_default().into(),
        is_brittle,
        guesses,
        most_runs: RUNS_FOR_A_NAME,
        ..Question::default()
    };
    let warm_up = suite.without(&order, &culprits.into_iter().collect());
    let warm_up = if cause.kind == Kind::Order { warm_up } else { Order::new() };
    Some(Asked { cause: place, warm_up, witness: order, question })
}

/// Gives each cause what was proved. A question has no reply if the JVM ended first.
async fn ask(queue: &Queue, plan: &Plan, asked: &[Asked], causes: &mut [Cause]) -> Vec<Option<Reply>> {
    if asked.is_empty() {
        return Vec::new();
    }
    let mut order = Order::new();
    let placed = asked.iter().map(|Asked { warm_up, witness, question, .. }| {
        let start = order.len();
        order.extend(warm_up.iter().chain(witness));
        Question { start, warm_up: warm_up.len(), length: witness.len(), ..question.clone() }
    });
    let questions = placed.collect_vec();
    let disturbance = Disturbance::of(questions.iter().cloned().map(Factor::PutBack));
    let setup = Setup { order, disturbance, classes: plan.classes.clone(), ..Setup::default() };
    let sample = queue.run(Trial::new(Purpose::Name, Mode::Probed, setup)).await;
    let each = asked.iter().zip(questions).map(|(asked, question)| {
        let replied = sample.replies.iter().find(|it| it.start == question.start)?;
        take_in(&mut causes[asked.cause], asked, replied, &sample);
        Some(replied.reply.clone())
    });
    each.collect()
}

fn take_in(cause: &mut Cause, Asked { witness, question, .. }: &Asked, replied: &Replied, sample: &Sample) {
    let Reply::Proved(shown) = &replied.reply else { return };
    let last_run = sample.part(sample.trial.clone(), |step| replied.last_run.contains(&step));
    let end = last_run.steps.iter().rposition(|step| step.test.unit == witness[question.victim]).unwrap_or_default();
    let seen = left_behind(&last_run, &witness[question.first_culprit..=question.last_culprit], end);
    let proved = shown.iter().flat_map(|it| names(it, &seen, &cause.state)).unique_by(|named| named.state.clone());
    let proved = proved.collect_vec();
    // So many say little more than that the JVM was made new.
    if proved.len() > MOST_NAMES {
        return;
    }
    let guessed = cause.state.iter().map(|named| named.state.clone()).collect_vec();
    // Beside the project's own state, the guesses may be what other victims mind.
    let is_near = |it: &Named| !it.state.is_entry() && (guessed.contains(&it.state) || !it.state.is_library());
    let others =
        cause.state.iter().filter(|it| !it.state.is_entry() && proved.iter().any(is_near)).cloned().collect_vec();
    cause.naming =
        Naming { proved: proved.len(), guessed, stack: replied.stack.clone(), inserted: replied.inserted.clone() };
    cause.state = proved.into_iter().chain(others).unique_by(|named| named.state.clone()).collect();
}

/// `seen` is what the probe saw of the same run, and knows by better names.
fn names(Shown { part, before, after }: &Shown, seen: &[Named], guesses: &[Named]) -> Vec<Named> {
    let kept_for = |all: &[Named]| all.iter().filter(|it| part.is_kept_for(&it.state)).cloned().collect_vec();
    if let Some(named) = [kept_for(seen), kept_for(guesses)].into_iter().find(|named| !named.is_empty()) {
        return named;
    }
    let own = Named { state: part.root.clone(), before: Some(before.clone()), after: after.clone() };
    // A cure is made for the values of a fresh JVM.
    let Some(mut known) = guesses.iter().chain(seen).find(|it| it.state == part.root).cloned() else {
        return vec![own];
    };
    let is_a_mock_bean = part.root.is_entry() && part.owner.starts_with("org.mockito.");
    if !after.difference.is_empty() && !is_a_mock_bean {
        known.after.difference.clone_from(&after.difference);
    }
    vec![known]
}

/// Culprits whose state could not be guessed were taken for causes of their own.
fn merge_namesakes(causes: &mut Vec<Cause>) {
    let name = |cause: &Cause| cause.state.first().filter(|_| cause.naming.proved > 0).map(|it| it.state.clone());
    for cause in std::mem::take(causes) {
        let verdicts = |known: &Cause| [known, &cause].map(|it| it.first().verdict);
        let is_the_same = |known: &&mut Cause| {
            name(known).is_some_and(|state| !state.is_library_field() && Some(state) == name(&cause))
                && (verdicts(known).iter().all_equal() || verdicts(known) == [Verdict::Victim, Verdict::NonIdempotent])
        };
        let Some(known) = causes.iter_mut().find(is_the_same) else {
            causes.push(cause);
            continue;
        };
        let findings = known.findings.drain(..).chain(cause.findings).unique_by(|it| (it.test.clone(), it.verdict));
        known.findings = findings.collect();
        known.witnesses.extend(cause.witnesses);
        known.needs = known.needs.drain(..).chain(cause.needs).unique().collect();
        known.exposure = known.exposure.into_iter().chain(cause.exposure).min();
        known.naming.guessed.extend(cause.naming.guessed);
    }
}
