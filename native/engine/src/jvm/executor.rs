//! Runs trials in real JVMs: how each is started, when it needs the machine to itself, and when it is repeated.

use std::cell::RefCell;
use std::sync::Arc;

use flaky_core::run::{Company, Executor, Halt, Mode, Parallelism, Purpose, Sample, Trial, Trials};
use flaky_core::suite::{Suite, UnitId};
use flaky_probe::disk::Resource;
use itertools::Itertools;

use super::probing::Probing;
use super::runner::{JvmOptions, broken};
use super::trial_runner::TrialRunner;
use super::{dispatch, flags};
use crate::console::short;
use crate::files::Guard;
use crate::mutex::locked;
use crate::request::Execution;
use crate::session::Session;

pub struct JvmExecutor<'a> {
    pub runner: TrialRunner<'a>,
    pub width: usize,
    probing: RefCell<Probing>,
}

impl<'a> JvmExecutor<'a> {
    pub fn new(session: &'a Session, execution: &'a Execution, suite: Arc<Suite>, files: Guard<'a>) -> Self {
        let mut width = session.options.forks.unwrap_or_else(flags::default_forks);
        if width > 1 && !files.has_agent() {
            session.console.info("Running one JVM at a time: there is no telling which files and servers they use.");
            width = 1;
        }
        Self { runner: TrialRunner::new(session, execution, suite, files, width), width, probing: RefCell::default() }
    }

    pub fn options(&self, trial: &Trial, fork: usize) -> JvmOptions {
        self.options_in(trial.mode, trial, fork)
    }

    fn options_in(&self, mode: Mode, trial: &Trial, fork: usize) -> JvmOptions {
        let (session, execution) = (self.runner.session, self.runner.execution);
        let mut jvm_args = match mode {
            Mode::Faithful => Vec::new(),
            Mode::Fast | Mode::Probed => flags::quick_start(execution),
        };
        let mut probing = self.probing.borrow_mut();
        let agent = (mode == Mode::Probed).then(|| probing.args(session, execution)).flatten();
        jvm_args.extend(agent.unwrap_or_default().iter().cloned());
        let (disturbance, classes) = (trial.setup.disturbance.clone(), trial.setup.classes.clone());
        JvmOptions {
            jvm_args,
            disturbance,
            classes,
            is_faithful: mode == Mode::Faithful,
            probe: agent.is_some(),
            debug_port: session
                .options
                .debug
                .filter(|_| trial.purpose == Purpose::Replay && session.request.goal == "replay"),
            drivers: self.runner.databases.drivers_for(trial),
            fork,
            ..JvmOptions::default()
        }
    }

    /// A first run tells which classes use servers, which needs a journal of its own.
    pub fn must_be_alone(&self, trial: &Trial) -> bool {
        trial.company == Company::None
            || trial.purpose == Purpose::Observe
            || trial.setup.disturbance.parallelism() == Some(Parallelism::Forks)
            || locked(&self.runner.sharing).must_be_alone(&self.runner.suite, &trial.setup.order)
    }

    pub fn announce(&self, trial: &Trial, backlog: usize, width: usize) {
        let (own, session) = (trial.setup.order.len(), self.runner.session);
        // One trial is not shared out between JVMs.
        let width = width.min(1 + backlog / own.max(1));
        locked(&self.runner.progress).begin(session, trial.purpose, own + backlog, width);
    }

    /// Call it with no JVM running. It leaves the files restored.
    pub fn alone(&self, trial: &Arc<Trial>) -> Result<Sample, Halt> {
        let listed_ahead = self.runner.files.lists_ahead();
        let mut result = self.with_fallback(trial);
        if self.was_held_up(listed_ahead, &result) {
            result = self.with_fallback(trial);
        }
        result.inspect(|sample| self.check_order(sample))
    }

