//! Where the build tools and this repository are.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// The full coordinates of the Maven plugin.
pub const PLUGIN: &str = concat!("dev.flaky:flaky-maven-plugin:", env!("CARGO_PKG_VERSION"));

/// The top folder of flaky's sources.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in a workspace")
}

/// The Maven repository that `scripts/install` installed to.
pub fn local_repository() -> PathBuf {
    let options = env::var("MAVEN_OPTS").unwrap_or_default();
    let chosen = options.split(' ').find_map(|word| word.strip_prefix("-Dmaven.repo.local="));
    chosen.map_or_else(|| env::home_dir().expect("there is a home folder").join(".m2/repository"), Into::into)
}

pub fn shim_jar() -> PathBuf {
    let version = env!("CARGO_PKG_VERSION");
    local_repository().join(format!("dev/flaky/flaky-shim/{version}/flaky-shim-{version}.jar"))
}

/// The native library that `FLAKY_LIBRARY` names, else the one that `scripts/install` packed.
pub fn library() -> PathBuf {
    use env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
    let packed = format!("target/natives/{OS}-{ARCH}/{DLL_PREFIX}flaky_native{DLL_SUFFIX}");
    repository().join(env::var("FLAKY_LIBRARY").unwrap_or(packed))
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
    let reference = std::fs::read_to_string(repository().join("docs/options.md")).unwrap();
    let rows = reference.lines().filter_map(|line| line.strip_prefix("| `flaky."));
    let names: Vec<String> = rows.filter_map(|row| row.split('`').next()).map(Into::into).collect();
    assert!(names.contains(&"seed".into()));
    names
}
