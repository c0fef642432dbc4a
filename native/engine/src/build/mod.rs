//! Runs tests as the build would: which classes and methods it selects, and how it starts their JVM.

mod class_root;
mod command;
mod java_version;
mod old_frameworks;
mod selection;
#[cfg(test)]
mod testing;

pub use command::{Launch, launch};
pub use java_version::java_version;
pub use old_frameworks::old_frameworks;
pub use selection::{TestFilter, candidates, class_and_method, named_units, select};
