//! Which Java release runs the tests.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::request::Execution;

/// The feature release, such as 8 or 17.
pub fn java_version(execution: &Execution) -> Result<u32> {
    if let Some(version) = from_release_file(&execution.java) {
        return Ok(version);
    }
    // The build may name a wrapper script, which has no JDK around it.
    let java = execution.java.display();
    let output = Command::new(&execution.java)
        .arg("-version")
        .env_clear()
        .envs(&execution.environment)
        .output()
        .with_context(|| format!("cannot start {java}; check the JDK that the build chooses for its tests"))?;
    feature_release(&String::from_utf8_lossy(&output.stderr), " version \"").with_context(|| {
        format!("`{java} -version` names no version; check the JDK that the build chooses for its tests")
    })
}

fn from_release_file(java: &Path) -> Option<u32> {
    // Java 8 also has a `jre/bin/java`, one level deeper.
    let java = java.canonicalize().ok()?;
    let release = java.ancestors().skip(2).take(2).find_map(|home| fs::read_to_string(home.join("release")).ok())?;
    feature_release(&release, "JAVA_VERSION=\"")
}

fn feature_release(text: &str, label: &str) -> Option<u32> {
    let (_, version) = text.split_once(label)?;
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_old_and_new_version_schemes() {
        for (version, release) in [("1.8.0_412", 8), ("11.0.2", 11), ("17", 17), ("26-ea", 26)] {
            assert_eq!(feature_release(&format!("openjdk version \"{version}\" 2025"), " version \""), Some(release));
        }
    }

    #[test]
    fn a_missing_java_is_named() {
        let execution = Execution { java: "/no/such/bin/java".into(), ..Execution::default() };
        assert!(java_version(&execution).unwrap_err().to_string().starts_with("cannot start /no/such/bin/java"));
    }
}
