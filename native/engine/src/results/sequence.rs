//! Rebuilds the order in which a build ran its tests.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use flaky_core::run::Test;
use flaky_core::suite::{Order, UnitId};
use itertools::Itertools;

use super::{Case, ClassReport, Log, Names};

/// Before 8.13, Gradle rounds start times down to whole seconds.
const COARSE_CLOCK: Duration = Duration::from_secs(1);
const FINE_CLOCK: Duration = Duration::from_millis(50);

/// What told the order of the classes, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderSource {
    Log,
    Timestamps,
    /// Reruns and archives change these.
    FileTimes,
}

/// One build's tests, as far as the suite has them.
#[derive(Debug)]
pub struct Sequence {
    pub order: Order,
    pub source: OrderSource,
    /// Parallel forks or threads, or equal times, hide which class ran before which.
    pub hidden: bool,
    /// The tests with an attempt that failed, in order. A class fixture's failure goes to the class's first test.
    pub failed: Vec<(Test, Case)>,
    jvms: HashMap<UnitId, [u8; 32]>,
}

impl Sequence {
    pub fn rebuild(reports: &[ClassReport], log: Option<&str>, names: &Names) -> Self {
        let top_level = |name: &str| Some(names.class(name)?.split('$').next()?.to_owned());
        let log = Log::parse(log.unwrap_or_default(), top_level);
        let places: HashMap<&str, usize> = log.classes.iter().map(String::as_str).zip(0..).collect();
        let mut own: Vec<(String, &ClassReport)> = (reports.iter())
            .filter_map(|report| Some((report.cases.iter().find_map(|case| top_level(&case.class))?, report)))
            .collect();
        // With a log, a report that it does not mention is left over from an earlier build.
        if own.iter().any(|(class, _)| places.contains_key(class.as_str())) && !is_log_partial(&own, &places) {
            own.retain(|(class, _)| places.contains_key(class.as_str()));
        }
        let source = if own.iter().all(|(class, _)| places.contains_key(class.as_str())) {
            OrderSource::Log
        } else if own.iter().all(|(_, report)| report.started.is_some()) {
            OrderSource::Timestamps
        } else {
            OrderSource::FileTimes
        };
        own.sort_by_key(|(class, report)| {
            (places.get(class.as_str()).filter(|_| source == OrderSource::Log), report.time())
        });

        let forks = own.iter().filter_map(|(_, report)| report.jvm).dedup().collect_vec();
        let hidden = log.interleaved || !forks.iter().all_unique() || source != OrderSource::Log && times_clash(&own);
        let mut sequence = Self { order: Vec::new(), source, hidden, failed: Vec::new(), jvms: HashMap::new() };
        own.iter().for_each(|(_, report)| sequence.append(report, names));
        sequence.order = sequence.order.into_iter().unique().collect();
        sequence
    }

    /// The tests that ran before `unit` in its JVM, then `unit`. Where the order is hidden, all that may have.
    pub fn leading_to(&self, unit: UnitId, classmates: &[UnitId]) -> Order {
        let place = self.order.iter().position(|other| *other == unit).unwrap_or(self.order.len());
        let (earlier, later) = self.order.split_at(place);
        let classmates: HashSet<_> = classmates.iter().collect();
        let unsure = later.iter().filter(|other| self.hidden && **other != unit && !classmates.contains(other));
        let (own, others): (Order, Order) = earlier.iter().partition(|other| classmates.contains(other));
        let same_jvm = |other: &UnitId| !self.hidden || self.jvms.get(other) == self.jvms.get(&unit);
        unsure.copied().chain(others).filter(same_jvm).chain(own).chain([unit]).collect()
    }

    fn append(&mut self, report: &ClassReport, names: &Names) {
        let start = self.order.len();
        for (case, test) in report.cases.iter().zip(names.resolve(report)) {
            let standing_in = || names.units_of(&case.class).first().copied().filter(|_| case.is_class_level());
            let Some(test) = test.or_else(|| standing_in().map(Test::from)) else { continue };
            self.order.push(test.unit);
            if !case.failures.is_empty() {
                self.failed.push((test, case.clone()));
            }
        }
        self.jvms.extend(self.order[start..].iter().filter_map(|unit| Some((*unit, report.jvm?))));
    }
}

