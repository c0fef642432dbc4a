//! Turns a witness into a new cause, or into one more culprit of a known one.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::evidence::Purpose;
use super::{CONFIRMATIONS, Cause, Effect, Search, Witness};
use crate::run::{Halt, Mode, Test};
use crate::state::{Leak, StateKind, is_database};
use crate::suite::{Order, UnitId};

const OTHER_WRITERS_TRIED: usize = 24;
/// Beyond this many, a few stand for each class, since a patch covers a whole class.
const FEW_WRITERS: usize = 6;
const WRITERS_PER_CLASS: usize = 2;
/// A writer may leave another value than the first culprit did, so it is given several victims to break.
const VICTIMS_PER_WRITER: usize = 3;
/// Later culprits of a cause seldom bring victims of their own.
const CULPRITS_FANNED_OUT: usize = 3;

impl Search<'_, '_> {
    /// False if the witness does not hold in faithful runs.
    pub(super) fn establish(&mut self, witness: Witness) -> Result<bool, Halt> {
        let test = witness.test.clone();
        let same_cast = |known: &Witness| known.effect == witness.effect && known.cast == witness.cast;
        if let Some(cause) = self.found.causes.iter().position(|cause| cause.witnesses.iter().any(same_cast)) {
            self.claim_victims(cause, &witness, vec![test.clone()])?;
            return Ok(self.found.causes[cause].proof(&test).is_some());
        }

        let fresh = self.describe(&witness)?;
        self.announce(&format!("Confirming: {}", self.name(&test)), 0);
        let known = self.same_cause(&fresh)?;
        let tests = std::slice::from_ref(&test);
        let mut proofs = match known {
            Some(_) => self.confirm_group(&witness, tests)?,
            None => self.alternate(witness.orders(&self.suite, &[test.unit]), tests, 2 * CONFIRMATIONS)?,
        };
        let Some(proof) = proofs.remove(&test) else { return Ok(false) };
        let cause = known.unwrap_or(self.found.causes.len());
        let is_new_victim = self.found.causes.get(cause).is_none_or(|known| known.proof(&test).is_none());
        match self.found.causes.get_mut(cause) {
            Some(known) => {
                known.exposure = known.exposure.min(fresh.exposure);
                known.witnesses.push(witness.clone());
                known.victims.entry(test).or_insert(proof);
            }
            None => self.found.causes.push(Cause { victims: BTreeMap::from([(test, proof)]), ..fresh }),
        }
        let mut more = Vec::new();
        if is_new_victim && !self.plan.brief && self.found.causes[cause].fanned_out < CULPRITS_FANNED_OUT {
            self.found.causes[cause].fanned_out += 1;
            more = self.fan_out(cause, &witness)?;
        }
        self.claim_victims(cause, &witness, more)?;
        Ok(true)
    }

    /// Other tests that change the same state are culprits too, if a proven victim fails behind them.
    pub(super) fn try_other_writers(&mut self, cause: usize, model: &Witness) -> Result<(), Halt> {
        let (suite, known) = (self.suite.clone(), &self.found.causes[cause]);
        let (Effect::Breaks, [culprit]) = (known.effect, &model.culprits[..]) else { return Ok(()) };
        let skipped: HashSet<UnitId> = known.culprits().into_iter().chain(model.needs()).collect();
        let spoilers = self.spoilers(cause);
        let (harmless, harmful): (Vec<&Test>, Vec<&Test>) =
            known.victims.keys().partition(|test| !spoilers.contains(&test.unit));

        // Where the probe cannot tell, a fixture may do the damage, so the culprit's classmates are the suspects.
        let mut writers = match self.leak_of(cause) {
            Some(leak) => {
                let by_test = leak.spoilers().filter(|(_, write)| !write.by_class);
                by_test.map(|(unit, write)| (unit, write.outlives_class)).collect_vec()
            }
            None => {
                let classmates = suite.members(suite.class_of(*culprit));
                classmates.iter().filter(|_| classmates.len() <= FEW_WRITERS).map(|unit| (*unit, true)).collect()
            }
        };
        writers.retain(|(unit, _)| !skipped.contains(unit));
        // A writer that has failed may be a victim too, and the run that tries it as a culprit is then its control.
        let failed: HashSet<UnitId> = self.open_failures().iter().map(|test| test.unit).collect();
        let tried = self.tried_as_culprit.iter().filter(|(tried_for, _)| *tried_for == cause).map(|(_, unit)| unit);
        let mut per_class = tried.chain(&skipped).unique().map(|unit| suite.class_of(*unit)).counts();
        let many = writers.len() + known.witnesses.len() > FEW_WRITERS;

        let (mut tries, mut passed_over) = (Vec::new(), Order::new());
        for (writer, outlives_class) in writers {
            let classmates = per_class.entry(suite.class_of(writer)).or_default();
            if many && *classmates >= WRITERS_PER_CLASS && !failed.contains(&writer) {
                passed_over.extend(Some(writer).filter(|writer| !self.tried_as_culprit.contains(&(cause, *writer))));
                continue;
            }
            let cast = model.cast.iter().map(|unit| if unit == culprit { writer } else { *unit }).collect_vec();
            let reaches = |test: &&Test| {
                (outlives_class || suite.class_of(test.unit) == suite.class_of(writer))
                    && !suite.legal(&[test.unit]).contains(&writer)
                    && !cast.contains(&test.unit)
            };
            let spread = harmless.iter().copied().unique_by(|test| suite.class_of(test.unit)).filter(reaches);
            let mut victims = spread.take(VICTIMS_PER_WRITER).cloned().collect_vec();
            // A victim that also spoils the state would hide what the writer does, so it has to come last.
            let classmate = harmful
                .iter()
                .copied()
                .filter(reaches)
                .find(|test| suite.class_of(test.unit) == suite.class_of(writer));
            victims.extend(classmate.filter(|_| victims.is_empty()).cloned());
            // In a declared order a predecessor could be the one at fault, so such a writer waits for its own lead.
            let stands_alone = suite.legal(&cast).len() == cast.len();
            if stands_alone
                && !victims.is_empty()
                && tries.len() < OTHER_WRITERS_TRIED
                && self.tried_as_culprit.insert((cause, writer))
            {
                *classmates += 1;
                tries.push((Witness { cast, culprits: vec![writer], ..model.clone() }, victims));
            }
        }
        self.try_writers(cause, tries)?;
        let known = &mut self.found.causes[cause];
        let blamed: HashSet<_> = known.culprits().into_iter().map(|unit| suite.class_of(unit)).collect();
        known.presumed = passed_over.into_iter().filter(|unit| blamed.contains(&suite.class_of(*unit))).collect();
        Ok(())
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
        for ((witness, victims), trial) in tries.into_iter().zip(trials) {
            let Some((test, failure)) = victims.iter().find_map(|test| Some((test, trial.failure(test)?))) else {
                continue;
            };
            let again = self.run_one(Mode::Faithful, Purpose::Check, witness.orders(&suite, &[test.unit]).0)?;
            if again.failure(test).is_some_and(|repeat| repeat.signature() == failure.signature()) {
                self.found.causes[cause].witnesses.push(Witness { test: test.clone(), ..witness });
            }
        }
        Ok(())
    }