    fn with_fallback(&self, trial: &Arc<Trial>) -> Result<Sample, Halt> {
        let result = self.once(trial, trial.mode);
        if !self.suspects_probe(trial, &result) {
            return result;
        }
        let unprobed = self.once(trial, Mode::Fast);
        let mut probing = self.probing.borrow_mut();
        probing.judge(self.runner.session, &unprobed);
        if result.is_err() || matches!(*probing, Probing::Off) { unprobed } else { result }
    }

    fn once(&self, trial: &Arc<Trial>, mode: Mode) -> Result<Sample, Halt> {
        let (options, files) = (self.options_in(mode, trial, 1), &self.runner.files);
        let result = files.alone(|| self.runner.run(trial, &options));
        if trial.purpose == Purpose::Observe {
            self.tell_of_other_machines();
        }
        if self.width > 1 {
            self.keep_apart(&files.effects().map_err(broken)?.shared, &trial.setup.order);
        }
        files.restore().map_err(broken)?;
        result
    }

    fn tell_of_other_machines(&self) {
        let TrialRunner { session, suite, sharing, .. } = &self.runner;
        let (servers, units): (Vec<_>, Vec<_>) = locked(sharing).outside().unzip();
        let classes = units.iter().map(|unit| short(&suite.unit(*unit).class)).unique().join(", ");
        if let Some(server) = servers.first() {
            session.console.warn(format!(
                "Tests of {classes} connect to other machines, such as {server}. The search runs them about ten more \
                 times; {}exclude keeps them out.",
                session.request.commands.option_prefix
            ));
        }
    }

    pub fn suspects_probe(&self, trial: &Trial, result: &Result<Sample, Halt>) -> bool {
        trial.mode == Mode::Probed && self.probing.borrow().is_suspected(result)
    }

    /// A test with a time limit of its own may have failed because it waited for the agent to list the module.
    pub fn was_held_up(&self, listed_ahead: bool, result: &Result<Sample, Halt>) -> bool {
        !listed_ahead
            && self.runner.files.lists_ahead()
            && result.as_ref().is_ok_and(|sample| sample.failures().next().is_some())
    }

    /// Takes what was `shared` while `units` ran.
    pub fn keep_apart(&self, shared: &[Resource], units: &[UnitId]) {
        let TrialRunner { session, suite, files, sharing, .. } = &self.runner;
        let Some((resource, users)) = locked(sharing).learn(suite, shared, units) else { return };
        let classes = users.iter().map(|unit| short(&suite.unit(*unit).class)).unique().collect_vec();
        let whose = match classes.as_slice() {
            [] => String::new(),
            [_] | [_, _] => format!(" of {}", classes.join(" and ")),
            [first, others @ ..] => format!(" of {first} and {} other classes", others.len()),
        };
        session
            .console
            .info(format!("Tests{whose} {}, so runs that hold them go one at a time.", files.doing(resource)));
    }

    /// Some frameworks ignore an order without a word. The search goes by what was observed, and the user is told.
    pub fn check_order(&self, sample: &Sample) {
        let (suite, order, observed) = (&self.runner.suite, &sample.trial.setup.order, sample.order());
        let Some((due, ran)) = order.iter().zip(&observed).find(|(due, ran)| due != ran) else { return };
        if observed.len() == order.len() && !sample.trial.setup.disturbance.is_all_at_once() && suite.is_legal(order) {
            tracing::warn!("{} ran where {} was due", suite.unit(*ran).id, suite.unit(*due).id);
            let skipped = |unit: UnitId| sample.outcome(&unit.into()).is_some_and(|outcome| !outcome.passed());
            if !skipped(*due) && !skipped(*ran) {
                self.runner.session.console.warn(format!(
                    "{} keeps an order of its own, so not every order of its tests was tried.",
                    short(&suite.unit(*ran).class)
                ));
            }
        }
    }
}

impl Executor for JvmExecutor<'_> {
    fn run(&mut self, trials: &mut dyn Trials) -> Result<(), Halt> {
        dispatch::run(self, trials)
    }

    fn width(&self) -> usize {
        self.width
    }
}
