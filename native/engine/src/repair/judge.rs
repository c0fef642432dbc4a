//! The one rule for what a patch may be called.

/// Why a candidate should be right, the weakest reason first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// It resets the state ahead of the victim, so the leak stays.
    Shield,
    /// It reaches the state, and nothing says what it leaves there.
    #[default]
    Guess,
    /// By its form, as when it puts back a value that it saved.
    Exact,
    /// It runs one of the project's own fixtures again.
    Fixture,
    /// It is how the project's own tear-downs reset this very state.
    OwnCleanup,
}

/// What the probe found after the culprit. Each text names a piece of state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// The cause is no leak. A brittle test, for one, lacks a set-up.
    NotAtStake,
    Restored,
    /// The leak is where the probe cannot look, as in a database.
    Unseen,
    /// As the culprit leaves it without the patch.
    Left(String),
    /// Other state than the leak is not as it was.
    Disturbed(String),
    /// Neither as it was, nor as the culprit leaves it.
    Moved(String),
    /// It had contents before, and has none now.
    Wiped(String),
}

pub struct Facts<'a> {
    /// A witness failed in this run, on the same files, without the patch.
    pub fails_without: bool,
    /// A test that still fails with the patch, or is broken by it.
    pub objection: Option<&'a str>,
    pub state: &'a State,
    pub basis: Basis,
    /// An assertion that could no longer fail as it can now.
    pub weakened_check: Option<&'a str>,
    /// The kind's own reason to ask a person.
    pub doubt: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Provided that the faithful runs of the proof find no new failure or skip.
    Verified,
    Suggested(String),
    Refused(String),
}

pub fn judge(facts: &Facts) -> Standing {
    use Standing::{Refused, Suggested, Verified};
    if !facts.fails_without {
        return Refused("the test passes without it too".into());
    }
    if let Some(objection) = facts.objection {
        return Refused(objection.into());
    }
    if let Some(check) = facts.weakened_check {
        return Refused(format!("it would keep {check} from failing"));
    }
    let standing = match (facts.state, facts.basis) {
        (State::Wiped(state), _) => Refused(format!("it empties {state}, which was not empty before")),
        (State::Moved(_), Basis::OwnCleanup) => Verified,
        (State::Moved(state), _) => Refused(format!("it gives {state} another value than it had before")),
        (_, Basis::Shield) => Suggested("it only shields the test that fails, and the leak stays".into()),
        (State::NotAtStake | State::Restored, _) => Verified,
        (State::Unseen, Basis::Guess) => Suggested("flaky cannot see whether it puts the state back".into()),
        (State::Unseen, _) | (State::Left(_), Basis::Fixture | Basis::OwnCleanup) => Verified,
        (State::Left(state) | State::Disturbed(state), _) => Suggested(format!("it leaves {state} changed")),
    };
    match (standing, facts.doubt) {
        (Verified | Suggested(_), Some(doubt)) => Suggested(doubt.into()),
        (standing, _) => standing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: Facts = Facts {
        fails_without: true,
        objection: None,
        state: &State::Restored,
        basis: Basis::OwnCleanup,
        weakened_check: None,
        doubt: None,
    };

    fn letter(facts: &Facts) -> char {
        match judge(facts) {
            Standing::Verified => 'v',
            Standing::Suggested(_) => 's',
            Standing::Refused(_) => '-',
        }
    }

    #[test]
    fn the_state_and_the_basis_decide_together() {
        let bases = [Basis::Shield, Basis::Guess, Basis::Exact, Basis::Fixture, Basis::OwnCleanup];
        let row = |state: State| String::from_iter(bases.map(|basis| letter(&Facts { state: &state, basis, ..SOUND })));
        assert_eq!(row(State::NotAtStake), "svvvv");
        assert_eq!(row(State::Restored), "svvvv");
        assert_eq!(row(State::Unseen), "ssvvv");
        assert_eq!(row(State::Left("x".into())), "sssvv");
        assert_eq!(row(State::Disturbed("x".into())), "sssss");
        assert_eq!(row(State::Moved("x".into())), "----v");
        assert_eq!(row(State::Wiped("x".into())), "-----");
    }

    #[test]
    fn nothing_is_offered_unless_it_turns_a_failure_into_a_pass_and_leaves_assertions_able_to_fail() {
        for doubt in [None, Some("it changes main code")] {
            assert_eq!(letter(&Facts { fails_without: false, doubt, ..SOUND }), '-');
            assert_eq!(letter(&Facts { objection: Some("it breaks A#b"), doubt, ..SOUND }), '-');
            assert_eq!(letter(&Facts { weakened_check: Some("A#after"), doubt, ..SOUND }), '-');
        }
    }

    #[test]
    fn a_menders_doubt_is_kept() {
        assert_eq!(judge(&Facts { doubt: Some("why"), ..SOUND }), Standing::Suggested("why".into()));
    }
}
