//! How far the repair of one cause has got.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use flaky_core::run::Halt;
use flaky_core::suite::Order;
use itertools::Itertools;

use crate::console::count;
use crate::repair::copy::Difference;
use crate::repair::judge::{Facts, Standing, State, judge};
use crate::repair::proof::{Control, Held, Witness};
use crate::repair::{Basis, Candidate, Case, Cure, Cures, Scope};
use crate::report::Verdict;

#[derive(Default)]
pub struct Attempt {
    /// Its index in the report.
    pub cause: usize,
    pub cures: Option<&'static dyn Cures>,
    pub is_leak: bool,
    /// A leak, or a brittle test.
    pub is_about_state: bool,
    pub witnesses: Vec<Witness>,
    /// The tests that a late thread breaks. They are run in place of the witnesses.
    pub held: Vec<Held>,
    /// Present once a witness has failed without the patch.
    pub control: Option<Control>,
    /// The files on which that was last tried.
    pub controlled_on: Option<blake3::Hash>,
    /// It failed there as recorded, in a faithful run.
    pub failed_faithfully: bool,
    /// How many of them, from the first on, candidates are screened on.
    pub decisive: usize,
    pub untried: VecDeque<Candidate>,
    pub chosen: Option<Candidate>,
    /// The probe saw the chosen one put the state back after every culprit.
    pub restores: bool,
    /// Whether its candidates go through a cheap run before the proof.
    pub screened: bool,
    /// How many candidates were run.
    pub runs: usize,
    /// The classes of its culprits and findings, each as an order.
    pub classes: Vec<Order>,
    /// The files of the tests that a patch would be aimed at, and of their superclasses.
    files: HashSet<PathBuf>,
    /// Those that can be at most suggested, which wait until all others are settled.
    doubtful: Vec<Candidate>,
    pub admits_doubt: bool,
    /// Why no candidate could even be proposed, such as source that does not parse.
    obstacle: Option<String>,
    /// Each with how far the candidate got, as the furthest is the most telling.
    rejections: Vec<(Stage, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Compile,
    Screen,
    Place,
    Safety,
    State,
    Proof,
}

impl Attempt {
    pub fn new(case: &Case, cause: usize, cures: Option<&'static dyn Cures>) -> Result<Self> {
        let witnesses = Witness::all(case)?;
        let proposed = cures.filter(|_| !witnesses.is_empty()).map(|cures| cures.candidates(case));
        let (candidates, obstacle) = match proposed.transpose() {
            Ok(candidates) => (candidates.unwrap_or_default(), None),
            Err(error) if error.is::<Halt>() => return Err(error),
            Err(error) => (Vec::new(), Some(format!("{error:#}. Repair it by hand: {}.", case.cause.summary))),
        };
        let (doubtful, sure): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|it| it.doubt.is_some() || it.basis == Basis::Shield);
        let tests = case.cause.culprits.iter().chain(case.findings().map(|finding| &finding.id));
        let groups = tests.filter_map(|id| case.suite.find(id)).map(|unit| case.suite.class_of(unit)).unique();
        let aimed_at = if case.findings().any(|found| found.verdict == Verdict::Victim) {
            case.culprits()
        } else {
            case.victims()
        };
        let ancestry = aimed_at.iter().flat_map(|test| case.code.index.ancestry(&test.class));
        Ok(Self {
            cause,
            cures,
            is_leak: case.is_leak(),
            is_about_state: case.is_leak() || case.findings().any(|found| found.verdict == Verdict::Brittle),
            witnesses,
            held: Held::all(case)?,
            decisive: 1,
            untried: sure.into(),
            classes: groups.map(|group| case.suite.legal(case.suite.members(group))).collect(),
            files: ancestry.filter_map(|class| case.sources.path(&class.name).ok()).collect(),
            doubtful,
            obstacle,
            ..Self::default()
        })
    }

    pub fn admit_doubt(&mut self) {
        self.untried = std::mem::take(&mut self.doubtful).into();
        (self.runs, self.admits_doubt) = (0, true);
    }

    pub fn has_candidates(&self) -> bool {
        !(self.untried.is_empty() && self.doubtful.is_empty())
    }

    pub fn judge(&self, candidate: &Candidate, objection: Option<&str>, state: &State) -> Standing {
        let (weakened_check, doubt) = (candidate.weakened_check.as_deref(), candidate.doubt.as_deref());
        judge(&Facts {
            fails_without: self.control.is_some(),
            objection,
            state,
            basis: candidate.basis,
            weakened_check,
            doubt,
        })
    }

