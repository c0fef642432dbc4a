//! The JVMTI agent that fingerprints shared state between tests, and follows a JVM's files and connections.
//!
//! The agent is a guest. It calls no Java method, so it initialises no class and runs none of the project's code. It
//! neither tags objects nor asks for their hash codes, since both shift the identity hashes that tests get later.
//! Only `put_back` does more, in a JVM that is started for it.

mod agent;
pub mod disk;
mod heap;
mod put_back;
mod secrets;
mod settings;
mod vm;
mod watch;

pub use secrets::{MASK, SECRET_END, SECRET_START, Secrecy, is_plain};
pub use settings::{JournalSettings, Settings, Task};
