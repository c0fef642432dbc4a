//! Turns measurements into the table that is printed.

use crate::clock::Time;
use crate::output::{Jvm, Stats};

pub const PLAIN: &str = "plain";
const HEADINGS: [&str; 9] = ["run", "seed", "wall", "ratio", "CPU", "ratio", "JVMs", "executions", "engine peak"];

pub struct Row<'a> {
    /// `PLAIN` or a goal.
    pub name: &'a str,
    pub seed: Option<u64>,
    pub time: Time,
    pub stats: Option<Stats>,
}

/// Every run, and then the medians of those that were repeated. Ratios are to the plain build's median.
pub fn times(rows: &[Row]) -> String {
    let named = |name: &str| rows.iter().filter(|row| row.name == name).collect::<Vec<_>>();
    let plain = median_time(&named(PLAIN));
    let mut table = line(HEADINGS.map(String::from).to_vec());
    for row in rows {
        table +=
            &measured(row.name, row.seed.map(|seed| seed.to_string()).unwrap_or_default(), row.time, plain, row.stats);
    }
    for first in rows.iter().filter(|row| matches!(named(row.name)[..], [first, _, ..] if std::ptr::eq(first, *row))) {
        table += &measured(first.name, "median".into(), median_time(&named(first.name)), plain, None);
    }
    table
}

/// Compares runs of one size, the largest that ran both with the probe and without.
pub fn probe_cost(jvms: &[Jvm]) -> String {
    let seconds = |mode: &str, tests: u64| {
        median(jvms.iter().filter(|jvm| jvm.mode == mode && jvm.tests == tests).map(|jvm| jvm.seconds))
    };
    let pairs =
        jvms.iter().filter_map(|jvm| Some((jvm.tests, seconds("Probed", jvm.tests)?, seconds("Fast", jvm.tests)?)));
    match pairs.max_by_key(|&(tests, ..)| tests) {
        Some((tests, with, without)) => {
            format!(
                "One run of {tests} tests: {with:.1} s with the probe, {without:.1} s without, {:.2}x",
                with / without
            )
        }
        None => "The probe's cost is not known: no two runs of one size differed in having it.".into(),
    }
}

fn measured(name: &str, seed: String, time: Time, plain: Time, stats: Option<Stats>) -> String {
    let mut cells = vec![name.to_string(), seed];
    for pair in [Some((time.wall, plain.wall)), time.cpu.zip(plain.cpu)] {
        cells.extend(
            pair.map(|(own, plain)| [format!("{own:.1} s"), format!("{:.2}x", own / plain)]).unwrap_or_default(),
        );
    }
    if let Some(stats) = stats {
        let megabytes = format!("{:.1} MB", stats.engine_peak_bytes as f64 / 1e6);
        cells.extend([stats.jvm_runs.to_string(), stats.test_executions.to_string(), megabytes]);
    }
    line(cells)
}

fn line(cells: Vec<String>) -> String {
    let widths = HEADINGS.map(|heading| heading.len().max(7) + 2);
    let rest: String = cells.iter().zip(widths).skip(1).map(|(cell, width)| format!("{cell:>width$}")).collect();
    format!("{:<6}{rest}\n", cells[0])
}

fn median_time(rows: &[&Row]) -> Time {
    let wall = median(rows.iter().map(|row| row.time.wall)).unwrap_or_default();
    Time { wall, cpu: median(rows.iter().filter_map(|row| row.time.cpu)) }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_to_the_median_of_the_plain_builds() {
        let plain = |wall| Row { name: PLAIN, seed: None, time: Time { wall, cpu: Some(8.0) }, stats: None };
        let stats = Some(Stats { jvm_runs: 31, test_executions: 14210, engine_peak_bytes: 12_300_000 });
        let detect = Row { name: "detect", seed: Some(7), time: Time { wall: 12.0, cpu: Some(20.0) }, stats };
        assert_eq!(
            times(&[plain(3.0), detect, plain(5.0)]),
            "\
run        seed     wall    ratio      CPU    ratio     JVMs  executions  engine peak
plain              3.0 s    0.75x    8.0 s    1.00x
detect        7   12.0 s    3.00x   20.0 s    2.50x       31       14210      12.3 MB
plain              5.0 s    1.25x    8.0 s    1.00x
plain    median    4.0 s    1.00x    8.0 s    1.00x
"
        );
    }

    #[test]
    fn the_probe_is_compared_with_fast_runs_of_the_same_size() {
        let runs = [
            ("Probed", 100, 3.0),
            ("Probed", 2, 0.5),
            ("Fast", 2, 0.4),
            ("Faithful", 100, 9.0),
            ("Fast", 100, 2.5),
            ("Fast", 200, 7.0),
        ];
        let jvms = runs.map(|(mode, tests, seconds)| Jvm { mode: mode.into(), tests, seconds });
        assert_eq!(probe_cost(&jvms), "One run of 100 tests: 3.0 s with the probe, 2.5 s without, 1.20x");
        assert!(probe_cost(&jvms[..2]).contains("not known"));
    }
}
