//! Remembers which tests change which state, so that a small edit needs no probed run of the whole suite.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use flaky_core::state::{Form, Leak, Leaks, State, StateKind, Value, Write};
use flaky_core::suite::{Suite, UnitId};
use serde::{Deserialize, Serialize};

use super::impact::Tracer;
use crate::request::Execution;
use crate::secrets::Masker;
use crate::state;
use flaky_core::cause::key;

/// What is still true of an earlier search.
pub struct Recalled {
    pub leaks: Leaks,
    /// The units that it did not see, and those that can run a class that has changed since.
    pub unknown: BTreeSet<UnitId>,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    /// The hash of each class of the project.
    classes: BTreeMap<String, String>,
    tests: BTreeSet<String>,
    leaks: BTreeMap<String, StoredLeak>,
    /// Without it, values have only their texts.
    #[serde(default)]
    has_forms: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredLeak {
    kind: StateKind,
    initial: Option<Value>,
    /// By the test's id.
    writes: BTreeMap<String, Write>,
}

/// `leaks` covers the whole suite as it is now.
pub fn remember(out: &Path, masker: &Masker, execution: &Execution, suite: &Suite, leaks: &Leaks) -> Result<()> {
    let stored = |state: &State, leak: &Leak| StoredLeak {
        kind: state.kind(),
        initial: leak.initial.clone(),
        writes: leak.writes.iter().map(|(unit, write)| (suite.unit(*unit).id.clone(), write.clone())).collect(),
    };
    let memory = Memory {
        classes: class_hashes(&*state::code(execution)?),
        tests: suite.units().iter().map(|unit| unit.id.clone()).collect(),
        leaks: leaks.by_state.iter().map(|(state, leak)| (state.to_string(), stored(state, leak))).collect(),
        has_forms: true,
    };
    masker.write_json(&path(out, execution), &serde_json::to_string(&memory)?)
}

pub fn recall(out: &Path, execution: &Execution, suite: &Suite) -> Result<Recalled> {
    let memory = load(&path(out, execution));
    let code = state::code(execution)?;
    let changed = class_hashes(&code).into_iter().filter(|(name, hash)| memory.classes.get(name) != Some(hash));
    let methods = changed.flat_map(|(name, _)| code.index.methods_of(&name)).map(|(id, _)| id);
    let mut unknown = Tracer { index: &code.index, graph: &code.graph, suite }.reaching(methods);
    unknown.extend(suite.build_order().into_iter().filter(|unit| !memory.tests.contains(&suite.unit(*unit).id)));

    let still_true = |(name, StoredLeak { kind, initial, writes }): (String, _)| {
        let writes = writes.into_iter().filter_map(|(id, write)| Some((suite.find(&id)?, write)));
        let writes: BTreeMap<_, _> = writes.filter(|(unit, _)| !unknown.contains(unit)).collect();
        (!writes.is_empty()).then(|| (State::read(&name, kind), Leak { initial, writes }))
    };
    let leaks = Leaks { by_state: memory.leaks.into_iter().filter_map(still_true).collect(), ..Leaks::default() };
    Ok(Recalled { leaks, unknown })
}

/// A file that is lost or damaged costs only time.
fn load(path: &Path) -> Memory {
    let mut memory: Memory = serde_json::from_slice(&std::fs::read(path).unwrap_or_default()).unwrap_or_default();
    if !memory.has_forms {
        for leak in memory.leaks.values_mut() {
            let values = leak.initial.iter_mut().chain(leak.writes.values_mut().map(|write| &mut write.after));
            values.for_each(|value| value.form = Form::read(&value.text));
        }
    }
    memory
}

fn class_hashes(code: &state::Code) -> BTreeMap<String, String> {
    let hex = |hash: [u8; 32]| blake3::Hash::from(hash).to_hex()[..16].to_owned();
    code.index.classes().map(|class| (class.name.clone(), hex(class.hash))).collect()
}

/// Other libraries or another JDK make another file.
fn path(out: &Path, execution: &Execution) -> PathBuf {
    let settings = execution.classpath.iter().chain([&execution.java]).filter_map(|path| path.to_str());
    out.join(format!("learnt-{}.json", key(&execution.id, settings)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_were_stored_without_a_form_get_one() {
        let stored = r#"{"classes": {}, "tests": [], "leaks": {"a.Cart.items": {"kind": "static",
            "initial": {"fingerprint": 1, "text": "null"},
            "writes": {"a.CartTest#total": {"after": {"fingerprint": 2, "text": "{}"},
                "outlives_class": true, "by_class": false, "first_sight": false}}}}}"#;
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, stored).unwrap();
        let leak = &load(file.path()).leaks["a.Cart.items"];
        assert!(leak.initial.as_ref().unwrap().is_unset() && leak.writes["a.CartTest#total"].after.is_empty_map());
    }
}
