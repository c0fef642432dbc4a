//! Disks that are full, read-only or `noexec`, and stored files that are damaged.

use std::io::Write;
use std::{env, fs, io};

use flaky_it::{Output, Project};

use super::{VICTIM, goal, wrapped};

/// Runs a goal after a script, which may mount over folders of the copy: only these two see the mounts.
fn with_mounts(project: &Project, script: &str, name: &str) -> Option<Output> {
    let namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec"];
    if !project.command(namespace[0]).args(&namespace[1..]).arg(":").status().is_ok_and(|status| status.success()) {
        let missing = "this test needs `unshare` and a system that allows user namespaces";
        assert!(env::var_os("CI").is_none(), "{missing}");
        // The test harness would swallow `eprintln!`.
        let _ = writeln!(io::stderr(), "skipped: {missing}");
        return None;
    }
    fs::create_dir_all(project.path("tmp")).unwrap();
    // Java would look for the home of the namespace's root.
    let script = format!(r#"export MAVEN_OPTS="$MAVEN_OPTS -Duser.home=$HOME -Djava.io.tmpdir=tmp"; {script}"#);
    let wrapper = [&namespace[..], &[&script, "sh"]].concat();
    Some(project.run(&mut wrapped(project, &wrapper, &goal(project, name, &[]))))
}

#[test]
fn an_unusable_temporary_directory_is_named_and_worked_around() {
    let project = Project::copy("stalling");
    let mount = |options: &str| format!(r#"mount -t tmpfs -o {options} none tmp; "$@""#);
    let Some(detected) = with_mounts(&project, &mount("noexec"), "detect") else { return };
    detected.succeeded().says("temporary directory");
    assert_eq!(project.report().verdicts(), VICTIM);
    for options in ["ro", "size=64k"] {
        with_mounts(&project, &mount(options), "replay")
            .unwrap()
            .failed()
            .says("temporary directory")
            .says("Reproduced");
    }
}

#[test]
fn a_full_disk_is_named_and_the_last_report_is_kept() {
    let project = Project::copy("stalling");
    project.write("target/flaky/report.json", "");
    let script = r#"
        mount -t tmpfs -o size=64k none target/flaky
        echo the last report > target/flaky/report.json
        cat /dev/zero > target/flaky/filler 2> /dev/null || trap 'cp -r target/flaky kept' EXIT
        "$@""#;
    let Some(output) = with_mounts(&project, script, "detect") else { return };
    output.failed().says("No space left on device").says("Free some space");
    assert_eq!(project.read("kept/report.json"), "the last report\n");
}

#[test]
fn a_damaged_report_or_history_is_named_and_kept() {
    let project = Project::copy("stalling").with_property("flaky.history", "history.db");
    for (goal, file, content) in [
        ("replay", "target/flaky/report.json", r#"{"schema": 1, "comp"#),
        ("history", "history.db", "SQLite format 3\0 cut"),
    ] {
        project.write(file, content);
        project.engine(goal, &[]).failed().says(&format!("{file} is damaged"));
        assert_eq!(project.read(file), content);
    }
}
