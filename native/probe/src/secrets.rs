//! Keeps secrets and the environment's values out of the texts that leave the test JVM.

use std::cmp::Reverse;
use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex_lite::{Captures, Regex};

pub const MASK: &str = "***";
const LONGEST_TEXT: usize = 120;
/// A shorter value of the environment is only recognised as a whole string: it could be part of anything.
const SHORTEST_EMBEDDED: usize = 8;
/// Strings are read up to a limit, so a long value is also recognised by this many of its first characters.
const TELLING_PREFIX: usize = 200;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w.-]+)("?\s*[=:]\s*"?)([^\s"&;,{}\[\]=:]+)"#));
static SHAPES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(://[^\s/:@"]*:)[^\s"]+(@)|((?i:bearer|basic) )[\w.~+/=-]{8,}|-----BEGIN[^"]*"#));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"|\w+"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

/// Whether a field, key or property of this name is likely to hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    const ANYWHERE: [&str; 7] = ["password", "passwd", "passphrase", "secret", "credential", "apikey", "authorization"];
    const WORDS: [&str; 12] =
        ["pwd", "pass", "pin", "token", "tokens", "key", "auth", "cookie", "cookies", "salt", "jwt", "dsn"];
    let words = name.to_snake_case();
    ANYWHERE.iter().any(|part| words.contains(part)) || words.split('_').any(|word| WORDS.contains(&word))
}

pub struct Censor {
    /// Names and values, the longest value first.
    environment: Vec<(String, String)>,
}

impl Censor {
    pub fn new(environment: impl Iterator<Item = (String, String)>) -> Self {
        let is_telling = |value: &str| value.len() >= 4 && !matches!(value, "true" | "false");
        let mut environment: Vec<_> = environment.filter(|(_, value)| is_telling(value)).collect();
        environment.sort_by_key(|(name, value)| (Reverse(value.len()), name.clone()));
        Self { environment }
    }

    /// Masks first and shortens afterwards, since half a secret is no longer recognised.
    pub fn text(&self, text: &str) -> String {
        let text = mask_assignments(&mask_shapes(&self.without_environment(text)));
        let mut kept = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
        let mut short: String = kept.by_ref().take(LONGEST_TEXT).collect();
        short.extend(kept.next().map(|_| '…'));
        short
    }

    /// Puts a variable's name wherever its value is.
    fn without_environment(&self, text: &str) -> String {
        let could_occur = |(_, value): &&(String, String)| value.len().min(TELLING_PREFIX) <= text.len();
        self.environment.iter().filter(could_occur).fold(text.to_owned(), |text, (name, value)| {
            if value.len() < SHORTEST_EMBEDDED {
                return text.replace(&format!("\"{value}\""), &format!("\"${{{name}}}\""));
            }
            let text = text.replace(value, &format!("${{{name}}}"));
            let prefix = value.char_indices().nth(TELLING_PREFIX).map(|(end, _)| &value[..end]);
            match prefix.and_then(|prefix| text.find(prefix)) {
                Some(start) => format!("{}${{{name}}}", &text[..start]),
                None => text,
            }
        })
    }
}

/// Masks a line of Java. Once something on it is named like a secret, so are the strings that follow.
pub fn mask_source(line: &str) -> String {
    let mut after_secret_name = false;
    let masked = TOKEN.replace_all(line, |token: &Captures| match token[0].strip_prefix('"') {
        Some(_) if after_secret_name => format!("\"{MASK}\""),
        literal => {
            after_secret_name |= is_secret_name(&token[0]);
            literal.map_or_else(|| token[0].to_owned(), |_| mask_assignments(&mask_shapes(&token[0])))
        }
    });
    masked.into_owned()
}

fn mask_shapes(text: &str) -> String {
    let has_shape = ["://", "-----", "earer ", "asic "].iter().any(|sign| text.contains(sign));
    let text = if has_shape { SHAPES.replace_all(text, format!("${{1}}${{3}}{MASK}${{2}}")) } else { text.into() };
    let is_in_run = |letter: char| letter.is_ascii_alphanumeric() || "_+-".contains(letter);
    let pieces = text.split_inclusive(|letter| !is_in_run(letter)).flat_map(|piece| {
        let (run, end) = piece.split_at(piece.find(|letter| !is_in_run(letter)).unwrap_or(piece.len()));
        [if looks_random(run) { MASK } else { run }, end]
    });
    pieces.collect()
}

/// Masks the values in `password=…` and `"token": "…"`, also where one assignment is the value of another.
fn mask_assignments(text: &str) -> String {
    if !is_secret_name(text) {
        return text.to_owned();
    }
    let (mut masked, mut rest) = (String::new(), text);
    while let Some(found) = ASSIGNMENT.captures(rest) {
        let Some(value) = found.get(3) else { break };
        masked.push_str(&rest[..value.start()]);
        rest = &rest[value.start()..];
        if is_secret_name(&found[1]) && !matches!(value.as_str(), "null" | "true" | "false") {
            masked.push_str(MASK);
            rest = &rest[rest.find(['"', '&', ';', ',', '}']).unwrap_or(rest.len())..];
        }
    }
    masked + rest
}

/// Keys and tokens mix digits among letters, or flip case, far more often than identifiers do.
fn looks_random(run: &str) -> bool {
    let class = |letter: &u8| (letter.is_ascii_digit(), letter.is_ascii_uppercase());
    let flips = run.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    run.len() >= 20 && (digits >= 4 || flips * 2 > run.len() || run.starts_with("AKIA"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn censored(text: &str) -> String {
        let environment =
            [("DEPLOY_HOST", "build.internal".to_owned()), ("USER", "maria".into()), ("CERT", "x".repeat(2000))];
        Censor::new(environment.into_iter().map(|(name, value)| (name.to_owned(), value))).text(text)
    }

    #[test]
    fn recognises_names_by_their_words() {
        for name in
            ["dbPassword", "API_KEY", "aws.secretAccessKey", "\"X-Auth-Token\"", "javax.net.ssl.keyStorePassword"]
        {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["tokenizer", "author", "passed", "keyboard", "provider"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn masks_secrets_by_their_shape() {
        assert_eq!(censored("\"postgres://app:s3/cret@db/shop\""), "\"postgres://app:***@db/shop\"");
        assert_eq!(
            censored("\"jdbc:h2:mem;user=sa;password=two words;x=1\""),
            "\"jdbc:h2:mem;user=sa;password=***;x=1\""
        );
        assert_eq!(censored("Config{url=\"token=abc\"}"), "Config{url=\"token=***\"}");
        assert_eq!(censored("\"Bearer abcdefghij\""), "\"Bearer ***\"");
        assert_eq!(censored("[\"ghp_a1B2c3D4e5F6g7H8i9J0\"]"), "[\"***\"]");
        assert_eq!(censored("\"-----BEGIN PRIVATE KEY-----\nabc\""), "\"***\"");
    }

    #[test]
    fn leaves_ordinary_values_alone() {
        let text = "DefaultConnectionFactoryBuilder{mode=\"fixed\", url=\"http://localhost:8080/a\"}";
        assert_eq!(censored(text), text);
    }

    #[test]
    fn names_a_variable_in_place_of_its_value() {
        assert_eq!(censored("[\"https://build.internal/\", \"maria\"]"), "[\"https://${DEPLOY_HOST}/\", \"${USER}\"]");
        assert_eq!(censored(&format!("\"{}\"", "x".repeat(1024))), "\"${CERT}");
    }

    #[test]
    fn masks_literals_in_source() {
        assert_eq!(mask_source(r#"db.login("app").setPassword("a \"b");"#), r#"db.login("app").setPassword("***");"#);
        assert_eq!(mask_source(r#"Rates.use("fixed");"#), r#"Rates.use("fixed");"#);
    }

    #[test]
    fn shortens_to_one_line() {
        assert_eq!(censored(&"é\n".repeat(100)), format!("{}…", "é ".repeat(60)));
    }
}
