//! Joins the reports of shards into the one that a single run would have written.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;

use super::{Cause, Finding, ParallelMode, Report, SCHEMA, Verdict, Why};

/// A shard's report, with where it was found.
pub struct Part {
    pub path: String,
    pub report: Report,
}

impl Part {
    /// Its number, and how many shards there are.
    pub fn place(&self) -> Option<(u32, u32)> {
        let (index, count) = self.report.coverage.scope.get("shard")?.split_once('/')?;
        index.parse().ok().zip(count.parse().ok()).filter(|(index, count)| (1..=*count).contains(index))
    }

    /// What all shards of one search have in common, each with the way to get there.
    fn identity(&self) -> [(&'static str, String, &'static str); 4] {
        let Report { seed, inputs, coverage, .. } = &self.report;
        let scope =
            coverage.scope.iter().filter(|(name, _)| *name != "shard").map(|(name, value)| format!("{name}={value}"));
        [
            ("seeds", seed.to_string(), "flaky.seed"),
            ("numbers of shards", self.place().unwrap_or_default().1.to_string(), "n in flaky.shard=k/n"),
            (
                "options",
                coverage
                    .kinds
                    .iter()
                    .cloned()
                    .chain(scope)
                    .chain(coverage.thorough.then(|| "thorough".into()))
                    .join(" "),
                "options",
            ),
            ("code or settings", inputs.chars().take(12).collect(), "commit, JDK and build settings"),
        ]
    }
}

/// Refuses parts of different searches. A part that is missing or unfinished makes the result incomplete.
pub fn merge(mut parts: Vec<Part>) -> Result<Report> {
    parts.sort_by_key(|part| (part.place(), !part.report.complete));
    let first = parts.first().ok_or_else(|| anyhow!("There is no shard to merge."))?;
    for other in &parts {
        if let Some(((what, one, remedy), (_, another, _))) =
            first.identity().into_iter().zip(other.identity()).find(|(a, b)| a != b)
        {
            bail!(
                "{} and {} come from different {what} ({one} and {another}). Run every shard with the same {remedy}.",
                first.path,
                other.path
            );
        }
    }
    let commits = parts.iter().filter_map(|part| Some((&part.path, part.report.commit.as_ref()?)));
    if let Some(((path, one), (other, another))) = commits.tuple_windows().find(|(a, b)| a.1 != b.1) {
        bail!("{path} and {other} come from different commits ({one:.12} and {another:.12}). Run every shard on one.");
    }
    let count = first.place().unwrap_or_default().1;
    let Report { seed, module, inputs, coverage, .. } = first.report.clone();
    let mut merged = Report { schema: SCHEMA, complete: true, seed, module, inputs, coverage, ..Report::default() };
    merged.coverage.scope.remove("shard");
    merged.coverage.undone.clear();

    let mut taken = HashSet::new();
    for part in parts {
        let index = part.place().unwrap_or_default().0;
        if !taken.insert(index) {
            merged.warnings.push(format!("Shard {index}/{count} is there more than once. Left out {}.", part.path));
            continue;
        }
        if part.report.was_cut_short() {
            merged.leave_undone(Why::Shard, format!("shard {index}/{count} did not finish"), Vec::new());
            merged.warnings.push(format!("Shard {index}/{count} did not finish. Run it again, then merge again."));
        }
        add(&mut merged, part.report);
    }
    let missing =
        (1..=count).filter(|index| !taken.contains(index)).take(20).map(|index| format!("{index}/{count}")).join(", ");
    if !missing.is_empty() {
        merged.leave_undone(Why::Shard, format!("it lacks the shards {missing}"), Vec::new());
        merged.warnings.push(format!("Missing shards: {missing}. Run them, then merge again."));
    }
    drop_contradicted(&mut merged);
    merged.rank();
    Ok(merged)
}

