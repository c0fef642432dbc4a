//! The HTML pages. Each is one file that works offline, and reads well even where scripts are blocked.
//!
//! The Rust files shape the data, `templates` escapes and lays it out, and `assets` is inlined in every page.

mod cause;
mod diff;
mod frame;
mod history;
mod index;
mod race;
mod report;
mod words;

pub use history::history;
pub use index::{Module, index};
pub use report::{Links, report};

/// The name of a module's page in its output folder.
pub const REPORT: &str = "report.html";
