//! Trials, what they show, and the one way to have them run.

mod alike;
mod disturbance;
mod executor;
mod outcome;
mod pool;
mod sample;
mod scheduler;
mod touch;
mod trial;

pub use alike::ended_both_ways;
pub use disturbance::{Dimension, Disturbance, Factor, HashOrder, Late, Tracing, seed_for};
pub use executor::{Executor, Halt, Ticket, Trials};
pub use outcome::{Failure, FailureKind, Outcome};
pub use sample::{Sample, Step, Test};
pub use scheduler::{Queue, Scheduler};
pub use touch::{Frame, Touch, What};
pub use trial::{Company, Mode, Purpose, Setup, Trial};