    pub fn accepts(&self, standing: &Standing) -> bool {
        *standing == Standing::Verified || self.admits_doubt && matches!(standing, Standing::Suggested(_))
    }

    /// It works, so it goes ahead of those that were doubted from the start.
    pub fn put_off(&mut self, candidate: Candidate) {
        let is_untried = |other: &Candidate| other.doubt.is_some() || other.basis == Basis::Shield;
        self.doubtful.insert(self.doubtful.iter().position(is_untried).unwrap_or(self.doubtful.len()), candidate);
    }

    /// Statements that do harm in one place would do it in any. What a cure saves depends on its place.
    pub fn drop_all_like(&mut self, candidate: &Candidate) {
        if candidate.placed.as_ref().is_some_and(|(cure, _)| cure.saved.is_empty()) {
            self.drop_all(|other| other.is_like(candidate));
        }
    }

    /// For a cure of a leak that ran and changed nothing for the victims. Another place helps only if the cure came too
    /// early, and one that has put the state back did not. A guess gets no second place.
    pub fn drop_other_places(&mut self, candidate: &Candidate, state: &State) {
        let Some((cure, scope)) = candidate.placed.as_ref().filter(|(_, scope)| *scope != Scope::Class) else { return };
        let is_settled = candidate.is_guess || *state == State::Restored;
        let only_undoes = |cure: &Cure| cure.prepare.is_empty() && cure.saved.is_empty();
        let is_earlier = |(other, place): &(Rc<Cure>, Scope)| {
            (*scope, *place) == (Scope::Each, Scope::Test) && only_undoes(cure) && only_undoes(other)
        };
        self.drop_all(|other| {
            other.is_like(candidate) && (is_settled || other.placed.as_ref().is_some_and(is_earlier))
        });
    }

    fn drop_all(&mut self, is_dropped: impl Fn(&Candidate) -> bool) {
        self.untried.retain(|candidate| !is_dropped(candidate));
        self.doubtful.retain(|candidate| !is_dropped(candidate));
    }

    /// Whether no witness can leave anything that helps the next one to pass. Set-up may well do that.
    pub fn may_chain(&self) -> bool {
        let mut cures = self.chosen.iter().flat_map(|candidate| &candidate.placed);
        !self.is_about_state || self.restores && cures.all(|(cure, _)| cure.prepare.is_empty())
    }

    /// A witness that has shown one candidate to fall short may show the next.
    pub fn screen_on(&mut self, witness: usize) {
        self.witnesses[..=witness].rotate_right(1);
        self.decisive += usize::from(witness >= self.decisive);
    }

    pub fn shares_a_file(&self, differences: &[Difference]) -> bool {
        differences.iter().any(|difference| self.files.contains(&difference.path))
    }

    pub fn note_rejection(&mut self, stage: Stage, candidate: &Candidate, why: &str) {
        tracing::info!("rejected \"{}\": {why}", candidate.summary);
        self.rejections.push((stage, format!("\"{}\", but {why}.", candidate.summary)));
    }

    /// One that was chosen with those of other causes gets a second chance, as screening may mend its `throws`.
    pub fn withdraw(&mut self, why: &str) {
        if !self.screened {
            self.release();
        } else if let Some(candidate) = self.chosen.take() {
            self.note_rejection(Stage::Proof, &candidate, why);
        }
    }

    /// The chosen candidate works, but can only be suggested.
    pub fn doubt(&mut self, why: &str) {
        self.doubtful.splice(..0, self.chosen.take().map(|candidate| candidate.suggested(why)));
        self.untried.clear();
    }

    /// Sends the chosen candidate back, to be screened alone.
    pub fn release(&mut self) {
        if let Some(candidate) = self.chosen.take() {
            self.untried.push_front(candidate);
            self.screened = true;
        }
    }

