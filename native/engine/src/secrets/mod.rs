//! The one masker, which all output passes.
//!
//! What tests say is masked as it comes in, before anything shortens it. What we write is masked again as it goes
//! out, by the console, the log and [`Masker::write_file`]. That second pass takes only
//! values that can be nothing else, so ids, paths and commands stay whole.

mod config_files;
mod json;
mod output;
mod settings;
mod shapes;
mod spellings;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use flaky_probe::{MASK, SECRET_END, SECRET_START};
use itertools::Itertools;
pub use shapes::source_line;
use values::{Origin, Place, Values};

const LONGEST_STATE: usize = 120;

/// Not `Debug`: it holds the secrets.
#[derive(Default)]
pub struct Masker {
    values: RwLock<Values>,
}

/// A part of a text, and what is to stand there.
type Hit<'a> = (Range<usize>, &'a str);

impl Masker {
    /// For text of our own.
    pub fn own(&self, text: &str) -> String {
        self.by_value(text, Place::Own)
    }

    /// For a test's id. It is the same in every run with these settings, and [`Self::own`] leaves it as it is.
    pub fn test_id(&self, id: &str) -> String {
        self.by_value(id, Place::Name(Origin::Build))
    }

    /// For a test's name in a report of the build's.
    pub fn reported_name(&self, name: &str) -> String {
        self.by_value(name, Place::Name(Origin::Report))
    }

    /// For what a test or a tool printed. Stack frames stay, as they hold only names from the code.
    pub fn printed(&self, text: &str) -> String {
        let (text, values) = (shapes::without_private_keys(text), self.read());
        let compares = is_comparison(&text);
        by_line(&text, |line| {
            let shaped = shapes::credentials(line).into_iter().map(|range| (range, MASK));
            values.find(line, Place::Printed, compares).into_iter().chain(shaped).collect()
        })
    }

    /// For a failure's message or trace. What has a secret's shape in it is known from then on.
    pub fn message(&self, text: &str) -> String {
        for line in text.lines().filter(|line| !is_frame(line)) {
            shapes::credentials(line).into_iter().for_each(|range| self.write().add(&line[range], Origin::Run));
        }
        self.printed(text)
    }

    /// For a value that the probe saw, which comes out as one short line.
    pub fn state(&self, text: &str) -> String {
        let mut pieces = text.split(SECRET_START);
        let mut unmarked = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (secret, rest) = piece.split_once(SECRET_END).unwrap_or((piece, ""));
            self.write().add(secret, Origin::Run);
            unmarked.extend([MASK, rest]);
        }
        let text = shapes::without_random_runs(&self.message(&unmarked));
        let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
        let mut short: String = letters.by_ref().take(LONGEST_STATE).collect();
        short.extend(letters.next().map(|_| '…'));
        short
    }

    /// For lines of Java.
    pub fn source(&self, text: &str) -> String {
        self.by_value(&text.split_inclusive('\n').map(source_line).join(""), Place::Quoted)
    }

    pub fn is_secret_source(&self, line: &str) -> bool {
        self.source(line) != line
    }

    fn by_value(&self, text: &str, place: Place) -> String {
        let (values, compares) = (self.read(), place == Place::Quoted && is_comparison(text));
        by_line(text, |line| values.find(line, place, compares))
    }

    /// A panic is logged through the masker, so a poisoned lock must still open.
    fn read(&self) -> RwLockReadGuard<'_, Values> {
        self.values.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Values> {
        self.values.write().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

/// JUnit 3 and 4 put brackets around the part in which two strings differ.
fn is_comparison(text: &str) -> bool {
    text.contains("expected:<")
}

/// Cucumber and Karate write a step, with its arguments, in the form of a frame.
fn is_frame(line: &str) -> bool {
    let method = line.strip_prefix("\tat ").and_then(|rest| rest.split('(').next());
    method.is_some_and(|method| method.contains('.') && !method.contains([' ', '"', '\'', '=', ':']))
}

fn by_line<'a>(text: &str, find: impl Fn(&str) -> Vec<Hit<'a>>) -> String {
    let mask = |line: &str| replace(line, if is_frame(line) { Vec::new() } else { find(line) });
    text.split_inclusive('\n').map(mask).collect()
}

/// Hits that overlap become one, so that no part of either is left.
fn replace(text: &str, hits: Vec<Hit>) -> String {
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for (range, label) in hits.into_iter().sorted_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end))) {
        if range.start >= done {
            masked.extend([&text[done..range.start], label]);
        }
        done = done.max(range.end);
    }
    masked + &text[done..]
}
