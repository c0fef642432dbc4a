//! Finds one patch for each cause: choose cheaply, prove all together, and look again for causes that were hidden.

mod apart;
mod at_once;
mod attempt;
mod choose;
mod control;
mod hidden;
mod late;
mod left;
mod pool;
mod prove;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use attempt::Attempt;
use flaky_core::Kind;
use flaky_core::run::{Halt, Scheduler};

use super::copy::Compiler;
use super::exercised::Exercised;
use super::patch::{Evidence, Patch};
use super::proof::Lateness;
use super::{Case, Kinds, Sources, Workspace};
use crate::build::TestFilter;
use crate::report::{Cause, Repair, RepairStatus, Report, Verdict};
use crate::session::Session;
use crate::{jvm, state};

pub const OUT_OF_TIME: &str = "The budget was spent first. Raise flaky.budget.";

struct Search<'a> {
    session: &'a Session,
    report: &'a mut Report,
    schedulers: BTreeMap<String, Scheduler<'a>>,
    exercised: BTreeMap<String, Rc<Exercised>>,
    compiler: Compiler<'a>,
    kinds: &'a Kinds,
    last_runs: hidden::LastRuns,
    /// With every patch so far.
    workspace: Workspace,
    patches: Vec<Patch>,
}

/// Returns the patches in the order in which they apply. Each cause that gets none is given the reason, and causes
/// that come to light are added to the report.
pub fn mend(session: &Session, report: &mut Report, kinds: &Kinds) -> Result<Vec<Patch>> {
    let compiler = Compiler::start(session)?;
    let executions = &session.request.executions;
    let mut search = Search {
        session,
        report,
        schedulers: BTreeMap::new(),
        exercised: BTreeMap::new(),
        compiler,
        kinds,
        last_runs: hidden::LastRuns::default(),
        workspace: Workspace::new(Sources::new(
            &session.request,
            state::code(executions.first().context("The build runs no tests.")?)?,
        )),
        patches: Vec::new(),
    };
    if let Err(error) = search.run() {
        if error.downcast_ref() != Some(&Halt::BudgetSpent) {
            return Err(error);
        }
        let open = search.report.causes.iter_mut().filter(|cause| cause.repair.is_none());
        open.for_each(|cause| cause.repair = Some(unrepaired(OUT_OF_TIME.into())));
    }
    Ok(search.patches)
}

impl<'a> Search<'a> {
    fn run(&mut self) -> Result<()> {
        self.start_over();
        self.warm_up_the_compiler()?;
        for execution in &self.session.request.executions {
            let (scheduler, skipped) =
                (jvm::open(self.session, execution)?, &self.report.coverage.skipped_in_build_order);
            let exercised = Exercised::new(&*state::code(execution)?, execution, &scheduler.suite, skipped);
            self.exercised.insert(execution.id.clone(), Rc::new(exercised));
            self.schedulers.insert(execution.id.clone(), scheduler);
        }
        let mut left_over: Vec<Attempt> = Vec::new();
        let mut taken_up = 0;
        while taken_up < self.report.causes.len() {
            let attempts = self.take_up(taken_up)?;
            taken_up = self.report.causes.len();
            let known = self.patches.len();
            left_over.extend(self.settle(attempts)?);
            if self.look_behind(known)? {
                self.start_over();
                (left_over, taken_up) = (Vec::new(), 0);
            }
        }
        // A cause that another one hid fails only now.
        let (hidden, mut left_over): (Vec<_>, _) = left_over.into_iter().partition(|it| it.control.is_none());
        left_over.extend(self.settle(hidden)?);
        // These come last, so that the verified patches apply without them.
        left_over.iter_mut().for_each(Attempt::admit_doubt);
        for attempt in self.settle(left_over)? {
            let reason = self.with_case(attempt.cause, |case, _| Ok(attempt.reason(case)))?;
            self.report.causes[attempt.cause].repair = Some(unrepaired(reason));
        }
        self.keep_culprits_apart()
    }

    /// Its first job takes it many times as long as a later one, and can be done while the tests are listed.
    fn warm_up_the_compiler(&mut self) -> Result<()> {
        let tests = self.report.causes.iter().flat_map(|cause| &cause.culprits);
        let tests = tests.chain(self.report.tests.iter().map(|finding| &finding.id));
        let mut files = tests.filter_map(|id| self.workspace.sources.path(id.split(['#', '[']).next()?).ok());
        files.next().map_or(Ok(()), |file| self.compiler.warm_up(&self.workspace, file))
    }

