//! Reads the settings in the files that tests may read: properties, YAML, XML, JSON, `.env` and their like.

use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::{UTF_8, WINDOWS_1252};
use flaky_probe::{Secrecy, is_plain};
use itertools::Itertools;
use java_properties::{LineContent, PropertiesIter};
use once_cell::sync::Lazy;
use regex::Regex;
use roxmltree::{Document, Node, ParsingOptions};
use walkdir::{DirEntry, WalkDir};
use yaml_rust2::parser::{Event, Parser};

use crate::request::Request;

const MOST_FILES: usize = 500;
const LARGEST_FILE: u64 = 1 << 20;
/// A larger XML or JSON file holds test data.
const LARGEST_DATA: u64 = 64 << 10;
/// Looked at under each folder.
const MOST_ENTRIES: usize = 50_000;
const DEEPEST_IN_PROJECT: usize = 6;
/// What such a file has under `login.password` is a label, if it reads as one.
const TRANSLATIONS: [&str; 4] = ["messages", "labels", "i18n", "bundle"];

type Settings = Vec<(String, String)>;

pub struct Found {
    pub settings: Settings,
    /// The paths of the project and of its classes, one on each line.
    pub project_names: String,
}

/// `named` are the values of the build's settings, any of which may be a file's path.
pub fn search<'a>(request: &Request, named: impl Iterator<Item = &'a Path>) -> Found {
    let module = &request.module;
    let classpath = request.executions.iter().flat_map(|it| it.classpath.iter().chain(&it.test_classes));
    let working = request.executions.iter().map(|it| (&it.working_dir, 2));
    let roots = [(&module.base_dir, DEEPEST_IN_PROJECT), (&module.root_dir, 2)].into_iter().chain(working);
    let roots = roots.chain(classpath.map(|entry| (entry, usize::MAX))).unique_by(|(root, _)| *root);

    let mut files: Vec<(usize, PathBuf)> = named.map(|path| (0, module.base_dir.join(path))).collect();
    files.retain(|(_, path)| reader(path).is_some());
    let mut names = vec![module.name.clone(), module.base_dir.display().to_string()];
    for (root, depth) in roots.filter(|(root, _)| root.is_dir()) {
        let is_wanted = |entry: &DirEntry| {
            let is_foreign = [".git", ".gradle", "node_modules"].iter().any(|name| entry.file_name() == *name);
            entry.depth() == 0 || !is_foreign && entry.path() != module.build_dir
        };
        let walk = WalkDir::new(root).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_wanted);
        for entry in walk.flatten().take(MOST_ENTRIES) {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension == "class") {
                names.push(path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).join("/"));
            } else if reader(path).is_some() {
                files.push((entry.depth(), entry.into_path()));
            }
        }
    }
    // Settings lie near the top, and test data further down.
    files.sort_by_cached_key(|(depth, path)| (may_be_data(path), *depth, path.clone()));
    let files = files.into_iter().map(|(_, path)| path).unique().take(MOST_FILES);
    Found { settings: files.filter_map(|path| read(&path)).flatten().collect(), project_names: names.join("\n") }
}

/// A file that cannot be read tells the tests nothing either.
pub fn read(path: &Path) -> Option<Settings> {
    let (parse, largest) = (reader(path)?, if may_be_data(path) { LARGEST_DATA } else { LARGEST_FILE });
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= largest)?;
    let bytes = fs::read(path).ok()?;
    // Java reads properties as Latin-1 or as UTF-8, whichever they were saved in. A byte order mark overrides both.
    let texts = [UTF_8, WINDOWS_1252].map(|encoding| encoding.decode(&bytes).0);
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let has_labels = TRANSLATIONS.iter().any(|word| name.contains(word));
    let settings = texts.iter().dedup().flat_map(|text| parse(text));
    // In data, such as a report of ours, a `key` is an id.
    let is_id = |name: &str| may_be_data(path) && Secrecy::of(name) == Secrecy::Doubtful;
    Some(settings.filter(|(name, value)| !(has_labels && is_label(value) || is_id(name))).collect())
}

fn may_be_data(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["xml", "json"].iter().any(|data| extension.eq_ignore_ascii_case(data)))
}

