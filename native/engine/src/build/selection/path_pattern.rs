//! Patterns over class files, as in Surefire's includes and `-Dtest`: `**/*Test.java`, `CartTest#total+tax*`,
//! `!Slow*`, `%regex[.*Test.class#total.*]`. One that starts with `/` is anchored at the root of the classes.

use anyhow::{Context, Result, bail};
use fancy_regex::Regex;
use itertools::Itertools;

use super::with_enclosing;

pub(super) struct PathPatterns {
    includes: Vec<Pattern>,
    excludes: Vec<Pattern>,
}

impl PathPatterns {
    /// Each text is a comma-separated list.
    pub fn parse(includes: &[String], excludes: &[String]) -> Result<Self> {
        let mut patterns = Self { includes: Vec::new(), excludes: Vec::new() };
        for (lists, excluding) in [(includes, false), (excludes, true)] {
            for text in lists.iter().flat_map(|list| split_outside_brackets(list, ',')) {
                let pattern = Pattern::parse(text.trim_start_matches('!').trim_start())?;
                let excluding = excluding || text.starts_with('!');
                if excluding { &mut patterns.excludes } else { &mut patterns.includes }.push(pattern);
            }
        }
        Ok(patterns)
    }

    pub fn name_methods(&self) -> bool {
        self.includes.iter().chain(&self.excludes).any(|pattern| !pattern.methods.is_empty())
    }

    /// The verdict of the scan, which knows no methods.
    pub fn takes_class(&self, class: &str) -> bool {
        self.included(|pattern| pattern.matches_class(class))
            && !self.excludes.iter().any(|pattern| pattern.methods.is_empty() && pattern.matches_class(class))
    }

    /// The verdict on a method of a class that the scan took, or reached through one.
    pub fn takes_method(&self, class: &str, method: &str) -> bool {
        let excludes = |pattern: &Pattern| !pattern.methods.is_empty() && pattern.covers(class, |m| m.matches(method));
        self.included(|pattern| pattern.covers(class, |m| m.matches_ignoring_invocation(method)))
            && !self.excludes.iter().any(excludes)
    }

    /// The verdict on one test, whose `member` is its method's name with any parameter types and invocation.
    pub fn takes_test(&self, class: &str, method: &str, member: &str) -> bool {
        let names = |m: &MethodPattern| m.matches(method) || m.matches(member) || m.names_more_than(member);
        self.included(|pattern| pattern.covers(class, |m| names(m) || m.names_part_of(member)))
            && !self.excludes.iter().any(|pattern| pattern.covers(class, names))
    }

    fn included(&self, matches: impl Fn(&Pattern) -> bool) -> bool {
        self.includes.is_empty() || self.includes.iter().any(matches)
    }
}

struct Pattern {
    /// Over the path of a class file. None takes every class.
    class: Option<Regex>,
    /// Empty takes every method.
    methods: Vec<MethodPattern>,
}

impl Pattern {
    fn parse(text: &str) -> Result<Self> {
        let compile = |regex: &str| {
            Regex::new(&format!("^(?:{regex})$")).with_context(|| format!("`{text}` is not a valid test pattern"))
        };
        let method =
            |name: &str, regex: &str| anyhow::Ok(MethodPattern { text: name.to_owned(), regex: compile(regex)? });
        if let Some(rest) = text.strip_prefix("%regex[") {
            let Some(body) = rest.strip_suffix(']') else {
                bail!("`{text}` is not a valid test pattern: it lacks its `]`")
            };
            let (class, methods) = class_and_methods(body);
            return Ok(Self {
                class: class.map(compile).transpose()?,
                methods: methods.into_iter().map(|regex| method("", regex)).try_collect()?,
            });
        }
        let (class, methods) = class_and_methods(text);
        let names = methods.into_iter().flat_map(|methods| split_outside_brackets(methods, '+'));
        Ok(Self {
            class: class.map(|class| compile(&class_regex(class))).transpose()?,
            methods: names.map(|name| method(name, &wildcards(name, "."))).try_collect()?,
        })
    }

    fn matches_class(&self, class: &str) -> bool {
        self.class.as_ref().is_none_or(|regex| is_match(regex, &format!("{}.class", class.replace('.', "/"))))
    }

    /// A pattern that names a class alone covers the classes nested in it.
    fn covers(&self, class: &str, method_matches: impl Fn(&MethodPattern) -> bool) -> bool {
        if self.methods.is_empty() {
            with_enclosing(class).any(|class| self.matches_class(class))
        } else {
            self.methods.iter().any(method_matches) && self.matches_class(class)
        }
    }
}

struct MethodPattern {
    /// As it was written; empty for a regular expression.
    text: String,
    regex: Regex,
}

impl MethodPattern {
    fn matches(&self, name: &str) -> bool {
        is_match(&self.regex, name)
    }

    fn matches_ignoring_invocation(&self, method: &str) -> bool {
        self.matches(method) || self.names_part_of(method)
    }

    /// As `total(int)[2]` names a part of `total(int)`.
    fn names_part_of(&self, member: &str) -> bool {
        extends(&self.text, member)
    }

    fn names_more_than(&self, member: &str) -> bool {
        extends(member, &self.text)
    }
}

fn extends(longer: &str, shorter: &str) -> bool {
    longer.strip_prefix(shorter).is_some_and(|suffix| suffix.starts_with(['(', '[']))
}

fn is_match(regex: &Regex, text: &str) -> bool {
    // The only error is a spent backtracking budget.
    regex.is_match(text).unwrap_or(false)
}

fn class_and_methods(text: &str) -> (Option<&str>, Option<&str>) {
    let (class, methods) = text.split_once('#').unwrap_or((text, ""));
    [class.trim(), methods.trim()].map(|part| (!part.is_empty()).then_some(part)).into()
}

/// The trimmed, non-empty pieces. Parameter types, labels and regular expressions may hold the separator.
pub(super) fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0u32;
    let splits = |c: char| {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == separator && depth == 0
    };
    text.split(splits).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

fn class_regex(pattern: &str) -> String {
    let mut path = pattern.replace('\\', "/");
    let stem = [".java", ".class", ".*"].iter().find_map(|extension| path.strip_suffix(extension));
    if stem.is_some() || !path.contains('/') {
        path = stem.unwrap_or(&path).replace('.', "/");
    }
    if path.ends_with('/') {
        path.push_str("**");
    }
    let mut regex = String::from(if path.starts_with('/') { "" } else { "(?:.*/)?" });
    let segments = path.split('/').filter(|segment| !segment.is_empty()).collect_vec();
    let Some((file, folders)) = segments.split_last() else { return regex };
    for folder in folders {
        regex += &if *folder == "**" { "(?:.*/)?".to_owned() } else { wildcards(folder, "[^/]") + "/" };
    }
    regex + &if *file == "**" { ".*".to_owned() } else { wildcards(file, "[^/]") + r"(?:\.class)?" }
}

/// Translates `*` and `?`, given the regular expression for any one character.
fn wildcards(pattern: &str, any: &str) -> String {
    let translate = |c: char| match c {
        '*' => format!("{any}*"),
        '?' => any.to_owned(),
        _ => fancy_regex::escape(&c.to_string()).into_owned(),
    };
    pattern.chars().map(translate).collect()
}
