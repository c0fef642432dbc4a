//! Makes every run start from the same files and have its servers to itself, so that nothing outside a JVM hides a
//! cause or fakes one.
//!
//! The agent in each test JVM keeps the original of whatever it changes, and a journal. The user and other programs may
//! be at work too, so only what that journal shows is undone without keeping a copy.

mod aside;
mod books;
mod decision;
mod doubts;
mod home;
mod jvm_folder;
mod ledger;
mod restore;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod traces;
mod turns;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use aside::{Aside, Told, shown};
use books::Books;
use flaky_core::run::Halt;
use flaky_probe::disk::{ANY_SERVER, Places, Resource, Stop, resolved};
pub use jvm_folder::JvmFolder;
use store::Store;
use survey::Survey;

use crate::console;
use crate::request::Execution;
use crate::session::Session;

/// How long the JVMs of a killed engine are taken to have gone on writing after their last entry.
const AFTER_A_KILL: Duration = Duration::from_secs(1);

/// Leaves the files as it found them when it is dropped.
pub struct Guard<'a> {
    session: &'a Session,
    places: Places,
    home: PathBuf,
    has_agent: bool,
    books: Mutex<Books>,
    told: Mutex<Told>,
    first_wait: Once,
}

impl<'a> Guard<'a> {
    /// Call it before the first run. It first puts back what a killed engine has left.
    pub fn new(session: &'a Session, execution: &Execution) -> Result<Self> {
        let loads = crate::state::check_agent(session, execution).inspect_err(|error| {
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
            let mut books = Books::new(store);
            put_back(&mut books, &mut Aside { session, places: &places, home: &home, told: &mut told }, Some(end))?;
            books.store.remove()?;
        }
        let store = Store::create(&home, &module).with_context(|| format!("Cannot write to {}", home.display()))?;
        let (books, told) = (Mutex::new(Books::new(store)), Mutex::new(told));
        Ok(Self { session, places, home, has_agent, books, told, first_wait: Once::new() })
    }

    /// Why JVMs must not overlap, if they must not. Call it whenever one has ended; others may still be running.
    pub fn meeting(&self) -> Result<Option<String>> {
        let mut books = self.books();
        books.catch_up()?;
        if !self.has_agent {
            return Ok(Some("there is no telling which files and servers they use".into()));
        }
        let cases =
            Survey { ledger: &books.ledger, places: &self.places, end: SystemTime::now() }.cases(&books.store.folder);
        let file = traces::shared_file(&cases, &books.ledger.appended, &books.habits, &self.places.root_dir);
        let file = file.or(if let Some(Stop::CannotKeep { path, .. }) = &books.stop { Some(path) } else { None });
        Ok(books.turns.meeting.clone().or(file.map(|file| format!("tests write {}", shown(&self.places, file)))))
    }

    /// What tests of different classes have done since the last restore, such as `bind port 8080`.
    pub fn shared_by_classes(&self) -> Option<String> {
        let books = self.books();
        Some(match traces::shared_by_classes(&books.ledger, &books.habits, &self.places.root_dir)? {
            Resource::File(path) => format!("write {}", shown(&self.places, path)),
            Resource::Endpoint(endpoint) => turns::doing(endpoint),
        })
    }

    /// Call it with no JVM running.
    pub fn restore(&self) -> Result<()> {
        let Self { session, places, home, .. } = self;
        put_back(&mut self.books(), &mut Aside { session, places, home, told: &mut locked(&self.told) }, None)
    }

    /// Does `run` with no other JVM of ours at its servers, again if it was held back at one. Call it with no JVM
    /// running, and restore afterwards.
    pub fn alone<T, E: From<Halt>>(&self, mut run: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        loop {
            // In the order of their names, so that two engines cannot wait for each other.
            let (contested, mut locks) = (self.books().turns.contested.clone(), Vec::new());
            for (name, endpoint) in &contested {
                let doing = turns::doing(endpoint);
                let tell = || {
                    self.session.console.info(format!("Taking turns with another module or build whose tests {doing}."))
                };
                locks.push(turns::wait_for(self.session, &self.locks(), name, || self.first_wait.call_once(tell))?);
            }
            self.books().held = contested.into_keys().chain([ANY_SERVER.into()]).collect();
            let result = run();
            self.books().held.clear();
            let stop = self.books().stop.clone();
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

    fn books(&self) -> MutexGuard<'_, Books> {
        locked(&self.books)
    }

    fn locks(&self) -> PathBuf {
        self.home.join("locks")
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        match self.restore() {
            Ok(()) => {
                let books = self.books();
                books.doubts.hand_back();
                books.store.remove().unwrap_or_else(|error| tracing::warn!("{error}"));
            }
            Err(error) => self.session.console.warn(console::explain(&error)),
        }
    }
}

/// `killed_at` is for the books of an engine that was killed.
fn put_back(books: &mut Books, aside: &mut Aside, killed_at: Option<SystemTime>) -> Result<()> {
    books.catch_up()?;
    restore::restore(books, aside, killed_at)?;
    (books.ledger, books.stop) = Default::default();
    books.store.clear().with_context(|| format!("Cannot clear {}", books.store.folder.display()))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