/// Joins what another search of the same classes found.
pub fn add(merged: &mut Report, part: Report) {
    let has_times = |it: &ParallelMode| it.seconds_in_parallel.is_some();
    merged.parallel = [part.parallel.clone(), merged.parallel.take()].into_iter().flatten().max_by_key(has_times);
    let runs: Vec<usize> = part.orders.iter().map(|order| merged.add_order(order.clone())).collect();
    let mut ids = HashMap::new();
    for cause in &part.causes {
        let same = same_cause(merged, &part, cause);
        // A patch stays in its shard's folder, and was verified against that shard's findings alone.
        let own = Cause {
            failing_runs: cause.failing_runs.iter().map(|run| runs[*run]).collect(),
            repair: None,
            ..cause.clone()
        };
        let id = match same {
            Some(place) => absorb(&mut merged.causes[place], own),
            None => merged.add_cause(own),
        };
        ids.insert(&cause.id, id);
    }
    for finding in &part.tests {
        merged.add_finding(Finding {
            causes: finding.causes.iter().filter_map(|id| ids.get(id).cloned()).unique().collect(),
            failing_run: runs[finding.failing_run],
            passing_run: finding.passing_run.map(|run| runs[run]),
            ..finding.clone()
        });
    }

    let stats = &mut merged.stats;
    stats.tests = stats.tests.max(part.stats.tests);
    stats.jvm_runs += part.stats.jvm_runs;
    part.stats.jvms.into_iter().for_each(|(purpose, jvms)| *stats.jvms.entry(purpose).or_default() += jvms);
    stats.test_executions += part.stats.test_executions;
    // Shards run side by side, so the slowest sets the time.
    if part.stats.seconds > stats.seconds {
        (stats.seconds, stats.phases) = (part.stats.seconds, part.stats.phases);
    }
    stats.engine_peak_bytes = stats.engine_peak_bytes.max(part.stats.engine_peak_bytes);
    stats.slowest_test_seconds = stats.slowest_test_seconds.max(part.stats.slowest_test_seconds);
    part.coverage.undone.into_iter().for_each(|undone| merged.leave_undone(undone.why, undone.what, undone.tests));
    unite(&mut merged.coverage.tried, part.coverage.tried);
    unite(&mut merged.coverage.sweep, part.coverage.sweep);
    unite(&mut merged.coverage.failing_in_build_order, part.coverage.failing_in_build_order);
    unite(&mut merged.unconfirmed, part.unconfirmed);
    unite(&mut merged.warnings, part.warnings);
    let risks = merged.risks.drain(..).chain(part.risks).rev().map(|risk| (risk.state.name.clone(), risk));
    merged.risks = risks.collect::<BTreeMap<_, _>>().into_values().collect();
}

/// The place in `known` of the cause that another search of the same classes reports as `cause`.
pub fn same_cause(known: &Report, other: &Report, cause: &Cause) -> Option<usize> {
    let victims: HashSet<&str> = other.findings_of(cause).map(|finding| finding.id.as_str()).collect();
    let shares_victim = |it: &Cause| known.findings_of(it).any(|finding| victims.contains(finding.id.as_str()));
    let by_key = known.causes.iter().position(|it| it.key == cause.key && it.execution == cause.execution);
    by_key.or_else(|| known.causes.iter().position(|it| is_same(it, cause, || shares_victim(it))))
}

/// A cause is one piece of state or, where a shard did not learn that, the culprits that share victims.
fn is_same(known: &Cause, other: &Cause, shares_victim: impl Fn() -> bool) -> bool {
    let overlap = |a: &[String], b: &[String]| a.iter().any(|name| b.contains(name));
    (&known.kind, &known.execution) == (&other.kind, &other.execution)
        && match (known.state.is_empty(), other.state.is_empty()) {
            (false, false) => {
                overlap(&known.state, &other.state) && (overlap(&known.culprits, &other.culprits) || shares_victim())
            }
            (true, true) => !known.culprits.is_empty() && !other.culprits.is_empty() && shares_victim(),
            _ => overlap(&known.culprits, &other.culprits) && shares_victim(),
        }
}

/// The better account leads: the one that names the state, then the one with the shorter witness.
fn absorb(known: &mut Cause, mut other: Cause) -> String {
    let weakness = |cause: &Cause| (cause.state.is_empty(), cause.failing_order.len(), cause.key.clone());
    if weakness(&other) < weakness(known) {
        other.id.clone_from(&known.id);
        std::mem::swap(known, &mut other);
    }
    known.exposed_by = known.exposed_by.into_iter().chain(other.exposed_by).min();
    unite(&mut known.other_keys, [vec![other.key], other.other_keys].concat());
    known.other_keys.retain(|key| *key != known.key);
    unite(&mut known.culprits, other.culprits);
    unite(&mut known.cleaners, other.cleaners);
    unite(&mut known.needs, other.needs);
    unite(&mut known.sites, other.sites);
    unite(&mut known.failing_runs, other.failing_runs);
    known.needs.retain(|test| !known.culprits.contains(test));
    known.id.clone()
}

