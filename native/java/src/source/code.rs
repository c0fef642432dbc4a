//! Code that can be written into any file.
//!
//! Such code has one tab for each level of indentation, `\n` between lines, and opening braces at the ends of lines.
//! It is Java, which the editor of a Kotlin file translates, but for the pieces that were copied from Kotlin.
//! It names classes through [`type_ref`], which the editor turns into the shortest name and an import.

use std::fmt::Write;

// Noncharacters, which no source file holds.
pub(super) const OPEN: char = '\u{fdd0}';
pub(super) const CLOSE: char = '\u{fdd1}';
/// On both sides of a piece of Kotlin.
pub(super) const VERBATIM: char = '\u{fdd2}';
/// On both sides of the name of a property.
pub(super) const PROPERTY: char = '\u{fdd3}';

/// Stands for the class with this binary name.
pub fn type_ref(binary_name: &str) -> String {
    format!("{OPEN}{binary_name}{CLOSE}")
}

/// Stands for a static member, which loses its qualifier where the file imports or declares it.
pub fn member_ref(class: &str, member: &str) -> String {
    format!("{OPEN}{class}#{member}{CLOSE}")
}

/// Stands for the name of a member that Kotlin knows only as `property`. That is empty for one that it leaves out,
/// such as an object's `INSTANCE`.
pub fn accessor(member: &str, property: &str) -> String {
    format!("{PROPERTY}{property}{PROPERTY}{member}")
}

pub(super) fn verbatim(kotlin: &str) -> String {
    format!("{VERBATIM}{}{VERBATIM}", kotlin.replace(VERBATIM, ""))
}

/// Without what only Kotlin needs to know.
pub(super) fn as_java(code: &str) -> String {
    code.replace(VERBATIM, "").split(PROPERTY).step_by(2).collect()
}

/// A Java literal in ASCII, so that it fits any source encoding.
pub fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for unit in text.encode_utf16() {
        let _ = match u8::try_from(unit) {
            Ok(byte @ (b'"' | b'\\')) => write!(literal, "\\{}", byte as char),
            Ok(byte @ b' '..=b'~') => write!(literal, "{}", byte as char),
            Ok(byte @ ..b' ') => write!(literal, "\\{byte:03o}"),
            _ => write!(literal, "\\u{unit:04x}"),
        };
    }
    literal + "\""
}

/// `code` for a person to read: on one line, with simple names.
pub fn plain(code: &str) -> String {
    let spelt = expand(&as_java(code), |class, member| {
        let simple = class.rsplit(['.', '$']).next().unwrap_or_default();
        member.map_or(simple.to_owned(), |member| format!("{simple}.{member}"))
    });
    spelt.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How often `name` is a whole word of `text`.
pub fn mentions(text: &str, name: &str) -> usize {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| *word == name).count()
}

/// Replaces each reference with what `spell` makes of its class and member.
pub(super) fn expand(code: &str, mut spell: impl FnMut(&str, Option<&str>) -> String) -> String {
    let pieces = code.split([OPEN, CLOSE]).enumerate();
    pieces
        .map(|(index, piece)| match piece.split_once('#') {
            _ if index % 2 == 0 => piece.to_owned(),
            Some((class, member)) => spell(class, Some(member)),
            None => spell(piece, None),
        })
        .collect()
}
