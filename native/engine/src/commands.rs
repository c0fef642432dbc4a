//! Spells the commands that we print, so that they work when pasted.

use itertools::Itertools;

use crate::request::Commands;
use crate::secrets::Masker;

impl Commands {
    /// An option with an empty value is a switch.
    pub fn spell(&self, goal: &str, options: &[(&str, &str)]) -> String {
        let capitalised = goal[..1].to_uppercase() + &goal[1..];
        let words = self.template.iter().map(|word| word.replace("{goal}", goal).replace("{Goal}", &capitalised));
        let options = options.iter().map(|(name, value)| match *value {
            "" => format!("{}{name}", self.option_prefix),
            value => format!("{}{name}={value}", self.option_prefix),
        });
        words.chain(self.properties.iter().cloned()).chain(options).map(|word| quoted(&word)).join(" ")
    }

    /// Commands end up in reports, which are shared. With a mask in it, one would run with a wrong value.
    pub fn leave_out_secrets(&mut self, masker: &Masker) {
        let is_secret = |word: &mut String| !word.starts_with(&self.option_prefix) && masker.is_secret_word(word);
        let secret = self.properties.extract_if(.., is_secret);
        self.left_out = secret.filter_map(|word| Some(word.split('=').next()?.to_owned())).collect();
    }

    /// What a person must know before pasting a command.
    pub fn caveat(&self) -> Option<String> {
        let names = self.left_out.join(", ");
        (!names.is_empty())
            .then(|| format!("Commands shown here leave out what is secret. Add it when you paste: {names}"))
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
    fn secrets_are_left_out_by_name_shape_and_value() {
        let given = "-Ddb=h2 -Dskip.auth -Dsort.key=name -Dflaky.exclude=Token* -Ddb.password=plum-otter-41 -DapiKey=x \
                     -PdbToken=x -Ddb.url=postgres://me:x@localhost/shop -Dcopy=plum-otter-41";
        let mut request = crate::request::Request::default();
        request.commands.properties = given.split(' ').map(Into::into).collect();
        request.commands.option_prefix = "-Dflaky.".into();
        let masker = Masker::default();
        masker.learn_build(&request);
        request.commands.leave_out_secrets(&masker);
        assert_eq!(
            request.commands.spell("detect", &[]),
            "-Ddb=h2 -Dskip.auth -Dsort.key=name '-Dflaky.exclude=Token*'"
        );
        assert!(request.commands.caveat().unwrap().ends_with(": -Ddb.password, -DapiKey, -PdbToken, -Ddb.url, -Dcopy"));
    }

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
