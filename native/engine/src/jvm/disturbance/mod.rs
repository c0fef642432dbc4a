//! Puts a test JVM under a disturbance, and reads what its tests touched.

mod jdk;
mod plan;
mod trace;

use std::env::join_paths;
use std::path::Path;

use anyhow::{Context, Result};
use flaky_core::Kind;
use itertools::Itertools;
pub use jdk::patched_jdk;
pub use trace::read_trace;

use super::runner::JvmOptions;
use crate::build::java_version;
use crate::request::Execution;
use crate::session::Session;

const HOOKS: &str = "dev.flaky.perturb";
const PLAN: &str = "plan";

/// The plan goes in `scratch`, the JVM's own folder, where the JVM also leaves its trace.
pub fn jvm_args(session: &Session, execution: &Execution, options: &JvmOptions, scratch: &Path) -> Result<Vec<String>> {
    let disturbance = &options.disturbance;
    let parts = match disturbance.has(Kind::Parallel) {
        true => Vec::from_iter(plan::sharing(execution, options)),
        false => plan::parts(disturbance, options.is_faithful),
    };
    let mut args = plan::properties(disturbance);
    if parts.is_empty() {
        return Ok(args);
    }
    let jdk = patched_jdk(session, execution)?;
    let folders = parts.iter().map(|part| part.folder).chain(["hooks"]).unique().map(|name| jdk.join(name));
    let classes = join_paths(folders.filter(|folder| folder.exists()))?;
    if java_version(execution)? == 8 {
        args.push(format!("-Xbootclasspath/p:{}", classes.display()));
    } else {
        args.push(format!("--patch-module=java.base={}", classes.display()));
        args.push(format!("--add-exports=java.base/{HOOKS}=ALL-UNNAMED"));
    }
    args.extend(plan::agents(disturbance, &parts).iter().map(|jar| format!("-javaagent:{}", jdk.join(jar).display())));
    args.extend(plan::collector_flags(disturbance));

    let file = scratch.join(PLAN);
    std::fs::write(&file, plan::text(&parts)).with_context(|| format!("Cannot write {}", file.display()))?;
    args.push(format!("-D{HOOKS}={}", file.display()));
    Ok(args)
}
