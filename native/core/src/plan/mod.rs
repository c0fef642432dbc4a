//! Which orders to try. Nothing here runs one.

pub mod aim;
mod costs;
pub mod sweep;
mod tuscan;

pub use costs::Costs;
pub use tuscan::tuscan_orders;
