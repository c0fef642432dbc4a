//! Shares a disturbance's factors out between real settings and the parts of the patched JDK.

use flaky_core::Kind;
use flaky_core::run::{Disturbance, Factor, HashOrder, Late};

/// All the pauses of one test together. A timeout of a second is thus never reached through them.
const ALLOWANCE_MILLIS: u32 = 400;
const LONGEST_PAUSE_MILLIS: u32 = 160;
/// A worker is held until a fixed sleep has ended, unless the sleep is longer than this.
const LONGEST_SLEEP_MILLIS: u32 = 1000;
/// How long other threads compete for the processors after each pause.
const LOAD_MILLIS: u32 = 50;

/// Each with the settings that it carries out. The agent of `timing` looks for calls that the agent of `clock`
/// replaces, and `clock` asks for the real zone, so the order matters.
const PARTS: [(&str, &[&str]); 4] = [
    ("timing", &["late", "seed"]),
    ("clock", &["clock"]),
    ("environment", &["zone", "locale", "charset"]),
    ("unordered", &["order"]),
];

pub struct Part {
    pub name: &'static str,
    settings: Vec<(String, String)>,
}

/// The arguments that start a JVM with other defaults.
pub fn properties(disturbance: &Disturbance) -> Vec<String> {
    let of = |factor: &Factor| match factor {
        Factor::Zone(zone) => vec![format!("-Duser.timezone={zone}")],
        Factor::Charset(charset) => vec![format!("-Dfile.encoding={charset}")],
        Factor::Locale(locale) => {
            let (language, country) = locale.split_once('-').unwrap_or((locale, ""));
            vec![format!("-Duser.language={language}"), format!("-Duser.country={country}")]
        }
        _ => Vec::new(),
    };
    if fakes_defaults(disturbance) { Vec::new() } else { disturbance.factors.iter().flat_map(of).collect() }
}

pub fn parts(disturbance: &Disturbance) -> Vec<Part> {
    let part = |(name, own): (&'static str, &[&str])| {
        let mut settings: Vec<_> =
            disturbance.settings().into_iter().filter(|(key, _)| own.contains(&key.as_str())).collect();
        if settings.is_empty() || name == Kind::Environment.name() && !fakes_defaults(disturbance) {
            return None;
        }
        let mut add = |key: &str, value: String| settings.push((key.into(), value));
        if let Some((late, _)) = disturbance.timing().filter(|_| name == Kind::Timing.name()) {
            bounds(late).into_iter().for_each(|(key, millis)| add(key, millis.to_string()));
        }
        if let Some(tracing) = disturbance.tracing.filter(|tracing| name == tracing.kind.name()) {
            add("trace", if tracing.stacks { "stacks" } else { "sites" }.into());
            add("others", disturbance.elsewhere.unwrap_or(HashOrder::Kept).to_string());
            disturbance
                .sites
                .iter()
                .for_each(|site| add("site", format!("{}.{}:{}", site.class, site.method, site.line)));
        }
        Some(Part { name, settings })
    };
    PARTS.into_iter().filter_map(part).collect()
}

pub fn text(parts: &[Part]) -> String {
    let lines = parts.iter().flat_map(|part| {
        let settings = part.settings.iter().map(|(key, value)| format!("{key}\t{value}\n"));
        std::iter::once(format!("part\t{}\n", part.name)).chain(settings)
    });
    lines.collect()
}

/// Only to find the lines at fault does the JDK show false defaults. A test is judged under the real setting.
fn fakes_defaults(disturbance: &Disturbance) -> bool {
    disturbance.tracing.is_some_and(|tracing| tracing.kind == Kind::Environment)
}

/// They keep a test that waits long enough from failing.
fn bounds(late: Late) -> [(&'static str, u32); 4] {
    [
        ("allowance", if late == Late::Nobody { 0 } else { ALLOWANCE_MILLIS }),
        ("pause", LONGEST_PAUSE_MILLIS),
        ("sleep", LONGEST_SLEEP_MILLIS),
        ("load", if late == Late::Any { LOAD_MILLIS } else { 0 }),
    ]
}

#[cfg(test)]
mod tests {
    use flaky_core::run::{Frame, Tracing};

    use super::*;

    #[test]
    fn defaults_are_real_unless_they_are_traced_and_only_the_traced_part_gets_sites() {
        let mut both = Disturbance::of([Factor::HashOrder(HashOrder::Reversed), Factor::Locale("tr-TR".into())]);
        assert_eq!(properties(&both), ["-Duser.language=tr", "-Duser.country=TR"]);
        assert_eq!(text(&parts(&both)), "part\tunordered\norder\treversed\n");

        both.tracing = Some(Tracing { kind: Kind::Environment, stacks: false });
        both.sites.insert(Frame { class: "a.B".into(), method: "m".into(), line: 3 });
        assert!(properties(&both).is_empty());
        assert_eq!(
            text(&parts(&both)),
            "part\tenvironment\nlocale\ttr-TR\ntrace\tsites\nothers\tkept\nsite\ta.B.m:3\npart\tunordered\norder\treversed\n"
        );
    }
}
