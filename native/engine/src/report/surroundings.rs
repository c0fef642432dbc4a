//! Tells whether all that the tests run on, besides their classes, is as it was.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::request::{Execution, Request};
use crate::secrets::Masker;
use crate::whole_file;

/// The variables that change how a JVM behaves. Most others differ from one shell to the next, and mean nothing.
const JVM_VARIABLES: [&str; 6] = ["TZ", "LANG", "LC_ALL", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];
/// Plugins write these anew in every build, with its time.
const STAMPED: [&str; 4] = ["MANIFEST.MF", "build-info.properties", "git.properties", "pom.properties"];

/// A hash of the resources, the libraries' contents, the JDK, the test JVM's settings and these files of the project.
pub fn surroundings(request: &Request, masker: &Masker, data_files: &[String]) -> Result<String> {
    let mut hash = blake3::Hasher::new();
    for execution in &request.executions {
        hash.update(settings(request, masker, execution).as_bytes());
        add_jdk(&mut hash, &execution.java);
        for entry in execution.classpath.iter().filter(|entry| entry.exists()) {
            let added = if entry.is_dir() { add_folder(&mut hash, entry) } else { add_jar(&mut hash, entry) };
            added.with_context(|| format!("Cannot read {}", entry.display()))?;
        }
    }
    Ok(with_data_files(&request.module.root_dir, hash.finalize().to_hex()[..16].to_owned(), data_files))
}

/// A search hashes the rest before it starts, and only then learns which files the tests read.
pub fn with_data_files(root: &Path, surroundings: String, data_files: &[String]) -> String {
    data_files.iter().fold(surroundings, |earlier, name| {
        // One that is gone or cannot be read counts as empty.
        let mut hash = whole_file::hashed(&root.join(name)).unwrap_or_default();
        hash.update(earlier.as_bytes()).finalize().to_hex()[..16].to_owned()
    })
}

/// Secrets are masked first, as a hash lets anyone who knows the rest try out guesses.
fn settings(request: &Request, masker: &Masker, execution: &Execution) -> String {
    let host = &request.host.environment;
    let variables = execution.environment.iter().filter(|(name, value)| {
        let is_set_by_build = execution.pinned_variables.contains(name) || host.get(*name) != Some(value);
        is_set_by_build || JVM_VARIABLES.contains(&name.as_str())
    });
    // The build hands our own options on to the tests.
    let properties: BTreeMap<_, _> =
        execution.system_properties.iter().filter(|(name, _)| !name.starts_with("flaky.")).collect();
    let frameworks = execution.framework_settings.iter().map(|(name, value)| (name, value));
    let pairs =
        properties.into_iter().chain(variables).chain(frameworks).map(|(name, value)| format!("{name}={value}"));
    let arguments = execution.jvm_args.iter().filter(|argument| !argument.starts_with("-Dflaky.")).cloned();
    let Execution { working_dir, enable_assertions, use_module_path, class_order, .. } = execution;
    let rest = format!("{} {enable_assertions} {use_module_path} {class_order}", working_dir.display());
    let root = request.module.root_dir.to_string_lossy();
    pairs.chain(arguments).chain([rest]).map(|line| masker.own(&line.replace(&*root, ""))).join("\n")
}

/// An update may keep the path, but not the `release` file. Java 8 has a `jre/bin/java`, one level deeper.
fn add_jdk(hash: &mut blake3::Hasher, java: &Path) {
    let java = java.canonicalize().unwrap_or_else(|_| java.to_owned());
    let release = java.ancestors().skip(2).take(2).find_map(|home| fs::read(home.join("release")).ok());
    hash.update(java.as_os_str().as_encoded_bytes()).update(&release.unwrap_or_default());
}

fn add_folder(hash: &mut blake3::Hasher, folder: &Path) -> Result<()> {
    for file in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let file = file?;
        if file.file_type().is_file() && file.path().extension().is_none_or(|extension| extension != "class") {
            hash.update(file.path().strip_prefix(folder)?.as_os_str().as_encoded_bytes());
            if STAMPED.iter().any(|name| file.file_name() == *name) {
                hash.update(without_times(&String::from_utf8_lossy(&fs::read(file.path())?)).as_bytes());
            } else {
                hash.update(&file.metadata()?.len().to_le_bytes()).update_reader(File::open(file.path())?)?;
            }
        }
    }
    Ok(())
}

