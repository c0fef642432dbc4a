//! Turns a witness into a new cause, or into one more culprit of a known one.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::evidence::Purpose;
use super::{CONFIRMATIONS, Cause, Effect, Proof, Search, Witness};
use crate::run::{Halt, Mode};
use crate::state::StateKind;
use crate::suite::UnitId;

const OTHER_WRITERS_TRIED: usize = 24;

impl Search<'_, '_> {
    /// False if the witness does not hold in faithful runs.
    pub(super) fn establish(&mut self, witness: Witness) -> Result<bool, Halt> {
        let test = witness.test.clone();
        let same_cast = |known: &Witness| known.effect == witness.effect && known.cast == witness.cast;
        let mut causes = self.found.causes.iter().enumerate();
        if let Some((cause, index)) =
            causes.find_map(|(at, cause)| Some((at, cause.witnesses.iter().position(same_cast)?)))
        {
            self.claim_victims(cause, index, vec![test.clone()])?;
            return Ok(self.found.causes[cause].proof(&test).is_some());
        }

        let fresh = self.describe(&witness)?;
        let known = self.found.causes.iter().position(|known| is_the_same(known, &fresh, &witness));
        // A test that is already proven to follow this cause, and not chance, needs less to add a culprit.
        let proven = known.is_some_and(|known| self.found.causes[known].proof(&test).is_some())
            && !self.shaky.contains_key(&test);
        let runs = if proven { 3 } else { 2 * CONFIRMATIONS };
        self.announce(&format!("Confirming: {}", self.name(&test)), 0);
        let Some(proof) = self.alternate(&witness, std::slice::from_ref(&test), runs)?.remove(&test) else {
            return Ok(false);
        };
        let cause = known.unwrap_or(self.found.causes.len());
        match self.found.causes.get_mut(cause) {
            Some(known) => {
                known.exposure = known.exposure.min(fresh.exposure);
                known.witnesses.push(witness);
                let proof = Proof { witness: known.witnesses.len() - 1, ..proof };
                known.victims.entry(test).or_insert(proof);
            }
            None => self.found.causes.push(Cause { victims: BTreeMap::from([(test, proof)]), ..fresh }),
        }
        let index = self.found.causes[cause].witnesses.len() - 1;
        self.try_other_writers(cause, index)?;
        let more = if known.is_none() { self.fan_out(cause)? } else { Vec::new() };
        self.claim_victims(cause, index, more)?;
        Ok(true)
    }

    /// Other tests that change the same state are culprits too, if the same victim fails behind them.
    fn try_other_writers(&mut self, cause: usize, index: usize) -> Result<(), Halt> {
        let known = &self.found.causes[cause];
        let model = known.witnesses[index].clone();
        let leak = known.state.first().and_then(|named| self.found.leaks.by_state.get(&named.state));
        let (Some(leak), Effect::Breaks, [culprit]) = (leak, known.effect, &model.culprits[..]) else { return Ok(()) };
        let mut skipped: HashSet<UnitId> = known.culprits().into_iter().chain(model.needs()).collect();
        skipped.extend(self.suite.legal(&[model.test.unit]));
        let writers =
            leak.spoilers().filter(|(unit, write)| !write.by_class && !write.first_sight && !skipped.contains(unit));
        let writers = writers.map(|(unit, _)| unit).filter(|unit| self.tried_as_culprit.insert((cause, *unit)));
        let stand_in = |writer: UnitId| {
            let cast = model.cast.iter().map(|unit| if unit == culprit { writer } else { *unit }).collect_vec();
            Witness { cast: self.suite.legal(&cast), culprits: vec![writer], ..model.clone() }
        };
        // The predecessors in a declared order could be the ones at fault, so such a writer waits for its own lead.
        let witnesses = writers.map(stand_in).filter(|witness| witness.cast.len() == model.cast.len());
        let witnesses = witnesses.take(OTHER_WRITERS_TRIED).collect_vec();
        let orders = witnesses.iter().map(|witness| witness.orders(&self.suite, &[model.test.unit]).0).collect_vec();
        let trials = self.run(Mode::Fast, Purpose::Check, orders.clone())?;
        for ((witness, order), trial) in witnesses.into_iter().zip(orders).zip(trials) {
            let Some(failure) = trial.failure(&model.test) else { continue };
            let again = self.run_one(Mode::Faithful, Purpose::Check, order)?;
            if again.failure(&model.test).is_some_and(|repeat| repeat.signature() == failure.signature()) {
                self.found.causes[cause].witnesses.push(witness);
            }
        }
        Ok(())
    }
}

/// One piece of state or, where that is unknown, a shared victim.
fn is_the_same(known: &Cause, fresh: &Cause, witness: &Witness) -> bool {
    // A library's statics hold whole databases, so they do not tell causes apart.
    let telling = |cause: &Cause| {
        let own = cause.state.iter().filter(|named| named.kind != StateKind::LibraryStatic);
        own.map(|named| named.state.clone()).collect_vec()
    };
    let (ours, theirs) = (telling(known), telling(fresh));
    known.effect == fresh.effect
        && match (ours.first(), theirs.first()) {
            (Some(our_first), Some(their_first)) => ours.contains(their_first) && theirs.contains(our_first),
            (None, None) => known.proof(&witness.test).is_some() || known.witnesses[0].culprits == witness.culprits,
            _ => false,
        }
}
