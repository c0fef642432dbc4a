//! An edit that may cure a cause.

use std::rc::Rc;

use anyhow::{Result, ensure};

use super::copy::Difference;
use super::{Basis, Cure, Scope, Workspace};

type Edit = dyn Fn(&mut Workspace) -> Result<()>;
/// The same edit for all but these tests, unless none is left.
type Narrowing = dyn Fn(&[String]) -> Option<Candidate>;

#[derive(Clone)]
pub struct Candidate {
    /// What it does, as the subject of a commit.
    pub summary: String,
    /// More for the reviewer to know.
    pub note: Option<String>,
    /// Why a person must judge it, even though it passes every check.
    pub doubt: Option<String>,
    /// An assertion that could no longer fail as it can now.
    pub weakened_check: Option<String>,
    pub(super) basis: Basis,
    /// The cure that it puts around tests, if it is one.
    pub(super) placed: Option<(Rc<Cure>, Scope)>,
    /// It is unlikely to work, so it shares no run with the candidates of other causes.
    pub(super) is_guess: bool,
    pub(super) waiting: Option<Rc<Waiting>>,
    restarts_a_context: bool,
    edit: Rc<Edit>,
    simpler: Option<Rc<dyn Fn() -> Vec<Candidate>>>,
}

/// Of a candidate that makes tests wait for another thread.
pub struct Waiting {
    /// The ids of those that it mends.
    pub tests: Vec<String>,
    pub limit_millis: u32,
    /// The same edit with a limit that soon runs out.
    pub brief: Candidate,
    pub without: Box<Narrowing>,
}

impl Candidate {
    /// `edit` is replayed on top of other patches, so it finds its place by names and text, never by offsets.
    pub fn new(summary: impl Into<String>, edit: impl Fn(&mut Workspace) -> Result<()> + 'static) -> Self {
        Self {
            summary: summary.into(),
            note: None,
            doubt: None,
            weakened_check: None,
            basis: Basis::Exact,
            placed: None,
            is_guess: false,
            waiting: None,
            restarts_a_context: false,
            edit: Rc::new(edit),
            simpler: None,
        }
    }

    pub fn suggested(self, doubt: impl Into<String>) -> Self {
        Self { doubt: Some(doubt.into()), ..self }
    }

    pub fn waiting(self, waiting: Waiting) -> Self {
        Self { waiting: Some(Rc::new(waiting)), ..self }
    }

    /// It runs by itself, so that its cost can be measured.
    pub fn restarting_a_context(self) -> Self {
        Self { restarts_a_context: true, is_guess: true, note: Some("It slows every build.".into()), ..self }
    }

    /// `micros` is what its victim then took.
    pub(super) fn with_its_cost(self, micros: u64) -> Self {
        let time = crate::console::duration(micros as f64 / 1e6);
        let cost = format!("It slows every build: the next test took {time}, to start the context again.");
        Self { note: self.note.map(|note| if self.restarts_a_context { cost } else { note }), ..self }
    }

    pub(super) fn guessed(self, is_guess: bool) -> Self {
        Self { is_guess, ..self }
    }

    /// Once this candidate works, those that do less are tried.
    pub fn shrinking_to(self, simpler: impl Fn() -> Vec<Candidate> + 'static) -> Self {
        Self { simpler: Some(Rc::new(simpler)), ..self }
    }

    pub fn then(self, more: impl Fn(&mut Workspace) -> Result<()> + 'static) -> Self {
        let first = Rc::clone(&self.edit);
        Self { edit: Rc::new(move |workspace| first(workspace).and_then(|()| more(workspace))), ..self }
    }

    pub fn applied_to(&self, base: &Workspace) -> Result<Workspace> {
        let mut workspace = base.clone();
        (self.edit)(&mut workspace)?;
        let differences = workspace.since(base)?;
        ensure!(
            !differences.iter().any(Difference::ties_shared_code_to_the_jvm),
            "it needs the JVM, and other platforms share that file"
        );
        let in_tests = differences.iter().all(|difference| base.sources.is_test_file(&difference.path));
        ensure!(in_tests || self.doubt.is_some(), "it changes main code");
        Ok(workspace)
    }

    /// Whether both have the same statements, wherever they are put.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let (Some((ours, _)), Some((theirs, _))) = (&self.placed, &other.placed) else { return false };
        ours.saved == theirs.saved
            && ours.prepare.iter().chain(&ours.undo).eq(theirs.prepare.iter().chain(&theirs.undo))
    }

    pub(super) fn simpler(&self) -> Vec<Candidate> {
        self.simpler.as_ref().map(|simpler| simpler()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_patch_that_restarts_a_context_says_what_that_costs() {
        let plain = || Candidate::new("", |_| Ok(()));
        let note = plain().restarting_a_context().with_its_cost(4_000_000).note.unwrap();
        assert_eq!(note, "It slows every build: the next test took 4 s, to start the context again.");
        assert_eq!(plain().with_its_cost(4_000_000).note, None);
    }
}
