//! The JDK at hand, and what makes its many short-lived JVMs cheap.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const QUICK: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

/// For build tools, which load thousands of classes that we need not doubt.
const TRUSTING: &str = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

pub fn home() -> &'static Path {
    static HOME: LazyLock<PathBuf> = LazyLock::new(|| env::var_os("JAVA_HOME").map_or_else(home_on_path, Into::into));
    &HOME
}

pub fn program(name: &str) -> PathBuf {
    program_in(home(), name)
}

pub fn program_in(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(name).with_extension(env::consts::EXE_EXTENSION)
}

/// The flags of a build tool's own JVM.
pub fn for_build_tool() -> String {
    format!("{} {TRUSTING}", QUICK.join(" "))
}

/// What runs the samples' tests, unless a test chooses.
pub fn for_tests() -> PathBuf {
    #[cfg(unix)]
    return crate::quick_java::path().into();
    #[cfg(not(unix))]
    program("java")
}

pub fn javac() -> Command {
    let mut javac = Command::new(program("javac"));
    javac.args(QUICK.map(|flag| format!("-J{flag}")));
    javac
}

fn home_on_path() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places = env::split_paths(&path).map(|bin| bin.join("javac").with_extension(env::consts::EXE_EXTENSION));
    let javac = places.find_map(|javac| javac.canonicalize().ok()).expect("javac is on the path");
    javac.ancestors().nth(2).expect("javac is in a JDK").into()
}
