//! Runs the installed plugins on copies of the builds in `samples/`, through real Maven and Gradle, or the engine alone.
//!
//! Run `scripts/install` first. `MAVEN_OPTS` may name the local repository that it installed to, and `FLAKY_LIBRARY` a
//! newer build of the native library, which saves installing again after a change to the engine.

mod copies;
mod daemon;
mod engine;
mod jvm;
mod kept;
mod output;
mod postgres;
mod project;
#[cfg(unix)]
mod quick_java;
mod report;
mod tools;
mod turns;

pub use daemon::Daemon;
pub use output::Output;
pub use postgres::Postgres;
pub use project::Project;
pub use report::{Cause, Report};
pub use tools::{PLUGIN, option_names, repository, tool};
