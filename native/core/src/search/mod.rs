//! The search for tests that depend on their order.

mod shard;

pub use shard::Shard;
