//! Makes every run start from the same files and have its servers to itself, so that nothing outside a JVM hides a
//! cause or fakes one.
//!
//! The agent in each test JVM keeps the original of whatever it changes, and a journal. The user and other programs may
//! be at work too, so only what that journal shows is undone without keeping a copy.

mod aside;
mod decision;
mod home;
mod journal;
mod jvm_folder;
mod reads;
mod records;
mod restore;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod traces;
mod turns;
mod uncertain;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use aside::{Aside, Told, shown};
use flaky_core::run::Halt;
use flaky_probe::disk::{ANY_SERVER, Places, Resource, Stop, resolved};
pub use jvm_folder::JvmFolder;
use records::Records;
use store::Store;
use survey::Survey;

use crate::console;
use crate::mutex::locked;
use crate::request::Execution;
use crate::session::Session;

/// How long the JVMs of a killed engine are taken to have gone on writing after their last entry.
const AFTER_A_KILL: Duration = Duration::from_secs(1);

/// Logs, the journal and the folders of JVMs with children all grow until a restore.
const JVMS_BETWEEN_RESTORES: usize = 32;

/// What the JVMs since the last restore have done outside themselves.
pub struct Effects {
    /// Where JVMs that overlap would meet.
    pub shared: Vec<Resource>,
    /// The agent stopped one of them, whose run counts for nothing.
    pub held_back: bool,
    /// No JVM should start before the next restore.
    pub needs_restore: bool,
}

/// Leaves the files as it found them when it is dropped.
pub struct Guard<'a> {
    session: &'a Session,
    places: Places,
    home: PathBuf,
    has_agent: bool,
    records: Mutex<Records>,
    told: Mutex<Told>,
    first_wait: Once,
}

impl<'a> Guard<'a> {
    /// Call it before the first run. It first puts back what a killed engine has left.
    pub fn new(session: &'a Session, execution: &Execution) -> Result<Self> {
        let loads = crate::state::check_agent(&session.request.host.library, execution).inspect_err(|error| {
            session.console.warn(format!("Files outside the module and servers are not watched: {error:#}."));
        });
        Self::with_agent(session, execution, loads.is_ok())
    }

    fn with_agent(session: &'a Session, execution: &Execution, has_agent: bool) -> Result<Self> {
        let home = home::folder(session).with_context(|| format!("Cannot write to {}", session.out.display()))?;
        let (places, module) = (home::places(session, execution, &home), resolved(&session.request.module.base_dir));
        let mut told = Told::default();
        for store in Store::abandoned(&home, &module) {
            let end = store.last_written()? + AFTER_A_KILL;
            let mut records = Records::new(store);
            put_back(&mut records, &mut Aside { session, places: &places, home: &home, told: &mut told }, Some(end))?;
            records.store.remove()?;
        }
        let store = Store::create(&home, &module).with_context(|| format!("Cannot write to {}", home.display()))?;
        let (records, told) = (Mutex::new(Records::new(store)), Mutex::new(told));
        Ok(Self { session, places, home, has_agent, records, told, first_wait: Once::new() })
    }

    pub fn has_rows_to_undo(&self) -> bool {
        let mut files = std::fs::read_dir(self.home.join(home::ROWS)).into_iter().flatten().flatten();
        files.any(|file| file.path().extension().is_none_or(|it| it != "lock"))
    }

    /// Without it, there is no telling which files and servers a JVM uses.
    pub fn has_agent(&self) -> bool {
        self.has_agent
    }

