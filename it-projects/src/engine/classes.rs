//! Compiles a sample into the folders that Maven would use.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

use super::pom::Pom;
use crate::{Project, jvm};

pub fn compile_if_changed(project: &Project, pom: &Pom, jars: &[PathBuf]) {
    let mut inputs = DefaultHasher::new();
    (jars, pom.compiler_options(), pom.encoding()).hash(&mut inputs);
    for file in files(&project.path("src")) {
        (&file, fs::read(&file).unwrap()).hash(&mut inputs);
    }
    let mut compiled = project.compiled.lock().unwrap();
    if *compiled != Some(inputs.finish()) || !project.path("target/test-classes").exists() {
        compile(project, pom, jars, "src/main", "target/classes");
        compile(project, pom, jars, "src/test", "target/test-classes");
        *compiled = Some(inputs.finish());
    }
}

pub fn classpath(project: &Project, jars: &[PathBuf]) -> Vec<PathBuf> {
    [&["target/test-classes", "target/classes"].map(|folder| project.path(folder)), jars].concat()
}

fn compile(project: &Project, pom: &Pom, jars: &[PathBuf], from: &str, to: &str) {
    let (from, to) = (project.path(from), project.path(to));
    let _ = fs::remove_dir_all(&to);
    let resources = from.join("resources");
    for file in files(&resources) {
        project.write(to.join(file.strip_prefix(&resources).unwrap()), fs::read(&file).unwrap());
    }
    let mut sources = files(&from.join("java"));
    sources.retain(|file| file.extension().is_some_and(|it| it == "java"));
    if !sources.is_empty() {
        fs::create_dir_all(&to).unwrap();
        let mut javac = jvm::javac();
        javac.args(pom.compiler_options()).args(["-encoding", pom.encoding(), "-d"]).arg(&to);
        javac.arg("-cp").arg(env::join_paths(classpath(project, jars)).unwrap()).args(sources);
        project.run(&mut javac).succeeded();
    }
}

/// None if the folder is missing.
fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}
