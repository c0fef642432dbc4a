//! `report.json`: its shape, and how it is made, stored and shown.

mod edit;
mod inputs;
mod model;
mod orders;
mod parallel;
mod race;
pub mod shards;
pub mod store;
mod surroundings;
pub mod text;
mod undone;

#[cfg(test)]
mod tests;

pub use inputs::inputs;
pub use model::*;
pub use parallel::{ParallelMode, Sharing};
pub use race::{Moment, Race, Shape, Step};
pub use surroundings::{surroundings, with_data_files};
