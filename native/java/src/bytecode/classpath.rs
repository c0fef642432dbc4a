//! Reads class files out of folders and jars.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use zip::ZipArchive;

type Jar = ZipArchive<BufReader<File>>;

/// Hands over the path and bytes of each class file in a folder or jar. One that is not there is empty, as to the JVM.
pub fn each_class_file(root: &Path, mut take: impl FnMut(&Path, &[u8])) -> Result<()> {
    if root.is_dir() {
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() && is_class_file(entry.path().strip_prefix(root)?) {
                let bytes =
                    fs::read(entry.path()).with_context(|| format!("cannot read {}", entry.path().display()))?;
                take(entry.path(), &bytes);
            }
        }
    } else if root.is_file() {
        let mut jar = open(root)?;
        for position in 0..jar.len() {
            let entry = jar.by_index(position)?;
            if let Some(path) = entry.enclosed_name().filter(|path| is_class_file(path)) {
                take(&root.join(path), &read_all(entry)?);
            }
        }
    }
    Ok(())
}

fn is_class_file(relative: &Path) -> bool {
    relative.extension().is_some_and(|extension| extension == "class")
        && !relative.starts_with("META-INF")
        && !relative.ends_with("module-info.class")
}

/// Whether a jar says that it provides this service.
pub fn provides(jar: &Path, service: &str) -> bool {
    open(jar).is_ok_and(|jar| jar.index_for_name(&format!("META-INF/services/{service}")).is_some())
}

/// Jars, each opened when a search first gets that far.
pub struct Libraries {
    unopened: std::vec::IntoIter<PathBuf>,
    opened: Vec<(PathBuf, Jar)>,
}

impl Libraries {
    pub fn new(jars: Vec<PathBuf>) -> Self {
        Self { unopened: jars.into_iter(), opened: Vec::new() }
    }

    /// The first jar that holds the class, and the bytes. Like the JVM, it passes over jars that cannot be read.
    pub fn find(&mut self, class: &str) -> Option<(PathBuf, Vec<u8>)> {
        let entry = format!("{}.class", class.replace('.', "/"));
        let mut searched = 0;
        loop {
            for (path, jar) in &mut self.opened[searched..] {
                if let Ok(file) = jar.by_name(&entry) {
                    return Some((path.clone(), read_all(file).ok()?));
                }
            }
            searched = self.opened.len();
            let path = self.unopened.next()?;
            self.opened.extend(open(&path).ok().map(|jar| (path, jar)));
        }
    }
}

fn open(path: &Path) -> Result<Jar> {
    let unreadable = || format!("cannot read {} as a jar; build it again", path.display());
    ZipArchive::new(BufReader::new(File::open(path).with_context(unreadable)?)).with_context(unreadable)
}

fn read_all(mut entry: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes)?;
    Ok(bytes)
}
