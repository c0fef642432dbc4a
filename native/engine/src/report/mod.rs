//! `report.json`: its shape, and how it is made, stored and shown.

mod edit;
mod model;
pub mod shards;
pub mod store;

pub use edit::key;
pub use model::*;
