//! What a command printed, and how it ended.

use std::fmt;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

/// Every check that fails shows the whole text.
pub struct Output {
    pub success: bool,
    /// Standard output, then standard error, without colours.
    pub text: String,
}

impl Output {
    pub(crate) fn of(command: &mut Command) -> Self {
        static COLOURS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").unwrap());
        let output = command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let text = COLOURS.replace_all(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), "").into();
        Self { success: output.status.success(), text }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.success, "the command failed:\n{self}");
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(!self.success, "the command succeeded:\n{self}");
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.text.contains(text), "expected `{text}` in:\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.text.contains(text), "did not expect `{text}` in:\n{self}");
        self
    }

    pub fn lines_with(&self, text: &str) -> Vec<&str> {
        self.text.lines().filter(|line| line.contains(text)).collect()
    }

    /// The first printed Maven or Gradle command that holds `text`, to the end of its line.
    #[track_caller]
    pub fn command(&self, text: &str) -> &str {
        let commands = self.text.lines().filter_map(|line| Some(&line[line.find("mvn ").or(line.find("gradle "))?..]));
        let found = commands.map(str::trim_end).find(|command| command.contains(text));
        found.unwrap_or_else(|| panic!("no command with `{text}` in:\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
