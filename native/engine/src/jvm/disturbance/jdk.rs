//! The patched classes of the project's JDK, made once and kept in the build directory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::request::Execution;
use crate::session::Session;

const FOLDER: &str = "jdk";
const PATCHER: &str = "dev.flaky.perturb.patch.Main";

/// Holds a folder of classes for each part and one for the hooks, and a jar for each part that has an agent.
pub fn patched_jdk(session: &Session, execution: &Execution) -> Result<PathBuf> {
    let runner_jar = &session.request.host.runner_jar;
    let key = short_hash(&[&execution.java, runner_jar].map(|file| stamp(file)).join("\n"));
    let cache = session.out.join(FOLDER);
    let cannot_write = || format!("Cannot write to {}", cache.display());
    fs::create_dir_all(&cache).with_context(cannot_write)?;
    // Another thread may be making it.
    let lock = File::create(cache.join("lock")).with_context(cannot_write)?;
    lock.lock().with_context(cannot_write)?;
    let folder = cache.join(key);
    if folder.exists() {
        return Ok(folder);
    }
    // Renamed when whole, so that an interrupt leaves no half of a patch to be found later.
    let draft = tempfile::tempdir_in(&cache)?;
    let output = Command::new(&execution.java)
        .args(["-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp"])
        .arg(runner_jar)
        .arg(PATCHER)
        .arg(draft.path())
        .env_clear()
        .envs(&execution.environment)
        .output()
        .with_context(|| format!("Cannot start {}", execution.java.display()))?;
    ensure!(
        output.status.success(),
        "Cannot patch the JDK of {}: {}\nRun the tests on a JDK from 8 to 25.",
        execution.java.display(),
        String::from_utf8_lossy(&output.stderr).lines().take(2).join(" ")
    );
    fs::rename(draft.path(), &folder).with_context(cannot_write)?;
    Ok(folder)
}

/// Changes when the file is replaced.
fn stamp(file: &Path) -> String {
    let metadata = fs::metadata(file).ok();
    format!("{:?} {:?}", file.canonicalize().ok(), metadata.map(|file| (file.len(), file.modified().ok())))
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}
