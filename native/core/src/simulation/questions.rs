//! What scripted tests show when their cells are put back between a culprit and its victim.

use super::{Jvm, World};
use crate::run::{Answer, Setup};
use crate::state::{Inquiry, Next, Part, Question, Replied, Reply, Shown, State, Value};
use crate::suite::UnitId;

impl World {
    /// It reaches the cells that the probe does not see, too.
    pub(super) fn reply(&self, setup: &Setup, question: &Question) -> Replied {
        let witness = &setup.order[question.start + question.warm_up..][..question.length];
        let part = |cell: &u8| Part::whole(State::field("", &format!("s{cell}")));
        let mut inquiry = Inquiry::default();
        let reply = loop {
            let parts = match inquiry.next(question) {
                Next::PutBack(parts) => parts,
                Next::Trace(_) => Vec::new(),
                Next::Proved(parts) => {
                    let shown = |part| Shown { part, before: Value::new(0, "0"), after: Value::new(1, "1") };
                    break Reply::Proved(parts.into_iter().map(shown).collect());
                }
                _ => break Reply::OutOfReach,
            };
            let (cells, sample, failure, timeline) = Default::default();
            let (unit, answer) = (witness[0], Answer::Usual);
            let mut jvm = Jvm { world: self, number: 0, cells, sample, unit, failure, timeline, answer };
            let passes = |jvm: &mut Jvm, unit: &UnitId| {
                jvm.unit = *unit;
                self.scripts.get(unit).into_iter().flatten().filter(|act| !jvm.act(**act)).count() == 0
            };
            setup.order[question.start..][..question.warm_up].iter().for_each(|unit| _ = passes(&mut jvm, unit));
            let (warm, mut passed) = (jvm.cells.clone(), true);
            for (place, unit) in witness[..=question.victim].iter().enumerate() {
                passed = passes(&mut jvm, unit);
                if place == question.last_culprit {
                    inquiry.changed.extend(jvm.cells.keys().filter(|cell| **cell != super::CONSTANT).map(part));
                    jvm.cells.retain(|cell, _| !parts.contains(&part(cell)));
                    jvm.cells.extend(warm.iter().filter(|(cell, _)| parts.contains(&part(cell))));
                }
            }
            inquiry.learn(parts, passed != question.is_brittle);
        };
        Replied { start: question.start, reply, last_run: 0..0, stack: Vec::new(), inserted: Vec::new() }
    }
}
