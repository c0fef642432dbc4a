//! Reads from a probed run what a candidate has left of the state.

use flaky_core::run::Sample;
use flaky_core::state::{Named, left_behind};
use itertools::Itertools;

use super::attempt::Attempt;
use crate::repair::Case;
use crate::repair::judge::State;
use crate::repair::proof::Witness;

impl Attempt {
    pub fn state_in(&self, case: &Case, witness: &Witness, sample: &Sample) -> State {
        self.compare(case, witness.left(&case.suite, sample).pop().unwrap_or_default())
    }

    /// For a cure that runs with the victims. What they change themselves says nothing about it.
    pub fn state_at_the_end(&self, case: &Case, sample: &Sample) -> State {
        let settled = self.control.iter().flat_map(|control| control.settled.iter().flatten()).collect_vec();
        let mut left = left_behind(sample, &sample.order(), sample.steps.len());
        left.retain(|named| settled.iter().all(|own| own.state != named.state));
        self.compare(case, left)
    }

    /// The other culprits have no control, so only the cause's own state can be judged.
    pub fn state_after_each(&self, case: &Case, witness: &Witness, sample: &Sample) -> State {
        let leaked = self.control.iter().flat_map(|control| &control.leaked).map(|leak| &leak.state).collect_vec();
        let main = case.cause.states().into_iter().find(|state| leaked.contains(&state));
        let mut states = witness.left(&case.suite, sample).into_iter().map(|mut left| {
            left.retain(|named| Some(&named.state) == main.as_ref());
            self.compare(case, left)
        });
        states.find(|state| *state != State::Restored).unwrap_or(State::Restored)
    }

    /// A field in which a cure saves a value is not the project's state, and neither is a library's scratch space.
    fn compare(&self, case: &Case, mut left: Vec<Named>) -> State {
        let states = case.cause.states();
        left.retain(|named| match named.state.as_field() {
            Some(field) if !states.contains(&named.state) => {
                case.code.index.project_class(&field.class).is_some_and(|class| class.field(&field.name).is_some())
            }
            _ => true,
        });
        self.control.as_ref().map_or(State::Unseen, |control| control.compare(&states, &left))
    }
}
