//! The JVM that keeps the build's compilers warm. `dev.flaky.compiler.Main` is its other end.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use crossbeam::channel::{Receiver, RecvTimeoutError};
use itertools::Itertools;

use crate::session::Session;

const MAIN_CLASS: &str = "dev.flaky.compiler.Main";
const QUICK_START: [&str; 3] = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];
const LOG: &str = "compiler.log";

pub struct Javac<'a> {
    session: &'a Session,
    process: Child,
    answers: Receiver<String>,
    /// How many jobs it has not answered yet.
    jobs: usize,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// Such as `compiler.err.cant.resolve`.
    pub code: String,
    pub file: PathBuf,
    pub line: u32,
    pub message: String,
}

impl<'a> Javac<'a> {
    pub fn start(session: &'a Session) -> Result<Self> {
        let request = &session.request;
        let javac = &request.compiler.javac;
        let java = javac.with_file_name("java").with_extension(javac.extension().unwrap_or_default());
        let mut process = Command::new(&java)
            .args(QUICK_START)
            .args(request.compiler.options.iter().filter_map(|option| option.strip_prefix("-J")))
            .args([Path::new("-cp"), &request.host.runner_jar, Path::new(MAIN_CLASS)])
            .current_dir(&request.module.base_dir)
            .env_clear()
            .envs(&request.host.environment)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("Repair needs a JDK, but {} does not start", java.display()))?;
        let printed = process.stderr.take().context("the compiler has no output")?;
        crate::log::follow(printed, &session.logs().join(LOG), &session.masker)?;
        let output = BufReader::new(process.stdout.take().context("the compiler has no output")?);
        let (sender, answers) = crossbeam::channel::unbounded();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Self { session, process, answers, jobs: 0 })
    }

    /// Has it compile into `classes` with the build's settings, and does not wait.
    pub fn send(&mut self, files: &[PathBuf], classes: &Path) -> Result<()> {
        let options = self.options(classes)?.into_iter().map(|option| format!("option {option}\n"));
        let options = options.chain(self.kotlin_settings(classes)?);
        let request = options.chain(files.iter().map(|file| format!("file {}\n", file.display()))).join("");
        let input = self.process.stdin.as_mut().context("the compiler has no input")?;
        // A compiler that has ended is reported by `faults`, once its output is exhausted.
        let _ = writeln!(input, "{request}compile");
        self.jobs += 1;
        Ok(())
    }

    /// Waits for the errors of the last job.
    pub fn faults(&mut self) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        while self.jobs > 0 {
            self.session.carry_on()?;
            match self.answers.recv_timeout(Duration::from_millis(100)) {
                Ok(line) if line == "done" => self.jobs -= 1,
                Ok(line) => faults.extend(Fault::parse(&line).filter(|_| self.jobs == 1)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let log = self.session.shown(&self.session.logs().join(LOG));
                    bail!("The compiler ended early. Repair needs a full JDK; see {log} for what went wrong.")
                }
            }
        }
        Ok(faults)
    }

    /// The build's test classes come first, so only what changed needs compiling.
    fn classpath(&self) -> impl Iterator<Item = &PathBuf> {
        let request = &self.session.request;
        let compiled = request.executions.iter().flat_map(|execution| &execution.test_classes);
        compiled.chain(&request.compiler.classpath).unique()
    }

    /// A patched file may use what is `internal` to the tests and to the main code.
    fn kotlin_settings(&self, classes: &Path) -> Result<Vec<String>> {
        let request = &self.session.request;
        let Some(kotlin) = &request.compiler.kotlin else { return Ok(Vec::new()) };
        let own = self.classpath().filter(|entry| entry.starts_with(&request.module.build_dir));
        let friends = format!("-Xfriend-paths={}", own.map(|entry| entry.display()).join(","));
        let classpath = std::env::join_paths(self.classpath().filter(|entry| entry.exists()))?.display().to_string();
        let classes = classes.to_string_lossy();
        let ours = ["-no-stdlib", "-no-reflect", &friends, "-cp", &classpath, "-d", &classes];
        let options = kotlin.options.iter().map(String::as_str).chain(ours).map(|it| format!("kotlin-option {it}\n"));
        Ok(options.chain(kotlin.jars.iter().map(|jar| format!("kotlin-jar {}\n", jar.display()))).collect())
    }

    /// Kotlin is compiled first, and its classes are already in `classes`.
    fn options(&self, classes: &Path) -> Result<Vec<String>> {
        let request = &self.session.request;
        let classpath = std::env::join_paths([classes].into_iter().chain(self.classpath().map(PathBuf::as_path)))?;
        let (classes, classpath) = (classes.display().to_string(), classpath.display().to_string());
        let ours = ["-g", "-implicit:none", "-sourcepath", &classes, "-d", &classes, "-s", &classes, "-cp", &classpath];
        let theirs = request.compiler.options.iter().filter(|option| !option.starts_with("-J")).cloned();
        Ok(theirs.chain(["-encoding", "UTF-8"].into_iter().chain(ours).map(str::to_owned)).collect())
    }

    pub fn end(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Fault {
    fn parse(answer: &str) -> Option<Self> {
        let (code, file, line, message) = answer.strip_prefix("error\t")?.splitn(4, '\t').collect_tuple()?;
        Some(Self { code: code.into(), file: file.into(), line: line.parse().unwrap_or(0), message: message.into() })
    }
}
