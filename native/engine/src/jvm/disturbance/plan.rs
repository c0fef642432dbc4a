//! Shares a disturbance's factors out between real settings and the parts of the patched JDK.

use flaky_core::Kind;
use flaky_core::run::{Disturbance, Factor, HashOrder};
use flaky_core::tuning::threads::*;

/// Each with its kind, the settings that it carries out and its agent. The agent of `threads` looks for calls that the
/// agent of `clock` replaces, and `clock` asks for the real zone, so the order matters.
const PARTS: [(&str, Kind, &[&str], Option<&str>); 5] = [
    ("threads", Kind::Timing, &[], Some("threads.jar")),
    ("draws", Kind::Timing, &["seed"], Some("threads.jar")),
    ("clock", Kind::Environment, &["clock"], Some("clock.jar")),
    ("environment", Kind::Environment, &["zone", "locale", "charset"], None),
    ("unordered", Kind::Unordered, &["order"], None),
];

pub struct Part {
    pub name: &'static str,
    pub agent: Option<&'static str>,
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

pub fn parts(disturbance: &Disturbance, is_faithful: bool) -> Vec<Part> {
    let all = disturbance.settings();
    let part = |(name, kind, own, agent): (&'static str, Kind, &[&str], _)| {
        let mut settings: Vec<_> =
            own.iter().filter_map(|key| Some((key.to_string(), all.get(*key)?.clone()))).collect();
        let tracing = disturbance.tracing.filter(|tracing| tracing.kind == kind);
        if name == "threads" && (tracing.is_some() || disturbance.holds().next().is_some()) {
            settings.extend(limits(is_faithful).map(|(key, micros)| (key.into(), (micros / 1000).to_string())));
        }
        if settings.is_empty() || name == "environment" && !fakes_defaults(disturbance) {
            return None;
        }
        let mut add = |key: &str, value: String| settings.push((key.into(), value));
        if let Some(tracing) = tracing {
            add("trace", if tracing.stacks { "stacks" } else { "sites" }.into());
            add("others", disturbance.elsewhere.unwrap_or(HashOrder::Kept).to_string());
            disturbance.sites.iter().for_each(|site| add("site", site.to_string()));
        }
        Some(Part { name, agent, settings })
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

/// By these the JVM ends each hold.
fn limits(is_faithful: bool) -> [(&'static str, u64); 6] {
    [
        ("quiet", if is_faithful { QUIET_WHEN_FAITHFUL } else { QUIET }),
        ("patience", PATIENCE),
        ("generous", GENEROUS),
        ("sleep", LONGEST_SLEEP),
        ("stuck", STUCK),
        ("idle", IDLE),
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
        assert_eq!(text(&parts(&both, false)), "part\tunordered\norder\treversed\n");

        both.tracing = Some(Tracing { kind: Kind::Environment, stacks: false });
        both.sites.insert(Frame { class: "a.B".into(), method: "m".into(), line: 3 });
        assert!(properties(&both).is_empty());
        assert_eq!(
            text(&parts(&both, false)),
            "part\tenvironment\nlocale\ttr-TR\ntrace\tsites\nothers\tkept\nsite\ta.B.m:3\npart\tunordered\norder\treversed\n"
        );
    }
}
