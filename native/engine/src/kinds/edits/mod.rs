//! Changes to source files that can be made again on top of other patches.

pub mod inlining;
pub mod syntax;

use std::collections::HashSet;

use anyhow::{Context, Result};
use flaky_java::source::{Editor, Node, Place, Source, Span, descendants};
use itertools::Itertools;

use self::syntax::{Change, How};
use crate::console::short;
use crate::repair::{Candidate, Case, Sources};
use crate::report::Site;

/// A change that knows its node by the method around it and by its text.
#[derive(Clone, PartialEq)]
pub struct Edit {
    /// The top-level class of the file.
    class: String,
    method: Option<String>,
    kind: u16,
    text: String,
    /// How many nodes like it come before it.
    rank: usize,
    how: How,
}

impl Edit {
    pub fn new(source: &Source, Change { node, how }: Change) -> Self {
        let class = source.classes.first().map(|class| class.binary_name.clone()).unwrap_or_default();
        let (method, text) = (method_around(source, node), source.text_of(node).to_owned());
        let edit = Self { class, method, kind: node.kind_id(), text, rank: 0, how };
        Self { rank: edit.matches(source).iter().take_while(|span| span.start < node.start_byte()).count(), ..edit }
    }

    fn matches(&self, source: &Source) -> Vec<Span> {
        let alike =
            descendants(source.root()).filter(|node| node.kind_id() == self.kind && source.text_of(*node) == self.text);
        alike.filter(|node| method_around(source, *node) == self.method).map(|node| node.byte_range()).collect()
    }
}

fn method_around(source: &Source, node: Node) -> Option<String> {
    let (class, method) = (source.class_at(node.start_byte())?, source.method_at(node.start_byte())?);
    Some(format!("{} {} {}", class.name, method.name, method.parameters.iter().map(|it| &it.type_name).join(",")))
}

pub fn apply(edits: &[&Edit], editor: &mut Editor, source: &Source) -> Result<()> {
    let mut methods = source.classes.iter().flat_map(|class| &class.methods).map(|it| it.name.as_str()).collect_vec();
    let (mut declared, mut fields) = (HashSet::new(), HashSet::new());
    for edit in edits {
        let spans = edit.matches(source);
        let span = spans.get(edit.rank).or(spans.last()).context("another patch has changed the same code")?;
        match &edit.how {
            How::Replace(code) => editor.replace(span, code),
            How::Before(code) => editor.insert_before(span, code),
            How::After(code) => editor.insert_after(span, code),
            How::Throws(exception) => {
                let method = source.method_at(span.start).filter(|_| declared.insert((&edit.method, exception)));
                method.into_iter().for_each(|method| editor.add_throws(method, exception));
            }
            How::Field(code) => {
                let class = source.class_at(span.start).filter(|class| fields.insert((&class.name, code)));
                class.into_iter().for_each(|class| editor.add_field(class, code));
            }
            How::Remove => editor.remove(span),
            How::Helper { name, .. } if methods.contains(name) => {}
            How::Helper { name, code } => {
                let around = source.classes.iter().filter(|class| class.span.contains(&span.start));
                let class = around.min_by_key(|class| class.body == source.root().byte_range()).context("no class")?;
                let last = class.methods.last().map_or(Place::First, |method| Place::After(method.span.clone()));
                editor.add_member(class, last, code);
                methods.push(name);
            }
        }
    }
    Ok(())
}

/// The edits that `change` makes at those of the sites which have a source.
pub fn at_sites<'c>(
    case: &Case,
    sites: impl IntoIterator<Item = &'c Site>,
    change: impl for<'s> Fn(&'s Source, &Site) -> Vec<Change<'s>>,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for site in sites {
        let Ok(source) = case.sources.of(&site.class) else { continue };
        edits.extend(change(&source, site).into_iter().map(|change| Edit::new(&source, change)));
    }
    edits
}

/// A patch that touches main code is for a person to judge. There is none without edits.
pub fn candidate(sources: &Sources, summary: &str, edits: Vec<Edit>) -> Option<Candidate> {
    let mut distinct: Vec<Edit> = Vec::new();
    for edit in edits {
        if !distinct.contains(&edit) {
            distinct.push(edit);
        }
    }
    let classes = distinct.iter().map(|edit| edit.class.clone()).unique().collect_vec();
    let main = classes.iter().filter(|class| !sources.is_test(class)).map(|class| short(class)).join(", ");
    let summary = match classes.as_slice() {
        [] => return None,
        [only] => format!("{summary} in {}", short(only)),
        several => format!("{summary} in {} classes", several.len()),
    };
    let candidate = Candidate::new(summary, move |workspace| {
        classes.iter().try_for_each(|class| {
            let own = distinct.iter().filter(|edit| edit.class == *class).collect_vec();
            workspace.edit_main(class, |editor, source, _| apply(&own, editor, source))
        })
    });
    Some(if main.is_empty() { candidate } else { candidate.suggested(format!("it changes main code ({main})")) })
}

/// The text of `source` after the changes.
#[cfg(test)]
pub fn changed(text: &str, change: impl for<'s> Fn(&'s Source) -> Vec<Change<'s>>) -> String {
    let source = Source::parse(text).unwrap();
    let edits = change(&source).into_iter().map(|change| Edit::new(&source, change)).collect_vec();
    let mut editor = source.edit();
    apply(&edits.iter().collect_vec(), &mut editor, &source).unwrap();
    editor.finish().unwrap().text().to_owned()
}

/// A method's statements after the changes at its first line, without the space around each line.
#[cfg(test)]
pub fn changed_body(imports: &str, body: &str, change: impl for<'s> Fn(&'s Source, u32) -> Vec<Change<'s>>) -> String {
    let text =
        changed(&format!("{imports}\nclass T {{\n  void m() {{\n    {body}\n  }}\n}}\n"), |source| change(source, 4));
    let body = text.lines().skip_while(|line| !line.contains("void m()")).skip(1).take_while(|line| *line != "  }");
    body.map(str::trim).join("\n")
}
