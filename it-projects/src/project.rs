//! A throwaway copy of a sample, and the commands that run in it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use walkdir::WalkDir;

use crate::{Output, PLUGIN, Report, copies, jvm, repository, turns};

/// Before Maven 3.9, builds that download the same file would otherwise write to the same unfinished copy.
const SHARED_REPOSITORY: &str = "-Daether.connector.resumeDownloads=false";
const MVN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
const GRADLE: &str = if cfg!(windows) { "gradle.bat" } else { "gradle" };

/// Can be shared between tests in a `LazyLock`. The copy stays, to be looked at, until the next run of the tests.
pub struct Project {
    pub(crate) dir: PathBuf,
    environment: Vec<(OsString, OsString)>,
    tool_folders: Vec<PathBuf>,
    properties: Vec<String>,
    /// What runs the tests. Without one, Maven is told to use a quick one.
    java: Option<PathBuf>,
    is_alone: bool,
    /// A hash of what `engine` last compiled.
    pub(crate) compiled: Mutex<Option<u64>>,
}

impl Project {
    /// Copies `samples/NAME` to a path with a space in it, below a copy of the samples' parent pom.
    pub fn copy(name: &str) -> Self {
        let project = Self::empty(name);
        let sample = repository().join("it-projects/samples").join(name);
        let is_output = |path: &Path| {
            ["target", "build", ".gradle"].iter().any(|name| path.ends_with(name))
                && !path.iter().any(|part| part == "src")
        };
        for entry in
            WalkDir::new(&sample).into_iter().filter_entry(|e| !is_output(e.path().strip_prefix(&sample).unwrap()))
        {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                project.write(entry.path().strip_prefix(&sample).unwrap(), fs::read(entry.path()).unwrap());
            }
        }
        project
    }

    pub(crate) fn empty(name: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("a copy ").tempdir_in(copies::folder()).unwrap().keep();
        fs::copy(repository().join("it-projects/samples/pom.xml"), folder.join("pom.xml")).unwrap();
        let dir = folder.join(name);
        Self {
            dir,
            environment: vec![],
            tool_folders: vec![],
            properties: vec![],
            java: None,
            is_alone: false,
            compiled: Mutex::default(),
        }
    }

    /// Makes the copy a git repository with one commit.
    pub fn in_git(self) -> Self {
        self.write(".gitignore", "target/\nbuild/\n.gradle/\n.kotlin/\n");
        self.git(&["init", "--quiet"]).succeeded();
        self.commit();
        self
    }

    /// Gives the copy's folder another name.
    pub fn renamed(mut self, name: &str) -> Self {
        let dir = self.dir.with_file_name(name);
        fs::rename(std::mem::replace(&mut self.dir, dir), &self.dir).unwrap();
        self
    }

    /// Has no other build run beside its own: for a test of all that a search finds in the time that it allows itself.
    pub fn alone(self) -> Self {
        Self { is_alone: true, ..self }
    }

    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().into()));
        self
    }

    /// Runs the build tools on another JDK.
    pub fn with_jdk(self, home: &Path) -> Self {
        self.with_env("JAVA_HOME", home).with_tool(home).with_java(jvm::program_in(home, "java"))
    }

    /// Leaves the choice of the tests' `java` to the build.
    pub fn with_usual_java(self) -> Self {
        self.with_java(jvm::program("java"))
    }

    pub(crate) fn with_java(self, java: PathBuf) -> Self {
        Self { java: Some(java), ..self }
    }

    /// Puts the `bin` folder of a Maven or Gradle first on the path.
    pub fn with_tool(mut self, home: &Path) -> Self {
        self.tool_folders.insert(0, home.join("bin"));
        self
    }

    /// Sets a property in every later build, such as a version in `samples/pom.xml`.
    pub fn with_property(mut self, name: &str, value: &str) -> Self {
        self.properties.push(format!("{name}={value}"));
        self
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.dir.join(relative)
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Replaces the first `old` in a file.
    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no `{old}`");
        self.write(file, text.replacen(old, new, 1));
    }

    /// Runs goals of the Maven plugin, such as `"detect repair"`, by their full coordinates.
    pub fn flaky(&self, goals: &str, args: &[&str]) -> Output {
        let goals: Vec<_> = goals.split(' ').map(|goal| format!("{PLUGIN}:{goal}")).collect();
        self.maven(&[&goals.iter().map(String::as_str).collect::<Vec<_>>(), args].concat())
    }

    pub fn maven(&self, args: &[&str]) -> Output {
        self.run(&mut self.maven_command(args))
    }

    pub fn maven_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(MVN);
        command.args(["--batch-mode", "--no-transfer-progress"]).args(self.defines("-D", args)).args(args);
        command
    }

    /// Runs Gradle with exactly these arguments, and the properties. Give it a Gradle with `with_tool`.
    pub fn gradle(&self, args: &[&str]) -> Output {
        // It has waited for its daemon, so it takes no turn.
        Output::of(&mut self.gradle_command(args))
    }

    pub fn gradle_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(GRADLE);
        command.arg("--console=plain").args(self.defines("-P", args)).args(args);
        command
    }

    /// Runs a printed command as if it were pasted into a shell.
    pub fn paste(&self, command: &str) -> Output {
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        self.run(self.command(shell).args([flag, command]))
    }

    pub fn git(&self, args: &[&str]) -> Output {
        let settings =
            ["user.name=flaky", "user.email=flaky@example.com", "commit.gpgsign=false", "core.autocrlf=false"];
        Output::of(self.command("git").args(settings.iter().flat_map(|setting| ["-c", setting])).args(args))
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]).succeeded();
        self.git(&["commit", "--quiet", "--message", "Change the sample"]).succeeded();
    }

    /// The report of a Maven build of one module.
    #[track_caller]
    pub fn report(&self) -> Report {
        self.report_in("target")
    }

    /// The report under a build folder, such as `core/target` or `build`.
    #[track_caller]
    pub fn report_in(&self, build_dir: &str) -> Report {
        Report::read(self.path(build_dir).join("flaky"))
    }

    /// Any program, set to run in the copy with its environment.
    pub fn command(&self, program: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(self.tool_folders.iter().cloned().chain(env::split_paths(&inherited))).unwrap();
        let mut maven_opts =
            format!("{} {SHARED_REPOSITORY} {}", jvm::for_build_tool(), env::var("MAVEN_OPTS").unwrap_or_default());
        // Maven splits its options at spaces.
        let quick = self.java.is_none().then(|| format!("-Djvm={}", self.java().display()));
        maven_opts.extend(quick.filter(|option| !option.contains(' ')).map(|option| format!(" {option}")));
        let mut command = Command::new(program);
        command.env("XDG_STATE_HOME", copies::folder().join("state"));
        command.current_dir(&self.dir).env("PATH", path).env("MAVEN_OPTS", maven_opts).envs(self.environment.clone());
        command
    }

    pub fn run(&self, command: &mut Command) -> Output {
        let _turn = turns::take(self.is_alone);
        Output::of(command)
    }

    pub(crate) fn java(&self) -> PathBuf {
        self.java.clone().unwrap_or_else(jvm::for_tests)
    }

    /// The properties that go before `args`. A search keeps to order unless the test names its kinds.
    pub(crate) fn defines(&self, flag: &str, args: &[&str]) -> Vec<String> {
        let library =
            env::var("FLAKY_LIBRARY").map(|path| format!("flaky.library={}", repository().join(path).display()));
        let mut words = self.properties.iter().map(String::as_str).chain(args.iter().copied());
        let names_kinds = words.any(|word| word.contains("flaky.kinds=") || word.starts_with("--kinds"));
        let kinds = (!names_kinds).then(|| "flaky.kinds=order".to_owned());
        library.iter().chain(&kinds).chain(&self.properties).map(|property| format!("{flag}{property}")).collect()
    }
}
