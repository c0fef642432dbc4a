//! A classpath entry, folder or jar, read through one interface.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cafebabe::{ClassFile, ParseOptions};
use itertools::Itertools;
use walkdir::WalkDir;
use zip::ZipArchive;

pub(super) enum ClassRoot {
    Folder(PathBuf),
    Jar(ZipArchive<BufReader<File>>),
}

impl ClassRoot {
    /// A path that does not exist is an empty folder, as it is to the JVM.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let open = || anyhow::Ok(ZipArchive::new(BufReader::new(File::open(path)?))?);
        open()
            .map(Self::Jar)
            .with_context(|| format!("cannot read the jar {}; delete it and build again", path.display()))
    }

    /// Relative paths with `/`, in the order in which the file system or the jar lists them.
    pub fn class_files(&self) -> Result<Vec<String>> {
        let mut files: Vec<String> = match self {
            Self::Jar(jar) => jar.file_names().map_ok(String::from).try_collect()?,
            Self::Folder(folder) if folder.is_dir() => files_under(folder)?,
            Self::Folder(_) => Vec::new(),
        };
        files.retain(|file| file.ends_with(".class"));
        Ok(files)
    }

    pub fn read(&mut self, file: &str) -> Option<Vec<u8>> {
        match self {
            Self::Folder(folder) => fs::read(folder.join(file)).ok(),
            Self::Jar(jar) => {
                let mut bytes = Vec::new();
                jar.by_name(file).ok()?.read_to_end(&mut bytes).ok()?;
                Some(bytes)
            }
        }
    }
}

/// A class file without its method bodies.
pub(super) fn outline(bytes: &[u8]) -> Option<ClassFile<'_>> {
    cafebabe::parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(false)).ok()
}

fn files_under(folder: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true) {
        let entry = match entry {
            Ok(entry) => entry,
            // A dangling or circular link among the resources holds no class.
            Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
            Err(error) => return Err(error).with_context(|| format!("cannot list {}", folder.display())),
        };
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.iter().map(|part| part.to_string_lossy()).join("/"));
        }
    }
    Ok(files)
}
