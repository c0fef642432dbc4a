//! The runs that show whether a patch works, and whether it breaks anything.

mod regression;
mod replay;
mod restored;
#[cfg(test)]
mod tests;
mod witness;

pub use regression::{failures, regression};
pub use replay::{Replayed, holds_under, replay};
pub use restored::Control;
pub use witness::Witness;
