//! A child process with all its descendants, and the end of what it printed.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::mutex::locked;

/// Tests may print gigabytes, and the end is what explains a failure.
const KEPT_OUTPUT_BYTES: usize = 256 << 10;
const POLL: Duration = Duration::from_millis(1);

/// Dropping it kills the whole tree.
pub struct Process {
    child: Box<dyn ChildWrapper>,
    output: Arc<Mutex<VecDeque<u8>>>,
    pump: JoinHandle<()>,
}

impl Process {
    /// Starts `command` in a process group of its own, with `input` as the whole of its standard input.
    pub fn start(mut command: Command, input: String) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let (mut printed, printer) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(printer.try_clone()?).stderr(printer);
        let mut wrapped = CommandWrap::from(command);
        #[cfg(unix)]
        wrapped.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        wrapped.wrap(process_wrap::std::JobObject);
        let mut child = wrapped.spawn().with_context(|| format!("Cannot start {program}"))?;
        // The command holds our end of the output pipe, which would keep it open for ever.
        drop(wrapped);

        if let Some(mut stdin) = child.stdin().take() {
            // A process that died at once is reported with its output, not as a broken pipe.
            std::thread::spawn(move || drop(stdin.write_all(input.as_bytes())));
        }
        let output = Arc::new(Mutex::new(VecDeque::new()));
        let kept = Arc::clone(&output);
        let pump = std::thread::spawn(move || {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = printed.read(&mut chunk) {
                let mut kept = locked(&kept);
                kept.extend(&chunk[..length]);
                let excess = kept.len().saturating_sub(KEPT_OUTPUT_BYTES);
                kept.drain(..excess);
            }
        });
        Ok(Self { child, output, pump })
    }

    /// How the process itself ended, if it does so within `wait`.
    pub fn exit_within(&mut self, wait: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = self.child.inner_mut().try_wait().ok().flatten();
            if status.is_some() || start.elapsed() >= wait {
                return status;
            }
            std::thread::sleep(POLL);
        }
    }

    /// Kills the tree, and returns the end of what it printed.
    pub fn end(&mut self) -> String {
        self.kill();
        // A descendant that left the group can hold the pipe open, so the wait is bounded.
        let start = Instant::now();
        while !self.pump.is_finished() && start.elapsed() < 100 * POLL {
            std::thread::sleep(POLL);
        }
        let mut output = locked(&self.output);
        String::from_utf8_lossy(output.make_contiguous()).into_owned()
    }

    fn kill(&mut self) {
        // Both fail only when nothing is left to kill.
        let _ = self.child.start_kill();
        let _ = self.child.inner_mut().wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, input: &str) -> Process {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Process::start(command, input.into()).unwrap()
    }

    #[test]
    fn only_the_end_of_the_output_is_kept() {
        let mut process = shell("head -c 3000000 /dev/zero; cat >&2; exit 3", "last words");
        assert_eq!(process.exit_within(Duration::from_secs(60)).unwrap().code(), Some(3));
        let output = process.end();
        assert_eq!(output.len(), KEPT_OUTPUT_BYTES);
        assert!(output.ends_with("last words"));
    }

    #[test]
    fn descendants_end_with_it() {
        let mut process = shell("sleep 600 &", "");
        process.exit_within(Duration::from_secs(60)).unwrap();
        assert!(!process.pump.is_finished(), "the grandchild holds the pipe");
        process.end();
        assert!((0..6000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            process.pump.is_finished()
        }));
    }
}
