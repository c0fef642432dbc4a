//! The project under measurement, and how its build tool is called.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::clock::{self, Time};

const PLUGIN: &str = concat!("dev.flaky:flaky-maven-plugin:", env!("CARGO_PKG_VERSION"));
const INIT_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../gradle-plugin/flaky.init.gradle");
const GRADLE_FILES: [&str; 4] = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
const LINES_OF_A_FAILURE: usize = 30;

pub struct Project {
    pub dir: PathBuf,
    tool: Tool,
    arguments: Vec<String>,
}

enum Tool {
    Maven,
    Gradle,
}

impl Project {
    pub fn open(dir: &Path, arguments: Vec<String>) -> Result<Self> {
        let tool = if dir.join("pom.xml").is_file() {
            Tool::Maven
        } else if GRADLE_FILES.iter().any(|file| dir.join(file).is_file()) {
            Tool::Gradle
        } else {
            bail!("{} has no pom.xml and no Gradle build. Give the top folder of a project.", dir.display());
        };
        Ok(Self { dir: std::path::absolute(dir)?, tool, arguments })
    }

    pub fn time_plain(&self) -> Result<Time> {
        match self.tool {
            Tool::Maven => self.time(&["test", "-Dmaven.test.failure.ignore"]),
            Tool::Gradle => self.time(&["cleanTest", "test", "--no-build-cache", "--continue"]),
        }
    }

    pub fn time_goal(&self, goal: &str, seed: u64) -> Result<Time> {
        match self.tool {
            Tool::Maven => self.time(&[&format!("{PLUGIN}:{goal}"), &format!("-Dflaky.seed={seed}")]),
            Tool::Gradle => {
                let task = format!("flaky{}{}", goal[..1].to_uppercase(), &goal[1..]);
                self.time(&["-I", INIT_SCRIPT, &task, &format!("-Pflaky.seed={seed}")])
            }
        }
    }

    fn time(&self, words: &[&str]) -> Result<Time> {
        let (program, wrapper, flag) = match self.tool {
            Tool::Maven => (if cfg!(windows) { "mvn.cmd" } else { "mvn" }, "mvnw", "--batch-mode"),
            // A shared daemon's CPU time would not count as ours.
            Tool::Gradle => (if cfg!(windows) { "gradle.bat" } else { "gradle" }, "gradlew", "--no-daemon"),
        };
        let path = std::env::var_os("PATH").unwrap_or_default();
        let wrapper = self.dir.join(wrapper);
        let use_wrapper = wrapper.is_file() && !std::env::split_paths(&path).any(|dir| dir.join(program).is_file());
        let mut command = Command::new(if use_wrapper { wrapper } else { program.into() });
        let (output, time) = clock::time(command.arg(flag).args(&self.arguments).args(words).current_dir(&self.dir))?;

        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        // Gradle has no flag that ignores failing tests, and a flaky suite may well have some.
        if !output.status.success() && !printed.contains("There were failing tests") {
            let lines: Vec<_> = printed.lines().collect();
            let tail = lines[lines.len().saturating_sub(LINES_OF_A_FAILURE)..].join("\n");
            bail!("`{program} {}` failed. If flaky was not found, run scripts/install.\n{tail}", words.join(" "));
        }
        Ok(time)
    }
}
