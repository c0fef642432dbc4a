//! What every part of one goal shares.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail};
use flaky_core::run::Halt;
use flaky_core::suite::Suite;

use crate::console::{Console, short};
use crate::data_files::DataFiles;
use crate::memo::Memo;
use crate::meter::Meter;
use crate::mutex::locked;
use crate::options::Options;
use crate::request::{Execution, Module, Request};
use crate::secrets::Masker;

pub struct Session {
    pub request: Request,
    pub options: Options,
    pub console: Console,
    pub meter: Meter,
    pub data_files: DataFiles,
    pub masker: Arc<Masker>,
    /// The module's output folder. It exists, and no other run writes to it.
    pub out: PathBuf,
    /// By execution.
    pub suites: Memo<Arc<Suite>>,
    /// Why writes to a database could not be undone, each with the ids of the tests that made them.
    pub rows_kept: Mutex<BTreeMap<String, BTreeSet<String>>>,
    met_a_database_server: AtomicBool,
    cancelled: Arc<AtomicBool>,
    spelt_a_command: AtomicBool,
    _lock: File,
}

pub fn output_folder(module: &Module) -> PathBuf {
    module.build_dir.join("flaky")
}

impl Session {
    pub fn open(mut request: Request, options: Options, console: Console, cancelled: Arc<AtomicBool>) -> Result<Self> {
        let masker = Arc::clone(&console.masker);
        masker.learn_build(&request);
        request.commands.leave_out_secrets(&masker);
        let out = output_folder(&request.module);
        let lock = lock(&out)?;
        request.warnings.iter().for_each(|warning| console.warn(warning));
        Ok(Self {
            masker,
            request,
            options,
            console,
            meter: Meter::start(),
            data_files: DataFiles::default(),
            out,
            suites: Memo::default(),
            rows_kept: Mutex::default(),
            met_a_database_server: AtomicBool::new(false),
            cancelled,
            spelt_a_command: AtomicBool::new(false),
            _lock: lock,
        })
    }

    pub fn note_a_database_server(&self) {
        self.met_a_database_server.store(true, Ordering::Relaxed);
    }

    pub fn has_met_a_database_server(&self) -> bool {
        self.met_a_database_server.load(Ordering::Relaxed)
    }

    /// `test` is empty where that is not known.
    pub fn note_rows_kept(&self, test: String, reason: &str) {
        let who = if test.is_empty() { "a test" } else { short(&test) };
        if !locked(&self.rows_kept).contains_key(reason) {
            self.console.warn(format!("What {who} wrote to its database stays there: {reason}."));
        }
        locked(&self.rows_kept).entry(reason.into()).or_default().extend((!test.is_empty()).then_some(test));
    }

    pub fn logs(&self) -> PathBuf {
        self.out.join("logs")
    }

    /// The text of a patch in the output folder, with the secrets in its lines masked.
    pub fn patch_to_show(&self, file: &str) -> Option<String> {
        Some(self.masker.source(&String::from_utf8_lossy(&std::fs::read(self.out.join(file)).ok()?)))
    }

    /// All that narrows the search, by name.
    pub fn scope(&self) -> BTreeMap<String, String> {
        self.options.scope().into_iter().chain(self.request.narrowed_by.clone()).collect()
    }

    /// Fails once the build is interrupted or the budget is spent. Long work calls it often.
    /// A replay has no partial result, so it takes no budget.
    pub fn carry_on(&self) -> Result<(), Halt> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Halt::Cancelled)
        } else if self.request.goal != "replay"
            && self.options.budget.is_some_and(|budget| self.meter.elapsed() >= budget)
        {
            Err(Halt::BudgetSpent)
        } else {
            Ok(())
        }
    }

    /// The execution that a report refers to.
    pub fn execution(&self, id: &str) -> Result<&Execution> {
        self.request.executions.iter().find(|execution| execution.id == id).ok_or_else(|| {
            anyhow!(
                "The report is about the test run '{id}', which this build lacks. Run {}",
                self.command("detect", &[])
            )
        })
    }

    /// A command that works when pasted. An option with an empty value is a switch.
    pub fn command(&self, goal: &str, options: &[(&str, &str)]) -> String {
        self.spelt_a_command.store(true, Ordering::Relaxed);
        self.request.commands.spell(goal, options)
    }

    pub fn has_spelt_a_command(&self) -> bool {
        self.spelt_a_command.load(Ordering::Relaxed)
    }

    /// A path as the user would type it, from the top of the build.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.request.module.root_dir).unwrap_or(path).display().to_string()
    }

    #[cfg(test)]
    pub fn for_test(dir: &Path, options: &[(&str, &str)]) -> (Self, crossbeam::channel::Receiver<crate::event::Event>) {
        let module =
            Module { base_dir: dir.into(), root_dir: dir.into(), build_dir: dir.join("target"), ..Module::default() };
        let commands = crate::request::Commands {
            template: vec!["mvn".into(), "flaky:{goal}".into()],
            option_prefix: "-Dflaky.".into(),
            ..Default::default()
        };
        let options = options.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let mut request = Request { goal: "detect".into(), module, commands, options, ..Request::default() };
        request.host.temp_dir = dir.join("target/flaky/temp");
        let (sender, events) = crossbeam::channel::unbounded();
        let options = Options::parse(&request.options, &request.goal).unwrap();
        (Self::open(request, options, Console::new(sender), Arc::default()).unwrap(), events)
    }
}

/// The system drops the lock with the process, so a killed build leaves none behind.
fn lock(out: &Path) -> Result<File> {
    let cannot_write = || format!("Cannot write to {}", out.display());
    std::fs::create_dir_all(out.join("logs")).with_context(cannot_write)?;
    let file = File::create(out.join("lock")).with_context(cannot_write)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("Another flaky run is using {}. Wait for it to end, then run this one again.", out.display())
        }
        Err(TryLockError::Error(error)) => Err(error).with_context(cannot_write),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_run_at_a_time_holds_the_output_folder() {
        let dir = tempfile::tempdir().unwrap();
        let _first = lock(dir.path()).unwrap();
        assert!(lock(dir.path()).unwrap_err().to_string().starts_with("Another flaky run is using"));
    }
}
