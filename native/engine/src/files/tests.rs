//! Plays a test JVM's part against real folders.

use std::fs;
use std::io::Write;

use super::*;

struct Project {
    guard: Guard,
    root: PathBuf,
    _folder: TempDir,
}

impl Project {
    fn with(files: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = resolved(folder.path());
        files.iter().for_each(|name| write(&root.join(name), "original"));
        let (session, _events) = Session::for_test(&root, &[]);
        let execution = Execution { working_dir: root.clone(), ..Execution::default() };
        Self { guard: Guard::new(&session, &execution).unwrap(), root, _folder: folder }
    }

    fn journal(&self, entry: Entry) {
        let mut journal = File::options().append(true).open(self.guard.scratch.path().join("journal")).unwrap();
        writeln!(journal, "{}", serde_json::to_string(&entry.map(|path| self.root.join(path))).unwrap()).unwrap();
    }

    fn test_writes(&self, name: &str) {
        match self.root.join(name).exists() {
            true => self.journal(Entry::Changed(name.into())),
            false => [Entry::Absent, Entry::Created].iter().for_each(|entry| self.journal(entry(name.into()))),
        }
        write(&self.root.join(name), "by a test");
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root.join(name)).ok()
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn puts_the_build_directory_back_whoever_changed_it() {
    let project = Project::with(&["target/test-classes/a.txt", "target/data/b.txt", "target/c"]);
    write(&project.root.join("target/test-classes/a.txt"), "changed");
    write(&project.root.join("target/new/d.txt"), "new");
    fs::remove_dir_all(project.root.join("target/data")).unwrap();
    fs::remove_file(project.root.join("target/c")).unwrap();
    write(&project.root.join("target/c/inside"), "a folder now");
    assert_eq!(project.guard.after_run().unwrap().in_build_dir.len(), 4);

    project.guard.restore().unwrap();
    for name in ["target/test-classes/a.txt", "target/data/b.txt", "target/c"] {
        assert_eq!(project.read(name).unwrap(), "original", "{name}");
    }
    assert!(!project.root.join("target/new").exists());
    assert_eq!(project.guard.after_run().unwrap(), Traces::default());
}

#[test]
fn leaves_our_output_and_the_compilers_alone() {
    let project = Project::with(&["target/classes/A.class"]);
    let others =
        ["target/flaky/report.json", "target/classes/A.class", "target/classes/more/B.class", "target/libs/a.jar"];
    others.iter().for_each(|name| write(&project.root.join(name), "newer"));
    project.guard.restore().unwrap();
    others.iter().for_each(|name| assert_eq!(project.read(name).unwrap(), "newer", "{name}"));
}

#[test]
fn elsewhere_removes_only_what_a_test_created_and_nobody_edited() {
    let project = Project::with(&["src/settings.txt"]);
    ["src/settings.txt", "src/left.txt", "src/adopted.txt"].iter().for_each(|name| project.test_writes(name));
    write(&project.root.join("src/Draft.java"), "by the user");
    let traces = project.guard.after_run().unwrap();
    assert_eq!((traces.elsewhere.len(), traces.lasting), (3, vec![project.root.join("src/settings.txt")]));

    write(&project.root.join("src/adopted.txt"), "by the user");
    project.guard.restore().unwrap();
    assert_eq!(project.read("src/left.txt"), None);
    assert_eq!(project.read("target/flaky/left-by-tests/src/left.txt").unwrap(), "by a test");
    assert_eq!(project.read("src/settings.txt").unwrap(), "by a test");
    assert_eq!(project.read("src/adopted.txt").unwrap(), "by the user");
    assert_eq!(project.read("src/Draft.java").unwrap(), "by the user");
}

#[test]
fn a_backup_that_a_killed_test_made_is_kept_beside_earlier_ones() {
    let project = Project::with(&["settings.txt", "target/flaky/left-by-tests/backup", "tmp/harmless"]);
    project.guard.rescue(&project.root.join("tmp")).unwrap();
    assert_eq!(project.read("target/flaky/left-by-tests/tmp/harmless"), None);

    let temp_dir = tempfile::tempdir().unwrap();
    write(&temp_dir.path().join("backup"), "the user's");
    write(&project.root.join("target/settings.bak"), "the user's too");
    project.test_writes("settings.txt");
    project.guard.rescue(temp_dir.path()).unwrap();
    project.guard.restore().unwrap();
    let kept = |name| project.read(&format!("target/flaky/left-by-tests/{name}")).unwrap();
    assert_eq!(["backup", "backup.2", "target/settings.bak"].map(kept), ["original", "the user's", "the user's too"]);
}

#[test]
fn the_builds_own_log_is_not_rolled_back() {
    let project = Project::with(&["target/build.log"]);
    write(&project.root.join("target/build.log"), "longer now");
    project.test_writes("target/app.log");
    project.guard.restore().unwrap();
    assert_eq!(
        (project.read("target/build.log").unwrap(), project.read("target/app.log")),
        ("longer now".into(), None)
    );
}

#[test]
fn a_log_only_counts_once_a_test_reads_it() {
    let project = Project::with(&["old.log"]);
    ["old.log", "logs/app.log", "target/junit1234567890123.tmp"].iter().for_each(|name| project.test_writes(name));
    assert_eq!(project.guard.after_run().unwrap(), Traces::default());
    project.journal(Entry::ReadLog("logs/app.log".into()));
    assert_eq!(project.guard.after_run().unwrap().shared_file().unwrap(), project.root.join("logs/app.log"));
}

#[test]
fn a_file_that_is_removed_again_only_counts_outside_the_build_directory() {
    let project = Project::with(&["target/a.txt"]);
    for name in ["target/scratch.txt", "scratch.txt"] {
        project.test_writes(name);
        fs::remove_file(project.root.join(name)).unwrap();
    }
    let expected = Traces { elsewhere: vec![project.root.join("scratch.txt")], ..Traces::default() };
    assert_eq!(project.guard.after_run().unwrap(), expected);
}

#[test]
fn cleans_up_when_dropped() {
    let project = Project::with(&["target/a.txt"]);
    ["target/a.txt", "left.txt"].iter().for_each(|name| project.test_writes(name));
    drop(project.guard);
    assert_eq!(fs::read_to_string(project.root.join("target/a.txt")).unwrap(), "original");
    assert!(!project.root.join("left.txt").exists());
}
