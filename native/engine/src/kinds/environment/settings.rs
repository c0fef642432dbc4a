//! The settings that are tried, and those that the build keeps for itself.

use std::collections::BTreeMap;

use flaky_core::run::{Disturbance, Factor, What};
use flaky_core::state::State;

use crate::request::Execution;

/// One of the JVM's defaults.
pub struct Setting {
    pub factor: fn(String) -> Factor,
    pub state: State,
    pub read: What,
    /// The system properties and environment variables with which a build may pin it.
    properties: &'static [&'static str],
    variables: &'static [&'static str],
}

static ALL: [Setting; 3] = [
    Setting {
        factor: Factor::Zone,
        state: State::TimeZone,
        read: What::Zone,
        properties: &["user.timezone"],
        variables: &["TZ"],
    },
    Setting {
        factor: Factor::Locale,
        state: State::Locale,
        read: What::Locale,
        properties: &["user.language", "user.country", "user.region"],
        variables: &["LANG", "LC_ALL"],
    },
    Setting {
        factor: Factor::Charset,
        state: State::Charset,
        read: What::Charset,
        properties: &["file.encoding"],
        variables: &["LANG", "LC_ALL"],
    },
];

/// From this release on, the default charset is UTF-8 on every machine.
const FIXED_CHARSET: u32 = 18;

pub fn of(state: &State) -> Option<&'static Setting> {
    ALL.iter().find(|setting| setting.state == *state)
}

/// Each changes every setting that the build leaves open, so that three runs try all the values.
pub fn to_try(execution: &Execution, host_environment: &BTreeMap<String, String>, java: u32) -> Vec<Disturbance> {
    // Java 8 has locale data of its own, in which Arabic is written with Latin digits.
    let other_digits = if java == 8 { "hi-IN" } else { "ar-EG" };
    // The first zone also serves for the changes of daylight saving.
    let rows = [
        ["America/Los_Angeles", "de-DE", "windows-1252"],
        ["Pacific/Auckland", "tr-TR", "US-ASCII"],
        ["Asia/Kolkata", other_digits, "UTF-8"],
    ];
    let is_open = |setting: &Setting| {
        !setting.is_pinned(execution, host_environment) && (setting.state != State::Charset || java < FIXED_CHARSET)
    };
    let open = |row: [&str; 3]| {
        Disturbance::of(ALL.iter().zip(row).filter(|(it, _)| is_open(it)).map(|(it, value)| (it.factor)(value.into())))
    };
    rows.into_iter().map(open).filter(|disturbance| !disturbance.is_none()).collect()
}

impl Setting {
    pub fn noun(&self) -> &'static str {
        (self.factor)(String::new()).noun()
    }

    fn is_pinned(&self, execution: &Execution, host_environment: &BTreeMap<String, String>) -> bool {
        let set_by_build = execution.environment.iter().filter(|(name, value)| {
            execution.pinned_variables.contains(name) || host_environment.get(*name) != Some(value)
        });
        let (variables, values): (Vec<_>, Vec<_>) = set_by_build.unzip();
        let options = execution.jvm_args.iter().chain(values).flat_map(|text| text.split_whitespace());
        let defined = options.filter_map(|option| option.strip_prefix("-D")?.split('=').next());
        let mut properties = defined
            .filter(|name| !execution.ambient_properties.iter().any(|ambient| ambient == name))
            .chain(execution.system_properties.keys().map(String::as_str));
        properties.any(|name| self.properties.contains(&name))
            || variables.iter().any(|name| self.variables.contains(&name.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tried(execution: &Execution, java: u32) -> Vec<String> {
        let host = [("LANG".to_owned(), "C.UTF-8".to_owned())].into();
        to_try(execution, &host, java).first().map(|it| it.settings().into_keys().collect()).unwrap_or_default()
    }

    #[test]
    fn what_the_build_pins_is_left_alone() {
        let inherited = Execution { environment: [("LANG".into(), "C.UTF-8".into())].into(), ..Execution::default() };
        assert_eq!(tried(&inherited, 17), ["charset", "locale", "zone"]);
        assert_eq!(tried(&inherited, 21), ["locale", "zone"]);

        let mut pinned = Execution { jvm_args: vec!["-Duser.language=en".into()], ..inherited };
        assert_eq!(tried(&pinned, 17), ["charset", "zone"]);
        pinned.environment.insert("TZ".into(), "UTC".into());
        assert_eq!(tried(&pinned, 17), ["charset"]);
        pinned.system_properties.insert("file.encoding".into(), "UTF-8".into());
        assert_eq!(tried(&pinned, 17), [""; 0]);
    }

    #[test]
    fn what_the_build_tool_adds_unasked_pins_nothing() {
        let jvm_args = vec!["-Dfile.encoding=UTF-8".into(), "-Duser.language=en".into()];
        let execution =
            Execution { jvm_args, ambient_properties: vec!["user.language".into()], ..Execution::default() };
        assert_eq!(tried(&execution, 17), ["locale", "zone"]);
    }
}
