//! The patched copy of the tests. Nothing here writes to the user's sources.

mod compiler;
mod javac;
mod lines;
mod sources;
mod workspace;

pub use compiler::{Built, Compiler};
pub use sources::Sources;
pub use workspace::{Difference, Workspace};
