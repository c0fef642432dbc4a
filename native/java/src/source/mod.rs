//! Java and Kotlin source text: what it declares, how it is laid out, and edits that leave every other line alone.

mod code;
mod editor;
mod imports;
mod kotlin;
mod model;
mod outline;
mod style;
pub mod syntax;
#[cfg(test)]
mod tests;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
pub use code::{accessor, member_ref, mentions, plain, string_literal, type_ref};
pub use editor::{Editor, Place};
use encoding_rs::Encoding;
pub use model::{Annotation, Block, Class, Field, Import, Method, Modifiers, Parameter};
pub use style::Style;
pub use tree_sitter::Node;
use tree_sitter::{Parser, Tree};

/// Byte offsets into [`Source::text`].
pub type Span = Range<usize>;

#[derive(Clone, Debug, PartialEq)]
enum Language {
    Java,
    /// With the file's name less its extension, after which the class of its top-level members is named.
    Kotlin(String),
}

/// One parsed file. Its text keeps the byte order mark and line endings, so it encodes back to the same bytes.
#[derive(Clone, Debug)]
pub struct Source {
    text: String,
    encoding: &'static Encoding,
    language: Language,
    tree: Tree,
    /// Empty for the default package.
    pub package: String,
    pub imports: Vec<Import>,
    /// Top-level and member classes, each before those that it holds.
    pub classes: Vec<Class>,
    pub style: Style,
}

impl Source {
    /// Reads a Java file's bytes in the charset that the build names.
    pub fn decode(bytes: &[u8], charset: &str) -> Result<Self> {
        let encoding = Encoding::for_label(charset.as_bytes())
            .with_context(|| format!("the source encoding {charset} is not supported"))?;
        let (text, _) = encoding.decode_without_bom_handling(bytes);
        ensure!(*encoding.encode(&text).0 == *bytes, "it is not valid {charset}, the encoding that the build declares");
        Self::new(text.into_owned(), encoding, Language::Java)
    }

    /// `stem` is the file's name without `.kt`.
    pub fn decode_kotlin(bytes: &[u8], stem: &str) -> Result<Self> {
        let text = std::str::from_utf8(bytes).context("it is not valid UTF-8, as Kotlin has to be")?;
        Self::new(text.to_owned(), encoding_rs::UTF_8, Language::Kotlin(stem.to_owned()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::new(text.to_owned(), encoding_rs::UTF_8, Language::Java)
    }

    fn new(text: String, encoding: &'static Encoding, language: Language) -> Result<Self> {
        let tree = parse(&text, &language)?;
        let (package, imports, classes) = match &language {
            Language::Java => outline::read(tree.root_node(), &text),
            Language::Kotlin(stem) => kotlin::outline(tree.root_node(), &text, stem),
        };
        let style = Style::of(&text, &classes);
        Ok(Self { text, encoding, language, tree, package, imports, classes, style })
    }

    pub fn is_kotlin(&self) -> bool {
        self.language != Language::Java
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text).0.into_owned()
    }

    pub fn edit(&self) -> Editor<'_> {
        Editor::new(self)
    }

    pub fn class(&self, binary_name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.binary_name == binary_name)
    }

    /// The innermost named class around an offset.
    pub fn class_at(&self, offset: usize) -> Option<&Class> {
        self.classes.iter().rfind(|class| class.span.contains(&offset))
    }

    pub fn method_at(&self, offset: usize) -> Option<&Method> {
        self.class_at(offset)?.methods.iter().find(|method| method.span.contains(&offset))
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The smallest syntax node that covers `span`.
    pub fn node(&self, span: &Span) -> Node<'_> {
        self.root().named_descendant_for_byte_range(span.start, span.end).unwrap_or(self.root())
    }

    pub fn slice(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    pub fn text_of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    /// The text of a node's child, such as the `name` or `object` of a method invocation.
    pub fn part(&self, node: Node<'_>, field: &str) -> Option<&str> {
        node.child_by_field_name(field).map(|child| self.text_of(child))
    }

    /// Counted from 1.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.text.as_bytes()[..offset].iter().filter(|byte| **byte == b'\n').count() as u32 + 1
    }

    /// A line, counted from 1, without the space around it.
    pub fn line_span(&self, line: u32) -> Option<Span> {
        let mut lines = self.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
        let text = lines.next()?;
        let start = start + text.len() - text.trim_start().len();
        Some(start..start + text.trim().len())
    }

    /// The text of `span` as code for an [`Editor`]: without its margin, and with a tab for each level.
    pub fn code(&self, span: &Span) -> String {
        self.code_with(span, &[])
    }

    /// As [`Self::code`], with some parts replaced. They are in the order of the text.
    pub fn code_with(&self, span: &Span, replacements: &[(Span, String)]) -> String {
        let (mut text, mut copied) = (String::new(), span.start);
        for (part, replacement) in replacements {
            text.extend([&self.text[copied..part.start], replacement]);
            copied = part.end;
        }
        let code = self.style.neutral(&(text + &self.text[copied..span.end]), style::margin(&self.text, span.start));
        if self.is_kotlin() { code::verbatim(&code) } else { code }
    }
}

fn parse(text: &str, language: &Language) -> Result<Tree> {
    let (grammar, name) = match language {
        Language::Java => (tree_sitter_java::LANGUAGE, "Java"),
        Language::Kotlin(_) => (tree_sitter_kotlin_ng::LANGUAGE, "Kotlin"),
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into())?;
    let tree = parser.parse(text, None).with_context(|| format!("the {name} parser gave up"))?;
    if tree.root_node().has_error() {
        let fault = descendants(tree.root_node()).find(|node| node.is_error() || node.is_missing());
        let line = fault.map_or(0, |node| node.start_position().row) + 1;
        bail!("line {line} has syntax that flaky's {name} parser cannot read");
    }
    Ok(tree)
}

/// `node` and all that is below it, in the order of the text.
pub fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    std::iter::successors(Some(node), move |_| {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return None;
                }
            }
        }
        Some(cursor.node())
    })
}

/// The named children of `node`, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The nodes around `node`, from the inside out.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}
