//! What a plugin hands to the engine. It says nothing of any one build tool, and all its paths are absolute.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

/// Not `Debug`: it holds the environment, which must never reach a log.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    /// A goal's name, or `summary` for the closing summary of a build with several modules.
    pub goal: String,
    /// As the user wrote them, without the `flaky.` prefix. The engine validates them.
    pub options: BTreeMap<String, String>,
    pub commands: Commands,
    pub module: Module,
    pub executions: Vec<Execution>,
    pub compiler: Compiler,
    pub host: Host,
    /// For `summary`, the modules that ran a goal in this build. Otherwise all its modules, if there are several.
    pub modules: Vec<Module>,
    /// The build tool's own options that chose other tests than usual for this run, such as `-Dtest`, by name.
    pub narrowed_by: BTreeMap<String, String>,
    /// Settings of the build that the plugin could not translate.
    pub warnings: Vec<String>,
}

/// How to spell a command that works when pasted.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    /// The words that run a goal on this module. `{goal}` stands for its name and `{Goal}` for that capitalised.
    pub template: Vec<String>,
    /// The properties that the user gave, as words such as `-Ddb=h2`. They follow the template, unless they are secret.
    pub properties: Vec<String>,
    /// What comes before an option's name, such as `-Dflaky.`.
    pub option_prefix: String,
    /// The secret ones of those properties, without their values.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Module {
    pub name: String,
    pub base_dir: PathBuf,
    /// The top folder of the whole build.
    pub root_dir: PathBuf,
    /// Our output goes in its `flaky` folder.
    pub build_dir: PathBuf,
    /// The files that define the build of this module.
    pub build_files: Vec<PathBuf>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Host {
    /// The shim's jar, which holds the runner.
    pub runner_jar: PathBuf,
    /// This library as it was loaded, which is also the probe's agent.
    pub library: PathBuf,
    pub temp_dir: PathBuf,
    /// The build's environment, for tools such as git and the compiler.
    pub environment: BTreeMap<String, String>,
}

/// One way in which the build runs tests. Tests of different executions never share a JVM.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Execution {
    pub id: String,
    /// The `java` executable.
    pub java: PathBuf,
    /// Here and in the properties, environment and working directory, `{fork}` stands for the fork's number.
    pub jvm_args: Vec<String>,
    /// Properties in `jvm_args` that the build tool copied from this machine. The build does not pin them.
    pub ambient_properties: Vec<String>,
    /// Set once the JVM has started.
    pub system_properties: BTreeMap<String, String>,
    /// The whole environment of the test JVM.
    pub environment: BTreeMap<String, String>,
    /// Variables that the build sets, even if to the value that they have here anyway.
    pub pinned_variables: Vec<String>,
    pub working_dir: PathBuf,
    /// Enabled on the system class loader, as opposed to by `-ea` in `jvm_args`.
    pub enable_assertions: bool,
    /// With any launcher or engine that the build tool would add. Its folders hold the project's own classes.
    pub classpath: Vec<PathBuf>,
    /// The folders or jars in which the build looks for tests.
    pub test_classes: Vec<PathBuf>,
    /// Whether a module descriptor puts the tests on the module path.
    pub use_module_path: bool,
    /// Any of `platform`, `junit4`, `junit3` and `testng`.
    pub frameworks: Vec<String>,
    /// Handed to the runner as they are; `docs/runner-protocol.md` lists them.
    pub framework_settings: Vec<(String, String)>,
    pub selection: Selection,
    /// `filesystem`, `alphabetical` or `reverse-alphabetical`.
    pub class_order: String,
    /// How many classes one JVM runs; 0 for all.
    pub fork_every: u32,
    /// The build tool's setting that runs tests in threads at the same time, as the user would know it.
    pub parallel_threads: Option<String>,
    /// Likewise for JVMs.
    pub parallel_forks: Option<String>,
    /// Where the build writes its XML reports.
    pub reports_dir: PathBuf,
}

/// Which classes and methods the build runs.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// Patterns over class files, such as `**/*Test.java`, `%regex[…]` or `CartTest#total*`. Empty takes all.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// Patterns over dotted names, such as `shop.*Test.total`. A test must match one pattern of each list.
    pub name_includes: Vec<Vec<String>>,
    pub name_excludes: Vec<String>,
    /// An inner class, or one under JUnit 4's `Enclosed`, runs only as a part of the class around it.
    pub leaves_members_to_their_class: bool,
}

/// How the build compiles its tests.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compiler {
    /// The `javac` executable.
    pub javac: PathBuf,
    /// Language level, processors and other arguments; not the classpath, the output folder or the encoding.
    pub options: Vec<String>,
    pub classpath: Vec<PathBuf>,
    /// The name of the sources' charset.
    pub encoding: String,
    pub test_source_roots: Vec<PathBuf>,
    pub main_source_roots: Vec<PathBuf>,
    pub kotlin: Option<KotlinCompiler>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KotlinCompiler {
    /// The compiler itself, with what it needs to run.
    pub jars: Vec<PathBuf>,
    /// Not the classpath, the output folder or the friend paths.
    pub options: Vec<String>,
}
