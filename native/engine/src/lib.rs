//! The pipeline: takes a request from a build tool, runs test JVMs, and writes reports and patches.
//!
//! The engine never reads the host's working directory or environment, because daemons reuse the process.

pub mod build;
mod clock;
mod commands;
pub mod console;
mod data_files;
mod detection;
pub mod event;
pub mod explain;
pub mod files;
mod gaps;
pub mod gate;
pub mod git;
pub mod goals;
pub mod history;
mod job;
pub mod jvm;
pub mod kinds;
pub mod log;
pub mod memo;
pub mod meter;
mod mutex;
pub mod options;
pub mod pages;
pub mod repair;
pub mod report;
pub mod request;
pub mod results;
pub mod secrets;
pub mod session;
pub mod since;
pub mod state;
mod tuning;
mod whole_file;

pub use job::Job;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
