//! What `scripts/release` writes is all that a user needs.

use std::fs;
use std::path::Path;

use flaky_it::{Daemon, Project, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const HOME: &str = "https://example.com/flaky";

/// One test, because the build is long and every part needs it.
#[test]
#[ignore = "rebuilds the jars, and fills an empty local repository"]
fn both_plugins_run_from_the_released_folder_alone() {
    let project = Project::copy("shop").with_usual_java();
    let folder = project.path("../release");
    // The library that the other tests use, since an optimised one takes minutes to build.
    let natives = repository().join("target/natives");
    let mut release = project.command("bash");
    release.arg(repository().join("scripts/release")).arg("--natives").arg(natives).args(["--url", HOME]).arg(&folder);
    project.run(&mut release).succeeded();

    for artifact in ["flaky-shim", "flaky-maven-plugin", "flaky-gradle-plugin"] {
        assert_publishable(&folder, artifact);
    }
    let url = format!("file://{}", folder.canonicalize().unwrap().display()).replace(' ', "%20");
    with_maven(&project, &url);
    with_gradle(project, &url);
}

fn assert_publishable(folder: &Path, artifact: &str) {
    let file = |ending: &str| folder.join(format!("dev/flaky/{artifact}/{VERSION}/{artifact}-{VERSION}{ending}"));
    for ending in [".jar", ".jar.sha1", "-sources.jar", "-javadoc.jar"] {
        assert!(file(ending).is_file(), "{artifact} lacks {ending}");
    }
    let pom = fs::read_to_string(file(".pom")).unwrap();
    for part in ["<name>", "<description>", &format!("<url>{HOME}</url>"), "Apache-2.0", "<developer>", "<scm"] {
        assert!(pom.contains(part), "no {part} in:\n{pom}");
    }
    assert!(!pom.contains("${"), "{pom}");
}

fn with_maven(project: &Project, url: &str) {
    let repositories = format!(
        "<pluginRepositories><pluginRepository><id>flaky</id><url>{url}</url></pluginRepository></pluginRepositories>"
    );
    project.edit("pom.xml", "<build>", &format!("{repositories}<build>"));
    let empty = format!("-Dmaven.repo.local={}", project.path("../empty").display());
    project.flaky("detect repair", &[&empty]).succeeded();
    assert_eq!(project.report().causes()[0].repair_status(), Some("verified"));
}

fn with_gradle(project: Project, url: &str) {
    project.edit("settings.gradle.kts", "mavenLocal()", &format!("maven(url = \"{url}\")"));
    let daemon = Daemon::new(None);
    let project = daemon.serve(project);
    project.gradle(&["flakyDetect", "flakyRepair"]).succeeded();
    assert_eq!(project.report_in("build").causes()[0].repair_status(), Some("verified"));
}

#[test]
#[ignore = "builds everything anew"]
fn the_demo_runs_in_a_fresh_clone() {
    let project = Project::copy("shop");
    project.git(&["clone", "--quiet", &format!("file://{}", repository().display()), "../clone"]).succeeded();
    // Not beside the copy: Maven splits its options at spaces.
    let local_repository = tempfile::tempdir().unwrap();
    let empty = format!("-Dmaven.repo.local={}", local_repository.path().display());
    // Optimising would take minutes, and test nothing more of the scripts.
    let project = project.with_env("MAVEN_OPTS", empty).with_env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    project.run(project.command("bash").args(["../clone/scripts/demo", "."])).succeeded();
    assert_eq!(project.report().causes()[0].repair_status(), Some("verified"));
}
