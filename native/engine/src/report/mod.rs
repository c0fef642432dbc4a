//! `report.json`: its shape, and how it is made, stored and shown.

mod model;

pub use model::*;
