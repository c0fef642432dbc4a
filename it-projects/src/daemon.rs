//! A Gradle daemon of the tests' own, which ends when they do.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::{Output, Project, copies, jvm, repository, tool, tools};

/// Waits for its input to close, as it does however this process ends, then stops the daemon.
const STOP_AT_END: &str = r#"read -r _; exec "$0" --stop"#;

pub struct Daemon {
    home: PathBuf,
    /// Gradle finds daemons through this folder, so the user's own are neither used nor stopped.
    registry: PathBuf,
    _stopper: Child,
}

impl Daemon {
    /// One test has it at a time, since builds that overlap would each start a daemon.
    pub fn shared() -> MutexGuard<'static, Self> {
        static SHARED: LazyLock<Mutex<Daemon>> = LazyLock::new(|| Mutex::new(Daemon::new(None)));
        SHARED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For any supported Gradle, or for a version such as `8.11`.
    pub fn new(version: Option<&str>) -> Self {
        let home = tool(&["gradle"].into_iter().chain(version).collect::<Vec<_>>());
        let registry = tempfile::Builder::new().prefix("daemons").tempdir_in(copies::folder()).unwrap().keep();
        let stopper = Command::new("sh")
            .args(["-c", STOP_AT_END])
            .arg(home.join("bin/gradle"))
            .env("GRADLE_OPTS", options(&registry))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { home, registry, _stopper: stopper }
    }

    /// Makes every Gradle command in the project, pasted ones too, use this daemon.
    pub fn serve(&self, project: Project) -> Project {
        project.with_tool(&self.home).with_env("GRADLE_OPTS", options(&self.registry))
    }
}

impl Project {
    /// Runs Gradle with the init script that adds flaky.
    pub fn gradle_with_flaky(&self, args: &[&str]) -> Output {
        let script = repository().join("gradle-plugin/flaky.init.gradle");
        self.gradle(&[&["-I", script.to_str().unwrap()], args].concat())
    }
}

fn options(registry: &Path) -> String {
    let (quick, local_repository) = (jvm::for_build_tool(), tools::local_repository());
    format!(
        "{quick} -Dorg.gradle.daemon.registry.base='{}' -Dorg.gradle.vfs.watch=false \
         '-Dorg.gradle.jvmargs={quick} -Dmaven.repo.local=\"{}\"'",
        registry.display(),
        local_repository.display()
    )
}
