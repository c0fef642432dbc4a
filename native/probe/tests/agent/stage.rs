//! Compiles the scenes and plays them in JVMs that have the agent.
//!
//! They run on the `java` of the path, and on each JDK whose home is listed in `FLAKY_TEST_JDKS`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use flaky_core::state::Observation;
use flaky_probe::disk::{COPIES, Entry, JOURNAL, Places, resolved};
use flaky_probe::{JournalSettings, Settings, Task};
use tempfile::TempDir;

pub struct Stage {
    folder: TempDir,
}

/// What one JVM printed and journalled.
pub struct Play {
    pub java: PathBuf,
    pub scenes: Vec<(String, Observation)>,
    pub home: PathBuf,
    pub journal: Vec<Entry>,
}

pub static PLAYS: LazyLock<Vec<Play>> = LazyLock::new(|| {
    let stage = Stage::new();
    javas().into_iter().map(|java| stage.play(&java, &[])).collect()
});

pub fn javas() -> Vec<PathBuf> {
    let homes = env::var_os("FLAKY_TEST_JDKS").unwrap_or_default();
    let others = env::split_paths(&homes).filter(|home| home.is_dir()).map(|home| home.join("bin/java"));
    [PathBuf::from("java")].into_iter().chain(others).collect()
}

impl Stage {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("the probe ").tempdir().unwrap();
        let [project, library] = ["project", "library"].map(|name| folder.path().join(name));
        [&project, &library].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let sources = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/agent/java")).unwrap();
        let mut javac = Command::new("javac");
        javac.args(["-J-XX:TieredStopAtLevel=1", "-source", "8", "-target", "8", "-d", "project"]).current_dir(&folder);
        run(javac.args(sources.map(|source| source.unwrap().path())));
        fs::rename(project.join("vendor"), library.join("vendor")).unwrap();
        let settings = serde_json::to_vec(&Settings { class_folders: vec![project], ..Settings::default() }).unwrap();
        fs::write(folder.path().join("settings.json"), settings).unwrap();
        Self { folder }
    }

    /// A probed JVM, in a working directory of its own.
    pub fn command(&self, java: &Path) -> (Command, PathBuf) {
        let home = tempfile::tempdir_in(&self.folder).unwrap().keep();
        fs::create_dir(home.join("temporary")).unwrap();
        let mut command = Command::new(java);
        command.current_dir(&home).arg("-Djava.io.tmpdir=temporary");
        command.args(["-XX:TieredStopAtLevel=1", "-Duser.language=en", "-Duser.country=US"]);
        command.arg("-cp").arg(env::join_paths(["../project", "../library"]).unwrap());
        command.arg(argument(Task::Watch(self.folder.path().join("settings.json"))));
        (command, home)
    }

    pub fn play(&self, java: &Path, flags: &[&str]) -> Play {
        let (mut command, home) = self.command(java);
        let (home, store) = (resolved(&home), resolved(&tempfile::tempdir_in(&self.folder).unwrap().keep()));
        let (journal, file) = (store.join(JOURNAL), store.join("settings.json"));
        fs::write(&journal, "").unwrap();
        fs::create_dir(store.join(COPIES)).unwrap();
        let places = Places { root_dir: home.clone(), ..Places::default() };
        let settings = JournalSettings {
            own_folder: home.join("temporary"),
            locks: store.clone(),
            store,
            places,
            channel_port: 0,
        };
        fs::write(&file, serde_json::to_vec(&settings).unwrap()).unwrap();
        let printed = run(command.args(flags).arg(argument(Task::Journal(file))).arg("shop.Scenes"));
        let scenes = printed.lines().filter_map(|line| line.split_once('\t')).map(|(name, json)| {
            (name.to_owned(), serde_json::from_str::<Option<Observation>>(json).unwrap().unwrap_or_default())
        });
        let entries = fs::read_to_string(journal).unwrap();
        let journal = entries.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Play { java: java.to_owned(), scenes: scenes.collect(), home, journal }
    }
}

impl Play {
    pub fn seen(&self, scene: &str) -> Vec<&Observation> {
        let seen: Vec<_> = self.scenes.iter().filter(|(name, _)| name == scene).map(|(_, seen)| seen).collect();
        assert!(!seen.is_empty(), "no scene is called {scene}");
        seen
    }

    /// Every change in the scenes of this name, as `Kind state: before -> after`.
    pub fn changes(&self, scene: &str) -> Vec<String> {
        let changes = self.seen(scene).into_iter().flat_map(|seen| &seen.changes);
        changes
            .map(|change| {
                let before = change.before.as_ref().map_or("?", |before| &before.text);
                format!("{:?} {}: {before} -> {}", change.state.kind(), change.state, change.after.text)
            })
            .collect()
    }
}

fn argument(task: Task) -> String {
    let library = env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}flaky_probe{DLL_SUFFIX}"));
    task.jvm_argument(&library).unwrap()
}

pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}
