//! Keeps results in an SQLite file that several builds may write at once.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Transaction, TransactionBehavior, params};

use super::{Ranking, Version, ranking};
use crate::results::{Case, ClassReport, Status};

pub const FOLDER: &str = ".flaky";
const VERSION: i64 = 1;
/// "FLKY", which tells our file from another program's.
const APPLICATION: i64 = 0x464C_4B59;
const LOCK_PATIENCE: Duration = Duration::from_secs(120);

/// The reports of one run of a module's tests.
pub struct Build {
    pub version: Version,
    pub reports: Vec<ClassReport>,
}

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Creates the store if there is none. A file that is not a sound store is never changed.
    pub fn open(path: &Path) -> Result<Self> {
        prepare_folder(path).with_context(|| format!("Cannot create the folder of {}", path.display()))?;
        let mut connection = Connection::open(path).map_err(|error| explained(path, error))?;
        match initialise(&mut connection).map_err(|error| explained(path, error))? {
            (APPLICATION, VERSION) => Ok(Self { connection, path: path.to_owned() }),
            (APPLICATION, newer) => {
                bail!("{} comes from a newer flaky (version {newer}). Upgrade the plugin.", path.display())
            }
            _ => bail!("{} is not a history of flaky's. Set flaky.history to another path.", path.display()),
        }
    }

    /// Stores the reports that are not there yet, all or none, and counts the builds that had any.
    pub fn record(&mut self, module: &str, builds: &[Build]) -> Result<usize> {
        let mut write = || {
            let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut new = 0;
            for build in builds {
                new += usize::from(add_build(&transaction, module, build)?);
            }
            transaction.commit().map(|()| new)
        };
        write().map_err(|error| explained(&self.path, error))
    }

    pub fn ranking(&self, module: &str) -> Result<Ranking> {
        let read = || ranking::read(&*self.connection.unchecked_transaction()?, module);
        read().map_err(|error| explained(&self.path, error))
    }

    #[cfg(test)]
    pub fn rows_written(&self) -> u64 {
        self.connection.total_changes()
    }
}

/// Our own folder keeps itself out of git.
fn prepare_folder(store: &Path) -> std::io::Result<()> {
    let Some(folder) = store.parent() else { return Ok(()) };
    fs::create_dir_all(folder)?;
    let ignore = folder.join(".gitignore");
    if folder.ends_with(FOLDER) && !ignore.exists() { fs::write(ignore, "*\n") } else { Ok(()) }
}

/// Returns the file's application and version.
fn initialise(connection: &mut Connection) -> rusqlite::Result<(i64, i64)> {
    connection.busy_timeout(LOCK_PATIENCE)?;
    let number = |connection: &Connection, query| connection.query_row(query, [], |row| row.get::<_, i64>(0));
    let tables = "SELECT count(*) FROM sqlite_schema";
    if number(connection, tables)? == 0 {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another build may have been quicker.
        if number(&transaction, tables)? == 0 {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "application_id", APPLICATION)?;
            transaction.pragma_update(None, "user_version", VERSION)?;
        }
        transaction.commit()?;
    }
    Ok((number(connection, "PRAGMA application_id")?, number(connection, "PRAGMA user_version")?))
}

fn explained(path: &Path, error: rusqlite::Error) -> anyhow::Error {
    let path = path.display();
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            anyhow!(
                "The history in {path} is damaged, and was left as it is. Restore it, or move it away to start anew."
            )
        }
        Some(ErrorCode::DatabaseBusy) => anyhow!("Another program keeps {path} locked. Close it and try again."),
        _ => anyhow!("Cannot use the history in {path}: {error}. Mend that, or set flaky.history to another path."),
    }
}

/// Surefire leaves old reports beside new ones, so each report counts once, with the build that brought it first.
fn add_build(db: &Transaction, module: &str, build: &Build) -> rusqlite::Result<bool> {
    let mut known = db.prepare_cached("SELECT 1 FROM reports WHERE digest = ?")?;
    let mut new = Vec::new();
    for report in build.reports.iter().unique_by(|report| report.digest) {
        if !known.exists([report.digest])? {
            new.push(report);
        }
    }
    if new.is_empty() {
        return Ok(false);
    }
    let time = new.iter().flat_map(|report| &report.cases).map(|case| case.duration).sum();
    let id = db
        .prepare_cached("INSERT INTO builds (module, code, revision, millis) VALUES (?, ?, ?, ?)")?
        .insert(params![module, build.version.code, build.version.revision, millis(time)])?;
    new.into_iter().try_for_each(|report| add_report(db, module, id, report)).map(|()| true)
}

fn add_report(db: &Transaction, module: &str, build: i64, report: &ClassReport) -> rusqlite::Result<()> {
    let ran = report.cases.iter().filter(|case| case.status != Status::Skipped);
    let roster = roster(db, module, &ran.clone().map(Case::id).collect())?;
    let time = report.time().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default();
    let id = db
        .prepare_cached("INSERT INTO reports (digest, build, roster, time) VALUES (?, ?, ?, ?)")?
        .insert(params![report.digest, build, roster, millis(time)])?;
    let mut add =
        db.prepare_cached("INSERT INTO failures SELECT ?, id, ?, ?, ? FROM tests WHERE module = ? AND name = ?")?;
    for (case, failure) in ran.flat_map(|case| case.failures.iter().map(move |failure| (case, failure))) {
        let recovered = case.status == Status::PassedOnRerun;
        add.execute(params![id, recovered, millis(case.duration), failure.to_string(), module, case.id()])?;
    }
    Ok(())
}

fn roster(db: &Transaction, module: &str, tests: &BTreeSet<String>) -> rusqlite::Result<i64> {
    let digest = *blake3::hash(format!("{module}\n{}", tests.iter().join("\n")).as_bytes()).as_bytes();
    let mut find = db.prepare_cached("SELECT id FROM rosters WHERE digest = ?")?;
    if let Some(id) = find.query_row([digest], |row| row.get(0)).optional()? {
        return Ok(id);
    }
    let id = db.prepare_cached("INSERT INTO rosters (digest) VALUES (?)")?.insert([digest])?;
    let mut add = db.prepare_cached("INSERT OR IGNORE INTO tests (module, name) VALUES (?, ?)")?;
    let mut enrol =
        db.prepare_cached("INSERT INTO roster_tests SELECT id, ? FROM tests WHERE module = ? AND name = ?")?;
    for test in tests {
        add.execute([module, test])?;
        enrol.execute(params![id, module, test])?;
    }
    Ok(id)
}

fn millis(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}
