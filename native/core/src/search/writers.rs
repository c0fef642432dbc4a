//! Other tests that change a cause's state are culprits too, if a proven victim fails behind them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Purpose, Trial};
use super::{Effect, Search, Witness};
use crate::run::{Halt, Mode, Test};
use crate::state::{Leak, Value, Write};
use crate::suite::{Order, UnitId};

const MOST_TRIED: usize = 24;
/// Beyond this many, a few stand for each class, since a patch covers a whole class.
const FEW_WRITERS: usize = 6;
const WRITERS_PER_CLASS: usize = 2;
/// A writer may leave another value than the first culprit did, so it is given several victims to break.
const VICTIMS_PER_WRITER: usize = 3;

struct Writer {
    unit: UnitId,
    outlives_class: bool,
}

impl Search<'_, '_> {
    /// Puts other writers in the place of `model`'s culprit.
    pub(super) fn try_other_writers(&mut self, cause: usize, model: &Witness) -> Result<(), Halt> {
        let (suite, known) = (self.suite.clone(), &self.found.causes[cause]);
        let (Effect::Breaks, [culprit]) = (known.effect, &model.culprits[..]) else { return Ok(()) };
        let skipped: HashSet<UnitId> = known.culprits().into_iter().chain(model.needs()).collect();
        let spoilers = self.spoilers(cause);
        let mut writers = self.writers(cause, *culprit);
        writers.retain(|writer| !skipped.contains(&writer.unit));
        // A writer that has failed may be a victim too, and the run that tries it as a culprit is then its control.
        let failed: HashSet<UnitId> = self.open_failures().iter().map(|test| test.unit).collect();
        let tried = self.tried_as_culprit.iter().filter(|(tried_for, _)| *tried_for == cause).map(|(_, unit)| unit);
        let mut per_class = tried.chain(&skipped).unique().map(|unit| suite.class_of(*unit)).counts();
        let many = writers.len() + known.witnesses.len() > FEW_WRITERS;
        writers.retain(|writer| !self.tried_as_culprit.contains(&(cause, writer.unit)));

        let (mut tries, mut passed_over) = (Vec::new(), Order::new());
        for writer in writers {
            let classmates = per_class.entry(suite.class_of(writer.unit)).or_default();
            if many && *classmates >= WRITERS_PER_CLASS && !failed.contains(&writer.unit) {
                passed_over.push(writer.unit);
                continue;
            }
            let cast = model.cast.iter().map(|unit| if unit == culprit { writer.unit } else { *unit }).collect_vec();
            let victims = self.victims_for(cause, &writer, &cast, &spoilers);
            // In a declared order a predecessor could be the one at fault, so such a writer waits for its own lead.
            let stands_alone = suite.legal(&cast).len() == cast.len();
            if stands_alone && !victims.is_empty() && tries.len() < MOST_TRIED {
                self.tried_as_culprit.insert((cause, writer.unit));
                *classmates += 1;
                tries.push((Witness { cast, culprits: vec![writer.unit], ..model.clone() }, victims));
            }
        }
        self.try_writers(cause, tries)?;
        let known = &mut self.found.causes[cause];
        let blamed: HashSet<_> = known.culprits().into_iter().map(|unit| suite.class_of(unit)).collect();
        known.presumed = passed_over.into_iter().filter(|unit| blamed.contains(&suite.class_of(*unit))).collect();
        Ok(())
    }

    /// The culprits of a cause, and the other tests that leave its state changed, until they have proved harmless.
    pub(super) fn spoilers(&self, cause: usize) -> HashSet<UnitId> {
        let is_telling = self.leak_of(cause).is_some_and(|leak| !leak.is_noisy());
        let writers = self.harmful_writes(cause).filter(|_| is_telling).map(|(unit, _)| unit);
        let untried = writers.filter(|unit| !self.tried_as_culprit.contains(&(cause, *unit)));
        untried.chain(self.found.causes[cause].culprits()).collect()
    }

