//! The commands for small made-up projects. `it-projects` runs real ones.

use itertools::Itertools;
use tempfile::TempDir;

use super::*;
use crate::build::class_root::ClassRoot;
use crate::build::testing::{descriptor, strings, write, write_jar};

struct Project {
    folder: TempDir,
    execution: Execution,
}

impl Project {
    fn on_java(version: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        write(&path("jdk/bin/java"), b"");
        write(&path("jdk/release"), format!("JAVA_VERSION=\"{version}\"").as_bytes());
        write(&path("tests/shop/CartTest.class"), b"");
        let execution = Execution {
            java: path("jdk/bin/java"),
            working_dir: path("fork-{fork}"),
            classpath: vec![path("tests"), path("main")],
            test_classes: vec![path("tests")],
            use_module_path: true,
            ..Execution::default()
        };
        Self { folder, execution }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn add_jar(&mut self, name: &str, entries: &[(&str, &[u8])]) {
        write_jar(&self.path(name), entries);
        self.execution.classpath.push(self.path(name));
    }

    fn launch(&self) -> Launch {
        let ahead = [self.path("patched")];
        launch(&self.execution, &self.path("runner.jar"), &ahead, &strings(&["-Xint"]), &self.path("scratch"), 2)
            .unwrap()
    }

    /// With paths relative to the project, and `:` between them.
    fn args(&self) -> Vec<String> {
        let root = format!("{}{}", self.folder.path().display(), std::path::MAIN_SEPARATOR);
        self.launch().command.get_args().map(|arg| arg.to_string_lossy().replace(&root, "").replace(';', ":")).collect()
    }
}

#[test]
fn the_fork_number_reaches_every_setting_and_observers_are_left_out() {
    let mut project = Project::on_java("17");
    project.execution.jvm_args = strings(&[
        "-Dport=80{fork}",
        "-javaagent:/repo/org.jacoco.agent-0.8.13-runtime.jar=destfile=jacoco.exec",
        "-javaagent:/jacoco-agent/weaver.jar",
        "-agentlib:jdwp=transport=dt_socket,suspend=y",
    ]);
    project.execution.environment.insert("SCHEMA".into(), "s{fork}".into());
    project.execution.system_properties.insert("db".into(), "db{fork}".into());
    assert_eq!(
        project.args(),
        [
            "-Dport=802",
            "-javaagent:/jacoco-agent/weaver.jar",
            "-Xint",
            "-cp",
            "patched:tests:main:runner.jar",
            RUNNER_MAIN
        ]
    );
    let Launch { command, properties } = project.launch();
    assert_eq!(command.get_envs().collect_vec(), [("SCHEMA".as_ref(), Some("s2".as_ref()))]);
    assert_eq!(properties[1], ("db".into(), "db2".into()));
    assert!(command.get_current_dir().is_some_and(|dir| dir.ends_with("fork-2") && dir.is_dir()));
}

#[test]
fn what_an_old_jacoco_opens_is_open_without_it() {
    for (java, jar, opens) in [
        ("17", "/repo/org.jacoco.agent-0.8.7-runtime.jar", true),
        ("17", "/build/org.jacoco.agent-0.8.8.jar_a1/jacocoagent.jar", true),
        ("17", "/repo/org.jacoco.agent-0.8.9-runtime.jar", false),
        ("1.8.0", "/repo/org.jacoco.agent-0.8.7-runtime.jar", false),
    ] {
        let mut project = Project::on_java(java);
        project.execution.jvm_args = vec![format!("-javaagent:{jar}=append=true")];
        assert_eq!(project.args()[0] == "--add-opens=java.base/java.lang=ALL-UNNAMED", opens, "{java} {jar}");
    }
}

#[test]
fn a_long_classpath_moves_into_a_manifest() {
    let mut project = Project::on_java("1.8.0");
    project.execution.classpath.extend((0..999).map(|n| PathBuf::from(format!("/my libs/é{n}"))));
    let jar = project.path(&project.args()[2]);
    let manifest = String::from_utf8(ClassRoot::open(&jar).unwrap().read("META-INF/MANIFEST.MF").unwrap()).unwrap();
    assert!(manifest.lines().all(|line| line.len() <= 72));
    assert!(manifest.replace("\r\n ", "").contains(" file:/my%20libs/%C3%A9998/ "));
    assert!(project.launch().properties[0].1.ends_with("é998"));
}

#[test]
fn tests_are_patched_into_the_main_module_behind_our_classes() {
    let mut project = Project::on_java("17");
    write(&project.path("main/module-info.class"), &descriptor("shop", &["rates", "static notes"]));
    project.add_jar(
        "rates.jar",
        &[("META-INF/versions/9/module-info.class", &descriptor("rates", &["old.math", "static extra"]))],
    );
    project.add_jar("old-math-1.2-final.jar", &[]);
    project.add_jar("n.jar", &[("META-INF/MANIFEST.MF", b"Automatic-Module-Name: no\r\n tes\r\n")]);
    project.add_jar("extra.jar", &[]);
    assert_eq!(
        project.args()[1..8],
        [
            "--module-path=main:rates.jar:old-math-1.2-final.jar:n.jar",
            "--add-modules=ALL-MODULE-PATH",
            "--patch-module=shop=patched:tests",
            "--add-reads=shop=ALL-UNNAMED",
            "--add-opens=shop/shop=ALL-UNNAMED",
            "-cp",
            "patched:tests:extra.jar:runner.jar",
        ]
    );
}

#[test]
fn tests_with_a_descriptor_are_their_own_module() {
    let mut project = Project::on_java("21");
    write(&project.path("main/module-info.class"), &descriptor("shop", &[]));
    write(&project.path("tests/module-info.class"), &descriptor("shop.tests", &["shop"]));
    project.add_jar("engine.jar", &[("module-info.class", &descriptor("engine", &[]))]);
    project.add_jar("plain.jar", &[]);
    assert_eq!(
        project.args()[1..6],
        [
            "--module-path=tests:main:engine.jar",
            "--add-modules=ALL-MODULE-PATH",
            "--patch-module=shop.tests=patched",
            "-cp",
            "patched:plain.jar:runner.jar",
        ]
    );
}

#[test]
fn java_8_ignores_descriptors() {
    let project = Project::on_java("1.8.0");
    write(&project.path("main/module-info.class"), &descriptor("shop", &[]));
    assert_eq!(project.args()[1..3], ["-cp", "patched:tests:main:runner.jar"]);
}