    fn start_over(&mut self) {
        self.report.causes.iter_mut().for_each(|cause| cause.repair = None);
        self.workspace = Workspace::new(self.workspace.sources.clone());
        self.patches.clear();
    }

    /// Brittle tests go first, as they may lean on a leak that a later patch stops.
    fn take_up(&mut self, from: usize) -> Result<Vec<Attempt>> {
        let filter = self.session.options.tests.as_deref().map(TestFilter::parse).transpose()?;
        let (mut attempts, cures) = (Vec::new(), self.kinds.cures);
        for cause in from..self.report.causes.len() {
            attempts.extend(self.with_case(cause, |case, _| {
                let wanted = filter.as_ref().is_none_or(|filter| involves(case, filter));
                wanted.then(|| Attempt::new(case, cause, Kind::named(&case.cause.kind).map(cures))).transpose()
            })?);
        }
        let is_brittle = |cause: &Cause| self.report.findings_of(cause).any(|found| found.verdict == Verdict::Brittle);
        attempts.sort_by_key(|attempt| !is_brittle(&self.report.causes[attempt.cause]));
        Ok(attempts)
    }

    /// Returns the attempts that ran out of candidates.
    fn settle(&mut self, mut attempts: Vec<Attempt>) -> Result<Vec<Attempt>> {
        self.control(&mut attempts)?;
        self.choose_together(&mut attempts)?;
        loop {
            let stack = self.choose(&mut attempts)?;
            if stack.is_empty() {
                return Ok(attempts);
            }
            if self.prove(&mut attempts, &stack)? {
                for layer in stack {
                    self.accept(&attempts[layer.attempt], layer.workspace)?;
                }
                attempts.retain(|attempt| attempt.chosen.is_none());
                return Ok(attempts);
            }
        }
    }

    fn accept(&mut self, attempt: &Attempt, workspace: Workspace) -> Result<()> {
        let candidate = attempt.chosen.as_ref().context("an accepted attempt has a candidate")?;
        let differences = workspace.since(&self.workspace)?;
        let shared =
            self.patches.iter_mut().rfind(|patch| differences.is_empty() && attempt.shares_a_file(&patch.differences));
        let patch = match shared {
            Some(patch) => patch,
            None => {
                // After a narrowed search, the report counts only a part of the suite.
                let units: usize = self.schedulers.values().map(|scheduler| scheduler.suite.units().len()).sum();
                let suite = units.max(self.report.stats.tests as usize);
                let with_holds = attempt.held.iter().any(|it| it.in_files(&workspace, Lateness::Tenfold).has_holds());
                self.patches.push(Patch::new(candidate, differences, Evidence { orders: 0, suite, with_holds }));
                self.patches.last_mut().context("a patch was just added")?
            }
        };
        patch.causes.push(attempt.cause);
        patch.evidence.orders += attempt.witnesses.len();
        self.report.causes[attempt.cause].repair = Some(patch.outcome(candidate.doubt.as_ref()));
        self.workspace = workspace;
        Ok(())
    }

    fn accepted_classes(&mut self) -> Result<PathBuf> {
        self.compiler.classes(&self.workspace)?.map_err(anyhow::Error::msg)
    }

    fn scheduler(&mut self, execution: &str) -> Result<&mut Scheduler<'a>> {
        self.schedulers.get_mut(execution).context("every execution has a scheduler")
    }

    fn with_case<T>(&mut self, cause: usize, work: impl FnOnce(&Case, &mut Scheduler<'a>) -> Result<T>) -> Result<T> {
        let cause = &self.report.causes[cause];
        let execution = self.session.execution(&cause.execution)?;
        let scheduler = self.schedulers.get_mut(&execution.id).context("every execution has a scheduler")?;
        let case = Case {
            session: self.session,
            execution,
            suite: scheduler.suite.clone(),
            report: self.report,
            cause,
            code: state::code(execution)?,
            exercised: Rc::clone(&self.exercised[&execution.id]),
            sources: &self.workspace.sources,
        };
        work(&case, scheduler)
    }
}

fn involves(case: &Case, filter: &TestFilter) -> bool {
    case.cause.culprits.iter().chain(case.findings().map(|finding| &finding.id)).any(|id| {
        let unit = case.suite.find(id).map(|unit| case.suite.unit(unit));
        unit.is_some_and(|unit| filter.matches(id, &unit.class, &unit.method))
    })
}

fn unrepaired(reason: String) -> Repair {
    Repair { status: RepairStatus::None, patch: None, summary: None, reason: Some(reason) }
}