    /// Where the probe cannot tell, a fixture may do the damage, so the culprit's classmates are the suspects.
    fn writers(&self, cause: usize, culprit: UnitId) -> Vec<Writer> {
        if self.leak_of(cause).is_some() {
            let writes = self.harmful_writes(cause);
            return writes.map(|(unit, write)| Writer { unit, outlives_class: write.outlives_class }).collect();
        }
        let classmates = self.suite.members(self.suite.class_of(culprit));
        let few = classmates.iter().filter(|_| classmates.len() <= FEW_WRITERS);
        few.map(|unit| Writer { unit: *unit, outlives_class: true }).collect()
    }

    /// Without those that only give a lazy field the value that a victim gives it too.
    fn harmful_writes(&self, cause: usize) -> impl Iterator<Item = (UnitId, &Write)> {
        let known = &self.found.causes[cause];
        self.leak_of(cause).into_iter().flat_map(move |leak| {
            let is_lazy = leak.initial.as_ref().is_some_and(Value::is_unset);
            let is_usual = move |write: &Write| is_lazy && known.harmless.holds(&known.state[0].state, &write.after);
            leak.spoilers().filter(move |(_, write)| !write.by_class && !is_usual(write))
        })
    }

    /// Proven victims that can run behind `cast`, from as many classes as possible.
    fn victims_for(&self, cause: usize, writer: &Writer, cast: &[UnitId], spoilers: &HashSet<UnitId>) -> Vec<Test> {
        let suite = &self.suite;
        let is_classmate = |test: &&Test| suite.class_of(test.unit) == suite.class_of(writer.unit);
        let reaches = |test: &&Test| {
            (writer.outlives_class || is_classmate(test))
                && !suite.legal(&[test.unit]).contains(&writer.unit)
                && !cast.contains(&test.unit)
        };
        let (harmful, harmless): (Vec<&Test>, Vec<&Test>) =
            self.found.causes[cause].victims.keys().partition(|test| spoilers.contains(&test.unit));
        let spread = harmless.into_iter().unique_by(|test| suite.class_of(test.unit)).filter(reaches);
        let victims = spread.take(VICTIMS_PER_WRITER).cloned().collect_vec();
        if victims.is_empty() {
            // A victim that also spoils the state would hide what the writer does to those behind it.
            return harmful.into_iter().filter(reaches).find(is_classmate).cloned().into_iter().collect();
        }
        victims
    }

    fn try_writers(&mut self, cause: usize, tries: Vec<(Witness, Vec<Test>)>) -> Result<(), Halt> {
        if tries.is_empty() {
            return Ok(());
        }
        let suite = self.suite.clone();
        self.announce("Trying other tests that change the same state", 0);
        let orders = tries
            .iter()
            .map(|(witness, victims)| witness.orders(&suite, &victims.iter().map(|test| test.unit).collect_vec()).0);
        let trials = self.run(Mode::Fast, Purpose::Check, orders.collect())?;
        // Writers that break one victim have the same control, so it runs once.
        let mut controls: HashMap<Order, Arc<Trial>> = HashMap::new();
        for ((witness, victims), trial) in tries.into_iter().zip(trials) {
            let Some((test, failure)) = victims.iter().find_map(|test| Some((test, trial.failure(test)?))) else {
                continue;
            };
            let (failing, passing) = witness.orders(&suite, &[test.unit]);
            let again = self.run_one(Mode::Faithful, Purpose::Check, failing)?;
            if again.failure(test).is_none_or(|repeat| repeat.signature() != failure.signature()) {
                continue;
            }
            if !controls.contains_key(&passing) {
                controls.insert(passing.clone(), self.run_one(Mode::Faithful, Purpose::Check, passing.clone())?);
            }
            if controls[&passing].passed(test) {
                self.found.causes[cause].witnesses.push(Witness { test: test.clone(), ..witness });
            }
        }
        Ok(())
    }

    /// The record of a cause's state, if its writers are worth trying as culprits.
    fn leak_of(&self, cause: usize) -> Option<&Leak> {
        let cause = &self.found.causes[cause];
        let named = cause.state.first().filter(|named| !named.state.is_database())?;
        let leak = self.found.leaks.by_state.get(&named.state).filter(|_| cause.effect == Effect::Breaks);
        leak.filter(|leak| !named.state.is_library() || !leak.is_noisy())
    }
}
