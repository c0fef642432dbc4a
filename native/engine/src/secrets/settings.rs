//! Learns the secrets among a build's settings.

use std::path::Path;

use flaky_probe::Secrecy;
use itertools::Itertools;

use super::{Masker, Origin, config_files, shapes};
use crate::request::Request;

impl Masker {
    pub fn learn_build(&self, request: &Request) {
        let executions = || request.executions.iter();
        let variables = request.host.environment.iter().chain(executions().flat_map(|it| &it.environment)).unique();
        let variables = variables.map(|(name, value)| (name.as_str(), value.as_str())).collect_vec();
        let properties = executions().flat_map(|it| &it.system_properties).map(|(name, value)| (&**name, &**value));
        let of_frameworks = executions().flat_map(|it| &it.framework_settings).map(|(name, value)| (&**name, &**value));
        let words = executions().flat_map(|it| &it.jvm_args).chain(&request.commands.properties);
        let words = words.chain(&request.compiler.options).map(|word| setting(word));
        let settings = variables.iter().copied().chain(properties).chain(of_frameworks).chain(words).collect_vec();

        let found = config_files::search(request, settings.iter().map(|(_, value)| Path::new(value)));
        self.write().project_names = found.project_names;
        let of_files = found.settings.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        settings.into_iter().chain(of_files).for_each(|(name, value)| self.learn(name, value, Origin::Build));
        variables.into_iter().for_each(|(name, value)| self.write().add_variable(name, value));
    }

    /// Takes a file that a test has read, wherever it is.
    pub fn learn_file(&self, path: &Path) {
        config_files::read(path).into_iter().flatten().for_each(|(name, value)| self.learn(&name, &value, Origin::Run));
    }

    /// Takes a system property of the JVM that wrote an XML report.
    pub fn learn_reported(&self, name: &str, value: &str) {
        self.learn(name, value, Origin::Report);
    }

    /// Whether a command must do without a word such as `-Ddb.password=…`.
    pub fn is_secret_word(&self, word: &str) -> bool {
        let (name, value) = setting(word);
        !secrets_in(name, value).is_empty() || self.own(word) != word
    }

    fn learn(&self, name: &str, value: &str, origin: Origin) {
        secrets_in(name, value).iter().for_each(|secret| self.write().add(secret, origin));
    }
}

/// The name and value in `-Dname=value`, `-Pname=value` or `--name=value`.
fn setting(word: &str) -> (&str, &str) {
    let (name, value) = word.split_once('=').unwrap_or((word, ""));
    (["-D", "-P", "-A"].iter().find_map(|flag| name.strip_prefix(flag)).unwrap_or(name), value)
}

fn secrets_in(name: &str, value: &str) -> Vec<String> {
    let inside = value.lines().flat_map(|line| shapes::credentials(line).into_iter().map(|range| line[range].into()));
    let mut secrets: Vec<String> = inside.collect();
    // As in `JAVA_TOOL_OPTIONS` and `argLine`.
    if value.contains("-D") {
        let words = shlex::split(value).unwrap_or_default();
        let settings = words.iter().filter(|word| word.starts_with("-D")).map(|word| setting(word));
        secrets.extend(settings.filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value.to_owned()));
    }
    // Spring's `${NAME:default}`.
    let placeholder = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let value = placeholder.map_or(value, |inside| inside.split_once(':').unwrap_or_default().1);
    secrets.extend(is_secret(name, value).then(|| value.to_owned()));
    secrets
}

/// Where a key is kept is no secret, and neither is the address that hands out tokens.
fn is_secret(name: &str, value: &str) -> bool {
    let is_place = || {
        let is_address = ["http://", "https://", "classpath:", "file:"].iter().any(|start| value.starts_with(start));
        is_address && Secrecy::of_ending(name) != Secrecy::Sure
            || Path::new(value).is_absolute() && Path::new(value).exists()
    };
    Secrecy::of(name).hides(value) && !is_place()
}
