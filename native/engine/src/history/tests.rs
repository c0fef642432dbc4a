//! Records builds in a real store, and reads the ranking back.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::*;
use crate::results::fixtures::report;

/// The build of day `day`, in which a name that ends in `!` failed and one that ends in `?` passed on a rerun.
fn build(day: u64, code: &str, names: &[&str]) -> Build {
    let mut report = report("a.T", names);
    report.digest[..8].copy_from_slice(&day.to_le_bytes());
    report.modified = Some(SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400));
    let version = Version { code: (!code.is_empty()).then(|| code.to_owned()), revision: code.to_owned() };
    Build { version, reports: vec![report] }
}

fn week() -> Vec<Build> {
    vec![
        build(1, "v1", &["flips", "retried", "broke", "sound"]),
        build(2, "v1", &["flips!", "retried?", "broke", "sound"]),
        build(3, "v2", &["flips", "retried", "broke!", "sound"]),
        build(4, "v1", &["flips", "retried", "broke", "sound"]),
        build(5, "v3", &["flips", "retried", "broke", "sound", "new"]),
        build(6, "", &["flips", "retried", "broke!", "sound"]),
        build(7, "", &["flips", "retried", "broke", "sound"]),
    ]
}

fn ranked(path: &Path, builds: &[Build]) -> Ranking {
    let mut store = Store::open(path).unwrap();
    store.record("shop", builds).unwrap();
    store.ranking("shop").unwrap()
}

#[test]
fn flips_count_on_unchanged_code_only() {
    let dir = tempfile::tempdir().unwrap();
    let ranking = ranked(&dir.path().join("h.db"), &week());

    assert_eq!((ranking.builds, ranking.tests_seen), (7, 5));
    let [flips, retried] = &ranking.tests[..] else { panic!("{ranking:?}") };
    assert_eq!((flips.id.as_str(), flips.runs, flips.flips, flips.rerun_passes), ("a.T#flips", 7, 2, 0));
    assert_eq!((flips.first_seen.as_str(), flips.seconds_lost), ("1970-01-03T00:00:00Z", 2.0));
    assert_eq!(flips.messages, [Message { text: "AssertionError: no".into(), count: 1 }]);
    assert_eq!((retried.flips, retried.rerun_passes, retried.seconds_lost), (0, 1, 0.5));
    assert_eq!(
        (retried.record[1].outcome, retried.record[1].revision.as_str()),
        (RecordedOutcome::PassedOnRerun, "v1")
    );
}

#[test]
fn neither_repeats_nor_the_order_of_recording_matter() {
    let dir = tempfile::tempdir().unwrap();
    let (once, twice) = (dir.path().join("once.db"), dir.path().join("twice.db"));
    let expected = ranked(&once, &week());
    ranked(&twice, &week().into_iter().rev().collect::<Vec<_>>());
    let before = fs::read(&twice).unwrap();

    assert_eq!(ranked(&twice, &week()), expected);
    assert_eq!(fs::read(&twice).unwrap(), before);
}

#[test]
fn builds_that_write_at_once_lose_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let path = &dir.path().join(".flaky/history.db");
    std::thread::scope(|scope| {
        for writer in 0..6 {
            scope.spawn(move || (0..4).for_each(|day| _ = ranked(path, &[build(writer * 4 + day, "v1", &["m?"])])));
        }
    });
    assert_eq!(ranked(path, &[]).tests[0].rerun_passes, 24);
    assert_eq!(fs::read_to_string(dir.path().join(".flaky/.gitignore")).unwrap(), "*\n");
}

#[test]
fn a_passing_build_costs_two_rows_however_many_tests_it_has() {
    let dir = tempfile::tempdir().unwrap();
    let names: Vec<String> = (0..200).map(|number| format!("m{number}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut store = Store::open(&dir.path().join("h.db")).unwrap();
    store.record("shop", &[build(0, "v1", &names)]).unwrap();
    let before = store.rows_written();
    store.record("shop", &[build(1, "v2", &names)]).unwrap();
    assert_eq!(store.rows_written() - before, 2);
}

#[test]
fn a_damaged_store_is_named_and_kept_and_a_search_goes_on_without_it() {
    let dir = tempfile::tempdir().unwrap();
    let (session, _events) = Session::for_test(dir.path(), &[("history", "h.db")]);
    let path = store_path(&session.request.module, &session.options);
    assert_eq!((suspects(&session), path.exists()), (vec![], false));
    Store::open(&path).unwrap().record("", &week()).unwrap();
    assert_eq!(suspects(&session), ["a.T#flips", "a.T#retried"]);

    let whole = fs::read(&path).unwrap();
    for damaged in [b"not a database, but notes that somebody wants to keep".as_slice(), &whole[..whole.len() / 2]] {
        fs::write(&path, damaged).unwrap();
        let error = Store::open(&path).and_then(|mut store| store.record("", &week())).unwrap_err();
        assert!(error.to_string().contains("is damaged, and was left as it is"), "{error}");
        assert_eq!((suspects(&session), fs::read(&path).unwrap()), (vec![], damaged.to_vec()));
    }
    assert_eq!(session.console.warnings().len(), 1);
}

#[test]
fn newer_and_foreign_databases_are_refused() {
    let dir = tempfile::tempdir().unwrap();
    let (newer, foreign) = (dir.path().join("newer.db"), dir.path().join("foreign.db"));
    Store::open(&newer).unwrap();
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 2).unwrap();
    rusqlite::Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE notes (text)").unwrap();

    assert!(Store::open(&newer).err().unwrap().to_string().ends_with("(version 2). Upgrade the plugin."));
    assert!(Store::open(&foreign).err().unwrap().to_string().contains("is not a history of flaky's"));
}
