//! The values that are known to be secret, and where in a line they stand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use flaky_probe::{MASK, is_plain};
use itertools::Itertools;

use super::Hit;
use super::spellings::{self, Part};

/// Passwords that every manual prints. They are no secret, and are also words of any message.
const WELL_KNOWN: &str = "test tests testing password passwd pass secret token admin root user guest default none \
                          null true false example sample demo dummy local localhost postgres mysql oracle changeit";
const SHORTEST: usize = 4;
const SHORTEST_RARE_WORD: usize = 8;
/// Of a variable that is not named like a secret.
const SHORTEST_VARIABLE: usize = 8;
/// Tests may make a new token each, and every value slows the search for all.
const MOST_FROM_RUNS: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The build's settings and files, which every goal knows from its start.
    Build,
    /// The properties in an XML report.
    Report,
    /// A message, the probe, or a file that a test has read.
    Run,
}

/// What sort of text is searched.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Own,
    /// A test's name, with the values up to this origin.
    Name(Origin),
    /// The project's words inside our own, such as a line of source.
    Quoted,
    Printed,
}

/// What else a value could be, which decides where it is masked.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// Such as `plum-otter-41`.
    Nothing,
    /// Such as `hunter2`.
    Identifier,
    /// Such as `swordfish` or `1234`, or anything that is part of a name in the project.
    Word,
}

struct Value {
    likeness: Likeness,
    /// Whether tests would hardly say it by chance, even as a part of a longer word or a path.
    is_rare: bool,
    /// None for a variable that is not named like a secret.
    origin: Option<Origin>,
    /// What stands for it in printed text.
    label: String,
}

/// Each pattern is a part of a spelling.
type Searcher = (AhoCorasick, Vec<(String, Part)>);

#[derive(Default)]
pub struct Values {
    /// By each of their spellings.
    all: BTreeMap<String, Value>,
    from_runs: usize,
    /// The paths of the project and its classes.
    pub project_names: String,
    /// Made when first needed.
    searcher: OnceLock<Option<Searcher>>,
}

impl Values {
    /// Line by line, since a key's line breaks change on the way.
    pub fn add(&mut self, secret: &str, origin: Origin) {
        let is_telling = |line: &&str| {
            line.len() >= SHORTEST
                && line.contains(char::is_alphanumeric)
                && !line.starts_with("-----")
                && !WELL_KNOWN.split(' ').any(|word| word.eq_ignore_ascii_case(line))
        };
        for line in secret.lines().map(str::trim).filter(is_telling) {
            let is_known = self.all.get(line).and_then(|known| known.origin).is_some_and(|known| known <= origin);
            if is_known || origin == Origin::Run && self.from_runs >= MOST_FROM_RUNS {
                continue;
            }
            let likeness = self.likeness(line);
            // A test's made-up password is often a word that its messages need.
            if origin == Origin::Run && likeness == Likeness::Word && line.len() < SHORTEST_VARIABLE {
                continue;
            }
            let is_rare = likeness != Likeness::Word
                || origin != Origin::Run && line.len() >= SHORTEST_RARE_WORD && !self.is_in_project_names(line);
            self.from_runs += usize::from(origin == Origin::Run);
            for spelling in spellings::of(line) {
                let label = self.all.remove(&spelling).map_or(MASK.into(), |known| known.label);
                self.all.insert(spelling, Value { likeness, is_rare, origin: Some(origin), label });
            }
            self.searcher.take();
        }
    }

