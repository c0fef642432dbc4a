//! The one list of names that suggest a secret. The probe judges fields and keys by it, and the engine all the rest.

use heck::ToSnakeCase;

pub const MASK: &str = "***";
/// In the probe's texts these enclose a secret, which the engine masks there and wherever else it turns up.
/// They are not characters, so no text holds them.
pub const SECRET_START: char = '\u{FDD0}';
pub const SECRET_END: char = '\u{FDD1}';

const SURE_PARTS: &str = "passw passphrase secret credential authorization";
const SURE_WORDS: &str = "pwd pw pass pin salt jwt dsn";
/// Also written as one word with what they are for, as in `dbpass`.
const ENDINGS: &str = "pwd pass key token";
const DOUBTFUL_WORDS: &str = "key auth cookie cookies login";
/// What makes a key one that opens something.
const OWNERS: &str = "api access private signing encryption crypto license licence ssh gpg master app client account \
                      auth shared session service admin root db user key store";
/// What makes a token a piece of text.
const OF_TEXT: &str = "filter search query sort page next current last previous first start end lexer parser \
                       separator delimiter cancel cancellation";
/// A name that ends in one of these is about a secret, and does not hold it.
const ABOUT: &str = "file path dir location sock length size count timeout ttl expiry expiration validity enabled \
                     required type class name prefix algorithm encoder policy pattern mode provider helper label \
                     title hint message error invalid description";
/// A name that ends in one of these may say whose secret it holds, or only where one goes.
const PERHAPS_ABOUT: &str = "user username header";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    None,
    /// Such as `sortKey`: it holds a secret unless it holds plain words.
    Doubtful,
    Sure,
}

impl Secrecy {
    /// Of a field, key, variable or property.
    pub fn of(name: &str) -> Self {
        // The shell's working directory.
        if matches!(name, "PWD" | "OLDPWD") {
            return Self::None;
        }
        let name = name.to_snake_case();
        let words: Vec<_> = name.split('_').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit())).collect();
        if words.last().is_some_and(|last| has(ABOUT, last)) {
            return Self::None;
        }
        let earlier = std::iter::once(&"").chain(&words);
        let most = earlier.zip(&words).map(|(earlier, word)| Self::of_word(earlier, word)).max().unwrap_or(Self::None);
        if words.last().is_some_and(|last| has(PERHAPS_ABOUT, last)) { most.min(Self::Doubtful) } else { most }
    }

    /// By its last word alone, so that `PasswordException` is none.
    pub fn of_ending(name: &str) -> Self {
        let words = name.to_snake_case();
        if Self::of(words.rsplit('_').next().unwrap_or_default()) == Self::None { Self::None } else { Self::of(name) }
    }

    fn of_word(earlier: &str, word: &str) -> Self {
        let joined = ENDINGS.split(' ').find_map(|ending| Some((word.strip_suffix(ending)?, ending)));
        let joined = joined.filter(|(start, ending)| has(OWNERS, start) || *ending == "token" && !start.is_empty());
        match joined.unwrap_or((earlier, word)) {
            (earlier, "token" | "tokens") if has(OF_TEXT, earlier) => Self::Doubtful,
            (_, "token" | "tokens") => Self::Sure,
            (earlier, "key" | "keys") if has(OWNERS, earlier) => Self::Sure,
            (_, word) if has(SURE_WORDS, word) || SURE_PARTS.split(' ').any(|part| word.contains(part)) => Self::Sure,
            (_, word) if has(DOUBTFUL_WORDS, word) => Self::Doubtful,
            _ => Self::None,
        }
    }

    /// Whether `value` is a secret under such a name. That there is none, or a flag, gives nothing away.
    pub fn hides(self, value: &str) -> bool {
        !matches!(value, "" | "null" | "unset" | "true" | "false")
            && (self == Self::Sure || self == Self::Doubtful && !is_plain(value))
    }
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// Whether it reads as words or a small number, which a generated key never does.
pub fn is_plain(value: &str) -> bool {
    if value.len() <= 4 && value.bytes().all(|byte| byte.is_ascii_digit()) {
        return true;
    }
    let is_consonant = |byte: &u8| byte.is_ascii() && !b"aeiouy".contains(byte);
    let can_be_said = |word: &&str| {
        (3..=14).contains(&word.chars().count())
            && !word.as_bytes().windows(word.len().min(5)).any(|run| run.iter().all(is_consonant))
    };
    let words = value.to_snake_case();
    let letters = words.split('_').map(str::len).sum::<usize>();
    value.chars().all(|c| c.is_alphabetic() || " .,-_/".contains(c))
        && (letters <= 4 || words.split('_').filter(can_be_said).map(str::len).sum::<usize>() * 3 >= letters * 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        let sure = "dbPassword API_KEY apikey aws.secretAccessKey \"X-Auth-Token\" javax.net.ssl.keyStorePassword \
                    PGPASSWORD dbpass GITHUBTOKEN MYSQL_PWD DB_PASSWORD_2 pass2";
        let doubtful = "filterToken sortKey sonar.login db.password.user";
        let none = "tokenizer author passed keyboard monkey bypass PWD SSH_AUTH_SOCK password.file tokenTimeout";
        for (names, secrecy) in [(sure, Secrecy::Sure), (doubtful, Secrecy::Doubtful), (none, Secrecy::None)] {
            names.split(' ').for_each(|name| assert_eq!(Secrecy::of(name), secrecy, "{name}"));
        }
    }

    #[test]
    fn only_a_doubtful_name_may_show_plain_words() {
        for value in ["draft", "open orders", "id", "42", "org.shop.StringSerializer", "crème brûlée"] {
            assert!(!Secrecy::Doubtful.hides(value) && Secrecy::Sure.hides(value), "{value}");
        }
        for value in ["rust-badger-63", "dXNlcjpwYXNz", "qzkxwvbtrp", "ann:swordfish", "493817"] {
            assert!(Secrecy::Doubtful.hides(value), "{value}");
        }
    }
}