/// One shard may never see a test pass, or a leak break anything, while another does.
fn drop_contradicted(merged: &mut Report) {
    let passed = merged.tests.iter().filter(|finding| finding.verdict != Verdict::Failing);
    let passed: HashSet<_> = passed.map(|finding| (finding.execution.clone(), finding.id.clone())).collect();
    let stands = |finding: &Finding| {
        finding.verdict != Verdict::Failing || !passed.contains(&(finding.execution.clone(), finding.id.clone()))
    };
    merged.tests.retain(stands);
    merged.risks.retain(|risk| merged.causes.iter().all(|cause| !cause.state.contains(&risk.state.name)));
}

fn unite<T: PartialEq>(known: &mut Vec<T>, others: Vec<T>) {
    let new = others.into_iter().filter(|other| !known.contains(other)).collect_vec();
    known.extend(new);
}

#[cfg(test)]
mod tests {
    use flaky_core::cause::key;

    use super::super::RecordedOrder;
    use super::*;

    /// Each cause is a state, which may be empty, a culprit and a victim.
    fn part(shard: &str, causes: &[(&str, &str, &str)]) -> Part {
        let mut report = Report { complete: true, seed: 1, inputs: "abc".into(), ..Report::default() };
        report.commit = Some("c0".into());
        report.coverage.scope.insert("shard".into(), shard.into());
        report.stats.jvm_runs = 5;
        for (state, culprit, victim) in causes {
            let tests = vec![culprit.to_string(), victim.to_string()];
            let run = report.add_order(RecordedOrder { tests: tests.clone(), ..RecordedOrder::default() });
            let id = report.add_cause(Cause {
                key: key("order", [if state.is_empty() { *culprit } else { *state }]),
                state: state.split_whitespace().map(str::to_owned).collect(),
                culprits: vec![culprit.to_string()],
                failing_order: tests,
                failing_runs: vec![run],
                ..Cause::default()
            });
            let finding = serde_json::json!({"id": victim, "verdict": "victim", "causes": [id], "failing_run": run});
            report.add_finding(serde_json::from_value(finding).unwrap());
        }
        Part { path: format!("shard {shard}"), report }
    }

    #[test]
    fn causes_join_and_findings_keep_their_runs() {
        let first = part("1/2", &[("", "A", "V"), ("cache", "C", "X"), ("", "D", "Y")]);
        let second = part("2/2", &[("cache", "B", "W"), ("rates", "A", "V"), ("", "E", "Y")]);
        let merged = merge(vec![second, first]).unwrap();

        let causes = merged
            .causes
            .iter()
            .map(|cause| format!("{} {}", cause.state.concat(), cause.culprits.iter().sorted().join("")));
        assert_eq!(causes.sorted().collect_vec(), [" DE", "cache BC", "rates A"]);
        assert_eq!((merged.complete, merged.stats.jvm_runs, merged.tests.len()), (true, 10, 4));
        assert!(merged.coverage.scope.is_empty());
        for finding in &merged.tests {
            assert_eq!(merged.orders[finding.failing_run].tests.last(), Some(&finding.id));
        }
    }

    #[test]
    fn missing_repeated_and_unfinished_shards_are_marked() {
        let mut unfinished = part("1/3", &[]);
        unfinished.report.complete = false;
        assert!(!merge(vec![unfinished, part("2/3", &[]), part("3/3", &[])]).unwrap().complete);

        let merged = merge(vec![part("1/3", &[]), part("1/3", &[]), part("3/3", &[])]).unwrap();
        assert_eq!((merged.complete, merged.stats.jvm_runs), (false, 10));
        assert!(merged.warnings[0].starts_with("Shard 1/3 is there more than once"));
        assert!(merged.warnings[1].starts_with("Missing shards: 2/3."));
    }

    #[test]
    fn parts_of_different_searches_are_refused() {
        let refusal = |shard: &str, change: fn(&mut Report)| {
            let mut other = part(shard, &[]);
            change(&mut other.report);
            merge(vec![part("1/2", &[]), other]).unwrap_err().to_string()
        };
        assert!(refusal("2/2", |report| report.seed = 9).contains("different seeds (1 and 9)"));
        assert!(
            refusal("2/2", |report| report.inputs = "def".into()).contains("different code or settings (abc and def)")
        );
        assert!(refusal("2/2", |report| report.commit = Some("c1".into())).contains("different commits (c0 and c1)"));
        assert!(refusal("2/3", |_| ()).contains("different numbers of shards (2 and 3)"));
    }
}
