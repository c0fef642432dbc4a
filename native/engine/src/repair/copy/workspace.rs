//! The sources with some edits, held in memory. It is cheap to clone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use flaky_java::source::{Class, Editor, Source};

use super::Sources;

#[derive(Clone)]
pub struct Workspace {
    pub sources: Sources,
    edited: BTreeMap<PathBuf, Arc<Source>>,
}

/// One file before and after a patch.
pub struct Difference {
    pub path: PathBuf,
    pub before: Arc<Source>,
    pub after: Arc<Source>,
}

impl Difference {
    /// Kotlin Multiplatform compiles its common source sets for every target, and we only for the JVM.
    pub fn ties_shared_code_to_the_jvm(&self) -> bool {
        const OF_THE_JVM: [&str; 7] =
            ["import java", "import org.", "System.", "Thread.", ".java", "Class.forName", "@Jvm"];
        let is_added = |text: &&str| self.after.text().matches(text).count() > self.before.text().matches(text).count();
        self.path.iter().any(|folder| folder == "commonTest") && OF_THE_JVM.iter().any(is_added)
    }
}

impl Workspace {
    pub fn new(sources: Sources) -> Self {
        Self { sources, edited: BTreeMap::new() }
    }

    /// Edits the file of a test class, given by its binary name.
    pub fn edit(&mut self, class: &str, edit: impl FnOnce(&mut Editor, &Source, &Class) -> Result<()>) -> Result<()> {
        self.sources.path(class)?;
        ensure!(self.sources.is_test(class), "{class} is not test code");
        self.edit_main(class, edit)
    }

    /// Edits any class. Only a suggested patch may change main code.
    pub fn edit_main(
        &mut self,
        class: &str,
        edit: impl FnOnce(&mut Editor, &Source, &Class) -> Result<()>,
    ) -> Result<()> {
        let path = self.sources.path(class)?;
        let source = self.at(&path)?;
        let mut editor = source.edit();
        edit(
            &mut editor,
            &source,
            source.class(class).with_context(|| format!("the source does not declare {class}"))?,
        )?;
        let edited = editor.finish()?;
        if edited.text() != source.text() {
            self.edited.insert(path, Arc::new(edited));
        }
        Ok(())
    }

    /// Of the file of that class, as it is now.
    pub fn text_of(&self, class: &str) -> Result<String> {
        Ok(self.at(&self.sources.path(class)?)?.text().to_owned())
    }

    pub fn edited(&self) -> impl Iterator<Item = (&PathBuf, &Arc<Source>)> {
        self.edited.iter()
    }

    /// The unedited files of tests that name a class in an edited one.
    pub(super) fn users(&self) -> Vec<PathBuf> {
        let edited = self.edited.values().flat_map(|source| &source.classes).map(|class| class.binary_name.as_str());
        let mut users = self.sources.tests_using(&edited.collect());
        users.retain(|path| !self.edited.contains_key(path));
        users
    }

    /// With these files as well, unchanged, so that they are compiled.
    pub(super) fn including(&self, paths: &[PathBuf]) -> Self {
        let mut wider = self.clone();
        wider.edited.extend(paths.iter().filter_map(|path| Some((path.clone(), self.sources.at(path).ok()?))));
        wider
    }

    /// The files that differ from those of `base`, from which this workspace was made.
    pub fn since(&self, base: &Self) -> Result<Vec<Difference>> {
        let mut differences = Vec::new();
        for (path, after) in &self.edited {
            let before = base.at(path)?;
            if before.text() != after.text() {
                differences.push(Difference { path: path.clone(), before, after: Arc::clone(after) });
            }
        }
        Ok(differences)
    }

    /// Where a line of the user's file of that class is now. `None` if an edit has removed it.
    pub fn line_now(&self, class: &str, line: u32) -> Option<u32> {
        match self.sources.path(class).ok().and_then(|path| self.edited.get(&path)) {
            Some(after) => super::lines::moved(self.sources.of(class).ok()?.text(), after.text(), line),
            None => Some(line),
        }
    }

    pub fn hash(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (path, source) in &self.edited {
            hasher.update(path.as_os_str().as_encoded_bytes()).update(source.text().as_bytes());
        }
        hasher.finalize()
    }

    fn at(&self, path: &Path) -> Result<Arc<Source>> {
        self.edited.get(path).cloned().map_or_else(|| self.sources.at(path), Ok)
    }
}
