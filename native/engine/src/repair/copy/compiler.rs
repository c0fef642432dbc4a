//! Turns a workspace into classes that go ahead of the build's own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::Workspace;
use super::javac::{Fault, Javac};
use crate::repair::Candidate;
use crate::session::Session;
use crate::tuning::repair::THROWS_ROUNDS;

const UNDECLARED_EXCEPTION: &str = "compiler.err.unreported.exception";

pub struct Compiler<'a> {
    javac: Javac<'a>,
    scratch: PathBuf,
    /// Each fault names the user's file, not our copy of it.
    compiled: HashMap<blake3::Hash, Result<PathBuf, Vec<Fault>>>,
}

/// A candidate that compiles.
pub struct Built {
    pub candidate: Candidate,
    pub workspace: Workspace,
    pub classes: PathBuf,
}

impl<'a> Compiler<'a> {
    pub fn start(session: &'a Session) -> Result<Self> {
        Ok(Self { javac: Javac::start(session)?, scratch: session.out.join("copy"), compiled: HashMap::new() })
    }

    /// The folder of classes, or the first thing that the compiler objects to.
    pub fn classes(&mut self, workspace: &Workspace) -> Result<Result<PathBuf, String>> {
        Ok(self.compile(workspace)?.map_err(|faults| objection(&faults)))
    }

    /// The JVM does not mind a new `throws`, but the compiler does, so the tests that use an edited class are compiled too.
    pub fn objection_of_users(&mut self, workspace: &Workspace) -> Result<Option<String>> {
        let users = workspace.users();
        if users.is_empty() {
            return Ok(None);
        }
        let Err(why) = self.classes(&workspace.including(&users))? else { return Ok(None) };
        let unpatched = Workspace::new(workspace.sources.clone()).including(&users);
        Ok(self.classes(&unpatched)?.is_ok().then_some(why))
    }

    /// Applies a candidate and compiles it, declaring checked exceptions where the compiler asks for that.
    pub fn build(&mut self, mut candidate: Candidate, base: &Workspace) -> Result<Result<Built, String>> {
        let mut rounds = 0..THROWS_ROUNDS;
        loop {
            let workspace = match candidate.applied_to(base) {
                Ok(workspace) => workspace,
                Err(error) => return Ok(Err(format!("{error:#}"))),
            };
            let faults = match self.compile(&workspace)? {
                Ok(classes) => return Ok(Ok(Built { candidate, workspace, classes })),
                Err(faults) => faults,
            };
            let methods = faults.iter().filter_map(|fault| throwing_method(&workspace, fault)).unique().collect_vec();
            if methods.is_empty() || rounds.next().is_none() {
                return Ok(Err(objection(&faults)));
            }
            candidate = candidate.then(move |workspace| methods.iter().try_for_each(|at| declare(workspace, at)));
        }
    }

    /// Starts to compile a file as it is. Nothing comes of that but a compiler that has loaded its own classes.
    pub fn warm_up(&mut self, workspace: &Workspace, file: PathBuf) -> Result<()> {
        self.send(&workspace.including(&[file]), &self.scratch.join("warm-up")).map(drop)
    }

    fn compile(&mut self, workspace: &Workspace) -> Result<Result<PathBuf, Vec<Fault>>> {
        let hash = workspace.hash();
        if let Some(known) = self.compiled.get(&hash) {
            return Ok(known.clone());
        }
        let (classes, originals) = self.send(workspace, &self.scratch.join(&hash.to_hex()[..12]))?;
        let mut faults = if originals.is_empty() { Vec::new() } else { self.javac.faults()? };
        for fault in &mut faults {
            fault.file = originals.get(&fault.file).unwrap_or(&fault.file).clone();
        }
        let result = if faults.is_empty() { Ok(classes) } else { Err(faults) };
        self.compiled.insert(hash, result.clone());
        Ok(result)
    }

    /// Hands copies of the edited files to the compiler. Returns where the classes go, and the original of each copy.
    fn send(&mut self, workspace: &Workspace, folder: &Path) -> Result<(PathBuf, HashMap<PathBuf, PathBuf>)> {
        let classes = folder.join("classes");
        let cannot_write = || format!("Cannot write to {}", folder.display());
        std::fs::create_dir_all(&classes).with_context(cannot_write)?;
        let mut originals = HashMap::new();
        for (path, source) in workspace.edited() {
            let package = folder.join("src").join(source.package.split('.').collect::<PathBuf>());
            let copy = package.join(path.file_name().unwrap_or_default());
            let text = source.text().trim_start_matches('\u{feff}');
            std::fs::create_dir_all(package).and_then(|()| std::fs::write(&copy, text)).with_context(cannot_write)?;
            originals.insert(copy, path.clone());
        }
        if !originals.is_empty() {
            self.javac.send(&originals.keys().cloned().sorted().collect_vec(), &classes)?;
        }
        Ok((classes, originals))
    }
}

impl Drop for Compiler<'_> {
    fn drop(&mut self) {
        // It may still be writing there.
        self.javac.end();
        let _ = std::fs::remove_dir_all(&self.scratch);
    }
}

fn objection(faults: &[Fault]) -> String {
    format!("it does not compile: {}", faults.first().map_or("", |fault| &fault.message))
}

/// The class and method that must declare an exception.
fn throwing_method(workspace: &Workspace, fault: &Fault) -> Option<(String, String)> {
    let (_, source) = workspace.edited().find(|(path, _)| **path == fault.file)?;
    let offset = source.line_span(fault.line).filter(|_| fault.code.starts_with(UNDECLARED_EXCEPTION))?.start;
    Some((source.class_at(offset)?.binary_name.clone(), source.method_at(offset)?.name.clone()))
}

fn declare(workspace: &mut Workspace, (class, method): &(String, String)) -> Result<()> {
    workspace.edit(class, |editor, _, class| {
        editor.add_throws(class.method(method).context("the method is gone")?, "java.lang.Exception");
        Ok(())
    })
}
