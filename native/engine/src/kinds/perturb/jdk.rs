//! The patched classes of the project's JDK, made once and kept in the build directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flaky_core::run::Variant;
use itertools::Itertools;

use super::{Plan, Tracing};
use crate::build::java_version;
use crate::request::Execution;
use crate::session::Session;

/// The setting that numbers the traced runs of a batch.
pub const TRIAL: &str = "trial";
const FOLDER: &str = "jdk";
const PATCHER: &str = "dev.flaky.perturb.patch.Main";
const HOOKS: &str = "dev.flaky.perturb";

/// The arguments that make a test JVM carry out `plan`.
pub fn patched(session: &Session, execution: &Execution, kind: &str, plan: &Plan) -> Result<Variant> {
    let patch = patch(session, execution, kind)?;
    let classes = patch.join("classes");
    let mut jvm_args = if java_version(execution)? == 8 {
        vec![format!("-Xbootclasspath/p:{}", classes.display())]
    } else {
        vec![
            format!("--patch-module=java.base={}", classes.display()),
            format!("--add-exports=java.base/{HOOKS}=ALL-UNNAMED"),
        ]
    };
    let agent = patch.join("agent.jar");
    jvm_args.extend(agent.exists().then(|| format!("-javaagent:{}", agent.display())));

    let file = plan_file(session, kind, plan);
    fs::write(&file, plan_text(kind, plan)).with_context(|| format!("Cannot write {}", file.display()))?;
    jvm_args.push(format!("-D{HOOKS}={}", file.display()));
    Ok(Variant { jvm_args, ..Variant::default() })
}

/// Where the JVM that carries out `plan` reports what its tests touched.
pub fn trace_file(session: &Session, kind: &str, plan: &Plan) -> PathBuf {
    plan_file(session, kind, plan).with_extension("trace")
}

/// Traced runs that overlap need a file each. Others are named by content, so that equal plans are equal variants.
fn plan_file(session: &Session, kind: &str, plan: &Plan) -> PathBuf {
    let name = match plan.tracing {
        Tracing::Off => short_hash(&plan_text(kind, plan)),
        _ => plan.get(TRIAL).to_owned(),
    };
    session.out.join(FOLDER).join(format!("plan-{name}"))
}

fn plan_text(kind: &str, plan: &Plan) -> String {
    let tracing = match plan.tracing {
        Tracing::Off => "",
        Tracing::Sites => "sites",
        Tracing::Stacks => "stacks",
    };
    let settings = plan.settings.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let sites = plan.sites.iter().map(|site| ("site", site.as_str()));
    let lines = settings.chain(sites).chain([("kind", kind), ("trace", tracing)]);
    lines.map(|(name, value)| format!("{name}\t{value}\n")).collect()
}

fn patch(session: &Session, execution: &Execution, kind: &str) -> Result<PathBuf> {
    let runner_jar = &session.request.host.runner_jar;
    let key = short_hash(&[&execution.java, runner_jar].map(|file| stamp(file)).join("\n"));
    let cache = session.out.join(FOLDER);
    let folder = cache.join(format!("{kind}-{key}"));
    if folder.exists() {
        return Ok(folder);
    }
    fs::create_dir_all(&cache).with_context(|| format!("Cannot write to {}", cache.display()))?;
    // Renamed when whole, so that an interrupt leaves no half of a patch to be found later.
    let draft = tempfile::tempdir_in(&cache)?;
    let output = Command::new(&execution.java)
        .args(["-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1", "-cp"])
        .arg(runner_jar)
        .args([PATCHER, kind])
        .arg(draft.path())
        .env_clear()
        .envs(&execution.environment)
        .output()
        .with_context(|| format!("Cannot start {}", execution.java.display()))?;
    ensure!(
        output.status.success(),
        "Cannot perturb the JDK of {}: {}\nRun the tests on a JDK from 8 to 25, or leave '{kind}' out of flaky.kinds.",
        execution.java.display(),
        String::from_utf8_lossy(&output.stderr).lines().take(2).join(" ")
    );
    fs::rename(draft.path(), &folder).with_context(|| format!("Cannot write to {}", cache.display()))?;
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
