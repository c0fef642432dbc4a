//! What is particular to Kotlin files: reading their declarations, and writing neutral code in their language.

mod outline;
mod placeholders;
#[cfg(test)]
mod tests;
mod translate;

pub(super) use outline::outline;
pub(super) use translate::{Form, translate};

/// Whether the class stands for a file's top-level members or a package's, which Kotlin imports one by one.
pub(super) fn is_a_file(class: &str) -> bool {
    class.ends_with("Kt") || class.rsplit('.').next().is_some_and(|name| name.starts_with(char::is_lowercase))
}