    pub fn reason(&self, case: &Case) -> String {
        if let Some(obstacle) = &self.obstacle {
            return obstacle.clone();
        }
        if self.control.is_none() && self.controlled_on.is_some() {
            let detect = case.session.command("detect", &[]);
            return format!("The recorded order no longer fails, so no patch can be shown to help. Run {detect}");
        }
        let diagnosis = self.cures.map(|cures| cures.diagnosis(case));
        let nearest =
            self.rejections.iter().rev().max_by_key(|(stage, _)| *stage).map(|(_, text)| match self.rejections.len() {
                1 => format!("Tried {text}"),
                tried => format!("Tried {}; the nearest was {text}", count(tried, "candidate")),
            });
        let reason = diagnosis.into_iter().chain(nearest).join(" ");
        if reason.is_empty() { "There is no automatic repair for this kind of cause.".to_owned() } else { reason }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidate(summary: &str) -> Candidate {
        Candidate::new(summary.to_owned(), |_| Ok(()))
    }

    fn untried(attempt: &Attempt) -> Vec<&str> {
        attempt.untried.iter().map(|candidate| candidate.summary.as_str()).collect()
    }

    #[test]
    fn a_candidate_that_was_chosen_with_others_is_rejected_only_after_a_turn_alone() {
        let mut attempt =
            Attempt { chosen: Some(candidate("a")), untried: [candidate("b")].into(), ..Attempt::default() };
        attempt.withdraw("it breaks T");
        assert_eq!((untried(&attempt), attempt.rejections.len()), (vec!["a", "b"], 0));
        attempt.chosen = attempt.untried.pop_front();
        attempt.withdraw("it breaks T");
        assert_eq!((untried(&attempt), &*attempt.rejections[0].1), (vec!["b"], "\"a\", but it breaks T."));
    }

    #[test]
    fn doubt_is_admitted_last_and_what_is_known_to_work_goes_first() {
        let mut attempt = Attempt { doubtful: vec![candidate("doubted").suggested("why")], ..Attempt::default() };
        ["first", "second"].into_iter().for_each(|summary| attempt.put_off(candidate(summary)));
        let suggested = Standing::Suggested("why".into());
        assert!(attempt.has_candidates() && untried(&attempt).is_empty() && !attempt.accepts(&suggested));
        attempt.admit_doubt();
        assert_eq!(untried(&attempt), ["first", "second", "doubted"]);
        assert!(attempt.accepts(&suggested) && !attempt.accepts(&Standing::Refused("why".into())));
    }

    /// One cure in each scope, then ahead of the victims, and another cure.
    fn placed() -> Vec<Candidate> {
        let cure = |name: &str| Cure::undoing(name, [format!("{name}();")]);
        let put = |summary, cure, scope| {
            let mut placed = candidate(summary);
            placed.placed = Some((Rc::new(cure), scope));
            placed
        };
        vec![
            put("each", cure("reset"), Scope::Each),
            put("test", cure("reset"), Scope::Test),
            put("class", cure("reset"), Scope::Class),
            put("shield", cure("reset").beforehand().unwrap(), Scope::Test),
            put("other", cure("clear"), Scope::Test),
        ]
    }

    #[test]
    fn a_cure_that_did_not_help_is_tried_again_only_where_it_may_have_come_too_early() {
        let left = |tried: usize, is_guess, state| {
            let mut attempt = Attempt { untried: placed().into(), ..Attempt::default() };
            let tried = attempt.untried.remove(tried).unwrap().guessed(is_guess);
            attempt.drop_other_places(&tried, &state);
            untried(&attempt).join(" ")
        };
        assert_eq!(left(0, false, State::Unseen), "class shield other");
        assert_eq!(left(1, false, State::Left("x".into())), "each class shield other");
        assert_eq!(left(0, false, State::Restored), "other");
        assert_eq!(left(0, true, State::Unseen), "other");
        // A victim in the same class has run before it.
        assert_eq!(left(2, false, State::Restored), "each test shield other");
    }

    #[test]
    fn witnesses_of_a_leak_share_a_jvm_only_if_the_cure_puts_the_state_back_and_sets_nothing_up() {
        let may_chain = |chosen: usize, restores| {
            let chosen = Some(placed().remove(chosen));
            Attempt { is_about_state: true, chosen, restores, ..Attempt::default() }.may_chain()
        };
        assert_eq!([may_chain(0, true), may_chain(0, false), may_chain(3, true)], [true, false, false]);
    }

    #[test]
    fn nothing_is_verified_until_a_witness_has_failed_without_it() {
        let standing =
            |control| Attempt { control, ..Attempt::default() }.judge(&candidate("a"), None, &State::NotAtStake);
        assert!(matches!(standing(None), Standing::Refused(_)));
        assert_eq!(standing(Some(Control::default())), Standing::Verified);
    }
}
