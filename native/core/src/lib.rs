//! Planning, shrinking and classifying.
//!
//! This crate knows nothing of files, processes, JNI or build tools. It sees the world through [`run::Executor`],
//! so its tests drive it with a simulated suite.

pub mod run;
pub mod search;
pub mod state;
pub mod suite;
