//! Points at source lines: where a culprit changes the state.

use std::fs;
use std::path::Path;

use flaky_core::run::Frame;
use flaky_core::state::{ProjectCode, State};
use flaky_java::bytecode::{Class, Hop, MethodId};
use itertools::Itertools;

use super::subject::Subject;
use super::writes::{Evidence, Writes};
use super::{Code, code};
use crate::build::class_and_method;
use crate::git::repository;
use crate::report::Site;
use crate::request::{Execution, Request};

const LEADS: &str = "leads to the write";
pub const WRITES: &str = "writes the state";

/// The line of the culprit or its fixtures that leads to the write, then the line that writes. Just one where they are
/// the same, and none where the bytecode shows no way.
pub fn writer_sites(request: &Request, execution: &Execution, culprit: &str, state: &State) -> Vec<Site> {
    let (Ok(code), Some(subject)) = (code(execution), Subject::of(state)) else { return Vec::new() };
    let (class, method) = class_and_method(culprit);
    let Some((evidence, way)) = likeliest_way(&code, &Writes::new(&code.index, subject), class, method) else {
        return Vec::new();
    };
    // The body of a lambda is still the test's own code.
    let in_lambda =
        way[1..].iter().take_while(|hop| code.index.method(hop.method).1.name.starts_with("lambda$")).count();
    let (start, end) = (way[in_lambda], way[way.len() - 1]);
    let (leads, does) = match evidence {
        Evidence::Uses => ("leads to the state", "uses the state"),
        _ => (LEADS, WRITES),
    };
    let hops = (start != end).then_some((leads, start)).into_iter().chain([(does, end)]);
    hops.map(|(role, hop)| Site { role: role.to_owned(), ..locate(request, code.index.method(hop.method).0, hop.line) })
        .collect()
}

/// The same two lines, from the project's frames at the write.
pub fn write_that_ran(stack: &[Frame], code: &dyn ProjectCode) -> Vec<(String, Frame)> {
    let outermost = stack.iter().rposition(|frame| code.is_test_class(&frame.class)).unwrap_or_default();
    // The body of a lambda is still the test's own code.
    let is_its_lambda = |frame: &&Frame| frame.method.starts_with("lambda$") && frame.class == stack[outermost].class;
    let start = &stack[outermost - stack[..outermost].iter().rev().take_while(is_its_lambda).count()];
    let lines = (*start != stack[0]).then_some((LEADS, start)).into_iter().chain([(WRITES, &stack[0])]);
    lines.map(|(role, frame)| (role.to_owned(), frame.clone())).collect()
}

/// From an entry of the test to a write. A sure write beats a doubtful one, a near one a far one, and the test's own
/// code its fixtures. An initialiser runs only once, so a way through one comes last.
fn likeliest_way(code: &Code, writes: &Writes, class: &str, method: &str) -> Option<(Evidence, Vec<Hop>)> {
    let is_initialiser = |id: MethodId| code.index.method(id).1.name == "<clinit>";
    let mut ways = Vec::new();
    for (entries, handicap) in [(code.index.test_methods(class, method), 0), (code.index.fixtures(class), 2)] {
        let direct = code.graph.reach_through(entries.iter().copied(), |id| !is_initialiser(id));
        for (reach, handicap) in [(direct, handicap), (code.graph.reach(entries), handicap + 6)] {
            ways.extend(reach.methods().filter_map(|method| {
                let (owner, body) = code.index.method(method);
                let (evidence, line) = writes.best_in(owner, body)?;
                let way = [reach.path(method), vec![Hop { method, line }]].concat();
                Some((way.len() + handicap + [0, 3, 8][evidence as usize], evidence, way))
            }));
        }
    }
    let last_line_first = |way: &[Hop]| u32::MAX - way[0].line;
    let (_, evidence, mut way) = ways.into_iter().min_by_key(|(doubt, _, way)| (*doubt, last_line_first(way)))?;
    if let [first, second, ..] = &mut way[..] {
        // Of several calls, the last leaves its value.
        let calls = code.index.method(first.method).1.calls();
        first.line = calls
            .filter(|(_, call)| code.index.resolve(call) == Some(second.method))
            .last()
            .map_or(first.line, |(line, _)| line);
    }
    Some((evidence, way))
}

/// A line of a class, with its method, its file and its text. The role is left empty.
pub fn locate(request: &Request, class: &Class, line: u32) -> Site {
    let spanning = class.methods.iter().filter_map(|method| Some((method, method.lines?)));
    let holders = spanning
        .filter(|(method, (first, last))| (*first..=*last).contains(&line) && !method.name.starts_with("lambda$"));
    let method = holders.min_by_key(|(_, (first, last))| last - first).map(|(method, _)| method.name.clone());
    let (compiler, relative) = (&request.compiler, class.source_path());
    let roots = compiler.test_source_roots.iter().chain(&compiler.main_source_roots);
    let found = roots.map(|root| root.join(&relative)).find(|path| path.is_file());
    let top = repository(&request.module.root_dir);
    let shown = found
        .as_ref()
        .and_then(|path| path.strip_prefix(top).ok())
        .map(|path| path.iter().map(|part| part.to_string_lossy()).join("/"));
    Site {
        role: String::new(),
        class: class.name.clone(),
        method: method.unwrap_or_default(),
        file: shown.unwrap_or_else(|| relative.file_name().unwrap_or_default().to_string_lossy().into_owned()),
        line,
        source: found.and_then(|path| line_text(&path, line, &compiler.encoding)).unwrap_or_default(),
    }
}

fn line_text(path: &Path, line: u32, charset: &str) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    let (text, ..) = encoding_rs::Encoding::for_label(charset.as_bytes()).unwrap_or(encoding_rs::UTF_8).decode(&bytes);
    Some(crate::secrets::source_line(text.lines().nth(line.checked_sub(1)? as usize)?.trim()))
}
