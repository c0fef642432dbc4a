//! Trials, what they show, and the one way to have them run.

mod alike;
mod disturbance;
mod executor;
mod hold;
mod input;
mod outcome;
mod overlap;
mod pool;
mod sample;
mod scheduler;
mod series;
mod shared;
mod timeline;
mod touch;
mod trial;

pub use alike::ended_both_ways;
pub use disturbance::{Dimension, Disturbance, Factor, HashOrder, Tracing, seed_for};
pub use executor::{Executor, Halt, Ticket, Trials};
pub use hold::{Action, Hold, Point, Role};
pub use input::{Answer, Input, LocalMillis, Occasion, Source, Ticks};
pub use outcome::{Failure, FailureKind, Outcome};
pub use overlap::{Overlap, Parallelism, Stop, Use};
pub use sample::{Sample, Step, Test};
pub use scheduler::{Queue, Scheduler};
pub use series::Answers;
pub use shared::Shared;
pub use timeline::{Event, Timeline};
pub use touch::{Frame, Touch, What};
pub use trial::{Company, Mode, Purpose, Setup, Trial};