    /// Any variable may be a secret, so its name stands for its value. A short value counts only as a whole string.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        for line in value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST) {
            let label = format!("${{{name}}}");
            let (text, label) = match line {
                "true" | "false" => continue,
                _ if line.len() >= SHORTEST_VARIABLE || self.all.contains_key(line) => (line.to_owned(), label),
                _ => (format!("\"{line}\""), format!("\"{label}\"")),
            };
            let unnamed = Value { likeness: Likeness::Nothing, is_rare: true, origin: None, label: String::new() };
            self.all.entry(text).or_insert(unnamed).label = label;
        }
        self.searcher.take();
    }

    fn likeness(&self, value: &str) -> Likeness {
        let is_identifier = value.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let is_words = is_plain(value) && (is_identifier || value.len() < 12);
        if is_words || is_number && value.len() < 16 || self.is_in_project_names(value) {
            Likeness::Word
        } else if value.len() < if is_identifier { 20 } else { 6 } {
            Likeness::Identifier
        } else {
            Likeness::Nothing
        }
    }

    fn is_in_project_names(&self, value: &str) -> bool {
        self.project_names.contains(&value.replace('.', "/"))
    }

    /// `compares` says that brackets may have been put into a value.
    pub fn find(&self, line: &str, place: Place, compares: bool) -> Vec<Hit<'_>> {
        let mut hits = self.find_as_is(line, place, compares);
        if compares {
            let (bare, offsets) = spellings::without_brackets(line);
            let within = self.find_as_is(&bare, place, false).into_iter();
            hits.extend(within.map(|(range, label)| (offsets[range.start]..offsets[range.end - 1] + 1, label)));
            for range in spellings::between_cuts(line) {
                let holds = |(text, value): &(&String, &Value)| {
                    value.origin.is_some() && value.likeness != Likeness::Word && text.contains(&line[range.clone()])
                };
                hits.extend(self.all.iter().find(holds).map(|_| (range.clone(), MASK)));
            }
        }
        hits
    }

    fn find_as_is(&self, line: &str, place: Place, compares: bool) -> Vec<Hit<'_>> {
        let Some((searcher, patterns)) = self.searcher.get_or_init(|| self.searcher()) else { return Vec::new() };
        let may_be_cut = matches!(place, Place::Quoted | Place::Printed);
        let hit = |found: aho_corasick::Match| {
            let (text, part) = &patterns[found.pattern()];
            let value = &self.all[text];
            let range = part.extend(line, found.range(), text, compares)?;
            let label = if place == Place::Printed { &value.label } else { MASK };
            ((may_be_cut || *part == Part::Whole) && value.counts(place, line, &range)).then_some((range, label))
        };
        searcher.find_overlapping_iter(line).filter_map(hit).collect()
    }

    fn searcher(&self) -> Option<Searcher> {
        let parts = self.all.iter().flat_map(|(text, value)| {
            let telling = match (value.origin, value.likeness) {
                (None, _) => 2 * SHORTEST_VARIABLE,
                (_, Likeness::Word) => SHORTEST + 2,
                _ => SHORTEST,
            };
            let ends = [Part::Start(telling), Part::End(telling)].into_iter().filter(move |_| text.len() > telling);
            ends.chain([Part::Whole]).map(|part| (text.clone(), part))
        });
        let parts = parts.collect_vec();
        // It fails only beyond two billion states, which the limits on what is read rule out.
        let searcher = AhoCorasick::new(parts.iter().map(|(text, part)| part.of(text))).ok()?;
        Some((searcher, parts))
    }
}

impl Value {
    fn counts(&self, place: Place, line: &str, range: &Range<usize>) -> bool {
        let Some(origin) = self.origin else { return place == Place::Printed };
        let fits = self.likeness == Likeness::Nothing || stands_alone(line, range);
        let is_identifier = self.likeness == Likeness::Identifier;
        let is_parameter = || line[..range.start].contains(['[', '(']);
        match place {
            Place::Own => origin == Origin::Build && self.likeness != Likeness::Word && fits,
            Place::Name(latest) => origin <= latest && (fits || is_identifier && is_parameter()),
            Place::Quoted | Place::Printed => fits || self.is_rare,
        }
    }
}

/// Whether it is neither part of a longer word, nor of a dotted name, a test's id or a path. Oracle writes a login as
/// `user/password@`.
fn stands_alone(line: &str, range: &Range<usize>) -> bool {
    fn goes_on(mut letters: impl Iterator<Item = char>) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        letters.next().is_some_and(|c| is_letter(c) || "./\\#$-".contains(c) && letters.next().is_some_and(is_letter))
    }
    let is_login = line[..range.start].ends_with('/') && line[range.end..].starts_with('@');
    is_login || !goes_on(line[..range.start].chars().rev()) && !goes_on(line[range.end..].chars())
}
