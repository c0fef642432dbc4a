//! Runs one trial in two JVMs at the same time, as a build with several forks does.

use std::sync::Arc;

use anyhow::Context;
use flaky_core::run::{Halt, Sample, Setup, Trial};

use super::runner::{JvmOptions, broken};
use super::trial_runner::TrialRunner;
use crate::log;

/// Past the turns of all overlaps, so that a JVM whose partner has gone waits for none.
const ALL_TURNS: u64 = 1 << 20;

/// Of an overlap, the second fork has the culprit. Otherwise the classes are dealt out.
pub fn run(runner: &TrialRunner, trial: &Arc<Trial>, options: &JvmOptions) -> Result<Sample, Halt> {
    let session = runner.session;
    let turns = tempfile::Builder::new().prefix("turns-").tempfile_in(session.logs());
    let turns = turns.with_context(|| format!("Cannot write to {}", session.logs().display())).map_err(broken)?;
    let temp = tempfile::Builder::new().prefix("flaky-").tempdir_in(&session.request.host.temp_dir);
    let temp = temp.context("Cannot make a temporary folder for two forks").map_err(broken)?;

    let is_dealt = trial.setup.disturbance.is_all_at_once();
    let in_fork = |fork: usize| {
        let classes = runner.suite.by_class(&trial.setup.order).enumerate();
        let order = classes.filter(|(place, _)| !is_dealt || place % 2 + 1 == fork).flat_map(|(_, units)| units);
        let own =
            Trial { setup: Setup { order: order.copied().collect(), ..trial.setup.clone() }, ..(**trial).clone() };
        let (turns_file, temp_dir) = (Some(turns.path().into()), Some(temp.path().into()));
        let result = runner.in_jvms(&Arc::new(own), &JvmOptions { fork, turns_file, temp_dir, ..options.clone() });
        turns.as_file().set_len(ALL_TURNS).map_err(|error| broken(error.into())).and(result)
    };
    let (first, second) = std::thread::scope(|scope| {
        let second = scope.spawn(log::shared(|| in_fork(2)));
        (in_fork(1), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (mut sample, second) = (Sample { trial: Arc::clone(trial), ..first? }, second?);
    if is_dealt {
        let at_the_same_time = second.steps.into_iter().map(|step| flaky_core::run::Step { micros: 0, ..step });
        sample.steps.extend(at_the_same_time);
    }
    for (test, theirs) in second.timelines {
        let ours = Arc::make_mut(sample.timelines.entry(test).or_default());
        ours.events.extend(theirs.events.iter().cloned());
        ours.events.sort_by_key(|event| event.at);
    }
    Ok(sample)
}
