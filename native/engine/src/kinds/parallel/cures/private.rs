//! Gives each test its own in place of what they share, which takes no parallelism away.

use flaky_java::source::{Node, Source, ancestors, children, descendants, type_ref};
use itertools::Itertools;

use super::{Users, classes};
use crate::console::short;
use crate::kinds::edits::syntax::{Call, Change, How};
use crate::kinds::edits::{self, Edit};
use crate::repair::{Candidate, Framework};

const FOLDER: &str = "tempFolder";

/// Where a static method uses the field, that does not compile.
pub fn instance_field(users: &Users, class: &str, name: &str) -> Option<Candidate> {
    let source = users.case.sources.of(class).ok().filter(|_| users.case.sources.is_test(class))?;
    let field = source.class(class)?.field(name)?;
    // What a factory makes may be slow to make, or be the same each time.
    let is_made_anew = field.initialiser.as_ref().is_none_or(|span| {
        descendants(source.node(span))
            .all(|node| node.kind() != "method_invocation" || source.text_of(node).contains("mock("))
    });
    field.modifiers.keyword("static").filter(|_| is_made_anew && users.framework.makes_an_instance_per_test())?;
    let (class, name) = (class.to_owned(), name.to_owned());
    Some(Candidate::new(format!("Give each test its own {}.{name}", short(&class)), move |workspace| {
        workspace.edit(&class, |editor, _, class| {
            class
                .field(&name)
                .and_then(|it| it.modifiers.keyword("static"))
                .into_iter()
                .for_each(|it| editor.remove(it));
            Ok(())
        })
    }))
}

/// Each class that writes the file has to name it itself.
pub fn files(users: &Users, path: &str) -> Vec<Candidate> {
    let name = path.rsplit('/').next().unwrap_or_default();
    let in_each = |summary: &str, change: &dyn for<'s> Fn(&'s Source, &str, Node<'s>) -> Vec<Change<'s>>| {
        let of_class = |class: &String| {
            let source = users.case.sources.of(class).ok()?;
            let changes = mentions(&source, path).into_iter().flat_map(|literal| change(&source, class, literal));
            Some(changes.map(|change| Edit::new(&source, change)).collect_vec()).filter(|edits| !edits.is_empty())
        };
        let edits: Vec<_> = classes(&users.writers).iter().map(of_class).collect::<Option<_>>()?;
        edits::candidate(users.case.sources, summary, edits.concat())
    };
    let framework = users.framework;
    let has_a_folder = framework == Framework::JUnit4 || users.has_class("org.junit.jupiter.api.io.TempDir");
    let temporary =
        in_each("Use a temporary folder", &|source, _, literal| in_a_folder(source, literal, name, framework));
    let renamed = in_each("Name the file after its class", &|source, class, literal| {
        let text = source.text_of(literal).strip_suffix(&format!("{name}\""));
        let own = text.map(|folder| format!("{folder}{}-{name}\"", short(class).replace('$', "-")));
        own.map(|code| Change { node: literal, how: How::Replace(code) }).into_iter().collect()
    });
    let is_between_classes = users.sharing.is_across_forks || classes(&users.all).len() == users.all.len();
    let temporary = temporary.filter(|_| has_a_folder && framework.makes_an_instance_per_test());
    temporary.into_iter().chain(renamed.filter(|_| is_between_classes)).collect()
}

/// The string literals that are the path, or its end.
fn mentions<'s>(source: &'s Source, path: &str) -> Vec<Node<'s>> {
    let is_its_end = |node: &Node| {
        let text = source.text_of(*node).trim_matches('"').trim_start_matches("./").trim_start_matches('/');
        !text.is_empty() && format!("/{path}").ends_with(&format!("/{text}"))
    };
    descendants(source.root()).filter(|node| node.kind() == "string_literal").filter(is_its_end).collect()
}

fn in_a_folder<'s>(source: &'s Source, literal: Node<'s>, name: &str, framework: Framework) -> Vec<Change<'s>> {
    let (file, path) = (type_ref("java.io.File"), type_ref("java.nio.file.Path"));
    let (field, as_path, as_file) = match framework {
        Framework::Jupiter => (
            format!("@{}\n{path} {FOLDER};", type_ref("org.junit.jupiter.api.io.TempDir")),
            format!("{FOLDER}.resolve({name:?})"),
            format!("{FOLDER}.resolve({name:?}).toFile()"),
        ),
        _ => {
            let (rule, folder) = (type_ref("org.junit.Rule"), type_ref("org.junit.rules.TemporaryFolder"));
            let own = format!("new {file}({FOLDER}.getRoot(), {name:?})");
            (format!("@{rule}\npublic final {folder} {FOLDER} = new {folder}();"), format!("{own}.toPath()"), own)
        }
    };
    let call = literal.parent().and_then(|list| Call::of(source, list.parent()?));
    let (node, code) = match call.filter(|call| call.arguments.last() == Some(&literal)) {
        Some(call) if call.name == "new File" => (call.node, as_file),
        Some(call) if [("Paths", "get"), ("Path", "of")].contains(&(call.receiver, &*call.name)) => {
            (call.node, as_path)
        }
        _ => (literal, format!("{as_path}.toString()")),
    };
    let has_the_folder = source.classes.iter().any(|class| class.field(FOLDER).is_some());
    let (field, mut changes) = (Some(field).filter(|_| !has_the_folder), Vec::new());
    // The folder is not there yet when a field gets its value, so each use of that field asks for it.
    let declarator = node.parent().filter(|it| it.kind() == "variable_declarator");
    let declaration = declarator.and_then(|it| it.parent()).filter(|it| it.kind() == "field_declaration");
    match declaration.zip(declarator.and_then(|it| children(it).into_iter().next())) {
        Some((declaration, declared)) => {
            let is_a_use = |it: &Node| it.kind() == "identifier" && source.text_of(*it) == source.text_of(declared);
            let uses = descendants(source.root()).filter(|it| is_a_use(it) && *it != declared);
            changes.extend(uses.map(|node| Change { node, how: How::Replace(code.clone()) }));
            changes.push(Change { node: declaration, how: field.map_or(How::Remove, How::Replace) });
        }
        None if ancestors(node).any(|it| it.kind() == "field_declaration") => return Vec::new(),
        None => changes
            .extend(field.map(How::Field).into_iter().chain([How::Replace(code)]).map(|how| Change { node, how })),
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(members: &str) -> String {
        let changed = edits::changed(&format!("class T {{\n  {members}\n}}\n"), |source| {
            let each = |literal| in_a_folder(source, literal, "a.txt", Framework::Jupiter);
            mentions(source, "target/a.txt").into_iter().flat_map(each).collect()
        });
        changed.lines().filter(|line| line.contains("void")).map(str::trim).join(" ")
    }

    #[test]
    fn a_path_keeps_its_type_and_a_constant_gives_way_to_its_uses() {
        assert_eq!(
            moved("void m() { use(new File(\"target\", \"a.txt\"), \"target/a.txt\", \"data.txt\"); }"),
            "void m() { use(tempFolder.resolve(\"a.txt\").toFile(), tempFolder.resolve(\"a.txt\").toString(), \"data.txt\"); }"
        );
        assert_eq!(
            moved("static final Path IT = Paths.get(\"target/a.txt\");\n  void m() { use(IT); }"),
            "void m() { use(tempFolder.resolve(\"a.txt\")); }"
        );
    }
}
