//! Keeps versions of files that have no place to go back to, and tells the user what was done.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flaky_probe::disk::{Places, State, Zone, copy, is_random};
use itertools::Itertools;

use super::home::make_private;
use crate::session::Session;
use crate::whole_file;

/// What turns up in every run is the tests' own work.
const MOST_VERSIONS: usize = 3;
/// In one goal. Tests' children may fill the temporary folder with new names in every run.
const MOST_LEFTOVERS: usize = 2000;
/// Of each kind. The log has them all.
const MOST_MESSAGES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The file stays changed, and this is what it was.
    Original,
    /// The file was put back, and this took its place meanwhile.
    Displaced,
    /// A child process moved it to a folder that we clear.
    Stray,
    /// A child process wrote it to the temporary folder. It may be a backup.
    Leftover,
}

pub struct Aside<'a> {
    pub session: &'a Session,
    pub places: &'a Places,
    pub home: &'a Path,
    pub told: &'a mut Told,
}

/// What has been kept and said in earlier runs.
#[derive(Default)]
pub struct Told {
    versions: BTreeMap<(Reason, PathBuf), usize>,
    copies: BTreeSet<PathBuf>,
    /// In the system's temporary folder, for what the build would have left there or in its own directory.
    spare: Option<PathBuf>,
    leftovers: usize,
    put_back: BTreeSet<PathBuf>,
    lasting: BTreeSet<PathBuf>,
    messages: BTreeMap<&'static str, usize>,
}

impl Aside<'_> {
    /// Keeps the file at `source` as a version of `path`. `is_routine` says that a test may well do this in every run.
    pub fn keep(&mut self, path: &Path, source: &Path, reason: Reason, is_routine: bool) -> Result<Option<PathBuf>> {
        let is_output = reason == Reason::Displaced && self.places.zone(path) == Zone::Build;
        self.told.leftovers += usize::from(reason == Reason::Leftover);
        if reason == Reason::Leftover && self.told.leftovers > MOST_LEFTOVERS {
            return Ok(None);
        }
        let versions = self.told.versions.entry((reason, path.to_owned())).or_default();
        let name = path.file_name().unwrap_or_default();
        let is_scratch = is_output
            && self
                .places
                .build_dir
                .iter()
                .flat_map(|dir| path.strip_prefix(dir))
                .any(|below| is_random(&below.to_string_lossy()));
        let Some(facts) =
            State::of(source).file().filter(|_| !is_scratch && (!is_routine || *versions < MOST_VERSIONS))
        else {
            return Ok(None);
        };
        *versions += 1;
        let is_first = *versions == 1;
        let folder = if is_output || reason == Reason::Leftover { self.spare()? } else { self.home.join("kept") };
        let store = || {
            let hash = whole_file::hashed(source)?.finalize();
            let kept = folder.join(&hash.to_hex()[..12]).join(name);
            if State::of(&kept).file().is_none_or(|known| known.bytes != facts.bytes) {
                make_private(kept.parent().unwrap_or(&folder))?;
                let _ = fs::remove_file(&kept);
                copy(source, &kept, facts)?;
            }
            std::io::Result::Ok(kept)
        };
        let place =
            store().with_context(|| format!("Cannot keep a copy of {} in {}", path.display(), folder.display()))?;
        let (file, kept) = (self.shown(path), self.shown(&place));
        tracing::info!("kept a version of {file} as {kept}");
        match reason {
            _ if !self.told.copies.insert(place.clone()) || is_routine && !is_first => {}
            Reason::Leftover => {
                if self.told.messages.insert("leftover", 1).is_none() {
                    self.session.console.info(format!(
                        "A test's child process left files in its temporary folder. They are now in {}",
                        folder.display()
                    ));
                }
            }
            Reason::Original => self.tell("original", format!(
                "{file} changed while tests ran, and flaky left it so, as the change may not be theirs alone. What it held before is in {kept}"
            )),
            Reason::Displaced if is_output => {
                if self.told.messages.insert("output", 1).is_none() {
                    self.session.console.info(format!(
                        "A test's child process or native library seems to write {file}, so that is undone between runs. In case it was not them, copies are in {}",
                        self.shown(&folder)
                    ));
                }
            }
            Reason::Displaced => self.tell("displaced", format!(
                "flaky undid the tests' change to {file}. Someone else may have written to it too, so that version is in {kept}"
            )),
            Reason::Stray => self.tell("stray", format!(
                "A test's child process may have moved {} into a folder that flaky clears. It is now in {kept}",
                name.display()
            )),
        }
        Ok(Some(place))
    }

    /// Each path once, and a folder for all that it holds.
    pub fn tell_put_back<'p>(&mut self, paths: impl Iterator<Item = &'p Path>, after_a_kill: bool) {
        let new = paths.filter(|path| {
            !path.ancestors().any(|above| self.told.put_back.contains(above))
                && self.told.put_back.insert(path.to_path_buf())
        });
        let new = new.collect_vec();
        let names = new.iter().take(MOST_MESSAGES).map(|path| self.shown(path)).join(", ");
        let more = new
            .len()
            .checked_sub(MOST_MESSAGES + 1)
            .map_or(String::new(), |more| format!(" and {} more, which the log names", more + 1));
        let who = if after_a_kill { "In a run that was killed, tests" } else { "Tests" };
        if !new.is_empty() {
            tracing::info!("put back {new:?}");
            let it = if new.len() == 1 { "it" } else { "them" };
            self.session.console.warn(format!("{who} changed, moved or deleted {names}{more}. flaky put {it} back."));
        }
    }

    pub fn tell_lasting(&mut self, path: &Path) {
        if self.told.lasting.insert(path.to_owned()) {
            let file = self.shown(path);
            self.tell("lasting", format!("Tests change {file}, which flaky does not put back. Check it afterwards."));
        }
    }

    /// Not in the build directory, which a CI job may publish.
    fn spare(&mut self) -> Result<PathBuf> {
        let name = || format!("flaky-kept-{:016x}", rand::random::<u64>());
        let folder = self.told.spare.get_or_insert_with(|| self.session.request.host.temp_dir.join(name()));
        make_private(folder).with_context(|| format!("Cannot make {}", folder.display()))?;
        Ok(folder.clone())
    }

    fn shown(&self, path: &Path) -> String {
        shown(self.places, path)
    }

    fn tell(&mut self, kind: &'static str, message: String) {
        let count = self.told.messages.entry(kind).or_default();
        *count += 1;
        if *count <= MOST_MESSAGES {
            self.session.console.warn(message);
        } else {
            tracing::warn!("{message}");
            self.session.console.warn(format!("More such files are listed in {}", self.shown(&self.session.logs())));
        }
    }
}

pub fn shown(places: &Places, path: &Path) -> String {
    path.strip_prefix(&places.root_dir).unwrap_or(path).display().to_string()
}
