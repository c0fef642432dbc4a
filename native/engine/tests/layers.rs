//! The engine's top-level modules depend one way.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;

/// For each module, those that it uses, each with a file that does.
type Uses = BTreeMap<String, BTreeMap<String, String>>;

/// Tests may use any module, so their files are left out, and so is a module of tests at the end of a file.
fn uses_in(sources: &Path) -> Uses {
    let paths = WalkDir::new(sources).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect_vec();
    let test_module = Regex::new(r"#\[cfg\((?:all\()?test.*\]\s*(?:pub\S* )?mod (\w+)(;| \{)").unwrap();
    let (mut of_tests, mut code) = (Vec::new(), BTreeMap::new());
    for file in &files {
        let text = fs::read_to_string(file).unwrap();
        let (declared, inline): (Vec<_>, Vec<_>) = test_module.captures_iter(&text).partition(|it| &it[2] == ";");
        of_tests.extend(declared.iter().map(|found| file.with_file_name(&found[1])));
        let end = inline.first().map_or(text.len(), |found| found.get(0).unwrap().start());
        code.insert(file.with_extension(""), text[..end].to_owned());
    }
    let mut uses = Uses::new();
    for (file, text) in code.iter().filter(|(file, _)| !of_tests.iter().any(|test| file.starts_with(test))) {
        let file = file.strip_prefix(sources).unwrap();
        let module = file.iter().next().unwrap().to_string_lossy().into_owned();
        let depth = file.iter().count() - usize::from(file.ends_with("mod"));
        for used in modules_named(text, depth).into_iter().filter(|used| *used != module) {
            uses.entry(module.clone()).or_default().insert(used, format!("{}.rs", file.display()));
        }
    }
    uses
}

/// The first name of each path from the crate's root, which is `depth` times `super` away.
fn modules_named(text: &str, depth: usize) -> BTreeSet<String> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
    let root = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})")).unwrap();
    let token = Regex::new(r"\w+|[{},]").unwrap();
    let mut names = BTreeSet::new();
    for path in root.split(&code).skip(1) {
        let (mut braces, mut is_first) = (0, true);
        for token in token.find_iter(path).map(|found| found.as_str()) {
            match token {
                "{" => braces += 1,
                "}" => braces -= 1,
                "," => is_first = braces == 1,
                name if std::mem::take(&mut is_first) => _ = names.insert(name.to_owned()),
                _ => {}
            }
            if braces == 0 {
                break;
            }
        }
    }
    names
}

/// The shortest cycle through each module that is in one.
fn cycles(uses: &Uses) -> Vec<String> {
    let through = |start| {
        let (mut ways, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(way) = ways.pop_front() {
            for next in uses.get::<String>(way[way.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
                if next == start {
                    return Some(way);
                }
                ways.extend(seen.insert(next).then(|| [&way[..], &[next]].concat()));
            }
        }
        None
    };
    let found = uses.keys().filter_map(through).unique_by(|way| BTreeSet::from_iter(way.clone()));
    let step = |(from, to): (&&String, &&String)| format!("{} uses {to}", uses[*from][*to]);
    found.map(|way| way.iter().circular_tuple_windows().map(step).join(", ")).collect()
}

#[test]
fn no_modules_form_a_cycle() {
    let found = cycles(&uses_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")));
    assert!(found.is_empty(), "Modules form a cycle:\n{}", found.join("\n"));
}

#[test]
fn a_cycle_is_named_unless_only_tests_and_comments_close_it() {
    let found = |last: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("b")).unwrap();
        for (file, text) in [
            ("a.rs", "use crate::{z::{a, c}, b::Thing};"),
            ("b/mod.rs", "#[cfg(test)]\nmod checks;\nfn f() { super::c::g() }"),
            ("b/checks.rs", "use crate::a;"),
            ("c.rs", last),
        ] {
            fs::write(folder.path().join(file), text).unwrap();
        }
        cycles(&uses_in(folder.path())).join("; ").replace('\\', "/")
    };
    assert_eq!(found("use crate::a::Thing;"), "a.rs uses b, b/mod.rs uses c, c.rs uses a");
    assert_eq!(found("/// See [`crate::a`].\nfn g() {}\n#[cfg(test)]\nmod tests { use crate::a; }"), "");
}
