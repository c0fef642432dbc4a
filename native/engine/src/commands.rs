//! Spells the commands that we print, so that they work when pasted.

use itertools::Itertools;

use crate::request::Commands;

impl Commands {
    /// An option with an empty value is a switch.
    pub fn spell(&self, goal: &str, options: &[(&str, &str)]) -> String {
        let capitalised = goal[..1].to_uppercase() + &goal[1..];
        let words = self.template.iter().map(|word| word.replace("{goal}", goal).replace("{Goal}", &capitalised));
        let options = options.iter().map(|(name, value)| match *value {
            "" => format!("{}{name}", self.option_prefix),
            value => format!("{}{name}={value}", self.option_prefix),
        });
        let properties = self.properties.iter().filter(|word| !self.is_secret(word)).cloned();
        words.chain(properties).chain(options).map(|word| quoted(&word)).join(" ")
    }

    fn is_secret(&self, word: &str) -> bool {
        let (name, value) = word.split_once('=').unwrap_or_default();
        let literal = format!("{value:?}");
        !word.starts_with(&self.option_prefix)
            && (flaky_probe::is_secret_name(name) || flaky_probe::mask_source(&literal) != literal)
    }
}

fn quoted(word: &str) -> String {
    if cfg!(windows) {
        // PowerShell splits a bare `-Da.b` at the dot; double quotes suit both it and cmd.
        let plain = word.chars().all(|c| c.is_ascii_alphanumeric() || ":/\\-_.".contains(c));
        let splits = word.starts_with('-') && word.contains('.');
        return if plain && !splits { word.into() } else { format!("\"{}\"", word.replace('"', "\\\"")) };
    }
    // `#` and `=` are safe inside a word, and nearly every command has them.
    let plain = !word.starts_with('#') && word.chars().all(|c| c.is_ascii_alphanumeric() || ":/-_.,=#@".contains(c));
    if plain && !word.is_empty() { word.into() } else { shlex::try_quote(word).map_or(word.into(), Into::into) }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_words_that_were_meant() {
        let commands = Commands {
            template: vec!["gradle".into(), "flaky{Goal}".into()],
            option_prefix: "-Pflaky.".into(),
            ..Commands::default()
        };
        assert_eq!(commands.spell("repair", &[("apply", "")]), "gradle flakyRepair -Pflaky.apply");
        assert_eq!(commands.spell("replay", &[("tests", "A#b")]), "gradle flakyReplay -Pflaky.tests=A#b");
        let name = "A$B#m(int)[it's \"é\"; `x`]";
        let words = shlex::split(&commands.spell("replay", &[("tests", name)])).unwrap();
        assert_eq!(words, ["gradle", "flakyReplay", &format!("-Pflaky.tests={name}")]);
    }
}
