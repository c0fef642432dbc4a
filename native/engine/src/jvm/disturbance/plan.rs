//! Shares a disturbance's factors out between real settings and the parts of the patched JDK.

use flaky_core::Kind;
use flaky_core::run::{Answer, Disturbance, Factor, HashOrder, Tracing};
use flaky_core::tuning::parallel;
use flaky_core::tuning::threads::*;
use itertools::Itertools;

use crate::jvm::runner::JvmOptions;
use crate::request::Execution;

/// Each with its kind, the settings that it carries out, and its folder of the patched JDK. The agent of `threads` looks
/// for calls that the agent of `inputs` replaces, and `clock` asks for the real zone, so the order matters.
const PARTS: [(&str, Kind, &[&str], &str); 5] = [
    ("threads", Kind::Timing, &[], "timing"),
    ("clock", Kind::Environment, &["clock"], "timing"),
    ("environment", Kind::Environment, &["zone", "locale", "charset"], "environment"),
    ("unordered", Kind::Unordered, &["order"], "unordered"),
    ("inputs", Kind::Timing, &[], "timing"),
];

pub struct Part {
    name: &'static str,
    pub folder: &'static str,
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
    let for_all = Disturbance::of(disturbance.factors.iter().filter(|factor| factor.test().is_none()).cloned());
    let (all, has_inputs) = (for_all.settings(), disturbance.inputs().next().is_some());
    let has_threads =
        disturbance.factors.contains(&Factor::Watch(Kind::Timing)) || disturbance.holds().next().is_some();
    let part = |(name, kind, own, folder): (&'static str, Kind, &[&str], _)| {
        let mut settings: Vec<_> =
            own.iter().filter_map(|key| Some((key.to_string(), all.get(*key)?.clone()))).collect();
        let mut tracing = disturbance.tracing.filter(|tracing| tracing.kind == kind);
        match name {
            "threads" if has_threads => {
                settings.extend(limits(is_faithful).map(|(key, micros)| (key.into(), (micros / 1000).to_string())));
                settings.push(("spin".into(), LOOKS_OF_A_SPIN.to_string()));
            }
            "inputs" if has_inputs => tracing = disturbance.tracing,
            "inputs" if disturbance.is_watched() => tracing = Some(Tracing { kind, stacks: false }),
            "environment" if !fakes_defaults(disturbance) => return None,
            _ if settings.is_empty() => return None,
            _ => {}
        }
        let mut add = |key: &str, value: String| settings.push((key.into(), value));
        if let Some(tracing) = tracing {
            add("trace", if tracing.stacks { "stacks" } else { "sites" }.into());
            add("others", disturbance.elsewhere.unwrap_or(HashOrder::Kept).to_string());
            disturbance.sites.iter().for_each(|site| add("site", site.to_string()));
        }
        Some(Part { name, folder, settings })
    };
    PARTS.into_iter().filter_map(part).collect()
}

/// The one part for tests that overlap, which combines with no other. A run of all at once needs none.
pub fn sharing(execution: &Execution, options: &JvmOptions) -> Option<Part> {
    let tests = execution.test_classes.iter().chain(&options.classes).map(|folder| folder.display());
    let settings = [
        ("watch", if options.disturbance.is_watched() { "true".into() } else { String::new() }),
        ("tests", tests.format("\t").to_string()),
        ("turns", options.turns_file.iter().map(|file| file.display()).join("")),
        ("quiet", (parallel::QUIET / 1000).to_string()),
        ("longest", (parallel::LONGEST_WAIT / 1000).to_string()),
    ];
    let settings = settings.map(|(key, value)| (key.to_owned(), value)).into();
    (!options.disturbance.is_all_at_once()).then_some(Part { name: "sharing", folder: "sharing", settings })
}

/// Each agent's jar, with its options.
pub fn agents(disturbance: &Disturbance, parts: &[Part]) -> Vec<String> {
    let has = |name| parts.iter().any(|part| part.name == name);
    let shows_draws =
        disturbance.tracing.is_some() && disturbance.inputs().any(|it| matches!(it.answer, Answer::Draws(_)));
    let options =
        collects(disturbance).then_some("lines").into_iter().chain(shows_draws.then_some("results")).join(",");
    let inputs = (has("clock") || has("inputs")).then(|| format!("inputs.jar={options}"));
    ["threads", "sharing"]
        .into_iter()
        .filter(|name| has(name))
        .map(|name| format!("{name}.jar"))
        .chain(inputs)
        .collect()
}

/// So that a collection happens when it is asked for, and takes what is only softly held.
pub fn collector_flags(disturbance: &Disturbance) -> Vec<String> {
    let flags = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:-DisableExplicitGC", "-XX:SoftRefLRUPolicyMSPerMB=0"];
    flags.into_iter().filter(|_| collects(disturbance)).map_into().collect()
}

fn collects(disturbance: &Disturbance) -> bool {
    disturbance.inputs().any(|input| input.answer == Answer::Collect)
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
    use flaky_core::run::Frame;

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
