//! The JVM arguments that load this library as an agent.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flaky_probe::{Settings, Task};

use super::code;
use super::local::local_fields;
use crate::request::Execution;

thread_local! {
    /// Each `java` with the library that it has loaded. A goal has a thread to itself, so this ends with the goal.
    static LOADABLE: RefCell<Vec<(PathBuf, PathBuf)>> = RefCell::default();
}

/// For a probed JVM, whose settings go in the folder `logs`. Fails if the tests' JVM cannot load the agent.
pub fn agent_args(library: &Path, logs: &Path, execution: &Execution) -> Result<Vec<String>> {
    let folders = execution.classpath.iter().chain(&execution.test_classes).filter(|entry| entry.is_dir());
    let local_fields = local_fields(&*code(execution)?, execution);
    let settings = serde_json::to_vec(&Settings { class_folders: folders.cloned().collect(), local_fields })?;
    let path = logs.join(format!("probe-{}.json", &blake3::hash(&settings).to_hex()[..8]));
    fs::write(&path, settings).with_context(|| format!("Cannot write {}", path.display()))?;
    check_agent(library, execution)?;
    Ok(vec![Task::Watch(path).jvm_argument(library)?])
}

/// Fails if the tests' JVM cannot load the agent.
pub fn check_agent(library: &Path, execution: &Execution) -> Result<()> {
    let pair = (execution.java.clone(), library.to_owned());
    if !LOADABLE.with_borrow(|known| known.contains(&pair)) {
        check_loads(execution, library)?;
        LOADABLE.with_borrow_mut(|known| known.push(pair));
    }
    Ok(())
}

/// A JVM that cannot load an agent does not start. That happens when it is built for another processor than the
/// build's JVM.
fn check_loads(execution: &Execution, library: &Path) -> Result<()> {
    let mut java = Command::new(&execution.java);
    java.env_clear().envs(&execution.environment).arg(format!("-agentpath:{}", library.display()));
    let output = java.args(["-Xint", "-version"]).output();
    let output = output.with_context(|| format!("cannot start {}", execution.java.display()))?;
    ensure!(output.status.success(), "{} cannot load {} as an agent", execution.java.display(), library.display());
    Ok(())
}
