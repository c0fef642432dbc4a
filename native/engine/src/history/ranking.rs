//! Ranks tests by how they have flaked.

use std::cmp::Reverse;
use std::collections::HashMap;

use chrono::{DateTime, SecondsFormat};
use itertools::Itertools;
use rusqlite::{Connection, Row};
use serde::Serialize;

const RECORDS_KEPT: usize = 60;

/// The shape of `history.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking {
    pub module: String,
    pub builds: usize,
    /// All that ever ran, flaky or not.
    pub tests_seen: usize,
    /// Those that flipped or passed on a rerun, worst first.
    pub tests: Vec<RankedTest>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RankedTest {
    pub id: String,
    pub runs: usize,
    /// Changes between passing and failing from one build to the next of the same code.
    pub flips: usize,
    pub rerun_passes: usize,
    /// When it first flaked, in RFC 3339 and UTC.
    pub first_seen: String,
    pub last_seen: String,
    /// Of its flaky failures, the most frequent first.
    pub messages: Vec<Message>,
    /// Its failed attempts before a rerun passed, and all the tests of each build that it failed for nothing.
    pub seconds_lost: f64,
    /// Its latest runs, oldest first.
    pub record: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub text: String,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub when: String,
    /// The git commit, or empty.
    pub revision: String,
    pub outcome: RecordedOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RecordedOutcome {
    Passed,
    PassedOnRerun,
    Failed,
}

struct StoredBuild {
    /// The first build of the same code.
    code: Option<i64>,
    revision: String,
    millis: i64,
}

#[derive(Clone, Copy)]
struct StoredReport<'a> {
    id: i64,
    time: i64,
    build: &'a StoredBuild,
}

struct Attempt {
    recovered: bool,
    millis: i64,
    message: String,
}

/// One run of one test.
struct Run<'a> {
    report: StoredReport<'a>,
    failures: &'a [Attempt],
}

pub(super) fn read(db: &Connection, module: &str) -> rusqlite::Result<Ranking> {
    let query = "SELECT id, iif(code IS NULL, NULL, min(id) OVER (PARTITION BY code)), revision, millis
                 FROM builds WHERE module = ?";
    let builds: HashMap<i64, StoredBuild> = rows(db, query, module, |row| {
        Ok((row.get(0)?, StoredBuild { code: row.get(1)?, revision: row.get(2)?, millis: row.get(3)? }))
    })?;

    let query =
        "SELECT test, report, recovered, millis, message FROM failures JOIN tests ON id = test WHERE module = ?";
    let attempts: Vec<(i64, (i64, Attempt))> = rows(db, query, module, |row| {
        Ok((row.get(0)?, (row.get(1)?, Attempt { recovered: row.get(2)?, millis: row.get(3)?, message: row.get(4)? })))
    })?;
    let mut attempts = attempts.into_iter().into_group_map();

    let ever_failed = "FROM roster_tests JOIN tests ON tests.id = test
                       WHERE module = ? AND test IN (SELECT test FROM failures)";
    let query = format!("SELECT test, name, roster {ever_failed}");
    let rosters: Vec<((i64, String), i64)> =
        rows(db, &query, module, |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;

    let query = format!("SELECT roster, id, time, build FROM reports WHERE roster IN (SELECT roster {ever_failed})");
    let reports: Vec<(i64, StoredReport)> = rows(db, &query, module, |row| {
        let build = builds.get(&row.get(3)?).ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        Ok((row.get(0)?, StoredReport { id: row.get(1)?, time: row.get(2)?, build }))
    })?;
    let reports = reports.into_iter().into_group_map();

    let ranked = rosters.into_iter().into_group_map().into_iter().filter_map(|((test, name), rosters)| {
        let failures = attempts.remove(&test)?.into_iter().into_group_map();
        let own = rosters.iter().filter_map(|roster| reports.get(roster)).flatten();
        let runs =
            own.map(|report| Run { report: *report, failures: failures.get(&report.id).map_or(&[], Vec::as_slice) });
        judge(name, &runs.sorted_by_key(|run| (run.report.time, run.report.id)).collect_vec())
    });
    let badness =
        |test: &RankedTest| (Reverse((test.flips + test.rerun_passes, test.last_seen.clone())), test.id.clone());
    let tests = ranked.sorted_by_cached_key(badness).collect();
    let seen: u32 = db.query_row("SELECT count(*) FROM tests WHERE module = ?", [module], |row| row.get(0))?;
    Ok(Ranking { module: module.to_owned(), builds: builds.len(), tests_seen: seen as usize, tests })
}

fn rows<T, C: FromIterator<T>>(
    db: &Connection,
    query: &str,
    module: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<C> {
    db.prepare(query)?.query_map([module], read)?.collect()
}

/// A failure that went away with a change of the code was a real one, and counts for nothing.
fn judge(id: String, runs: &[Run]) -> Option<RankedTest> {
    let failed = |run: &Run| run.outcome() == RecordedOutcome::Failed;
    let mut by_code: HashMap<i64, (bool, usize)> = HashMap::new();
    for (code, run) in runs.iter().filter_map(|run| Some((run.report.build.code?, run))) {
        let (last, flips) = by_code.entry(code).or_insert((failed(run), 0));
        *flips += usize::from(std::mem::replace(last, failed(run)) != failed(run));
    }
    let flaked = runs.iter().filter(|run| match run.outcome() {
        RecordedOutcome::Passed => false,
        RecordedOutcome::PassedOnRerun => true,
        RecordedOutcome::Failed => run.report.build.code.is_some_and(|code| by_code[&code].1 > 0),
    });
    let flaked = flaked.collect_vec();
    let lost = |run: &&Run| match failed(run) {
        true => run.report.build.millis as f64,
        false => run.failures.iter().map(|attempt| attempt.millis as f64).sum(),
    };
    let messages = flaked.iter().flat_map(|run| run.failures).map(|attempt| &attempt.message).counts();
    let messages = messages.into_iter().sorted_by_key(|(text, count)| (Reverse(*count), *text));
    let record =
        |run: &Run| Record { when: run.when(), revision: run.report.build.revision.clone(), outcome: run.outcome() };
    Some(RankedTest {
        id,
        runs: runs.len(),
        flips: by_code.values().map(|(_, flips)| flips).sum(),
        rerun_passes: flaked.iter().filter(|run| !failed(run)).count(),
        first_seen: flaked.first()?.when(),
        last_seen: flaked.last()?.when(),
        messages: messages.map(|(text, count)| Message { text: text.clone(), count }).collect(),
        seconds_lost: flaked.iter().map(lost).sum::<f64>() / 1000.0,
        record: runs[runs.len().saturating_sub(RECORDS_KEPT)..].iter().map(record).collect(),
    })
}

impl Run<'_> {
    fn outcome(&self) -> RecordedOutcome {
        match self.failures {
            [] => RecordedOutcome::Passed,
            failures if failures.iter().all(|attempt| attempt.recovered) => RecordedOutcome::PassedOnRerun,
            _ => RecordedOutcome::Failed,
        }
    }

    fn when(&self) -> String {
        DateTime::from_timestamp_millis(self.report.time).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
    }
}
