//! Puts names in place of the marked pieces of neutral code, so that Java's parser can read it.

use crate::source::code::{CLOSE, OPEN, PROPERTY, VERBATIM};

const STEM: &str = "Flaky_";

pub struct Placeholders(Vec<String>);

impl Placeholders {
    /// Also returns the code with the names in it.
    pub fn of(mut code: &str) -> (Self, String) {
        let (mut pieces, mut java) = (Vec::new(), String::new());
        while let Some(start) = code.find([OPEN, VERBATIM, PROPERTY]) {
            let (piece, rest) = code[start..].split_at(length_of_piece(&code[start..]));
            java += &code[..start];
            // A statement that was copied has no semicolon.
            let is_whole_line = java.rsplit('\n').next().is_some_and(|line| line.trim().is_empty())
                && rest.lines().next().is_none_or(str::is_empty);
            java += &format!("{STEM}{}{}", pieces.len(), if is_whole_line { ";" } else { "" });
            pieces.push(piece.to_owned());
            code = rest;
        }
        (Self(pieces), java + code)
    }

    /// The piece that a name stands for, with its marks. Any other name stands for itself.
    pub fn piece<'a>(&'a self, name: &'a str) -> &'a str {
        name.strip_prefix(STEM).and_then(|number| self.0.get(number.parse::<usize>().ok()?)).map_or(name, |it| it)
    }
}

/// An accessor ends with the name that follows its marks.
fn length_of_piece(code: &str) -> usize {
    let mark = OPEN.len_utf8();
    let closing = code.chars().next().filter(|first| *first != OPEN).unwrap_or(CLOSE);
    let end = code[mark..].find(closing).map_or(code.len(), |inside| inside + 2 * mark);
    let is_past_a_name = |letter: char| closing != PROPERTY || !letter.is_alphanumeric() && !"_$".contains(letter);
    code[end..].find(is_past_a_name).map_or(code.len(), |more| end + more)
}
