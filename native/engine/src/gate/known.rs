//! The project's committed list of known flaky tests. People edit it too, so their lines are kept as they are.

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::{Judgement, verdict_name};
use crate::report::Verdict;
use crate::results::read_text;
use crate::secrets::Masker;

const KEY_LENGTH: usize = 12;
const HEADER: [&str; 3] = [
    "# Known flaky tests. They still run, but flaky's check goal does not fail for them.",
    "# Each line is one cause: its key, its kind, and words that you may edit.",
    "",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub kind: String,
    pub words: String,
}

#[derive(Debug, Default)]
pub struct KnownList {
    lines: Vec<String>,
    crlf: bool,
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let key = words.next().filter(|key| key.len() == KEY_LENGTH && key.chars().all(|c| c.is_ascii_hexdigit()))?;
        Some(Self {
            key: key.to_lowercase(),
            kind: words.next().unwrap_or_default().to_owned(),
            words: words.join(" "),
        })
    }

    /// One run without it proves nothing.
    pub fn is_by_chance(&self) -> bool {
        self.kind == "timing" || self.kind == verdict_name(Verdict::Nondeterministic)
    }
}

impl KnownList {
    /// Without a file, nothing is known.
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = read_text(path).with_context(|| format!("Cannot read {}", path.display()))?;
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (crlf, text) = (text.contains("\r\n"), text.replace("\r\n", "\n").replace('\r', "\n"));
        let is_wrong = |line: &&str| !line.trim().is_empty() && !is_comment(line) && Entry::parse(line).is_none();
        if let Some((index, line)) = text.lines().find_position(is_wrong) {
            let start: String = line.trim().chars().take(60).collect();
            bail!(
                "line {} ('{start}') does not start with a cause's key. Delete it or put # before it, then run check \
                 with flaky.accept to add what it finds.",
                index + 1
            );
        }
        Ok(Self { lines: text.lines().map(str::to_owned).collect(), crlf })
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.lines.iter().filter_map(|line| Entry::parse(line))
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries().any(|entry| entry.key == key)
    }

    /// Adds what is new, and returns how many entries it dropped because they are gone for certain.
    pub fn accept(&mut self, judgement: &Judgement) -> usize {
        if self.lines.is_empty() {
            self.lines = HEADER.map(str::to_owned).into();
        }
        let before = self.lines.len();
        let is_gone = |entry: Entry| !entry.is_by_chance() && judgement.gone.contains(&entry);
        self.lines.retain(|line| !Entry::parse(line).is_some_and(is_gone));
        let dropped = before - self.lines.len();
        let added = judgement.new.iter().sorted_by_key(|problem| (&problem.kind, &problem.summary));
        self.lines.extend(added.map(|problem| {
            format!("{}  {}  {}", problem.key, problem.kind, problem.summary.split_whitespace().join(" "))
        }));
        dropped
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line.as_str(), if self.crlf { "\r\n" } else { "\n" }]).collect()
    }

    pub fn save(&self, masker: &Masker, path: &Path) -> Result<()> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).with_context(|| format!("Cannot create {}", folder.display()))?;
        }
        masker.write_file(path, &self.text())
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}
