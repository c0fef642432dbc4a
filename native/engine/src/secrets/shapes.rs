//! Secrets that can be told by their shape, or by the name beside them.

use std::borrow::Cow;
use std::ops::Range;

use flaky_probe::{MASK, Secrecy, is_plain};
use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use super::replace;

/// Each alternative has one group, which is the secret.
static IN_URL: Lazy<Regex> = Lazy::new(|| {
    let password = r#"://[^\s/:@"]*:([^\s"@]+(?:@[^\s"@/?,]*)*)@"#;
    let token = r"://([A-Za-z0-9_-]{20,})@";
    let oracle = r#"jdbc:oracle:[a-z0-9]+:[^\s/:@]+/(?:"([^"]+)"|([^\s"@]+))@"#;
    pattern(&[password, token, oracle].join("|"))
});
static TOKEN: Lazy<Regex> = Lazy::new(|| {
    let scheme = r"(?:[Bb]earer|[Bb]asic) ([A-Za-z0-9_.~+/=-]{8,})";
    let issued = r"(?-u:\b)((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk[_-]|AKIA|AIza|eyJ)[A-Za-z0-9_.-]{16,})";
    pattern(&[scheme, issued].join("|"))
});
static PRIVATE_KEY: Lazy<Regex> =
    Lazy::new(|| pattern(r"-----BEGIN[A-Z ]*PRIVATE[A-Z ]*-----[A-Za-z0-9+/=\s\\]*(?:-----END[A-Z ]*-----)?"));
static JAVA_TOKEN: Lazy<Regex> = Lazy::new(|| pattern(r#""(?:[^"\\]|\\.)*"|[A-Za-z0-9_]+"#));

/// Under a name such as `key`, a shorter value is most likely a map's.
const SHORTEST_DOUBTFUL: usize = 12;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

/// Where a line has a password in a URL, a token, or a value after a secret's name.
pub fn credentials(line: &str) -> Vec<Range<usize>> {
    let groups = |pattern: &Regex| -> Vec<_> {
        pattern.captures_iter(line).filter_map(|found| found.iter().skip(1).flatten().next()).collect()
    };
    let is_port = |text: &str| text.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let in_urls = groups(&IN_URL).into_iter().filter(|found| !is_port(found.as_str()));
    let tokens = groups(&TOKEN).into_iter().filter(|found| !is_plain(found.as_str()));
    let assigned = line.match_indices(['=', ':']).filter_map(|(sign, _)| assigned(line, sign));
    let is_masked = |range: &Range<usize>| [MASK, "${"].iter().any(|mask| line[range.start..].starts_with(mask));
    in_urls.chain(tokens).map(|found| found.range()).chain(assigned).filter(|range| !is_masked(range)).collect()
}

/// The value in `password=…` or `"token": "…"`, given where the sign is.
fn assigned(line: &str, sign: usize) -> Option<Range<usize>> {
    let named = line[..sign].trim_end_matches(' ').trim_end_matches(['"', '\'', '\\']);
    let lead = named.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let name = &named[lead.len()..];
    let name = name.strip_prefix("-D").unwrap_or(name);
    let is_colon = line[sign..].starts_with(':');
    let secrecy = if is_colon { Secrecy::of_ending(name) } else { Secrecy::of(name) };
    let rest = line[sign + 1..].trim_start_matches(' ');
    let (start, is_spaced) = (line.len() - rest.len(), line.len() - rest.len() > sign + 1);
    if secrecy == Secrecy::None || is_spaced && !is_colon && !line[..sign].ends_with(' ') {
        return None;
    }

    let in_url = !is_colon && lead.ends_with(['?', '&', ';']);
    let quotes = [("\"", "\""), ("\\\"", "\\\""), ("'", "'"), ("<", ">"), ("{", "}")];
    let quote = quotes.into_iter().find(|(open, _)| rest.starts_with(open) && (in_url || *open != "{"));
    let range = match quote {
        Some((open, close)) => {
            let inside = rest[open.len()..].trim_end();
            let is_escaped = |end: &usize| close == "\"" && inside[..*end].ends_with('\\');
            let end = inside.match_indices(close).map(|(end, _)| end).find(|end| !is_escaped(end));
            start + open.len()..start + open.len() + end.unwrap_or(inside.len())
        }
        None if rest.starts_with(['=', ':', '{', '[', '(']) => return None,
        None => {
            let value = unquoted(rest, in_url, lead.ends_with(';'));
            // As in `password: must not be empty` and `unexpected token: else`.
            let goes_on =
                rest[value.len()..].strip_prefix(' ').is_some_and(|more| more.starts_with(char::is_alphabetic));
            let is_prose = is_colon && is_spaced && is_plain(value) && (goes_on || name.eq_ignore_ascii_case("token"));
            (!is_prose && !["Bearer", "Basic"].contains(&value)).then_some(start..start + value.len())?
        }
    };
    let value = &line[range.clone()];
    let is_telling = secrecy == Secrecy::Sure || value.len() >= SHORTEST_DOUBTFUL;
    (is_telling && value.contains(char::is_alphanumeric) && secrecy.hides(value)).then_some(range)
}

/// The value that `rest` starts with. Between two semicolons it may have spaces.
fn unquoted(rest: &str, in_url: bool, after_semicolon: bool) -> &str {
    let to_semicolon = rest.split_once(';').map(|(value, _)| value).filter(|value| !value.contains(['=', '"']));
    let ends = if after_semicolon {
        "\";"
    } else if in_url {
        "\"&;"
    } else {
        "\"&;,}"
    };
    let word = rest.split(|c: char| c.is_whitespace() || ends.contains(c)).next().unwrap_or_default();
    to_semicolon.filter(|_| after_semicolon).unwrap_or(word.trim_end_matches(['>', ')', ']', '\'', '.', ',']))
}

pub fn without_private_keys(text: &str) -> Cow<'_, str> {
    PRIVATE_KEY.replace_all(text, MASK)
}

/// Too eager for messages, where such a run is mostly an id or a hash that the reader needs.
pub fn without_random_runs(text: &str) -> String {
    let is_in_run = |letter: char| letter.is_ascii_alphanumeric() || "_+-".contains(letter);
    let pieces = text.split_inclusive(|letter| !is_in_run(letter)).flat_map(|piece| {
        let (run, end) = piece.split_at(piece.find(|letter| !is_in_run(letter)).unwrap_or(piece.len()));
        [if looks_random(run) { MASK } else { run }, end]
    });
    pieces.collect()
}

/// Keys and tokens mix digits among letters, or flip case, far more often than identifiers do.
fn looks_random(run: &str) -> bool {
    let class = |letter: &u8| (letter.is_ascii_digit(), letter.is_ascii_uppercase());
    let flips = run.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    run.len() >= 20 && (digits >= 4 || flips * 2 > run.len())
}

/// Masks a line of Java. Once something on it is named like a secret, so are the strings that follow.
pub fn source_line(line: &str) -> String {
    let mut secrecy = Secrecy::None;
    let masked = JAVA_TOKEN.replace_all(line, |token: &Captures| {
        let literal = token[0].strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let is_hidden = literal.is_some_and(|text| secrecy.hides(text));
        secrecy = secrecy.max(Secrecy::of(&token[0]));
        match literal.map(without_private_keys) {
            Some(_) if is_hidden => format!("\"{MASK}\""),
            Some(text) => {
                let hits = credentials(&text).into_iter().map(|range| (range, MASK)).collect();
                format!("\"{}\"", without_random_runs(&replace(&text, hits)))
            }
            None => token[0].to_owned(),
        }
    });
    masked.into_owned()
}
