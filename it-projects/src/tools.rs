//! Where the build tools and this repository are.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// The full coordinates of the Maven plugin.
pub const PLUGIN: &str = concat!("dev.flaky:flaky-maven-plugin:", env!("CARGO_PKG_VERSION"));

/// The top folder of flaky's sources.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in a workspace")
}

/// The home folder of a tool that `scripts/tool` finds or fetches, such as `["jdk", "8"]`.
pub fn tool(name_and_version: &[&str]) -> PathBuf {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _turn = INSTALLING.lock();
    let script = repository().join("scripts/tool");
    let output = Command::new("bash").arg(script).args(name_and_version).output().expect("bash starts");
    assert!(output.status.success(), "no {name_and_version:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}

/// Every option that the engine knows, without its prefix.
pub fn option_names() -> Vec<String> {
    let engine = std::fs::read_to_string(repository().join("native/engine/src/options.rs")).unwrap();
    let names = engine.split_once("const NAMES").and_then(|(_, rest)| rest.split_once("];")).unwrap().0;
    let names: Vec<String> = names.split('"').skip(1).step_by(2).map(Into::into).collect();
    assert!(names.contains(&"seed".into()));
    names
}
