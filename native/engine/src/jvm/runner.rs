//! One test JVM, from its start to its end.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam::channel::RecvTimeoutError;
use flaky_core::run::{Disturbance, Halt, Parallelism};
use itertools::Itertools;
use tempfile::TempPath;

use super::channel::{Channel, Listener};
use super::masking::Masking;
use super::process::Process;
use super::wire::{self, Message};
use super::{debugger, disturbance};
use crate::files::{Guard, JvmFolder};
use crate::request::Execution;
use crate::session::Session;
use crate::{build, console, log};

/// How often a wait checks for an interrupt or a spent budget.
const SLICE: Duration = Duration::from_millis(50);
const TICK: Duration = Duration::from_millis(1);
const START_LIMIT: Duration = Duration::from_secs(120);
/// For a thread dump, and for shutdown hooks.
const GRACE: Duration = Duration::from_secs(3);
const TIME_TO_UNDO: Duration = Duration::from_secs(20);
const TEMP_DIR: &str = "tmp";
const CRASH_LOG: &str = "crash.log";

/// What a JVM is started with, beyond the build's own settings.
#[derive(Clone, Default)]
pub struct JvmOptions {
    pub jvm_args: Vec<String>,
    pub disturbance: Disturbance,
    /// Placed ahead of the classpath.
    pub classes: Option<PathBuf>,
    pub is_faithful: bool,
    pub probe: bool,
    /// It waits for a debugger there, and has no time limit.
    pub debug_port: Option<u16>,
    /// The jars of the JDBC drivers to hook.
    pub drivers: Vec<PathBuf>,
    /// From 1. JVMs that overlap have different numbers.
    pub fork: usize,
    /// Where two JVMs run one trial: the file through which they take turns, and the temporary folder of both.
    pub turns_file: Option<PathBuf>,
    pub temp_dir: Option<PathBuf>,
    /// Set once nobody waits for the outcome. The JVM then ends as if the build were interrupted.
    pub unwanted: Arc<AtomicBool>,
}

impl JvmOptions {
    pub fn is_unwanted(&self) -> bool {
        self.unwanted.load(Ordering::Relaxed)
    }

    fn carry_on(&self, session: &Session) -> Result<(), Halt> {
        session.carry_on()?;
        if self.is_unwanted() { Err(Halt::Cancelled) } else { Ok(()) }
    }
}

pub enum Received {
    Message(Message),
    Silence,
    /// The JVM ended without saying `done`.
    Gone,
}

pub struct Runner<'a> {
    session: &'a Session,
    files: &'a Guard<'a>,
    pub options: &'a JvmOptions,
    has_rows_to_undo: bool,
    channel: Channel,
    masking: Masking<'a>,
    process: Process,
    /// The JVM deletes this as the last step of its shutdown.
    sentinel: TempPath,
    /// Last, so that it is removed once nothing writes to it.
    pub scratch: JvmFolder<'a>,
}

impl<'a> Runner<'a> {
    pub fn start(
        session: &'a Session,
        execution: &Execution,
        files: &'a Guard,
        options: &'a JvmOptions,
    ) -> Result<Self, Halt> {
        options.carry_on(session)?;
        let mut listener = Listener::open().map_err(broken)?;
        let sentinel = sentinel(session).map_err(broken)?;
        let scratch = listener.port().and_then(|port| JvmFolder::new(files, port)).map_err(broken)?;
        let mut process = spawn(session, execution, options, &listener, &sentinel, &scratch).map_err(broken)?;
        let started = Instant::now();
        loop {
            if let Some(channel) = listener.poll().map_err(broken)? {
                let masking = Masking::new(&session.masker);
                let has_rows_to_undo = false;
                return Ok(Self {
                    session,
                    files,
                    options,

                    has_rows_to_undo,
                    channel,
                    masking,
                    process,
                    sentinel,
                    scratch,
                });
            }
            options.carry_on(session)?;
            is_free(&scratch)?;
            if process.exit_within(TICK).is_some() || started.elapsed() > START_LIMIT && options.debug_port.is_none() {
                let output = session.masker.printed(&process.end());
                tracing::error!("the JVM did not start:\n{output}");
                let said = output.lines().filter(|line| !line.trim().is_empty()).take(3).join(" ");
                return Err(Halt::Broken(format!(
                    "The test JVM did not start: {said}\nCheck the JVM arguments that the build gives its tests."
                )));
            }
        }
    }

    pub fn send(&mut self, lines: &str) {
        self.channel.send(lines);
    }

