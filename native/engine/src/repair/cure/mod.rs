//! Statements that keep state from leaking, and how they are fitted into a test class.

mod checks;
mod copier;
mod fit;
mod framework;
mod host;

use std::rc::Rc;

use checks::Check;
pub use copier::{Copier, Helper, is_unqualified, variables};
pub use framework::{Framework, Hook};
pub use host::Host;
use itertools::Itertools;

use super::{Basis, Candidate, Case, TestMethod};
use crate::console::{count, short};

/// What git shows of a subject, less the word that joins the cure and its place.
const SUBJECT_CHARS: usize = 68;

/// All its code is neutral, so it can go into any file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cure {
    /// Such as `Restore the default locale`. The place is added to it.
    pub summary: String,
    pub basis: Basis,
    /// Read first.
    pub saved: Vec<Saved>,
    /// Reading may throw a checked exception or need an injected field, so the initialiser of a field will not do.
    pub is_saved_in_set_up: bool,
    /// What a saved `long` holds until the set-up has run.
    pub until_saved: Option<&'static str>,
    /// Statements to run before the test.
    pub prepare: Vec<String>,
    /// Statements to run after it, whether or not it passes.
    pub undo: Vec<String>,
    /// Members that the statements use. Those that the class lacks are copied into it.
    pub helpers: Vec<Helper>,
    pub note: Option<String>,
    /// Some statements may be needless, so it is tried without each.
    pub reducible: bool,
    /// The cures that it joins, if some may be needless.
    pub parts: Vec<Cure>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    pub type_name: String,
    pub name: String,
    pub value: String,
}

/// What a cure goes around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Each test of the class, in its set-up and tear-down.
    Each,
    Class,
    /// The body of the test alone.
    Test,
}

impl Cure {
    pub fn undoing(summary: impl Into<String>, undo: impl IntoIterator<Item = String>) -> Self {
        Self { summary: summary.into(), undo: undo.into_iter().collect(), ..Self::default() }
    }

    pub fn based_on(self, basis: Basis) -> Self {
        Self { basis, parts: self.parts.into_iter().map(|part| part.based_on(basis)).collect(), ..self }
    }

    /// The same statements, run before the test. One that restores a saved value has no such form.
    pub fn beforehand(&self) -> Option<Self> {
        let prepare = [self.prepare.clone(), self.undo.clone()].concat();
        let parts = self.parts.iter().filter_map(Self::beforehand).collect();
        self.saved.is_empty().then(|| Self { prepare, undo: Vec::new(), parts, ..self.clone() })
    }

    /// Both cures, with nothing said twice.
    pub fn and(mut self, other: &Self) -> Self {
        fn merge<T: PartialEq + Clone>(own: &mut Vec<T>, others: &[T]) {
            own.extend(others.iter().filter(|other| !own.contains(other)).cloned().collect_vec());
        }
        if (&self.prepare, &self.undo) != (&other.prepare, &other.undo) {
            let verb = self.summary.split(' ').next().unwrap_or_default();
            let rest = other.summary.strip_prefix(&format!("{verb} ")).map(str::to_owned);
            let rest = rest.unwrap_or_else(|| decapitalised(&other.summary));
            self.summary = match rest.split_once('.') {
                _ if self.summary.starts_with(&format!("{verb} the propert")) && rest.starts_with("the property ") => {
                    let list = self.summary.replace(" the property ", " the properties ").replace(" and ", ", ");
                    format!("{list} and {}", rest.trim_start_matches("the property "))
                }
                Some((owner, field)) if self.summary.starts_with(&format!("{verb} {owner}.")) => {
                    format!("{} and {field}", self.summary.replace(" and ", ", "))
                }
                _ => format!("{} and {rest}", self.summary),
            };
        }
        merge(&mut self.saved, &other.saved);
        merge(&mut self.prepare, &other.prepare);
        merge(&mut self.undo, &other.undo);
        merge(&mut self.helpers, &other.helpers);
        self.basis = self.basis.min(other.basis);
        self.is_saved_in_set_up |= other.is_saved_in_set_up;
        self.until_saved = self.until_saved.or(other.until_saved);
        self.note = self.note.or(other.note.clone());
        self
    }

