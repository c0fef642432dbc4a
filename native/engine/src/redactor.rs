//! Keeps the values of environment variables out of the texts that tests hand us.

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;

use crate::request::Request;

/// A shorter value could be part of anything, so it counts only where the variable's name suggests a secret.
const SHORTEST: usize = 8;
const SHORTEST_SECRET: usize = 4;
const FRAME: &str = "\tat ";

pub struct Redactor {
    values: AhoCorasick,
    /// `${NAME}` for each value.
    names: Vec<String>,
}

impl Redactor {
    pub fn new(request: &Request) -> Result<Self> {
        let of_tests = request.executions.iter().flat_map(|execution| &execution.environment);
        // Line by line, since a key's line breaks change on the way.
        let (values, names): (Vec<_>, _) = (request.host.environment.iter().chain(of_tests))
            .flat_map(|(name, value)| value.lines().map(move |line| (line.trim(), name)))
            .filter(|(line, name)| {
                line.len() >= if flaky_probe::is_secret_name(name) { SHORTEST_SECRET } else { SHORTEST }
            })
            .map(|(line, name)| (line, format!("${{{name}}}")))
            .unzip();
        Ok(Self { values: AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(values)?, names })
    }

    /// Puts a variable's name wherever its value is. Stack frames stay, as they hold only names from the code.
    pub fn redact(&self, text: &str) -> String {
        let redact =
            |line: &str| if line.starts_with(FRAME) { line.into() } else { self.values.replace_all(line, &self.names) };
        text.split_inclusive('\n').map(redact).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_give_way_to_names_but_common_words_and_frames_stay() {
        let mut request = Request::default();
        let variables = [
            ("OWNER", "shopkeepers"),
            ("REPOSITORY", "shopkeepers/till"),
            ("DB_PASSWORD", "s3cr"),
            ("CI", "true"),
            ("KEY", "first line\nsecond line"),
        ];
        request.host.environment = variables.map(|(name, value)| (name.into(), value.into())).into();
        assert_eq!(
            Redactor::new(&request)
                .unwrap()
                .redact("true shopkeepers/till:s3cr first line\r\nsecond line\n\tat shopkeepers.A.b"),
            "true ${REPOSITORY}:${DB_PASSWORD} ${KEY}\r\n${KEY}\n\tat shopkeepers.A.b"
        );
    }
}
