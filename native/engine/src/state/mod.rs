//! Shared state from the engine's side: loading the probe, and what the bytecode says about who reads and writes what.

mod agent;
mod code;
mod entries;
mod local;
mod races;
mod readers;
mod sites;
mod subject;
#[cfg(test)]
mod tests;
mod writes;

pub use agent::{agent_args, check_agent};
pub use code::{Code, code};
pub use races::reads_a_setting;
pub use readers::readers;
pub use sites::{WRITES, locate, write_that_ran, writer_sites};
pub use subject::is_field;
