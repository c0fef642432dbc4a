//! What becomes of a value on its way into a message: it is encoded, escaped or cut.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flaky_probe::is_plain;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const IN_URL: &AsciiSet = &UNRESERVED.remove(b'~');
const IN_FORM: &AsciiSet = &UNRESERVED.remove(b'*');
const ELLIPSES: [&str; 2] = ["...", "…"];
const BRACKETS: [&str; 2] = ["[", "]"];
/// Of a piece that no mark of a cut ties to either end of the value.
const SHORTEST_PIECE: usize = 8;

pub fn of(value: &str) -> Vec<String> {
    let in_java = value.replace('\\', "\\\\").replace('"', "\\\"");
    let in_ascii = in_java.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte @ ..0x7F) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    let in_markup = |[and, less, more, quote, apostrophe]: [&str; 5]| {
        value.replace('&', and).replace('<', less).replace('>', more).replace('"', quote).replace('\'', apostrophe)
    };
    let mut all = vec![
        value.to_owned(),
        utf8_percent_encode(value, IN_URL).to_string(),
        utf8_percent_encode(value, IN_FORM).to_string().replace("%20", "+"),
        in_ascii.collect(),
        in_java.replace('/', "\\/"),
        in_java,
        value.replace('\\', "\\\\").replace(':', "\\:").replace('=', "\\=").replace('#', "\\#").replace('!', "\\!"),
        in_markup(["&amp;", "&lt;", "&gt;", "&quot;", "&apos;"]),
        in_markup(["&amp;", "&lt;", "&gt;", "\"", "'"]),
        in_markup(["&#38;", "&#60;", "&#62;", "&#34;", "&#39;"]),
        STANDARD_NO_PAD.encode(value),
    ];
    all.extend([value.to_uppercase(), value.to_lowercase()].into_iter().filter(|_| !is_plain(value)));
    all.extend(percent_decode_str(value).decode_utf8().ok().filter(|decoded| decoded.len() >= 4).map(Into::into));
    all.into_iter().unique().collect()
}

/// What is searched for: a whole value, or so many bytes from one of its ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Start(usize),
    End(usize),
}

impl Part {
    pub fn of(self, value: &str) -> &[u8] {
        match self {
            Self::Whole => value.as_bytes(),
            Self::Start(length) => &value.as_bytes()[..length],
            Self::End(length) => &value.as_bytes()[value.len() - length..],
        }
    }

    /// All that `line` has of `value` where this part was `found`. An end counts only if the rest was cut off.
    pub fn extend(self, line: &str, found: Range<usize>, value: &str, compares: bool) -> Option<Range<usize>> {
        let marks = || ELLIPSES.into_iter().chain(BRACKETS.into_iter().filter(|_| compares)).map(str::as_bytes);
        let bytes = line.as_bytes();
        match self {
            Self::Whole => Some(found),
            Self::Start(_) => {
                let same = bytes[found.start..].iter().zip(value.bytes()).take_while(|(a, b)| **a == *b).count();
                let is_cut = |end: &usize| marks().any(|mark| bytes[*end..].starts_with(mark));
                (found.end..=found.start + same).rev().find(is_cut).map(|end| found.start..end)
            }
            Self::End(_) => {
                let backwards = bytes[..found.end].iter().rev().zip(value.bytes().rev());
                let same = backwards.take_while(|(a, b)| **a == *b).count();
                // Only the end of what a JVM printed is kept.
                let opens_text = || line.get(..found.end).is_some_and(is_telling);
                let is_cut =
                    |start: &usize| marks().any(|mark| bytes[..*start].ends_with(mark)) || *start == 0 && opens_text();
                (found.end - same..=found.start).find(is_cut).map(|start| start..found.end)
            }
        }
    }
}

fn is_telling(piece: &str) -> bool {
    piece.len() >= if is_plain(piece) { 2 * SHORTEST_PIECE } else { SHORTEST_PIECE }
}

/// The line without brackets, and where each of its bytes came from.
pub fn without_brackets(line: &str) -> (String, Vec<usize>) {
    (line.replace(['[', ']'], ""), line.bytes().positions(|byte| !b"[]".contains(&byte)).collect())
}

/// The pieces of a comparison that could be from the middle of a long value.
pub fn between_cuts(line: &str) -> Vec<Range<usize>> {
    let marks = ELLIPSES.into_iter().chain(BRACKETS).flat_map(|mark| line.match_indices(mark)).sorted();
    let pieces = marks.tuple_windows().map(|((start, mark), (end, _))| start + mark.len()..end);
    pieces.filter(|range| line.get(range.clone()).is_some_and(is_telling)).collect()
}
