//! The project's source files as they are on disk, each read once.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use flaky_java::source::Source;
use walkdir::WalkDir;

use crate::request::Request;
use crate::state::Code;

type Read = Result<Arc<Source>, String>;

#[derive(Clone)]
pub struct Sources {
    test_roots: Vec<PathBuf>,
    main_roots: Vec<PathBuf>,
    charset: String,
    code: Arc<Code>,
    paths: Rc<RefCell<HashMap<String, Option<PathBuf>>>>,
    read: Rc<RefCell<HashMap<PathBuf, Read>>>,
}

impl Sources {
    pub fn new(request: &Request, code: Arc<Code>) -> Self {
        let compiler = &request.compiler;
        // Generated sources are written anew by each build, so a patch to them would be lost.
        let written_by_hand =
            compiler.test_source_roots.iter().filter(|root| !root.starts_with(&request.module.build_dir));
        Self {
            test_roots: written_by_hand.cloned().collect(),
            main_roots: compiler.main_source_roots.clone(),
            charset: if compiler.encoding.is_empty() { "UTF-8".to_owned() } else { compiler.encoding.clone() },
            code,
            paths: Rc::default(),
            read: Rc::default(),
        }
    }

    /// The file that declares a class, given by its binary name.
    pub fn of(&self, class: &str) -> Result<Arc<Source>> {
        self.at(&self.path(class)?)
    }

    /// Whether a patch may change the class.
    pub fn is_test(&self, class: &str) -> bool {
        self.path(class).is_ok_and(|path| self.is_test_file(&path))
    }

    pub fn is_test_file(&self, path: &Path) -> bool {
        self.test_roots.iter().any(|root| path.starts_with(root))
    }

    /// The files of the tests that name one of `classes`, or descend from one.
    pub fn tests_using(&self, classes: &HashSet<&str>) -> Vec<PathBuf> {
        let index = &self.code.index;
        let users = index.classes().filter(|user| {
            user.dependencies.iter().any(|used| classes.contains(used.as_str()))
                || index.ancestry(&user.name).iter().any(|base| classes.contains(base.name.as_str()))
        });
        let paths: BTreeSet<_> = users.filter_map(|user| self.path(&user.name).ok()).collect();
        paths.into_iter().filter(|path| self.is_test_file(path)).collect()
    }

    pub fn path(&self, class: &str) -> Result<PathBuf> {
        let known = self.paths.borrow_mut().entry(class.to_owned()).or_insert_with(|| self.find(class)).clone();
        known.with_context(|| format!("{class} has no Java or Kotlin source in this module"))
    }

    pub fn at(&self, path: &Path) -> Result<Arc<Source>> {
        let read = || {
            let decode = |bytes: Vec<u8>| match is_kotlin(path) {
                true => Source::decode_kotlin(&bytes, &path.file_stem().unwrap_or_default().to_string_lossy()),
                false => Source::decode(&bytes, &self.charset),
            };
            let source = std::fs::read(path).map_err(Into::into).and_then(decode);
            let name = path.file_name().unwrap_or_default().display();
            source.map(Arc::new).map_err(|error| format!("{name} cannot be edited: {error}"))
        };
        self.read.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone().map_err(|reason| anyhow!(reason))
    }

    /// A file may lie in a folder that is not named for its package.
    fn find(&self, class: &str) -> Option<PathBuf> {
        let compiled = self.code.index.project_class(class)?;
        let expected = compiled.source_path();
        let roots = || self.test_roots.iter().chain(&self.main_roots);
        let in_place = roots().map(|root| root.join(&expected)).find(|path| path.is_file());
        let found = in_place.or_else(|| {
            let files = roots().flat_map(WalkDir::new).flatten().map(walkdir::DirEntry::into_path);
            let mut namesakes = files.filter(|path| path.file_name() == expected.file_name());
            namesakes.find(|path| self.at(path).is_ok_and(|source| source.package == compiled.package()))
        });
        found.filter(|path| is_kotlin(path) || path.extension().is_some_and(|extension| extension == "java"))
    }
}

pub fn is_kotlin(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "kt")
}