    /// Call it whenever a JVM has ended; others may still be running.
    pub fn effects(&self) -> Result<Effects> {
        let mut records = self.records();
        records.catch_up()?;
        let Records { journal, remembered, store, turns, stop, .. } = &*records;
        let cases = Survey { journal, places: &self.places, end: SystemTime::now() }.cases(&store.folder);
        let mut files = traces::shared_files(&cases, &journal.appended, remembered, &self.places.root_dir);
        files.extend(if let Some(Stop::CannotKeep { path, .. }) = stop { Some(path.as_path()) } else { None });
        let endpoints = turns.shared.iter().cloned().map(Resource::Endpoint);
        let shared: Vec<_> = endpoints.chain(files.into_iter().map(|path| Resource::File(path.into()))).collect();
        let needs_restore = !shared.is_empty()
            || journal.folders.len() >= JVMS_BETWEEN_RESTORES
            || traces::has_leftovers(&cases, remembered);
        Ok(Effects { shared, held_back: stop.is_some(), needs_restore })
    }

    /// What tests do to use it, such as `bind port 8080`.
    pub fn doing(&self, resource: &Resource) -> String {
        match resource {
            Resource::File(path) => format!("write {}", shown(&self.places, path)),
            Resource::Endpoint(endpoint) => turns::doing(endpoint),
        }
    }

    /// Call it before anything that a JVM has said is masked.
    pub fn learn_secrets(&self) {
        let mut records = self.records();
        // The next restore reports a journal that cannot be read.
        let _ = records.catch_up();
        records.reads.learn(self.session, &self.places);
    }

    /// False until a test has had to wait for the agent to list the module.
    pub fn lists_ahead(&self) -> bool {
        self.records().slow_listings > 0
    }

    /// Call it with no JVM running.
    pub fn restore(&self) -> Result<()> {
        let Self { session, places, home, .. } = self;
        put_back(&mut self.records(), &mut Aside { session, places, home, told: &mut locked(&self.told) }, None)
    }

    /// Does `run` with no other JVM of ours at its servers, again if it was held back at one. Call it with no JVM
    /// running, and restore afterwards.
    pub fn alone<T, E: From<Halt>>(&self, mut run: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        loop {
            // In the order of their names, so that two engines cannot wait for each other.
            let (contested, mut locks) = (self.records().turns.contested.clone(), Vec::new());
            for (name, endpoint) in &contested {
                let doing = turns::doing(endpoint);
                let tell = || {
                    self.session.console.info(format!("Taking turns with another module or build whose tests {doing}."))
                };
                locks.push(turns::wait_for(self.session, &self.locks(), name, || self.first_wait.call_once(tell))?);
            }
            self.records().held = contested.into_keys().chain([ANY_SERVER.into()]).collect();
            let result = run();
            self.records().held.clear();
            let stop = self.records().stop.clone();
            match stop {
                None => return result,
                Some(Stop::Busy(_)) => self.restore().map_err(|error| Halt::Broken(console::explain(&error)))?,
                Some(Stop::CannotKeep { path, reason }) => Err(Halt::Broken(format!(
                    "A test was about to change {}, and flaky cannot keep a copy in {}: {reason}. So the test was \
                     stopped. Make room or move the file away, or leave the test out with {}exclude",
                    path.display(),
                    self.home.display(),
                    self.session.request.commands.option_prefix
                )))?,
            }
        }
    }

    fn records(&self) -> MutexGuard<'_, Records> {
        locked(&self.records)
    }

    fn locks(&self) -> PathBuf {
        self.home.join("locks")
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        match self.restore() {
            Ok(()) => {
                let records = self.records();
                records.uncertain.hand_back();
                records.store.remove().unwrap_or_else(|error| tracing::warn!("{error}"));
            }
            Err(error) => self.session.console.warn(console::explain(&error)),
        }
    }
}

/// `killed_at` is for the records of an engine that was killed.
fn put_back(records: &mut Records, aside: &mut Aside, killed_at: Option<SystemTime>) -> Result<()> {
    records.catch_up()?;
    let left_changed = restore::restore(records, aside, killed_at)?;
    if killed_at.is_none() {
        records.reads.learn(aside.session, aside.places);
        records.reads.compare(aside.session, &left_changed);
    }
    (records.journal, records.stop, records.turns.shared) = Default::default();
    records.store.clear().with_context(|| format!("Cannot clear {}", records.store.folder.display()))
}
