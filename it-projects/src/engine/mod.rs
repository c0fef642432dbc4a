//! Drives a sample through the engine without a build tool, whose start costs more than most searches.

mod classes;
mod jars;
mod pom;
mod request;

use std::env;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::{Output, Project, jvm, kept, tools};
use pom::Pom;

/// The folder with the class that stands in for a plugin.
static HOST: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = include_str!("Host.java");
    kept::folder("host", source, |folder| {
        fs::write(folder.join("Host.java"), source).unwrap();
        let mut javac = jvm::javac();
        javac.arg("-cp").arg(tools::shim_jar()).args(["-d", ".", "Host.java"]).current_dir(folder);
        Output::of(&mut javac).succeeded();
    })
});

impl Project {
    /// Does what `flaky` does, for a sample of one module whose pom has only properties and dependencies.
    ///
    /// Every argument is a `-D`. It knows `flaky.*`, `argLine`, `test`, `forkCount` and `surefire.runOrder`, and gives
    /// the tests all but the first as system properties.
    pub fn engine(&self, goals: &str, args: &[&str]) -> Output {
        let pom = Pom::read(self, args);
        let jars = jars::of(&pom);
        let mut whole = Output { success: true, text: String::new() };
        for goal in goals.split(' ') {
            classes::compile_if_changed(self, &pom, &jars);
            let output = self.host(&request::describe(self, &pom, &jars, goal));
            whole = Output { success: output.success, text: whole.text + &output.text };
            if !whole.success {
                break;
            }
        }
        whole
    }

    #[cfg(unix)]
    pub(crate) fn jars(&self) -> Vec<PathBuf> {
        jars::of(&Pom::read(self, &[]))
    }

    /// In a process of its own, since the engine measures the heap of its process.
    fn host(&self, request: &serde_json::Value) -> Output {
        let mut input: File = tempfile::tempfile().unwrap();
        input.write_all(request.to_string().as_bytes()).unwrap();
        input.rewind().unwrap();
        let classpath = env::join_paths([&tools::shim_jar(), &*HOST]).unwrap();
        let mut java = self.command(jvm::program("java").to_str().unwrap());
        java.args(jvm::QUICK).arg("-cp").arg(classpath).arg("dev.flaky.shim.Host").arg(tools::library());
        // The JVM would print these, and they are meant for the tests.
        self.run(java.env_remove("JAVA_TOOL_OPTIONS").stdin(input))
    }
}