fn is_label(value: &str) -> bool {
    let words = value.trim().trim_end_matches([':', '?', '!', '*']);
    words.contains(' ') || !words.is_ascii() || is_plain(words)
}

fn reader(path: &Path) -> Option<fn(&str) -> Settings> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    match name.rsplit_once('.')?.1 {
        "properties" => Some(properties),
        "yml" | "yaml" => Some(yaml),
        "xml" => Some(xml),
        "json" | "conf" | "cfg" | "config" | "ini" | "toml" => Some(assignments),
        extension if extension == "env" || name.starts_with(".env.") => Some(variables),
        _ => None,
    }
}

/// A line that is malformed is passed over.
fn properties(text: &str) -> Settings {
    let lines = PropertiesIter::new_with_encoding(text.as_bytes(), UTF_8).take(text.len()).flatten();
    let pairs = lines.filter_map(|line| match line.consume_content() {
        LineContent::KVPair(name, value) => Some((name, value)),
        LineContent::Comment(_) => None,
    });
    pairs.collect()
}

/// Each value goes by the two keys nearest to it. What comes before a syntax error still counts.
fn yaml(text: &str) -> Settings {
    enum Level {
        List,
        /// With the key whose value is due.
        Map(Option<String>),
    }
    let (mut parser, mut levels, mut settings) = (Parser::new_from_str(text), Vec::new(), Vec::new());
    while let Ok((event, _)) = parser.next_token() {
        match (event, levels.last_mut()) {
            (Event::StreamEnd, _) => break,
            (Event::MappingStart(..), _) => levels.push(Level::Map(None)),
            (Event::SequenceStart(..), _) => levels.push(Level::List),
            (Event::Scalar(text, ..), Some(Level::Map(key @ None))) => *key = Some(text),
            (event, _) => {
                if let Event::Scalar(value, ..) = event {
                    let keys =
                        levels.iter().filter_map(|it| if let Level::Map(key) = it { key.as_ref() } else { None });
                    settings.push((keys.tail(2).join("."), value));
                } else if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
                    levels.pop();
                }
                if let Some(Level::Map(key)) = levels.last_mut() {
                    *key = None;
                }
            }
        }
    }
    settings
}

/// A value goes by its attribute or its element, or by the name beside it in `<property name="…" value="…"/>`.
fn xml(text: &str) -> Settings {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let Ok(document) = Document::parse_with_options(text, options) else { return Vec::new() };
    let mut settings = Vec::new();
    for element in document.descendants().filter(Node::is_element) {
        let name = element.attribute("name").or(element.attribute("key")).unwrap_or(element.tag_name().name());
        let attributes = element.attributes().filter_map(|attribute| match attribute.name() {
            "name" | "key" => None,
            "value" => Some((name, attribute.value())),
            other => Some((other, attribute.value())),
        });
        let holder = element.children().find(|child| child.has_tag_name("value")).unwrap_or(element);
        let inside = holder.text().map(|text| (name, text.trim()));
        settings.extend(attributes.chain(inside).map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
    settings
}

/// Each `name = value` or `"name": "value"`, however deep it lies.
fn assignments(text: &str) -> Settings {
    static ASSIGNMENT: Lazy<Regex> = Lazy::new(|| {
        let value = r#""((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'{\[][^\s,}]*)"#;
        Regex::new(&format!(r#"([A-Za-z0-9_.-]+)"?[ \t]*[=:][ \t]*(?:{value})"#)).expect("a constant pattern")
    });
    let pairs = ASSIGNMENT.captures_iter(text).map(|found| found.extract().1);
    pairs.map(|[name, value]| (name.to_owned(), value.to_owned())).collect()
}

/// Not by a dotenv library, as those expand variables from this process's environment.
fn variables(text: &str) -> Settings {
    let pairs = text.lines().filter(|line| !line.trim_start().starts_with('#')).filter_map(|line| line.split_once('='));
    let unquoted = |value: &str| match shlex::split(value) {
        Some(words) if value.starts_with(['"', '\'']) => words.concat(),
        _ => value.split(" #").next().unwrap_or_default().to_owned(),
    };
    pairs.map(|(name, value)| (name.trim().to_owned(), unquoted(value.trim()))).collect()
}