/// Whether a class that the log leaves out ran in the same build as those in it, as when CI keeps only a log's tail.
fn is_log_partial(reports: &[(String, &ClassReport)], places: &HashMap<&str, usize>) -> bool {
    let (logged, others): (Vec<_>, Vec<_>) = reports.iter().partition(|(class, _)| places.contains_key(class.as_str()));
    let jvms: HashSet<_> = logged.iter().map(|(_, report)| report.jvm).collect();
    others.iter().any(|(_, report)| jvms.contains(&report.jvm))
}

fn times_clash(reports: &[(String, &ClassReport)]) -> bool {
    let whole = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|age| age.subsec_nanos() == 0);
    reports.iter().tuple_windows().filter(|((a, _), (b, _))| a != b).any(|((_, first), (_, next))| {
        let overlap = first.started.zip(next.started).is_some_and(|(began, then)| {
            began + first.duration > then + if whole(began) && whole(then) { COARSE_CLOCK } else { FINE_CLOCK }
        });
        overlap || first.time() == next.time()
    })
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{report, suite};
    use super::*;
    use crate::request::Execution;

    const IDS: [&str; 4] = ["a.A#one", "a.A#two", "a.B#one", "a.C#one"];

    /// Each class's report, with the second at which it was written and its JVM.
    fn reports(facts: [(u64, u8); 3]) -> Vec<ClassReport> {
        let classes = [report("a.A", &["two", "one!"]), report("a.B", &["one"]), report("a.C", &["one"])];
        let dated = |(class, (second, jvm)): (ClassReport, (u64, u8))| ClassReport {
            modified: Some(SystemTime::UNIX_EPOCH + Duration::from_secs(second)),
            jvm: Some([jvm; 32]),
            ..class
        };
        classes.into_iter().zip(facts).map(dated).collect()
    }

    fn before_the_failure(reports: &[ClassReport], log: Option<&str>) -> (Vec<String>, OrderSource, bool) {
        let suite = suite(&IDS);
        let names = Names::of(&Execution::default(), &suite);
        let sequence = Sequence::rebuild(reports, log, &names);
        let order = sequence.leading_to(sequence.failed[0].0.unit, &names.units_of("a.A"));
        (suite.ids(&order), sequence.source, sequence.hidden)
    }

    fn log(classes: &[&str]) -> String {
        classes
            .iter()
            .map(|class| format!("Running {class}\nTests run: 1, Time elapsed: 1 s -- in {class}\n"))
            .collect()
    }

    #[test]
    fn the_log_beats_file_times() {
        let reports = reports([(2, 0), (1, 0), (3, 0)]);
        let (order, source, hidden) = before_the_failure(&reports, Some(&log(&["a.C", "a.A", "a.B"])));
        assert_eq!(
            (order, source, hidden),
            (vec![IDS[3].into(), IDS[1].into(), IDS[0].into()], OrderSource::Log, false)
        );
        let (order, source, _) = before_the_failure(&reports, None);
        assert_eq!((order[0].as_str(), source), (IDS[2], OrderSource::FileTimes));
    }

    #[test]
    fn a_report_left_by_an_earlier_build_is_dropped_but_a_cut_log_loses_nothing() {
        let tail = log(&["a.A", "a.C"]);
        assert_eq!(before_the_failure(&reports([(2, 0), (1, 9), (3, 0)]), Some(&tail)).0, [IDS[1], IDS[0]]);
        assert_eq!(before_the_failure(&reports([(2, 0), (1, 0), (3, 0)]), Some(&tail)).0, [IDS[2], IDS[1], IDS[0]]);
    }

    #[test]
    fn equal_times_hide_the_order_so_every_class_may_have_run_earlier() {
        let (order, _, hidden) = before_the_failure(&reports([(1, 0), (1, 0), (1, 0)]), None);
        assert_eq!((order, hidden), ([IDS[2], IDS[3], IDS[1], IDS[0]].map(String::from).to_vec(), true));
    }

    #[test]
    fn with_parallel_forks_only_the_same_jvm_counts() {
        let (order, _, hidden) = before_the_failure(&reports([(3, 0), (2, 1), (1, 0)]), None);
        assert_eq!((order, hidden), ([IDS[3], IDS[1], IDS[0]].map(String::from).to_vec(), true));
    }
}
