//! Cures for files: remove one that was left, or put back what one held.

use flaky_core::state::{Form, State, TEMP_FOLDER};
use flaky_java::source::{member_ref, string_literal, type_ref};
use itertools::Itertools;

use super::{Approach, Ranked};
use crate::repair::cure::identifier;
use crate::repair::{Basis, Case, Cure, Saved};

enum Spelling {
    Path(String),
    File(String),
    /// The arguments that `Paths.get` and `new File` both take.
    Parts(String),
}

pub fn tidy(case: &Case, state: &State) -> Vec<Ranked> {
    let State::File { path: name, in_temp } = state else { return Vec::new() };
    let whole = if *in_temp { format!("{TEMP_FOLDER}{name}") } else { name.clone() };
    let Some(spelling) = own_field(case, &whole).or_else(|| by_name(name, *in_temp)) else { return Vec::new() };
    let files = type_ref("java.nio.file.Files");
    let path = match &spelling {
        Spelling::Path(path) => path.clone(),
        Spelling::File(file) => format!("{file}.toPath()"),
        Spelling::Parts(parts) => format!("{}.get({parts})", type_ref("java.nio.file.Paths")),
    };
    let file_name = name.rsplit('/').next().unwrap_or_default();
    if case.cause.detail(state).and_then(|detail| detail.before_form) != Some(Form::Absent) {
        let variable = identifier("original", file_name);
        let cure = Cure::undoing(format!("Restore {name}"), [format!("{files}.write({path}, {variable});")]);
        let saved =
            vec![Saved { type_name: "byte[]".into(), name: variable, value: format!("{files}.readAllBytes({path})") }];
        return vec![(Approach::SaveAndRestore, Cure { saved, is_saved_in_set_up: true, basis: Basis::Exact, ..cure })];
    }
    if moves_files(case) {
        return Vec::new();
    }
    let old_style = match spelling {
        Spelling::File(file) => Some(file),
        Spelling::Parts(parts) if case.language_level() < 7 => {
            Some(format!("new {}({parts})", type_ref("java.io.File")))
        }
        _ => None,
    };
    let (exists, delete) = match old_style {
        Some(file) => (format!("{file}.exists()"), format!("{file}.delete();")),
        None => (format!("{files}.exists({path})"), format!("{files}.deleteIfExists({path});")),
    };
    // On another day or machine, a file of that name may be the user's. Only the build's own folder holds none.
    let is_output = case.execution.working_dir.join(&whole).starts_with(&case.session.request.module.build_dir);
    let existed = identifier("had", file_name);
    let (saved, undo) = match is_output {
        true => (Vec::new(), delete),
        false => {
            let undo = format!("if (!{existed}) {{\n\t{delete}\n}}");
            (vec![Saved { type_name: "boolean".into(), name: existed, value: exists }], undo)
        }
    };
    vec![(Approach::Reset, Cure { saved, basis: Basis::Exact, ..Cure::undoing(format!("Delete {name}"), [undo]) })]
}

/// A new file may then be the user's own, under another name.
fn moves_files(case: &Case) -> bool {
    let (index, graph) = (&case.code.index, &case.code.graph);
    let reach = graph.reach(case.culprits().iter().flat_map(|test| index.test_entries(&test.class, &test.method)));
    reach.methods().flat_map(|id| index.method(id).1.calls()).any(|(_, call)| {
        let takes_a_file = call.descriptor.contains("java/io/File;") || call.descriptor.contains("java/nio/file/Path;");
        takes_a_file && (call.name.starts_with("move") || call.name.starts_with("rename"))
    })
}

/// An absolute path would hold on this machine only.
fn by_name(name: &str, in_temp: bool) -> Option<Spelling> {
    let parts = match in_temp {
        true => format!("System.getProperty(\"java.io.tmpdir\"), {}", string_literal(name)),
        false => string_literal(name),
    };
    (!std::path::Path::new(name).is_absolute()).then_some(Spelling::Parts(parts))
}

/// The culprits' own field for that file, where they are all in one class.
fn own_field(case: &Case, name: &str) -> Option<Spelling> {
    let class = case.culprits().into_iter().map(|test| test.class).all_equal_value().ok()?;
    let source = case.sources.of(&class).ok()?;
    source.class(&class)?.fields.iter().find_map(|field| {
        Some(source.slice(field.initialiser.as_ref()?)).filter(|initialiser| spells(initialiser, name))?;
        let code = if field.modifiers.has("static") { member_ref(&class, &field.name) } else { field.name.clone() };
        match field.type_name.rsplit('.').next()? {
            "Path" => Some(Spelling::Path(code)),
            "File" => Some(Spelling::File(code)),
            "String" => Some(Spelling::Parts(code)),
            _ => None,
        }
    })
}

/// Whether the literals make up the whole path. With any other part, it may be a namesake in another folder.
fn spells(initialiser: &str, name: &str) -> bool {
    const PLAIN: [&str; 11] = ["new", "java", "io", "nio", "file", "File", "Path", "Paths", "get", "of", ""];
    let initialiser = initialiser.replace("System.getProperty(\"java.io.tmpdir\")", "\"${java.io.tmpdir}\"");
    let mut words = initialiser.split('"').step_by(2).flat_map(|code| code.split(|c: char| !c.is_alphanumeric()));
    !initialiser.contains('+')
        && words.all(|word| PLAIN.contains(&word))
        && initialiser.split('"').skip(1).step_by(2).join("/") == name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_stands_for_a_file_only_if_it_spells_the_whole_path() {
        for code in [r#"new File("target", "a.csv")"#, r#"Paths.get("target/a.csv")"#, r#""target/a.csv""#] {
            assert!(spells(code, "target/a.csv"), "{code}");
        }
        assert!(spells(r#"new File(System.getProperty("java.io.tmpdir"), "a.csv")"#, "${java.io.tmpdir}/a.csv"));
        assert!(!spells(r#"new File("a.csv")"#, "target/a.csv"));
        assert!(!spells(r#"new File(RESOURCES, "a.csv")"#, "a.csv"));
    }
}
