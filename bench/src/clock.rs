//! Measures a command together with everything that it starts.

use std::process::{Command, Output};
use std::time::Instant;

use anyhow::{Context, Result};

/// In seconds.
#[derive(Clone, Copy)]
pub struct Time {
    pub wall: f64,
    /// Not known on Windows.
    pub cpu: Option<f64>,
}

pub fn time(command: &mut Command) -> Result<(Output, Time)> {
    let (cpu_before, started) = (cpu_of_children(), Instant::now());
    let output = command
        .output()
        .with_context(|| format!("Cannot start {}: is it on PATH?", command.get_program().display()))?;
    let wall = started.elapsed().as_secs_f64();
    let cpu = cpu_of_children().zip(cpu_before).map(|(after, before)| after - before);
    Ok((output, Time { wall, cpu }))
}

/// The system counts a process only once it has been waited for, and Gradle's client does not wait for its daemon.
/// Linux hands us such orphans if we ask.
#[cfg(unix)]
fn cpu_of_children() -> Option<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    use nix::sys::wait::{WaitPidFlag, waitpid};

    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true).ok()?;
    let patience = Instant::now();
    while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok() && patience.elapsed().as_secs() < 5 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    Some((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
fn cpu_of_children() -> Option<f64> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_time_of_an_orphan_counts() {
        // The system ends the loop once it has used one second of CPU.
        let (_, time) = time(Command::new("sh").args(["-c", "(ulimit -t 1; while :; do :; done) &"])).unwrap();
        assert!(time.cpu.unwrap() > 0.5, "{:?}", time.cpu);
    }
}
