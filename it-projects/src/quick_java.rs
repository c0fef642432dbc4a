//! A `java` that starts in half the time, as it has JUnit and the runner in a class-data archive.
//!
//! An archive only serves a classpath that starts with its jars, so a script moves them to the front.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::{Output, Project, jvm, kept, tools};

/// A sample to learn from, a sound test of it, and the jar that every classpath with its framework has.
const FRAMEWORKS: [[&str; 3]; 2] =
    [["shop", "CartTest", "junit-jupiter-engine-"], ["plain", "ReceiptTests", "junit-4"]];

/// Each of the `CASES` sets `jars` and `archive` for one framework.
const SCRIPT: &str = r#"args=("$@") jars=''
for ((at = 1; at < $#; at++)); do [[ ${args[at - 1]} == -cp ]] && break; done
case ${args[at]} in
CASES
esac
[[ -n $jars ]] || exec "$java" "${quick[@]}" "$@"
args[at]=$jars:${args[at]}
exec "$java" "${quick[@]}" -XX:SharedArchiveFile="$archive" "${args[@]}"
"#;

/// These JVMs end before compiling their code would pay.
const SHORT_LIVED: &str = "-XX:CompileThresholdScaling=10 -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0";

pub fn path() -> &'static Path {
    static JAVA: LazyLock<PathBuf> = LazyLock::new(|| {
        let cases = FRAMEWORKS.map(case).join("\n");
        let quick = format!("quick=({} {SHORT_LIVED})", jvm::QUICK.join(" "));
        let script = format!("{quick}\n{}", SCRIPT.replace("CASES", &cases));
        kept::folder("jdk", (&script, jdk()), |home| write_jdk(home, &script)).join("bin/java")
    });
    &JAVA
}

fn case([sample, test, engine]: [&str; 3]) -> String {
    let project = Project::copy(sample).with_java(jvm::program("java"));
    let mut jars = project.jars();
    // Not every build has these.
    jars.retain(|jar| !name(jar).starts_with("junit-jupiter-params") && !name(jar).starts_with("junit-jupiter-5"));
    let engine = jars.iter().find(|jar| name(jar).starts_with(engine)).expect("the sample has its framework").clone();
    let classes = kept::folder(&format!("{sample}-classes"), (&jars, jdk()), |folder| learn(project, test, folder));

    jars.push(tools::shim_jar());
    // The JVM refuses an archive whose jars have been touched.
    let stamps: Vec<_> = jars.iter().map(|jar| (jar, fs::metadata(jar).unwrap().modified().unwrap())).collect();
    let classpath = env::join_paths(&jars).unwrap();
    let folder = kept::folder(&format!("{sample}-archive"), (stamps, jdk()), |folder| {
        let mut dump = Command::new(jvm::program("java"));
        dump.args(["-Xshare:dump", "-XX:SharedArchiveFile=classes.jsa", "-cp"]).arg(&classpath).current_dir(folder);
        Output::of(dump.arg(format!("-XX:SharedClassListFile={}", classes.join("list").display()))).succeeded();
    });
    let archive = folder.join("classes.jsa");
    format!("*'{}'*) jars='{}' archive='{}' ;;", engine.display(), classpath.display(), archive.display())
}

/// Lists the classes that the JVMs of a short search load.
fn learn(project: Project, test: &str, folder: &Path) {
    let lists = folder.join("lists");
    fs::create_dir(&lists).unwrap();
    write_jdk(folder, &format!(r#"exec "$java" -XX:DumpLoadedClassList='{}'/$$ "$@""#, lists.display()));
    project.with_java(folder.join("bin/java")).engine("detect", &[&format!("-Dtest={test}")]).succeeded();

    let mut seen = BTreeSet::new();
    let mut all = String::new();
    for list in fs::read_dir(lists).unwrap() {
        let text = fs::read_to_string(list.unwrap().path()).unwrap();
        // A JVM may be killed in the middle of a line, and each numbers its classes differently.
        let lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')?.split(" id: ").next());
        all.extend(lines.filter(|line| seen.insert(line.to_string())).flat_map(|line| [line, "\n"]));
    }
    fs::write(folder.join("list"), all).unwrap();
}

/// As much of a JDK as the engine looks at. The script finds the real `java` in `$java`.
fn write_jdk(home: &Path, script: &str) {
    let java = home.join("bin/java");
    fs::create_dir(home.join("bin")).unwrap();
    fs::write(home.join("release"), jdk().1).unwrap();
    fs::write(&java, format!("#!/bin/bash\njava='{}'\n{script}", jvm::program("java").display())).unwrap();
    fs::set_permissions(java, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Where the JDK at hand is, and which it is.
fn jdk() -> (&'static Path, String) {
    (jvm::home(), fs::read_to_string(jvm::home().join("release")).unwrap())
}

fn name(jar: &Path) -> &str {
    jar.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
