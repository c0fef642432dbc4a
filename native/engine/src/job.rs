//! One request, carried out on a thread of its own while the host polls for events.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam::channel::{Receiver, unbounded};

use crate::console::{self, Console};
use crate::event::Event;
use crate::goals::{self, Answer};
use crate::log;
use crate::options::Options;
use crate::request::Request;
use crate::session::Session;

/// Syntax trees and call graphs are walked recursively.
const STACK_BYTES: usize = 32 << 20;

/// Dropping a job cancels it and waits until its test JVMs are gone.
pub struct Job {
    events: Receiver<Event>,
    cancelled: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Job {
    pub fn start(request_json: &str) -> Self {
        let (sender, events) = unbounded();
        let cancelled = Arc::new(AtomicBool::new(false));
        let (json, console, flag) = (request_json.to_owned(), Console::new(sender.clone()), Arc::clone(&cancelled));
        let (last, masker) = (sender.clone(), Arc::clone(&console.masker));
        let work = move || {
            let event = match carry_out(&json, console, flag) {
                Ok(Answer::Done) => Event::Succeeded,
                Ok(Answer::No(why)) => Event::Failed(masker.own(&why)),
                Err(error) => Event::Error(masker.own(&console::explain(&error))),
            };
            let _ = last.send(event);
        };
        let spawned = std::thread::Builder::new().name("flaky".into()).stack_size(STACK_BYTES).spawn(work);
        if let Err(error) = &spawned {
            let _ = sender.send(Event::Error(format!("The engine's thread did not start: {error}")));
        }
        Self { events, cancelled, thread: spawned.ok() }
    }

    /// The next event, or nothing if none came within `wait`.
    pub fn next(&self, wait: Duration) -> Option<Event> {
        self.events.recv_timeout(wait).ok()
    }

    /// The goal stops its runs, writes what it has learnt, and still sends a last event.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn carry_out(json: &str, console: Console, cancelled: Arc<AtomicBool>) -> Result<Answer> {
    let request: Request =
        serde_json::from_str(json).context("The plugin sent a request that the engine cannot read")?;
    let options = Options::parse(&request.options, &request.goal)?;
    if options.skip {
        console.info("Skipped, as flaky.skip is set.");
        return Ok(Answer::Done);
    }
    let session = Session::open(request, options, console, cancelled)?;
    // The shim falls back to the build directory when it cannot load this library from the temporary one.
    if session.request.host.temp_dir == session.request.module.build_dir {
        session.console.warn(format!(
            "The temporary directory (java.io.tmpdir) is full, read-only or noexec, so flaky uses {} instead.",
            session.shown(&session.request.host.temp_dir)
        ));
    }
    guarded(&session, goals::run)
}

/// Runs a goal with the log open, and turns a panic into an error.
fn guarded(session: &Session, goal: impl FnOnce(&Session) -> Result<Answer>) -> Result<Answer> {
    let path = session.logs().join(format!("{}.log", session.request.goal));
    let _log = log::open(&path, &session.masker)?;
    catch_unwind(AssertUnwindSafe(|| goal(session))).unwrap_or_else(|_| {
        Err(anyhow::anyhow!("flaky hit a bug of its own. Please report it, and attach {}", path.display()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_that_names_a_log_holding_it() {
        let dir = tempfile::tempdir().unwrap();
        let (session, _events) = Session::for_test(dir.path(), &[]);
        let error = guarded(&session, |_| panic!("out of cheese")).err().unwrap().to_string();
        let log = session.logs().join("detect.log");
        assert!(error.ends_with(&log.display().to_string()), "{error}");
        assert!(std::fs::read_to_string(log).unwrap().contains("out of cheese"));
    }

    #[test]
    fn the_console_the_log_and_the_last_event_pass_the_masker() {
        let dir = tempfile::tempdir().unwrap();
        let request = serde_json::json!({
            "goal": "replay",
            "module": { "build_dir": dir.path() },
            "commands": { "template": ["plum-otter-41"] },
            "host": { "environment": { "DB_PASSWORD": "plum-otter-41" } },
            "warnings": ["odd plum-otter-41"],
        });
        let job = Job::start(&request.to_string());
        let next = || job.next(Duration::from_secs(60)).unwrap();
        assert_eq!(next(), Event::Warning("odd ***".into()));
        assert_eq!(next(), Event::Error("There is no report to replay from. Run *** first.".into()));

        let (session, _events) = Session::for_test(dir.path(), &[]);
        session.masker.learn_build(&serde_json::from_value(request).unwrap());
        assert!(guarded(&session, |_| panic!("no plum-otter-41")).is_err());
        assert!(std::fs::read_to_string(session.logs().join("detect.log")).unwrap().contains("no ***"));
    }

    #[test]
    fn a_malformed_request_ends_with_an_error() {
        let event = Job::start("{").next(Duration::from_secs(60));
        assert!(matches!(event, Some(Event::Error(text)) if text.contains("cannot read")));
    }
}