    /// The next message about the work in hand. Warnings and errors are dealt with here.
    pub fn listen(&mut self, limit: Duration) -> Result<Received, Halt> {
        let start = Instant::now();
        loop {
            self.options.carry_on(self.session)?;
            let received = self.channel.receive(SLICE).inspect(|_| self.files.learn_secrets());
            match received.map(|message| self.masking.apply(message)) {
                Ok(message) if message.name() == "warning" => self.session.console.warn(message.field(1)),
                Ok(message) if message.name() == "error" => return Err(Halt::Broken(message.field(1).into())),
                Ok(message) if message.name() == "server" => {
                    self.has_rows_to_undo = true;
                    self.session.note_a_database_server();
                }
                Ok(message) => {
                    self.has_rows_to_undo &= message.name() != "done";
                    return Ok(Received::Message(message));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(Received::Gone),
                Err(RecvTimeoutError::Timeout) => is_free(&self.scratch)?,
            }
            if start.elapsed() >= limit {
                return Ok(Received::Silence);
            }
        }
    }

    /// Empty if the JVM is too far gone to answer.
    pub fn thread_dump(&mut self) -> Result<String, Halt> {
        self.send(&wire::line(&["dump"]));
        while let Received::Message(message) = self.listen(GRACE)? {
            if message.name() == "dump" {
                return Ok(message.field(1).into());
            }
        }
        Ok(String::new())
    }

    /// Once they have run, HotSpot would still wait 300 ms for any thread in a native call, such as a server's.
    pub fn await_shutdown_hooks(&mut self) {
        self.channel.close();
        let start = Instant::now();
        while self.sentinel.exists() && start.elapsed() < GRACE && self.process.exit_within(TICK).is_none() {}
    }

    /// Gives a JVM that is on its way out the time to finish, and says how it ended.
    pub fn await_exit(&mut self) -> String {
        self.channel.close();
        self.process.exit_within(GRACE).map_or("it closed our channel".into(), |status| status.to_string())
    }

    /// Kills what is left, and returns the end of what was printed, which is not yet masked.
    pub fn end(&mut self) -> String {
        self.undo_rows();
        let output = self.process.end();
        self.files.learn_secrets();
        self.keep_crash_log();
        output
    }

    /// A JVM that is about to be killed first takes back what it wrote to servers. If it cannot, the next one does.
    fn undo_rows(&mut self) {
        if !std::mem::take(&mut self.has_rows_to_undo) {
            return;
        }
        self.send(&wire::line(&["undo"]));
        let started = Instant::now();
        while let Ok(message) = self.channel.receive(TIME_TO_UNDO.saturating_sub(started.elapsed())) {
            match message.name() {
                "undone" | "done" => return,
                "kept" => self.session.note_rows_kept(String::new(), self.masking.apply(message).field(1)),
                _ => {}
            }
        }
        if self.files.has_rows_to_undo() {
            self.session
                .console
                .warn("A JVM ended with rows of its tests in a database. The next to connect takes them back.");
        }
    }

    /// Only the part about the thread that crashed, because the rest lists the environment.
    fn keep_crash_log(&self) {
        let Ok(bytes) = std::fs::read(self.scratch.path().join(CRASH_LOG)) else { return };
        let log = String::from_utf8_lossy(&bytes);
        let about_the_thread = log.split("P R O C E S S").next().unwrap_or_default();
        log::keep(about_the_thread, &self.session.logs().join(CRASH_LOG), &self.session.masker);
    }
}

pub fn broken(error: anyhow::Error) -> Halt {
    Halt::Broken(console::explain(&error))
}

/// The guard knows why the agent holds a JVM back, and what to do about it.
fn is_free(scratch: &JvmFolder) -> Result<(), Halt> {
    scratch.stop().map_or(Ok(()), |stop| Err(Halt::Broken(format!("The agent held a JVM back: {stop:?}"))))
}

/// In our own folder, where the guard of files does not look.
fn sentinel(session: &Session) -> anyhow::Result<TempPath> {
    let file = tempfile::Builder::new().prefix("jvm-").tempfile_in(session.logs());
    Ok(file.with_context(|| format!("Cannot write to {}", session.logs().display()))?.into_temp_path())
}

fn spawn(
    session: &Session,
    execution: &Execution,
    options: &JvmOptions,
    listener: &Listener,
    sentinel: &Path,
    scratch: &JvmFolder,
) -> anyhow::Result<Process> {
    let host = &session.request.host;
    let private: PathBuf = scratch.path().join(TEMP_DIR);
    std::fs::create_dir(&private)?;

    // A build may ask for a heap dump, which would be one for each of our JVMs.
    let no_heap_dump = "-XX:-HeapDumpOnOutOfMemoryError".into();
    let mut args = vec![no_heap_dump, format!("-XX:ErrorFile={}", scratch.path().join(CRASH_LOG).display())];
    if !execution.jvm_args.iter().any(|arg| arg.starts_with("-Djava.io.tmpdir=")) {
        args.push(format!("-Djava.io.tmpdir={}", options.temp_dir.as_ref().unwrap_or(&private).display()));
    }
    args.extend(debugger::announce(session, options)?);
    args.extend(scratch.agent.iter().chain(&options.jvm_args).cloned());
    args.extend(disturbance::jvm_args(session, execution, options, scratch.path())?);
    let traces_writes = options.disturbance.questions().next().is_some();
    args.extend(
        (traces_writes || !options.drivers.is_empty()).then(|| format!("-javaagent:{}", host.runner_jar.display())),
    );
    let classes = options.classes.as_slice();
    let launch = build::launch(execution, &host.runner_jar, classes, &args, scratch.path(), options.fork)?;

    let mut input: String =
        launch.properties.iter().map(|(name, value)| wire::line(&["property", name, value])).collect();
    input.extend(execution.enable_assertions.then(|| wire::line(&["assertions"])));
    input.extend(execution.frameworks.iter().map(|name| wire::line(&["framework", name])));
    input.extend(execution.framework_settings.iter().map(|(key, value)| wire::line(&["setting", key, value])));
    let is_assumed = options.disturbance.parallelism() == Some(Parallelism::AssumedThreads);
    input.extend(is_assumed.then(|| wire::line(&["setting", "assumeParallel", "true"])));
    let no_timeouts = ["setting", "platform.junit.jupiter.execution.timeout.mode", "disabled"];
    input.extend(options.debug_port.map(|_| wire::line(&no_timeouts)));
    input.extend(traces_writes.then(|| wire::line(&["setting", "traceWrites", "true"])));
    input.extend(options.drivers.iter().map(|jar| wire::line(&["setting", "driver", &jar.to_string_lossy()])));
    input.push_str(&wire::line(&["setting", "journals", &scratch.journals_of_rows().to_string_lossy()]));
    input.extend(options.probe.then(|| wire::line(&["probe"])));
    input.push_str(&wire::line(&["sentinel", &sentinel.to_string_lossy()]));
    input.push_str(&listener.connect_line()?);
    Process::start(launch.command, input)
}