fn without_times(text: &str) -> String {
    let is_a_time = |line: &&str| {
        let name = line.split([':', '=']).next().unwrap_or_default().trim().to_lowercase();
        name.starts_with('#') || ["time", "timestamp", "date", "lastmodified"].iter().any(|end| name.ends_with(end))
    };
    text.lines().filter(|line| !is_a_time(line)).join("\n")
}

/// By the checksums in its directory, which are quick to read and stay the same when it is packed again.
fn add_jar(hash: &mut blake3::Hasher, jar: &Path) -> Result<()> {
    let Ok(archive) = ZipArchive::new(BufReader::new(File::open(jar)?)) else {
        hash.update_reader(File::open(jar)?)?;
        return Ok(());
    };
    let directory = archive.metadata();
    for index in 0..archive.len() {
        let entry = directory.entry(index)?;
        hash.update(entry.name_raw()).update(&entry.crc32().to_le_bytes());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn write_jar(path: &Path, content: &str) {
        let mut jar = zip::ZipWriter::new(File::create(path).unwrap());
        jar.start_file("rates.txt", zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(content.as_bytes()).unwrap();
        jar.finish().unwrap();
    }

    fn changes(change: impl FnOnce(&Path, &mut Execution)) -> bool {
        let dir = tempfile::tempdir().unwrap();
        let [classes, jar, jdk] = ["classes", "library.jar", "jdk"].map(|name| dir.path().join(name));
        [&classes, &jdk].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        fs::write(classes.join("shop.properties"), "currency=USD").unwrap();
        fs::write(jdk.join("release"), "JAVA_VERSION=\"17.0.1\"").unwrap();
        write_jar(&jar, "1");
        let (mut request, masker) = (Request::default(), Masker::default());
        request.module.root_dir = dir.path().into();
        let execution = Execution { java: jdk.join("bin/java"), classpath: vec![classes, jar], ..Execution::default() };
        request.executions.push(execution);
        fs::write(dir.path().join("data.txt"), "1").unwrap();
        let data_files = ["data.txt".to_owned()];
        let before = surroundings(&request, &masker, &data_files).unwrap();
        change(dir.path(), &mut request.executions[0]);
        surroundings(&request, &masker, &data_files).unwrap() != before
    }

    #[test]
    fn all_that_the_tests_run_on_counts() {
        assert!(changes(|dir, _| fs::write(dir.join("classes/shop.properties"), "currency=EUR").unwrap()));
        assert!(changes(|dir, _| write_jar(&dir.join("library.jar"), "2")));
        assert!(changes(|dir, _| fs::write(dir.join("data.txt"), "2").unwrap()));
        assert!(changes(|dir, _| fs::write(dir.join("jdk/release"), "JAVA_VERSION=\"17.0.2\"").unwrap()));
        assert!(changes(|_, execution| execution.jvm_args.push("-Xmx1g".into())));
        assert!(changes(|_, execution| _ = execution.system_properties.insert("mode".into(), "live".into())));
        assert!(changes(|_, execution| _ = execution.environment.insert("MODE".into(), "live".into())));
    }

    #[test]
    fn our_own_options_and_a_jar_that_is_packed_again_do_not() {
        assert!(!changes(|_, execution| _ = execution.system_properties.insert("flaky.apply".into(), "true".into())));
        assert!(!changes(|dir, _| write_jar(&dir.join("library.jar"), "1")));
    }

    #[test]
    fn the_time_of_a_build_is_no_change_but_the_rest_of_a_manifest_is() {
        let hashed = |name: &str, text: &str| {
            let (dir, mut hash) = (tempfile::tempdir().unwrap(), blake3::Hasher::new());
            fs::write(dir.path().join(name), text).unwrap();
            add_folder(&mut hash, dir.path()).unwrap();
            hash.finalize()
        };
        let manifest =
            |time, version| hashed("MANIFEST.MF", &format!("Bnd-LastModified: {time}\r\nVersion: {version}\r\n"));
        assert_eq!(manifest(9, 1), manifest(10, 1));
        assert_ne!(manifest(9, 1), manifest(9, 2));
        assert_eq!(
            hashed("git.properties", "#Monday\ngit.build.time=1"),
            hashed("git.properties", "#Friday\ngit.build.time=2")
        );
        assert_ne!(hashed("shop.properties", "opening.time=8"), hashed("shop.properties", "opening.time=9"));
    }
}
