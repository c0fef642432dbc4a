//! The files that tests have created, changed or removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flaky_core::state::{Change, Form, State};
use itertools::Itertools;

use super::change;
use crate::disk::{Activity, describe, is_random};

/// A test that writes a whole tree is as well described by a few of its files.
const MOST_PER_LOOK: usize = 20;

pub struct Files {
    activity: &'static Activity,
    working_dir: PathBuf,
}

impl Files {
    pub fn new(activity: &'static Activity) -> Self {
        activity.keep_first_values();
        Self { activity, working_dir: std::env::current_dir().unwrap_or_default() }
    }

    pub fn look(&mut self, changes: &mut Vec<Change>) {
        let touched = self.activity.take_touched();
        // A folder that came or went stands for all that is in it.
        let mut whole = BTreeSet::new();
        let changed = touched.into_iter().filter_map(|(path, before)| {
            let (name, in_temp) = self.name(&path).filter(|(name, _)| !is_random(name))?;
            if path.ancestors().any(|folder| whole.contains(folder)) {
                return None;
            }
            let after = describe(&path);
            if (before.form == Form::Absent) != (after.form == Form::Absent) {
                whole.insert(path);
            }
            change(State::File { path: name, in_temp }, before, after)
        });
        changes.extend(changed.take(MOST_PER_LOOK));
    }

    /// The same in every JVM, although each has a temporary folder of its own. Also says whether it is in there.
    fn name(&self, path: &Path) -> Option<(String, bool)> {
        let below =
            |folder: &Path| Some(path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy()).join("/"));
        let temporary = below(&self.activity.temp_dir)
            .filter(|_| !self.working_dir.starts_with(&self.activity.temp_dir) || !path.starts_with(&self.working_dir));
        let elsewhere = || below(&self.working_dir).or_else(|| path.to_str().map(str::to_owned));
        temporary.map(|name| (name, true)).or_else(|| Some((elsewhere()?, false)))
    }
}