    /// All of `parts`, of which the needless ones are dropped once it works.
    pub fn joining(parts: Vec<Self>) -> Option<Self> {
        let (first, others) = parts.split_first()?;
        let joined = others.iter().fold(first.clone(), Self::and);
        Some(if others.is_empty() { joined } else { Self { parts, ..joined } })
    }

    /// The cure around these tests, in each scope.
    pub fn candidates(&self, case: &Case, tests: &[TestMethod]) -> Vec<Candidate> {
        [Scope::Each, Scope::Test, Scope::Class].map(|scope| self.around(Host::each_of(case, tests), scope)).into()
    }

    pub fn around(&self, hosts: impl Into<Rc<[Host]>>, scope: Scope) -> Candidate {
        let (cure, hosts) = (Rc::new(self.clone()), hosts.into());
        let place = match (&*hosts, scope) {
            ([Host { class, tests, .. }], Scope::Test) if tests.len() == 1 => {
                let whole = format!("{}#{}", short(class), tests[0].method);
                if self.summary.len() + whole.len() < SUBJECT_CHARS { whole } else { tests[0].method.clone() }
            }
            ([host], _) => short(&host.class).to_owned(),
            _ => count(hosts.len(), "test class"),
        };
        let edit = {
            let (cure, hosts) = (Rc::clone(&cure), Rc::clone(&hosts));
            move |workspace: &mut _| hosts.iter().try_for_each(|host| fit::into(workspace, &cure, host, scope))
        };
        let mut candidate = Candidate::new(format!("{} in {place}", self.summary), edit);
        candidate.note.clone_from(&self.note);
        candidate.basis = self.basis;
        candidate.weakened_check =
            hosts.iter().find_map(|host| checks::blinded(&host.checks, self, scope)).map(Check::name);
        candidate.placed = Some((Rc::clone(&cure), scope));
        candidate.shrinking_to(move || {
            cure.reductions().into_iter().map(|less| less.around(Rc::clone(&hosts), scope)).collect()
        })
    }

    /// Without each part or statement, from the last to the first, so that a variable's uses go before its declaration.
    fn reductions(&self) -> Vec<Self> {
        if !self.parts.is_empty() {
            let without = |index| Self::joining([&self.parts[..index], &self.parts[index + 1..]].concat());
            return (0..self.parts.len()).rev().filter_map(without).collect();
        }
        let length = if self.prepare.is_empty() { self.undo.len() } else { self.prepare.len() };
        let without = |index| {
            let mut less = self.clone();
            if less.prepare.is_empty() { &mut less.undo } else { &mut less.prepare }.remove(index);
            less
        };
        (0..length).rev().filter(|_| self.reducible && length > 1).map(without).collect()
    }
}

pub fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

pub fn decapitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_lowercase).chain(word.chars().skip(1)).collect()
}

/// `("original", "MAX_SIZE")` as `originalMaxSize`.
pub fn identifier(prefix: &str, words: &str) -> String {
    let word = |word: &str| {
        capitalised(&if word.contains(char::is_lowercase) { word.to_owned() } else { word.to_lowercase() })
    };
    decapitalised(
        &(prefix.to_owned() + &words.split(|letter: char| !letter.is_ascii_alphanumeric()).map(word).join("")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_cure_is_reduced_part_by_part_and_named_for_what_is_left() {
        let reset = |field: &str| Cure::undoing(format!("Reset A.{field}"), [format!("A.{field} = 0;")]);
        let joined = Cure::joining(["x", "y", "z"].map(reset).into()).unwrap();
        assert_eq!(joined.summary, "Reset A.x, y and z");
        let less = joined.reductions();
        let summaries = less.iter().map(|cure| cure.summary.as_str()).collect_vec();
        assert_eq!(summaries, ["Reset A.x and y", "Reset A.x and z", "Reset A.y and z"]);
        assert_eq!(less[0].reductions(), [reset("x"), reset("y")]);
    }

    #[test]
    fn joined_properties_keep_their_whole_names() {
        let clear = |name| Cure::undoing(format!("Clear the property {name}"), [format!("clear({name});")]);
        let joined = Cure::joining(["a.b", "a.c", "a.d"].map(clear).into()).unwrap();
        assert_eq!(joined.summary, "Clear the properties a.b, a.c and a.d");
    }
}
