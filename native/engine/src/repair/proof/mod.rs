//! The runs that show whether a patch works, and whether it breaks anything.

mod regression;
mod restored;
mod witness;

use std::path::Path;
use std::sync::Arc;

use flaky_core::run::Variant;
pub use regression::{fails, regression};
pub use restored::Control;
pub use witness::{Witness, replay};

/// `variant` with these patched classes as well.
pub fn patched(variant: &Variant, classes: &Path) -> Arc<Variant> {
    let mut variant = variant.clone();
    variant.classes_ahead.insert(0, classes.to_owned());
    Arc::new(variant)
}
