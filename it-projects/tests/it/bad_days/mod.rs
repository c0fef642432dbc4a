//! Interrupts, kills, unruly tests, failing disks and awkward names.
//!
//! The engine's unit tests cover strangers on the channel (`jvm/channel.rs`).
#![cfg(target_os = "linux")]

mod background;
mod names;
mod panic;
mod rowdy;
mod stopping;
mod storage;

use std::process::Command;

use flaky_it::{PLUGIN, Project};

/// The Maven command that runs one goal.
fn goal(project: &Project, name: &str, args: &[&str]) -> Command {
    project.maven_command(&[&[format!("{PLUGIN}:{name}").as_str()], args].concat())
}

/// `command` as the last arguments of `wrapper`.
fn wrapped(project: &Project, wrapper: &[&str], command: &Command) -> Command {
    let mut whole = project.command(wrapper[0]);
    whole.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    whole
}

/// The one finding of the `stalling` sample.
const VICTIM: [(&str, &str); 1] = [("days.DefaultsTest#hasNoMode", "victim")];
