//! Asks the user's own git about the repository. It never changes anything there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::request::Request;

/// Git sets these for its hooks, relative to a folder that is not ours.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

pub struct Git<'a> {
    /// The top of the working tree, spelt as the module's folder is.
    pub root: PathBuf,
    environment: &'a BTreeMap<String, String>,
}

/// The root of the repository or, outside git, of the build. It starts no process.
pub fn repository(build_root: &Path) -> &Path {
    build_root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(build_root)
}

impl<'a> Git<'a> {
    /// The repository that holds the module.
    pub fn open(request: &'a Request) -> Result<Self> {
        let base = &request.module.base_dir;
        let mut git = Self { root: base.clone(), environment: &request.host.environment };
        let depth = Path::new(&git.line(&["rev-parse", "--show-prefix"])?).components().count();
        git.root = base.ancestors().nth(depth).unwrap_or(base).to_owned();
        Ok(git)
    }

    pub fn of_submodule(&self, path: &str) -> Self {
        Self { root: self.root.join(path), environment: self.environment }
    }

    /// The full name of the commit that `revision` stands for.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).ok()
    }

    pub fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(self.output(arguments)?.trim().to_owned())
    }

    pub fn output(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new("git");
        command.env_clear().envs(self.environment.iter().filter(|(name, _)| !HOOK_VARIABLES.contains(&name.as_str())));
        command
            .args(["--no-optional-locks", "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false"])
            .args(arguments);
        let output = command.current_dir(&self.root).stdin(Stdio::null()).output().context("git cannot be started")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git says '{}'", complaint.lines().next().unwrap_or_default());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// A path from the top of the repository, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }
}

#[cfg(test)]
pub(crate) mod testing {
    use super::*;
    use crate::session::Session;

    /// A session whose module is at `dir`, and which can find git.
    pub fn session(dir: &Path, options: &[(&str, &str)]) -> Session {
        let (mut session, _) = Session::for_test(dir, options);
        session.request.host.environment.insert("PATH".into(), std::env::var("PATH").unwrap());
        session
    }

    pub fn git(dir: &Path, arguments: &[&str]) {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]);
        let output = command.args(arguments).current_dir(dir).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Writes the files and commits everything, in a new repository if there is none.
    pub fn commit(dir: &Path, files: &[(&str, &str)]) {
        write(dir, files);
        git(dir, &["init", "-q"]);
        git(dir, &["add", "-A"]);
        git(dir, &["commit", "-q", "--allow-empty", "-m", "change"]);
    }

    pub fn write(dir: &Path, files: &[(&str, &str)]) {
        for (name, text) in files {
            std::fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
            std::fs::write(dir.join(name), text).unwrap();
        }
    }
}
