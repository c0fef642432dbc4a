//! Planning, shrinking and judging, for every kind of flakiness.
//!
//! This crate knows nothing of files, processes, JNI or build tools. It sees the world through [`run::Executor`],
//! so its tests drive it with a simulated suite.

pub mod cause;
pub mod judge;
mod kind;
pub mod plan;
pub mod run;
pub mod search;
pub mod shrink;
pub mod state;
pub mod suite;
pub mod tuning;

pub use kind::Kind;

#[cfg(test)]
mod fixtures;
#[cfg(test)]
mod simulation;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
