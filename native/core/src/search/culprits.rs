//! Turns a witness into a new cause, or into one more culprit of a known one.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::evidence::Purpose;
use super::{CONFIRMATIONS, Cause, Effect, Search, Witness};
use crate::run::{Halt, Mode, Test};

/// Later culprits of a cause seldom bring victims of their own.
const CULPRITS_FANNED_OUT: usize = 3;

impl Search<'_, '_> {
    /// False if the witness does not hold in faithful runs.
    pub(super) fn establish(&mut self, witness: Witness) -> Result<bool, Halt> {
        let test = witness.test.clone();
        let same_cast = |known: &Witness| known.effect == witness.effect && known.cast == witness.cast;
        if let Some(cause) = self.found.causes.iter().position(|cause| cause.witnesses.iter().any(same_cast)) {
            self.gather_victims(cause, &witness, vec![test.clone()])?;
            return Ok(self.found.causes[cause].proof(&test).is_some());
        }

        let fresh = self.describe(&witness)?;
        self.announce(&format!("Confirming: {}", self.name(&test)), 0);
        let known = self.same_cause(&fresh)?;
        let tests = std::slice::from_ref(&test);
        let is_new_victim = known.is_none_or(|known| self.found.causes[known].proof(&test).is_none());
        // Shrinking a chance failure ends at a few bystanders. A known culprit among them must not vouch for the rest.
        let mut proofs = if known.is_none() || (is_new_victim && witness.culprits.len() > 1) {
            self.alternate(witness.orders(&self.suite, &[test.unit]), tests, 2 * CONFIRMATIONS)?
        } else {
            self.confirm_group(&witness, tests)?
        };
        let Some(proof) = proofs.remove(&test) else { return Ok(false) };
        let cause = known.unwrap_or(self.found.causes.len());
        match self.found.causes.get_mut(cause) {
            Some(known) => {
                known.exposure = known.exposure.min(fresh.exposure);
                known.witnesses.push(witness.clone());
                known.victims.entry(test).or_insert(proof);
            }
            None => self.found.causes.push(Cause { victims: BTreeMap::from([(test, proof)]), ..fresh }),
        }
        let mut more = Vec::new();
        if is_new_victim && !self.plan.brief && self.found.causes[cause].fanned_out.len() < CULPRITS_FANNED_OUT {
            more = self.fan_out(cause, &witness)?;
        }
        self.gather_victims(cause, &witness, more)?;
        Ok(true)
    }

    /// A culprit that doubles the victims leaves a worse value than the earlier ones, so it may have more still.
    fn gather_victims(&mut self, cause: usize, witness: &Witness, seen: Vec<Test>) -> Result<(), Halt> {
        let before = self.found.causes[cause].victims.len();
        self.claim_victims(cause, witness, seen)?;
        let known = &self.found.causes[cause];
        if self.plan.brief || known.victims.len() < 2 * before || known.fanned_out.contains(&witness.cast) {
            return Ok(());
        }
        let more = self.fan_out(cause, witness)?;
        self.claim_victims(cause, witness, more)
    }

    /// A cause is one piece of state or, where that is unknown, the culprits that share victims.
    fn same_cause(&mut self, fresh: &Cause) -> Result<Option<usize>, Halt> {
        // A library's statics hold whole databases, so they do not tell causes apart.
        let telling = |cause: &Cause| {
            let own = cause.state.iter().filter(|named| !named.state.is_library());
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
            let same = |ours: Vec<_>| ours.contains(their_first) && theirs.contains(&ours[0]);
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
