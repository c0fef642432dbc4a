//! The shortest way to name a class in a file, and where a new import belongs.

use std::collections::BTreeSet;

use super::kotlin::is_a_file;
use super::style::{line_end, line_start};
use super::{Import, Source, Span, children, descendants};

/// The imports that an edit adds.
#[derive(Default)]
pub(super) struct NewImports(BTreeSet<String>);

impl NewImports {
    /// How code at `offset` names `class`, or one of its static members.
    pub fn spell(&mut self, source: &Source, offset: usize, class: &str, member: Option<&str>) -> String {
        let Some(member) = member else { return self.spell_class(source, offset, class) };
        if source.is_kotlin() && is_a_file(class) {
            let package = if class.ends_with("Kt") { class.rsplit_once('.').unwrap_or_default().0 } else { class };
            if package != source.package && !imports(source, true, package, member) {
                self.0.insert(format!("{package}.{member}"));
            }
            return member.to_owned();
        }
        let inside = source.class(class).is_some_and(|class| class.span.contains(&offset));
        if inside || imports(source, true, &class.replace('$', "."), member) {
            return member.to_owned();
        }
        format!("{}.{member}", self.spell_class(source, offset, class))
    }

    fn spell_class(&mut self, source: &Source, offset: usize, class: &str) -> String {
        if let Some((outer, name)) = class.rsplit_once('$') {
            let inside = source.class(outer).is_some_and(|outer| outer.span.contains(&offset));
            if inside || [false, true].iter().any(|kind| imports(source, *kind, &outer.replace('$', "."), name)) {
                return name.to_owned();
            }
            return format!("{}.{name}", self.spell_class(source, offset, outer));
        }
        let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
        let mut paths = source.imports.iter().map(|import| &import.path).chain(&self.0);
        if let Some(path) = paths.find(|path| path.rsplit('.').next() == Some(name)) {
            return if path == class { name } else { class }.to_owned();
        }
        if source.classes.iter().any(|own| own.name == name && own.binary_name != class) {
            return class.to_owned();
        }
        if package != source.package && package != "java.lang" && !imports(source, false, package, name) {
            if uses_unqualified(source, name) {
                return class.to_owned();
            }
            self.0.insert(class.to_owned());
        }
        name.to_owned()
    }

    /// Each new import goes beside the existing one that is most like it, in alphabetical order.
    pub fn insertions(&self, source: &Source) -> Vec<(Span, String)> {
        let (text, newline) = (source.text(), source.style.newline);
        let line = |path: &String| format!("import {path}{}", if source.is_kotlin() { "" } else { ";" });
        let peers: Vec<&Import> =
            source.imports.iter().filter(|import| !import.is_static || source.is_kotlin()).collect();
        if peers.is_empty() {
            let block: String = self.0.iter().map(|path| line(path) + newline).collect();
            return Vec::from_iter((!block.is_empty()).then(|| new_block(source, &block)));
        }
        let beside_its_like = |path: &String| {
            let likeness =
                |peer: &Import| peer.path.split('.').zip(path.split('.')).take_while(|(a, b)| a == b).count();
            let best = peers.iter().map(|peer| likeness(peer)).max();
            let alike: Vec<_> = peers.iter().filter(|peer| Some(likeness(peer)) == best).collect();
            match alike.iter().filter(|peer| peer.path < *path).max_by_key(|peer| &peer.path) {
                Some(peer) => (at(line_end(text, peer.span.end)), format!("{newline}{}", line(path))),
                None => (at(alike[0].span.start), line(path) + newline),
            }
        };
        self.0.iter().map(beside_its_like).collect()
    }
}

/// The first imports that are not static go below those that are.
fn new_block(source: &Source, block: &str) -> (Span, String) {
    let (text, newline) = (source.text(), source.style.newline);
    let top = children(source.root());
    let package = top.iter().find(|node| node.kind().starts_with("package_"));
    let package = package.map(|node| text[..node.end_byte()].trim_end().len());
    match source.imports.last().map(|import| import.span.end).or(package) {
        Some(end) => (at(line_end(text, end)), format!("{newline}{newline}{}", block.trim_end())),
        None => {
            let start = top.first().map_or(0, |first| first.start_byte());
            let comment = top.first().and_then(|first| first.prev_sibling());
            let javadoc = comment.filter(|comment| source.text_of(*comment).starts_with("/**"));
            let start = javadoc
                .filter(|doc| line_start(text, start) <= doc.end_byte() + 2)
                .map_or(start, |doc| doc.start_byte());
            (at(start), format!("{block}{newline}"))
        }
    }
}

fn at(offset: usize) -> Span {
    offset..offset
}

fn imports(source: &Source, is_static: bool, parent: &str, name: &str) -> bool {
    let path = format!("{parent}.{name}");
    let mut of_kind = source.imports.iter().filter(|import| import.is_static == is_static || source.is_kotlin());
    of_kind.any(|import| import.path == path || import.on_demand() == Some(parent))
}

/// The name already means something here, such as a class of the same package, which an import would hide.
fn uses_unqualified(source: &Source, name: &str) -> bool {
    source.text().contains(name)
        && descendants(source.root()).any(|node| {
            node.kind().ends_with("identifier")
                && source.text_of(node) == name
                && node.prev_sibling().is_none_or(|previous| previous.kind() != ".")
        })
}
