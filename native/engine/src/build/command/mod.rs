//! The `java` command of a test JVM.

mod long_paths;
mod module_info;
mod module_path;
#[cfg(test)]
mod tests;

use std::env::join_paths;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::java_version;
use crate::request::Execution;

const RUNNER_MAIN: &str = "dev.flaky.runner.Main";

/// How to start one test JVM. Not `Debug`: it holds the environment.
pub struct Launch {
    /// Complete but for its standard streams.
    pub command: Command,
    /// For the runner to set once the JVM has started.
    pub properties: Vec<(String, String)>,
}

/// `classes_ahead` shadow the project's test classes, and `extra_jvm_args` override its flags.
/// Files that the command needs go in `scratch_dir`, which launches may share.
pub fn launch(
    execution: &Execution,
    runner_jar: &Path,
    classes_ahead: &[PathBuf],
    extra_jvm_args: &[String],
    scratch_dir: &Path,
    fork: usize,
) -> Result<Launch> {
    let for_fork = |text: &str| text.replace("{fork}", &fork.to_string());
    let working_dir = PathBuf::from(for_fork(&execution.working_dir.to_string_lossy()));
    fs::create_dir_all(&working_dir)
        .with_context(|| format!("cannot create the tests' working directory {}", working_dir.display()))?;

    let mut command = Command::new(&execution.java);
    command.current_dir(working_dir).env_clear();
    command.envs(execution.environment.iter().map(|(name, value)| (name, for_fork(value))));
    command.args(execution.jvm_args.iter().filter(|arg| !observes_the_build(arg)).map(|arg| for_fork(arg)));
    if execution.jvm_args.iter().any(|arg| opens_java_lang(arg)) && java_version(execution)? > 8 {
        command.arg("--add-opens=java.base/java.lang=ALL-UNNAMED");
    }
    command.args(extra_jvm_args);

    let mut classpath = [classes_ahead, &execution.classpath].concat();
    if let Some(layout) = module_path::layout(execution, classes_ahead)? {
        command.args(long_paths::module_args(layout.args, scratch_dir)?);
        classpath = layout.classpath;
    }
    // Tests that start a JVM or scan for classes read this, and must not find the runner or a manifest-only jar.
    let mut properties = vec![("java.class.path".to_owned(), joined(&classpath)?.to_string_lossy().into_owned())];
    properties.extend(execution.system_properties.iter().map(|(name, value)| (name.clone(), for_fork(value))));
    if classpath.iter().any(|entry| is_jacoco_agent(entry)) {
        // Classes instrumented ahead of time start the agent themselves.
        properties.push(("jacoco-agent.output".to_owned(), "none".to_owned()));
    }

    // Last, so that its manifest hides none of the project's.
    classpath.push(runner_jar.to_owned());
    command.arg("-cp").arg(long_paths::classpath(&classpath, scratch_dir)?).arg(RUNNER_MAIN);
    Ok(Launch { command, properties })
}

/// Coverage would count our runs as the build's, and a debugger would hold every JVM at its port.
fn observes_the_build(arg: &str) -> bool {
    jacoco_jar(arg).is_some() || arg.starts_with("-agentlib:jdwp") || arg.starts_with("-Xrunjdwp")
}

/// These versions of JaCoCo open it to the whole classpath, and old mocking libraries work only thanks to that.
fn opens_java_lang(arg: &str) -> bool {
    let has_version =
        |jar: &str, minor: u32| ['-', '.'].iter().any(|end| jar.contains(&format!("agent-0.8.{minor}{end}")));
    jacoco_jar(arg).is_some_and(|jar| (3..=8).any(|minor| has_version(jar, minor)))
}

fn jacoco_jar(arg: &str) -> Option<&str> {
    arg.strip_prefix("-javaagent:")?.split('=').next().filter(|jar| is_jacoco_agent(Path::new(jar)))
}

fn is_jacoco_agent(jar: &Path) -> bool {
    let name = jar.file_name().unwrap_or_default().to_string_lossy();
    name.contains("jacoco") && name.contains("agent")
}

fn joined(paths: &[PathBuf]) -> Result<OsString> {
    join_paths(paths).context("Java cannot load classes from a path that holds the path separator; move the project")
}
