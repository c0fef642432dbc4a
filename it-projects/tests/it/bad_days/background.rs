//! Builds that run while a test acts on them, and the processes that they start.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use flaky_it::{Output, Project};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

/// Far more than a busy machine needs, and far less than the samples' processes would last if left alone.
const PATIENCE: Duration = Duration::from_secs(400);
const LOG: &str = "../background.log";
/// Where the samples list their processes.
pub const PIDS: &str = "../pids";

/// Killed when dropped, so that a failing test leaves nothing running.
pub struct Build<'a> {
    project: &'a Project,
    child: Child,
}

impl<'a> Build<'a> {
    pub fn start(project: &'a Project, command: &Command) -> Self {
        let log = File::create(project.path(LOG)).unwrap();
        // A shell's background jobs ignore SIGINT, and their children would inherit that.
        let mut command = super::wrapped(project, &["env", "--default-signal=INT"], command);
        let child = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        Self { project, child }
    }

    /// Returns once the `stalling` sample waits in a test.
    pub fn stalled(project: &'a Project, command: &Command) -> Self {
        project.write(PIDS, "");
        let mut build = Self::start(project, command);
        build.run_until(|| !listed(project).is_empty());
        build
    }

    #[track_caller]
    pub fn run_until(&mut self, condition: impl Fn() -> bool) {
        eventually(|| condition() || self.child.try_wait().unwrap().is_some());
        assert!(condition(), "the build did not get there:\n{}", self.project.read(LOG));
    }

    pub fn signal(&self, signal: Signal) {
        send(Pid::from_u32(self.child.id()), signal);
    }

    #[track_caller]
    pub fn end(mut self) -> Output {
        let ended = eventually(|| self.child.try_wait().unwrap().is_some());
        let text = self.project.read(LOG);
        assert!(ended, "the build did not end:\n{text}");
        Output { success: self.child.wait().unwrap().success(), text }
    }
}

impl Drop for Build<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn listed(project: &Project) -> Vec<Pid> {
    project.read(PIDS).split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}

/// Also lets the `stalling` sample run through again.
#[track_caller]
pub fn assert_listed_processes_end(project: &Project) {
    let mut left = listed(project);
    assert!(!left.is_empty(), "the sample started nothing");
    eventually(|| {
        left.retain(|pid| is_alive(*pid));
        left.is_empty()
    });
    left.iter().for_each(|pid| send(*pid, Signal::Kill));
    assert!(left.is_empty(), "{left:?} lived on");
    fs::remove_file(project.path(PIDS)).unwrap();
}

pub fn is_alive(pid: Pid) -> bool {
    with_live(pid, |_| ()).is_some()
}

pub fn parent(pid: Pid) -> Pid {
    with_live(pid, Process::parent).flatten().expect("the process is alive")
}

pub fn send(pid: Pid, signal: Signal) {
    with_live(pid, |process| process.kill_with(signal));
}

fn with_live<T>(pid: Pid, action: impl FnOnce(&Process) -> T) -> Option<T> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie).map(action)
}

pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
