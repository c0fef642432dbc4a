//! A batch of edits to one file. Spans refer to the file as it was when the batch began.
//!
//! Every `code` argument is neutral code, as the `code` module describes it.

use anyhow::{Context, Result, ensure};

use super::code::{as_java, expand, mentions, verbatim};
use super::imports::NewImports;
use super::kotlin::{self, Form};
use super::style::{line_end, line_start, margin, starts_line};
use super::{Block, Class, Method, Source, Span, children, descendants};

pub struct Editor<'a> {
    source: &'a Source,
    edits: Vec<(Span, String)>,
    imports: NewImports,
    /// The members that go in a Kotlin class's companion object, each with the binary name of that class.
    statics: Vec<(String, String)>,
    /// Why some code could not be put into Kotlin.
    refusal: Option<anyhow::Error>,
}

/// Where a new member goes.
#[derive(Clone, Debug)]
pub enum Place {
    /// Above this member and its comment.
    Before(Span),
    After(Span),
    First,
}

impl<'a> Editor<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, edits: Vec::new(), imports: NewImports::default(), statics: Vec::new(), refusal: None }
    }

    pub fn replace(&mut self, span: &Span, code: &str) {
        let text = self.lay_out(code, span.start, self.margin(span.start));
        self.edits.push((span.clone(), text));
    }

    /// Takes the space after it too, and the whole line if nothing else is on it.
    pub fn remove(&mut self, span: &Span) {
        let text = self.source.text();
        let rest = text[span.end..].trim_start_matches([' ', '\t']);
        let next_line = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).filter(|_| starts_line(text, span.start));
        let start = if next_line.is_some() { line_start(text, span.start) } else { span.start };
        self.edits.push((start..text.len() - next_line.unwrap_or(rest).len(), String::new()));
    }

    /// Puts lines above a statement or member, and above the comment that belongs to it.
    pub fn insert_before(&mut self, span: &Span, code: &str) {
        let start = self.start_with_comments(span);
        let margin = self.margin(start);
        let lines = self.lay_out(code, start, margin);
        if starts_line(self.source.text(), start) {
            self.insert(line_start(self.source.text(), start), format!("{margin}{lines}{}", self.newline()));
        } else {
            self.insert(start, format!("{lines}{}{margin}", self.newline()));
        }
    }

    /// Puts lines below a statement or member.
    pub fn insert_after(&mut self, span: &Span, code: &str) {
        let margin = self.margin(span.start);
        let (blank, code) = code.strip_prefix('\n').map_or(("", code), |code| (self.newline(), code));
        let lines = self.lay_out(code, span.start, margin);
        self.insert(self.end_with_comment(span), format!("{blank}{}{margin}{lines}", self.newline()));
    }

    pub fn prepend(&mut self, block: &Block, code: &str) {
        match block.statements.first() {
            Some(first) if starts_line(self.source.text(), first.start) => self.insert_before(first, code),
            _ => self.rewrite_braces(&block.span, code, ""),
        }
    }

    pub fn append(&mut self, block: &Block, code: &str) {
        match block.statements.last() {
            Some(last) if starts_line(self.source.text(), block.span.end - 1) => self.insert_after(last, code),
            _ => self.rewrite_braces(&block.span, "", code),
        }
    }

    /// Indents whole statements between two pieces of code, such as `try {` and `}`.
    pub fn wrap(&mut self, statements: &Span, opening: &str, closing: &str) {
        let (text, indent) = (self.source.text(), &self.source.style.indent);
        let margin = self.margin(statements.start);
        let (start, end) = (self.start_with_comments(statements), self.end_with_comment(statements));
        let (opening, closing) = self.as_a_pair(opening, closing);
        let opening = self.lay_out(&opening, start, margin);
        self.insert(start, format!("{opening}{}{margin}{indent}", self.newline()));
        let nodes = descendants(self.source.node(&(start..end)));
        let literals: Vec<Span> =
            nodes.filter(|n| n.kind().ends_with("string_literal")).map(|n| n.byte_range()).collect();
        for (newline, _) in text[start..end].match_indices('\n') {
            let line = start + newline + 1;
            let is_blank = text[line..line_end(text, line)].trim().is_empty();
            if !is_blank && !literals.iter().any(|literal| literal.contains(&line)) {
                self.insert(line, indent.clone());
            }
        }
        let closing = self.lay_out(&closing, start, margin);
        self.insert(end, format!("{}{margin}{closing}", self.newline()));
    }

    /// Runs `cleanup` after the statements, however they end.
    pub fn wrap_in_finally(&mut self, statements: &Span, cleanup: &str) {
        self.wrap(statements, "try {", &format!("}} finally {{\n\t{}\n}}", cleanup.replace('\n', "\n\t")));
    }

    /// Adds a method or a nested class, set off by a blank line.
    pub fn add_member(&mut self, class: &Class, place: Place, code: &str) {
        if let Some(code) = self.as_members_of(class, code) {
            self.place_member(class, place, &code);
        }
    }

    fn place_member(&mut self, class: &Class, place: Place, code: &str) {
        let code = match code.split_once('\n') {
            Some((head, rest)) if head.starts_with('@') && self.source.style.inline_annotations => {
                format!("{head} {rest}")
            }
            _ => code.to_owned(),
        };
        match (place, children(self.source.node(&class.body)).first().map(|first| first.byte_range())) {
            (Place::After(member), _) => self.insert_after(&member, &format!("\n{code}")),
            (Place::Before(member), _) | (Place::First, Some(member)) => self.insert_before(&member, &(code + "\n")),
            (Place::First, None) => self.rewrite_braces(&class.body, &code, ""),
        }
    }

    /// Adds fields below those at the top of the class.
    pub fn add_field(&mut self, class: &Class, code: &str) {
        let Some(code) = self.as_members_of(class, code) else { return };
        let first_method = class.methods.first().map_or(usize::MAX, |method| method.span.start);
        let is_own = |start| self.source.class_at(start).is_some_and(|around| around.span == class.span);
        match class.fields.iter().rfind(|field| field.span.start < first_method && is_own(field.span.start)) {
            Some(last) if last.modifiers.annotations.is_empty() => self.insert_after(&last.span, &code),
            Some(last) => self.place_member(class, Place::After(last.span.clone()), &code),
            None => self.place_member(class, Place::First, &code),
        }
    }

    /// Adds an annotation below those that a declaration has.
    pub fn annotate(&mut self, declaration: &Span, annotation: &str) {
        let source = self.source;
        let modifiers = children(source.node(declaration)).into_iter().find(|node| node.kind() == "modifiers");
        let last = modifiers.into_iter().flat_map(children).rfind(|it| it.kind().ends_with("annotation"));
        let last = last.map(|last| last.byte_range());
        let annotation = self.lay_out(annotation, declaration.start, "");
        let new_line = format!("{}{}", self.newline(), self.margin(declaration.start));
        match last {
            Some(last) if source.style.inline_annotations => self.insert(last.end, format!(" {annotation}")),
            Some(last) => self.insert(self.end_with_comment(&last), new_line + &annotation),
            None => self.insert(declaration.start, annotation + &new_line),
        }
    }

    /// Does nothing if the method already declares that exception, or all of them.
    pub fn add_throws(&mut self, method: &Method, exception: &str) {
        if method.throws.iter().any(|thrown| thrown == "Exception" || thrown == "Throwable") {
            return;
        }
        let name = self.imports.spell(self.source, method.span.start, exception, None);
        if !method.throws.contains(&name) {
            let lead = if method.throws.is_empty() { " throws" } else { "," };
            self.insert(method.signature_end, format!("{lead} {name}"));
        }
    }

    /// The edited file, parsed again. Imports that the edits left unused are dropped.
    pub fn finish(mut self) -> Result<Source> {
        self.add_to_companions();
        if let Some(refusal) = self.refusal {
            return Err(refusal.context("flaky cannot write this cure in Kotlin"));
        }
        self.edits.extend(self.imports.insertions(self.source));
        let edited = splice(self.source, self.edits)?;
        let mut tidy = edited.edit();
        let orphans = edited.imports.iter().filter(|import| {
            let uses = |source: &Source| mentions(source.text(), import.last_name());
            import.on_demand().is_none() && uses(&edited) == 1 && uses(self.source) > 1
        });
        orphans.for_each(|import| tidy.remove(&import.span));
        let removals = tidy.edits;
        if removals.is_empty() { Ok(edited) } else { splice(&edited, removals) }
    }

    /// For a block that is empty or on one line, which must be opened up to take more.
    fn rewrite_braces(&mut self, block: &Span, first: &str, last: &str) {
        let inner = self.source.slice(block)[1..block.len() - 1].trim();
        let owner = self.source.node(block).parent().map_or(block.start, |owner| owner.start_byte());
        let margin = self.margin(owner);
        let deeper = format!("{margin}{}", self.source.style.indent);
        let lines =
            [self.lay_out(first, block.start, &deeper), inner.to_owned(), self.lay_out(last, block.start, &deeper)];
        let newline = self.newline();
        let lines: String =
            lines.iter().filter(|line| !line.is_empty()).map(|line| format!("{newline}{deeper}{line}")).collect();
        self.edits.push((block.clone(), format!("{{{lines}{newline}{margin}}}")));
    }

    fn start_with_comments(&self, span: &Span) -> usize {
        let text = self.source.text();
        let mut start = span.start;
        while let Some(comment) = self.comment_at(text[..start].trim_end().len().saturating_sub(1)) {
            if !starts_line(text, comment.start) || text[comment.end..start].matches('\n').count() > 1 {
                break;
            }
            start = comment.start;
        }
        start
    }

    fn end_with_comment(&self, span: &Span) -> usize {
        let end = line_end(self.source.text(), span.end);
        let rest = self.source.text()[span.end..end].trim();
        let is_comment = rest.starts_with("//") || (rest.starts_with("/*") && rest.ends_with("*/"));
        if rest.is_empty() || rest == ";" || is_comment { end } else { span.end }
    }

    fn comment_at(&self, offset: usize) -> Option<Span> {
        let node = self.source.node(&(offset..offset + 1));
        node.is_extra().then(|| node.byte_range())
    }

    fn lay_out(&mut self, code: &str, offset: usize, margin: &str) -> String {
        let code = if self.source.is_kotlin() { self.in_kotlin(code, Form::Code).0 } else { as_java(code) };
        let spelt = expand(&code, |class, member| self.imports.spell(self.source, offset, class, member));
        self.source.style.format(&spelt, margin)
    }

    /// With whether it is static.
    fn in_kotlin(&mut self, code: &str, form: Form) -> (String, bool) {
        match (!code.is_empty()).then(|| kotlin::translate(code, form)) {
            Some(Ok(translation)) => return (translation.code, translation.is_static),
            Some(Err(refusal)) => self.refusal = Some(refusal),
            None => {}
        }
        (String::new(), false)
    }

    /// Neither half of a statement can be translated by itself.
    fn as_a_pair(&mut self, opening: &str, closing: &str) -> (String, String) {
        if !self.source.is_kotlin() {
            return (opening.into(), closing.into());
        }
        let (whole, _) = self.in_kotlin(&format!("{opening}\nwrapped;\n{closing}"), Form::Code);
        let (opening, closing) = whole.split_once("\nwrapped\n").unwrap_or_default();
        (verbatim(opening), verbatim(closing))
    }

    /// `None` for those that are kept for the companion object.
    fn as_members_of(&mut self, class: &Class, code: &str) -> Option<String> {
        if !self.source.is_kotlin() {
            return Some(code.into());
        }
        let (code, is_static) = self.in_kotlin(code, Form::Members);
        self.statics.extend(is_static.then(|| (class.binary_name.clone(), code.clone())));
        (!is_static).then(|| verbatim(&code))
    }

    fn add_to_companions(&mut self) {
        let (source, statics) = (self.source, std::mem::take(&mut self.statics));
        for class in &source.classes {
            let own: Vec<_> = statics.iter().filter(|it| it.0 == class.binary_name).map(|it| it.1.as_str()).collect();
            let members = children(source.node(&class.body));
            let companion = members.iter().find(|it| it.kind() == "companion_object");
            let (class, code) = match companion.and_then(|it| source.class_at(it.start_byte())) {
                _ if own.is_empty() => continue,
                Some(companion) => (companion, own.join("\n\n")),
                None => (class, format!("companion object {{\n\t{}\n}}", own.join("\n\n").replace('\n', "\n\t"))),
            };
            let last = children(source.node(&class.body)).pop();
            let place = last.map_or(Place::First, |last| Place::After(last.byte_range()));
            self.place_member(class, place, &verbatim(&code.replace("\n\t\n", "\n\n")));
        }
    }

    fn insert(&mut self, offset: usize, text: String) {
        self.edits.push((offset..offset, text));
    }

    fn margin(&self, offset: usize) -> &'a str {
        margin(self.source.text(), offset)
    }

    fn newline(&self) -> &'static str {
        self.source.style.newline
    }
}

fn splice(source: &Source, mut edits: Vec<(Span, String)>) -> Result<Source> {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut text, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        ensure!(span.start >= copied, "two edits overlap on line {}", source.line_of(span.start));
        text.extend([&source.text()[copied..span.start], &replacement]);
        copied = span.end;
    }
    text.push_str(&source.text()[copied..]);
    ensure!(!source.encoding.encode(&text).2, "the edit holds a character that {} lacks", source.encoding.name());
    Source::new(text, source.encoding, source.language.clone()).context("the edit does not parse")
}
