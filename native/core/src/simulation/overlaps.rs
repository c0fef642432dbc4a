//! What scripted tests show when they are watched for what they share, or run beside each other.

use itertools::Itertools;

use super::{Act, Jvm, World};
use crate::run::{Test, Use};

pub fn uses(test: &Test, script: &[Act]) -> Vec<Use> {
    let steps = script.iter().filter_map(|act| match *act {
        Act::Borrow(cell) => Some((cell, ",w,w")),
        Act::Set(cell, _) => Some((cell, ",w")),
        Act::Expect(cell, _) => Some((cell, ",r")),
        _ => None,
    });
    let by_cell = steps.into_group_map().into_iter().sorted();
    by_cell.map(|(cell, steps)| Use::parse(test.clone(), &format!("p.Main.s{cell}"), &steps.concat())).collect()
}

impl World {
    /// Does what the culprit of this run has done when the victim goes on. Returns the cells that it has yet to put back.
    pub(super) fn start_culprit(&self, jvm: &mut Jvm, run: u32) -> Vec<(u8, u8)> {
        let (id, mut overlaps) = (&self.suite.unit(jvm.unit).id, jvm.disturbance().overlaps().cloned());
        let Some(overlap) = overlaps.find(|it| it.test == *id && it.run.is_none_or(|it| it == run)) else {
            return Vec::new();
        };
        drop(overlaps);
        let (culprit, mut borrowed) = (self.suite.find(&overlap.culprit).unwrap(), Vec::new());
        let is_at_its_first_change = overlap.stops[1] == crate::run::Stop::After(1) && !overlap.is_apart;
        for act in &self.scripts[&culprit] {
            match *act {
                Act::Borrow(cell) if is_at_its_first_change => {
                    borrowed.push((cell, jvm.cells.insert(cell, 9).unwrap_or_default()));
                }
                act => _ = jvm.act(act),
            }
        }
        borrowed
    }
}
