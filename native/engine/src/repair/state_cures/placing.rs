//! Where each cure goes. The culprit's tear-down comes first: a victim may be spoilt before any set-up of its own runs.

use std::rc::Rc;

use itertools::Itertools;

use super::uses::StateUses;
use super::{Approach, Ranked};
use crate::repair::cure::Host;
use crate::repair::{Basis, Candidate, Case, Cure, Scope, TestMethod};
use crate::report::Verdict;
use crate::tuning::cures::{FEW_VICTIMS, MOST_CLASSES};

/// A candidate, and how late it is tried. Each cure counts for [`STEP`], and a worse place for it adds more.
pub type Placed = (usize, Candidate);

pub const FIRST: usize = 0;
pub const STEP: usize = 2;
pub const LAST_RESORT: usize = 1000;

struct Placement {
    hosts: Rc<[Host]>,
    scope: Scope,
    timing: Timing,
}

#[derive(Clone, Copy, PartialEq)]
enum Timing {
    AsWritten,
    /// All of the cure runs before the victims.
    Shielding,
}

pub fn for_culprits(case: &Case, cures: Vec<Ranked>) -> Vec<Placed> {
    let placements = placements(case);
    let before_the_culprit = around(case, &case.culprits(), &[Scope::Test, Scope::Class], Timing::AsWritten);
    let mut placed = Vec::new();
    for (index, (approach, cure)) in cures.iter().enumerate() {
        let placements = if cure.undo.is_empty() { &before_the_culprit } else { &placements };
        let fitting = placements
            .iter()
            .filter_map(|placement| Some(placement.take(cure)?.guessed(*approach >= Approach::Sequence)));
        let start = (index + 1) * STEP + if *approach == Approach::Reflection { LAST_RESORT } else { 0 };
        placed.extend(fitting.enumerate().map(|(choice, candidate)| (start + choice * (2 * STEP + 1), candidate)));
    }
    placed
}

pub fn for_brittle_tests(case: &Case, cures: Vec<(Scope, Cure)>) -> Vec<Candidate> {
    let victims = case.victims();
    let placed = cures.iter().enumerate().flat_map(|(index, (scope, cure))| {
        let other = if *scope == Scope::Class { Scope::Each } else { Scope::Class };
        let fitting = around(case, &victims, &[*scope, Scope::Test, other], Timing::AsWritten)
            .into_iter()
            .filter_map(|placement| placement.take(cure));
        fitting.enumerate().map(move |(choice, candidate)| (index + choice * STEP, candidate))
    });
    placed.sorted_by_key(|(place, _)| *place).map(|(_, candidate)| candidate).collect()
}

fn placements(case: &Case) -> Vec<Placement> {
    let (culprits, victims) = (case.culprits(), case.victims());
    let spoils_itself = case.findings().any(|finding| finding.verdict == Verdict::NonIdempotent);
    let scopes = if leaks_from_class_set_up(case) {
        [Scope::Class, Scope::Each, Scope::Test]
    } else if spoils_itself && case.cause.states().iter().any(|state| case.is_test_field(state)) {
        [Scope::Test, Scope::Each, Scope::Class]
    } else {
        [Scope::Each, Scope::Test, Scope::Class]
    };
    let mut placements = around(case, &culprits, &scopes, Timing::AsWritten);
    let inherited = Host::where_last_checked(case, &culprits);
    placements.extend(inherited.map(|hosts| Placement {
        hosts: hosts.into(),
        scope: Scope::Each,
        timing: Timing::AsWritten,
    }));
    if spoils_itself {
        placements.extend(around(case, &victims, &[Scope::Test, Scope::Each], Timing::Shielding));
    } else if victims.iter().map(|test| &test.class).unique().count() <= FEW_VICTIMS {
        placements.extend(around(case, &victims, &[Scope::Each, Scope::Test], Timing::Shielding));
    }
    placements.retain(|placement| spoils_itself || placement.hosts.len() <= MOST_CLASSES);
    placements
}

/// In a shared base class where there is one, else in each class.
fn around(case: &Case, tests: &[TestMethod], scopes: &[Scope], timing: Timing) -> Vec<Placement> {
    let each: Rc<[Host]> = Host::each_of(case, tests).into();
    let base = Host::common_to(case, tests).filter(|_| scopes[0] != Scope::Test);
    let in_base = base.map(|base| Placement { hosts: [base].into(), scope: scopes[0], timing });
    in_base
        .into_iter()
        .chain(scopes.iter().map(|scope| Placement { hosts: Rc::clone(&each), scope: *scope, timing }))
        .collect()
}

/// The other tests of such a class need the state, so it can only be undone after all of them.
fn leaks_from_class_set_up(case: &Case) -> bool {
    let (index, state_uses) = (&case.code.index, StateUses::of(case, case.cause.states()));
    let changes = |method: &_| state_uses.is_changed_by(index.method(*method).1);
    let is_class_level = |method: &_| {
        let annotations = &index.method(*method).1.annotations;
        annotations.iter().any(|known| matches!(known.simple_name(), "BeforeClass" | "BeforeAll"))
    };
    case.culprits().iter().all(|test| {
        let changing = index.test_entries(&test.class, &test.method).into_iter().filter(changes).collect_vec();
        !changing.is_empty() && changing.iter().all(is_class_level)
    })
}

impl Placement {
    fn take(&self, cure: &Cure) -> Option<Candidate> {
        let cure = match self.timing {
            Timing::AsWritten => cure.clone(),
            Timing::Shielding => cure.beforehand()?.based_on(Basis::Shield),
        };
        Some(cure.around(Rc::clone(&self.hosts), self.scope))
    }
}