    /// The culprits of a cause, and the other tests that leave its state changed, until they have proved harmless.
    pub(super) fn spoilers(&self, cause: usize) -> HashSet<UnitId> {
        let telling = self.leak_of(cause).filter(|leak| !leak.is_noisy());
        let writers = telling.into_iter().flat_map(Leak::spoilers).filter(|(_, write)| !write.by_class);
        let untried = writers.map(|(unit, _)| unit).filter(|unit| !self.tried_as_culprit.contains(&(cause, *unit)));
        untried.chain(self.found.causes[cause].culprits()).collect()
    }

    /// The record of a cause's state, if its writers are worth trying as culprits.
    fn leak_of(&self, cause: usize) -> Option<&Leak> {
        let cause = &self.found.causes[cause];
        let named = cause
            .state
            .first()
            .filter(|named| cause.effect == Effect::Breaks && !is_database(&named.state, named.kind))?;
        self.found
            .leaks
            .by_state
            .get(&named.state)
            .filter(|leak| leak.kind != StateKind::LibraryStatic || !leak.is_noisy())
    }

    /// A cause is one piece of state or, where that is unknown, the culprits that share victims.
    fn same_cause(&mut self, fresh: &Cause) -> Result<Option<usize>, Halt> {
        // A library's statics hold whole databases, so they do not tell causes apart.
        let telling = |cause: &Cause| {
            let own = cause.state.iter().filter(|named| named.kind != StateKind::LibraryStatic);
            own.map(|named| named.state.clone()).collect_vec()
        };
        let (witness, theirs) = (&fresh.witnesses[0], telling(fresh));
        let alike = self.found.causes.iter().enumerate().filter(|(_, known)| known.effect == fresh.effect);
        let by_known_state = |known: &Cause| {
            let state = telling(known).into_iter().next();
            known.proof(&witness.test).is_some()
                && fresh.left_behind.iter().any(|left| Some(&left.state) == state.as_ref())
        };
        if let Some((index, _)) = alike.clone().find(|(_, known)| by_known_state(known)) {
            return Ok(Some(index));
        }
        if let Some(their_first) = theirs.first() {
            let same = |ours: Vec<String>| ours.contains(their_first) && theirs.contains(&ours[0]);
            return Ok(alike.into_iter().find(|(_, known)| same(telling(known))).map(|(index, _)| index));
        }
        let nameless = alike.filter(|(_, known)| telling(known).is_empty()).collect_vec();
        let shared =
            |known: &Cause| known.proof(&witness.test).is_some() || known.witnesses[0].culprits == witness.culprits;
        if let Some((index, _)) = nameless.iter().find(|(_, known)| shared(known)) {
            return Ok(Some(*index));
        }
        let others = nameless.iter().map(|(index, known)| (*index, known.witnesses[0].test.clone()));
        let others = others
            .filter(|(_, test)| fresh.effect == Effect::Breaks && !witness.cast.contains(&test.unit))
            .collect_vec();
        let orders = others.iter().map(|(_, test)| witness.orders(&self.suite, &[test.unit]).0).collect();
        let trials = self.run(Mode::Fast, Purpose::Check, orders)?;
        Ok(others
            .iter()
            .zip(trials)
            .find(|((_, test), trial)| trial.failure(test).is_some())
            .map(|((index, _), _)| *index))
    }
}
