//! The pipeline: takes a request from a build tool, runs test JVMs, and writes reports and patches.
//!
//! The engine never reads the host's working directory or environment, because daemons reuse the process.

pub mod event;
pub mod report;
pub mod request;
