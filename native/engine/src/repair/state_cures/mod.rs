//! The cures for leaked state, by the approach that they take.

mod beans;
mod diagnosis;
mod field;
mod files;
mod initialise;
mod inverse;
mod jdk;
mod libraries;
mod loggers;
mod matchers;
mod mockk;
mod mocks;
mod opened;
mod per_test;
mod placing;
mod replay;
mod reuse;
mod spring;
mod tables;
mod uses;
mod words;
mod writing;

use anyhow::Result;
pub use field::label;
use flaky_core::state::State;
use itertools::Itertools;
pub use jdk::restore_jdk;
pub use libraries::CALLS as LIBRARY_CALLS;
pub use tables::{CALLS as DATABASE_CALLS, OPENS as OPENS_A_CONNECTION};
pub use words::asserts;

use super::{Candidate, Case, Cure, Cures};
use crate::report::Verdict;

pub struct StateCures;

/// How a cure works. The most welcome come first, and are tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Approach {
    /// The project's tests already clean up this way.
    OwnCleanup,
    /// A reset method, or a setter with its default.
    Reset,
    SaveAndRestore,
    /// Set-up that is run again, or earlier.
    SetUp,
    /// Calls that reach the state, though nothing says that they reset it.
    Sequence,
    Reflection,
}

type Ranked = (Approach, Cure);

impl Cures for StateCures {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        let is_brittle = case.findings().any(|finding| finding.verdict == Verdict::Brittle);
        // Source that cannot be read is never guessed at.
        for test in if is_brittle { case.victims() } else { case.culprits() } {
            case.sources.of(&test.class)?;
        }
        if is_brittle {
            return Ok(spring::with_own_rows(case, placing::for_brittle_tests(case, reuse::set_up(case))));
        }
        let mut ranked = mocks::close(case);
        ranked.extend(matchers::plain_values(case).map(|candidate| (placing::FIRST, candidate)));
        // The project's own field mostly has a cure that says more.
        let is_own = case.cause.states().first().is_some_and(|state| state.is_field() && !state.is_library());
        ranked.extend(opened::close(case).map(|it| (if is_own { 3 * placing::STEP } else { placing::FIRST }, it)));
        ranked.extend(mockk::unmock(case));
        ranked.extend(per_test::unshare(case));
        ranked.extend(spring::annotate(case));
        ranked.extend(placing::for_culprits(case, cures(case)));
        Ok(ranked.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, candidate)| candidate).collect())
    }

    fn diagnosis(&self, case: &Case) -> String {
        diagnosis::of(case)
    }
}

/// The best cure for the main piece of state comes first, as the smallest patch. Then come those for all of the state,
/// those for one piece of it, and those that need no knowledge of it.
fn cures(case: &Case) -> Vec<Ranked> {
    let states = states(case);
    let by_state = states.iter().map(|state| of_state(case, state)).collect_vec();
    // What changes in a library is mostly its caches.
    let of_project = states.iter().zip(&by_state).filter(|(state, _)| !state.is_library());
    let of_project = of_project.map(|(_, cures)| cures.clone()).collect_vec();
    let mut rest = [
        Vec::from_iter(all_by_reflection(&of_project)),
        by_state.concat(),
        jdk::restore_unseen(case),
        initialise::first(case),
        replay::again(case),
        reuse::for_unseen_state(case),
    ]
    .concat();
    rest.sort_by_key(|(approach, _)| *approach);
    let main = states.iter().zip(&by_state).find(|(state, _)| case.cause.states().first() == Some(state));
    let best = main.and_then(|(_, cures)| cures.first()).filter(|(approach, _)| *approach < Approach::Sequence);
    let mut cures = together(&of_project);
    // What a test records in the tests' own fields is no cache, so all of it is reset.
    let place = usize::from(spoils_its_own_fields(case)).min(cures.len());
    cures.splice(place..place, best.cloned());
    cures.extend(rest);
    cures.into_iter().unique_by(|(_, cure)| (cure.prepare.clone(), cure.undo.clone())).collect()
}

fn spoils_its_own_fields(case: &Case) -> bool {
    case.findings().all(|finding| finding.verdict == Verdict::NonIdempotent)
        && case.cause.states().iter().all(|state| case.is_test_field(state))
}

/// The JDK's state is restored last, since a setter of the project's may write to it.
fn states(case: &Case) -> Vec<State> {
    let states = if case.cause.state_details.is_empty() { field::suspects(case) } else { case.cause.states() };
    states.into_iter().sorted_by_key(|state| !state.is_field()).collect()
}

fn of_state(case: &Case, state: &State) -> Vec<Ranked> {
    let mut cures = match state {
        State::Field(field) => {
            let is_foreign = case.code.index.project_class(&field.class).is_none();
            let inverse = if is_foreign { inverse::cures(case) } else { Vec::new() };
            [
                libraries::cures(case, state),
                reuse::cleanup(case, state),
                inverse,
                field::cures(case, field),
                initialise::owner_of(case, field),
            ]
            .concat()
        }
        State::Entry(..) => {
            [libraries::cures(case, state), beans::cures(case, state), tables::cures(case, state), inverse::cures(case)]
                .concat()
        }
        State::Initialiser(class) => initialise::named(case, class),
        State::File { .. } => files::tidy(case, state),
        _ => Vec::new(),
    };
    cures.extend(restore_jdk(case, state).map(|cure| (Approach::SaveAndRestore, cure)));
    cures.sort_by_key(|(approach, _)| *approach);
    cures
}

/// For when the project's own methods put back only a part of the state.
fn all_by_reflection(lists: &[Vec<Ranked>]) -> Option<Ranked> {
    let parts = lists.iter().filter_map(|list| list.iter().find(|(approach, _)| *approach == Approach::Reflection));
    let cures = parts.map(|(_, cure)| cure.clone()).collect_vec();
    (cures.len() > 1).then(|| Some((Approach::Reflection, Cure::joining(cures)?)))?
}

/// The best cure of each list, joined; then the same with each runner-up. A list that offers only a last resort joins
/// in after that, as it may be for state that does no harm.
fn together(lists: &[Vec<Ranked>]) -> Vec<Ranked> {
    const RUNNERS_UP: usize = 2;
    let join = |parts: Vec<&Ranked>| {
        let approach = parts.iter().map(|(approach, _)| *approach).max()?;
        let cures = parts.iter().map(|(_, cure)| cure.clone()).collect_vec();
        Some((approach, Cure::joining(cures).filter(|_| parts.len() > 1)?))
    };
    let all = lists.iter().filter(|list| !list.is_empty()).collect_vec();
    let plain = all.iter().copied().filter(|list| list[0].0 < Approach::Sequence).collect_vec();
    let variations = |lists: &[&Vec<Ranked>]| {
        let swaps =
            (1..=RUNNERS_UP).cartesian_product(0..lists.len()).filter(|(choice, list)| *choice < lists[*list].len());
        let pick = |(choice, swapped)| {
            lists.iter().enumerate().map(|(n, list)| &list[if n == swapped { choice } else { 0 }]).collect()
        };
        [(0, 0)].into_iter().chain(swaps).filter_map(|swap| join(pick(swap))).take(2 * RUNNERS_UP).collect_vec()
    };
    if plain.len() == all.len() { variations(&all) } else { [variations(&plain), variations(&all)].concat() }
}
