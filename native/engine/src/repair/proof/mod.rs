//! The runs that show whether a patch works, and whether it breaks anything.

mod held;
mod regression;
mod replay;
mod restored;
mod runs;
#[cfg(test)]
mod tests;
mod witness;

use std::cell::RefCell;
use std::path::Path;

use anyhow::Result;
use flaky_core::run::{Sample, Scheduler};
use futures::FutureExt;
use futures::future::{join_all, try_join3};
pub use held::{Held, Lateness, trial as held_trial};
pub use regression::{Guard, failures};
pub use replay::{Objection, Replayed};
pub use restored::Control;
use runs::Runs;
pub use witness::{Witness, first_failure};

/// Why patches are not accepted.
#[derive(Debug, PartialEq)]
pub enum Fault {
    /// For each patch, what speaks against it.
    NotCured(Vec<Option<Objection>>),
    /// The place of a guard, and the name of what fails in it.
    Breaks(usize, String),
}

/// Runs all the checks side by side. The short ones go first, and a fault in them stops the rest. `seen` hears of each
/// order that ran with the patches.
pub fn prove(
    scheduler: &mut Scheduler,
    patches: &[Replayed],
    guards: &[Guard],
    classes: (&Path, &Path),
    mut seen: impl FnMut(&Sample),
) -> Result<Option<Fault>> {
    let (mut queue, ended) = (scheduler.queue(), RefCell::default());
    queue.judges_first = true;
    let runs = Runs::new(&queue, classes, &ended);
    let none = |all: Vec<Option<Objection>>| if all.iter().all(Option::is_none) { Ok(()) } else { Err(all) };
    let short = join_all(patches.iter().map(|patch| patch.in_short_orders(&runs))).map(none);
    let long = join_all(patches.iter().map(|patch| patch.in_long_orders(&runs))).map(none);
    let all = try_join3(short, long.map(Ok), regression::run(&runs, guards).map(Ok));
    let outcome = scheduler.drive(&queue, all)?;
    ended.borrow().iter().for_each(|sample| seen(sample));
    Ok(match outcome {
        Err(objections) | Ok(((), Err(objections), _)) => Some(Fault::NotCured(objections)),
        Ok((.., samples)) => {
            regression::first(scheduler, guards, &samples, classes)?.map(|(guard, name)| Fault::Breaks(guard, name))
        }
    })
}
