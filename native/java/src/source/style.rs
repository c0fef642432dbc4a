//! How a file is laid out, learnt from what is already in it.

use itertools::Itertools;

use super::{Class, Method};

#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub newline: &'static str,
    /// One level of indentation.
    pub indent: String,
    /// An opening brace stands on a line of its own.
    pub brace_on_own_line: bool,
    /// `@Test public void`, as opposed to an annotation on a line of its own.
    pub inline_annotations: bool,
}

impl Style {
    pub(super) fn of(text: &str, classes: &[Class]) -> Self {
        let methods = || classes.iter().flat_map(|class| &class.methods);
        let step = |outer: usize, inner: usize| {
            margin(text, inner).strip_prefix(margin(text, outer)).filter(|step| !step.is_empty())
        };
        let steps = classes.iter().flat_map(|class| {
            let fields = class.fields.iter().map(|field| field.span.start);
            let members = fields.chain(class.methods.iter().map(|method| method.span.start));
            members.filter_map(|member| step(class.span.start, member))
        });
        let indent = steps.counts().into_iter().max_by_key(|(step, count)| (*count, *step));
        let is_inline = |method: &Method| {
            let rest = &text[method.modifiers.annotations.last()?.span.end..];
            Some(!rest.lines().next()?.trim().is_empty())
        };
        Self {
            newline: if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" },
            indent: indent.map_or("    ", |(step, _)| step).to_owned(),
            brace_on_own_line: mostly(methods().filter_map(|m| Some(starts_line(text, m.body.as_ref()?.span.start)))),
            inline_annotations: mostly(methods().filter_map(is_inline)),
        }
    }

    /// Lays out neutral code for a place at `margin`. The first line gets no margin, and the last no line ending.
    pub(super) fn format(&self, code: &str, margin: &str) -> String {
        let lines = code.split('\n').flat_map(|line| self.break_at_braces(line));
        let mut lines = lines.enumerate().map(|(index, line)| {
            let text = line.trim_start_matches('\t');
            let margin = if index == 0 || text.is_empty() { "" } else { margin };
            format!("{margin}{}{text}", self.indent.repeat(line.len() - text.len()))
        });
        lines.join(self.newline)
    }

    /// The reverse of [`Self::format`].
    pub(super) fn neutral(&self, text: &str, margin: &str) -> String {
        let mut lines = text.lines().map(|line| {
            let line = line.strip_prefix(margin).unwrap_or(line);
            let text = line.trim_start_matches(self.indent.as_str());
            "\t".repeat((line.len() - text.len()) / self.indent.len()) + text
        });
        lines.join("\n")
    }

    fn break_at_braces(&self, line: &str) -> Vec<String> {
        let text = line.trim_start_matches('\t');
        let tabs = &line[..line.len() - text.len()];
        match text.strip_suffix(" {").filter(|_| self.brace_on_own_line) {
            None => vec![line.to_owned()],
            Some(head) => {
                let parts = head.strip_prefix("} ").map_or(vec![head, "{"], |head| vec!["}", head, "{"]);
                parts.into_iter().map(|part| format!("{tabs}{part}")).collect()
            }
        }
    }
}

/// The indentation of the line that holds `offset`.
pub(super) fn margin(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Before the line ending.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length)
}

pub(super) fn starts_line(text: &str, offset: usize) -> bool {
    text[line_start(text, offset)..offset].trim().is_empty()
}

fn mostly(votes: impl Iterator<Item = bool>) -> bool {
    votes.map(|vote| if vote { 1 } else { -1 }).sum::<i32>() > 0
}
